"""Drives the nose against a post, on a floor where blocked wheels may stall or may just as well spin."""

from micropython import const

from lib.control.steering import Steering

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_TOUCH_MM_S = const(150)  # slow, so that the wheels slip little before the touch is noticed
_NEAR_MM = const(35)  # from this gap on, wheels that slow down have met the post
_SLOWED_SHARE = 0.3  # of the speed asked for
_OVERRUN_MM = const(30)  # wheels that have gone this far past the post's surface are slipping
_HOLD_HEADING_MM = const(25)  # against the post, the bearing to its centre is all noise
_LISTEN_MM = const(300)  # the gap from which the sonar must hear the post
_MISSING_MM = const(10)  # and by which it must have
_STALE_MM = const(170)  # what is driven while a slow sonar's median catches up
_GENTLE_FROM_MM = const(150)


class Toucher(Steering):
    def __init__(self, robot: "Robot", run: "Run", post: "Post"):
        super().__init__(robot)
        self._post = post
        self._nose_mm = run.clearance.nose_mm
        self._overrun_mm = _OVERRUN_MM * (1 + len(post.sides.missed_deg) / 2)  # a miss may have fallen short
        self._last = (robot.pose.distance_mm(), 0, 0)  # the way driven, the time, and the speed asked for
        self._is_heard = False
        self.gap_mm = self.toward_deg = 0.0

    def has_touched(self) -> bool:
        """Call it first in each decision: it also finds `gap_mm` and `toward_deg`."""
        robot = self.robot
        distance_mm, self.toward_deg = self.locate(self._post.x_mm, self._post.y_mm)
        self.gap_mm = distance_mm - self._nose_mm
        last_mm, last_ms, last_mm_s = self._last
        driven_mm = robot.pose.distance_mm()
        self._last = (driven_mm, self.elapsed_ms, robot.drive.forward_mm_s)
        asked_mm = min(last_mm_s, self._last[2]) * (self.elapsed_ms - last_ms) / 1000
        has_slowed = last_mm_s >= _TOUCH_MM_S - 10 and driven_mm - last_mm < _SLOWED_SHARE * asked_mm
        return (
            robot.in_contact() or self.gap_mm < -self._overrun_mm or (self.gap_mm < _NEAR_MM and has_slowed)
        )

    def is_missing(self) -> bool:
        """The nose is almost there, and the sonar has heard nothing where the map has the post."""
        sonar = self.robot.front_sonar
        heard_mm = sonar.distance_mm + sonar.mount[0] - self.robot.settings.nose_mm
        self._is_heard = self._is_heard or heard_mm < self.gap_mm + _STALE_MM < _STALE_MM + _LISTEN_MM
        return not self._is_heard and self.gap_mm < _MISSING_MM

    def close_in(self, speed_mm_s: float) -> None:
        settings = self.robot.settings
        self.head(
            self.toward_deg if self.gap_mm > _HOLD_HEADING_MM else self.heading_deg,
            min(speed_mm_s, max(_TOUCH_MM_S, self.stopping_speed_mm_s(self.gap_mm))),
            settings.cruise_pct if self.gap_mm > _GENTLE_FROM_MM else settings.gentle_pct,
        )
