"""One Kalman filter over the pose, the wheels' steady errors, and the posts that are located.

Since they are estimated together, hearing a known post again corrects the pose and the rest of the map too.
It takes one kind of measurement: that a point is somewhere else, along one direction, than it believed.
"""

from micropython import const

from lib.compat import cos, sin, sqrt
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp
from lib.hunt.map.kalman import Kalman
from lib.position.odometry import Snapshot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Terms, Work
    from lib.hunt.posts.post import Post, Spot
    from lib.position.pose import Pose

_X = const(0)
_Y = const(1)
_HEADING = const(2)  # radians
_TURN_ERROR = const(3)  # the share by which turns are longer than the wheels say: a wrong tread
_ARC_ERROR = const(4)  # and on top of that in a wide arc, where tyres scrub less than in a spin
_VEER = const(5)  # radians gained for each metre: unequal wheels
_FIRST_POST = const(6)

# How wrong things may be at the start, and how fast they grow so: a robot that nobody calibrated.
_START_SPREADS = (10.0, 10.0, 0.02, 0.008, 0.016, 0.012)
_MOST_ERROR = 0.04
_SLIP_MM2_PER_MM = 0.004
_DRIFT_MM2_PER_MM = 0.05
_STRIDE_MM = const(600)  # of both wheels together, between predictions
_NEAR_MM = const(1300)
_WORTHWHILE = 0.9  # a measurement is skipped when the filter's variance is below this share of its own
_SURPRISING = const(4)  # unless it is this far out, in variances
_WILD = const(5)  # and one further out than this counts for less


