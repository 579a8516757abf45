"""Steers toward a direction, a moment at a time, slowing down for sharp turns. It knows nothing of posts."""

from micropython import const

from lib.compat import sqrt
from lib.geometry import direction_deg, length, wrap_deg
from lib.robot import BUSY

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.robot import Robot

STEER_MS = const(72)
TURN_PER_S = 5.0  # °/s for each degree off course
_MOST_OFF_DEG = const(50)  # further off course than this, turn no faster
_STOP_TO_TURN_DEG = const(65)  # and further than this, turn on the spot
_REACTION_S = 0.06
_LONGEST_STOP_S = 0.55


class Helm:
    def __init__(self, robot: "Robot"):
        self.robot = robot
        self.x_mm = self.y_mm = self.heading_deg = 0.0
        self.elapsed_ms = self._steered_ms = 0
        self._braking_mm_s2 = 0.7 * robot.settings.ramp_mm_s2  # the rest of the ramp is for steering

    def locate(self, x_mm: float, y_mm: float) -> "tuple[float, float]":
        """The distance and direction of that place, from where the robot is now."""
        self.x_mm, self.y_mm, self.heading_deg = self.robot.pose.now()
        x_mm -= self.x_mm
        y_mm -= self.y_mm
        return length(x_mm, y_mm), direction_deg(x_mm, y_mm)

    def stopping_speed_mm_s(self, room_mm: float) -> float:
        room_mm -= _REACTION_S * self.robot.drive.forward.speed_mm_s
        return sqrt(2 * self._braking_mm_s2 * room_mm) if room_mm > 0 else 0

    def head(self, aim_deg: float, speed_mm_s: float, power_pct: int) -> "Work":
        """Drives a moment in that direction, whatever is there."""
        robot = self.robot
        self._set_speeds(wrap_deg(aim_deg - self.heading_deg), speed_mm_s, power_pct)
        yield BUSY
        self.elapsed_ms += STEER_MS
        until_ms = self._steered_ms = max(self._steered_ms + STEER_MS, robot.now_ms)
        while robot.now_ms < until_ms and not robot.in_contact():
            yield None

    def _set_speeds(self, off_deg: float, speed_mm_s: float, power_pct: int) -> None:
        drive = self.robot.drive
        top_mm_s: float = drive.top_speed_mm_s(power_pct)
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
