"""Moves that add up. Each is aimed from where the last was meant to end, so its small error is not kept."""

from micropython import const

from lib.control.tracks import Piece, Stance, Track
from lib.geometry import clamp, direction_deg, length, wrap_deg
from lib.motions import finest_mm, move

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_OFF_LINE_MM = const(10)  # less than this to one side is left for the next move to make good
_OFF_COURSE_DEG = const(3)  # more than this is turned away before setting off
_TRIES = const(4)


class Course:
    """Its motions begin at rest, and end with "done" only when the robot has come to rest at `end`."""

    def __init__(self, robot: "Robot", start: Stance, power_pct: int = 0, speed_mm_s: float = 0):
        """The speed is that of the faster wheel on a turn or an arc."""
        self.robot = robot
        self.end = start
        self._power_pct = power_pct
        self._speed_mm_s = speed_mm_s

    def travel(self, forward_mm: float, angle_deg: float) -> "Steps":
        """A line, an arc or a turn on the spot."""
        start = self.end
        self.end = start.moved(forward_mm, angle_deg)
        if forward_mm:
            outcome = yield from self._face(start.heading_deg, _OFF_COURSE_DEG)
            if outcome != "done":
                return outcome
            forward_mm += self._here().sees(start.x_mm, start.y_mm)[0]
        if not forward_mm:  # it takes back what earlier turns have crept
            crept_mm = self._here().moved(0, angle_deg / 2).sees(start.x_mm, start.y_mm)[0]
            steps = self._move(clamp(crept_mm, -1, 1), self.end.heading_deg - self._here().heading_deg)
        elif angle_deg:
            steps = self._move(forward_mm, self.end.heading_deg - self._here().heading_deg)
        else:
            start = self.end.moved(-forward_mm)
            start.heading_deg += 180 if forward_mm < 0 else 0
            steps = self._track([Piece(start, abs(forward_mm))], forward_mm < 0)
        outcome = yield from steps
        return (
            (yield from self.make_sure(0 if forward_mm else _OFF_LINE_MM)) if outcome == "done" else outcome
        )

    def follow(self, pieces: "list[Piece]", backward: bool) -> "Steps":
        """Turns the shorter way to the start of that track, and drives along it."""
        first_deg = pieces[0].start.heading_deg
        heading_deg = self.end.heading_deg
        heading_deg += wrap_deg(first_deg + (180 if backward else 0) - heading_deg)
        self.end = pieces[-1].at(pieces[-1].length_mm)
        self.end.heading_deg += heading_deg - first_deg
        outcome = yield from self._face(heading_deg, _OFF_COURSE_DEG)
        if outcome == "done":
            outcome = yield from self._track(pieces, backward)
        return (yield from self.make_sure(0)) if outcome == "done" else outcome

    def make_sure(self, short_mm: float) -> "Steps":
        """Holds the pose against `end`, and makes good what is left. It may stay `short_mm` short."""
        end = self.end
        within_mm = 3 * finest_mm(self.robot)
        for _ in range(_TRIES):
            here = self._here()
            ahead_mm, right_mm = here.sees(end.x_mm, end.y_mm)
            off_deg = end.heading_deg - here.heading_deg
            if abs(right_mm) > _OFF_LINE_MM + within_mm:
                way = -1 if ahead_mm < 0 else 1
                outcome = yield from self._move(0, direction_deg(way * ahead_mm, way * right_mm))
                if outcome == "done":
                    outcome = yield from self._move(way * length(ahead_mm, right_mm), 0)
                if outcome == "done":
                    outcome = yield from self._face(end.heading_deg, 0)
            elif (
                abs(ahead_mm) > short_mm + within_mm or abs(off_deg) * self.robot.drive.mm_per_deg > within_mm
            ):
                outcome = yield from self._move(ahead_mm, off_deg)
            else:
                return "done"
            if outcome != "done":
                return outcome
        return "timed_out"

    def _here(self) -> Stance:
        return Stance(*self.robot.pose.now())

    def _face(self, heading_deg: float, within_deg: float) -> "Steps":
        off_deg = heading_deg - self._here().heading_deg
        return (yield from self._move(0, off_deg)) if abs(off_deg) > within_deg else "done"

    def _move(self, forward_mm: float, angle_deg: float) -> "Steps":
        turn_mm = angle_deg * self.robot.drive.mm_per_deg
        return move(self.robot, forward_mm, turn_mm, self._power_pct, None, self._speed_mm_s)

    def _track(self, pieces: "list[Piece]", backward: bool) -> "Steps":
        return Track(self.robot, pieces, backward, self._power_pct, self._speed_mm_s).drive()
