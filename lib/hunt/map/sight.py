"""Where a sensor was, and how a post lies from there. Angles are in radians, clockwise."""

from micropython import const

from lib.compat import atan2, cos, pi, sin, sqrt
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Mount, Place, Snapshot
    from lib.pose import Pose

_TURN_RAD = 2 * pi


def place_of(pose: "Pose", snapshot: "Snapshot", mount: "Mount") -> "Place":
    """x_mm, y_mm and facing_rad of a sensor at that moment."""
    x_mm, y_mm, heading_deg = pose.at(snapshot)
    ahead, right, facing_deg = mount
    heading_rad = heading_deg * RAD_PER_DEG
    cosine = cos(heading_rad)
    sine = sin(heading_rad)
    return (
        x_mm + ahead * cosine - right * sine,
        y_mm + ahead * sine + right * cosine,
        heading_rad + facing_deg * RAD_PER_DEG,
    )


def sight(place: "Place", x_mm: float, y_mm: float) -> "tuple[float, float]":
    """The distance of that point, and its bearing from the sensor's axis."""
    x_mm -= place[0]
    y_mm -= place[1]
    return sqrt(x_mm * x_mm + y_mm * y_mm) or 1.0, (atan2(y_mm, x_mm) - place[2] + pi) % _TURN_RAD - pi


def point_at(place: "Place", distance_mm: float, bearing_rad: float) -> "tuple[float, float]":
    bearing_rad += place[2]
    return place[0] + distance_mm * cos(bearing_rad), place[1] + distance_mm * sin(bearing_rad)
