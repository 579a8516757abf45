"""Moves that add up. Each is aimed from where the last was meant to end, so its small error is not kept."""

from micropython import const

from lib.control.tracks import Track, moved, seen_from
from lib.geometry import direction_deg, length, wrap_deg
from lib.motions import come_to_rest, move, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.control.tracks import Piece, Stance
    from lib.hints import Steps
    from lib.robot import Robot

_OFF_LINE_MM = const(10)  # less than this to one side is left for the next move to make good
_OFF_COURSE_DEG = const(3)  # more than this is turned away before setting off
_TRIES = const(4)


class Course:
    """Its motions begin at rest, and end with "done" only when the robot has come to rest at `end`."""

    def __init__(self, robot: "Robot", start: "Stance", power_pct: int = 0, speed_mm_s: float = 0):
        self.robot = robot
        self.end = start
        self._power_pct = power_pct or robot.settings.gentle_pct
        self._speed_mm_s = speed_mm_s  # of the faster wheel on a turn or an arc; 0 for no limit

    def travel(self, forward_mm: float, angle_deg: float) -> "Steps":
        """A line, an arc or a turn on the spot."""
        robot = self.robot
        start = self.end
        self.end = moved(start, forward_mm, angle_deg)
        outcome = (yield from self.face(start[2], _OFF_COURSE_DEG)) if forward_mm else "done"
        if outcome != "done":
            return outcome
        here = robot.pose.now()
        if forward_mm:
            forward_mm += seen_from(here, start[0], start[1])[0]
        if angle_deg or not forward_mm:
            turn_mm = (self.end[2] - here[2]) * robot.drive.mm_per_deg
            steps = move(robot, forward_mm, turn_mm, self._power_pct, None, self._speed_mm_s)
        else:
            x_mm, y_mm, _ = moved(self.end, -forward_mm, 0)
            line = (x_mm, y_mm, start[2] + (180 if forward_mm < 0 else 0), abs(forward_mm), 0)
            steps = Track(robot, [line], forward_mm < 0, self._speed_mm_s, self._power_pct).drive()
        outcome = yield from steps
        return (
            (yield from self.make_sure(0 if forward_mm else _OFF_LINE_MM)) if outcome == "done" else outcome
        )

    def follow(self, pieces: "list[Piece]", backward: bool) -> "Steps":
        """Turns the shorter way to the start of that track, and drives along it."""
        last = pieces[-1]
        heading_deg = self.end[2] + wrap_deg(pieces[0][2] + (180 if backward else 0) - self.end[2])
        x_mm, y_mm, _ = moved(last[:3], last[3], 0)
        self.end = x_mm, y_mm, heading_deg + last[2] - pieces[0][2]
        outcome = yield from self.face(heading_deg, _OFF_COURSE_DEG)
        if outcome == "done":
            outcome = yield from Track(
                self.robot, pieces, backward, self._speed_mm_s, self._power_pct
            ).drive()
        return (yield from self.make_sure(0)) if outcome == "done" else outcome

    def face(self, heading_deg: float, within_deg: float = 0) -> "Steps":
        off_deg = heading_deg - self.robot.pose.now()[2]
        if abs(off_deg) <= within_deg:
            return "done"
        return (yield from turn(self.robot, off_deg))

    def make_sure(self, short_mm: float) -> "Steps":
        """Waits for the wheels to stop, and makes good what is left. It may stay `short_mm` short."""
        robot = self.robot
        drive = robot.drive
        for tried in range(_TRIES):
            yield from come_to_rest(robot)
            here = robot.pose.now()
            ahead_mm, right_mm = seen_from(here, self.end[0], self.end[1])
            turn_mm = (self.end[2] - here[2]) * drive.mm_per_deg
            within_mm = drive.finest_um() * (1.2 + 0.4 * tried) / 1000
            if abs(right_mm) > _OFF_LINE_MM + within_mm:
                way = -1 if ahead_mm < 0 else 1
                outcome = yield from turn(robot, direction_deg(way * ahead_mm, way * right_mm))
                if outcome == "done":
                    outcome = yield from move(robot, way * length(ahead_mm, right_mm), 0)
                if outcome == "done":
                    outcome = yield from self.face(self.end[2])
            elif abs(ahead_mm) > short_mm + within_mm or abs(turn_mm) > within_mm:
                outcome = yield from move(robot, ahead_mm, turn_mm)
            else:
                return "done"
            if outcome != "done":
                return outcome
        return "timed_out"
