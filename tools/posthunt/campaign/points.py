"""What many matches score: each task's rate, the spread of the points, and the time to spare."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

from posthunt.campaign.runs import Outcome
from posthunt.inputs.arena_tables import Task
from posthunt.sim.scorecard import Miss, on_the_clock

_TOTALS_SHOWN = 8


def points_keys(outcomes: Sequence[Outcome], tasks: Sequence[Task]) -> dict[str, Any]:
    totals = Counter(outcome.points for outcome in outcomes)
    return {
        "mean_points": round(statistics.fmean(outcome.points for outcome in outcomes), 2),
        "most_points": sum(task.points for task in tasks),
        "points_spread": sorted(totals.items(), reverse=True),
        "tasks": {task.name: len(outcomes) - len(_misses_of(task, outcomes)) for task in tasks},
        "least_time_to_spare_s": round(min(outcome.to_spare_s for outcome in outcomes), 1),
    }


def points_in_words(outcomes: Sequence[Outcome], tasks: Sequence[Task]) -> list[str]:
    if not tasks:
        return []
    keys = points_keys(outcomes, tasks)
    spread = [f"{runs} × {points}" for points, runs in keys["points_spread"]]
    if len(spread) > _TOTALS_SHOWN:
        spread[_TOTALS_SHOWN - 2 : -1] = ["..."]
    lines = [
        f"Points: {keys['mean_points']:.1f} of {keys['most_points']} on average ({', '.join(spread)})",
        f"The slowest match ended {on_the_clock(keys['least_time_to_spare_s'])}",
    ]
    for task in tasks:
        lines.append(f"{keys['tasks'][task.name]:4} of {len(outcomes)} met {task.name}")
        if missed := _misses_of(task, outcomes):
            usual, _ = Counter(miss.line for miss in missed.values()).most_common(1)[0]
            seed, miss = next((seed, miss) for seed, miss in missed.items() if miss.line == usual)
            lines[-1] += f". With --seed {seed}{miss.in_move()}, {miss.what}"
    return lines


def _misses_of(task: Task, outcomes: Sequence[Outcome]) -> dict[int, Miss]:
    """By seed."""
    return {outcome.seed: miss for outcome in outcomes for miss in outcome.misses if miss.task == task.name}
