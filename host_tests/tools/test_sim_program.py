"""What `sim --program` tells a student about their own program."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.cli import main
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

OPENING = (
    "from hw.config import Hub, Settings\nfrom lib.rover import Rover\nwith Rover(Hub, Settings) as robot:\n"
)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sim(lines, *flags):
    Path("mine.py").write_text(OPENING + "".join(f"    {line}\n" for line in lines))
    return CliRunner().invoke(main, ["sim", "--program", "mine.py", *flags], catch_exceptions=False)


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_each_screen_is_told_once_and_whole(robot):
    told = sim(["robot.show('x', 1)", "robot.show('y', 2)", "robot.wait(500)"], "--robot", robot).stdout
    screens = [line.partition("display: ")[2] for line in told.splitlines() if "display: " in line]
    assert screens == ["ready", "x 1", "y 2", "y 2 done"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["robot.straight(50)"], None),
        (["robot.straight(-600)"], "left the arena in the program"),
        (["robot.set_duties(30, -30)", "robot.wait(400_000)"], "cut off at mine.py:5"),
    ],
)
def test_the_cause_is_never_the_posts_that_it_did_not_hunt(lines, cause):
    Path("hurried.toml").write_text('extends = "ev3"\n[contest]\ntime_limit_s = 10\n')
    result = sim(lines, "--json", "--robot", "hurried.toml")
    run = json.loads(result.stdout)
    assert (result.exit_code, run["clean"], run["cause"]) == (1 if cause else 0, not cause, cause)


def test_an_error_that_is_still_on_the_display_when_time_runs_out_is_a_failure():
    Path("hurried.toml").write_text('extends = "ev3"\n[contest]\ntime_limit_s = 10\n')
    result = sim(["robot.turn(90)", "1 / 0"], "--robot", "hurried.toml")
    assert result.exit_code == 1
    assert "Failed: mine.py:5: ZeroDivisionError" in result.stdout


def test_an_error_in_a_module_beside_the_program_names_that_modules_line():
    Path("moves.py").write_text("def spin(robot):\n    robot.turn('left')\n")
    run = json.loads(sim(["from moves import spin", "spin(robot)"], "--json").stdout)
    assert run["fault"].startswith("moves.py:2: ValueError")


def hurried(lines, *flags):
    Path("hurried.toml").write_text('extends = "spike"\n[contest]\ntime_limit_s = 10\n')
    result = sim(lines, "--json", "--empty", "--robot", "hurried.toml", *flags)
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize(
    ("lines", "status", "ended", "cause"),
    [
        (["robot.wait(500)"], 0, "finished", None),
        (["raise SystemExit"], 0, "exit", None),
        (["raise SystemExit(1)"], 1, "exit", "gave up at mine.py:4, with exit(1)"),
        (["import sys", "sys.exit('no arm')"], 1, "exit", "gave up at mine.py:5, with exit('no arm')"),
        (["[][0]"], 1, "error", "mine.py:4: IndexError: list index out of range"),
        (["robot.wait(400_000)", "robot.straight(-5000)"], 1, "cut off", "cut off at mine.py:4"),
        (["while True:", " try: robot.wait(90)", " except: pass"], 1, "cut off", "cut off at mine.py:5"),
    ],
)
def test_how_a_program_ended_decides_its_status(lines, status, ended, cause):
    exit_code, run = hurried(lines)
    assert (exit_code, run["ended"], run["cause"]) == (status, ended, cause)


@pytest.mark.parametrize("level", ["ideal", "standard"])
def test_a_loop_that_never_calls_the_robot_is_cut_off_with_its_line(level):
    exit_code, run = hurried(["robot.wait(10)", "while True: '{}'.format(1)"], "--level", level)
    assert (exit_code, run["cause"], run["duration_s"]) == (
        1,
        "cut off at mine.py:5",
        pytest.approx(20, abs=0.2),
    )


def test_ctrl_c_ends_a_program_that_catches_everything(monkeypatch):
    def interrupt(*_args):
        raise KeyboardInterrupt

    monkeypatch.setattr("posthunt.sim.world.chassis.Chassis.step", interrupt)
    result = sim(["while True:", " try: robot.turn(90)", " except: pass"], "--robot", "spike", "--json")
    assert "Aborted" in result.stderr and not result.stdout


def test_json_has_the_true_end_and_the_duration():
    _, run = hurried(["robot.wait(3000)", "robot.turn(90)", "robot.straight(200)"], "--level", "ideal")
    assert (run["x_mm"], run["y_mm"], run["heading_deg"]) == pytest.approx((0, 200, 90), abs=6)
    assert 4 < run["duration_s"] < 7


@pytest.mark.parametrize(
    ("distance_mm", "verdict"), [(300, "Reached the goal in"), (250, "missed the goal by 5")]
)
def test_a_program_must_end_at_its_tables_goal(distance_mm, verdict):
    Path("table.toml").write_text(
        "floor = {length_mm = 1500, width_mm = 900}\nstart = {x_mm = 200, y_mm = 300}\n"
        "goal = {x_mm = 502, y_mm = 300, within_mm = 15}"
    )
    result = sim([f"robot.straight({distance_mm})"], "table.toml", "--level", "ideal")
    assert verdict in result.stdout and result.exit_code == (distance_mm != 300)


def test_buttons_answer_the_waits_in_order_and_then_centre_does():
    result = sim(["print([robot.wait_for_button() for _ in range(3)])"], "--buttons", "Right, left", "--json")
    assert "['right', 'left', 'centre']" in result.stderr


def test_buttons_that_are_unknown_or_never_asked_for_are_named():
    refused = sim(["pass"], "--buttons", "right,up")
    assert refused.exit_code == 2 and "'up'" in refused.stderr
    assert "never waited for these --buttons: left" in sim(["pass"], "--buttons", "left", "--json").stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import uselect; uselect.poll()", "poll is not simulated"),
        ("import numpy", "mine.py: line 4: no module numpy in Pybricks"),
        ("from lib.control.drive import anything", "the name lib.control.drive is taken"),
        ("from lib.helper import fail; fail()", "helper.py:1: ZeroDivisionError"),
    ],
)
def test_an_import_works_or_says_why_not(line, words):
    Path("lib").mkdir()
    Path("lib/helper.py").write_text("def fail(): 1 / 0")
    if "lib.control.drive" in line:
        Path("lib/control").mkdir()
        Path("lib/control/drive.py").write_text("")
    assert words in sim([line], "--json").output


def test_a_new_origin_moves_the_numbers_and_not_the_path():
    Path("mine.py").write_text(
        OPENING + "    robot.wait(300); robot.reset(1000, 500, 90); robot.straight(400)"
    )
    result = Simulation(load_robot("ev3"), LEVELS["ideal"], 0, Arena()).run(Path("mine.py"))
    assert result.samples[-1].believed == pytest.approx((1000, 900, 90), abs=6)
    for believed, sample in zip(result.believed_path(), result.samples, strict=True):
        assert believed == pytest.approx(sample.true, abs=12)


@pytest.mark.parametrize(
    "content",
    [b"return 1", b"x = 1" + b" + 1" * 3000, b"\xff\xfe", b"#" * 3_000_000],
    ids=lambda c: repr(c[:8]),
)
def test_a_program_that_cannot_be_read_gets_one_line(content):
    Path("bad.py").write_bytes(content)
    result = CliRunner().invoke(main, ["sim", "--program", "bad.py"], catch_exceptions=False)
    assert result.exit_code and result.stderr.count("\n") == 1 and "bad.py" in result.stderr


@pytest.mark.parametrize("robot", ["ev3", "xrp"])
@pytest.mark.parametrize(
    ("buttons", "played"), [("", "a"), ("right,centre", "b"), ("centre,right,centre", "ac")]
)
def test_a_menu_is_played_by_the_buttons_and_left_when_they_are_used_up(robot, buttons, played):
    lines = ["robot.missions([(n, lambda n=n: (print('played', n), robot.straight(50))) for n in 'abc'])"]
    result = sim(lines, "--json", "--empty", "--robot", robot, "--buttons", buttons)
    run = json.loads(result.stdout)
    assert "".join(line[-1] for line in result.stderr.splitlines() if "played" in line) == played
    assert (run["clean"], run["ended"], run["x_mm"]) == (
        True,
        "finished",
        pytest.approx(50 * len(played), abs=12),
    )
