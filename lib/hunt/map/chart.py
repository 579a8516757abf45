"""Keeps the posts' places: ties each echo to a post or makes a new one, and drops ghosts and twins.

A post heard only from afar is a guess, which each echo drags along. Once measured from close by, it
is located: it joins the Kalman filter, and from then on its echoes correct the pose too.
"""

from micropython import const

from lib.compat import sqrt
from lib.geometry import clamp, length
from lib.hunt.map.sight import point_at, sight
from lib.hunt.posts.post import SURE_MM

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Work
    from lib.hunt.map.beam_edges import Arc
    from lib.hunt.map.estimator import Estimator
    from lib.hunt.posts.field import Field
    from lib.hunt.posts.post import Post

_SPARE_POSTS = const(3)  # room on the map for ghosts, until they are found out
_SHARP_MM = const(46)  # an arc this narrow locates a post
_SHARP_WITHIN_MM = const(1000)  # further away, the two edges of an echo may be those of two posts
_SURPRISE_MM = const(90)  # one that finds it further than this from the guess is trusted less
_RANGE_NOISE_MM = const(20)
_RANGE_FITS_MM = const(90)
_MOST_RANGE_SPREAD_MM = const(120)  # a post is unsure sideways, but much less in range
_MOST_SPREAD_MM = const(150)  # with more, a located post could be confused with its neighbour
_LEAST_GUESS_MM = const(70)  # a guess can be this wrong, however often it was heard
_LEAST_GUESS_RAD = 0.08
_SPREADS = 2.5  # an echo further than this from a post, in spreads, is not that post's
_SAME_POST_MM = const(330)  # posts stand further apart than this
_HEIR_MM = const(550)  # a ghost's number passes to a nameless post this near
_INSIDE_MM = const(60)  # nearer the edge than this, it is someone standing by the arena
_OUTSIDE_MM = const(250)  # walls and onlookers are at least this far beyond the edge


