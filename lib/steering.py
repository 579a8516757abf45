"""The one law that steers at a point, and the one loop that drives there. They know nothing of posts."""

from micropython import const

from lib.compat import sqrt
from lib.geometry import direction_deg, length, wrap_deg

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.robot import Robot

FULL_SPEED = const(5000)  # mm/s: more than any robot has, so the power sets the speed
TURN_PER_S = 5.0  # °/s for each degree off course
_STEER_MS = const(55)  # about this long between two decisions; the drive ramps in between
_MOST_OFF_DEG = const(50)  # further off course than this, turn no faster
_STOP_TO_TURN_DEG = const(65)  # and further than this, turn on the spot
_BRAKING_SHARE = 0.7  # of the ramp; the rest is for steering
_LONGEST_STOP_S = 0.55  # with a gentle ramp, this limits the speed


class Steering:
    def __init__(self, robot: "Robot"):
        self.robot = robot
        self.x_mm, self.y_mm, self.heading_deg = robot.pose.now()  # as of the last decision
        self.elapsed_ms = 0  # in `follow`
        self._braking_mm_s2 = _BRAKING_SHARE * robot.drive.braking_mm_s2(robot.settings.gentle_pct)

    def follow(self, decide: "Watch", longest_ms: int) -> "Steps":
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
            due_ms = self.elapsed_ms + max(_STEER_MS - robot.drive.frame_ms // 2, 1)
            while self.elapsed_ms < due_ms:
                yield None
                self.elapsed_ms += robot.dt_ms
        return "timed_out"

    def locate(self, x_mm: float, y_mm: float) -> "tuple[float, float]":
        """The distance and direction of that place."""
        x_mm -= self.x_mm
        y_mm -= self.y_mm
        return length(x_mm, y_mm), direction_deg(x_mm, y_mm)

    def stopping_speed_mm_s(self, room_mm: float) -> float:
        drive = self.robot.drive
        room_mm -= max(_STEER_MS, drive.frame_ms) * drive.forward.speed_mm_s / 1000  # until the next decision
        return sqrt(2 * self._braking_mm_s2 * room_mm) if room_mm > 0 else 0

    def head(self, aim_deg: float, speed_mm_s: float, power_pct: int) -> None:
        """Sets off in that direction, whatever is there, slowing down for a sharp turn."""
        drive = self.robot.drive
        top_mm_s: float = drive.top_speed_mm_s(power_pct)
        off_deg = wrap_deg(aim_deg - self.heading_deg)
        size_deg = abs(off_deg)
        turn_mm_s = min(TURN_PER_S * min(size_deg, _MOST_OFF_DEG) * drive.mm_per_deg, top_mm_s)
        # With a gentle ramp, neither speed may be more than can be lost in time.
        turn_mm_s = min(turn_mm_s, sqrt(self._braking_mm_s2 * size_deg * drive.mm_per_deg))
        top_mm_s = min(top_mm_s, self._braking_mm_s2 * _LONGEST_STOP_S)
        if size_deg < _STOP_TO_TURN_DEG:
            on_course = 1 - (size_deg / _STOP_TO_TURN_DEG) ** 2
            speed_mm_s = min(speed_mm_s, top_mm_s - turn_mm_s, top_mm_s * on_course)
        else:
            speed_mm_s = 0
        if not speed_mm_s and not drive.forward.speed_mm_s:
            power_pct = self.robot.settings.gentle_pct  # so that a corner that catches is felt
        drive.go(speed_mm_s, turn_mm_s if off_deg > 0 else -turn_mm_s, power_pct)
