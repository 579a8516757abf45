"""What many runs of a team's program show: how their ends spread, and the move where each failure began."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from posthunt.campaign.runs import Outcome
from posthunt.inputs.arena import Goal
from posthunt.sim.probe import Pose
from posthunt.sim.recording import PlayedMove

_STRAY_MM, _STRAY_DEG = 25, 5  # where the goal says nothing
_FEWEST_CLEAN = 3  # runs that can stand for how a move should go
_SETBACKS = ("contact", "timed_out", "lost")

Key = tuple[str, int]  # a move's line, and how often that line had made one before


class Norm(NamedTuple):
    """How one move usually goes, and how far from there a run may be and still come good."""

    outcome: str
    end: Pose
    within_mm: float
    within_deg: float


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


def where_failures_begin(outcomes: Sequence[Outcome], goal: Goal | None) -> list[dict[str, Any]]:
    """Each move's line, call and failed seeds, the commonest first. A failure may begin at no move."""
    clean = [outcome for outcome in outcomes if not outcome.cause]
    norms = (
        _norms(clean, goal, widen=True)
        if len(clean) >= _FEWEST_CLEAN
        else _norms(outcomes, goal, widen=False)
    )
    found: dict[str, dict[str, Any]] = {}
    for outcome in outcomes:
        if outcome.cause and (move := _first_bad_move(outcome.moves, norms)):
            row = found.setdefault(
                move.line or move.call, {"line": move.line, "call": move.call, "seeds": []}
            )
            row["seeds"].append(outcome.seed)
    return sorted(found.values(), key=lambda row: -len(row["seeds"]))


def _first_bad_move(moves: Sequence[PlayedMove], norms: dict[Key, Norm]) -> PlayedMove | None:
    """The first that ended otherwise than usual; or else the one after which it strayed for good."""
    strayed = None
    for key, move in _keyed(moves):
        norm = norms.get(key)
        if not move.outcome or (norm and move.outcome != norm.outcome):
            return move
        if norm:
            off_mm, off_deg = _apart(move.true, norm.end)
            strayed = (strayed or move) if off_mm > norm.within_mm or off_deg > norm.within_deg else None
    return strayed or next((move for move in moves if move.outcome in _SETBACKS), None)


def _norms(outcomes: Sequence[Outcome], goal: Goal | None, widen: bool) -> dict[Key, Norm]:
    """With `widen`, wherever one of these runs has been is near enough."""
    least_mm = goal.within_mm if goal else _STRAY_MM
    least_deg = goal.within_deg if goal and goal.within_deg else _STRAY_DEG
    played = defaultdict(list)
    for outcome in outcomes:
        for key, move in _keyed(outcome.moves):
            played[key].append(move)
    norms = {}
    for key, moves in played.items():
        middle = _middle([move.true for move in moves])
        seen = [_apart(move.true, middle) for move in moves if widen]
        within_mm, within_deg = np.max([*seen, (least_mm, least_deg)], axis=0)
        norms[key] = Norm(
            Counter(m.outcome for m in moves).most_common(1)[0][0], middle, within_mm, within_deg
        )
    return norms


def _keyed(moves: Sequence[PlayedMove]) -> list[tuple[Key, PlayedMove]]:
    made: Counter[str] = Counter()
    keyed = []
    for move in moves:
        keyed.append(((move.line, made[move.line]), move))
        made[move.line] += 1
    return keyed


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
