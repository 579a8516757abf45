"""A whole match: its launches, tasks, points and clock, in `sim`, `campaign` and the log."""

import json
import math
import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from pytest import approx

from posthunt.campaign.runs import Campaign
from posthunt.cli import main
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.runlog.reader import parse_log, read_log
from posthunt.sim.recording import Recording
from posthunt.sim.simulation import Simulation
from posthunt.testing import simulate

TABLE = """\
floor = {length_mm = 1500, width_mm = 900}
launch = [
  {name = "out", x_mm = 200, y_mm = 200},
  {name = "down", x_mm = 900, y_mm = 200, heading_deg = 90, handling_s = 2},
]
box = [{name = "tower", x_mm = 900, y_mm = 600, length_mm = 100, width_mm = 100}]
object = [{name = "crate", x_mm = 400, y_mm = 200, length_mm = 60, width_mm = 60}]
task = [
  {name = "deliver", points = 1, object = "crate", x_mm = 600, y_mm = 200, within_mm = 30},
  {name = "lever", points = 2, x_mm = 900, y_mm = 400, within_mm = 30, motor = "E", motor_deg = 60},
  {name = "visit", points = 4, x_mm = 900, y_mm = 300, within_mm = 30, heading_deg = 90, within_deg = 9},
  {name = "spare", points = 8, avoid = "tower"},
]
"""
BARE = "floor = {length_mm = 900, width_mm = 900}\nstart = {x_mm = 200, y_mm = 200}"
OPENING = """\
from hw.config import Hub, Settings
from lib.rover import Rover
with Rover(Hub, Settings) as robot:
    def out():
        robot.straight(300)
    def down():
        robot.straight(200)
        robot.motor("arm").run_to(70)
"""
MENU = OPENING + '    robot.missions([("out", out), ("down", down)])\n'
IN_A_ROW = OPENING + "    out(); robot.wait_for_button(); down()\n"
EACH_AFTER_A_WAIT = OPENING + "    for go in out, down: robot.wait_for_button(); go()\n"
PLAIN = """\
from pybricks.hubs import PrimeHub
from pybricks.parameters import Button, Direction, Port
from pybricks.pupdevices import Motor
from pybricks.robotics import DriveBase
from pybricks.tools import wait
hub, arm = PrimeHub(), Motor(Port.E)
base = DriveBase(Motor(Port.C, Direction.COUNTERCLOCKWISE), Motor(Port.D), 56, 112)
hub.system.set_stop_button(Button.BLUETOOTH)
def ask():
    while Button.CENTER not in hub.buttons.pressed():
        wait(300)
ask(); base.straight(300)
ask(); print(round(hub.imu.heading())); base.straight(200); arm.run_angle(500, 70)
ask(); print("a third launch")
"""


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("robot.toml").write_text('extends = "prime"\nmotors = {arm = "E"}')


def posthunt(command, program=IN_A_ROW, table=TABLE, level="ideal"):
    Path("mine.py").write_text(program)
    Path("table.toml").write_text(table)
    command, _, flags = command.partition(" ")
    arena = "--arena " * (command == "campaign") + "table.toml"
    line = f"{command} {arena} --robot robot.toml --program mine.py --level {level} {flags}"
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def sim(program=IN_A_ROW, table=TABLE, level="ideal"):
    return json.loads(posthunt("sim --json --log run.phlog", program, table, level).stdout)


@pytest.mark.parametrize("program", [MENU, IN_A_ROW, EACH_AFTER_A_WAIT], ids=["menu", "in a row", "waits"])
def test_a_hand_carries_the_robot_from_launch_to_launch_and_one_log_holds_them_all(program):
    run = sim(program)
    assert (run["clean"], run["points"], run["ended"]) == (True, 15, "finished")
    assert (run["x_mm"], run["y_mm"], run["heading_deg"]) == approx((900, 400, 90), abs=5)
    log = read_log(Path("run.phlog"))
    out, down = log.launches
    assert (out.name, out.time_s, down.name, down.time_s) == (
        "out",
        0,
        "down",
        approx(out.end_s + 2, abs=0.1),
    )
    first, second = (move for move in log.moves if move.name() == "straight")
    assert 0 < first.time_s < 2.5 and down.time_s < second.time_s < down.time_s + 1.5
    assert out.end_s == approx(log.move_end_s(first) + 1, abs=0.4)
    assert max(log.pose_errors_mm()) < 10
    _, crate = log.truth.scenery.things
    assert (crate.x_mm, crate.path[-1][1]) == (400, approx(600, abs=5)) and len(crate.path) > 5
    assert [touch[2:5] for touch in log.truth.touches] == [("crate", "object", "nose")]


