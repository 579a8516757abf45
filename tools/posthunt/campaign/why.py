"""What a campaign's failures are owed to. Each failed seed is played again with one source of error switched
off, which no real table can do. A seed draws the same other errors either way.

The sources are tried family by family, and then one by one within a family that matters. A failure is owed
to those without which the run is clean, or to all together if there are none such. They share it by how far
each had moved the robot, since a run that only just fails is mended by almost any change.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from posthunt.campaign.runs import Campaign, Outcome, workers
from posthunt.campaign.sources import CURES, Keys, families
from posthunt.inputs.levels import Level

_BUDGET = 3.8  # times the campaign's own simulated time
_SLIGHT = 0.25  # of the weightiest source's effect
_LEAST_NAMED_PCT = 5  # a smaller share may be chance, and its cure would be wasted work
_MM_PER_DEG = 2  # at the corners of a robot


@dataclass
class Why:
    failed: int  # runs
    tried: int = 0  # of those
    shares: Counter[str] = field(default_factory=Counter)  # in runs, by the level's key, or "program"
    together: int = 0  # runs that no one source would mend
    untold: int = 0  # runs that nearly any change would mend
    advice: dict[str, dict[str, str]] = field(default_factory=dict)  # where there is better than CURES has

    def causes(self) -> list[dict[str, Any]]:
        """Weightiest first."""
        found = []
        for source, runs in self.shares.most_common():
            what, cure = CURES.get(source) or (f"the level's {source}", "Allow more room for it.")
            row = {"source": source, "share_pct": round(100 * runs / self.tried), "what": what, "cure": cure}
            found.append(row | self.advice.get(source, {}))
        return [row for row in found if row["share_pct"]]

    def in_words(self) -> list[str]:
        if not self.failed:
            return ["No run failed, so there is nothing to explain."]
        lines = [f"Why, from {self.tried} of the {self.failed} failed runs:"]
        named = [cause for cause in self.causes() if cause["share_pct"] >= _LEAST_NAMED_PCT]
        lines += ["{share_pct:4} %: {what}. {cure}".format(**cause) for cause in named]
        small_runs = sum(runs for _, runs in self.shares.most_common()[len(named) :])
        if share_pct := round(100 * small_runs / self.tried):
            lines.append(f"{share_pct:4} %: smaller errors, each under {_LEAST_NAMED_PCT} %.")
        if self.untold:
            share_pct = round(100 * self.untold / self.tried)
            lines.append(
                f"{share_pct:4} %: cannot tell, since almost any small change makes those runs clean."
            )
        if self.together:
            lines.append(f"These share the blame: in {self.together} of the runs, curing one was not enough.")
        return lines


def find_why(campaign: Campaign, outcomes: Sequence[Outcome], jobs: int | None) -> Why:
    failed = [outcome for outcome in outcomes if outcome.cause]
    with workers(jobs) as each:
        return _Inquiry(replace(campaign, seeds_to_draw=range(0)), each).explain(
            failed, _BUDGET * sum(outcome.simulated_s for outcome in outcomes)
        )


class _OverBudget(Exception):
    pass


class _Inquiry:
    def __init__(self, campaign: Campaign, each: Callable[..., Iterable[Outcome]]):
        self._campaign = campaign
        self._each = each
        self._families = families(campaign.level)
        self._spent_s = 0.0
        self._budget_s = math.inf  # until one run has been explained

    def explain(self, failed: list[Outcome], budget_s: float) -> Why:
        why = Why(len(failed))
        every_key = tuple(key for family in self._families for keys in family for key in keys)
        with suppress(_OverBudget):
            for outcome in failed:
                # With no errors, a program's runs are all alike. A hunt's each have an arena of their own.
                if not (why.tried and self._campaign.program):
                    (flawless,) = self._play(outcome, [every_key])
                if flawless.cause:
                    why.shares["program"] += 1
                    why.advice["program"] = _programs_fault(flawless)
                else:
                    self._share_out(outcome, why)
                why.tried += 1
                self._budget_s = budget_s
        askew = Counter(t.cure for outcome in failed for t in outcome.troubles if t.blames == "askew")
        if askew:
            why.advice["start_error_deg"] = {"cure": askew.most_common(1)[0][0]}
        return why

    def _share_out(self, outcome: Outcome, why: Why) -> None:
        wholes = [tuple(key for keys in family for key in keys) for family in self._families]
        shares, menders = self._weigh(outcome, wholes)
        if menders > max(len(wholes) / 2, 2) and max(shares) <= 0.5:
            why.untold += 1
            return
        owed: dict[str, float] = {}
        for family, share in zip(self._families, shares, strict=True):
            parts = self._weigh(outcome, family)[0] if share and len(family) > 1 else [1.0] * len(family)
            for keys, part in zip(family, parts, strict=True):
                owed[keys[0]] = share * part
        why.shares.update(owed)  # only now, since the budget may run out half-way
        why.together += not menders

    def _weigh(self, outcome: Outcome, sources: list[Keys]) -> tuple[list[float], int]:
        """Each one's share of this failure, and how many would mend it alone."""
        replays = self._play(outcome, sources)
        menders = sum(not replay.cause for replay in replays)
        weights = [0 if menders and replay.cause else _moved_mm(outcome, replay) + 1e-3 for replay in replays]
        weights = [weight if weight >= _SLIGHT * max(weights) else 0 for weight in weights]
        return [weight / sum(weights) for weight in weights], menders

    def _play(self, outcome: Outcome, sources: list[Keys]) -> list[Outcome]:
        """That seed, without each of these in turn."""
        if self._spent_s + len(sources) * outcome.simulated_s > self._budget_s:
            raise _OverBudget
        level, ideal = self._campaign.level, Level()
        levels = [level.changed(**{key: getattr(ideal, key) for key in keys}) for keys in sources]
        campaigns = [replace(self._campaign, level=level) for level in levels]
        replays = list(self._each(Campaign.play, campaigns, [outcome.seed] * len(campaigns)))
        self._spent_s += sum(replay.simulated_s for replay in replays)
        return replays


def _moved_mm(one: Outcome, other: Outcome) -> float:
    """The furthest apart that two runs stopped, for as long as their moves ended alike."""
    pairs = takewhile(lambda pair: pair[0][0] == pair[1][0], zip(one.stops, other.stops, strict=False))
    ends = [(mine, theirs) for (_, mine), (_, theirs) in pairs] or [(one.end, other.end)]
    return max(math.dist(a[:2], b[:2]) + _MM_PER_DEG * abs(math.remainder(a[2] - b[2], 360)) for a, b in ends)


def _programs_fault(flawless: Outcome) -> dict[str, str]:
    cause = next((trouble for trouble in flawless.troubles if trouble.role == "cause"), None)
    if cause is None:
        return {"cure": f"It ends: {flawless.cause}."}
    line, call = cause.line_and_call()
    return {"cure": cause.text, "line": line, "call": call}
