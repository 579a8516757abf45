"""Squares the robot on the near edge of a line, with two floor sensors.

Any two places lie on a straight line, even on round artwork. So once both sensors stand on an edge, the
robot slides one of them further along it. If the edge is not there too, it drives on to the next.
"""

from micropython import const

from lib.control.tracks import Stance
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp, direction_deg
from lib.mission.spot import SEEK_MM_S, SPOT_MM, Spot
from lib.motions import move, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_ON_EDGE_PCT = const(15)  # a reading this near to `line_pct` does not tell which shade is the floor's
_OFF_EDGE_MM = const(20)
_READINGS_KEPT = const(16)
_READING_MM = 1.5  # between two that are kept, at least
_NOWHERE_MM = -1e9
_SLIDE_MM = const(30)
_MOST_SLIDE_DEG = const(35)
_ROUGHLY_MM = const(10)  # from where the sensors crossed the edge, back to where it may truly be
_STRAIGHT_MM = const(4)  # and from a straight line, with the play in the gears
_PER_S = const(9)  # of an error, that is made good
_SQUARE_MM = 0.4  # between the two sensors
_SETTLED_MS = const(160)
_LONGEST_MS = const(3000)


class _Crossing(Spot):
    """A spot that notes where it last came onto a line, as a distance driven."""

    def __init__(self, robot: "Robot", index: int):
        super().__init__(robot, index)
        # Pale artwork is no line. But a weak sensor reads all darker, so a light line gets no such margin.
        line_pct = robot.settings.line_pct
        self._enough_pct = line_pct - (abs(self.sensor.value - line_pct) / 2 if self.way < 0 else 0)
        self.forget()

    def forget(self) -> None:
        self.crossed_mm = self._met_mm = self._read_mm = _NOWHERE_MM
        self._was_on = True
        self._readings_pct: "list[int]" = []

    def look(self, distance_mm: float) -> None:
        if distance_mm < self._read_mm + _READING_MM:
            return
        is_on = (self.sensor.value - self._enough_pct) * self.way > 0
        self._readings_pct = self._readings_pct[1 - _READINGS_KEPT :] + [self.sensor.value]
        if self._met_mm == self.crossed_mm:
            if is_on and not self._was_on:
                self._met_mm = (distance_mm + self._read_mm) / 2
        elif distance_mm > self._met_mm + 0.8 * SPOT_MM:  # the whole spot has been on the line
            self.crossed_mm = self._met_mm = self._met_mm if self.learn(self._readings_pct) else _NOWHERE_MM
        self._was_on = is_on
        self._read_mm = distance_mm

    def past_mm(self, edge: Stance, within_mm: float) -> float:
        """By its reading, as long as that puts the edge `within_mm` of where it should be."""
        here = self.stance()
        reckoned_mm = edge.sees(here.x_mm, here.y_mm)[0]
        return clamp(SPOT_MM * (self.share() - 0.5), reckoned_mm - _STRAIGHT_MM, reckoned_mm + within_mm)


