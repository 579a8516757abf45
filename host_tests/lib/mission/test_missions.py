"""The menu of missions, and the first release's example mission."""

import json
import textwrap

import pytest
from click.testing import CliRunner

from benchmarks.motions import EXAMPLE, ROWS
from playback.player import Player
from playback.tape import record
from posthunt.build.firmware import firmware_root
from posthunt.cli import main
from posthunt.inputs.arena import Arena, load_arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

HEADER = (
    "from hw.config import Hub, Settings\nfrom lib.rover import Rover\nwith Rover(Hub, Settings) as robot:\n"
)
MENU = """
def near():
    robot.go_to(100, 0)

def far():
    robot.motor("arm").run_to(700, wait=False, speed_deg_s=100)
    robot.straight(2000)

def broken():
    1 // 0

robot.missions([("near", near), ("far", far), ("broken", broken)])
"""
ROBOT_FILE = str(EXAMPLE / "robot.toml")
ROVER = (firmware_root() / "lib/rover.py").read_text(encoding="utf-8")


@pytest.fixture
def program(tmp_path):
    def write(body):
        path = tmp_path / "mine.py"
        path.write_text(HEADER + textwrap.indent(body, "    "))
        return path

    return write


def run(*arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments), "--robot", ROBOT_FILE, "--json"])
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def test_each_mission_starts_from_a_pose_of_zero_and_the_menu_moves_on_and_wraps(program):
    ran = run("sim", "--empty", "--program", program(MENU), "--buttons", "centre,left,left,right,centre")
    assert (ran["x_mm"], ran["ended"]) == (pytest.approx(200, abs=10), "finished")


def test_an_error_in_a_mission_ends_the_program(program):
    assert (
        run("sim", "--empty", "--program", program(MENU), "--buttons", "left,centre", status=1)["ended"]
        == "error"
    )


def test_a_button_stops_a_mission_and_its_arm_and_the_menu_comes_back(program):
    simulation = Simulation(load_robot(ROBOT_FILE), LEVELS["standard"], 0, Arena())
    simulation.attend(("right", "centre"))
    world, pressed = simulation.world, []

    def press_on_the_way():
        if world.chassis.x_mm > 200 and not pressed:
            pressed.append(world.now_ms)
            world.press("left")

    world.every(20, 20, press_on_the_way)
    result = simulation.run(program(MENU))
    assert not result.fault and result.at_rest and 200 < world.chassis.x_mm < 240
    assert world.motors["arm"].angle_deg < 150
    assert "far" in world.display and world.displays[-1][0] > pressed[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_example_reaches_its_dock_in_a_hall(seed):
    assert ROWS["example"].error(load_robot("prime"), LEVELS["gym"], seed) <= 15


def test_real_micropython_drives_the_example_as_cpython_does(micropython, tmp_path):
    robot = load_robot(ROBOT_FILE)
    tape = record(robot, 0, arena=load_arena(EXAMPLE / "table.toml", robot), program=EXAMPLE / "mission.py")
    assert tape.result.clean
    playback = Player(micropython, tape, tmp_path).play()
    assert (playback.difference, playback.fault) == ("", "")
    assert playback.played == len(tape.entries)


def test_a_program_that_uses_every_call_fits_prime(program, tmp_path):
    calls = [line.split()[1].partition("(")[0] for line in ROVER.splitlines() if line.startswith("    def ")]
    body = "".join(f"robot.{call}()\n" for call in calls if not call.startswith("_"))
    everything = run("build", "--out", tmp_path / "all", "--program", program(body))
    least = run("build", "--out", tmp_path / "least", "--program", program("robot.straight(100)"))
    assert least["bytes"] < everything["bytes"] < everything["limit_bytes"]
