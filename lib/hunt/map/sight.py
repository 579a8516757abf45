"""Where a sensor was, and how a post lies from there. Angles are in radians, clockwise."""

from micropython import const

from lib.compat import atan2, cos, pi, sin, sqrt
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Mount, Place
    from lib.hunt.posts.post import Post
    from lib.position.odometry import Snapshot
    from lib.position.pose import Pose

_TURN_RAD = 2 * pi


def place_of(pose: "Pose", snapshot: "Snapshot", mount: "Mount") -> "Place":
    """x_mm, y_mm and facing_rad of a sensor at that moment."""
    x_mm, y_mm, heading_deg = pose.at(snapshot)
    ahead, right, facing_deg = mount
    heading_rad = heading_deg * RAD_PER_DEG
    cosine = cos(heading_rad)
    sine = sin(heading_rad)
    if right:
        x_mm -= right * sine
        y_mm += right * cosine
    return x_mm + ahead * cosine, y_mm + ahead * sine, heading_rad + facing_deg * RAD_PER_DEG


def sight(place: "Place", x_mm: float, y_mm: float) -> "tuple[float, float]":
    """The distance of that point, and its bearing from the sensor's axis."""
    x_mm -= place[0]
    y_mm -= place[1]
    return sqrt(x_mm * x_mm + y_mm * y_mm) or 1.0, (atan2(y_mm, x_mm) - place[2] + pi) % _TURN_RAD - pi


def point_at(place: "Place", distance_mm: float, bearing_rad: float) -> "tuple[float, float]":
    bearing_rad += place[2]
    return place[0] + distance_mm * cos(bearing_rad), place[1] + distance_mm * sin(bearing_rad)


def in_view(place: "Place", posts: "list[Post]", half_angle_rad: float, range_mm: float) -> "list[Post]":
    """Those that may be within a sensor's cone: a quick test that errs on the wide side."""
    x_mm, y_mm, facing_rad = place
    cosine = cos(facing_rad)
    sine = sin(facing_rad)
    slope = sin(half_angle_rad) / max(cos(half_angle_rad), 0.01)
    found = []
    for post in posts:
        to_x = post.x_mm - x_mm
        to_y = post.y_mm - y_mm
        ahead_mm = to_x * cosine + to_y * sine
        if (
            0 < ahead_mm < range_mm
            and abs(to_y * cosine - to_x * sine) < ahead_mm * slope + 2 * post.spread_mm
        ):
            found.append(post)
    return found