def square_on_line(robot: "Robot", within_mm: float, speed_mm_s: float) -> "Steps":
    """Drives on until both floor sensors stand on a straight edge. "lost" if there is none that near."""
    pose = robot.pose
    if min([abs(floor.value - robot.settings.line_pct) for floor in robot.floors]) < _ON_EDGE_PCT:
        yield from move(robot, -_OFF_EDGE_MM, 0)
    first, second = _Crossing(robot, 0), _Crossing(robot, 1)
    apart_mm = second.right_mm - first.right_mm
    slide_deg = min(_SLIDE_MM * DEG_PER_RAD / robot.settings.floor_ahead_mm, _MOST_SLIDE_DEG)
    speed_mm_s = min(speed_mm_s or SEEK_MM_S, 800 * SPOT_MM / robot.hub.frame_ms)
    end_mm = pose.distance_mm() + within_mm

    def watch() -> "str | None":
        first.look(pose.distance_mm())
        second.look(pose.distance_mm())
        is_pair = first.crossed_mm > _NOWHERE_MM and abs(first.crossed_mm - second.crossed_mm) < abs(apart_mm)
        return "edge" if is_pair else None

    while True:
        outcome = yield from move(robot, end_mm - pose.distance_mm(), 0, 0, watch, speed_mm_s)
        if outcome != "edge":
            return "lost" if outcome == "done" else outcome
        crossed = first.stance().moved(first.crossed_mm - pose.distance_mm())
        askew_deg = direction_deg(1, (first.crossed_mm - second.crossed_mm) / apart_mm)
        outcome = yield from _settle(robot, crossed.moved(0, askew_deg), _ROUGHLY_MM, first, second)
        if outcome == "done":
            edge = first.stance()
            for spot, way in ((first, -apart_mm), (second, apart_mm)):  # one side may be blocked, or end
                outcome = yield from _settle(
                    robot, edge, _STRAIGHT_MM, spot, None, slide_deg * way / abs(way)
                )
                if outcome == "done":
                    outcome = yield from _settle(robot, edge, _STRAIGHT_MM, first, second)
                    break
        if outcome != "lost":
            return outcome
        # Back on its way, just past the earlier of the two crossings: the later may be the real line's.
        outcome = yield from turn(robot, crossed.heading_deg - pose.now()[2])
        if outcome == "done":
            back_mm = min(second.crossed_mm - first.crossed_mm, 0) + SPOT_MM / 2
            outcome = yield from move(robot, first.stance().sees(crossed.x_mm, crossed.y_mm)[0] + back_mm, 0)
        if outcome != "done":
            return outcome
        first.forget()
        second.forget()


def _settle(
    robot: "Robot",
    edge: Stance,
    within_mm: float,
    spot: _Crossing,
    other: "_Crossing | None",
    to_deg: float = 0,
) -> "Steps":
    """Brings `spot` to the edge, and either `other` too or the robot to `to_deg` askew.

    `edge` lies on it and faces across it. The outcome is "lost" if it is not found `within_mm` of there.
    """
    drive = robot.drive
    ahead_mm = robot.settings.floor_ahead_mm
    skew_mm = short_mm = unseen = 1.0  # smoothed, only to judge the end
    settled_ms = spent_ms = 0
    while settled_ms < (_SETTLED_MS if other else 1):
        askew_deg = robot.pose.now()[2] - edge.heading_deg
        past_mm = spot.past_mm(edge, within_mm)
        if other:
            off_mm = other.past_mm(edge, within_mm) - past_mm
            off_rad = off_mm / (other.right_mm - spot.right_mm)
        else:
            off_rad = (to_deg - askew_deg) * RAD_PER_DEG
            off_mm = 6 * off_rad  # a few degrees are near enough
        clockwise_rad_s = clamp(_PER_S * off_rad, -SEEK_MM_S / ahead_mm, SEEK_MM_S / ahead_mm)
        lever_mm = spot.right_mm + ahead_mm * askew_deg * RAD_PER_DEG
        forward_mm_s = clockwise_rad_s * lever_mm - clamp(_PER_S * past_mm, -SEEK_MM_S, SEEK_MM_S)
        drive.go(forward_mm_s, clockwise_rad_s * DEG_PER_RAD * drive.mm_per_deg)
        yield None
        spent_ms += robot.dt_ms
        if robot.in_contact() or spent_ms > _LONGEST_MS:
            return "contact" if spent_ms <= _LONGEST_MS else "lost"
        skew_mm += (off_mm - skew_mm) / 3
        short_mm += (past_mm - short_mm) / 3
        unseen += (max(abs(spot.share() - 0.5), abs((other or spot).share() - 0.5)) - unseen) / 3
        is_settled = abs(skew_mm) < _SQUARE_MM * (1 + spent_ms / 2000) and abs(short_mm) < 1
        settled_ms = settled_ms + robot.dt_ms if is_settled else 0
    return "done" if unseen < 0.15 else "lost"
