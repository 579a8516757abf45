"""Swings the front sonar across a post before passing near it: only its echo's edges give its bearing."""

from micropython import const

from lib.geometry import DEG_PER_RAD, direction_deg, wrap_deg
from lib.hunt.driving.route import cuts, leg_between
from lib.hunt.posts.post import Spot
from lib.senses.sonar import REFRESH_MS

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.control.steering import Steering
    from lib.hunt.driving.route import Bend
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_FROM_MM = const(230)  # a look begins this far beyond the post's circle,
_SWING_S = 0.35  # and the way driven in this time
_STAND_OFF_MM = const(70)  # and takes the robot no nearer than this
_AGAIN_MM = const(120)  # one that failed is tried again from somewhere else
_MOST_DOUBT_MM = const(300)
_MASKED_MM = const(200)  # a post this near the line of sight would answer in the other's place
_MOST_SWINGS = const(3)
_LONGEST_MS = const(7000)
_FURTHEST_DEG = const(110)  # by here any beam has left the post, whatever it still hears
_MOST_DOUBT_DEG = const(35)
_SLOW_SHARE = 0.8  # of the scan's rate, across the post, so that a lost echo misplaces an edge less
_FAST_SHARE = 1.6  # and on the way there
_SLOW_FROM_DEG = const(20)  # before the edge
_ROLLING_DEG = const(60)  # further round, the robot swings on the spot
_ROCK_MM_S = const(110)


def scan_rate_deg_s(robot: "Robot") -> float:
    """A post must echo several times as the beam passes, so a slow sonar or a slow hub gets a slow scan."""
    sonar = robot.front_sonar
    reading_ms = max(sonar.refresh_ms, 1.5 * robot.drive.frame_ms, 0.4 * sonar.silent_ms)
    return robot.settings.scan_deg_s * min(1, 1.3 * REFRESH_MS / reading_ms)


class Locator:
    def __init__(self, steering: "Steering", run: "Run", here: Spot):
        self._steering = steering
        self._run = run
        self._here = here
        self._post: "Post | None" = None
        self._looked_from: "dict[int, Spot]" = {}  # by the post's id

    def is_awaited(self, post: "Post") -> bool:
        looked_from = self._looked_from.get(post.id)
        return not (post.is_fixed or (looked_from and self._here.distance_mm(looked_from) < _AGAIN_MM))

    def look_along(self, bend: "Bend", aim_deg: float) -> None:
        """Begins a look at any post that the leg to that bend could hit, were it not where the map has it."""
        here, orbit_mm = self._here, self._run.clearance.orbit_mm
        reach_mm = orbit_mm + _FROM_MM + _SWING_S * self._steering.robot.drive.forward_mm_s
        for post in self._run.field.posts:
            if post.is_fixed or here.distance_mm(post) > reach_mm or not self.is_awaited(post):
                continue
            spot, _ = bend
            wide_mm = orbit_mm + min(1.5 * post.spread_mm, _MOST_DOUBT_MM)
            is_passed = post.distance_mm(spot) < wide_mm or cuts(leg_between((here, 0), bend), post, wide_mm)
            way_on_deg = wrap_deg(aim_deg - direction_deg(post.x_mm - here.x_mm, post.y_mm - here.y_mm))
            if is_passed and abs(way_on_deg) < _FURTHEST_DEG:
                sight = leg_between((here, 0), (post, 0))
                nearer = self._run.field.posts_near(here.x_mm, here.y_mm, reach_mm, post)
                if not [other for other in nearer if cuts(sight, other, _MASKED_MM)]:
                    self.look_at(post, way_on_deg)
                    return

    def look_at(self, post: "Post", way_on_deg: float) -> None:
        self._post = post
        self._began_ms = self._steering.robot.now_ms
        self._swings = 0
        self._rocks = self._has_heard_close_by = False
        # From outside the beam, swing into it. From inside, so as to end toward the way on.
        front = self._run.mapper.front
        distance_mm, toward_deg = self._steering.locate(post.x_mm, post.y_mm)
        if not front.hears_within(distance_mm + 2 * post.spread_mm):
            way_on_deg = wrap_deg(toward_deg - self._steering.heading_deg)
        elif not front.beam.is_learnt():  # both edges are needed
            way_on_deg = -way_on_deg
        self._side = 1 if way_on_deg > 0 else -1

    def speeds(self) -> "tuple[float, float] | None":
        """Forward and turn. None once the post's place is sure, or more swings would not help."""
        post = self._post
        if not post or self._is_over(post):
            self._post = None
            return None
        steering = self._steering
        robot = steering.robot
        front = self._run.mapper.front
        if robot.front_sonar.distance_mm < self._run.clearance.orbit_mm:
            self._has_heard_close_by = True  # perhaps too fitfully for the map, but something is there
        distance_mm, toward_deg = steering.locate(post.x_mm, post.y_mm)
        past_deg = self._side * wrap_deg(steering.heading_deg - toward_deg)
        doubt_deg = min(DEG_PER_RAD * post.spread_mm / distance_mm, _MOST_DOUBT_DEG)
        edge_deg = DEG_PER_RAD * front.beam.reach_rad(distance_mm) + doubt_deg
        is_heard = front.hears_within(distance_mm + 2 * post.spread_mm)
        share = _SLOW_SHARE if abs(past_deg) < edge_deg + _SLOW_FROM_DEG else _FAST_SHARE
        if past_deg > (_FURTHEST_DEG if is_heard else edge_deg) and not self._run.mapper.backlog():
            self._swings += 1
            self._side = -self._side
            self._rocks = False
        elif past_deg > (0 if is_heard and front.runs.gap else _FURTHEST_DEG if is_heard else edge_deg):
            share = _SLOW_SHARE / 3  # that may have been the edge, as will soon be known
        turn_mm_s = share * scan_rate_deg_s(robot) * robot.drive.mm_per_deg
        room_mm = distance_mm - self._run.clearance.orbit_mm - _STAND_OFF_MM - post.spread_mm / 2
        speed_mm_s = steering.stopping_speed_mm_s(room_mm)
        # A sonar that holds lost echoes shows an edge only if true ones keep changing: so keep moving.
        self._rocks = robot.front_sonar.may_hold and (self._rocks or speed_mm_s < _ROCK_MM_S)
        top_mm_s = robot.drive.top_speed_mm_s(robot.settings.cruise_pct) - turn_mm_s
        speed_mm_s = min(speed_mm_s, top_mm_s) if abs(past_deg) < _ROLLING_DEG else 0
        return -_ROCK_MM_S if self._rocks else speed_mm_s, self._side * turn_mm_s

    def _is_over(self, post: "Post") -> bool:
        if post.is_fixed or post.dropped:
            return True
        steering = self._steering
        is_silent = post.heard_ms < self._began_ms and not self._has_heard_close_by
        swings = self._swings + (is_silent and not post.located)  # a guess is given up sooner
        if swings < _MOST_SWINGS and steering.robot.now_ms < self._began_ms + _LONGEST_MS:
            return False
        self._looked_from[post.id] = Spot(steering.x_mm, steering.y_mm)
        if is_silent:
            self._run.mapper.note_absent(post)
        return True
