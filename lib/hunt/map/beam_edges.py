"""Takes a post's bearing from the edge of a sonar's beam, and judges whether the map has the post right."""

from micropython import const

from lib.geometry import clamp
from lib.hunt.map.estimator import GATE, UNSWEPT_MM, WORTHWHILE, Sight

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Place, Work
    from lib.hunt.map.mapper import Mapper
    from lib.hunt.posts.post import Post

EDGE_NOISE_RAD2 = 0.0012  # 2°, mostly the gears' backlash
NEAR_MM = const(950)  # further away, the two edges of an echo may be those of two posts
_LEAST_STEP_RAD = 0.012  # if the post moved less than this across the beam, the echo was only lost
_SURE_STEP_RAD = 0.05
_MOST_SURPRISE_RAD = 0.4  # the filter moves a post along a tangent, which holds only so far
_ONE_SWEEP_MS = const(1500)
_BORNE_OUT_MM = const(45)


def step_across_rad(sight: Sight, beside: "Place | None") -> float:
    """How much the post's bearing differs from the reading beside, which missed it. 0 if that is no edge."""
    step_rad = Sight(sight.post, beside).bearing_rad - sight.bearing_rad if beside else 0
    return step_rad if _LEAST_STEP_RAD < abs(step_rad) < 0.5 else 0


class Edges:
    def __init__(self, mapper: "Mapper", beam: int):
        self._robot = mapper.robot
        self._estimator = mapper.estimator
        self._beam = beam
        self._last: "tuple[Post | None, int, int]" = (None, 0, 0)  # the post, the side and the time

    def measure(self, sight: Sight, step_rad: float, reach_rad: float) -> "Work":
        """The post was on the edge halfway through that step. With no step, it was heard beyond the edge."""
        yield None
        estimator = self._estimator
        post = sight.post
        side = -1 if (step_rad or sight.bearing_rad) < 0 else 1  # the left edge, or the right
        terms = estimator.bearing_terms(sight, -side, self._beam)
        surprise_rad = side * (sight.bearing_rad + step_rad / 2) - reach_rad
        variance = estimator.filter.variance(terms)
        noise = EDGE_NOISE_RAD2 + step_rad * step_rad / 6  # anywhere in the step, or a step out if lost
        yield None
        fits = surprise_rad * surprise_rad < GATE * (variance + noise)
        if not fits and post.swept and (post.checked or abs(step_rad) < _SURE_STEP_RAD):
            # It may be a few lost echoes, and no edge. If it is more than that, a sweep will tell.
            post.checked = post.checked and 0 < abs(step_rad) < _SURE_STEP_RAD
            return
        if sight.distance_mm < NEAR_MM:
            self._judge(sight, side if step_rad else 0, abs(surprise_rad) - abs(step_rad) / 2, fits)
        surprise_rad = clamp(surprise_rad, -_MOST_SURPRISE_RAD, _MOST_SURPRISE_RAD)
        if not post.swept:
            variance += self._loosen(sight, variance, surprise_rad)
        elif not fits or (variance < WORTHWHILE * noise and surprise_rad * surprise_rad < 2 * noise):
            return
        yield from estimator.measure(post, terms, surprise_rad, variance + noise)

    def _judge(self, sight: Sight, side: int, off_rad: float, fits: bool) -> None:
        """Both edges of one echo settle a post's place. After that, an edge bears it out or unsettles it."""
        post = sight.post
        now_ms = self._robot.now_ms
        last_post, last_side, last_ms = self._last
        if not fits:
            post.swept = False
        elif side and last_post is post and last_side == -side and now_ms < last_ms + _ONE_SWEEP_MS:
            post.swept = True
        is_borne_out = off_rad * sight.distance_mm < _BORNE_OUT_MM and (post.checked or side != 0)
        post.checked = post.swept and is_borne_out
        self._last = (post, side, now_ms)

    def _loosen(self, sight: Sight, variance_rad2: float, surprise_rad: float) -> float:
        """Ranges taken on the way in make the filter too sure sideways. Returns the doubt put back."""
        square_mm2 = sight.distance_mm * sight.distance_mm
        added_rad2 = max(0, UNSWEPT_MM * UNSWEPT_MM / square_mm2 - variance_rad2)
        if sight.distance_mm < NEAR_MM:  # enough to move it to where it is heard, though the pose be to blame
            added_rad2 += 3 * surprise_rad * surprise_rad
        self._estimator.loosen(sight.post, added_rad2 * square_mm2)
        return added_rad2
