"""One log, made ready for fitting: where it truly began, and its fixes, the rows where truth is known.

Poses are in mm and radians.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from posthunt.calibration.geometry import Geometry, rotation
from posthunt.calibration.noise import usual_noises
from posthunt.errors import BadInput
from posthunt.inputs.encoder_log import EncoderLog, Floats

# Lengths are of wheel travel, so that turns on the spot count too.
_LEG_MM = 12_000  # over more, a wrong figure coils the path up, and a fit cannot find its way back
_FIXES_A_LEG = 50  # more would only repeat each other's errors
_SETTING_OFF_MM = 300
MANY_FIXES = 10  # a log with this many was followed by a camera, which has a frame of its own


class Error(NamedTuple):
    """Truth less belief, each from the last row that has it. NaN where there is none."""

    x_mm: float
    y_mm: float
    heading_deg: float

    @property
    def distance_mm(self) -> float:
        return math.hypot(self.x_mm, self.y_mm)


class Leg:
    """A stretch of a log that is dead-reckoned in one go, from a true pose."""

    def __init__(self, ticks: Floats, truth: Floats, nominal: Geometry):
        self.ticks = ticks
        self.start = _start(ticks, truth, nominal)
        self.truth = truth
        rolled_mm = _rolled_mm(ticks, nominal)
        self._rows, self._axes = _choose_fixes(truth, np.cumsum(rolled_mm))
        noises = usual_noises(self.path(nominal), rolled_mm, nominal.tread_mm, self._rows, self._axes)
        noise = noises.sum(axis=0)
        # Weighting by that noise alone would trust each small step, and real robots are worst at those. So
        # half the weighting treats all of a leg's x, its y and its heading as one reading each.
        as_one = np.diag(np.bincount(self._axes, noise.diagonal())[self._axes])
        self._weights = np.linalg.inv(np.linalg.cholesky((noise + as_one) / 2))
        self.noises = self._weights @ noises @ self._weights.T  # covariances of `misfits`, one for each cause

    def noise(self, variances: Floats) -> Floats:
        """The covariance of `misfits`, with each cause at this multiple of its usual variance."""
        return np.tensordot(variances, self.noises, 1)

    def path(self, geometry: Geometry) -> Floats:
        return self.start + geometry.path(self.ticks) @ rotation(self.start[2]).T

    def misfits(self, geometry: Geometry) -> Floats:
        """Truth less dead reckoning at each fix, weighted."""
        return self._weights @ (self.truth - self.path(geometry))[self._rows, self._axes]


class Trial:
    def __init__(self, log: EncoderLog, nominal: Geometry):
        self.name = log.name
        placed = np.flatnonzero(~np.isnan(log.truth[:, :2]).any(axis=1))
        first = placed[0] if len(placed) >= MANY_FIXES else 0
        self.ticks = ticks = log.ticks[first:]
        self.truth = truth = log.truth[first:] * [1, 1, math.pi / 180]
        _unwrap_headings(ticks, truth, nominal)

        travel_mm = np.cumsum(_rolled_mm(ticks, nominal))
        measured = np.flatnonzero(~np.isnan(truth).all(axis=1) & (travel_mm > 0))
        if not measured.size:
            raise BadInput(
                f"{log.name}: nothing to fit to; it needs the true x_mm, y_mm or heading_deg on a row "
                "after the robot has moved"
            )
        # A long log starts afresh now and then, at a row that tells where the robot is and faces.
        fresh = placed - first if len(placed) >= MANY_FIXES else np.flatnonzero(~np.isnan(truth).any(axis=1))
        fresh = fresh[travel_mm[fresh] < travel_mm[measured[-1]] - _LEG_MM / 4]
        cuts = fresh[np.diff(travel_mm[fresh] // _LEG_MM, prepend=0) > 0].tolist()
        self.legs = [
            Leg(ticks[begin : end + 1], truth[begin : end + 1], nominal)
            for begin, end in zip([0, *cuts], [*cuts, len(ticks)], strict=True)
        ]
        self.start = self.legs[0].start

    def path(self, geometry: Geometry) -> Floats:
        """Dead reckoning over the whole log, from the true start."""
        return self.start + geometry.path(self.ticks) @ rotation(self.start[2]).T

    def end_error(self, geometry: Geometry) -> Error:
        misses = (self.truth - self.path(geometry))[1:] * [1, 1, 180 / math.pi]
        return Error(*(_first_known(axis[::-1], math.nan) for axis in misses.T))


def _first_known(values: Floats, otherwise: float) -> float:
    return float(next(iter(values[~np.isnan(values)]), otherwise))


def _rolled_mm(ticks: Floats, nominal: Geometry) -> Floats:
    """The mean of how far each wheel rolled, either way, to reach each row."""
    return np.abs(np.diff(ticks, axis=0, prepend=ticks[:1])) @ nominal.mm_per_tick() / 2


def _unwrap_headings(ticks: Floats, truth: Floats, nominal: Geometry) -> None:
    """Adds the whole turns that the wheels made to headings that wrap round, as a protractor's do."""
    rows = np.flatnonzero(~np.isnan(truth[:, 2]))
    if (np.abs(truth[rows, 2]) <= math.tau).all():
        turned = nominal.path(ticks)[rows, 2]
        truth[rows, 2] = turned + np.unwrap(np.append(0, truth[rows, 2] - turned))[1:]


def _start(ticks: Floats, truth: Floats, nominal: Geometry) -> Floats:
    """The true pose on the first row. What the log does not tell is taken to be zero."""
    at_rest = truth[: np.argmax((ticks != ticks[0]).any(axis=1))]
    x_mm, y_mm = (_first_known(axis, 0) for axis in at_rest.T[:2])
    heading = _first_known(at_rest[:, 2], math.nan)
    placed = np.flatnonzero(~np.isnan(truth[:, :2]).any(axis=1))
    if math.isnan(heading) and len(placed) >= MANY_FIXES:
        path = nominal.path(ticks)
        away = placed[np.argmax(np.hypot(path[placed, 0], path[placed, 1]) > _SETTING_OFF_MM)]
        set_off = math.atan2(truth[away, 1] - y_mm, truth[away, 0] - x_mm)
        heading = _first_known(truth[:, 2] - path[:, 2], set_off - math.atan2(path[away, 1], path[away, 0]))
    return np.array([x_mm, y_mm, 0 if math.isnan(heading) else heading])


def _choose_fixes(truth: Floats, travel_mm: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and the axes to compare: for each axis, the last row that has it in every stretch."""
    stretch = np.ceil(travel_mm / travel_mm[-1] * _FIXES_A_LEG)
    chosen = np.zeros(truth.shape, bool)
    for axis in range(3):
        rows = np.flatnonzero(~np.isnan(truth[:, axis]) & (travel_mm > 0))
        chosen[rows[np.diff(stretch[rows], append=math.inf) > 0], axis] = True
    rows, axes = np.nonzero(chosen)
    return rows, axes
