"""What a hall check's raw figures say. Where they do not hold together, it says that it could not tell."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import mean

import numpy as np
from scipy.optimize import least_squares

from posthunt.hubs.profiles import ROBOT_PROFILES
from posthunt.runlog.model import Setup

PROGRAM = "measure hall"  # the check's name on the hub and in its log

_LEAST_GRIP_MARGIN_PCT = 4  # wheels that "slip" as soon as they can turn had nothing in front of them
_WINDOWS = 6
_LONGEST_DELAY_MS = 30  # between a duty's writing and its effect in an encoder's reading
_SPRINT_FITS_MS = 3  # the sprint keeps to the model within this much travel, or something disturbed it
_NARROWEST_DEG = 7  # a narrower "beam" was a few stray readings
_WIDEST_SWEPT_DEG = 110  # a wider echo may run on past the sweep's ends
_SWEEPS_AGREE = 0.22  # of the width: either is a refresh too long or too short by chance
_LIVELY_REFRESHES = 1.8  # a sonar at rest that changes this often shows by its changes that it still hears
_AT_RANGE = 0.88  # a sonar that hears the post at this share of its range needs no further test
_WIDEST_BRACKET = 1.3  # of where it was not heard to where it was, so that midway is within 14 % of both
_LEAST_CONTRAST_PCT = 15


@dataclass(frozen=True)
class Finding:
    label: str
    unit: str
    value: float | None = None
    why_not: str = "the check ended before this"


@dataclass(frozen=True)
class Findings:
    figures: dict[str, Finding]
    sonars: list[str]
    holds_echoes: bool | None

    def value(self, key: str) -> float | None:
        return self.figures[key].value

    def of_sonars(self, figure: str) -> list[float] | None:
        """That figure of every sonar, or None unless each has one."""
        values = [value for part in self.sonars if (value := self.value(f"{part}_{figure}")) is not None]
        return values if values and len(values) == len(self.sonars) else None


Told = float | str | None  # a figure, or why there is none, or None if its step was never reached


def findings_of(measured: Mapping[str, int], setup: Setup) -> Findings:
    speed, lag = _speed_and_lag(measured, setup)
    told: dict[str, tuple[str, str, Told]] = {
        "wheel_speed_deg_s": (f"Wheel speed at {setup.nominal_mv / 1000:g} V", "°/s", speed),
        "motor_lag_ms": ("Motor lag", "ms", lag),
        "friction_duty_pct": ("Wheels turn from", "% duty", _friction(measured)),
        "grip_duty_pct": ("Wheels slip from", "% duty", _grip(measured)),
    }
    mounts = {"front_sonar": setup.front_sonar_ahead_mm, "left_sonar": setup.left_sonar_left_mm}
    sonars = [part for part in mounts if part in setup.parts]
    for part in sonars:
        name = part.replace("_", " ").capitalize()
        own = {key.removeprefix(f"{part}_"): value for key, value in measured.items()}
        told[f"{part}_beam_deg"] = (f"{name}: half-angle", "°", _beam(own, mounts[part], setup))
        told[f"{part}_range_mm"] = (f"{name}: range", "mm", _range(own, setup))
        told[f"{part}_refresh_ms"] = (f"{name}: refresh", "ms", _refresh(own, setup))
    floor_cpct = measured.get("floor_cpct")
    told["floor_pct"] = ("Floor", "%", None if floor_cpct is None else floor_cpct / 100)
    told["line_pct"] = ("Line", "%", _line(measured))
    holds = [measured[key] for part in sonars if (key := f"{part}_holds") in measured]
    figures = {
        key: Finding(label, unit, why_not=said) if isinstance(said, str) else Finding(label, unit, said)
        for key, (label, unit, said) in told.items()
    }
    heard_the_post = any(f"{part}_heard_mm" in measured for part in sonars)
    return Findings(figures, sonars, all(holds) if holds and heard_the_post else None)


def _speed_and_lag(measured: Mapping[str, int], setup: Setup) -> tuple[Told, Told]:
    """Fits a first-order lag to the sprint. The fit has a delay of its own, which would else pass for lag."""
    if measured.get("window_ms", 0) <= 0 or measured.get("battery_mv", 0) <= 0:
        return None, None
    unsteady = "the sprint was disturbed; clear the floor behind the robot"
    try:
        times_ms = np.array([measured[f"sprint_us_{index}"] for index in range(_WINDOWS)]) / 1000
        ticks = np.array([measured[f"sprint_dticks_{index}"] for index in range(_WINDOWS)]) / 10
    except KeyError:
        return unsteady, unsteady
    if min(np.diff(times_ms)) <= 0 or min(np.diff(ticks)) <= 0:
        return unsteady, unsteady
    window_ms = measured["window_ms"]
    moments_ms = times_ms[:, None] + window_ms * np.linspace(-0.475, 0.475, 20)

    def misfit_ms(guess: np.ndarray) -> np.ndarray:
        ms_per_tick, lag_ms, delay_ms = guess
        driven_ms = np.maximum(moments_ms - delay_ms, 0)
        return (driven_ms + lag_ms * np.expm1(-driven_ms / lag_ms)).mean(axis=1) - ticks * ms_per_tick

    start = [np.diff(times_ms)[-1] / np.diff(ticks)[-1], window_ms, 0]
    fit = least_squares(
        misfit_ms, start, bounds=([0, 1, -_LONGEST_DELAY_MS], [np.inf, np.inf, _LONGEST_DELAY_MS])
    )
    ms_per_tick, lag_ms, _ = map(float, fit.x)
    if max(abs(fit.fun)) > _SPRINT_FITS_MS + ms_per_tick:
        return unsteady, unsteady
    if 2.5 * lag_ms > _WINDOWS * window_ms:
        too_short = "the sprint was too short for these motors; double motor_lag_ms and measure again"
        return too_short, too_short
    speed_deg_s = 1000 / ms_per_tick * 360 / setup.ticks_per_turn
    return speed_deg_s * setup.nominal_mv / measured["battery_mv"], lag_ms


def _friction(measured: Mapping[str, int]) -> Told:
    if "friction_pct" in measured:
        return measured["friction_pct"] - 1.5  # it takes a point more than friction for a tick to show
    return "the wheels did not turn at 38 % duty" if "floor_cpct" in measured else None


def _grip(measured: Mapping[str, int]) -> Told:
    if "grip_pct" not in measured:
        return "the wheels still gripped at 80 % duty" if "post_mm" in measured else None
    if "friction_pct" not in measured:
        return None
    if measured["grip_pct"] < measured["friction_pct"] + _LEAST_GRIP_MARGIN_PCT:
        return "nothing held the robot back; start with its nose on the post, and hold the post"
    return measured["grip_pct"]


def _beam(own: Mapping[str, int], ahead_mm: float, setup: Setup) -> Told:
    if "echo_cdeg_1" not in own or "echo_cdeg_0" not in own or "post_mm" not in own:
        return None
    is_steady = own.get("ms_per_waver", 0) > _LIVELY_REFRESHES * own.get("refresh_ms", 0)
    if own.get("holds") and is_steady:
        heard_it = own["echo_cdeg_0"] or "heard_mm" in own
        return (
            "it repeats lost echoes, and too many true ones to tell them apart"
            if heard_it
            else "it heard no post"
        )
    widths_deg = [own["echo_cdeg_0"] / 100, own["echo_cdeg_1"] / 100]
    # Where the post's centre lay, seen from the sensor, when its rim came to the beam's edge.
    turned_rad = math.radians(mean(widths_deg) / 2)
    along_mm, aside_mm = (
        own["post_mm"] * math.cos(turned_rad) - ahead_mm,
        own["post_mm"] * math.sin(turned_rad),
    )
    radius_mm = setup.post_diameter_mm / 2
    rim_rad = math.asin(radius_mm / max(math.hypot(along_mm, aside_mm), radius_mm))
    half_deg = math.degrees(math.atan2(aside_mm, along_mm) - rim_rad)
    if half_deg < _NARROWEST_DEG or max(widths_deg) - min(widths_deg) > _SWEEPS_AGREE * mean(widths_deg):
        return "the two sweeps did not hear the same post"
    return "its beam is wider than the sweep" if max(widths_deg) > _WIDEST_SWEPT_DEG else half_deg


def _range(own: Mapping[str, int], setup: Setup) -> Told:
    heard_mm, unheard_mm = own.get("heard_mm"), own.get("unheard_mm")
    if heard_mm is None:
        return None if unheard_mm is None else f"it had not heard the post by {unheard_mm} mm"
    if unheard_mm is not None and 0 < unheard_mm <= _WIDEST_BRACKET * heard_mm:
        return math.sqrt(heard_mm * unheard_mm)
    if heard_mm >= _AT_RANGE * setup.sonar_range_mm:
        return setup.sonar_range_mm
    if "unsure_mm" in own:
        return f"it is at least {heard_mm} mm; further off, its echoes may have been held ones"
    return f"it is at least {heard_mm} mm, which was as far as the robot went"


def _refresh(own: Mapping[str, int], setup: Setup) -> Told:
    if ROBOT_PROFILES[setup.robot].pings_sonar:
        return "it has none of its own, as this hub starts each ping"
    if "refresh_ms" not in own:
        return None
    return own["refresh_ms"] or "its readings changed too seldom, or to no steady beat"


def _line(measured: Mapping[str, int]) -> Told:
    if "line_cpct" not in measured or "floor_cpct" not in measured:
        return "the robot found no line within 3 m of the post" if "window_ms" in measured else None
    if abs(measured["line_cpct"] - measured["floor_cpct"]) < 100 * _LEAST_CONTRAST_PCT:
        return "what the robot stopped on reads like the floor"
    return measured["line_cpct"] / 100
