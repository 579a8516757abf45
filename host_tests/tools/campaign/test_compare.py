"""`compare`: finds a real change, and claims a false one no more often than it says."""

import json
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import wilcoxon

from posthunt.campaign.comparison import (
    FALSE_CLAIMS_PCT,
    Saved,
    change_in_share_pct,
    change_in_time_s,
    compare,
)
from posthunt.cli import main


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def campaign(times_s, first_seed=0):
    """A time of None is a run that failed."""
    results = [
        {"seed": seed, "clean": time_s is not None, "cause": None, "time_s": time_s}
        for seed, time_s in enumerate(times_s, first_seed)
    ]
    return {"results": results}


def told(first, second, *flags, encoding="utf-8"):
    for name, content in (("a.json", first), ("b.json", second)):
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding=encoding)
    return CliRunner().invoke(main, ["compare", "a.json", "b.json", *flags], catch_exceptions=False)


def test_pairing_finds_a_second_that_the_arenas_own_spread_would_hide():
    rng = np.random.default_rng(1)
    arenas_s = rng.uniform(25, 70, 30)
    first, second = (campaign(arenas_s + extra_s + rng.normal(0, 0.5, 30)) for extra_s in (0, 1))
    found = json.loads(told(first, second, "--json").stdout)
    low_s, high_s = found["time_interval_s"]
    assert (found["time_differs"], found["clean_differs"]) == (True, False) and 0 < low_s < 1 < high_s
    assert "B is slower, by more than chance" in told(first, second).stdout
    assert "B is faster, by more than chance" in told(second, first).stdout


def test_false_claims_are_no_commoner_than_stated():
    """With heavy tails and failures, as a hunt has."""
    rng = np.random.default_rng(2)

    def drawn(arenas_s):
        times_s = arenas_s + rng.lognormal(0, 1.5, 30)
        return Saved.model_validate(campaign(np.where(rng.random(30) < 0.2, None, times_s)))

    claims = [compare(drawn(s), drawn(s))["differs"] for s in rng.uniform(25, 70, (400, 30))]
    assert 0 < 100 * np.mean(claims) <= FALSE_CLAIMS_PCT


@pytest.mark.parametrize("count", [7, 12, 30, 250])
def test_the_change_in_time_agrees_with_scipy_and_with_a_full_list(count):
    changes_s = np.random.default_rng(count).normal(0, 100, count).round(3)
    change = change_in_time_s(changes_s, 0.025)
    means_s = [(a + b) / 2 for a, b in combinations_with_replacement(changes_s, 2)]
    assert change.estimate == pytest.approx(np.median(means_s))
    for end_s, outward in zip(change.interval, (-1, 1), strict=True):
        assert wilcoxon(changes_s - end_s - outward * 1e-4).pvalue <= 0.025
        assert wilcoxon(changes_s - end_s + outward * 0.2).pvalue > 0.0245


@pytest.mark.parametrize(
    ("mended", "broken", "differs"), [(0, 0, False), (6, 0, False), (7, 0, True), (2, 14, True)]
)
def test_only_seeds_that_went_differently_speak_of_clean_runs(mended, broken, differs):
    change = change_in_share_pct(mended, broken, 50, 0.025)
    assert (change.estimate, change.more_than_chance) == (2 * (mended - broken), differs)
    assert change.interval[0] < change.estimate < change.interval[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_pairs_by_seed_and_names_those_that_changed_in_a_file_from_any_shell(encoding):
    text = told(campaign([1, 5, None, 7]), campaign([None, 6, 7, 8], 1), encoding=encoding).stdout
    assert "Paired: 3 seeds; 2 that only one has are left out" in text and "too few for an interval" in text
    assert "Clean only in A: --seed 1" in text and "Clean only in B: --seed 2" in text


def test_campaigns_with_no_clean_pair_have_no_time():
    assert "no seed was clean in both" in told(campaign([None]), campaign([3])).stdout


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("Clean: 3 of 3", "b.json: not JSON"),
        ("[" * 100_000, "b.json: not JSON"),
        ({"runs": 3, "clean": 3}, "b.json: not a campaign with its results"),
        (campaign([float("nan")]), "results.0.time_s"),
        ({"results": campaign([1])["results"] * 2}, "a seed twice"),
        (campaign([1], first_seed=50), "share no seed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_line(second, words):
    result = told(campaign([1]), second)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and words in result.stderr


def test_a_task_that_is_met_more_often_gains_points_though_most_seeds_score_alike():
    def matches(met):
        runs = campaign([None] * 40)["results"]
        scores = [
            {"points": 30 + 20 * (run["seed"] < met), "missed": ["lever"] * (run["seed"] >= met)}
            for run in runs
        ]
        return {
            "results": [run | score for run, score in zip(runs, scores, strict=True)],
            "tasks": {"lever": met},
        }

    found = json.loads(told(matches(30), matches(38), "--json").stdout)
    assert (found["mean_points"], found["points_change"], found["differs"]) == ([45, 49], 4, True)
    assert found["points_interval"] == pytest.approx([0.8, 7.2], abs=0.05)
    assert (
        "B loses points, by more than chance.\n  lever: met 38 times in A, 30"
        in told(matches(38), matches(30)).stdout
    )
    assert not json.loads(told(matches(30), matches(36), "--json").stdout)["differs"]  # 1 in 32, by luck
    assert "Points" not in told(matches(30), campaign([1])).stdout
