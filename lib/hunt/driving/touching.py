"""Drives the nose against a post, on a floor where blocked wheels may stall or may just as well spin."""

from micropython import const

from lib.geometry import wrap_deg
from lib.hunt.driving.driver import Driver

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_TOUCH_MM_S = const(180)
_NEAR_MM = const(40)  # from this gap on, the power is gentle, and wheels that slow down have met the post
_SLOWED_SHARE = 0.3  # of the speed asked for
_OVERRUN_MM = const(30)  # wheels that have gone this far past the post's surface are slipping
_HOLD_HEADING_MM = const(25)  # against the post, the bearing to its centre is all noise
_FACING_DEG = const(30)  # further round, a corner would meet the post first
_TURN_FIRST_MM = const(150)
_LISTEN_MM = const(300)  # the gap from which the sonar must hear the post
_MISSING_MM = const(10)  # and by which it must have
_STALE_MM = const(170)  # what is driven while a slow sonar's median catches up


class Toucher(Driver):
    def __init__(self, robot: "Robot", run: "Run", post: "Post"):
        super().__init__(robot, run)
        self.post = post
        self._overrun_mm = _OVERRUN_MM * (1 + len(post.sides.missed_deg) / 2)  # a miss may have fallen short
        self._last_mm_s = 0
        self._is_heard = False
        self.gap_mm = self.toward_deg = self.off_deg = 0.0

    def has_touched(self) -> bool:
        """Call it first in each decision: it also finds the gap, and the post's direction."""
        robot = self.robot
        distance_mm, self.toward_deg = self.locate(self.post.x_mm, self.post.y_mm)
        self.off_deg = abs(wrap_deg(self.toward_deg - self.heading_deg))
        gap_mm = distance_mm - self.run.clearance.nose_mm
        heard_mm = self.heard_mm()
        self._is_heard = self._is_heard or heard_mm < gap_mm + _STALE_MM < _STALE_MM + _LISTEN_MM
        self.gap_mm = min(gap_mm, max(heard_mm, 0) + _HOLD_HEADING_MM)  # the map may have it too far off
        asked_mm_s, self._last_mm_s = min(self._last_mm_s, robot.drive.forward_mm_s), robot.drive.forward_mm_s
        slow_mm_s = _SLOWED_SHARE * asked_mm_s
        has_slowed = asked_mm_s > _TOUCH_MM_S / 2 and max(robot.drive.last_speeds_mm_s()) < slow_mm_s
        return robot.in_contact() or gap_mm < -self._overrun_mm or (self.gap_mm < _NEAR_MM and has_slowed)

    def is_missing(self) -> bool:
        """The nose is almost there, and the sonar has heard nothing where the map has the post."""
        return not self._is_heard and self.gap_mm < _MISSING_MM

    def close_in(self, speed_mm_s: float) -> None:
        settings = self.robot.settings
        is_there = self.gap_mm <= _HOLD_HEADING_MM
        self.may_touch = self.post if is_there or self.off_deg < _FACING_DEG else None
        if not self.may_touch and self.gap_mm < _TURN_FIRST_MM:
            speed_mm_s = 0
        speed_mm_s = min(speed_mm_s, max(_TOUCH_MM_S, self.stopping_speed_mm_s(self.gap_mm)))
        speed_mm_s, turn_mm_s = self.aim(self.heading_deg if is_there else self.toward_deg, speed_mm_s)
        self.go(speed_mm_s, turn_mm_s, settings.cruise_pct if self.gap_mm > _NEAR_MM else settings.gentle_pct)
