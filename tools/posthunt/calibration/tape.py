"""The tape-measure procedure: which run to drive next, and the calibration that the measured ends give.

No log is needed. The robot steers by its odometry, so its wheels turned as the course and its robot file say.
An error within three standard errors of none is left alone, and a larger one is mended in the share
1 − (3 ÷ its standard errors)². If two runs disagree, their figure waits for a third.
"""

import math
import re
import statistics
from collections import Counter
from typing import NamedTuple

import numpy as np

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.least_squares import EFFECT, REACH_95, changed, estimate
from posthunt.calibration.result import Calibration, GyroScale
from posthunt.calibration.trial import Trial
from posthunt.inputs.encoder_log import EncoderLog, Floats
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.loader import Firmware

MOST_EXTRA_RUNS = 4

# Each kind of course twice, so that a wrong reading shows.
_FIRST_RUNS = ("line", "line", "return left", "return right", "spin left", "spin right")
_GYRO_RUNS = ("gyro left", "gyro right")

# A change is made only as far as it is this many standard errors from doing harm.
_SURE_SIGMAS = 3.0
_SUSPECT_SIGMAS = 2, 5  # a change of this size may be real, and another run would tell
_GYRO_READING_MM = 14  # the error of a gyro's run: the hand's, and a coarse gyro's step
_GYRO_RUNS_AGREE_SIGMAS = 3.5

_STEPS_A_SIDE = 10
_MM_PER_UNIT = {None: 1, "mm": 1, "cm": 10, "m": 1000}
_READING = re.compile(r"([-+]?(?:\d{1,6}(?:[.,]\d*)?|[.,]\d+))\s*(mm|cm|m)?(?:\s*([a-z]+))?")


class Unknown(NamedTuple):
    words: str
    kind: str  # of the courses that show it
    good_enough: float  # half of a 95 % interval, as a share


# Unlike the three figures, these are measured apart from each other, so each can be changed or left alone.
_UNKNOWNS = (
    Unknown("the wheels' size", "line", 0.01),
    Unknown("the left wheel against the right", "return", 0.002),
    Unknown("the tread against the wheels", "spin", 0.005),
)
_FROM_FIT = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 1]])


class Course(NamedTuple):
    ahead_mm: int
    turn_deg: int

    def end(self) -> tuple[int, int]:
        return 0 if self.turn_deg else self.ahead_mm, 0


class Reading(NamedTuple):
    course: str
    ahead_mm: float  # of the mark
    right_mm: float

    @property
    def kind(self) -> str:
        return _kind(self.course)


class Request(NamedTuple):
    course: str
    reason: str = ""  # for a run beyond the first ones


def parse_reading(text: str, positive: str, negative: str) -> float:
    """In mm, from such as "-15", "1,5 cm" or "15 left". Raises ValueError with what to type."""
    found = _READING.fullmatch(text.strip().lower().replace("−", "-"))
    if not found or found[3] not in (None, positive, negative) or (found[3] and found[1][0] in "-+"):
        raise ValueError(f"type a length in mm, such as 15, -15, 15 {negative} or 1.5 cm {positive}")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", found[1]) and found[2] != "m":
        raise ValueError(f"{found[1]} could hold decimals or thousands; type whole mm, with no separator")
    return float(found[1].replace(",", ".")) * _MM_PER_UNIT[found[2]] * (-1 if found[3] == negative else 1)


