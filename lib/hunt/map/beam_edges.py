"""A sonar gives a range and no bearing. But where its echo begins or ends, the post is on the beam's edge.

Halfway between two edges lies the post, however wide the beam. That shows the width too, and from then on
one edge is enough.
"""

from micropython import const

from lib.compat import asin, cos, sin, sqrt
from lib.hunt.map.sight import point_at, sight

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Place

    Edge = tuple[Place, float, Place]  # where the echo was heard, its distance, and where it was missed
    Side = tuple[int, Place, float]  # -1 or 1, the sensor as if it faced the post, and the noise of that

_NARROWEST_RAD = 0.12  # half-angles, from 7° to 48°
_WIDEST_RAD = 0.84
_FIRST_DOUBT_RAD2 = 0.025  # 9°
_LEAST_DOUBT_RAD2 = 0.0003  # so that a wrong width is unlearnt
_EDGE_NOISE_RAD2 = 0.001  # 2°, mostly the gears' backlash
_LEAST_STEP_RAD = 0.012  # if the post moved less than this across the beam, the echo was only lost
_LONGEST_STEP_RAD = 0.45  # a longer one is an echo that was held, and may have ended anywhere
_FULL_BEAM_MM = const(600)  # further away, a post's echo is weak, and the beam may seem narrower
_FADE_MM = const(2400)
_ONE_PASS_SHARE = 0.3
_MISFIT_RAD = 0.1  # an echo this much wider than the beam is two posts'; this much narrower, a false one


class Arc:
    """Where an echo puts a post's centre: at a distance, within `half_rad` of the place's axis."""

    def __init__(
        self,
        place: "Place",
        distance_mm: float,
        half_rad: float,
        noise_rad2: float,
        by_both_edges: bool = False,
    ):
        self.place = place
        self.distance_mm = distance_mm
        self.half_rad = half_rad
        self.noise_mm = sqrt(noise_rad2) * distance_mm  # sideways, beyond that
        self.by_both_edges = by_both_edges


class Beam:
    def __init__(self, post_radius_mm: float):
        self._radius_mm = post_radius_mm
        self.half_rad = (_NARROWEST_RAD + _WIDEST_RAD) / 3  # narrow ones are commoner
        self._doubt_rad2 = _FIRST_DOUBT_RAD2

    def reach_rad(self, distance_mm: float) -> float:
        """How far off the axis a post's centre can be, and still echo."""
        return self.half_rad + asin(self._radius_mm / max(distance_mm, self._radius_mm))

    def sure_reach_rad(self, distance_mm: float) -> float:
        """And how far off it surely does."""
        return self.reach_rad(distance_mm) - 1.5 * sqrt(self._width_noise_rad2(distance_mm))

    def _fading_rad2(self, distance_mm: float) -> float:
        return (self.half_rad * max(distance_mm - _FULL_BEAM_MM, 0) / _FADE_MM) ** 2

    def _width_noise_rad2(self, distance_mm: float) -> float:
        return _EDGE_NOISE_RAD2 + self._doubt_rad2 + self._fading_rad2(distance_mm)

    def anywhere(self, place: "Place", distance_mm: float) -> Arc:
        return Arc(place, distance_mm, self.reach_rad(distance_mm), self._width_noise_rad2(distance_mm))

    def on_edge(self, edge: "Edge") -> "list[Arc]":
        """An arc for each side of the beam that the post can have crossed: both, if driving straight."""
        width_rad2 = self._width_noise_rad2(edge[1])
        return [Arc(place, edge[1], 0, width_rad2 + noise_rad2) for _, place, noise_rad2 in self._sides(edge)]

    def _sides(self, edge: "Edge") -> "list[Side]":
        place, distance_mm, missed_from = edge
        reach_rad = self.reach_rad(distance_mm)
        sides = []
        longest_rad = 0.0
        for side in (-1, 1):
            x_mm, y_mm = point_at(place, distance_mm, side * reach_rad)
            step_rad = side * sight(missed_from, x_mm, y_mm)[1] - reach_rad
            longest_rad = max(longest_rad, step_rad)
            if step_rad > -_LEAST_STEP_RAD:  # unless it was clearly moving into the beam
                toward_post = (place[0], place[1], place[2] + side * (reach_rad - step_rad / 2))
                sides.append((side, toward_post, step_rad * step_rad / 6))  # a step out, if an echo was lost
        return sides if _LEAST_STEP_RAD < longest_rad < _LONGEST_STEP_RAD else []

    def between(self, first: "Edge", last: "Edge") -> "Arc | None":
        """From the two ends of one echo, if they lie on opposite sides. Learns the width on the way."""
        if abs(first[1] - last[1]) > _ONE_PASS_SHARE * last[1]:  # the beam is not the same at both distances
            return None
        firsts, lasts = self._sides(first), self._sides(last)
        if len(firsts) != 1 or len(lasts) != 1 or firsts[0][0] == lasts[0][0]:
            return None
        wider_rad = firsts[0][0] * _meeting_rad(firsts[0][1], first[1], lasts[0][1], last[1])
        return self._join(firsts[0], first[1], lasts[0], last[1], wider_rad)

    def _join(
        self, first: "Side", first_mm: float, last: "Side", last_mm: float, wider_rad: float
    ) -> "Arc | None":
        side, one, one_rad2 = first
        _, other, other_rad2 = last
        doubt_rad2 = self._doubt_rad2
        if wider_rad < 0:  # echoes only fade
            doubt_rad2 += self._fading_rad2(last_mm)
        is_one_post = abs(wider_rad) < _MISFIT_RAD + 2.5 * sqrt(doubt_rad2)
        if not is_one_post or not _NARROWEST_RAD / 2 < self.half_rad + wider_rad < _WIDEST_RAD:
            return None
        one_x, one_y = point_at(one, first_mm, side * wider_rad)
        other_x, other_y = point_at(other, last_mm, -side * wider_rad)
        noise_rad2 = (one_rad2 + other_rad2) / 4 + _EDGE_NOISE_RAD2
        noise_rad2 += ((one_x - other_x) ** 2 + (one_y - other_y) ** 2) / (4 * last_mm * last_mm)
        self._learn(wider_rad, noise_rad2 + 4 * self._fading_rad2(last_mm))
        last_mm, bearing_rad = sight(other, (one_x + other_x) / 2, (one_y + other_y) / 2)
        return Arc((other[0], other[1], other[2] + bearing_rad), last_mm, 0, noise_rad2, True)

    def _learn(self, wider_rad: float, noise_rad2: float) -> None:
        share = self._doubt_rad2 / (self._doubt_rad2 + noise_rad2)
        self.half_rad = min(max(self.half_rad + share * wider_rad, _NARROWEST_RAD), _WIDEST_RAD)
        self._doubt_rad2 = max(self._doubt_rad2 * (1 - share), _LEAST_DOUBT_RAD2)


def _meeting_rad(one: "Place", one_mm: float, other: "Place", other_mm: float) -> float:
    """How far clockwise to turn one point about its place, and the other back, to bring them nearest."""
    one_x, one_y = point_at(one, one_mm, 0)
    other_x, other_y = point_at(other, other_mm, 0)
    closing_x = -one_mm * sin(one[2]) - other_mm * sin(other[2])
    closing_y = one_mm * cos(one[2]) + other_mm * cos(other[2])
    return ((other_x - one_x) * closing_x + (other_y - one_y) * closing_y) / (closing_x**2 + closing_y**2 + 1)
