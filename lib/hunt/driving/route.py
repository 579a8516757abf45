"""Plans the whole way to a goal: the shortest string that can be pulled tight round the posts' circles.

A route is a list of bends, with a straight leg from each to the next. It names posts and sides, not places,
so it still holds while the map moves under it.
"""

from micropython import const

from lib.compat import asin, atan2, cos, sin, sqrt
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp, point_from, wrap_deg

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Work
    from lib.hunt.driving.clearance import Clearance
    from lib.hunt.posts.post import Post, Spot

    Bend = tuple[Spot, float]  # and radius_mm: clockwise round it if that is positive, and through it if 0
    Cost = Generator[None, None, float]
    Leg = tuple[float, float, float, float, float]  # x_mm and y_mm of its start, cosine, sine, length_mm

_MOST_TRIES = const(12)
_GRAZE_MM = const(10)  # a leg may cut a circle by this much
_SLACK_DEG = const(290)  # a string that goes further round a post than this has come off it
_TURN_MM_PER_DEG = const(2)  # what a turn at the start costs. It also keeps the robot to the way it chose


def leg_between(start: "Bend", end: "Bend") -> "Leg":
    (at, radius_mm), (to, to_radius_mm) = start, end
    x_mm, y_mm = to.x_mm - at.x_mm, to.y_mm - at.y_mm
    apart_mm = sqrt(x_mm * x_mm + y_mm * y_mm) + 0.1
    off_rad = asin(clamp((to_radius_mm - radius_mm) / apart_mm, -1, 1))
    heading_rad = atan2(y_mm, x_mm) - off_rad
    cosine, sine = cos(heading_rad), sin(heading_rad)
    return at.x_mm + radius_mm * sine, at.y_mm - radius_mm * cosine, cosine, sine, apart_mm * cos(off_rad)


def cuts(leg: "Leg", at: "Spot", radius_mm: float) -> bool:
    x_mm, y_mm, cosine, sine, length_mm = leg
    x_mm, y_mm = at.x_mm - x_mm, at.y_mm - y_mm
    is_near = abs(y_mm * cosine - x_mm * sine) < radius_mm - _GRAZE_MM
    return is_near and 0 < x_mm * cosine + y_mm * sine < length_mm


def plan(clearance: "Clearance", route: "list[Bend]", heading_deg: float, bends: "list[Bend]") -> "Work":
    """Puts into `bends` those between the route's start and its goal, if it finds a way that is clear.

    It takes the shortest route so far, and where a leg cuts a circle, tries both ways round that.
    """
    routes = [(0.0, 0, route)]
    for tries in range(1, _MOST_TRIES):
        _, _, route = routes.pop(0)
        at, post = _first_cut(clearance, route)
        if not post:
            bends[:] = route[1:-1]
            return
        for side in (1, -1):
            longer = route[:at] + [(post, side * clearance.berth_mm(post))] + route[at:]
            cost_mm = yield from _pull_tight(clearance, longer, heading_deg)
            routes += [(cost_mm, side * tries, longer)] if cost_mm else []
        if not routes:
            return
        routes.sort()


def _first_cut(clearance: "Clearance", route: "list[Bend]") -> "tuple[int, Post | None]":
    """A post that a leg runs too near, and where in the route its bend would go."""
    for at in range(1, len(route)):
        leg = leg_between(route[at - 1], route[at])
        ends = [spot for spot, _ in route[at - 1 : at + 1]]
        for post in clearance.field.posts:
            if cuts(leg, post, clearance.widest_mm) and post not in ends:  # noqa: SIM102
                if cuts(leg, post, clearance.berth_mm(post)):
                    return at, post
    return 0, None


def _pull_tight(clearance: "Clearance", route: "list[Bend]", heading_deg: float) -> "Cost":
    """Drops any bend that the string has come off. Returns the cost in mm, or 0 if a bend is not clear."""
    cost_mm = 0.0
    for at in range(len(route) - 1):
        _, _, cosine, sine, length_mm = leg_between(route[at], route[at + 1])
        onward_deg = atan2(sine, cosine) * DEG_PER_RAD
        post, radius_mm = route[at]
        turn_deg = (onward_deg - heading_deg) % (360 if radius_mm > 0 else -360)
        if not at:
            start_deg = heading_deg
            cost_mm = _TURN_MM_PER_DEG * abs(wrap_deg(turn_deg))
        elif abs(turn_deg) > _SLACK_DEG:
            route.pop(at)
            return (yield from _pull_tight(clearance, route, start_deg))
        else:
            yield None
            arc_mm = turn_deg * RAD_PER_DEG * radius_mm
            x_mm, y_mm = point_from(post.x_mm, post.y_mm, heading_deg + turn_deg / 2 - 90, radius_mm)
            is_inside = clearance.field.inset_mm(x_mm, y_mm) > clearance.edge_mm / 2
            x_mm, y_mm = point_from(post.x_mm, post.y_mm, heading_deg - 90, radius_mm)
            if not is_inside or clearance.free_share(arc_mm, turn_deg, (x_mm, y_mm, heading_deg)) < 1:
                return 0
            cost_mm += arc_mm
        cost_mm += length_mm
        heading_deg = onward_deg
    return cost_mm
