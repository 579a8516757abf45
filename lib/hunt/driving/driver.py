"""Steering on which the test of clearance has the last word."""

from micropython import const

from lib.control.steering import Steering
from lib.geometry import clamp

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LEAD_S = 0.05  # a turn goes on this long before the next decision tells
_REACTION_S = 0.12
_BACKING_S = 0.25  # to react and stop, at the speed at which it ever backs
_SLOW_MM_S = const(150)


class Driver(Steering):
    def __init__(self, robot: "Robot", run: "Run"):
        super().__init__(robot)
        self.run = run
        self.may_touch: "Post | None" = None

    def heard_mm(self) -> int:
        """From the nose to whatever the sonar hears."""
        settings = self.robot.settings
        return self.robot.front_sonar.distance_mm + settings.front_sonar_ahead_mm - settings.nose_mm

    def aim(self, aim_deg: float, speed_mm_s: float, bend_deg_mm: float = 0) -> "tuple[float, float]":
        """The speeds, forward and turn, toward that direction. The turn has first call on the ramp."""
        drive = self.robot.drive
        settings = self.robot.settings
        aim_deg -= _LEAD_S * (drive.turn_mm_s / drive.mm_per_deg - drive.forward_mm_s * bend_deg_mm)
        speed_mm_s, turn_mm_s = self.speeds_toward(aim_deg, speed_mm_s, settings.cruise_pct, bend_deg_mm)
        spare_mm_s = settings.ramp_mm_s2 // 11 - abs(turn_mm_s - drive.turn_mm_s)
        return min(speed_mm_s, max(drive.forward_mm_s + max(spare_mm_s, 0), 0)), turn_mm_s

    def go(self, speed_mm_s: float, turn_mm_s: float, power_pct: int) -> bool:
        """At those speeds, if it could stop from them before any touch. If not, does less and says False."""
        drive = self.robot.drive
        if speed_mm_s < 0:  # the line may be behind
            speed_mm_s = self.run.clearance.free_mm(speed_mm_s * _BACKING_S) / _BACKING_S
        for tried_mm_s in (speed_mm_s, min(speed_mm_s, _SLOW_MM_S), 0 if turn_mm_s else speed_mm_s):
            forward_mm, turn_deg = self._to_stop(tried_mm_s, turn_mm_s)
            if self.run.clearance.free_share(forward_mm, turn_deg, None, self.may_touch) == 1:
                drive.go(tried_mm_s, turn_mm_s, power_pct)
                return tried_mm_s == speed_mm_s
        is_slow = abs(drive.forward_mm_s) + 4 * abs(drive.turn_mm_s) < 2 * _SLOW_MM_S
        drive.go(clamp(4 * self.run.clearance.way_out_mm(), -_SLOW_MM_S, _SLOW_MM_S) if is_slow else 0, 0)
        return False

    def _to_stop(self, speed_mm_s: float, turn_mm_s: float) -> "tuple[float, float]":
        """In mm and degrees. The wheels do not change speed at once, so what they do now counts too."""
        drive = self.robot.drive
        speed_mm_s = max(speed_mm_s, (speed_mm_s + 3 * drive.forward_mm_s) / 4, key=abs)
        turn_mm_s = (turn_mm_s + drive.turn_mm_s) / 2
        stop_s = _REACTION_S + (abs(speed_mm_s) + abs(turn_mm_s)) / self.braking_mm_s2 / 2
        return stop_s * speed_mm_s, stop_s * turn_mm_s / drive.mm_per_deg
