"""Steers by the map. Every post has a circle round it; when one is in the way, the pilot aims at its tangent.

A mode calls `locate`, decides where to go, and then `yield from pilot.steer(...)`, over and over.
"""

from micropython import const

from lib.compat import asin, cos, sin
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp, direction_deg, length, point_from, wrap_deg
from lib.hunt.driving.locating import sweep
from lib.steering import Steering

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_SWING_MARGIN_MM = const(45)
_MOST_DOUBT_MM = const(150)
_LOOK_AHEAD_MM = const(1100)
_CLEAR_MM = const(550)  # a post further away than this, and further off the way than this, is no matter
_CLEAR_DEG = const(55)
_PREFER_LEFT_DEG = const(4)  # passing on a post's left puts it on the right, where the IR looks
_UNSURE_MM = const(80)  # a post less sure than this is swept even when the robot is driving at it
_SWEEP_FROM_MM = const(480)  # plus its doubt
_SWEEP_AGAIN_MS = const(400)
_MOST_BACKLOG = const(2)
_THINKING_MM_S = const(250)
_MASKED_DEG = const(50)  # a nearer post, this close in direction, would answer in its place


STEER_MS = const(60)


class Pilot(Steering):
    def __init__(self, robot: "Robot", run: "Run"):
        super().__init__(robot)
        self._mapper = run.mapper
        self._field = run.field
        settings = robot.settings
        radius_mm = run.field.post_radius_mm
        # From a post's centre to the axle: at a touch by the nose, by the side, and with room to spin.
        self.nose_touch_mm = radius_mm + settings.nose_mm
        self._side_touch_mm = radius_mm + settings.width_mm / 2
        longer_end_mm = max(settings.nose_mm, settings.tail_mm)
        self._spin_touch_mm = radius_mm + length(longer_end_mm, settings.width_mm / 2)
        self.orbit_mm = self._spin_touch_mm + _SWING_MARGIN_MM

    def locate(self, x_mm: float, y_mm: float) -> "tuple[float, float]":
        self.x_mm, self.y_mm, self.heading_deg = self.robot.pose.now()
        return super().locate(x_mm, y_mm)

    def drive(self, aim_deg: float, speed_mm_s: float, power_pct: int) -> "Work":
        self.head(aim_deg, speed_mm_s, power_pct)
        self.elapsed_ms += STEER_MS
        for _ in range(3):
            yield None

    def berth_mm(self, post: "Post") -> float:
        """How wide to pass: wider for a post whose place is unsure."""
        return self.orbit_mm + clamp(1.2 * post.spread_mm - 5, 0, _MOST_DOUBT_MM)

    def tangent_deg(self, distance_mm: float, radius_mm: float) -> float:
        """How far to one side of a post to aim, to meet a circle round it. From inside, aims outward."""
        if distance_mm > radius_mm:
            return asin(radius_mm / distance_mm) * DEG_PER_RAD
        return 90 + min(60, (radius_mm - distance_mm) / 2)

    def steer(
        self, aim_deg: float, reach_mm: float, speed_mm_s: float = 9999, past: "Post | None" = None
    ) -> "Work":
        """Drives a moment toward a place `reach_mm` away, round every post but `past`."""
        near = self._posts_near()
        if len(self._mapper.jobs) > _MOST_BACKLOG:  # never outrun the map
            speed_mm_s = min(speed_mm_s, _THINKING_MM_S)
        side = 0
        swerved_for = None
        for distance_mm, toward_deg, _, post in near:
            off_deg = wrap_deg(aim_deg - toward_deg)
            if distance_mm > _CLEAR_MM and not -_CLEAR_DEG < off_deg < _CLEAR_DEG:
                continue
            is_unsure = post.spread_mm > _UNSURE_MM if post is past else not post.checked
            if is_unsure and self._must_sweep(post, distance_mm, off_deg, reach_mm):
                if not _is_masked(distance_mm, toward_deg, near):
                    yield from sweep(self, self._mapper, post)
                    return
            if post is past:
                continue
            speed_mm_s = min(speed_mm_s, self._safe_speed_mm_s(distance_mm, toward_deg))
            half_deg = self._blocked_deg(post, distance_mm, off_deg, reach_mm)
            if abs(off_deg) < half_deg - 0.5:
                side = side or self._side_to_pass(post, toward_deg, off_deg)
                aim_deg = toward_deg + side * half_deg
                reach_mm = min(reach_mm, distance_mm + 100)
                swerved_for = post
        if swerved_for and swerved_for is not near[0][3] and near[0][3] is not past:
            aim_deg = self._clear_of(near[0][0], near[0][1], aim_deg)
        if past is None or side or not -30 < wrap_deg(aim_deg - self.heading_deg) < 30:
            # Whatever the map says, never run into what the sonar hears.
            heard_mm = self.robot.front_sonar.distance_mm
            speed_mm_s = min(speed_mm_s, 60 + self.stopping_speed_mm_s(heard_mm - 150))
        yield from self.drive(aim_deg, speed_mm_s, self.robot.settings.cruise_pct)

    def _clear_of(self, distance_mm: float, toward_deg: float, aim_deg: float) -> float:
        """The nearest post has the last word: a swerve round another must not lead into it."""
        off_deg = wrap_deg(aim_deg - toward_deg)
        half_deg = self.tangent_deg(distance_mm, self.orbit_mm)
        if distance_mm > _CLEAR_MM or abs(off_deg) > half_deg:
            return aim_deg
        return toward_deg + (half_deg if wrap_deg(self.heading_deg - toward_deg) > 0 else -half_deg)

    def _posts_near(self) -> "list[tuple[float, float, int, Post]]":
        """(distance_mm, direction_deg, id, post), the nearest first."""
        near = []
        for post in self._field.posts:
            to_x = post.x_mm - self.x_mm
            to_y = post.y_mm - self.y_mm
            if -_LOOK_AHEAD_MM < to_x < _LOOK_AHEAD_MM and -_LOOK_AHEAD_MM < to_y < _LOOK_AHEAD_MM:
                near.append((length(to_x, to_y), direction_deg(to_x, to_y), post.id, post))
        near.sort()
        return near

    def _must_sweep(self, post: "Post", distance_mm: float, off_deg: float, reach_mm: float) -> bool:
        """The way leads so near this post that it could be hit, were it not where the map has it."""
        doubt_mm = 1.5 * post.spread_mm
        if distance_mm > _SWEEP_FROM_MM + doubt_mm or not -100 < off_deg < 100:
            return False
        if self.robot.now_ms < post.swept_ms + _SWEEP_AGAIN_MS:
            return False
        beyond_mm = max(0, distance_mm * cos(off_deg * RAD_PER_DEG) - reach_mm)
        return length(beyond_mm, distance_mm * sin(off_deg * RAD_PER_DEG)) < self.orbit_mm + doubt_mm

    def _blocked_deg(self, post: "Post", distance_mm: float, off_deg: float, reach_mm: float) -> float:
        """The half-angle that a post shuts off, or 0 if the goal lies before it."""
        along_mm = distance_mm * cos(off_deg * RAD_PER_DEG)
        if along_mm > reach_mm:
            goal_mm = length(along_mm - reach_mm, distance_mm * sin(off_deg * RAD_PER_DEG))
            if goal_mm > self._spin_touch_mm + 20:
                return 0
        return self.tangent_deg(distance_mm, self.berth_mm(post))

    def _side_to_pass(self, post: "Post", toward_deg: float, off_deg: float) -> int:
        """1 to pass on the post's right, -1 on its left: the shorter way, unless that leaves the arena."""
        leaning_deg = clamp(wrap_deg(self.heading_deg - toward_deg), -90, 90)
        side = 1 if off_deg + 0.2 * leaning_deg > _PREFER_LEFT_DEG else -1
        x_mm, y_mm = point_from(post.x_mm, post.y_mm, toward_deg + 90 * side, self.orbit_mm)
        return side if self._field.inset_mm(x_mm, y_mm) > 0 else -side

    def _safe_speed_mm_s(self, distance_mm: float, toward_deg: float) -> float:
        """Slow enough to stop before that post, should the robot go straight on."""
        off_rad = (toward_deg - self.heading_deg) * RAD_PER_DEG
        ahead_mm = distance_mm * cos(off_rad)
        if ahead_mm < 0 or abs(distance_mm * sin(off_rad)) > self._side_touch_mm + 30:
            return 9999
        return self.stopping_speed_mm_s(ahead_mm - self._spin_touch_mm)


def _is_masked(distance_mm: float, toward_deg: float, near: "list[tuple[float, float, int, Post]]") -> bool:
    for other_mm, other_deg, _, _ in near:
        if other_mm < distance_mm - 200 and -_MASKED_DEG < wrap_deg(other_deg - toward_deg) < _MASKED_DEG:
            return True
    return False
