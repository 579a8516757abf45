"""`campaign --program`: how often a mission works, and where it goes wrong."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.campaign.missions import spread_of_ends, where_failures_begin
from posthunt.campaign.runs import Outcome
from posthunt.cli import main
from posthunt.inputs.arena import Goal
from posthunt.sim.recording import PlayedMove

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


def test_each_seeds_result_is_that_of_sim_and_the_long_straight_is_blamed():
    result = posthunt(f"campaign --arena table.toml {FLAGS} --runs 10 --jobs 1 --json")
    summary = json.loads(result.stdout)
    assert result.exit_code == 1 and 3 <= summary["clean"] < 10 and not Path("campaign.png").exists()
    assert summary["failures"] == {"missed the goal": summary["failed_seeds"]}
    assert [(row["line"], row["call"]) for row in summary["failures_begin"]] == [("6", "straight(900)")]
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


def run(seed, offsets_mm, outcomes=("done",) * 3):
    """Three moves along x, each of which ends that far to the right."""
    moves = [
        PlayedMove(0, 0, str(line), f"move({line})", (None,) * 3, outcome, (0, 0, 0), (300 * line, off_mm, 0))
        for line, (off_mm, outcome) in enumerate(zip(offsets_mm, outcomes, strict=True), 1)
    ]
    cause = None if GOAL.holds(*moves[-1].true) else "missed the goal"
    return Outcome(seed, cause, 1, None, False, 1, 1, moves[-1].true, moves)


@pytest.mark.parametrize(
    ("offsets_mm", "outcomes", "line"),
    [
        ((0, 20, 20), ("done",) * 3, "2"),
        ((90, 0, 20), ("done",) * 3, "3"),  # it had recovered
        ((30, 30, 30), ("done",) * 3, "2"),  # clean runs are that far off after the first move too
        ((90, 90, 90), ("done", "done", "contact"), "3"),
        ((0, 0, 90), ("timed_out", "done", "done"), "1"),
    ],
)
def test_a_failure_begins_where_it_left_the_clean_runs_for_good(offsets_mm, outcomes, line):
    clean = [run(seed, (off_mm, 0, 0)) for seed, off_mm in enumerate((-40, 0, 40))]
    found = where_failures_begin([*clean, run(9, offsets_mm, outcomes)], GOAL)
    assert found == [{"line": line, "call": f"move({line})", "seeds": [9]}]


def test_runs_that_all_miss_alike_blame_no_move_but_one_that_never_got_there():
    assert where_failures_begin([run(seed, (0, 0, 90)) for seed in range(4)], GOAL) == []
    blocked = [run(seed, (0, 0, 90), ("done", "contact", "done")) for seed in range(4)]
    assert [row["line"] for row in where_failures_begin(blocked, GOAL)] == ["2"]


def test_the_spread_holds_nineteen_runs_in_twenty_whichever_way_they_turned():
    ends = [(900, 10 + off_mm, 180 * (-1) ** off_mm) for off_mm in range(-9, 10)] + [(900, -500, 180)]
    spread = spread_of_ends([run(0, (0, 0, 0))._replace(end=end) for end in ends], GOAL)
    assert (spread["y_mm"], spread["spread_95_mm"], spread["spread_95_deg"]) == (9.5, 9.5, 0)
    assert spread["from_goal_95_mm"] == 19
