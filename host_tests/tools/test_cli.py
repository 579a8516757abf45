"""`init`, `sim` and `campaign` as scripts see them: JSON keys, exit statuses and one-line errors."""

import errno
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.campaign.runs import Outcome, summarise
from posthunt.cli import main
from posthunt.inputs.robot_file import BUILT_IN, load_robot

ONE_POST = "[[post]]\nnumber = 1\nx_mm = 1800\ny_mm = 0\nfacing_deg = 180\n"
HURRIED = 'extends = "ev3"\n[contest]\ntime_limit_s = 10\n'  # too short for four posts


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("one.toml").write_text(ONE_POST)
    Path("hurried.toml").write_text(HURRIED)
    Path("single.toml").write_text('extends = "ev3"\n[contest]\norder = [1]\n')


def posthunt(arguments):
    return CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)


@pytest.mark.parametrize("name", BUILT_IN)
def test_init_writes_a_file_that_loads_as_the_same_robot(name):
    assert posthunt(f"init --robot {name}").exit_code == 0
    assert load_robot("robot.toml") == load_robot(name)


def test_init_explains_every_setting():
    posthunt("init")
    lines = Path("robot.toml").read_text(encoding="utf-8").splitlines()
    comments = {line.split(" = ")[0]: lines[index - 1] for index, line in enumerate(lines) if " = " in line}
    for table in load_robot("ev3").tables().values():
        for key, field in type(table).model_fields.items():
            assert comments[key].startswith(f"# {field.description}")
    assert comments["tread_mm"].endswith("From 50 to 400.")


def test_init_never_overwrites():
    result = posthunt("init hurried.toml")
    assert (result.exit_code, Path("hurried.toml").read_text()) == (2, HURRIED)
    assert "hurried.toml: already exists" in result.stderr


def test_init_suggests_a_command_that_can_be_pasted():
    assert shlex.split(posthunt("init 'our robot.toml'").stdout)[-2:] == ["--robot", "our robot.toml"]


def test_a_clean_run_exits_0_with_the_promised_keys():
    result = posthunt("sim one.toml --level ideal --json")
    run = json.loads(result.stdout)
    assert (result.exit_code, run["clean"], run["taken"], run["fouls"]) == (0, True, [1], 0)
    assert 1 < run["time_s"] < 60
    assert run["modes"] == ["standby", "search_ahead", "approach", "identify", "capture", "finished"]
    assert not Path("run.png").exists()


def test_a_run_that_is_not_clean_exits_1():
    result = posthunt("sim --robot hurried.toml --json")
    assert (result.exit_code, json.loads(result.stdout)["clean"]) == (1, False)


def test_sim_tells_the_story_and_saves_a_picture():
    result = posthunt("sim one.toml --level ideal")
    words = " ".join(result.stdout.split())
    assert "0.1 s search_ahead pressed" in words
    assert "took post 1" in words
    assert "Clean" in words
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")


def test_the_strategy_is_the_flags_or_else_the_robot_files():
    Path("planner.toml").write_text(HURRIED + 'strategy = "planner"')

    def plays_classic(flags):
        return "search_ahead" in json.loads(posthunt(f"sim --json {flags}").stdout)["modes"]

    assert not plays_classic("--robot planner.toml")
    assert not plays_classic("--robot hurried.toml --strategy planner")
    assert plays_classic("--robot planner.toml --strategy classic")


def test_the_same_seed_gives_the_same_run_in_another_process():
    arguments = "sim one.toml --robot spike --level hard --json --seed "
    other = subprocess.run(
        [sys.executable, "-m", "posthunt", *(arguments + "5").split()], capture_output=True
    )
    here = json.loads(posthunt(arguments + "5").stdout)
    assert json.loads(other.stdout) == here != json.loads(posthunt(arguments + "6").stdout)


def test_a_clean_campaign_exits_0_and_agrees_with_sim():
    flags = "--robot single.toml --level ideal --json"
    result = posthunt(f"campaign --runs 1 --first-seed 7 --jobs 1 {flags}")
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["runs"], summary["clean"], summary["failed_seeds"]) == (0, 1, 1, [])
    assert summary["median_time_s"] == round(
        json.loads(posthunt(f"sim --seed 7 {flags}").stdout)["time_s"], 1
    )
    assert summary["times_real_time"] > 0


