"""Fits the tread and both wheels so that dead reckoning follows the truth along whole paths.

The unknowns are three changes from nominal, as logarithms, so that 0.01 is about 1 %: the size of both
wheels, the left wheel against the right, and the tread. Logs often determine some of these and not others,
so one stays nominal if the fit is less sure of it than a ruler, unless the runs show it further off still.

The misses are weighted by the errors to expect, which noise.py gives, and the intervals are scaled to the
scatter that remains. A few readings taken by hand can agree by luck, so their slip, placing and aim each get
a noise of their own, averaged over every size that they leave plausible. A run is left out if a fit to the
others misses it by far more than they lead one to expect, but one measured by hand stays if a slippery floor
would explain it. The mean errors before and after count every run.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import least_squares
from scipy.stats import t as student

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.noise import ROUGH_VARIANCES, likely_variances
from posthunt.calibration.result import CHECKLIST, Calibration
from posthunt.calibration.trial import Leg, Trial
from posthunt.errors import JobFailed
from posthunt.inputs.encoder_log import Floats

_SIZE, _RATIO, _TREAD = _ALL = [0, 1, 2]
_WORST_SIGMAS = np.array([0.01, 0.005, 0.01])  # a fit that is less sure than this is no better than a ruler
_WHY_KEPT = {
    "wheel_size": "The wheels' mean size stays nominal: these runs do not show it to 1 %. Spins, and closed "
    "paths measured only at their ends, say nothing of scale. Add long straight runs.",
    "wheel_ratio": "The left wheel stays nominal against the right: these runs cannot tell a mismatch from a "
    "wrong tread or from noise. Add runs that go round the other way, or a long straight run.",
    "tread": "The tread stays nominal: these runs turn too little to show it. Add squares or spins.",
}
# What to fit, best first. The tread comes before the ratio, since it is usually further off.
_CHOICES = [_ALL, [_RATIO, _TREAD], [_SIZE, _TREAD], [_SIZE, _RATIO], [_TREAD], [_SIZE], [_RATIO], []]
EFFECT = np.array([[0, 0, 1], [1, 0.5, 0], [1, -0.5, 0]])  # of the unknowns on tread, left and right

REACH_95 = 2.0  # standard errors. Where the noise is in doubt, that doubt is in the standard error already

_WIDEST_CHANGE = math.log(2)
_MOST_STEPS = 25  # runs that can be explained take fewer than ten
_LOOSE_SIGMA = 0.2  # holds an unknown that the logs say nothing of, while the others are examined
_ASSUMED_READINGS = 3  # the usual noise counts as this many, beside the noise that the logs show
_MANY_MISFITS = 60  # with fewer, the truth was measured by hand
_OUTLIER_SIGMAS = 3.5
_NOISY = 4
_HOPELESS = 12  # times the usual noise
_USUAL = np.ones(3)
_NUDGE = 1e-7


class Estimate(NamedTuple):
    """All three unknowns, however loosely the runs determine them."""

    changes: Floats
    covariance: Floats
    variances: Floats  # of each cause of noise, as multiples of the usual
    scatter: float
    outliers: list[Trial]


def changed(nominal: Geometry, changes: Floats) -> Geometry:
    tread_mm, left_mm, right_mm = (nominal[:3] * np.exp(EFFECT @ changes)).tolist()
    return Geometry(tread_mm, left_mm, right_mm, nominal.ticks_per_turn)


def estimate(trials: Sequence[Trial], nominal: Geometry) -> Estimate:
    fit, outliers = _fit_to_most(trials, nominal)
    _refuse_if_hopeless(fit.scatter()[0], fit.changes)
    variances = fit.variances()
    return Estimate(fit.changes, fit.covariance(variances), variances, fit.scatter()[0], outliers)


def fit_least_squares(trials: Sequence[Trial], nominal: Geometry) -> Calibration:
    loose = estimate(trials, nominal)
    legs = _legs([trial for trial in trials if trial not in loose.outliers])

    # Even a rough fit beats a nominal value that it shows to be far off.
    worst_sigmas = np.maximum(_WORST_SIGMAS, np.abs(loose.changes) / 3)
    for free in _CHOICES:
        covariance = _Fit(legs, nominal, free, _LOOSE_SIGMA).covariance(loose.variances)
        if (covariance.diagonal() < worst_sigmas**2).all():
            break
    kept = {name: why for unknown, (name, why) in enumerate(_WHY_KEPT.items()) if unknown not in free}

    fit = _Fit(legs, nominal, free).solve()
    _refuse_if_hopeless(loose.scatter, fit.changes)
    scatter, readings = fit.scatter()
    fitted = changed(nominal, fit.changes)
    covariance = fit.covariance(fit.variances())
    reach = REACH_95 if fit.is_by_hand else student.ppf(0.975, readings)
    sigmas = np.sqrt(np.diag(EFFECT @ covariance @ EFFECT.T))
    within_mm = {
        name: float(reach * sigma * mm)
        for (name, mm), sigma in zip(fitted.figures().items(), sigmas, strict=True)
        if sigma
    }
    notes = [f"{trial.name} disagrees with the other runs, and was left out." for trial in loose.outliers]
    if free and (fit.changes**2 <= reach**2 * covariance.diagonal()).all():
        notes.append("Every change is within its uncertainty: the old figures may be just as good.")
    if scatter > _NOISY:
        notes.append(
            f"The runs scatter {scatter:.0f} times as much as expected. Look for slip, a loose wheel or a "
            "wrong measurement."
        )
    return Calibration("least-squares", list(trials), nominal, fitted, within_mm, kept, loose.outliers, notes)


def _refuse_if_hopeless(scatter: float, changes: Floats) -> None:
    if scatter > _HOPELESS or np.abs(changes).max() > 0.99 * _WIDEST_CHANGE:
        raise JobFailed(f"No tread and wheels near the robot file's can explain these runs. {CHECKLIST}")


def misfit(trials: Sequence[Trial], nominal: Geometry) -> float:
    """Under 1 if a robot much like the nominal one explains the runs. The higher, the further from that."""
    fit = _Fit(_legs(trials), nominal, _ALL, _LOOSE_SIGMA).solve()
    return max(fit.scatter()[0] / _NOISY, np.abs(fit.changes).max() / _LOOSE_SIGMA)


def find_outliers(trials: Sequence[Trial], nominal: Geometry) -> list[Trial]:
    """The runs that a fit to the others cannot explain, worst first. Most of the runs always remain."""
    return _fit_to_most(trials, nominal)[1]


def _fit_to_most(trials: Sequence[Trial], nominal: Geometry) -> tuple["_Fit", list[Trial]]:
    rest = list(trials)
    outliers: list[Trial] = []
    while True:
        fit = _Fit(_legs(rest), nominal, _ALL, _LOOSE_SIGMA).solve()
        if len(rest) - 1 <= len(trials) / 2:
            return fit, outliers
        surprise = {trial: _surprise(trial, rest, fit.without(trial.legs)) for trial in rest}
        worst = max(rest, key=surprise.__getitem__)
        if surprise[worst] < _OUTLIER_SIGMAS:
            return fit, outliers
        rest.remove(worst)
        outliers.append(worst)


def _surprise(trial: Trial, trials: Sequence[Trial], fit: "_Fit") -> float:
    """How far this run is from what the others' fit predicts, against how far they are themselves."""
    others = [other for other in trials if other is not trial]
    if fit.is_by_hand:
        # With so few runs, the others can agree by luck, and to drop this one would hide the real noise.
        variances = np.maximum(fit.variances(), ROUGH_VARIANCES)
    else:
        # The median, so that a second bad run does not hide the first.
        typical = statistics.median(
            sum(np.sum(fit.linearised(leg)[0] ** 2) for leg in other.legs) / _readings(other.legs)
            for other in others
        )
        variances = _USUAL * (typical * len(others) + _ASSUMED_READINGS) / (len(others) + _ASSUMED_READINGS)
    covariance = fit.covariance(variances)
    found = expected = 0.0
    for leg in trial.legs:
        misfits, slopes = fit.linearised(leg)
        noise = leg.noise(variances) + slopes @ covariance @ slopes.T
        if fit.is_by_hand:  # a wrong length would hide behind the far greater doubt across the line
            found += float(misfits @ np.linalg.solve(noise, misfits))
            expected += len(misfits)
        else:
            found += float(misfits @ misfits)
            expected += np.trace(noise)
    return math.sqrt(found / expected)


