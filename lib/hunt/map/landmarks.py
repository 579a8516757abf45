"""Corrections of the pose by what the robot runs into: the line, and posts."""

from micropython import const

from lib.compat import cos, sin
from lib.hunt.map.sight import point_at

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Place, Work
    from lib.hunt.map.estimator import Estimator
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post

_LINE_NOISE_MM = const(20)  # about what is driven in a frame
_NEAR_EDGE_MM = const(400)
_TOUCH_NOISE_MM = const(8)
_SLIP_MM = const(25)  # what wheels may spin unnoticed in a press
_SLIP_RAD = 0.025
_KNOCK_MM = const(50)  # and in a collision that nobody expected
_KNOCK_RAD = 0.1


def correct_by_line(estimator: "Estimator", field: "Field", sensor: "Place", line_width_mm: int) -> "Work":
    x_mm, y_mm, facing_rad = sensor
    offs_mm = _to_line_mm(field, sensor, line_width_mm, x_mm - field.centre[0], y_mm - field.centre[1])
    axis = 0 if abs(offs_mm[0]) < abs(offs_mm[1]) else 1
    if abs(offs_mm[axis]) > _NEAR_EDGE_MM:  # no edge should be here, so take the one that it is heading for
        offs_mm = _to_line_mm(field, sensor, line_width_mm, cos(facing_rad), sin(facing_rad))
        axis = 0 if abs(cos(facing_rad)) > abs(sin(facing_rad)) else 1
    surprise_mm = offs_mm[axis]
    if abs(surprise_mm) < 2 * estimator.place_spread_mm() + _LINE_NOISE_MM:
        yield from estimator.measure_robot(axis, x_mm, y_mm, surprise_mm, _LINE_NOISE_MM)
        yield from estimator.find_spreads()
        return
    # That is more than the filter can explain. The posts still lie right about the robot, so the edges move.
    field.move_edges(0 if axis else -surprise_mm, -surprise_mm if axis else 0)


def _to_line_mm(
    field: "Field", sensor: "Place", width_mm: int, way_x: float, way_y: float
) -> "tuple[float, float]":
    """Along x and along y, to the inner side of the line that lies that way."""
    least_x, most_x, least_y, most_y = field.bounds_mm
    return (
        (most_x - width_mm if way_x > 0 else least_x + width_mm) - sensor[0],
        (most_y - width_mm if way_y > 0 else least_y + width_mm) - sensor[1],
    )


def correct_by_touch(estimator: "Estimator", post: "Post", nose: "Place", post_radius_mm: float) -> "Work":
    estimator.add_doubt(_SLIP_MM, _SLIP_RAD)
    if post.located and not post.dropped:
        x_mm, y_mm = point_at(nose, post_radius_mm, 0)
        yield from estimator.measure_post(post, nose[2], False, x_mm, y_mm, _TOUCH_NOISE_MM)
        estimator.find_spread(post)


def doubt_after_knock(estimator: "Estimator") -> "Work":
    yield from estimator.predict()
    estimator.add_doubt(_KNOCK_MM, _KNOCK_RAD)
    yield from estimator.find_spreads()
