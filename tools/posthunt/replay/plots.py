"""The page's plots against time, as the outlines of SVG paths whose x is in seconds."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from posthunt.runlog.model import RunLog

_SHORTEST_S = 0.05  # over less, one encoder count more or fewer is a spike in the speed


class Plot(NamedTuple):
    title: str
    least: int
    most: int
    lines: dict[str, str]  # each one's name and outline
    dotted: bool


def wheel_speeds_mm_s(log: RunLog) -> list[tuple[float, float]]:
    """Left and right, over the time since the sample before."""
    setup = log.setup
    left_mm = math.pi * setup.left_wheel_mm / setup.ticks_per_turn
    right_mm = math.pi * setup.right_wheel_mm / setup.ticks_per_turn
    speeds = [(0.0, 0.0)] * len(log.samples)
    for index, (before, after) in enumerate(pairwise(log.unbroken_samples()), 1):
        is_still = (after.left_ticks, after.right_ticks) == (before.left_ticks, before.right_ticks)
        if not (is_still and after.left_duty_pct == after.right_duty_pct == 0):
            speeds[index] = speeds[index - 1]
        if (elapsed_s := after.time_s - before.time_s) >= _SHORTEST_S:
            speeds[index] = (
                (after.left_ticks - before.left_ticks) * left_mm / elapsed_s,
                (after.right_ticks - before.right_ticks) * right_mm / elapsed_s,
            )
    return speeds


def find_plots(log: RunLog) -> list[Plot]:
    samples, speeds = log.unbroken_samples(), wheel_speeds_mm_s(log)
    echoes = {"front": [s.front_mm for s in samples], "left": [s.left_mm for s in samples]}
    values: dict[str, Mapping[str, Sequence[float | None]]] = {
        "Speed, mm/s": {
            "forward": [(left + right) / 2 for left, right in speeds],
            "turning": [(left - right) / 2 for left, right in speeds],
        },
        "Sonar, mm": {side: mm for side, mm in echoes.items() if log.uses(f"{side}_sonar")},
        "Duty, %": {"left": [s.left_duty_pct for s in samples], "right": [s.right_duty_pct for s in samples]},
    }
    if log.is_program() and log.uses("floor"):
        values["Floor, %"] = {"reflection": [s.floor_pct for s in samples]}
    if log.truth:
        values["Place error, mm"] = {"belief from truth": log.pose_errors_mm()}
        values["Heading error, °"] = {"truth less belief": log.heading_errors_deg()}
    times_s = [sample.time_s for sample in samples]
    launches = [log.launch_at(time_s) for time_s in times_s]
    return [_plot(title, times_s, launches, lines) for title, lines in values.items() if lines]


def _plot(
    title: str, times_s: list[float], launches: list[int], lines: Mapping[str, Sequence[float | None]]
) -> Plot:
    dotted = title.startswith("Sonar")  # a line would join echoes of different posts
    known = [value for values in lines.values() for value in values if value is not None]
    outlines = {}
    for name, values in lines.items():
        strokes: dict[int, list[str]] = {}  # one for each launch, since nothing is recorded between two
        for launch, time_s, value in zip(launches, times_s, values, strict=False):
            if value is not None:
                strokes.setdefault(launch, []).append(f"{time_s:g} {-value:.1f}" + "h0" * dotted)
        outlines[name] = "".join("M" + ("M" if dotted else "L").join(points) for points in strokes.values())
    return Plot(title, math.floor(min([0, *known])), math.ceil(max([1, *known])), outlines, dotted)