@pytest.mark.parametrize(("handling_s", "on_the_hub"), [(40, ["out", "down"]), (70, ["down"])])
def test_a_hubs_own_log_holds_a_match_and_the_simulators_holds_more(handling_s, on_the_hub):
    Path("mine.py").write_text(MENU)
    arena = Arena.model_validate(tomllib.loads(TABLE.replace("handling_s = 2", f"handling_s = {handling_s}")))
    simulation = Simulation(load_robot("robot.toml"), LEVELS["ideal"], 0, arena)
    recording = Recording(simulation)
    result = simulation.run(Path("mine.py"))
    hubs, whole = parse_log(recording.hubs_log(), ""), parse_log(recording.log(result), "")
    assert ([launch.name for launch in hubs.launches], hubs.damaged) == (on_the_hub, False)
    assert hubs.duration_s - hubs.launches[-1].time_s == approx(2, abs=1)
    assert whole.moves[1].time_s - whole.launches[0].end_s == approx(handling_s + 0.5, abs=0.5)
    assert whole.samples[-1].left_ticks == approx(500 / 56 / math.pi * 360, abs=10)


def test_missions_that_buttons_choose_are_launches_with_their_true_times():
    program = MENU.replace("robot.straight(300)", "robot.wait(70000)")
    posthunt("sim --json --log run.phlog --buttons centre,centre", program, BARE)
    slow, short = read_log(Path("run.phlog")).launches
    assert (slow.name, slow.end_s - slow.time_s) == ("out", approx(70, abs=0.3))
    assert (short.name, short.time_s, short.end_s) == (
        "down",
        approx(slow.end_s + 2, abs=1),
        approx(slow.end_s + 3, abs=1),
    )


@pytest.mark.parametrize("robot", ["ev3", "spike", "prime", "xrp"])
def test_a_rover_reads_the_floors_colour_and_then_its_reflection_again(robot):
    Path("robot.toml").write_text(f'extends = "{robot}"')
    colours = ["black", "white", "red", "yellow", "green", "blue"]
    table = BARE + "".join(
        f"\n[[patch]]\nx_mm = {260 + 50 * n}\ny_mm = 200\nlength_mm = 50\nwidth_mm = 90\ncolour = '{colour}'"
        for n, colour in enumerate(colours)
    )
    reading = "    for _ in range(6): print(robot.colour(), robot.reflection_pct() > 60); robot.straight(50)"
    run = sim(OPENING + reading, table, "standard")
    if robot == "xrp":
        assert run["cause"] == "mine.py:9: RuntimeError: the XRP's floor sensors see no colour"
    else:
        expected = [f"{colour} {colour in ('white', 'yellow')}" for colour in colours]
        assert [line for line in run["printed"] if not line.startswith("hub:")] == expected


def test_a_plain_program_asks_by_reading_its_buttons_and_its_gyro_feels_the_hand():
    run = sim(PLAIN)
    assert (run["clean"], run["points"], run["printed"]) == (True, 15, ["90"])
    out, down = run["launches"]
    assert (out["time_s"], down["time_s"], down["end_s"]) == (
        0,
        approx(out["end_s"] + 2, abs=0.4),
        run["duration_s"],
    )
    assert sim(PLAIN.replace("ask(); base.straight(300)", "base.straight(300)"))["points"] == 15


@pytest.mark.parametrize("name", ["main.py", "pybricks_main.py"])
def test_the_example_scores_in_full(name):
    example = Path(__file__).parents[3] / "docs" / "examples" / "match"
    run = simulate(example / name, arena=example / "table.toml", robot=example / "robot.toml")
    assert (run.clean, run.points, len(run.launches)) == (True, 160, 5)