class Estimator:
    def __init__(self, pose: "Pose", tread_mm: float):
        self._pose = pose
        self._tread_mm = tread_mm
        self._posts: "list[Post]" = []
        self._anchor = self._last = pose.snapshot  # the moment that the filter's pose stands for
        x_mm, y_mm, heading_deg = pose.now()
        self._filter = Kalman([x_mm, y_mm, heading_deg * RAD_PER_DEG, 0.0, 0.0, 0.0], list(_START_SPREADS))
        self._mm_per_tick = pose.odometry.distance_mm(Snapshot(1, 1, 0, 0, 0))
        self._rolled_ticks = self._arc_ticks = 0  # since the anchor
        self._is_due = False
        self._predictions = 0

    def follow_wheels(self) -> bool:
        """Call it often enough to tell arcs from spins. True when it is time for `predict`."""
        now = self._pose.snapshot
        left = now.left_ticks - self._last.left_ticks
        right = now.right_ticks - self._last.right_ticks
        self._last = now
        self._rolled_ticks += abs(left) + abs(right)
        if left * right > 0:
            self._arc_ticks += left - right
        if self._is_due or self._rolled_ticks * self._mm_per_tick < _STRIDE_MM:
            return False
        self._is_due = True
        return True

    def predict(self) -> "Work":
        """Brings the filter's pose up to now, by the odometry and its learnt errors."""
        pose, kalman, values = self._pose, self._filter, self._filter.values
        self.follow_wheels()
        self._is_due = False
        now = self._last
        x_mm, y_mm, heading_deg = pose.at(now)
        driven_m = (pose.odometry.distance_mm(now) - pose.odometry.distance_mm(self._anchor)) / 1000
        turned_rad = heading_deg * RAD_PER_DEG - values[_HEADING]
        arc_rad = self._arc_ticks * self._mm_per_tick / self._tread_mm
        rolled_mm = self._rolled_ticks * self._mm_per_tick
        couplings = (
            (_X, _HEADING, values[_Y] - y_mm),
            (_Y, _HEADING, x_mm - values[_X]),
            (_HEADING, _TURN_ERROR, turned_rad),
            (_HEADING, _ARC_ERROR, arc_rad),
            (_HEADING, _VEER, driven_m),
        )
        values[_X], values[_Y] = x_mm, y_mm
        values[_HEADING] += turned_rad * (1 + values[_TURN_ERROR])
        values[_HEADING] += arc_rad * values[_ARC_ERROR] + driven_m * values[_VEER]
        self._anchor = now
        self._rolled_ticks = self._arc_ticks = 0
        self._move_pose()
        for index, source, slope in couplings:
            yield None
            kalman.couple(index, source, slope)
        self._add_doubt(_DRIFT_MM2_PER_MM * rolled_mm, _SLIP_MM2_PER_MM * rolled_mm / self._tread_mm**2)
        self._predictions += 1
        for at, post in enumerate(self._posts):  # the far ones take turns
            is_near = abs(post.x_mm - x_mm) + abs(post.y_mm - y_mm) < _NEAR_MM
            if is_near or at == self._predictions % len(self._posts):
                yield None
                self.find_spread(post)

    def doubt(self, place_mm: float, heading_rad: float) -> "Work":
        """The robot may have moved this much, unseen by its wheels."""
        yield from self.predict()
        self._add_doubt(place_mm * place_mm, heading_rad * heading_rad)
        for post in self._posts[:]:
            yield None
            self.find_spread(post)

    def _add_doubt(self, place_mm2: float, heading_rad2: float) -> None:
        for index, variance in ((_X, place_mm2), (_Y, place_mm2), (_HEADING, heading_rad2)):
            self._filter.add_noise(index, index, variance)

    def place_spread_mm(self) -> float:
        """How unsure the robot is of its place in the arena."""
        return sqrt(self._filter.variance([(_X, 1.0)]) + self._filter.variance([(_Y, 1.0)]))

    def find_spread(self, post: "Post") -> None:
        """Of the post's offset from the robot."""
        if not post.dropped:
            kalman, at = self._filter, self._index_of(post)
            along_x = kalman.offset_variance(at, _X, _HEADING, post.y_mm - kalman.values[_Y])
            along_y = kalman.offset_variance(at + 1, _Y, _HEADING, kalman.values[_X] - post.x_mm)
            post.set_spread(sqrt(along_x + along_y))

    def loosen(self, post: "Post", spread_mm: float) -> None:
        for index in (self._index_of(post), self._index_of(post) + 1):
            self._filter.add_noise(index, index, spread_mm * spread_mm)
        self.find_spread(post)

    def measure_post(
        self, post: "Post", toward_rad: float, across: bool, x_mm: float, y_mm: float, noise_mm: float
    ) -> "Work":
        """The post was found at that point: as to its distance in that direction, or else across it."""
        if post in self._posts:
            values, index = self._filter.values, self._index_of(post)
            way_rad = toward_rad + 90 * RAD_PER_DEG if across else toward_rad
            way_x, way_y = cos(way_rad), sin(way_rad)
            swing = way_x * (post.y_mm - values[_Y]) - way_y * (post.x_mm - values[_X])
            terms = [(_X, -way_x), (_Y, -way_y), (_HEADING, swing), (index, way_x), (index + 1, way_y)]
            yield from self._measure(terms, (x_mm - post.x_mm) * way_x + (y_mm - post.y_mm) * way_y, noise_mm)
            if not across:  # its distance always comes last
                self.find_spread(post)

    def measure_robot(self, axis: int, at: "Spot", surprise_mm: float, noise_mm: float) -> "Work":
        """The point on the robot that was believed to be there is further along x (axis 0) or y (axis 1)."""
        values = self._filter.values
        terms = [(axis, 1.0), (_HEADING, at.x_mm - values[_X] if axis else values[_Y] - at.y_mm)]
        return self._measure(terms, surprise_mm, noise_mm)

    def _measure(self, terms: "Terms", surprise_mm: float, noise_mm: float) -> "Work":
        kalman = self._filter
        variance = kalman.variance(terms)
        noise = noise_mm * noise_mm
        surprise2 = surprise_mm * surprise_mm
        if variance < _WORTHWHILE * noise and surprise2 < _SURPRISING * noise:
            return
        yield from kalman.update(terms, surprise_mm, max(variance + noise, surprise2 / _WILD))
        self._move_pose()
        values = kalman.values
        for at in (_TURN_ERROR, _ARC_ERROR, _VEER):  # an echo tied to the wrong post must not teach too much
            values[at] = clamp(values[at], -_MOST_ERROR, _MOST_ERROR)
        for at, post in enumerate(self._posts):
            post.move_to(values[_FIRST_POST + 2 * at], values[_FIRST_POST + 2 * at + 1])

    def add_post(self, post: "Post", toward_rad: float, along_mm: float, across_mm: float) -> "Work":
        """It was found in that direction, with that noise along and across the line of sight."""
        kalman = self._filter
        index = len(kalman.values)
        cosine, sine = cos(toward_rad), sin(toward_rad)
        kalman.append(post.x_mm, _X, (along_mm * cosine) ** 2 + (across_mm * sine) ** 2)
        kalman.append(post.y_mm, _Y, (along_mm * sine) ** 2 + (across_mm * cosine) ** 2)
        kalman.add_noise(index + 1, index, (along_mm**2 - across_mm**2) * sine * cosine)
        self._posts.append(post)
        post.mark_located()
        yield None
        kalman.couple(index, _HEADING, kalman.values[_Y] - post.y_mm)
        kalman.couple(index + 1, _HEADING, post.x_mm - kalman.values[_X])
        self.find_spread(post)

    def remove_post(self, post: "Post") -> None:
        if post.located:
            index = self._index_of(post)
            self._filter.remove(index + 1)
            self._filter.remove(index)
            self._posts.remove(post)

    def _index_of(self, post: "Post") -> int:
        return _FIRST_POST + 2 * self._posts.index(post)

    def _move_pose(self) -> None:
        values = self._filter.values
        self._pose.reset(values[_X], values[_Y], values[_HEADING] * DEG_PER_RAD, self._anchor)
