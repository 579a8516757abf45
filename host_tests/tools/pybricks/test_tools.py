"""The commands, given a team's own Pybricks program and no set-up."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from pytest import approx

from posthunt.cli import main
from posthunt.inputs.robot_file import load_robot
from posthunt.runlog.reader import read_log
from posthunt.testing import campaign, simulate

ROBOT = """
from pybricks.parameters import Direction, Port
from pybricks.pupdevices import ColorSensor, Motor
from pybricks.robotics import DriveBase

class Robot:
    def __init__(self):
        self.arm = Motor(Port.A)
        wheels = Motor(Port.F, gears=[12, 24]), Motor(Port.E, Direction.COUNTERCLOCKWISE, [12, 24])
        self.base = DriveBase(*wheels, 62.4, 8 * 18)

    def go(self, mm, speed=200):
        self.base.settings(speed)
        self.base.straight(mm)

    def lift(self):
        self.arm.run_angle(500, 90)

def spin(robot, deg):
    robot.base.turn(deg)
"""
MISSION = """
from pybricks.parameters import Port
from pybricks.pupdevices import ColorSensor
from robot import spin

def run(robot, scale=1):
    robot.go(200 * scale)
    robot.lift()
    spin(robot, 90)
    ColorSensor(Port.B)
"""
MENU = """
from pybricks.tools import hub_menu
if hub_menu(1, 2) == 1:
    from missions.crane import run
    from robot import Robot
    run(Robot())
"""


def command(*words, status=0):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture
def team(save):
    save(ROBOT, "robot.py"), save(MISSION, "missions/crane.py")
    return save(MENU)


def moves(program):
    command("sim", "--json", "--program", program, "--level", "ideal", "--log", "run.phlog")
    return read_log(Path("run.phlog")).moves


def test_sim_says_what_it_assumed_even_of_what_is_opened_late(team):
    said = command("sim", "--json", "--program", team, "--report", "run.html")
    assert "wheels of 62.4 mm on F and E, 144 mm apart; attachments on A; a colour sensor on B" in said
    run = json.loads(next(line for line in said.splitlines() if line.startswith("{")))
    assert (run["x_mm"], run["heading_deg"]) == approx((200, 90), abs=10)
    assert "missions/crane.py:6" in Path("run.html").read_text()


def test_init_writes_that_down(team):
    command("init", "robot.toml", "--from", team)
    robot = load_robot("robot.toml")
    assert (robot.hub, robot.drive.ticks_per_turn, robot.drive.right_reversed) == ("prime", 720, True)
    assert "Assumed" not in command("sim", "--json", "--program", team, "--robot", "robot.toml")


def test_an_arm_that_is_homed_before_there_is_a_drive_base_is_not_taken_for_a_wheel(team, save):
    homing = "self.arm = Motor(Port.A); self.fork = Motor(Port.C); self.arm.run_until_stalled(200)"
    save(ROBOT.replace("self.arm = Motor(Port.A)", homing), "robot.py")
    assert "on F and E, 144 mm apart; attachments on A, C" in command("init", "--from", team)


def test_init_refuses_a_program_that_declares_nothing(save):
    assert "declares no robot" in command("init", "--from", save("print(1)", "other.py"), status=2)


def test_a_port_that_the_robot_file_leaves_empty_raises_as_on_a_hub(play):
    assert play("", robot="prime").fault.endswith(
        "[Errno 19] A sensor or motor is not connected to the specified port: A"
    )


def test_each_move_has_the_missions_line_and_not_the_wrappers(team):
    assert [(move.line, move.call, move.goal, move.outcome) for move in moves(team)] == [
        ("missions/crane.py:6", "straight(200)", (200, 0, 0), "done"),
        ("missions/crane.py:7", "A.run_angle(500, 90)", (None, None, None), "done"),
        ("missions/crane.py:8", "turn(90)", approx((200, 0, 90), abs=1), "done"),
    ]


def test_moves_that_overlap_or_repeat_are_told_one_at_a_time(save):
    text = """
        base.straight(300, wait=False)
        Motor(Port.C).run_angle(500, 90)
        base.stop()
        for lap in range(50):
            base.drive(100, lap); wait(10)
        base.brake(); wait(300)
        """
    assert [(move.line, move.name(), move.outcome) for move in moves(save(text))] == [
        ("5", "straight", "moving"),
        ("6", "C.run_angle", "moving"),
        ("5", "straight", "stopped"),
        ("9", "drive", "done"),
        ("10", "wait", "done"),
    ]


def test_a_campaign_names_the_move_that_never_returned(save):
    table = "time_limit_s = 10\n[floor]\nlength_mm = 900\nwidth_mm = 900\n[start]\nx_mm = 400\ny_mm = 400\n"
    table += '[[motor]]\nname = "C"\nmost_deg = 50'
    played = campaign(
        save("base.turn(5)\nMotor(Port.C).run_angle(500, 90)"), arena=save(table, "t.toml"), runs=2
    )
    (first,) = played.failures_begin
    assert (first["line"], first["call"], first["seeds"]) == ("6", "C.run_angle(500, 90)", [0, 1])


def test_build_sends_it_as_it_is_to_the_hub_that_it_names(team):
    assert "for prime" in command("build", "--program", team, "--out", "sent")
    sent = {path.relative_to("sent"): path.read_text() for path in Path("sent").rglob("*.py")}
    assert sent == {Path(name): Path(name).read_text() for name in (team, "robot.py", "missions/crane.py")}


@pytest.mark.parametrize("name", ["drive_base.py", "rover.py"])
def test_the_pages_route_is_that_of_its_examples_and_reaches_the_goal(name):
    docs = Path(__file__).parents[3] / "docs"
    page, folder = (docs / "pybricks.md").read_text(encoding="utf-8"), docs / "examples" / "pybricks"
    assert (folder / "table.toml").read_text() in page
    assert all(f"`{line.strip()}`" in page for line in (folder / name).read_text().splitlines()[-6:])
    assert simulate(folder / name, arena=folder / "table.toml", robot="prime", level="ideal").clean
