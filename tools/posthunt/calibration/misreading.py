"""Finds the reversed sign or other unit that would make sense of logs which make none as they stand.

Every combination is given a quick, rough mark. Only the best few are then fitted in earnest. A closed path
that is measured only at its end cannot show a wrong unit of length.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.trial import MANY_FIXES, Trial
from posthunt.inputs.encoder_log import EncoderLog, Floats
from posthunt.inputs.log_columns import TICKS, TRUTH, Column

_FIRST_MM = 6000  # of wheel travel: over more, even a right reading drifts away from the truth
_MOST_ROWS = 1000
_MOST_LOGS = 8
_EACH_GUESS = 0.01  # added to a mark for each change, so that the simplest of equals comes first
_FITTED = 4
_CLEARLY_BETTER = 2


class Change(NamedTuple):
    words: str
    factors: dict[str, float]


Guess = tuple[Change, ...]

_TICK_SIGNS = (
    Change("the ticks fall going forward", dict.fromkeys(TICKS, -1)),
    Change("the left wheel's ticks fall going forward", {"left_ticks": -1}),
    Change("the right wheel's ticks fall going forward", {"right_ticks": -1}),
)
_MIRRORS = (
    Change("y runs to the left and headings are anticlockwise", {"y_mm": -1, "heading_deg": -1}),
    Change("y runs to the left", {"y_mm": -1}),
    Change("headings are anticlockwise", {"heading_deg": -1}),
)
_LENGTH_UNITS = tuple(
    Change(f"x and y are in {unit}", {"x_mm": mm, "y_mm": mm})
    for unit, mm in (("cm", 10), ("metres", 1000), ("inches", 25.4))
)
_HEADING_UNITS = (Change("headings are in radians", {"heading_deg": 180 / math.pi}),)


def find_misreading(logs: Sequence[EncoderLog], nominal: Geometry) -> str:
    """What is wrong, with the options that mend it. Empty if the logs make sense, or if nothing would."""
    logs = [log for log in logs if _fixes(log).size]
    together = _find(logs[:_MOST_LOGS], nominal) if logs else ""
    if together or len(logs) < 2:
        return together
    for log in logs:
        if alone := _find([log], nominal):
            return f"{log.name}: {alone} That is for this log alone, so convert it or leave it out."
    return ""


def _find(logs: Sequence[EncoderLog], nominal: Geometry) -> str:
    (_, as_it_stands), *others = _marks(logs, nominal)
    best = sorted(others, key=lambda pair: pair[1])[:_FITTED]
    guesses = [guess for guess, mark in best if mark < as_it_stands]
    if not guesses or (as_read := _misfit(logs, (), nominal)) < 1:
        return ""
    enough = min(1, as_read / _CLEARLY_BETTER)
    guess = next((guess for guess in guesses if _misfit(logs, guess, nominal) < enough), None)
    return _advice(guess, logs[0]) if guess else ""


def _advice(guess: Guess, log: EncoderLog) -> str:
    factors = dict(zip(TICKS + TRUTH, _factors(guess, TICKS + TRUTH).tolist(), strict=True))
    options = [
        log.columns.get(name, Column(name, name)).scaled(factor).as_option()
        for name, factor in factors.items()
        if factor != 1 and name in _quantities([log])
    ]
    replaced = any(factors.get(name, 1) != 1 for name in log.columns)
    # A mirror image is just what swapped wheels give, and no log can tell the two apart.
    sided = _quantities([log]) & {"y_mm", "heading_deg"}
    mirrored = bool(sided) and all(factors[name] < 0 for name in sided)
    return (
        f"The wheels and the true poses disagree, but agree if {', and '.join(one.words for one in guess)}. "
        f"Give {' '.join(options)}{', in place of what you gave for these' * replaced}."
        + " (Or are the left and right columns swapped?)"
        * mirrored
    )


def _quantities(logs: Sequence[EncoderLog]) -> set[str]:
    known = np.any([~np.isnan(log.truth).all(axis=0) for log in logs], axis=0)
    return {*TICKS, *(name for name, is_known in zip(TRUTH, known, strict=True) if is_known)}


def _factors(guess: Guess, names: Sequence[str]) -> Floats:
    return np.array([math.prod(change.factors.get(name, 1) for change in guess) for name in names], float)


def _combinations(*kinds: Sequence[Change]) -> list[Guess]:
    """At most one change of each kind."""
    return [tuple(filter(None, guess)) for guess in product(*((None, *kind) for kind in kinds))]


def _marks(logs: Sequence[EncoderLog], nominal: Geometry) -> Iterator[tuple[Guess, float]]:
    """Each guess, from the empty one on, and how far the truth is from dead reckoning under it."""
    turn = (("radians", math.tau), ("degrees", 360), ("turns", 1), ("mm", math.pi * nominal.left_wheel_mm))
    tick_units = [
        Change(f"the wheels are counted in {unit}", dict.fromkeys(TICKS, nominal.ticks_per_turn / a_turn))
        for unit, a_turn in turn
        if a_turn != nominal.ticks_per_turn
    ]
    known = _quantities(logs)
    mirrors = [change for change in _MIRRORS if known >= set(change.factors)]
    units = [kind for kind in (_LENGTH_UNITS, _HEADING_UNITS) if known & set(kind[0].factors)]
    for of_wheels in _combinations(_TICK_SIGNS, tick_units):
        openings = [_Opening(log, _factors(of_wheels, TICKS), nominal) for log in logs]
        for of_truth in _combinations(mirrors, *units):
            factors = _factors(of_truth, TRUTH)
            mark = sum(opening.mark(factors) for opening in openings) / len(logs)
            yield of_wheels + of_truth, mark + _EACH_GUESS * len(of_wheels + of_truth)


def _fixes(log: EncoderLog) -> NDArray[np.intp]:
    """The rows that tell something of the truth, after the robot has moved."""
    moved = np.maximum.accumulate((log.ticks != log.ticks[0]).any(axis=1))
    return np.flatnonzero(~np.isnan(log.truth).all(axis=1) & moved)


class _Opening:
    """The first few metres of a log, dead-reckoned. Places are complex numbers: x + iy."""

    def __init__(self, log: EncoderLog, tick_factors: Floats, nominal: Geometry):
        fixes = _fixes(log)
        rolled = np.cumsum(np.abs(np.diff(log.ticks, axis=0, prepend=log.ticks[:1])).mean(axis=1))
        travel_mm = rolled * abs(tick_factors[0]) * nominal.mm_per_tick().mean()
        fixes = fixes[: max(1, np.searchsorted(travel_mm[fixes], _FIRST_MM))]
        fixes = fixes[:: -(len(fixes) // _MOST_ROWS + 1)]
        rows = np.union1d(fixes, np.arange(0, fixes[0], fixes[0] // _MOST_ROWS + 1))
        path = nominal.path(log.ticks[rows] * tick_factors)
        self._places, self._headings = path[:, 0] + 1j * path[:, 1], path[:, 2]
        self._reach_mm = np.abs(self._places).max() + nominal.tread_mm
        self._truth = log.truth[rows]
        if len(fixes) < MANY_FIXES:  # measured by hand, from where the robot started
            self._truth[0] = np.nan_to_num(self._truth[0])

    def mark(self, factors: Floats) -> float:
        x_mm, y_mm, heading = (self._truth * factors * [1, 1, math.pi / 180]).T
        # Of the log's frame: the same on every row, if these factors are right.
        facing = np.exp(1j * (heading - self._headings))
        facing = facing[~np.isnan(facing)]
        mark = np.abs(facing[1:] - facing[0]).mean() / 2 if len(facing) > 1 else 0.0

        placed = ~np.isnan(x_mm + y_mm)
        true, reckoned = (x_mm + 1j * y_mm)[placed], self._places[placed]
        if len(true) > 1:
            true, reckoned = true[1:] - true[0], reckoned[1:] - reckoned[0]
            frame = facing[0] if len(facing) else np.exp(1j * np.angle(np.vdot(reckoned, true)))
            miss_mm = np.abs(true - reckoned * frame).mean()
            mark += miss_mm / (miss_mm + self._reach_mm)
        return float(mark)


def _misfit(logs: Sequence[EncoderLog], guess: Guess, nominal: Geometry) -> float:
    from posthunt.calibration.least_squares import misfit  # SciPy is slow to load, and sound logs need none

    ticks, truth = _factors(guess, TICKS), _factors(guess, TRUTH)
    changed = [replace(log, ticks=log.ticks * ticks, truth=log.truth * truth) for log in logs]
    return misfit([Trial(log, nominal) for log in changed], nominal)
