"""A calibration in words, and as JSON."""

import math
import statistics
from typing import Any

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.result import Calibration
from posthunt.calibration.trial import Error


def mean_end_error_mm(result: Calibration, geometry: Geometry) -> float | None:
    """Over every run that has a true place: to leave out those that the fit left out would flatter it."""
    errors_mm = [t.end_error(geometry).distance_mm for t in result.trials]
    known_mm = [mm for mm in errors_mm if not math.isnan(mm)]
    return round(statistics.fmean(known_mm), 1) if known_mm else None


def as_json(result: Calibration) -> dict[str, Any]:
    return result.fitted.figures() | {
        "method": result.method,
        "uncertainty_mm": {name: _rounded(result.within_mm.get(name), 4) for name in result.fitted.figures()},
        "kept_nominal": result.kept,
        "outliers": [trial.name for trial in result.outliers],
        "mean_end_error_before_mm": mean_end_error_mm(result, result.nominal),
        "mean_end_error_after_mm": mean_end_error_mm(result, result.fitted),
        "notes": result.notes,
    }


def in_words(result: Calibration) -> str:
    lines = [f"{'':15}{'before':>9}{'after':>10}   95 % within"]
    for name, mm in result.fitted.figures().items():
        within = f"± {result.within_mm[name]:.3f}" if name in result.within_mm else "-"
        lines.append(f"{name:15}{getattr(result.nominal, name):9.3f}{mm:10.3f}   {within}")
    if gyro := result.gyro:
        within = "-" if gyro.within is None else f"± {gyro.within:.4f}"
        lines.append(f"{'gyro_scale':15}{gyro.before:9.4f}{gyro.after:10.4f}   {within}")

    width = max(len("End error"), *(len(trial.name) for trial in result.trials))
    lines += ["", f"{'End error':{width}}{'before':>18}{'after':>18}"]
    for trial in result.trials:
        before, after = (_error_in_words(trial.end_error(one)) for one in (result.nominal, result.fitted))
        lines.append(
            f"{trial.name:{width}}{before:>18}{after:>18}{'  disagrees' * (trial in result.outliers)}"
        )
    means_mm = [mean_end_error_mm(result, one) for one in (result.nominal, result.fitted)]
    if None not in means_mm and len(result.trials) > 1:
        lines.append(f"{'Mean':{width}}" + "".join(f"{mm:15.0f} mm" for mm in means_mm))
    remarks = [*result.kept.values(), *result.notes]
    return "\n".join(lines + [""] * bool(remarks) + remarks)


def _error_in_words(error: Error) -> str:
    known_mm = [mm for mm in error[:2] if not math.isnan(mm)]
    turned = [] if math.isnan(error.heading_deg) else [f"{error.heading_deg:+z.1f}°"]
    return " ".join(turned + [f"{math.hypot(*known_mm):5.0f} mm"] * bool(known_mm))


def _rounded(value: float | None, decimals: int) -> float | None:
    return None if value is None else round(value, decimals)
