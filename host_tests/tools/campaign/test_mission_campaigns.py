"""`campaign --program`: how often a mission works, and where it goes wrong."""

import json
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.campaign.missions import spread_of_ends
from posthunt.campaign.runs import Campaign, Outcome
from posthunt.campaign.why import Why, find_why
from posthunt.cli import main
from posthunt.inputs.arena import Goal
from posthunt.inputs.levels import LEVELS, Level
from posthunt.inputs.robot_file import load_robot

GOAL = Goal(x_mm=900, y_mm=0, within_mm=15)
MISSION = """\
from hw.config import Hub, Settings
from lib.rover import Rover
with Rover(Hub, Settings) as robot:
    print("noise")
    robot.straight(100)
    robot.straight(900)
    robot.wait(300)
"""
# A degree of error at the start is 17 mm at the goal.
TABLE = """\
floor = {length_mm = 1500, width_mm = 900}
start = {x_mm = 200, y_mm = 300}
goal = {x_mm = 1200, y_mm = 300, within_mm = 25}
"""
FLAGS = "--program mine.py --level crooked.toml"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MISSION)
    Path("table.toml").write_text(TABLE)
    Path("crooked.toml").write_text('extends = "ideal"\nstart_error_deg = 3')


def posthunt(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def test_each_seeds_result_is_that_of_sim_and_the_crooked_start_is_blamed():
    result = posthunt(f"campaign --arena table.toml {FLAGS} --runs 10 --jobs 1 --json")
    summary = json.loads(result.stdout)
    assert result.exit_code == 1 and 3 <= summary["clean"] < 10 and not Path("campaign.png").exists()
    assert summary["failures"] == {"missed the goal": summary["failed_seeds"]}
    assert [(row["line"], row["what"]) for row in summary["failures_begin"]] == [
        ("", "the robot was set down askew")
    ]
    for row in summary["results"][:2]:
        run = json.loads(posthunt(f"sim table.toml {FLAGS} --json --seed {row['seed']}").stdout)
        assert {key: run[key] for key in row.keys() - {"seed", "time_s", "missed"}}.items() <= row.items()
        assert row["time_s"] == run["duration_s"]


def test_people_get_the_spread_a_picture_and_a_file_to_compare():
    text = posthunt(f"campaign --arena table.toml {FLAGS} --runs 4 --jobs 2 --out a.json").stdout
    assert "95 % of runs end within" in text and "of the goal" in text and "noise" not in text
    assert Path("campaign.png").read_bytes().startswith(b"\x89PNG")
    assert "Paired: 4 seeds" in posthunt("compare a.json a.json").stdout


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--arena table.toml", "--program"),
        ("--robot prime", "cannot hunt"),
        ("--buttons left", "--program"),
        ("--program mine.py --out mine.py --force", "mine.py"),
        ("--program nowhere.py", "nowhere.py"),
    ],
)
def test_bad_input_is_refused_before_any_run(flags, named):
    result = posthunt(f"campaign {flags}")
    assert result.exit_code == 2 and named in result.stderr


def test_why_names_the_source_to_switch_off_with_its_cure_and_within_its_budget(monkeypatch):
    Path("crooked.toml").write_text(
        'extends = "ideal"\nstart_error_deg = 9\nstart_error_mm = 3\nslip_noise_mm = 1'
    )
    seeds, play = [], Campaign.play
    monkeypatch.setattr(Campaign, "play", lambda campaign, seed: seeds.append(seed) or play(campaign, seed))
    told = posthunt(f"campaign --arena table.toml {FLAGS} --runs 3 --jobs 1 --why --out why.json").stdout
    assert " 100 %: set down askew. Square on a wall or a line before line 6." in told and len(seeds) <= 5 * 3
    causes = json.loads(Path("why.json").read_text())["causes"]
    assert [(cause["source"], cause["share_pct"]) for cause in causes] == [("start_error_deg", 100)]


def test_why_names_the_line_of_a_program_that_fails_with_no_errors():
    Path("mine.py").write_text(MISSION.replace("straight(900)", "go_to(800, 0)"))
    summary = json.loads(
        posthunt(f"campaign --arena table.toml {FLAGS} --runs 1 --jobs 1 --why --json").stdout
    )
    assert [(cause["source"], cause["line"]) for cause in summary["causes"]] == [("program", "6")]


@pytest.mark.parametrize(
    ("is_clean", "shares", "words"),
    [
        (lambda off: len(off) > 2, {"start_error_deg": 50, "gyro_scale_error_pct": 50}, "share the blame"),
        (bool, {}, "100 %: cannot tell"),
    ],
    ids=["together", "any change"],
)
def test_why_says_when_no_one_source_is_to_blame(monkeypatch, is_clean, shares, words):
    errors = {"start_error_deg": 9, "gyro_scale_error_pct": 9, "wheel_error_pct": 1, "floor_noise_pct": 1}

    def play(campaign, seed):
        off = [key for key in errors if not getattr(campaign.level, key)]
        end = (sum(errors[key] for key in off), 0, 0)
        return Outcome(seed, None if is_clean(off) else "missed", 1, None, False, 1, 1, end)

    monkeypatch.setattr(Campaign, "play", play)
    campaign = Campaign(load_robot("prime"), Level(**errors))
    why = find_why(campaign, [campaign.play(0)], jobs=1)
    assert {cause["source"]: cause["share_pct"] for cause in why.causes()} == shares
    assert words in "".join(why.in_words())


def test_why_keeps_its_budget_when_a_later_run_is_harder_to_explain(monkeypatch):
    level, seeds = LEVELS["gym"], []

    def play(campaign, seed):
        """Seed 0 fails by its start alone, and seed 1 by all errors together."""
        seeds.append(seed)
        is_clean = seed > 1 or not (campaign.level.start_error_deg or (seed and campaign.level.slip_noise_mm))
        return Outcome(seed, None if is_clean else "missed", 1, None, False, 1, 1)

    monkeypatch.setattr(Campaign, "play", play)
    campaign = Campaign(load_robot("prime"), level)
    why = find_why(campaign, [campaign.play(seed) for seed in range(5)], jobs=1)
    assert len(seeds) <= 5 * 5 and why.tried == 1 and why.causes()[0]["share_pct"] == 100


def test_why_gives_no_cure_for_a_share_that_may_be_chance():
    shares = Counter({"start_error_deg": 94, "floor_noise_pct": 3, "backlash_deg": 3})
    _, askew, rest = Why(failed=100, tried=100, shares=shares).in_words()
    assert "94 %: set down askew" in askew and rest == "   6 %: smaller errors, each under 5 %."


def test_the_spread_holds_nineteen_runs_in_twenty_whichever_way_they_turned():
    ends = [(900, 10 + off_mm, 180 * (-1) ** off_mm) for off_mm in range(-9, 10)] + [(900, -500, 180)]
    spread = spread_of_ends([Outcome(0, None, 1, None, False, 1, 1, end) for end in ends], GOAL)
    assert (spread["y_mm"], spread["spread_95_mm"], spread["spread_95_deg"]) == (9.5, 9.5, 0)
    assert spread["from_goal_95_mm"] == 19
