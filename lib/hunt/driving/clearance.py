"""The one test of clearance: how much of a move the body's true outline can make without meeting a post."""

from micropython import const

from lib.compat import cos, sin, sqrt
from lib.geometry import RAD_PER_DEG, length, point_from
from lib.motions import straight, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post
    from lib.robot import Robot

    Stance = tuple[float, float, float]  # x_mm, y_mm and heading_deg

_LEAST_GAP_MM = const(12)  # beyond a third of the doubt in a post's place
_MOST_DOUBT_MM = const(130)
_ORBIT_GAP_MM = const(45)
_SQUEEZE_GAP_MM = const(35)
_STEP_MM = const(20)  # of any corner, between two stances that are tested


class Clearance:
    """Each distance is from a post's centre to the middle of the axle."""

    def __init__(self, robot: "Robot", field: "Field"):
        self._robot = robot
        self.field = field
        self._body = settings = robot.settings
        self._corner_mm = length(max(settings.nose_mm, settings.tail_mm), settings.width_mm / 2)
        self.nose_mm = field.post_radius_mm + settings.nose_mm  # at a touch by the nose
        self.spin_mm = field.post_radius_mm + self._corner_mm
        self.orbit_mm = self.spin_mm + _ORBIT_GAP_MM
        self.widest_mm = self.orbit_mm + _MOST_DOUBT_MM
        self._narrowest_mm = field.post_radius_mm + settings.width_mm / 2 + _SQUEEZE_GAP_MM
        self.edge_mm = settings.line_width_mm + settings.floor_ahead_mm  # any nearer, a spin meets the line

    def berth_mm(self, post: "Post") -> float:
        """The radius of its circle: wider if its place is unsure, but within half of any gap beside it."""
        if post.berth_mm:
            return post.berth_mm
        inside_mm = max(self.field.inset_mm(post.x_mm, post.y_mm) - self.edge_mm, self.orbit_mm)
        berth_mm = min(self.orbit_mm + post.spread_mm, self.widest_mm, inside_mm)
        for other in self.field.posts_near(post.x_mm, post.y_mm, 2 * berth_mm, post):
            if other.located:
                berth_mm = min(berth_mm, post.distance_mm(other) / 2)
        return post.keep_berth(max(berth_mm, self._narrowest_mm))

    def free_share(
        self, forward_mm: float, turn_deg: float, at: "Stance | None" = None, but: object = None
    ) -> float:
        """Of that line, arc or spin, from here or from there: 1 if all is clear. Moving away always is."""
        x_mm, y_mm, heading_deg = at or self._robot.pose.now()
        near = self.field.posts_near(x_mm, y_mm, self.orbit_mm + abs(forward_mm), but)
        if near:  # most are clear of the whole circle that the axle is on, whichever way the body points
            radius_mm = forward_mm / RAD_PER_DEG / (turn_deg if abs(turn_deg) > 0.5 else 0.5)
            near = self._near_circle(near, point_from(x_mm, y_mm, heading_deg + 90, radius_mm), radius_mm)
        swept_mm = abs(forward_mm) + abs(turn_deg) * RAD_PER_DEG * self._corner_mm + 1
        spare_mm = self._spare_mm(near, x_mm, y_mm, heading_deg) if near else swept_mm
        share = 0.0
        while spare_mm < (1 - share) * swept_mm and share < 1:
            step = min(max(spare_mm, _STEP_MM) / swept_mm, 1 - share)  # nothing can be met within the spare
            chord_deg = heading_deg + (share + step / 2) * turn_deg
            x_mm, y_mm = point_from(x_mm, y_mm, chord_deg, step * forward_mm)
            before_mm = min(spare_mm - (0 if turn_deg else 0.1), 0)  # straight along a post is no nearer
            spare_mm = self._spare_mm(near, x_mm, y_mm, heading_deg + (share + step) * turn_deg)
            if spare_mm < before_mm:
                return share
            share += step
        return 1

    def _near_circle(self, posts: "list[Post]", at: "tuple[float, float]", radius_mm: float) -> "list[Post]":
        x_mm, y_mm = at
        for post in posts[:]:
            off_mm = abs(sqrt((post.x_mm - x_mm) ** 2 + (post.y_mm - y_mm) ** 2) - abs(radius_mm))
            if off_mm > self.spin_mm + _LEAST_GAP_MM + post.spread_mm / 3:
                posts.remove(post)
        return posts

    def _spare_mm(self, posts: "list[Post]", x_mm: float, y_mm: float, heading_deg: float) -> float:
        """Between the outline and the nearest post, beyond the gap that must be kept."""
        body = self._body
        cosine, sine = cos(heading_deg * RAD_PER_DEG), sin(heading_deg * RAD_PER_DEG)
        least_mm = 9999.0
        for post in posts:
            ahead_mm = (post.x_mm - x_mm) * cosine + (post.y_mm - y_mm) * sine
            aside_mm = abs((post.y_mm - y_mm) * cosine - (post.x_mm - x_mm) * sine) - body.width_mm / 2
            ahead_mm = max(ahead_mm - body.nose_mm, -ahead_mm - body.tail_mm, 0)
            aside_mm = sqrt(ahead_mm**2 + aside_mm**2) if aside_mm > 0 else ahead_mm
            least_mm = min(least_mm, aside_mm - min(post.spread_mm, _MOST_DOUBT_MM) / 3)
        return least_mm - self.field.post_radius_mm - _LEAST_GAP_MM

    def free_mm(self, distance_mm: float) -> float:
        """Of a straight move. No sensor looks for the line behind, so one backward also ends inside."""
        free_mm = distance_mm * self.free_share(distance_mm, 0)
        inset_mm = self.field.inset_mm(*self._ahead(free_mm))
        if free_mm < 0 and inset_mm < min(self.edge_mm, self.field.inset_mm(*self._ahead(0))):
            return min(free_mm + self.edge_mm - inset_mm, 0)
        return free_mm

    def _ahead(self, distance_mm: float) -> "tuple[float, float]":
        x_mm, y_mm, heading_deg = self._robot.pose.now()
        return point_from(x_mm, y_mm, heading_deg, distance_mm)

    def way_out_mm(self) -> int:
        """The shortest straight move to a place with room to spin, or 0 if there is none."""
        for out_mm in (40, -40, 100, -100, 180, -180, 300, -300):
            x_mm, y_mm = self._ahead(out_mm)
            if not self.field.post_near(x_mm, y_mm, self.orbit_mm) and self.free_mm(out_mm) == out_mm:
                return out_mm
        return 0

    def straight(self, distance_mm: float, watch: "Watch | None" = None) -> "Steps":
        return straight(self._robot, self.free_mm(distance_mm), watch=watch)

    def turn(self, angle_deg: float, rate_deg_s: float = 0, watch: "Watch | None" = None) -> "Steps":
        """On the spot, after making room. "blocked" if there is none to be had."""
        if self.free_share(0, angle_deg) < 1:
            yield from self.straight(self.way_out_mm())
            if self.free_share(0, angle_deg) < 1:
                return "blocked"
        return (yield from turn(self._robot, angle_deg, rate_deg_s, watch))
