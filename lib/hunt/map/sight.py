"""Where a sensor was, and how a post lies from there. Angles are in radians, clockwise."""

from micropython import const

from lib.compat import atan2, cos, pi, sin, sqrt
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Mount, Place
    from lib.position.odometry import Snapshot
    from lib.position.pose import Pose

_TURN_RAD = 2 * pi


def place_of(pose: "Pose", snapshot: "Snapshot", mount: "Mount") -> "Place":
    """x_mm, y_mm and facing_rad of a sensor at that moment."""
    x_mm, y_mm, heading_deg = pose.at(snapshot)
    ahead, right, facing_deg = mount
    cosine, sine = cos(heading_deg * RAD_PER_DEG), sin(heading_deg * RAD_PER_DEG)
    x_mm += ahead * cosine - right * sine
    return x_mm, y_mm + ahead * sine + right * cosine, (heading_deg + facing_deg) * RAD_PER_DEG


def sight(place: "Place", x_mm: float, y_mm: float) -> "tuple[float, float]":
    """The distance of that point, and its bearing from the sensor's axis."""
    from_x, from_y, facing_rad = place
    x_mm, y_mm = x_mm - from_x, y_mm - from_y
    return sqrt(x_mm * x_mm + y_mm * y_mm) or 1.0, (atan2(y_mm, x_mm) - facing_rad + pi) % _TURN_RAD - pi


def point_at(place: "Place", distance_mm: float, bearing_rad: float) -> "tuple[float, float]":
    x_mm, y_mm, facing_rad = place
    bearing_rad += facing_rad
    return x_mm + distance_mm * cos(bearing_rad), y_mm + distance_mm * sin(bearing_rad)
