"""Stops, and swings the front sonar across a post: only the edges of its echo give its bearing."""

from micropython import const

from lib.geometry import DEG_PER_RAD, wrap_deg
from lib.steering import TURN_PER_S

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.driving.pilot import Pilot
    from lib.hunt.map.mapper import Mapper
    from lib.hunt.posts.post import Post

_BEAM_DEG = const(24)  # about the half-angle of the widest beam
_MOST_SWINGS = const(4)
_LONGEST_MS = const(4000)


def sweep(helm: "Pilot", mapper: "Mapper", post: "Post") -> "Work":
    """Ends as soon as an edge comes where the map expects it."""
    robot = helm.robot
    began_ms = robot.now_ms
    side = swings = 0
    post.checked = False
    while swings < _MOST_SWINGS and robot.now_ms < began_ms + _LONGEST_MS:
        if post.checked or post.dropped:
            break
        distance_mm, toward_deg = helm.locate(post.x_mm, post.y_mm)
        off_deg = wrap_deg(helm.heading_deg - toward_deg)
        half_width_rad = (mapper.field.post_radius_mm + post.spread_mm) / max(distance_mm, 150)
        edge_deg = _BEAM_DEG + DEG_PER_RAD * min(half_width_rad, 0.7)
        if not side:  # from inside the beam, go right first: the way on is usually to the left
            side = 1 if off_deg > -edge_deg / 2 else -1
        if side * off_deg > edge_deg:
            swings += 1
            side = -side
        # Slowly across the post, so that a lost echo misplaces an edge less; quickly on the way there.
        rate_deg_s = robot.settings.scan_deg_s * (0.8 if abs(off_deg) < edge_deg + 15 else 1.6)
        yield from helm.drive(helm.heading_deg + side * rate_deg_s / TURN_PER_S, 0, robot.settings.cruise_pct)
    post.swept_ms = robot.now_ms
    if not post.checked:
        mapper.note_sweep(post, began_ms)
