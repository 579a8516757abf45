"""One Kalman filter over the pose, the wheels' two steady errors, the sonars' beam widths and the posts.

Since they are estimated together, seeing a known post again corrects the pose and the rest of the map too.
"""

from micropython import const

from lib.compat import atan2, cos, sin, sqrt
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG
from lib.hunt.map.kalman import Kalman

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Mount, Place, Snapshot, Terms, Work
    from lib.hunt.posts.post import Post
    from lib.pose import Pose

_X = const(0)
_Y = const(1)
_HEADING = const(2)  # radians
_TURN_ERROR = const(3)  # the share by which turns are longer than the wheels say: a wrong tread
_VEER = const(4)  # radians gained for each metre: unequal wheels
FRONT_BEAM = const(5)  # half-angles, in radians
LEFT_BEAM = const(6)
_FIRST_POST = const(7)

# How wrong things may be at the start, and how fast they grow so: a robot that nobody calibrated.
_START_VALUES = (0.0, 0.0, 0.0, 0.0, 0.0, 0.28, 0.28)
_START_SPREADS = (10.0, 10.0, 0.03, 0.01, 0.018, 0.06, 0.06)
_SLIP_MM2_PER_MM = 0.008
_DRIFT_MM2_PER_MM = 0.03
_STRIDE_MM = const(500)  # of both wheels together, between predictions
GATE = const(12)  # a reading further than this from a post, in variances, is not that post's
WORTHWHILE = 0.5  # an update is skipped when the filter's variance is below this share of the sensor's
UNSWEPT_MM = const(110)  # a post only heard from afar can be this wrong, whatever the filter says
_WORTH_A_SWING_MM = const(20)
_BUMP_MM2 = 900.0
_BUMP_RAD2 = 0.008


class Sight:
    """A post as a sensor should see it."""

    def __init__(self, post: "Post", place: "Place"):
        x_mm, y_mm, facing_rad = place
        self.post = post
        self.to_x = to_x = post.x_mm - x_mm
        self.to_y = to_y = post.y_mm - y_mm
        self.distance_mm = sqrt(to_x * to_x + to_y * to_y) or 1.0
        self.direction_rad = atan2(to_y, to_x)
        self.bearing_rad = (self.direction_rad - facing_rad + 3.14159265) % 6.2831853 - 3.14159265


