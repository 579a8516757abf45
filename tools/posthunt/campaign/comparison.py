"""Two campaigns, paired by seed. A seed has the same arena and errors in both, so those cancel out."""

import bisect
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from scipy.stats import binomtest, norm, t

from posthunt.errors import BadInput

FALSE_CLAIMS_PCT = 5
_TOSSES = 50_000
_MOST_FOR_EXACT_RANKS = 200  # pairs
_MOST_BYTES = 64 << 20
_LONGEST_S = 1e6


class Run(BaseModel):
    seed: int
    clean: bool
    time_s: Annotated[float, Field(ge=0, le=_LONGEST_S)] | None
    points: Annotated[int, Field(ge=0, le=10**9)] = 0
    missed: list[str] = []


class Saved(BaseModel):
    results: list[Run]
    tasks: dict[str, int] = {}
    setup: dict[str, str | None] = {}


class Change(NamedTuple):
    """From the first campaign to the second."""

    estimate: float
    interval: tuple[float, float] | None  # None: there are too few pairs
    more_than_chance: bool


def load_campaign(path: Path) -> Saved:
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise BadInput(f"{path}: is over {_MOST_BYTES >> 20} MiB, which no campaign is")
    advice = "save one with `posthunt campaign --out FILE`"
    try:
        saved = Saved.model_validate(json.loads(content))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"])) or "the top level"
        raise BadInput(
            f"{path}: not a campaign with its results ({key}: {problem['msg']}); {advice}"
        ) from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: not JSON; {advice}") from error
    if len({run.seed for run in saved.results}) < len(saved.results):
        raise BadInput(f"{path}: results has a seed twice")
    return saved


def compare(first: Saved, second: Saved) -> dict[str, Any]:
    """Raises BadInput if they share no seed."""
    seconds = {run.seed: run for run in second.results}
    pairs = [(run, seconds[run.seed]) for run in first.results if run.seed in seconds]
    if not pairs:
        raise BadInput("the two campaigns share no seed; play both from the same --first-seed")
    has_points = bool(first.tasks and second.tasks)
    risk = FALSE_CLAIMS_PCT / 100 / (2 + has_points)  # each question is one more chance of a false claim
    points = change_in_points([b.points - a.points for a, b in pairs], risk) if has_points else None
    mended = [a.seed for a, b in pairs if b.clean and not a.clean]
    broken = [a.seed for a, b in pairs if a.clean and not b.clean]
    clean = change_in_share_pct(len(mended), len(broken), len(pairs), risk)
    times_s = [
        (a.time_s, b.time_s)
        for a, b in pairs
        if a.clean and b.clean and a.time_s is not None and b.time_s is not None
    ]
    time = change_in_time_s([after - before for before, after in times_s], risk) if times_s else None
    return {
        "pairs": len(pairs),
        "unpaired": len(first.results) + len(second.results) - 2 * len(pairs),
        "false_claims_pct": FALSE_CLAIMS_PCT,
        "differs": any(change.more_than_chance for change in (clean, time, points) if change),
        "clean": [sum(pair[side].clean for pair in pairs) for side in (0, 1)],
        "mended_seeds": mended,
        "broken_seeds": broken,
        "clean_change_pct": round(clean.estimate, 1),
        "clean_interval_pct": clean.interval and [round(end, 1) for end in clean.interval],
        "clean_differs": clean.more_than_chance,
        "mean_points": points and np.mean([(a.points, b.points) for a, b in pairs], axis=0).round(2).tolist(),
        "points_change": points and round(points.estimate, 2),
        "points_interval": points and points.interval and [round(end, 2) for end in points.interval],
        "points_differs": bool(points and points.more_than_chance),
        "tasks": {
            name: [sum(name not in pair[side].missed for pair in pairs) for side in (0, 1)]
            for name in first.tasks
            if name in second.tasks
        },
        "timed_pairs": len(times_s),
        "median_time_s": np.median(times_s, axis=0).round(2).tolist() if times_s else None,
        "time_change_s": time and round(time.estimate, 3),
        "time_interval_s": time and time.interval and [round(end, 3) for end in time.interval],
        "time_differs": bool(time and time.more_than_chance),
    }


def change_in_share_pct(mended: int, broken: int, pairs: int, risk: float) -> Change:
    """McNemar's exact test, and the interval of Bonett and Price. Seeds that went alike say nothing."""
    up, down = (mended + 1) / (pairs + 2), (broken + 1) / (pairs + 2)
    reach = float(norm.isf(risk / 2)) * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    interval = 100 * max(up - down - reach, -1), 100 * min(up - down + reach, 1)
    is_real = mended + broken > 0 and binomtest(mended, mended + broken).pvalue <= risk
    return Change(100 * (mended - broken) / pairs, interval, bool(is_real))


def change_in_points(changes: Sequence[int], risk: float) -> Change:
    """The mean, which is what a season adds up, with Student's interval.

    Points come in a few large steps, so the test is Fisher's: were A and B alike, each change could as well
    have had the other sign.
    """
    sizes, counts = np.unique(np.abs(changes), return_counts=True)
    rng = np.random.default_rng(0)
    tossed = sum(
        size * (2 * rng.binomial(count, 0.5, _TOSSES) - count)
        for size, count in zip(sizes, counts, strict=True)
    )
    is_real = bool(np.mean(np.abs(tossed) >= abs(sum(changes))) <= risk)
    mean, count = float(np.mean(changes)), len(changes)
    if count < 2:
        return Change(mean, None, False)
    reach = float(t.isf(risk / 2, count - 1) * np.std(changes, ddof=1) / math.sqrt(count))
    return Change(mean, (mean - reach, mean + reach), is_real)


def change_in_time_s(changes_s: Sequence[float], risk: float) -> Change:
    """Wilcoxon's signed ranks, with the estimate of Hodges and Lehmann: a run that got lost cannot sway them.

    Both are read off the means of every two changes, put in order.
    """
    changes_ms = np.sort(np.round(np.multiply(changes_s, 1000)).astype(np.int64))
    count = len(changes_ms)
    sums_ms = range(2 * changes_ms[0], 2 * changes_ms[-1] + 1)

    def pairs_up_to(sum_ms: int) -> int:
        partners = np.searchsorted(changes_ms, sum_ms - changes_ms, side="right")
        return int(np.maximum(partners - np.arange(count), 0).sum())

    def mean_s(rank: int) -> float:
        """From 1. It is searched for, as 100,000 changes have too many means to list."""
        return sums_ms[bisect.bisect_left(sums_ms, rank, key=pairs_up_to)] / 2000

    means = count * (count + 1) // 2
    estimate_s = (mean_s((means + 1) // 2) + mean_s(means // 2 + 1)) / 2
    rank = _outermost_rank(count, risk)
    if rank < 1:
        return Change(estimate_s, None, False)
    low_s, high_s = mean_s(rank), mean_s(means + 1 - rank)
    return Change(estimate_s, (low_s, high_s), low_s > 0 or high_s < 0)


def _outermost_rank(count: int, risk: float) -> int:
    """By chance alone, fewer means than this lie on one side of the truth only as often as is allowed."""
    if count > _MOST_FOR_EXACT_RANKS:
        spread = math.sqrt(count * (count + 1) * (2 * count + 1) / 24)
        return math.floor(norm.ppf(risk / 2, count * (count + 1) / 4, spread))
    chances = np.ones(1)
    for rank in range(1, count + 1):  # each rank is added to the sum, or not, at the toss of a coin
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return int(np.searchsorted(np.cumsum(chances), risk / 2, side="right"))
