"""Steers by the map. Every post has a circle round it; when one is in the way, the pilot aims at its tangent.

A mode hands `travel` a function that decides where to go next, and calls `steer`.
"""

from micropython import const

from lib.compat import asin, cos, sin
from lib.control.steering import FULL_SPEED, Steering
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp, length, point_from, wrap_deg
from lib.hunt.driving.locating import Locating

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

    Near = tuple[float, float, int, Post]  # distance_mm, direction_deg, id, post

_TRAVEL_MS = const(25000)
_DECIDE_MS = const(75)  # weighing every post is much of a slow hub's work
_PROGRESS_MM = const(200)  # a robot that has not got this far from where it was
_PROGRESS_MS = const(9000)  # in this time needs another plan
_MOST_DOUBT_MM = const(150)  # added to the berth of a post whose place is unsure
_UNSURE_MM = const(30)
_INWARD_DEG_PER_MM = 0.33  # near a circle; more would weave at full speed
_FORESEEN_SHARE = 0.7  # the rest errs outward, which is the safe side
_DEEPEST_MM = const(150)
_LOOK_AHEAD_MM = const(950)
_CLEAR_MM = const(300)  # beyond its circle: a post further away than this, and further off the way than this,
_CLEAR_DEG = const(55)  # is no matter
_PREFER_LEFT_DEG = const(4)  # passing on a post's left puts it on the right, where the IR looks
_LOCATE_FROM_MM = const(230)  # beyond its circle, plus its doubt
_LOCATE_AGAIN_MM = const(120)  # a look that failed is tried again from somewhere else
_MASKED_DEG = const(50)  # a nearer post, this close in direction, would answer in its place
_MASKED_MM = const(200)
_AT_IT_DEG = const(30)
_SONAR_ROOM_MM = const(70)  # before the nose
_CREEP_MM_S = const(60)
_ROOM_MM_S = const(150)
_THINKING_MM_S = const(300)
_LINE_SEEN_S = 0.06  # the line must stay under the sensor this long, in case a frame is late


