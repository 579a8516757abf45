"""All the paths of a campaign on one picture of the table, and beside it their ends, enlarged."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from posthunt.campaign.runs import Outcome
from posthunt.inputs.arena import Arena, Goal
from posthunt.inputs.settings import Contest
from posthunt.sim import picture

_LEAST_VIEW_MM = 10
_MARGIN = 1.25


def save_paths(outcomes: Sequence[Outcome], arena: Arena, contest: Contest, title: str, path: Path) -> None:
    axes = picture.arena_axes(arena, contest, title)
    ends = axes.inset_axes((1.14, 0, 0.45, 1), aspect="equal", xlabel="x (mm)", title="Where they ended")
    for failed, colour, label in ((False, picture.GOOD, "clean"), (True, picture.BAD, "not clean")):
        group = [outcome for outcome in outcomes if bool(outcome.cause) == failed]
        for outcome in group:
            if outcome.path:
                axes.plot(*zip(*outcome.path, strict=True), color=colour, lw=0.7, alpha=0.5, label=label)
        for each in (axes, ends):
            places = [outcome.end[0] for outcome in group], [outcome.end[1] for outcome in group]
            each.plot(*places, "x" if failed else ".", color=colour, ms=4)
    _frame_the_ends(ends, outcomes, arena.goal)
    picture.save(axes, path)


def _frame_the_ends(axes: Axes, outcomes: Sequence[Outcome], goal: Goal | None) -> None:
    """The goal and nine in ten of the ends: one run that got lost would shrink the rest to a dot."""
    places = [outcome.end[:2] for outcome in outcomes]
    x_mm, y_mm = (goal.x_mm, goal.y_mm) if goal else np.median(places, axis=0)
    most_mm = float(np.quantile([math.dist(place, (x_mm, y_mm)) for place in places], 0.9))
    half_mm = _MARGIN * max(most_mm, goal.within_mm if goal else 0, _LEAST_VIEW_MM)
    if goal:
        axes.add_patch(Circle((x_mm, y_mm), goal.within_mm, fill=False, ec=picture.GOOD))
    axes.set(xlim=(x_mm - half_mm, x_mm + half_mm), ylim=(y_mm + half_mm, y_mm - half_mm))
    if beyond := sum(max(abs(x - x_mm), abs(y - y_mm)) > half_mm for x, y in places):
        axes.set_title(f"Where they ended\n({beyond} further out)")
