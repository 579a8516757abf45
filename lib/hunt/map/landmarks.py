"""Corrections of the pose by what the robot runs into: the white line, and posts."""

from micropython import const

from lib.compat import cos, sin

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Snapshot, Work
    from lib.hunt.map.mapper import Mapper
    from lib.hunt.posts.post import Post

_LINE_NOISE_MM2 = 200.0
_TOUCH_NOISE_MM2 = 60.0
_KNOCKED_MM = const(450)


def fix_on_line(mapper: "Mapper", snapshot: "Snapshot") -> "Work":
    estimator = mapper.estimator
    settings = mapper.robot.settings
    x_mm, y_mm, facing_rad = estimator.sensor_at(snapshot, (settings.floor_ahead_mm, 0, 0))
    least_x, most_x, least_y, most_y = mapper.field.bounds_mm
    inset_mm = settings.line_width_mm
    # Of the two edges that the robot is heading for, it has met the nearer.
    x_off_mm = (most_x - inset_mm if cos(facing_rad) > 0 else least_x + inset_mm) - x_mm
    y_off_mm = (most_y - inset_mm if sin(facing_rad) > 0 else least_y + inset_mm) - y_mm
    axis, surprise_mm = (0, x_off_mm) if abs(x_off_mm) < abs(y_off_mm) else (1, y_off_mm)
    yield None
    terms = estimator.place_terms(axis, x_mm, y_mm)
    variance = estimator.filter.variance(terms) + _LINE_NOISE_MM2
    if surprise_mm * surprise_mm > 9 * variance:  # lost by more than the filter can explain
        estimator.filter.add_noise(axis, surprise_mm * surprise_mm)
        variance += surprise_mm * surprise_mm
    yield None
    yield from estimator.measure(None, terms, surprise_mm, variance)


def fix_on_touch(mapper: "Mapper", snapshot: "Snapshot", post: "Post") -> "Work":
    if post.dropped:
        return
    estimator = mapper.estimator
    x_mm, y_mm, facing_rad = estimator.sensor_at(snapshot, (mapper.robot.settings.nose_mm, 0, 0))
    along_x = cos(facing_rad)
    along_y = sin(facing_rad)
    surprise_mm = mapper.field.post_radius_mm - (post.x_mm - x_mm) * along_x - (post.y_mm - y_mm) * along_y
    yield None
    terms = estimator.terms(post, along_x, along_y)
    variance = estimator.filter.variance(terms) + _TOUCH_NOISE_MM2
    yield None
    if surprise_mm * surprise_mm < 9 * variance:
        yield from estimator.measure(post, terms, surprise_mm, variance)


def fix_on_knock(mapper: "Mapper") -> "Work":
    yield from mapper.estimator.predict()
    mapper.estimator.add_doubt()
    for post in mapper.field.posts:
        post.checked = False
        post.knocked = post.knocked or not mapper.estimator.is_further_than(post, _KNOCKED_MM)
