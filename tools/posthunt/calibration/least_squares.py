"""Fits the tread and both wheels so that dead reckoning follows the truth along whole paths.

The unknowns are three changes from nominal, as logarithms, so that 0.01 is about 1 %: the size of both
wheels, the left wheel against the right, and the tread. Logs often determine some of these and not others.
"""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from scipy.optimize import approx_fprime, least_squares
from scipy.stats import t as student

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.result import CHECKLIST, Calibration
from posthunt.calibration.trial import Leg, Trial
from posthunt.encoder_log import Floats
from posthunt.errors import JobFailed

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
_EFFECT = np.array([[0, 0, 1], [1, 0.5, 0], [1, -0.5, 0]])  # of the unknowns on tread, left and right

_WIDEST_CHANGE = math.log(2)
_MOST_STEPS = 25  # runs that can be explained take fewer than ten
_LOOSE_SIGMA = 0.2  # holds an unknown that the logs say nothing of, while the others are examined
_ASSUMED_READINGS = 3  # the expected noise counts as this many, beside the noise that the logs show
_MANY_MISFITS = 60
_OUTLIER_SIGMAS = 3.5
_NOISY = 4
_HOPELESS = 12  # times the expected noise


def fit_least_squares(trials: Sequence[Trial], nominal: Geometry) -> Calibration:
    outliers = find_outliers(trials, nominal)
    legs = _legs([trial for trial in trials if trial not in outliers])
    loose = _Fit(legs, nominal, _ALL, _LOOSE_SIGMA).solve()
    noise, _ = loose.noise_seen()

    # Even a rough fit beats a nominal value that it shows to be far off.
    worst_sigmas = np.maximum(_WORST_SIGMAS, np.abs(loose.changes) / 3)
    for free in _CHOICES:
        if (_Fit(legs, nominal, free, _LOOSE_SIGMA).covariance(noise).diagonal() < worst_sigmas**2).all():
            break
    kept = {name: why for unknown, (name, why) in enumerate(_WHY_KEPT.items()) if unknown not in free}

    fit = _Fit(legs, nominal, free).solve()
    if noise > _HOPELESS or np.abs([loose.changes, fit.changes]).max() > 0.99 * _WIDEST_CHANGE:
        raise JobFailed(f"No tread and wheels near the robot file's can explain these runs. {CHECKLIST}")
    noise, readings = fit.noise_seen()
    fitted = fit.geometry(fit.changes)
    covariance, reach = fit.covariance(noise), student.ppf(0.975, readings)
    sigmas = np.sqrt(np.diag(_EFFECT @ covariance @ _EFFECT.T))
    within_mm = {
        name: float(reach * sigma * mm)
        for (name, mm), sigma in zip(fitted.figures().items(), sigmas, strict=True)
        if sigma
    }
    notes = [f"{trial.name} disagrees with the other runs, and was left out." for trial in outliers]
    if free and (fit.changes**2 <= reach**2 * covariance.diagonal()).all():
        notes.append("Every change is within its uncertainty: the old figures may be just as good.")
    if noise > _NOISY:
        notes.append(
            f"The runs scatter {noise:.0f} times as much as expected. Look for slip, a loose wheel or a "
            "wrong measurement."
        )
    return Calibration("least-squares", list(trials), nominal, fitted, within_mm, kept, outliers, notes)


def misfit(trials: Sequence[Trial], nominal: Geometry) -> float:
    """Under 1 if a robot much like the nominal one explains the runs. The higher, the further from that."""
    fit = _Fit(_legs(trials), nominal, _ALL, _LOOSE_SIGMA).solve()
    return max(fit.noise_seen()[0] / _NOISY, np.abs(fit.changes).max() / _LOOSE_SIGMA)


def find_outliers(trials: Sequence[Trial], nominal: Geometry) -> list[Trial]:
    """The runs that a fit to the others cannot explain, worst first. Most of the runs always remain."""
    rest = list(trials)
    outliers: list[Trial] = []
    while len(rest) - 1 > len(trials) / 2:
        surprise = {trial: _surprise(trial, rest, nominal) for trial in rest}
        worst = max(rest, key=surprise.__getitem__)
        if surprise[worst] < _OUTLIER_SIGMAS:
            break
        rest.remove(worst)
        outliers.append(worst)
    return outliers


