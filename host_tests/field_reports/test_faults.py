"""Loose cables and dying programs: the motors stop, and the cause is shown."""

import math

import pytest

from host_tests.scenes import post
from modes.classic import CLASSIC
from modes.planner import PLANNER

POSTS = post(1, 2600, 900), post(2, 2800, -900)
MOTORS_AND_SENSORS = ("left_motor", "right_motor", "front_sonar", "left_sonar", "floor")
# The receivers on `spike` are two plain pins, which read as darkness when they are unplugged.
CABLES = [(robot, part) for robot in ("ev3", "spike") for part in MOTORS_AND_SENSORS]
CABLES += [("ev3", "ir"), ("ev3-bumper", "touch")]
MODES = [(program.name, mode) for program in (CLASSIC, PLANNER) for mode in program.modes]

both_hubs = pytest.mark.parametrize("robot", ["ev3", "spike"])
errors = pytest.mark.parametrize(
    "error", [ZeroDivisionError("oops"), KeyboardInterrupt("sent by a test")], ids=["exception", "Ctrl-C"]
)


def at_speed(stage, robot):
    """On its way to the centre."""
    scene = stage(*POSTS, robot=robot).start()
    assert scene.until(lambda: scene.pose[0] > 500)
    return scene


def notice_ms(scene):
    """An EV3 itself takes 300 ms to miss a device, and its seeker is not read in every frame."""
    return 60 if scene.simulation.spec.extends == "spike" else 500


def pull(scene, part, duration_ms):
    """Pulls a cable, checks that the robot stops and names it, and returns that name."""
    port = getattr(scene.ports, part)
    name = f"{part.replace('_', ' ')} on {port}"
    scene.world.unplug(port, duration_ms)
    assert scene.until(lambda: not scene.powered and name in scene.display, notice_ms(scene))
    return name


@pytest.mark.parametrize("duration_ms", [550, 1950])
@pytest.mark.parametrize(("robot", "part"), CABLES)
def test_the_run_goes_on_if_a_loose_cable_is_back_within_2_s(stage, robot, part, duration_ms):
    scene = at_speed(stage, robot)
    pull(scene, part, duration_ms)
    assert not scene.until(lambda: scene.powered, duration_ms - notice_ms(scene))
    assert scene.until(lambda: scene.powered, 3000)  # an EV3's sensor blocks while it starts again
    scene.wait(100)
    assert "Cable" not in scene.display
    assert scene.until(lambda: scene.mode == "scan_in_place", 15_000)
    if "motor" not in part:  # nobody counts how far an unplugged one coasts, which can turn the robot round
        assert math.dist(scene.pose[:2], (1800, 0)) < 60


@pytest.mark.parametrize(("robot", "part"), CABLES)
def test_the_run_ends_with_the_port_named_if_it_is_not(stage, robot, part):
    scene = at_speed(stage, robot)
    name = pull(scene, part, 2800)
    assert not scene.until(lambda: scene.powered, 5000)
    assert scene.mode == "finished"
    assert scene.display.startswith(f"Fault: no {name}")


@both_hubs
def test_a_second_cable_pulled_while_the_first_is_out_is_named_too(stage, robot):
    scene = at_speed(stage, robot)
    pull(scene, "floor", 1000)
    scene.world.unplug(scene.ports.left_motor)
    assert not scene.until(lambda: scene.powered, 5000)
    assert scene.display.startswith(f"Fault: no left motor on {scene.ports.left_motor}")


@both_hubs
def test_a_robot_with_a_cable_out_does_not_start_until_it_is_back(stage, robot):
    scene = stage(*POSTS, robot=robot)
    scene.world.unplug(scene.ports.front_sonar, 7000)
    scene.wait(2500)
    scene.press()
    scene.press()
    assert not scene.until(lambda: scene.powered, 2500)
    assert f"no front sonar on {scene.ports.front_sonar}" in scene.display
    scene.wait(2000)
    scene.press()
    scene.start()
    assert scene.until(lambda: scene.pose[0] > 100, 3000)


