"""How near the body may come to a post, and the short moves that keep it so."""

from micropython import const

from lib.compat import cos, sin, sqrt
from lib.geometry import RAD_PER_DEG, length, point_from
from lib.motions import straight, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.posts.field import Field
    from lib.robot import Robot

_ORBIT_MARGIN_MM = const(45)
_SWING_MARGIN_MM = const(12)  # with less room than this, the robot does not turn
_SIDE_MARGIN_MM = const(10)


class Clearance:
    """Each distance is from a post's centre to the middle of the axle."""

    def __init__(self, robot: "Robot", field: "Field"):
        self._robot = robot
        self._field = field
        settings = robot.settings
        # No sensor looks for the line behind, so a move backward keeps this far inside the edge.
        self._edge_mm = settings.line_width_mm + settings.floor_ahead_mm
        radius_mm = field.post_radius_mm
        self.nose_mm = radius_mm + settings.nose_mm  # at a touch by the nose
        self.tail_mm = radius_mm + settings.tail_mm
        self.side_mm = radius_mm + settings.width_mm / 2
        self.spin_mm = radius_mm + length(max(settings.nose_mm, settings.tail_mm), settings.width_mm / 2)
        self.swing_mm = self.spin_mm + _SWING_MARGIN_MM
        self.orbit_mm = self.spin_mm + _ORBIT_MARGIN_MM

    def _offsets(self) -> "list[tuple[float, float]]":
        """Of each post: how far ahead, and how far to either side."""
        x_mm, y_mm, heading_deg = self._robot.pose.now()
        cosine = cos(heading_deg * RAD_PER_DEG)
        sine = sin(heading_deg * RAD_PER_DEG)
        offsets = []
        for post in self._field.posts:
            to_x = post.x_mm - x_mm
            to_y = post.y_mm - y_mm
            offsets.append((to_x * cosine + to_y * sine, abs(to_y * cosine - to_x * sine)))
        return offsets

    def to_make_room_mm(self) -> float:
        """How far to drive, forward or back, before the body can swing without a touch. 0 if it can now."""
        for ahead_mm, aside_mm in self._offsets():
            if length(ahead_mm, aside_mm) < self.swing_mm:
                clear_mm = sqrt((self.swing_mm + _SWING_MARGIN_MM) ** 2 - aside_mm**2)
                return ahead_mm + clear_mm if ahead_mm < 0 else ahead_mm - clear_mm
        return 0

    def clear_of_posts_mm(self, distance_mm: float) -> float:
        """As much of that straight move as touches no mapped post."""
        sign = 1 if distance_mm > 0 else -1
        free_mm = sign * distance_mm
        for ahead_mm, aside_mm in self._offsets():
            if sign * ahead_mm > 0 and aside_mm < self.side_mm + _SIDE_MARGIN_MM:
                free_mm = min(
                    free_mm, sign * ahead_mm - (self.nose_mm if sign > 0 else self.tail_mm) - _ORBIT_MARGIN_MM
                )
        return sign * max(free_mm, 0)

    def free_mm(self, distance_mm: float) -> float:
        """And as much of that as ends inside the arena, if it is a move backward."""
        free_mm = self.clear_of_posts_mm(distance_mm)
        x_mm, y_mm, heading_deg = self._robot.pose.now()
        end = point_from(x_mm, y_mm, heading_deg, free_mm)
        inset_mm = self._field.inset_mm(end[0], end[1])
        if free_mm < 0 and inset_mm < min(self._edge_mm, self._field.inset_mm(x_mm, y_mm)):
            return min(free_mm + self._edge_mm - inset_mm, 0)
        return free_mm

    def straight(self, distance_mm: float, watch: "Watch | None" = None) -> "Steps":
        return straight(self._robot, self.free_mm(distance_mm), watch=watch)

    def turn(self, angle_deg: float, rate_deg_s: float = 0, watch: "Watch | None" = None) -> "Steps":
        """On the spot, after making room. "blocked" if there is none to be had."""
        room_mm = self.to_make_room_mm()
        if room_mm:
            yield from self.straight(room_mm)
            if self.to_make_room_mm():
                return "blocked"
        return (yield from turn(self._robot, angle_deg, rate_deg_s, watch))
