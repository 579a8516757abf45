"""A sonar gives a range and no bearing. But where its echo begins or ends, the post is on the beam's edge.

Halfway between two edges lies the post, however wide the beam. That shows the width too, and from then on
one edge is enough.
"""

from micropython import const

from lib.compat import asin, sqrt
from lib.geometry import clamp
from lib.hunt.map.sight import point_at, sight

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Place

_NARROWEST_RAD = 0.12  # half-angles, from 7° to 48°
_WIDEST_RAD = 0.84
_FIRST_DOUBT_RAD2 = 0.025  # 9°
_APART_RAD2 = 0.015
_LEARNT_RAD2 = 0.005  # 4°
_LEAST_DOUBT_RAD2 = 0.0003  # so that a wrong width is unlearnt
_EDGE_NOISE_RAD2 = 0.001  # 2°, mostly the gears' backlash
_LEAST_NOISE_MM2 = const(150)
_LEAST_STEP_RAD = 0.012  # if the post moved less than this across the beam, the echo was only lost
_LONGEST_STEP_RAD = 0.45  # a longer one is an echo that was held, and may have ended anywhere
_FULL_BEAM_MM = const(600)  # further away, a post's echo is weak, and the beam may seem narrower
_FADE_MM = const(2400)
_ONE_PASS_SHARE = 0.3
_SWING_RUNS = const(2)
_SWING_MM = const(300)
_MISFIT_RAD = 0.1  # an echo this much wider than the beam is two posts'; this much narrower, a false one


class Arc:
    """Where an echo puts a post's centre: at a distance, within `half_rad` of a bearing from that place."""

    by_both_edges = False

    def __init__(self, at: "Place", distance_mm: float, off_rad: float, half_rad: float, noise_rad2: float):
        x_mm, y_mm, facing_rad = at
        self.facing_rad = facing_rad + off_rad
        self.place = x_mm, y_mm, self.facing_rad
        self.distance_mm = distance_mm
        self.half_rad = half_rad
        self.noise_mm = sqrt(noise_rad2 * distance_mm**2 + _LEAST_NOISE_MM2)  # sideways, beyond that


class Midway(Arc):
    by_both_edges = True


class _Edge:
    """Where an echo began or ended, taken for the beam's left edge (-1) or its right (1)."""

    def __init__(self, place: "Place", distance_mm: float, run: int, sign: int, step_rad: float):
        self.place, self.distance_mm, self.run, self.sign = place, distance_mm, run, sign
        self.step_rad = step_rad  # that the post moved across the beam, between the echo and the miss


