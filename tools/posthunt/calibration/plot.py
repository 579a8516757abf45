"""A calibration's errors before and after, as a picture."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from posthunt import outputs
from posthunt.calibration.result import Calibration
from posthunt.calibration.trial import Trial

_BEFORE, _AFTER = "#e07b00", "#1f5fa8"
_MOST_POINTS = 20_000
_LONGEST_NAME = 36  # a longer one squeezes the plots out


def save_plot(result: Calibration, path: Path) -> None:
    figure = Figure(figsize=(11, max(4.6, 1.2 + 0.25 * len(result.trials))), layout="constrained")
    paths, bars = figure.subplots(1, 2)
    agreeing = [trial for trial in result.trials if trial not in result.outliers]
    worst = max(agreeing, key=lambda trial: np.nan_to_num(trial.end_error(result.nominal).distance_mm))
    _draw_paths(paths, worst, result)
    _draw_errors(bars, result)
    figure.legend(*paths.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    outputs.write_picture(path, figure, dpi=100)


def _label(trial: Trial, result: Calibration) -> str:
    """Numbered, since a letter that the font lacks is drawn as a box."""
    name = Path(trial.name).name
    shown = name if len(name) <= _LONGEST_NAME else "…" + name[-_LONGEST_NAME:]
    return f"{result.trials.index(trial) + 1}: {shown}"


def _draw_paths(axes: Axes, trial: Trial, result: Calibration) -> None:
    every = len(trial.ticks) // _MOST_POINTS + 1
    placed = trial.truth[~np.isnan(trial.truth[:, :2]).any(axis=1)]
    few = len(placed) < 20
    axes.plot(
        *placed[:: 1 if few else every, :2].T,
        "x" if few else "-",
        color="#999",
        lw=5,
        mew=2,
        ms=9,
        label="truth",
    )
    for geometry, colour, label in ((result.nominal, _BEFORE, "before"), (result.fitted, _AFTER, "after")):
        path = trial.path(geometry)[::-every]
        axes.plot(path[:, 0], path[:, 1], "o-", markevery=[0], ms=4, color=colour, lw=1.3, label=label)
    axes.set_title(f"Dead reckoning on {_label(trial, result)}", parse_math=False)
    axes.set(xlabel="x (mm)", ylabel="y (mm)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()  # y runs to the robot's right


def _draw_errors(axes: Axes, result: Calibration) -> None:
    placed = any(not math.isnan(trial.end_error(result.nominal).distance_mm) for trial in result.trials)
    rows = np.arange(len(result.trials))
    for geometry, colour, shift in ((result.nominal, _BEFORE, -0.2), (result.fitted, _AFTER, 0.2)):
        errors = np.array([trial.end_error(geometry) for trial in result.trials])
        in_mm = placed or np.isnan(errors[:, 2]).all()
        sizes = np.hypot(*np.nan_to_num(errors[:, :2]).T) if in_mm else np.abs(errors[:, 2])
        axes.barh(rows + shift, sizes, height=0.4, color=colour)
    names = [_label(trial, result) + " (disagrees)" * (trial in result.outliers) for trial in result.trials]
    axes.set_yticks(rows, names, parse_math=False)
    axes.set(title="Error at the end of each run", xlabel="mm" if in_mm else "degrees of heading")
    axes.invert_yaxis()