class Procedure:
    """`robot` is the one that was flashed. Append to `readings` as `request` asks."""

    def __init__(self, robot: RobotSpec):
        self.robot = robot
        self.nominal = Geometry.of(robot.drive)
        self.courses = {
            name: Course(*rest) for name, *rest in Firmware(robot).load("modes.checks.tape").COURSES
        }
        self.first_runs = _FIRST_RUNS + _GYRO_RUNS * bool(robot.ports.gyro)
        self.readings: list[Reading] = []
        self._findings: dict[tuple[Reading, ...], tuple[Calibration, dict[str, str]]] = {}

    def request(self) -> Request | None:
        """The run to drive next. None when it is sure, or has asked enough."""
        if len(self.readings) < len(self.first_runs):
            return Request(self.first_runs[len(self.readings)])
        _, doubts = self._found()
        if not doubts or len(self.readings) >= len(self.first_runs) + MOST_EXTRA_RUNS:
            return None
        kind, reason = next(iter(doubts.items()))
        driven = Counter(reading.course for reading in self.readings)
        return Request(
            min((name for name in self.courses if _kind(name) == kind), key=driven.__getitem__), reason
        )

    def result(self) -> Calibration:
        return self._found()[0]

    def _found(self) -> tuple[Calibration, dict[str, str]]:
        """The calibration, and for each kind of course that is wanted again, the reason. Gravest first."""
        key = tuple(self.readings)
        if key not in self._findings:
            result, doubts = self._fit_wheels()
            if self.robot.ports.gyro:
                result.gyro, doubt = self._fit_gyro()
                doubts = ({"gyro": doubt} if doubt else {}) | doubts
            result.notes += [_verdict(result), *doubts.values()]
            self._findings[key] = result, doubts
        return self._findings[key]

    def _fit_wheels(self) -> tuple[Calibration, dict[str, str]]:
        numbered = [(number, one) for number, one in enumerate(self.readings, 1) if one.kind != "gyro"]
        kinds = {self._trial(number, reading): reading.kind for number, reading in numbered}
        found = estimate(list(kinds), self.nominal)
        seen = _FROM_FIT @ found.changes
        sigmas = np.sqrt(np.diag(_FROM_FIT @ found.covariance @ _FROM_FIT.T))

        # When two runs of a kind disagree, it takes a third to tell which is wrong.
        agreeing = Counter(kind for trial, kind in kinds.items() if trial not in found.outliers)
        disputes = {
            kinds[trial]: f'The "{kinds[trial]}" runs disagree with each other.'
            for trial in found.outliers
            if agreeing[kinds[trial]] < 2
        }
        changes = np.linalg.solve(_FROM_FIT, _sure_part(seen, sigmas) * (not disputes))
        fitted = changed(self.nominal, changes)
        result = Calibration("tape", list(kinds), self.nominal, fitted, outliers=found.outliers)
        if not disputes:
            # Each interval is centred on the figure that is written, and takes in the fit's own.
            shares = REACH_95 * np.sqrt(np.diag(EFFECT @ found.covariance @ EFFECT.T))
            shares += np.abs(EFFECT @ (found.changes - changes))
            result.within_mm = dict(zip(fitted.figures(), (shares * fitted[:3]).tolist(), strict=True))
            result.notes += [
                f"{one.name} disagrees with the others, and was left out." for one in found.outliers
            ]

        return result, disputes or _doubts(seen, sigmas)

    def _trial(self, number: int, reading: Reading) -> Trial:
        ahead_mm, turn_deg = self.courses[reading.course]
        side = [(ahead_mm / _STEPS_A_SIDE,) * 2] * _STEPS_A_SIDE  # steps of the left wheel and the right
        arc_mm = math.radians(turn_deg) * self.nominal.tread_mm / 2
        steps_mm = [(0.0, 0.0), *side, *([(arc_mm, -arc_mm), *side] if turn_deg else [])]
        truth = np.full((len(steps_mm), 3), math.nan)
        truth[-1, :2] = reading[1:]
        ticks = np.cumsum(steps_mm, axis=0) / self.nominal.mm_per_tick()
        return Trial(EncoderLog(f"run {number}, {reading.course}", ticks, truth), self.nominal)

    def _fit_gyro(self) -> tuple[GyroScale, str]:
        """The gyro holds both sides straight, so the miss at the end is all from the turn between them."""
        shares = []
        for reading in (one for one in self.readings if one.kind == "gyro"):
            ahead_mm, turn_deg = self.courses[reading.course]
            shares.append(math.atan2(-reading.right_mm, ahead_mm - reading.ahead_mm) / math.radians(turn_deg))
        run_sigma = _GYRO_READING_MM / ahead_mm / abs(math.radians(turn_deg))
        middle = statistics.median(shares)
        agreeing = [share for share in shares if abs(share - middle) < _GYRO_RUNS_AGREE_SIGMAS * run_sigma]
        before = self.robot.sensors.gyro_scale
        if len(agreeing) < 2:
            return GyroScale(before, before, None), 'The "gyro" runs disagree with each other.'
        seen = statistics.fmean(agreeing)
        sigma = max(run_sigma, statistics.stdev(agreeing)) / math.sqrt(len(agreeing))
        change = float(_sure_part(np.array(seen), np.array(sigma)))
        return GyroScale(before, round(before * (1 + change), 5), REACH_95 * sigma + abs(seen - change)), ""


def _kind(course: str) -> str:
    return course.split()[0]


def _doubts(seen: Floats, sigmas: Floats) -> dict[str, str]:
    """For each kind of course that is wanted again, the reason. The least known comes first."""
    doubts = {}
    excess = REACH_95 * sigmas / [unknown.good_enough for unknown in _UNKNOWNS]
    for index in np.argsort(-excess):
        words, kind, good_enough = _UNKNOWNS[index]
        off, sigma = abs(seen[index]), sigmas[index]
        is_suspect = off > good_enough / 2 and _SUSPECT_SIGMAS[0] < off / sigma < _SUSPECT_SIGMAS[1]
        if is_suspect or excess[index] > 1:
            known = f"it was off by {off:.2%}" if is_suspect else "it is known only to"
            doubts[kind] = f"Unsure of {words}: {known} ± {REACH_95 * sigma:.2%}."
    return doubts


def _sure_part(seen: Floats, sigmas: Floats) -> Floats:
    """Nearly all of a clear change, and none of a doubtful one.

    A change does harm if the true one is under half of it. Half of this is always _SURE_SIGMAS from `seen`.
    """
    doubt = _SURE_SIGMAS * sigmas
    return seen * (1 - doubt**2 / np.maximum(seen**2, doubt**2))


def _verdict(result: Calibration) -> str:
    if result.is_changed():
        return "Improved: each figure has moved only as far as the runs are sure of."
    return "Not changed: the runs show no error that they are sure of."
