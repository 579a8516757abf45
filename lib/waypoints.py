"""Drives to a place, or through several, by the pose alone. It steers round nothing."""

from micropython import const

from lib.compat import cos, sin
from lib.control.tracks import Piece, Stance
from lib.geometry import RAD_PER_DEG, direction_deg, length, wrap_deg
from lib.mission.arguments import check_place
from lib.mission.course import Course

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_THERE_MM = const(5)  # nearer than this, the direction to a place means little
_CUT_MM = const(12)  # an arc passes this near to its waypoint; easing into it cuts a few mm more
_IN_LINE_DEG = const(2)  # such a corner is not worth stopping for
_SHARPEST_DEG = const(125)  # and a sharper one than this is quicker on the spot
_PLACES_A_FRAME = const(4)  # are laid as track, so that the other motors are steered meanwhile


def go_to(robot: "Robot", x_mm: float, y_mm: float, power_pct: int = 0) -> "Steps":
    """Turns the shorter way to face that place, and drives there. Ends as the motions do."""
    return go_through(Course(robot, Stance(*robot.pose.now()), power_pct), [(x_mm, y_mm)])


def checked_places(places: "list[tuple[float, float]]") -> "list[tuple[float, float]]":
    for place in places:
        if not isinstance(place, (tuple, list)) or len(place) != 2:
            raise ValueError("via should be a list of places, such as [(300, 0)]")
        check_place(place[0], place[1])
    return places


def go_through(
    course: Course,
    places: "list[tuple[float, float]]",
    heading_deg: "float | None" = None,
    backward: bool = False,
    smooth: bool = False,
) -> "Steps":
    """A line to each place. Gentle corners become arcs, and at a sharper one it stops and turns.

    Gives up at the first leg that is not done.
    """
    tracks: "list[list[Piece]]" = []
    x_mm, y_mm = course.end.x_mm, course.end.y_mm
    last_mm = 0.0
    for count, (to_x_mm, to_y_mm) in enumerate(places, 1):
        if not count % _PLACES_A_FRAME:
            yield None
        leg_mm = length(to_x_mm - x_mm, to_y_mm - y_mm)
        if leg_mm < _THERE_MM:
            continue
        toward_deg = direction_deg(to_x_mm - x_mm, to_y_mm - y_mm)
        corner_deg = wrap_deg(toward_deg - tracks[-1][-1].start.heading_deg) if tracks else 180
        if abs(corner_deg) > (_SHARPEST_DEG if smooth else _IN_LINE_DEG):
            tracks.append([Piece(Stance(x_mm, y_mm, toward_deg), leg_mm)])
        else:
            _round_corner(tracks[-1], corner_deg, min(last_mm, leg_mm) / 2, leg_mm)
        x_mm, y_mm, last_mm = to_x_mm, to_y_mm, leg_mm

    for pieces in tracks:
        outcome = yield from course.follow(pieces, backward)
        if outcome != "done":
            return outcome
    x_mm, y_mm = places[-1]
    course.end = Stance(x_mm, y_mm, course.end.heading_deg)
    outcome = "done" if tracks else (yield from course.make_sure(0))  # too near for a track
    if heading_deg is None or outcome != "done":
        return outcome
    return (yield from course.travel(0, wrap_deg(heading_deg - course.end.heading_deg)))


def _round_corner(pieces: "list[Piece]", corner_deg: float, room_mm: float, leg_mm: float) -> None:
    """Shortens the last line, and adds an arc and the next leg."""
    line = pieces[-1]
    corner = line.at(line.length_mm)
    half_rad = abs(corner_deg) * RAD_PER_DEG / 2
    early_mm = 0.0  # how far before the corner the arc begins, and how far after it it ends
    if half_rad > 0.002:  # any straighter, and a hub's floats could not place the arc
        early_mm = min(_CUT_MM * cos(half_rad / 2) / sin(half_rad / 2), room_mm)
    line.length_mm -= early_mm
    if line.length_mm < 1:
        pieces.pop()
    if early_mm:
        arc_mm = 2 * half_rad * early_mm * cos(half_rad) / sin(half_rad)
        pieces.append(Piece(corner.moved(-early_mm), arc_mm, corner_deg / arc_mm))
    corner.heading_deg += corner_deg
    pieces.append(Piece(corner.moved(early_mm), leg_mm - early_mm))