class Pilot(Steering):
    def __init__(self, robot: "Robot", run: "Run"):
        super().__init__(robot)
        self._run = run
        self._field = run.field
        self._clearance = run.clearance
        self._locating: "Locating | None" = None
        self._looked_from: "dict[int, tuple[float, float]]" = {}  # by the post's id
        settings = robot.settings
        # Slow enough to see the line, and to stop before the axle has crossed it.
        stopping_s = 1.5 * settings.motor_lag_ms / 1000 + _LINE_SEEN_S / 2
        self._top_mm_s = min(
            settings.line_width_mm / max(_LINE_SEEN_S, robot.drive.frame_ms / 700),
            (settings.line_width_mm + settings.floor_ahead_mm) / stopping_s,
        )

    def travel(self, decide: "Watch") -> "Steps":
        """As `follow`, but with the looks that `steer` asks for, and it gives up when it gets nowhere."""
        mark = (self.x_mm, self.y_mm)
        check_ms = _PROGRESS_MS

        def look_or_decide() -> "str | None":
            nonlocal mark, check_ms
            if self.elapsed_ms > check_ms:
                if self.locate(mark[0], mark[1])[0] < _PROGRESS_MM:
                    return "timed_out"
                mark = (self.x_mm, self.y_mm)
                check_ms += _PROGRESS_MS
            if self._locating:
                if self._locating.goes_on():
                    return None
                self._looked_from[self._locating.post.id] = (self.x_mm, self.y_mm)
                self._locating = None
            return decide()

        return self.follow(look_or_decide, _TRAVEL_MS, _DECIDE_MS)

    def berth_mm(self, post: "Post") -> float:
        """How wide to pass: wider for a post whose place is unsure."""
        return self._clearance.orbit_mm + min(
            post.spread_mm if post.place_is_sure() else post.spread_mm + _UNSURE_MM, _MOST_DOUBT_MM
        )

    def tangent_deg(self, distance_mm: float, radius_mm: float) -> float:
        """How far to one side of a post to aim, to meet a circle round it. From inside, aims outward."""
        near_deg = 90 - max(distance_mm - radius_mm, -_DEEPEST_MM) * _INWARD_DEG_PER_MM
        if distance_mm <= radius_mm:
            return near_deg
        return max(asin(radius_mm / distance_mm) * DEG_PER_RAD, near_deg)  # a true tangent bends too sharply

    def steer(
        self, aim_deg: float, reach_mm: float, speed_mm_s: float = FULL_SPEED, past: "Post | None" = None
    ) -> None:
        """Sets off toward a place `reach_mm` away, round every post but `past`."""
        near = self._posts_near()
        if near and near[0][0] < self._clearance.swing_mm and self._makes_room(aim_deg):
            return
        speed_mm_s = min(speed_mm_s, _THINKING_MM_S if self._run.mapper.is_behind() else self._top_mm_s)
        side = 0
        for distance_mm, toward_deg, _, post in near:
            off_deg = wrap_deg(aim_deg - toward_deg)
            if distance_mm > self._clearance.orbit_mm + _CLEAR_MM and not -_CLEAR_DEG < off_deg < _CLEAR_DEG:
                continue
            if self._must_locate(post, distance_mm, off_deg, reach_mm) and not _is_masked(
                distance_mm, toward_deg, near
            ):
                self._locating = Locating(self, self._run, post)
                self._locating.goes_on()
                return
            if post is past:
                continue
            speed_mm_s = min(speed_mm_s, self._safe_speed_mm_s(distance_mm, toward_deg))
            half_deg = self._blocked_deg(post, distance_mm, off_deg, reach_mm)
            if abs(off_deg) < half_deg:
                side = side or self._side_to_pass(post, toward_deg, off_deg)
                aim_deg = toward_deg + side * half_deg
                reach_mm = min(reach_mm, distance_mm + self._field.post_radius_mm)
        if side and near[0][3] is not past:
            aim_deg = self._clear_of(near[0][0], near[0][1], aim_deg)
        if past is None or side or abs(wrap_deg(aim_deg - self.heading_deg)) > _AT_IT_DEG:
            # Whatever the map says, never run into what the sonar hears.
            sonar = self.robot.front_sonar
            room_mm = sonar.distance_mm + sonar.mount[0] - self.robot.settings.nose_mm - _SONAR_ROOM_MM
            room_mm -= self.robot.drive.forward_mm_s * sonar.refresh_ms // 500  # the median is that old
            speed_mm_s = min(speed_mm_s, _CREEP_MM_S + self.stopping_speed_mm_s(room_mm))
        self.head(aim_deg, speed_mm_s, self.robot.settings.cruise_pct, self._bend_deg_mm(near, aim_deg))

    def _bend_deg_mm(self, near: "list[Near]", aim_deg: float) -> float:
        """On its way round a post, the aim turns with the post's direction. Unforeseen, that swings wide."""
        if not near or near[0][0] > self._clearance.orbit_mm + _MOST_DOUBT_MM:
            return 0
        distance_mm, toward_deg, _, post = near[0]
        off_deg = wrap_deg(toward_deg - aim_deg)
        if abs(abs(off_deg) - self.tangent_deg(distance_mm, self.berth_mm(post))) > 1:
            return 0
        return (
            _FORESEEN_SHARE * DEG_PER_RAD * sin((toward_deg - self.heading_deg) * RAD_PER_DEG) / distance_mm
        )

    def _makes_room(self, aim_deg: float) -> bool:
        """Too near a post to swing, the robot drives straight clear of it first."""
        room_mm = self._clearance.to_make_room_mm()
        if not room_mm or (room_mm > 0 and abs(wrap_deg(aim_deg - self.heading_deg)) < _AT_IT_DEG):
            return False
        if not self._clearance.free_mm(room_mm):  # hemmed in, by a ghost as like as not
            return False
        self.robot.drive.go(_ROOM_MM_S if room_mm > 0 else -_ROOM_MM_S, 0, self.robot.settings.gentle_pct)
        return True

    def _clear_of(self, distance_mm: float, toward_deg: float, aim_deg: float) -> float:
        """The nearest post has the last word: a swerve round another must not lead into it."""
        orbit_mm = self._clearance.orbit_mm
        half_deg = self.tangent_deg(distance_mm, orbit_mm)
        if distance_mm > orbit_mm + _CLEAR_MM or abs(wrap_deg(aim_deg - toward_deg)) >= half_deg - 1:
            return aim_deg
        return toward_deg + (half_deg if wrap_deg(self.heading_deg - toward_deg) > 0 else -half_deg)

    def _posts_near(self) -> "list[Near]":
        """The nearest first."""
        near = []
        for post in self._field.posts:
            if abs(post.x_mm - self.x_mm) < _LOOK_AHEAD_MM and abs(post.y_mm - self.y_mm) < _LOOK_AHEAD_MM:
                distance_mm, toward_deg = self.locate(post.x_mm, post.y_mm)
                near.append((distance_mm, toward_deg, post.id, post))
        near.sort()
        return near

    def _must_locate(self, post: "Post", distance_mm: float, off_deg: float, reach_mm: float) -> bool:
        """The way leads so near this post that it could be hit, were it not where the map has it."""
        if post.place_is_sure() or abs(off_deg) > 100:
            return False
        orbit_mm = self._clearance.orbit_mm
        doubt_mm = min(1.5 * post.spread_mm, 2 * _MOST_DOUBT_MM)
        if distance_mm > orbit_mm + _LOCATE_FROM_MM + doubt_mm / 2:
            return False
        looked_from = self._looked_from.get(post.id)
        if looked_from and self.locate(looked_from[0], looked_from[1])[0] < _LOCATE_AGAIN_MM:
            return False
        beyond_mm = max(0, distance_mm * cos(off_deg * RAD_PER_DEG) - reach_mm)
        return length(beyond_mm, distance_mm * sin(off_deg * RAD_PER_DEG)) < orbit_mm + doubt_mm

    def _blocked_deg(self, post: "Post", distance_mm: float, off_deg: float, reach_mm: float) -> float:
        """The half-angle that a post shuts off, or 0 if the goal lies before it."""
        along_mm = distance_mm * cos(off_deg * RAD_PER_DEG)
        if along_mm > reach_mm:
            goal_mm = length(along_mm - reach_mm, distance_mm * sin(off_deg * RAD_PER_DEG))
            if 2 * goal_mm > self._clearance.spin_mm + self._clearance.orbit_mm:
                return 0
        return self.tangent_deg(distance_mm, self.berth_mm(post))

    def _side_to_pass(self, post: "Post", toward_deg: float, off_deg: float) -> int:
        """1 to pass on the post's right, -1 on its left: the shorter way, unless that leaves the arena."""
        leaning_deg = clamp(wrap_deg(self.heading_deg - toward_deg), -90, 90)
        side = 1 if off_deg + 0.2 * leaning_deg > _PREFER_LEFT_DEG else -1
        x_mm, y_mm = point_from(post.x_mm, post.y_mm, toward_deg + 90 * side, self._clearance.orbit_mm)
        return side if self._field.inset_mm(x_mm, y_mm) > 0 else -side

    def _safe_speed_mm_s(self, distance_mm: float, toward_deg: float) -> float:
        """Slow enough to stop before that post, should the robot go straight on."""
        off_rad = (toward_deg - self.heading_deg) * RAD_PER_DEG
        ahead_mm = distance_mm * cos(off_rad)
        if ahead_mm < 0 or abs(distance_mm * sin(off_rad)) > self._clearance.side_mm + 30:
            return FULL_SPEED
        return self.stopping_speed_mm_s(ahead_mm - self._clearance.spin_mm)


def _is_masked(distance_mm: float, toward_deg: float, near: "list[Near]") -> bool:
    for other_mm, other_deg, _, _ in near:
        if other_mm < distance_mm - _MASKED_MM and abs(wrap_deg(other_deg - toward_deg)) < _MASKED_DEG:
            return True
    return False