class Beam:
    def __init__(self, post_radius_mm: float):
        self._radius_mm = post_radius_mm
        self.half_rad = (_NARROWEST_RAD + _WIDEST_RAD) / 3  # narrow ones are commoner
        self._doubt_rad2 = _FIRST_DOUBT_RAD2
        self._last: "dict[int, _Edge]" = {}  # on each side

    def reach_rad(self, distance_mm: float) -> float:
        """How far off the axis a post's centre can be, and still echo."""
        return self.half_rad + asin(self._radius_mm / max(distance_mm, self._radius_mm))

    def is_learnt(self) -> bool:
        """Well enough that one edge locates a post."""
        return self._doubt_rad2 < _LEARNT_RAD2

    def _fading_rad2(self, distance_mm: float) -> float:
        return (self.half_rad * max(distance_mm - _FULL_BEAM_MM, 0) / _FADE_MM) ** 2

    def noise_rad2(self, distance_mm: float) -> float:
        """Of `reach_rad`."""
        return _EDGE_NOISE_RAD2 + self._doubt_rad2 + self._fading_rad2(distance_mm)

    def arcs(self, place: "Place", distance_mm: float, missed_from: "Place", run: int) -> "list[Arc]":
        """One for each side of the beam that the post can have crossed: both, if driving straight."""
        reach_rad = self.reach_rad(distance_mm)
        edges = []
        for sign in (-1, 1):
            _, bearing_rad = sight(missed_from, *point_at(place, distance_mm, sign * reach_rad))
            if sign * bearing_rad - reach_rad > -_LEAST_STEP_RAD:  # unless it clearly moved into the beam
                edges.append(_Edge(place, distance_mm, run, sign, sign * bearing_rad - reach_rad))
        if not _LEAST_STEP_RAD < max([0.0] + [edge.step_rad for edge in edges]) < _LONGEST_STEP_RAD:
            return []
        if len(edges) == 1:
            first, self._last[edges[0].sign] = self._last.get(-edges[0].sign), edges[0]
            joined = self._join(first, edges[0]) if first and _are_a_pair(first, edges[0]) else None
            if joined is not None:
                return joined
        noise_rad2 = self.noise_rad2(distance_mm)  # and a step out, if an echo was lost
        return [
            Arc(place, distance_mm, self._off_rad(edge), 0, noise_rad2 + edge.step_rad**2 / 6)
            for edge in edges
        ]

    def _off_rad(self, edge: _Edge, wider_rad: float = 0) -> float:
        return edge.sign * (self.reach_rad(edge.distance_mm) + wider_rad - edge.step_rad / 2)

    def _join(self, first: _Edge, last: _Edge) -> "list[Arc] | None":
        """The post lies between them, which teaches the width too. None if they are not one post's."""
        x_mm, y_mm = point_at(first.place, first.distance_mm, self._off_rad(first))
        distance_mm, bearing_rad = sight(last.place, x_mm, y_mm)
        apart_rad = last.sign * (bearing_rad - self._off_rad(last))
        wider_rad = apart_rad / (1 + first.distance_mm / last.distance_mm)
        fading_rad2 = self._fading_rad2(last.distance_mm)
        misfit_rad = _MISFIT_RAD + 2.5 * sqrt(self._doubt_rad2 + (fading_rad2 if wider_rad < 0 else 0))
        one_x, one_y = point_at(first.place, first.distance_mm, self._off_rad(first, wider_rad))
        other_x, other_y = point_at(last.place, last.distance_mm, self._off_rad(last, wider_rad))
        noise_rad2 = ((one_x - other_x) ** 2 + (one_y - other_y) ** 2) / (2 * distance_mm) ** 2
        may_meet = noise_rad2 < _APART_RAD2 and _NARROWEST_RAD / 2 < self.half_rad + wider_rad < _WIDEST_RAD
        if not may_meet or abs(wider_rad) > misfit_rad:
            if may_meet and not fading_rad2:  # it may be the width that is wrong
                self._doubt_rad2 = min(self._doubt_rad2 + wider_rad**2 / 8, _FIRST_DOUBT_RAD2)
            return [] if wider_rad < 0 and first.run == last.run else None  # too narrow to trust either
        noise_rad2 += (first.step_rad**2 + last.step_rad**2) / 24 + _EDGE_NOISE_RAD2
        share = self._doubt_rad2 / (self._doubt_rad2 + noise_rad2 + 4 * fading_rad2)
        self.half_rad = clamp(self.half_rad + share * wider_rad, _NARROWEST_RAD, _WIDEST_RAD)
        noise_rad2 += self._doubt_rad2 / 4  # with no width to check it by, one edge may be a false one
        self._doubt_rad2 = max(self._doubt_rad2 * (1 - share), _LEAST_DOUBT_RAD2)
        distance_mm, bearing_rad = sight(last.place, (one_x + other_x) / 2, (one_y + other_y) / 2)
        return [Midway(last.place, distance_mm, bearing_rad, 0, noise_rad2)]


def _are_a_pair(first: _Edge, last: _Edge) -> bool:
    """The ends of one echo are, if the beam is the same at both. Close by, so are those of two swings."""
    if max(first.distance_mm, last.distance_mm) < _FULL_BEAM_MM:
        x_mm, y_mm, _ = first.place
        return last.run - first.run <= _SWING_RUNS and sight(last.place, x_mm, y_mm)[0] < _SWING_MM
    return first.run == last.run and abs(last.distance_mm / first.distance_mm - 1) < _ONE_PASS_SHARE