class Estimator:
    def __init__(self, pose: "Pose", posts: "list[Post]", tread_mm: float):
        self._pose = pose
        self._posts = posts
        self._tread_mm = tread_mm
        self.filter = Kalman(list(_START_VALUES), list(_START_SPREADS))
        self._stride_ticks = int(_STRIDE_MM / pose.odometry.measure((1, 1, 0, 0))[3])
        self.start()

    def start(self) -> None:
        self._anchor = self._pose.snapshot  # the moment that the filter's pose stands for

    def is_behind(self) -> bool:
        now = self._pose.snapshot
        return abs(now[0] - self._anchor[0]) + abs(now[1] - self._anchor[1]) > self._stride_ticks

    def predict(self) -> "Work":
        """Brings the filter's pose up to now, by the odometry and its learnt errors."""
        pose = self._pose
        kalman = self.filter
        values = kalman.values
        now = pose.snapshot
        x_mm, y_mm, heading_deg = pose.at(now)
        driven_mm = pose.odometry.measure(now)[3] - pose.odometry.measure(self._anchor)[3]
        turned_rad = heading_deg * RAD_PER_DEG - values[_HEADING]
        moved_x = x_mm - values[_X]
        moved_y = y_mm - values[_Y]
        values[_X] = x_mm
        values[_Y] = y_mm
        values[_HEADING] += turned_rad * (1 + values[_TURN_ERROR]) + driven_mm * values[_VEER] / 1000
        self._anchor = now
        self._move_pose()
        for index, source, slope in (
            (_X, _HEADING, -moved_y),
            (_Y, _HEADING, moved_x),
            (_HEADING, _TURN_ERROR, turned_rad),
            (_HEADING, _VEER, driven_mm / 1000),
        ):
            yield None
            kalman.couple(index, source, slope)
        wheels_mm = max(2 * abs(driven_mm), abs(turned_rad) * self._tread_mm)
        self.add_doubt(_DRIFT_MM2_PER_MM * wheels_mm / 2, _SLIP_MM2_PER_MM * wheels_mm / self._tread_mm**2)
        yield None

    def add_doubt(self, place_mm2: float = _BUMP_MM2, heading_rad2: float = _BUMP_RAD2) -> None:
        """By default, as much as a knock that the encoders did not see."""
        self.filter.add_noise(_X, place_mm2)
        self.filter.add_noise(_Y, place_mm2)
        self.filter.add_noise(_HEADING, heading_rad2)

    def sensor_at(self, snapshot: "Snapshot", mount: "Mount") -> "Place":
        """x_mm, y_mm and facing_rad of a sensor at that moment."""
        x_mm, y_mm, heading_deg = self._pose.at(snapshot)
        ahead, right, facing_deg = mount
        heading_rad = heading_deg * RAD_PER_DEG
        cosine = cos(heading_rad)
        sine = sin(heading_rad)
        return (
            x_mm + ahead * cosine - right * sine,
            y_mm + ahead * sine + right * cosine,
            heading_rad + facing_deg * RAD_PER_DEG,
        )

    def terms(self, post: "Post", along_x: float, along_y: float, beam: int = 0) -> "Terms":
        """For the post's offset from the robot, along that vector. With `beam`, plus that half-angle."""
        values = self.filter.values
        index = self._index_of(post)
        swing = along_x * (post.y_mm - values[_Y]) - along_y * (post.x_mm - values[_X])
        terms = [(_X, -along_x), (_Y, -along_y), (_HEADING, swing), (index, along_x), (index + 1, along_y)]
        if beam:
            terms.insert(3, (beam, 1.0))
        return terms

    def range_terms(self, sight: Sight) -> "Terms":
        return self.terms(sight.post, sight.to_x / sight.distance_mm, sight.to_y / sight.distance_mm)

    def bearing_terms(self, sight: Sight, sign: int = 1, beam: int = 0) -> "Terms":
        scale = sign / (sight.distance_mm * sight.distance_mm)
        return self.terms(sight.post, -sight.to_y * scale, sight.to_x * scale, beam)

    def place_terms(self, axis: int, x_mm: float, y_mm: float) -> "Terms":
        """For the x (axis 0) or y (axis 1) of a point on the robot."""
        values = self.filter.values
        return [(axis, 1.0), (_HEADING, x_mm - values[_X] if axis else values[_Y] - y_mm)]

    def spread_mm(self, post: "Post") -> "Generator[None, None, float]":
        """How unsure the post's place is, as seen from the robot."""
        along_x = self.filter.variance(self.terms(post, 1.0, 0.0))
        yield None
        return sqrt(along_x + self.filter.variance(self.terms(post, 0.0, 1.0)))

    def is_further_than(self, post: "Post", distance_mm: int) -> bool:
        values = self.filter.values
        return (post.x_mm - values[_X]) ** 2 + (post.y_mm - values[_Y]) ** 2 > distance_mm * distance_mm

    def loosen(self, post: "Post", variance_mm2: float) -> None:
        index = self._index_of(post)
        self.filter.add_noise(index, variance_mm2)
        self.filter.add_noise(index + 1, variance_mm2)

    def measure(self, post: "Post | None", terms: "Terms", surprise: float, variance: float) -> "Work":
        """Updates the filter, then hands its result to the pose and the posts."""
        # A post not yet swept may be two, or far from its guess: it is not allowed to move anything else.
        only = self._index_of(post) if post and not post.swept else 0
        kalman = self.filter
        values = kalman.values
        before = (post.x_mm - values[_X], post.y_mm - values[_Y]) if post else None
        yield from kalman.update(terms, surprise, variance, only)
        if not only:
            self._move_pose()
        index = _FIRST_POST
        for each in self._posts:
            each.x_mm = values[index]
            each.y_mm = values[index + 1]
            index += 2
        if post and before:
            post.moved = True
            yield from self._swing(
                post, post.x_mm - values[_X] - before[0], post.y_mm - values[_Y] - before[1]
            )

    def _swing(self, post: "Post", x_mm: float, y_mm: float) -> "Work":
        """A post that lies this much further out swings further with an error of heading.

        Without this, the filter comes to believe that a post can tell it which way the arena lies.
        """
        if abs(x_mm) + abs(y_mm) > _WORTH_A_SWING_MM:
            yield None
            index = self._index_of(post)
            self.filter.couple(index, _HEADING, -y_mm)
            yield None
            self.filter.couple(index + 1, _HEADING, x_mm)

    def add_post(self, post: "Post", direction_rad: float, along_mm: float, across_mm: float) -> "Work":
        """Adds a post seen in that direction, with that spread along and across the line of sight."""
        kalman = self.filter
        index = len(kalman.values)
        cosine = cos(direction_rad)
        sine = sin(direction_rad)
        kalman.append(post.x_mm, _X, (along_mm * cosine) ** 2 + (across_mm * sine) ** 2)
        yield None
        kalman.append(post.y_mm, _Y, (along_mm * sine) ** 2 + (across_mm * cosine) ** 2)
        kalman.add_covariance(index + 1, index, (along_mm**2 - across_mm**2) * sine * cosine)
        self._posts.append(post)
        yield from self._swing(post, post.x_mm - kalman.values[_X], post.y_mm - kalman.values[_Y])

    def remove_post(self, post: "Post") -> None:
        index = self._index_of(post)
        self.filter.remove(index + 1)
        self.filter.remove(index)
        self._posts.remove(post)

    def _index_of(self, post: "Post") -> int:
        return _FIRST_POST + 2 * self._posts.index(post)

    def _move_pose(self) -> None:
        values = self.filter.values
        self._pose.reset(values[_X], values[_Y], values[_HEADING] * DEG_PER_RAD, self._anchor)
