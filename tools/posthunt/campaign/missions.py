"""What many runs of a team's program show: how their ends spread, and what troubles they met."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from posthunt.campaign.runs import Outcome
from posthunt.inputs.arena import Goal
from posthunt.replay.troubles import Trouble
from posthunt.sim.probe import Pose


def spread_of_ends(outcomes: Sequence[Outcome], goal: Goal | None) -> dict[str, Any]:
    ends = [outcome.end for outcome in outcomes]
    middle = _middle(ends)
    spread = {
        "x_mm": middle[0],
        "y_mm": middle[1],
        "heading_deg": middle[2],
        **_nineteen_in_twenty("spread", [_apart(end, middle) for end in ends]),
    }
    if goal:
        spread |= _nineteen_in_twenty("from_goal", [goal.miss(*end) for end in ends])
    return {name: round(value, 1) for name, value in spread.items()}


def troubles_met(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """In any run, clean or not."""
    return _grouped((outcome.seed, trouble) for outcome in outcomes for trouble in outcome.troubles)


def where_failures_begin(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The first cause of each failed run. Its line is empty if no move is to blame."""
    return _grouped((o.seed, trouble) for o in outcomes if o.cause for trouble in o.troubles[:1])


def _grouped(troubles: Iterable[tuple[int, Trouble]]) -> list[dict[str, Any]]:
    """Each trouble's line, call and seeds, the commonest first."""
    seeds: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for seed, trouble in troubles:
        seeds[*trouble.line_and_call(), trouble.gist or trouble.text].add(seed)
    rows = sorted(seeds.items(), key=lambda row: -len(row[1]))
    return [
        {"line": line, "call": call, "what": what, "seeds": sorted(own)} for (line, call, what), own in rows
    ]


def _middle(poses: Sequence[Pose]) -> Pose:
    """The median of each part. Two runs may have turned opposite ways to one heading."""
    first_deg = poses[0][2]
    unwound = [(x_mm, y_mm, first_deg + math.remainder(deg - first_deg, 360)) for x_mm, y_mm, deg in poses]
    x_mm, y_mm, heading_deg = np.median(unwound, axis=0).tolist()
    return x_mm, y_mm, heading_deg


def _apart(one: Pose, other: Pose) -> tuple[float, float]:
    return math.dist(one[:2], other[:2]), abs(math.remainder(one[2] - other[2], 360))


def _nineteen_in_twenty(name: str, offsets: Sequence[tuple[float, float]]) -> dict[str, float]:
    within_mm, within_deg = np.quantile(offsets, 0.95, axis=0, method="inverted_cdf").tolist()
    return {f"{name}_95_mm": within_mm, f"{name}_95_deg": within_deg}
