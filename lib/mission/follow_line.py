"""Follows one edge of a line with one floor sensor.

A gap, a crossing and a corner all look alike at first: the edge is gone. So the robot remembers where the
edge was and which way it ran, and carries straight on. If the edge does not come back, that was a corner.
The axle then goes to it, and the sensor swings round until it meets the edge again.
"""

from micropython import const

from lib.compat import sqrt
from lib.control.profile import speed_for
from lib.control.tracks import Stance
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp, direction_deg, length
from lib.mission.spot import SEEK_MM_S, SPOT_MM, Spot
from lib.motions import move, patience_ms, stop, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_USUAL_MM_S = const(150)
_WARY_MM_S = const(100)  # while the edge is out of sight ...
_WARY_MM = const(12)  # ... or has not been marked for this far
_REGAINED = 1.5  # mm/s for each mm that then goes well
_REACTION_MS = const(45)  # and a frame: the sensor is brought back to the edge over this time ...
_REACTION_MM = const(8)  # ... but no less of a distance, or a slow robot would turn up every crossing
_BEND = 3.6  # an error that lasts this many of those is taken for a bend

# Shares of the spot that are on the line. It is steered to a half.
_BLIND = 0.12  # this near to 0 or 1, a share tells only the side
_PROOF = 0.75  # grey artwork can read as a half, so the aim creeps inward until this much is seen ...
_PROOF_MM = const(200)  # ... which takes this far

_SURE_MM = 1.3  # the edge is marked where the sensor is this near to it ...
_CLEAR_MM = const(20)  # ... and has not been blind for this far: an edge that is only crossed passes sooner
_STRAY_MM = const(12)  # an error that outlasts this much of a swerve is artwork, and no bend
_MARK_MM = const(10)
_MARKS = const(7)

_GAP_MM = const(75)  # straight on, before a corner is looked for
_REJOIN_MM = const(50)  # and this much after the line's shade was last seen ...
_ARTWORK_MM = const(300)  # ... up to this far in all
_ASIDE_MM = const(40)  # from anywhere on a line, this far to one side is floor
_MOST_ASIDE_DEG = const(60)
_INWARD_DEG = const(140)  # toward the line's side. Further round lies the line that it came by
_OUTWARD_DEG = const(160)
_BACK_DEG = const(155)


