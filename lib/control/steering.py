"""The one law that steers at a point, and the one loop that drives there. They know nothing of posts."""

from micropython import const

from lib.compat import atan2, sqrt
from lib.control.profile import speed_for
from lib.geometry import DEG_PER_RAD, wrap_deg

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.robot import Robot

FULL_SPEED = const(5000)  # mm/s: more than any robot has, so the power sets the speed
_TURN_PER_S = 5.0  # °/s for each degree off course
_STEER_MS = const(55)  # about this long between two decisions; the drive ramps in between
_MOST_OFF_DEG = const(70)  # further off course than this, turn no faster
_STOP_TO_TURN_DEG = const(65)  # and further than this, turn on the spot
_BRAKING_SHARE = 0.7  # of the ramp; the rest is for steering
_REACTION_MS = const(100)  # from one decision to the next, in the longest frame too
_LONGEST_STOP_S = 0.55  # with a gentle ramp, this limits the speed


class Steering:
    def __init__(self, robot: "Robot", backward: bool = False):
        self.robot = robot
        self.backward = backward
        self.x_mm, self.y_mm, self.heading_deg = robot.pose.now()  # as of the last decision
        self.elapsed_ms = 0  # in `follow`
        self.braking_mm_s2 = _BRAKING_SHARE * robot.drive.braking_mm_s2(robot.settings.cruise_pct)
        self.fastest_mm_s: float = self.braking_mm_s2 * _LONGEST_STOP_S

    def follow(self, decide: "Watch", longest_ms: int, every_ms: int = _STEER_MS) -> "Steps":
        """Calls `decide` over and over. It either calls `head`, or returns the outcome.

        The wheels are left rolling. Ends with "timed_out" if that takes longer than `longest_ms`.
        """
        robot = self.robot
        self.elapsed_ms = 0
        while self.elapsed_ms < longest_ms:
            self.x_mm, self.y_mm, self.heading_deg = robot.pose.now()
            outcome = decide()
            if outcome:
                return outcome
            due_ms = self.elapsed_ms + every_ms - robot.drive.frame_ms // 2
            yield None
            self.elapsed_ms += robot.dt_ms
            while self.elapsed_ms < due_ms:
                yield None
                self.elapsed_ms += robot.dt_ms
        return "timed_out"

    def locate(self, x_mm: float, y_mm: float) -> "tuple[float, float]":
        """The distance and direction of that place."""
        x_mm -= self.x_mm
        y_mm -= self.y_mm
        return sqrt(x_mm * x_mm + y_mm * y_mm), atan2(y_mm, x_mm) * DEG_PER_RAD

    def stopping_speed_mm_s(self, room_mm: float) -> float:
        speed_mm_s = speed_for(room_mm, self.robot.drive.forward_mm_s, self.braking_mm_s2, _REACTION_MS)
        return speed_mm_s if speed_mm_s > 0 else 0

    def head(self, aim_deg: float, speed_mm_s: float, power_pct: int, bend_deg_mm: float = 0) -> None:
        """Sets off in that direction, whatever is there."""
        speed_mm_s, turn_mm_s = self.speeds_toward(aim_deg, speed_mm_s, power_pct, bend_deg_mm)
        self.robot.drive.go(speed_mm_s, turn_mm_s, power_pct)

    def speeds_toward(
        self, aim_deg: float, speed_mm_s: float, power_pct: int, bend_deg_mm: float
    ) -> "tuple[float, float]":
        """Forward and turn, slowing down for a sharp turn.

        On a curve, `bend_deg_mm` is how fast the direction will change, so that it need not fall behind.
        """
        drive = self.robot.drive
        top_mm_s: float = drive.top_speed_mm_s(power_pct)
        off_deg = wrap_deg(aim_deg - self.heading_deg + (180 if self.backward else 0))
        size_deg = abs(off_deg)
        turn_mm_s = min(
            _TURN_PER_S * min(size_deg, _MOST_OFF_DEG) * drive.mm_per_deg,
            speed_for(size_deg * drive.mm_per_deg, 0, self.braking_mm_s2, _STEER_MS),
            top_mm_s,
        )
        if size_deg < _STOP_TO_TURN_DEG:
            on_course = 1 - (size_deg / _STOP_TO_TURN_DEG) ** 2
            top_mm_s = min(top_mm_s, self.fastest_mm_s)
            speed_mm_s = min(speed_mm_s, top_mm_s - turn_mm_s, top_mm_s * on_course)
        else:
            speed_mm_s = 0
        if off_deg < 0:
            turn_mm_s = -turn_mm_s
        if bend_deg_mm:
            turn_per_forward = bend_deg_mm * drive.mm_per_deg
            speed_mm_s = min(speed_mm_s, top_mm_s / (1 + abs(turn_per_forward)))
            turn_mm_s += speed_mm_s * turn_per_forward
        return -speed_mm_s if self.backward else speed_mm_s, turn_mm_s
