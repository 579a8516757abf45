"""A stop holds until the next start, and a program may start more than once."""

import textwrap

import pytest

from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot, robot_from
from posthunt.sim.simulation import Simulation

IMPORTS = "from hw.config import Hub, Settings\nfrom lib.rover import Rover\n"
WITH = "with Rover(Hub, Settings) as robot:\n"
STUBBORN = """
arm = robot.motor("arm")
arm.run_by(3000, wait=False, speed_deg_s=100)
for _ in range(3):
    try:
        {move}
    except BaseException:
        pass
    try:
        arm.run_by(90)
    except BaseException:
        pass
"""
MOVES = ["robot.straight(500)", "robot.set_duties(40, 40); robot.wait(3000)"]


def play(tmp_path, source, hub="ev3", meddle=None):
    """`meddle(world)` is called once the robot has driven 50 mm."""
    robot = robot_from({"extends": hub, "motors": {"arm": "E" if hub == "prime" else "A"}}, "the test")
    simulation = Simulation(robot, LEVELS["ideal"], 0, Arena())
    world, meddled = simulation.world, []

    def watch():
        if meddle and world.chassis.x_mm > 50 and not meddled:
            meddled.append(True)
            meddle(world)

    world.every(4, 4, watch)
    simulation.attend()
    (tmp_path / "mine.py").write_text(IMPORTS + source)
    return simulation.run(tmp_path / "mine.py"), world


def within(body):
    return WITH + textwrap.indent(body, "    ")


def press(world):
    world.press("left")


def interrupt(world):
    raise KeyboardInterrupt("sent")


def pull_a_motor(world):
    world.unplug(world.robot.ports.left_motor, 4000)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize(
    ("stop", "cause"), [(press, "button pressed"), (interrupt, "Keyboard"), (pull_a_motor, "no left motor")]
)
def test_a_stop_holds_whatever_the_program_catches(tmp_path, move, stop, cause):
    result, world = play(tmp_path, within(STUBBORN.format(move=move)), meddle=stop)
    assert result.at_rest and world.chassis.x_mm < 110 and world.motors["arm"].angle_deg < 80
    assert "Stopped:" in world.display and cause in world.display


def test_a_press_that_the_program_waits_for_is_a_start(tmp_path):
    body = (
        "try:\n    robot.straight(500)\nexcept Exception:\n    robot.wait_for_button()\nrobot.go_to(300, 0)"
    )
    result, world = play(tmp_path, within(body), meddle=press)
    assert result.clean and world.chassis.x_mm == pytest.approx(300, abs=5)


@pytest.mark.parametrize("hub", ["spike", "prime", "ev3"])
def test_a_press_in_the_very_frame_that_says_ready_is_a_start(tmp_path, hub):
    simulation = Simulation(load_robot(hub), LEVELS["ideal"], 0, Arena())
    world, pressed = simulation.world, []

    def press_once_ready():
        if "ready" in world.display and not pressed:
            pressed.append(True)
            world.press()

    simulation.operator = lambda: None
    world.every(1, 1, press_once_ready)
    (tmp_path / "mine.py").write_text(IMPORTS + within("robot.straight(100)"))
    assert simulation.run(tmp_path / "mine.py").clean and world.chassis.x_mm == pytest.approx(100, abs=5)


@pytest.mark.parametrize("hub", ["prime", "ev3"])
def test_a_program_may_open_the_robot_twice(tmp_path, hub):
    result, world = play(tmp_path, 2 * within("robot.straight(100)\n"), hub)
    assert result.clean and world.chassis.x_mm == pytest.approx(200, abs=5)


def test_a_move_that_follows_a_spin_is_measured_from_the_pose_that_the_program_saw(tmp_path):
    body = """
robot.set_duties(70, -70)
robot.wait(500)
seen_deg = robot.heading_deg()
for _ in range(400):
    pass
robot.turn(90)
assert abs(robot.heading_deg() - seen_deg - 90) < 2, robot.heading_deg() - seen_deg
"""
    (tmp_path / "mine.py").write_text(IMPORTS + within(body))
    result = Simulation(load_robot("spike"), LEVELS["standard"], 0, Arena()).run(tmp_path / "mine.py")
    assert result.fault == ""


@pytest.mark.parametrize(
    ("ending", "ended", "fault"),
    [
        ("    raise SystemExit(1)", "exit", ""),
        ("    1 / 0", "error", "mine.py:6: ZeroDivisionError"),
        ("    1 / 0\nprint()", "error", "mine.py:6: ZeroDivisionError"),
        ("raise SystemExit(1)", "exit", ""),
        ("robot.turn(90)", "error", "mine.py:6: RuntimeError"),
        ('if robot:\n\traise ValueError("""a\nb""")', "error", "mine.py:7: ValueError: a\nb"),
        ("print()", "finished", ""),
    ],
)
def test_however_a_program_ends_it_waits_once_for_its_log_to_be_fetched(tmp_path, ending, ended, fault):
    (tmp_path / "mine.py").write_text(f"{IMPORTS}\n{within('robot.straight(100)')}\n{ending}")
    simulation = Simulation(load_robot("ev3"), LEVELS["ideal"], 0, Arena())
    simulation.attend()
    pressed_ms, press = [], simulation.world.press
    simulation.world.press = lambda *button: (pressed_ms.append(simulation.world.now_ms), press(*button))
    result = simulation.run(tmp_path / "mine.py")
    assert result.ended == ended and fault in result.fault
    assert len(pressed_ms) == 1  # after the start, the simulator presses only when the program waits


def test_a_programs_time_has_none_of_the_gyros_wait_in_it(tmp_path):
    assert play(tmp_path, within("pass"), "prime")[0].duration_s < 0.3
