"""Ties each echo of one sonar to a post or makes a new one, and doubts a post that is silent."""

from micropython import const

from lib.compat import asin, cos, sin
from lib.device import Fault
from lib.hunt.map.beam_edges import EDGE_NOISE_RAD2, NEAR_MM, Edges, step_across_rad
from lib.hunt.map.echo_runs import NO_ECHO_MM, Streak
from lib.hunt.map.estimator import GATE, WORTHWHILE, Sight
from lib.hunt.posts.post import Post

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Place, Reading, Work
    from lib.hunt.map.mapper import Mapper
    from lib.sonar import Sonar

_RANGE_NOISE_MM2 = 400.0
_RANGE_FITS_MM = const(45)
_TOO_NEAR_MM = const(185)  # nearer than this, a post fills the beam and has no edge worth the name
_BEHIND_MM = const(120)  # a reading this much further than a post has missed it
_MOST_JOBS = const(8)
_MOST_TRUST = const(16)
_SURELY_THERE = const(12)  # less trust than this can come of a few false readings
_SILENCE_COST = const(4)
_DEAF_AFTER = const(2)  # sweeps in vain, by a sonar that has never heard anything


class Echoes:
    def __init__(self, mapper: "Mapper", sonar: "Sonar", beam: int):
        self._mapper = mapper
        self._estimator = mapper.estimator
        self._field = mapper.field
        self._beam = beam  # where the filter keeps this sonar's half-angle
        self._streak = Streak(self._queue, (0, sonar.taken_from))
        self._before_mm = self._clear_mm = self._vain_sweeps = 0
        self._checked_from = sonar.taken_from
        self._edges = Edges(mapper, beam)
        self.sonar = sonar
        self.count = sonar.count
        self.heard_ms = 0  # the last echo; 0 before the first

    def listen(self) -> None:
        sonar = self.sonar
        self.count = sonar.count
        distance_mm = sonar.reading_mm
        self._clear_mm = min(distance_mm, self._before_mm)  # by two readings, since one may be lost
        self._before_mm = distance_mm
        self._streak.add((distance_mm if distance_mm < sonar.range_mm else NO_ECHO_MM, sonar.taken_from))

    def _queue(self, echo: "Reading", beside: "Reading | None") -> None:
        self.heard_ms = self._mapper.robot.now_ms
        if beside and not echo[0] + _BEHIND_MM < min(beside[0], self.sonar.range_mm):
            beside = None  # no edge: a nearer post hid this one, or it is at the end of the sonar's range
        elif not beside and self._mapper.jobs:
            return
        if len(self._mapper.jobs) <= (_MOST_JOBS if echo[0] < NEAR_MM else _MOST_JOBS // 4):
            self._mapper.jobs.append(self._read(echo, beside))

    def _read(self, echo: "Reading", beside: "Reading | None") -> "Work":
        distance_mm = echo[0] + self._field.post_radius_mm
        place = self._estimator.sensor_at(echo[1], self.sonar.mount)
        beside_place = self._estimator.sensor_at(beside[1], self.sonar.mount) if beside else None
        reach_rad = self._reach_rad(distance_mm)
        yield None
        sight = yield from self._likeliest(place, distance_mm, reach_rad)
        if not sight:
            yield from self._add_post(place, beside_place, distance_mm, reach_rad)
            return
        post = sight.post
        post.trust = min(post.trust + 2, _MOST_TRUST)
        post.heard_ms = self._mapper.robot.now_ms
        step_rad = step_across_rad(sight, beside_place)
        is_outside = abs(sight.bearing_rad) > reach_rad + 0.07  # heard, where the map has it out of the beam
        if (step_rad or is_outside) and (distance_mm > _TOO_NEAR_MM or not post.swept):
            yield from self._edges.measure(sight, step_rad, reach_rad)
            if self._mapper.jobs and abs(distance_mm - sight.distance_mm) < _RANGE_FITS_MM:
                return  # the range says little more, and newer readings are waiting
        yield None
        yield from self._measure_range(Sight(post, place), distance_mm)

    def _reach_rad(self, distance_mm: float) -> float:
        """How far off the axis a post's centre can be, and still echo."""
        radius_mm = self._field.post_radius_mm
        return self._estimator.filter.values[self._beam] + asin(radius_mm / max(distance_mm, radius_mm))

    def _likeliest(
        self, place: "Place", distance_mm: float, reach_rad: float
    ) -> "Generator[None, None, Sight | None]":
        estimator = self._estimator
        best = None
        best_misfit = float(GATE)
        for post in self._field.posts_in_view(place, reach_rad + 0.1, distance_mm):
            yield None
            sight = Sight(post, place)
            off_mm = abs(distance_mm - sight.distance_mm)
            outside_rad = abs(sight.bearing_rad) - reach_rad
            if off_mm < 70 and outside_rad < 0:
                return sight  # posts stand too far apart for another to fit better
            if off_mm < _BEHIND_MM + 3 * post.spread_mm:
                yield None
                variance = estimator.filter.variance(estimator.range_terms(sight))
                misfit = off_mm * off_mm / (variance + 2 * _range_noise_mm2(sight))
                if outside_rad > 0:
                    yield None
                    terms = estimator.bearing_terms(sight, -1 if sight.bearing_rad > 0 else 1, self._beam)
                    misfit += outside_rad**2 / (estimator.filter.variance(terms) + 2 * EDGE_NOISE_RAD2)
                if misfit < best_misfit:
                    best = sight
                    best_misfit = misfit
        yield None
        return best

    def _measure_range(self, sight: Sight, distance_mm: float) -> "Work":
        terms = self._estimator.range_terms(sight)
        variance = self._estimator.filter.variance(terms)
        noise = _range_noise_mm2(sight)
        surprise_mm = distance_mm - sight.distance_mm
        if variance > WORTHWHILE * noise or surprise_mm * surprise_mm > 4 * noise:
            yield None
            yield from self._estimator.measure(sight.post, terms, surprise_mm, variance + noise)

    def _add_post(
        self, place: "Place", beside: "Place | None", distance_mm: float, reach_rad: float
    ) -> "Work":
        x_mm, y_mm, direction_rad = place
        post = Post(x_mm + distance_mm * cos(direction_rad), y_mm + distance_mm * sin(direction_rad))
        yield None
        step_rad = step_across_rad(Sight(post, place), beside)
        spread_rad = 0.6 * reach_rad  # it is anywhere in the beam
        if step_rad:
            direction_rad += (reach_rad if step_rad > 0 else -reach_rad) - step_rad / 2
            spread_rad = 0.08 + abs(step_rad) / 4
            post.x_mm = x_mm + distance_mm * cos(direction_rad)
            post.y_mm = y_mm + distance_mm * sin(direction_rad)
        yield None
        yield from self._mapper.add_post(post, direction_rad, distance_mm * spread_rad)

    def note_silence(self) -> "Work":
        """Doubts any post that should be echoing now, and notes the floor that is clear."""
        sonar = self.sonar
        clear_mm = self._clear_mm
        if sonar.taken_from == self._checked_from:
            return
        self._checked_from = sonar.taken_from
        place = self._estimator.sensor_at(self._checked_from, sonar.mount)
        beam_rad = self._estimator.filter.values[self._beam]
        for post in self._field.posts_in_view(place, beam_rad - 0.2, clear_mm - 2 * _BEHIND_MM):
            yield None
            sight = Sight(post, place)
            inside_rad = self._reach_rad(sight.distance_mm) - abs(sight.bearing_rad)
            is_missed = sight.distance_mm + post.spread_mm < clear_mm
            if is_missed and self.heard_ms and inside_rad > 0.15 + post.spread_mm / sight.distance_mm:
                post.trust -= _SILENCE_COST
        if self._mapper.is_searching():
            yield None
            yield from self._field.coverage.sweep(place, clear_mm + self._field.post_radius_mm)

    def note_sweep(self, post: Post, began_ms: int) -> "Work":
        """The beam has crossed the whole of where this post should be."""
        if post.checked:
            return
        if post.heard_ms >= began_ms:
            post.vain_sweeps += 1
            if post.vain_sweeps >= 2:  # a neighbour hides one of its edges, so this is as good as it gets
                post.swept = post.checked = True
                post.vain_sweeps = 0
        elif self.heard_ms or post.trust < _SURELY_THERE:
            post.trust = -1
        else:
            self._vain_sweeps += 1
            if self._vain_sweeps >= _DEAF_AFTER:
                raise Fault(self.sonar.device.name + " hears nothing")
        yield None


def _range_noise_mm2(sight: Sight) -> float:
    """A post that is unsure sideways lies on an arc, which the filter's straight ellipse misses."""
    return _RANGE_NOISE_MM2 + (sight.post.spread_mm**2 / sight.distance_mm) ** 2