def test_each_launch_has_a_start_error_of_its_own():
    sim(level="hard")
    launches = read_log(Path("run.phlog")).launches
    first, second = ([stood - mark for stood, mark in zip(*each[3:], strict=True)] for each in launches)
    assert all(0 < abs(error) <= 15 for error in first + second) and first != approx(second, abs=0.1)


@pytest.mark.parametrize(
    ("right", "wrong", "task", "line", "words"),
    [
        (
            "straight(300)",
            "straight(350)",
            "deliver",
            "5",
            "crate was left (50|51) mm from its place, where 30 would do",
        ),
        ("straight(300)", "straight(90)", "deliver", "5", "crate was never moved, and lies 200 mm from"),
        ("run_to(70)", "run_to(45)", "lever", "8", "motor E was 1.° from passing 60°"),
        ("straight(200)", "straight(250)", "lever", "8", "the axle was (49|5.) mm from its place"),
        ("run_to(70)", "run_to(70); robot.straight(99)", "spare", "8", "the robot's nose touched tower"),
    ],
)
def test_a_missed_task_is_told_by_how_much_and_with_its_line(right, wrong, task, line, words):
    run = sim(IN_A_ROW.replace(right, wrong))
    (miss,) = run["misses"]
    assert (run["cause"], miss["task"], miss["line"], run["tasks"][task]) == (
        f"missed {task}",
        task,
        line,
        False,
    )
    assert re.match(words, miss["what"])


def test_a_place_counts_only_at_its_heading_and_not_from_a_hand():
    table = TABLE.replace("heading_deg = 90, within", "heading_deg = 70, within").replace(
        "task = [", 'task = [{name = "over", x_mm = 700, y_mm = 200, within_mm = 50},'
    )
    told = posthunt("sim", table=table).stdout
    assert re.search(r"on line 7: the axle was (19|20)\.\d° off its heading, where 9° would do", told)
    assert "Points: 11 of 15, with 29" in told and "Failed: missed over, visit." in told


def test_what_comes_after_the_time_limit_scores_nothing_and_is_late():
    run = sim(table="time_limit_s = 4\n" + TABLE)
    assert (run["cause"], run["points"], run["time_to_spare_s"]) == ("late", 9, approx(4 - run["duration_s"]))
    assert sim(table="time_limit_s = 1\n" + TABLE)["points"] == 8


def test_a_program_that_ends_a_little_after_the_robot_files_limit_is_late():
    Path("robot.toml").write_text('extends = "prime"\ncontest = {time_limit_s = 10}')
    program = IN_A_ROW.replace("out(); robot.wait_for_button(); down()", "robot.wait(12000)")
    result = posthunt("sim", program, BARE)
    assert result.exit_code == 1 and re.search(r"Failed: late by [23]\.\d s", result.stdout)


def test_launches_that_were_never_made_are_told_and_buttons_belong_to_the_table():
    assert "only 1 of the table's 2 launches" in posthunt("sim", OPENING + "    out()").stdout
    refused = posthunt("sim --buttons left")
    assert refused.exit_code == 2 and "leave out --buttons" in refused.stderr


def test_a_campaign_gives_each_tasks_rate_and_the_spread_of_the_points():
    table = TABLE.replace("y_mm = 400, within_mm = 30", "y_mm = 400, within_mm = 10")
    told = posthunt("campaign --runs 4 --jobs 1 --out a.json", table=table, level="hard").stdout
    saved = json.loads(Path("a.json").read_text())
    met = saved["tasks"]["lever"]
    assert 0 < met < 4 and saved["tasks"]["spare"] == 4
    assert saved["mean_points"] == sum(run["points"] for run in saved["results"]) / 4
    assert f"{met} of 4 met lever. With --seed" in told
    assert f"on average ({saved['clean']} × 15, " in told


def test_ctrl_c_reports_the_runs_that_had_finished(monkeypatch):
    def play_until_the_third(campaign, seed, play=Campaign.play):
        if seed == 2:
            raise KeyboardInterrupt
        return play(campaign, seed)

    monkeypatch.setattr(Campaign, "play", play_until_the_third)
    result = posthunt("campaign --jobs 1 --json --out a.json")
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["runs"], summary["clean"], summary["interrupted"]) == (1, 2, 2, True)
    assert "Stopped after 2 of 100" in result.stderr and json.loads(Path("a.json").read_text()) == summary