class Chart:
    def __init__(self, field: "Field", estimator: "Estimator", most_posts: int):
        self.field = field
        self._estimator = estimator
        self._most_posts = most_posts + _SPARE_POSTS

    def is_full(self) -> bool:
        """Every post of the contest is on it, and has shown that it is no ghost."""
        return len([post for post in self.field.posts if post.number]) + _SPARE_POSTS >= self._most_posts

    def likelier(self, one: "Arc", other: "Arc") -> "list[Arc]":
        """The one that a mapped post clearly fits, if either."""
        (one_misfit, _), (other_misfit, _) = self._best_fit(one), self._best_fit(other)
        if min(one_misfit, other_misfit) > 0.3 or max(one_misfit, other_misfit) < 1:
            return []
        return [one if one_misfit < other_misfit else other]

    def note(self, arc: "Arc", now_ms: int) -> "Generator[bool | None, None, bool]":
        """True if the echo was taken for a post's."""
        is_sharp = not arc.half_rad and arc.noise_mm <= _SHARP_MM and arc.distance_mm < _SHARP_WITHIN_MM
        post = self._best_fit(arc)[1]
        yield None
        if not post:
            x_mm, y_mm = point_at(arc.place, arc.distance_mm, 0)
            post = None if arc.half_rad else self.field.post_near(x_mm, y_mm, _SAME_POST_MM)
            is_sharp = is_sharp and arc.by_both_edges  # one edge is trusted only where a post was expected
            if post and (post.is_fixed or not is_sharp):
                # The map is wrong, echoes were lost, or two posts gave an edge each. Another look will tell.
                if arc.noise_mm <= _SHARP_MM:
                    self._unsettle(post)
                return False
            post = post or self._add_post(arc, x_mm, y_mm, now_ms)
            if not post:
                return False
        post.note_echo(now_ms)
        if post.located:
            yield from self._correct(post, arc, is_sharp)
        elif is_sharp:
            x_mm, y_mm = point_at(arc.place, arc.distance_mm, 0)
            noise_mm = arc.noise_mm * max(1, _miss_mm(post, arc) / _SURPRISE_MM)
            post.move_to(x_mm, y_mm)
            yield from self._estimator.add_post(post, arc.facing_rad, _RANGE_NOISE_MM, noise_mm)
        else:
            _drag(post, arc)
        if is_sharp and _miss_mm(post, arc) < _SHARP_MM:
            post.note_fix()
        self._tidy(post)
        return True

    def note_silence(self, post: "Post") -> None:
        """The beam was on it, and heard nothing."""
        post.note_silence()
        if post.located:
            self._unsettle(post)
        elif post.trust < 0:
            self.drop(post)

    def drop(self, ghost: "Post") -> None:
        if ghost.dropped:
            return
        self._estimator.remove_post(ghost)
        self.field.remove_post(ghost)
        heir = self.field.post_near(ghost.x_mm, ghost.y_mm, _HEIR_MM)
        if heir:
            heir.inherit(ghost)

    def _best_fit(self, arc: "Arc") -> "tuple[float, Post | None]":
        """The nearest post that can explain an arc, and its misfit, which is under 1.

        Not the least misfit, or the post whose place is least sure would claim its neighbours' echoes.
        """
        best, best_misfit, best_mm2 = None, 1.0, 0.0
        for post in self.field.posts:
            distance_mm, bearing_rad = sight(arc.place, post.x_mm, post.y_mm)
            along_mm = distance_mm - arc.distance_mm
            misfit = (along_mm / (_RANGE_FITS_MM + 2 * min(post.spread_mm, _MOST_RANGE_SPREAD_MM))) ** 2
            if misfit < 1:
                aside_mm = max(abs(bearing_rad) - arc.half_rad, 0) * distance_mm
                spread_mm = min(post.spread_mm, _MOST_SPREAD_MM) if post.located else post.spread_mm
                misfit += (aside_mm / _SPREADS) ** 2 / (spread_mm**2 + arc.noise_mm**2 + _RANGE_NOISE_MM**2)
                off_mm2 = along_mm * along_mm + aside_mm * aside_mm
                if misfit < 1 and (not best or off_mm2 < best_mm2):
                    best, best_misfit, best_mm2 = post, misfit, off_mm2
        return best_misfit, best

    def _add_post(self, arc: "Arc", x_mm: float, y_mm: float, now_ms: int) -> "Post | None":
        field = self.field
        reach_rad = arc.half_rad + 1.5 * arc.noise_mm / arc.distance_mm
        for bearing_rad, least_mm in ((0, _INSIDE_MM), (-reach_rad, -_OUTSIDE_MM), (reach_rad, -_OUTSIDE_MM)):
            if field.inset_mm(*point_at(arc.place, arc.distance_mm, bearing_rad)) < least_mm:
                return None  # a wall or a leg would explain it as well. A real post will be heard again
        if len(field.posts) >= self._most_posts:
            self.drop(min(field.posts, key=_worth))
        return field.add_post(x_mm, y_mm, max(_width_mm(arc), _least_spread_mm(arc)), now_ms)

    def _correct(self, post: "Post", arc: "Arc", is_sharp: bool) -> "Work":
        estimator = self._estimator
        distance_mm, bearing_rad = sight(arc.place, post.x_mm, post.y_mm)
        heard_rad = clamp(bearing_rad, -arc.half_rad, arc.half_rad)
        x_mm, y_mm = point_at(arc.place, arc.distance_mm, heard_rad)
        off_mm = length(x_mm - post.x_mm, y_mm - post.y_mm)
        if heard_rad == bearing_rad and not post.is_fixed and off_mm < 2 * post.spread_mm:
            return  # a range tells little of a post that may lie well to one side of where the map has it
        if not is_sharp and off_mm > _SAME_POST_MM:
            return  # it may as well be another post, or a leg
        is_surprising = off_mm > 1.5 * (post.spread_mm + arc.noise_mm) + _RANGE_NOISE_MM
        if is_sharp and is_surprising and not arc.by_both_edges:
            self._unsettle(post)  # an echo lost beside it makes a false edge. The other edge will tell
            return
        if is_sharp and off_mm > 2 * post.spread_mm and (arc.by_both_edges or not post.is_fixed):
            estimator.loosen(post, off_mm)  # whichever is wrong, moving the post harms no other
        if heard_rad != bearing_rad:
            toward_rad = arc.facing_rad + heard_rad
            yield from estimator.measure_post(post, toward_rad, True, x_mm, y_mm, arc.noise_mm)
            bearing_rad = sight(arc.place, post.x_mm, post.y_mm)[1]
        x_mm, y_mm = point_at(arc.place, arc.distance_mm, bearing_rad)
        noise_mm = length(_RANGE_NOISE_MM, post.spread_mm * post.spread_mm / distance_mm)
        yield from estimator.measure_post(post, arc.facing_rad + bearing_rad, False, x_mm, y_mm, noise_mm)

    def _unsettle(self, post: "Post") -> None:
        if post.located and post.spread_mm <= SURE_MM:
            self._estimator.loosen(post, SURE_MM)

    def _tidy(self, post: "Post") -> None:
        """A post that has moved may turn out to be outside the arena, or to be mapped twice."""
        twin = self.field.post_near(post.x_mm, post.y_mm, _SAME_POST_MM, post)
        if twin:
            self.drop(twin if post.spread_mm < twin.spread_mm else post)
        elif self.field.inset_mm(post.x_mm, post.y_mm) < _INSIDE_MM and not post.number:
            self.drop(post)


def _miss_mm(post: "Post", arc: "Arc") -> float:
    x_mm, y_mm = point_at(arc.place, arc.distance_mm, 0)
    return length(x_mm - post.x_mm, y_mm - post.y_mm)


def _width_mm(arc: "Arc") -> float:
    return length(arc.noise_mm, 0.6 * arc.half_rad * arc.distance_mm)  # as a spread


def _least_spread_mm(arc: "Arc") -> float:
    return max(_LEAST_GUESS_MM, _LEAST_GUESS_RAD * arc.distance_mm)


def _drag(post: "Post", arc: "Arc") -> None:
    """Moves a guess onto the arc's distance, and sideways as far as the arc is the surer of the two."""
    bearing_rad = sight(arc.place, post.x_mm, post.y_mm)[1]
    off_rad = clamp(bearing_rad, -arc.half_rad, arc.half_rad) - bearing_rad
    share = post.spread_mm**2 / (post.spread_mm**2 + arc.noise_mm**2)
    x_mm, y_mm = point_at(arc.place, arc.distance_mm, bearing_rad + share * off_rad)
    moved_mm = length(x_mm - post.x_mm, y_mm - post.y_mm)
    post.move_to(x_mm, y_mm)
    if arc.half_rad:
        spread_mm = min(max(post.spread_mm, moved_mm), _width_mm(arc))
    else:
        spread_mm = post.spread_mm * sqrt(1 - share)
    post.set_spread(max(spread_mm, min(post.spread_mm, _least_spread_mm(arc))))


def _worth(post: "Post") -> int:
    return post.trust + 20 * post.located + 10 * post.votes + 1000 * post.taken