def _legs(trials: Sequence[Trial]) -> list[Leg]:
    return [leg for trial in trials for leg in trial.legs]


def _readings(legs: Sequence[Leg]) -> float:
    return sum(float(np.einsum("kii->k", leg.noises).sum()) for leg in legs)


class _Fit:
    """The `free` unknowns, fitted to some legs. With `held_sigma`, each is also drawn weakly to nominal."""

    def __init__(self, legs: Sequence[Leg], nominal: Geometry, free: list[int], held_sigma: float = math.inf):
        self._legs = legs
        self._nominal = nominal
        self._spread = np.eye(3)[:, free]  # from the free unknowns to all three
        self._pull = 1 / held_sigma
        self._linearised: dict[Leg, tuple[Floats, Floats]] = {}
        self.is_by_hand = sum(leg.noises.shape[1] for leg in legs) < _MANY_MISFITS
        self.changes = np.zeros(3)

    def solve(self) -> "_Fit":
        def misfits(free_changes: Floats) -> Floats:
            geometry = changed(self._nominal, self._spread @ free_changes)
            return np.concatenate([*(leg.misfits(geometry) for leg in self._legs), self._pull * free_changes])

        if count := self._spread.shape[1]:
            bounds = (-_WIDEST_CHANGE, _WIDEST_CHANGE)
            found = least_squares(misfits, np.zeros(count), bounds=bounds, max_nfev=_MOST_STEPS)
            self.changes = self._spread @ found.x
            self._linearised.clear()
        return self

    def without(self, legs: Sequence[Leg]) -> "_Fit":
        """The loose fit to the other legs, by one linear step from this one: far quicker than solving."""
        fit = _Fit([leg for leg in self._legs if leg not in legs], self._nominal, _ALL, _LOOSE_SIGMA)
        misfits, slopes = map(np.concatenate, zip(*map(self.linearised, fit._legs), strict=True))
        held = self._pull**2
        step = -np.linalg.solve(
            slopes.T @ slopes + held * np.eye(3), slopes.T @ misfits + held * self.changes
        )
        fit.changes = self.changes + step
        for leg in self._legs:
            misfits, slopes = self.linearised(leg)
            fit._linearised[leg] = misfits + slopes @ step, slopes
        return fit

    def linearised(self, leg: Leg) -> tuple[Floats, Floats]:
        """A leg's misfits, and how each of them changes with each unknown."""
        if leg not in self._linearised:
            nudges = _NUDGE * np.vstack([np.zeros(3), np.eye(3)])
            misfits, *nudged = (leg.misfits(changed(self._nominal, self.changes + one)) for one in nudges)
            self._linearised[leg] = misfits, (np.array(nudged) - misfits).T / _NUDGE
        return self._linearised[leg]

    def covariance(self, variances: Floats) -> Floats:
        """Of the three unknowns, with each cause of noise at this multiple of its usual variance."""
        inverse, scatter = self._normal_equations(variances)
        free = inverse @ (scatter + self._pull**2 * np.eye(len(inverse))) @ inverse
        return self._spread @ free @ self._spread.T

    def variances(self) -> Floats:
        """Of each cause of noise, as the misfits show them."""
        if not self.is_by_hand:
            return _USUAL * self.scatter()[0] ** 2
        misfits, slopes = map(np.concatenate, zip(*map(self.linearised, self._legs), strict=True))
        noises = np.array([block_diag(*(leg.noises[cause] for leg in self._legs)) for cause in range(3)])
        return likely_variances(misfits, slopes @ self._spread, noises)

    def scatter(self) -> tuple[float, float]:
        """The misfit that remains, as a multiple of the usual one, and how many readings that rests on."""
        inverse, scatter = self._normal_equations(_USUAL)
        misfits = np.concatenate([self.linearised(leg)[0] for leg in self._legs])
        squares = misfits @ misfits
        # A few fixes can agree by luck, so the usual noise counts too. Many fixes cannot.
        assumed = 1 if self.is_by_hand else min(1, 100 * squares / _readings(self._legs))
        readings = _readings(self._legs) - np.trace(inverse @ scatter) + _ASSUMED_READINGS
        return math.sqrt((squares + assumed * _ASSUMED_READINGS) / readings), readings

    def _normal_equations(self, variances: Floats) -> tuple[Floats, Floats]:
        """(JᵀJ)⁻¹, and JᵀCJ: what the noise C of the misfits does to the right-hand side."""
        slopes = [self.linearised(leg)[1] @ self._spread for leg in self._legs]
        held = self._pull**2 * np.eye(self._spread.shape[1])
        return (
            np.linalg.inv(sum((slope.T @ slope for slope in slopes), held)).astype(float),
            sum(
                (j.T @ leg.noise(variances) @ j for j, leg in zip(slopes, self._legs, strict=True)), 0 * held
            ),
        )