class LineFollower:
    """Of the line's right edge if `side` is 1, or of its left if -1."""

    def __init__(self, robot: "Robot", side: int, speed_mm_s: float):
        self._robot = robot
        self._side = side
        top_mm_s = min(robot.drive.top_speed_mm_s(100), 1000 * SPOT_MM / robot.hub.frame_ms)
        self._speed_mm_s = min(speed_mm_s or _USUAL_MM_S, top_mm_s)
        self._deg_per_mm = DEG_PER_RAD / robot.settings.floor_ahead_mm  # of the sensor's swing

    def follow(self, distance_mm: float) -> "Steps":
        """It is "lost" if the edge is not there, and then faces as it did before it looked."""
        robot = self._robot
        self._end_mm = robot.pose.distance_mm() + distance_mm
        self._due_ms = robot.now_ms + 2 * patience_ms(
            robot, distance_mm, 100, min(self._speed_mm_s, _WARY_MM_S)
        )
        self._came_deg = robot.pose.now()[2]  # the way that the line ran before the last corner
        aside_deg = self._side * min(_ASIDE_MM * self._deg_per_mm, _MOST_ASIDE_DEG)
        outcome = yield from turn(robot, aside_deg)
        self._spot = Spot(robot, 0)
        if outcome == "done":
            outcome = yield from self._swing_to_edge(self._came_deg - aside_deg, SEEK_MM_S)
        if outcome == "edge":
            self._spot.learn(self._readings_pct)
        while outcome == "edge":
            outcome = yield from self._track()
            if outcome != "gone":
                return outcome
            edge = self._edge
            if len(self._marks) == _MARKS:
                self._came_deg = edge.heading_deg
            yield from stop(robot)
            outcome = yield from move(robot, Stance(*robot.pose.now()).sees(edge.x_mm, edge.y_mm)[0], 0)
            for way in (self._corner_way, -self._corner_way):
                if outcome == "done":
                    corner_deg = way * (_OUTWARD_DEG if way == self._side else _INWARD_DEG)
                    outcome = yield from self._swing_to_edge(edge.heading_deg + corner_deg, 2 * SEEK_MM_S)
        if outcome == "done":
            outcome = yield from turn(robot, self._came_deg - robot.pose.now()[2])
        return "lost" if outcome == "done" else outcome

    def _swing_to_edge(self, to_deg: float, speed_mm_s: float) -> "Steps":
        """Turns toward that heading. "edge" with the sensor on the edge that it follows, or else "done"."""
        robot = self._robot
        before_deg = robot.pose.now()[2]
        is_inward = (to_deg - before_deg) * self._side < 0
        was_short = False
        edge_deg: "float | None" = None
        self._readings_pct: "list[int]" = []

        def watch() -> "str | None":
            nonlocal before_deg, was_short, edge_deg
            heading_deg = robot.pose.now()[2]
            self._readings_pct.append(self._spot.sensor.value)
            is_short = (self._spot.share() < 0.5) == is_inward
            if edge_deg is None and was_short and not is_short:
                edge_deg = (before_deg + heading_deg) / 2
            before_deg, was_short = heading_deg, is_short
            is_over = edge_deg is not None and abs(heading_deg - edge_deg) > 0.8 * SPOT_MM * self._deg_per_mm
            return "done" if is_over else None

        outcome = yield from turn(robot, to_deg - before_deg, speed_mm_s * self._deg_per_mm, watch)
        if outcome == "done" and edge_deg is not None:
            outcome = yield from turn(robot, edge_deg - robot.pose.now()[2])
            return "edge" if outcome == "done" else outcome
        return outcome

    def _track(self) -> "Steps":
        """Along the edge, and straight over whatever hides it, until it is "gone"."""
        robot = self._robot
        here = self._edge = self._spot.stance()  # the last place that was surely on it, facing along it
        self._marks: "list[Stance]" = []
        self._bend = unproven_mm = 0.0
        clear_mm: float = _CLEAR_MM
        self._pace_mm_s: float = _WARY_MM_S
        look_mm: float = _GAP_MM
        self._corner_way = 0  # to look first
        while True:
            before, here = here, self._spot.stance()
            step_mm = length(here.x_mm - before.x_mm, here.y_mm - before.y_mm)
            share = self._spot.share()
            unproven_mm = 0 if share > _PROOF else min(unproven_mm + step_mm, 2 * _PROOF_MM)
            aside_mm = self._side * SPOT_MM * (share - 0.5 - (_PROOF - 0.5) * unproven_mm / _PROOF_MM)
            ahead_mm, right_mm = self._edge.sees(here.x_mm, here.y_mm)
            gone_mm = length(ahead_mm, right_mm)
            is_misled = aside_mm * right_mm > 0 and abs(right_mm) > _STRAY_MM and abs(aside_mm) > _SURE_MM
            is_blind = is_misled or not _BLIND < share < 1 - _BLIND
            clear_mm = 0 if is_blind else clear_mm + step_mm
            if clear_mm > _CLEAR_MM:
                self._corner_way = 0
                if abs(aside_mm) < _SURE_MM:
                    self._mark(here)
                    look_mm, gone_mm = _GAP_MM, 0
            if share > 0.5:
                look_mm = clamp(gone_mm + _REJOIN_MM, look_mm, _ARTWORK_MM)
            if not self._corner_way and (is_blind or gone_mm > look_mm):
                self._corner_way = 1 if aside_mm > 0 else -1
                look_mm = max(look_mm, _GAP_MM + min(gone_mm, _REJOIN_MM))

            left_mm = self._end_mm - robot.pose.distance_mm()
            if robot.in_contact():
                return "contact"
            if left_mm < 1:
                return "done" if gone_mm < _GAP_MM + _REJOIN_MM else "lost"
            if gone_mm > look_mm:
                return "gone"
            if len(self._marks) < _MARKS and abs(here.heading_deg - self._came_deg) > _BACK_DEG:
                return "lost"  # it is going back the way that it came
            if robot.now_ms > self._due_ms:
                return "timed_out"

            is_wary = is_blind or gone_mm > _WARY_MM
            self._pace_mm_s = _WARY_MM_S if is_wary else self._pace_mm_s + _REGAINED * step_mm
            if is_blind:  # it looks for the edge only within a wedge, which is narrow once the way is known
                wedge_mm = 3 + (min(0.1 * gone_mm, 7) if self._marks[2:] else min(0.4 * gone_mm, 15))
                aside_mm = clamp((wedge_mm if aside_mm > 0 else -wedge_mm) - right_mm, -3, 3)
                self._bend = (self._edge.heading_deg - here.heading_deg) * RAD_PER_DEG
            self._steer(aside_mm, step_mm, left_mm)
            yield None

    def _steer(self, aside_mm: float, step_mm: float, left_mm: float) -> None:
        """So that the sensor moves that far to the right."""
        drive = self._robot.drive
        speed_mm_s = min(
            self._speed_mm_s,
            self._pace_mm_s,
            speed_for(left_mm, drive.forward_mm_s, drive.braking_mm_s2(100) / 2, drive.frame_ms),
        )
        reaction_mm = max(drive.forward_mm_s * (_REACTION_MS + drive.frame_ms) / 1000, _REACTION_MM)
        self._bend += aside_mm * step_mm / (_BEND * reaction_mm * reaction_mm)
        slope = clamp(
            self._bend + aside_mm / reaction_mm, -2, 2
        )  # of the sensor's path, as the robot sees it
        speed_mm_s /= sqrt(1 + slope * slope)
        turn_deg_s = speed_mm_s * slope * self._deg_per_mm
        drive.go(speed_mm_s + turn_deg_s * RAD_PER_DEG * self._spot.right_mm, turn_deg_s * drive.mm_per_deg)

    def _mark(self, here: Stance) -> None:
        marks = self._marks
        way_deg = self._edge.heading_deg
        if not marks or length(*marks[-1].sees(here.x_mm, here.y_mm)) > _MARK_MM:
            way_deg = here.heading_deg
            if marks[1:]:  # this place may be on a corner already, so only the earlier ones tell the way
                way_deg = marks[0].heading_deg + direction_deg(*marks[0].sees(marks[-1].x_mm, marks[-1].y_mm))
            self._marks = marks[1 - _MARKS :] + [here]
        self._edge = Stance(here.x_mm, here.y_mm, way_deg)