def assert_stopped_by(scene, error):
    frame_ends_ms = scene.world.now_ms + scene.robot.hub.hunt_frame_ms + 16
    assert scene.until(lambda: not scene.powered, 40)
    is_shown = scene.until(lambda: type(error).__name__ in scene.display, frame_ends_ms - scene.world.now_ms)
    assert is_shown, scene.display
    if isinstance(error, KeyboardInterrupt):
        scene.wait(3000)
        assert scene.result, "Ctrl-C must end the program, or nothing can be flashed over it"
        assert not scene.powered
    else:
        assert not scene.until(lambda: scene.powered, 300)
        assert "oops" in scene.display.replace(" ", "")  # the screen breaks long words


@both_hubs
@errors
@pytest.mark.parametrize(("strategy", "mode"), MODES)
def test_an_error_in_any_mode_stops_the_motors_and_is_shown(stage, robot, strategy, mode, error):
    scene = stage(*POSTS, robot=robot, strategy=strategy).start()
    scene.aim_at(POSTS[0], read=True)
    modes = scene.run.program.modes
    real = modes[mode]
    powered = []

    def failing(robot, run):
        modes[mode] = real
        for _ in zip(range(5), real(robot, run), strict=False):
            yield None
        robot.drive.set_duties(60, 60)  # the worst moment, in every mode
        yield None
        powered.append(scene.powered)
        raise error

    modes[mode] = failing
    scene.enter(mode)
    scene.until(lambda: powered, 1000)
    assert powered == [True]
    assert_stopped_by(scene, error)
    assert isinstance(error, KeyboardInterrupt) or f"{mode}: ZeroDivisionError" in scene.display


@both_hubs
@errors
@pytest.mark.parametrize("times", [1, math.inf], ids=["once", "on every tick"])
def test_an_error_in_the_timer_stops_the_motors_and_is_shown(stage, capsys, robot, error, times):
    scene = at_speed(stage, robot)
    raised = []

    def failing(ticks):
        if len(raised) < times:
            raised.append(error)
            raise error
        return ticks

    scene.feed("left_motor", failing)
    assert scene.until(lambda: raised, 8)
    assert_stopped_by(scene, error)
    assert "Uncaught" not in capsys.readouterr().err


def test_the_timer_brakes_by_itself_while_the_main_loop_is_busy(stage):
    scene = at_speed(stage, "spike")
    scene.runner.recorder.step = lambda: scene.world.advance(5000)
    scene.wait(100)
    assert scene.powered
    scene.feed("left_motor", lambda ticks: ticks // 0)
    assert scene.until(lambda: not scene.powered, 12)


@both_hubs
def test_ctrl_c_while_waiting_for_a_cable_is_not_swallowed(stage, robot):
    scene = at_speed(stage, robot)
    pull(scene, "floor", None)
    error = KeyboardInterrupt("sent by a test")

    def interrupt(_ticks):
        raise error

    scene.feed("left_motor", interrupt)
    assert_stopped_by(scene, error)


@both_hubs
@pytest.mark.parametrize("strategy", ["classic", "planner"])
def test_a_robot_that_is_jammed_says_so_and_spares_its_motors(stage, robot, strategy):
    scene = stage(*POSTS, robot=robot, strategy=strategy).start()
    scene.hold_wheels()
    assert scene.until(lambda: "stuck" in scene.display, 10_000)
    assert not scene.powered


@pytest.mark.parametrize("after_a_run", [False, True])
def test_the_display_comes_back_after_a_loose_cable_at_rest(stage, after_a_run):
    scene = stage(*POSTS)
    if after_a_run:
        scene.start().wait(500)
        scene.press()
    shown = scene.display
    scene.world.unplug(scene.ports.floor, 500)
    assert scene.until(lambda: "Cable?" in scene.display, 400)
    assert scene.until(lambda: scene.display == shown, 3000)
