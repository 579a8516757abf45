"""Stops, and swings the front sonar across a post: only the edges of its echo give its bearing."""

from micropython import const

from lib.geometry import DEG_PER_RAD, wrap_deg
from lib.senses.sonar import REFRESH_MS

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.control.steering import Steering
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_MOST_SWINGS = const(3)
_LONGEST_MS = const(7000)
_FURTHEST_DEG = const(110)  # by here any beam has left the post, whatever it still hears
_MOST_DOUBT_DEG = const(35)
_SLOW_SHARE = 0.8  # of the scan's rate, across the post, so that a lost echo misplaces an edge less
_FAST_SHARE = 1.6  # and on the way there
_SLOW_FROM_DEG = const(20)  # before the edge
_ROCK_MM_S = const(110)
_ROCK_ROOM_MM = const(170)


def scan_rate_deg_s(robot: "Robot") -> float:
    """A post must echo several times as the beam passes, so a slow sonar or a slow hub gets a slow scan."""
    reading_ms = max(robot.front_sonar.refresh_ms, 1.5 * robot.drive.frame_ms)
    return robot.settings.scan_deg_s * min(1, 1.3 * REFRESH_MS / reading_ms)


class Locating:
    def __init__(self, steering: "Steering", run: "Run", post: "Post"):
        self.post = post
        self._steering = steering
        self._mapper = run.mapper
        self._clearance = run.clearance
        self._began_ms = steering.robot.now_ms
        self._side = self._swings = self._rock_mm_s = 0

    def goes_on(self) -> bool:
        """Steers for a moment. False once the post's place is sure, or more swings would not help."""
        steering = self._steering
        robot = steering.robot
        post = self.post
        if post.place_is_sure() or post.dropped:
            return False
        if self._swings >= _MOST_SWINGS or robot.now_ms > self._began_ms + _LONGEST_MS:
            if post.heard_ms < self._began_ms:
                self._mapper.note_absent(post)
            return False
        distance_mm, toward_deg = steering.locate(post.x_mm, post.y_mm)
        off_deg = wrap_deg(steering.heading_deg - toward_deg)
        front = self._mapper.front
        doubt_deg = min(DEG_PER_RAD * post.spread_mm / distance_mm, _MOST_DOUBT_DEG)
        edge_deg = DEG_PER_RAD * front.beam.reach_rad(distance_mm) + doubt_deg
        if not self._side:  # from inside the beam, go left first: the way on is usually there
            self._begin_swing(
                1 if off_deg < -edge_deg or edge_deg / 2 < off_deg < edge_deg else -1, distance_mm
            )
        beyond_deg = _FURTHEST_DEG if front.hears_within(distance_mm + 2 * post.spread_mm) else edge_deg
        if self._side * off_deg > beyond_deg:
            self._swings += 1
            self._begin_swing(-self._side, distance_mm)
        share = _SLOW_SHARE if abs(off_deg) < edge_deg + _SLOW_FROM_DEG else _FAST_SHARE
        turn_mm_s = self._side * share * scan_rate_deg_s(robot) * robot.drive.mm_per_deg
        has_room = distance_mm > self._clearance.orbit_mm or self._rock_mm_s < 0
        rocks = has_room and self._rock_mm_s and self._clearance.free_mm(self._rock_mm_s)
        robot.drive.go(self._rock_mm_s if rocks else 0, turn_mm_s, robot.settings.cruise_pct)
        return True

    def _begin_swing(self, side: int, distance_mm: float) -> None:
        """A sonar that holds lost echoes shows an edge only if true ones keep changing: so rock."""
        self._side = side
        if self._steering.robot.front_sonar.may_hold:
            self._rock_mm_s = (
                _ROCK_MM_S if distance_mm > self._clearance.orbit_mm + _ROCK_ROOM_MM else -_ROCK_MM_S
            )