def _surprise(trial: Trial, trials: Sequence[Trial], nominal: Geometry) -> float:
    """How far this run is from what the others predict, against how far they are themselves."""
    others = [other for other in trials if other is not trial]
    fit = _Fit(_legs(others), nominal, _ALL, _LOOSE_SIGMA).solve()
    geometry = fit.geometry(fit.changes)
    # The median, so that a second bad run does not hide the first.
    typical = statistics.median(
        sum(np.sum(leg.misfits(geometry) ** 2) for leg in other.legs) / _readings(other.legs)
        for other in others
    )
    noise = math.sqrt((typical * len(others) + _ASSUMED_READINGS) / (len(others) + _ASSUMED_READINGS))
    covariance = fit.covariance(noise)
    found = expected = 0.0
    for leg in trial.legs:
        slopes = fit.slopes(leg)
        found += np.sum(leg.misfits(geometry) ** 2)
        expected += noise**2 * np.trace(leg.noise) + np.trace(slopes @ covariance @ slopes.T)
    return math.sqrt(found / expected)


def _legs(trials: Sequence[Trial]) -> list[Leg]:
    return [leg for trial in trials for leg in trial.legs]


def _readings(legs: Sequence[Leg]) -> float:
    return sum(np.trace(leg.noise) for leg in legs)


class _Fit:
    """The `free` unknowns, fitted to some legs. With `held_sigma`, each is also drawn weakly to nominal."""

    def __init__(self, legs: Sequence[Leg], nominal: Geometry, free: list[int], held_sigma: float = math.inf):
        self._legs = legs
        self._nominal = nominal
        self._spread = np.eye(3)[:, free]  # from the free unknowns to all three
        self._pull = 1 / held_sigma
        self.changes = np.zeros(3)

    def geometry(self, changes: Floats) -> Geometry:
        tread_mm, left_mm, right_mm = (self._nominal[:3] * np.exp(_EFFECT @ changes)).tolist()
        return Geometry(tread_mm, left_mm, right_mm, self._nominal.ticks_per_turn)

    def solve(self) -> "_Fit":
        def misfits(free_changes: Floats) -> Floats:
            geometry = self.geometry(self._spread @ free_changes)
            return np.concatenate([*(leg.misfits(geometry) for leg in self._legs), self._pull * free_changes])

        if count := self._spread.shape[1]:
            bounds = (-_WIDEST_CHANGE, _WIDEST_CHANGE)
            found = least_squares(misfits, np.zeros(count), bounds=bounds, max_nfev=_MOST_STEPS)
            self.changes = self._spread @ found.x
        return self

    def slopes(self, leg: Leg) -> Floats:
        """How each of a leg's misfits changes with each unknown."""
        return approx_fprime(self.changes, lambda changes: leg.misfits(self.geometry(changes))).reshape(-1, 3)

    def covariance(self, noise: float) -> Floats:
        """Of the three unknowns, if errors are `noise` times the expected ones."""
        inverse, scatter = self._normal_equations()
        free = inverse @ (noise**2 * scatter + self._pull**2 * np.eye(len(inverse))) @ inverse
        return self._spread @ free @ self._spread.T

    def noise_seen(self) -> tuple[float, float]:
        """The misfit that remains, as a multiple of the expected one, and how many readings that rests on."""
        inverse, scatter = self._normal_equations()
        geometry = self.geometry(self.changes)
        misfits = np.concatenate([leg.misfits(geometry) for leg in self._legs])
        squares = misfits @ misfits
        # A few fixes can agree by luck, so the expected noise counts too. Many fixes cannot.
        assumed = min(1, 100 * squares / _readings(self._legs)) if len(misfits) >= _MANY_MISFITS else 1
        readings = _readings(self._legs) - np.trace(inverse @ scatter) + _ASSUMED_READINGS
        return math.sqrt((squares + assumed * _ASSUMED_READINGS) / readings), readings

    def _normal_equations(self) -> tuple[Floats, Floats]:
        """(JᵀJ)⁻¹, and JᵀCJ: what the noise C of the misfits does to the right-hand side."""
        slopes = [self.slopes(leg) @ self._spread for leg in self._legs]
        held = self._pull**2 * np.eye(self._spread.shape[1])
        return (
            np.linalg.inv(sum((slope.T @ slope for slope in slopes), held)).astype(float),
            sum((j.T @ leg.noise @ j for j, leg in zip(slopes, self._legs, strict=True)), 0 * held),
        )