@pytest.mark.parametrize(("runs", "interval"), [(1, None), (5, None), (6, [1, 6]), (20, [6, 15])])
def test_the_median_has_an_interval_only_when_its_ranks_can_give_95_pct(runs, interval):
    outcomes = [Outcome(seed, None, seed + 1, 1, False, 1, 1) for seed in range(runs)]
    assert summarise(outcomes)["median_interval_s"] == interval


def test_a_short_campaign_says_that_it_has_no_interval():
    text = posthunt("campaign --runs 1 --jobs 1 --robot single.toml --level ideal").stdout
    assert "s (too few runs for an interval)" in text


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_campaign_with_failures_exits_1_and_lists_their_seeds(jobs):
    result = posthunt(f"campaign --runs 2 --first-seed 40 --jobs {jobs} --robot hurried.toml --json")
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["clean"], summary["failed_seeds"]) == (1, 0, [40, 41])
    assert summary["median_time_s"] is None


def test_a_campaign_groups_failures_by_cause_for_people():
    text = posthunt("campaign --runs 2 --jobs 1 --robot hurried.toml").stdout
    assert "classic on ev3 at standard, seeds 0 to 1" in text
    assert "2 × posts left: time up: --seed 0, 1" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("sim nowhere.toml", "nowhere.toml: No such file"),
        ("sim --robot ev4", "ev3, ev3-bumper, spike"),
        ("sim --level easy", "ideal, standard, hard"),
        ("sim --strategy fastest", "--strategy"),
        ("sim --seed -1", "--seed"),
        ("sim --program nowhere.py", "nowhere.py"),
        ("campaign --runs 0", "--runs"),
        ("campaign --runs 100001", "--runs"),
        ("campaign --jobs 0", "--jobs"),
        ("init nowhere/robot.toml", "nowhere/robot.toml"),
        ("init one.toml/robot.toml", "one.toml/robot.toml"),
        ("init .", "is a directory"),
        ("sim --picture nowhere/run.png", "nowhere/run.png"),
        ("sim --picture run.doc", "run.doc: a picture's name should end in .png"),
        ("sim hurried.toml", "--robot or --level"),
        ("sim mine.py", "--program"),
    ],
)
def test_bad_input_exits_2_before_any_work_is_done(arguments, words):
    result = posthunt(arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (OSError(errno.EACCES, "Permission denied", "robot.toml"), 2, "robot.toml: Permission denied"),
        (OSError(errno.ENOSPC, "No space left on device"), 1, "No space left on device"),
    ],
)
def test_a_file_that_cannot_be_written_gives_no_traceback(monkeypatch, error, status, line):
    def refuse(*_args, **_keywords):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", refuse)
        result = posthunt("init")
    assert (result.exit_code, result.stderr) == (status, f"Error: {line}\n")


@pytest.mark.parametrize("arguments", ["--log one.toml", "--robot hurried.toml --report hurried.toml"])
def test_an_output_never_replaces_an_arena_or_a_robot_file(arguments):
    assert posthunt(f"sim {arguments}").exit_code == 2
    assert (Path("one.toml").read_text(), Path("hurried.toml").read_text()) == (ONE_POST, HURRIED)


@pytest.mark.parametrize("command", ["track", "calibrate"])
def test_a_run_log_given_as_an_encoder_log_is_told_how_to_export(command):
    result = posthunt(f"{command} {shlex.quote(str(Path(__file__).parent / 'runlog' / 'hub-v1.phlog'))}")
    assert result.exit_code == 2
    assert "posthunt report --csv" in result.stderr


def test_an_arena_too_small_for_random_posts_is_bad_input():
    Path("tiny.toml").write_text(HURRIED + "arena_length_mm = 1500\narena_width_mm = 1500")
    result = posthunt("campaign --runs 1 --jobs 2 --robot tiny.toml")
    assert result.exit_code == 2
    assert "arena_length_mm" in result.stderr
