"""The API for a team's own program, and the examples that use it."""

import json
import math
import re
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.bench import STANDARD, Bench
from posthunt.checks.operator import words_on
from posthunt.cli import main
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

DOCS = Path(__file__).resolve().parents[2] / "docs"
EXAMPLES = sorted((DOCS / "examples").glob("*.py"))
IDEAL = LEVELS["ideal"]
IMPORTS = "from hw.config import Hub, Settings\nfrom lib.rover import Rover\n"
HEADER = IMPORTS + "with Rover(Hub, Settings) as robot:\n"


@pytest.fixture(params=["ev3", "spike"])
def robot(request):
    return load_robot(request.param)


@pytest.fixture
def program(tmp_path):
    def write(body):
        path = tmp_path / "mine.py"
        path.write_text(HEADER + textwrap.indent(body, "    "))
        return path

    return write


def with_only(robot, *sensors, level=STANDARD, posts=()):
    simulation = Simulation(robot, level, 0, Arena(post=list(posts)))
    for port, part in list(simulation.world.wiring.items()):
        if not part.endswith("motor") and part not in sensors:
            simulation.world.unplug(port)
    return simulation


def after_start(simulation, delay_ms, action):
    world = simulation.world

    def operator():
        world.press()
        world.at(world.now_ms + delay_ms, action)

    simulation.operator = operator


def shown(simulation):
    return [" ".join(text.split()) for _, text in simulation.world.displays]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_runs_in_the_simulator_and_builds(robot, example, tmp_path):
    flags = ["--program", str(example), "--robot", robot.extends, "--json"]
    ran = CliRunner().invoke(main, ["sim", "--empty", *flags])
    assert ran.exit_code == 0, ran.output
    built = CliRunner().invoke(main, ["build", "--out", str(tmp_path / "build"), *flags])
    assert built.exit_code == 0, built.output
    assert not [path for path in json.loads(built.stdout)["modules"] if path.startswith("modes")]


def test_the_demo_is_flashed_and_runs_on_real_micropython(spike_hub, monkeypatch):
    monkeypatch.setattr("posthunt.commands.flash.LISTEN_AFTER_RESTART_S", 0)
    flags = ["--robot", "spike", "--port", spike_hub.port, "--program", str(DOCS / "examples/spin_180.py")]
    flashed = CliRunner().invoke(main, ["flash", *flags])
    assert flashed.exit_code == 0, flashed.output
    spike_hub.wait_for(lambda: "ready  " in spike_hub.events("display"))
    assert not spike_hub.events("motor A")
    spike_hub.press("centre")
    spike_hub.wait_for(lambda: "done" in spike_hub.events("display")[-1])
    assert int(spike_hub.events("display")[-1].split()[0]) >= 180
    assert spike_hub.events("motor A") == spike_hub.events("motor B") == [-30, 0]  # A is mirrored


def test_the_demo_spins_at_30_percent_until_the_heading_passes_180(robot):
    simulation = with_only(robot)
    left, right = simulation.world.wheels.values()
    driven = []

    def note():
        if left.duty_pct or right.duty_pct:
            driven.append((left.duty_pct, right.duty_pct, simulation.robot.pose.now()[2]))

    simulation.world.every(1, 1, note)
    result = simulation.run(DOCS / "examples/spin_180.py")
    assert result.clean
    assert {duties[:2] for duties in driven} == {(30, -30)}
    assert 177 < driven[-1][2] <= 181  # a tick later
    assert 180 < result.samples[-1].true[2] < 200


@pytest.mark.parametrize(
    ("example", "corners"),
    [("square.py", [(500, 0), (500, 500), (0, 500)]), ("route.py", [(500, 300), (1000, -300), (1500, 0)])],
)
def test_an_example_visits_its_corners_and_comes_home_with_no_sensors(robot, example, corners):
    result = with_only(robot, level=IDEAL).run(DOCS / "examples" / example)
    assert result.clean and not result.fault
    for corner in corners:
        assert min(math.dist(sample.true[:2], corner) for sample in result.samples) < 30
    assert math.hypot(*result.samples[-1].true[:2]) < 40


def test_the_sonar_example_stops_short_with_no_other_sensor(robot):
    simulation = with_only(robot, "front_sonar", posts=[Post(number=1, x_mm=1200, y_mm=0, facing_deg=0)])
    result = simulation.run(DOCS / "examples/stop_short.py")
    told_mm = int(re.fullmatch(r"post at (\d+) mm done", words_on(simulation.world))[1])
    assert 180 < told_mm < 320
    assert told_mm == pytest.approx(1200 - 75 - 40 - result.samples[-1].true[0], abs=30)


def test_nothing_moves_before_the_button(robot, program):
    simulation = with_only(robot)
    simulation.operator = lambda: None
    simulation.is_over = lambda: simulation.world.now_ms > 4000
    simulation.run(program("robot.straight(100)"))
    assert simulation.world.judge.moving_ms == 0
    assert "ready" in shown(simulation)


def test_the_simulator_presses_the_button_again_when_asked(robot, program):
    simulation = with_only(robot)
    simulation.run(program("robot.show(robot.wait_for_button())"))
    assert words_on(simulation.world) == "centre done"


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("pass", "done"),
        ("1 // 0", "Stopped: ZeroDivisionError"),
        ("raise SystemExit", "Stopped: SystemExit"),
        ("raise KeyboardInterrupt('sent')", "Stopped: KeyboardInterrupt"),
        ("robot.sonar_mm()", "Stopped: no front sonar on"),
        ("robot.straight(1000, power_pct=150)", "power_pct should be a number from 20 to 100, not 150"),
    ],
)
def test_however_it_ends_the_motors_stop_and_the_cause_is_shown(robot, program, ending, cause):
    simulation = with_only(robot)
    world = simulation.world
    duties = []
    show = world.show
    world.show = lambda text: (duties.append([wheel.duty_pct for wheel in world.wheels.values()]), show(text))
    after_start(simulation, 4000, world.press)  # dismisses the cause
    result = simulation.run(program(f"robot.set_duties(40, 40)\nrobot.wait(300)\n{ending}"))
    assert cause in words_on(world)
    assert duties[-1] == [0, 0] and result.at_rest
    assert result.samples[-1].true[0] > 50
    assert world.now_ms < 9000


def test_a_cause_stays_on_the_display_for_30_s_but_ctrl_c_does_not_wait(program):
    robot = load_robot("ev3")
    assert with_only(robot).run(program("1 // 0")).simulated_ms > 30_000
    assert with_only(robot).run(program("raise KeyboardInterrupt('sent')")).simulated_ms < 3000


@pytest.mark.parametrize(
    "body", ["robot.straight(3000)", "robot.set_duties(40, 40)\nwhile True: robot.pose()"]
)
def test_a_button_stops_the_program(robot, program, body):
    simulation = with_only(robot)
    after_start(simulation, 1000, simulation.world.press)
    simulation.is_over = lambda: simulation.world.now_ms > 5000
    result = simulation.run(program(body))
    assert words_on(simulation.world) == "Stopped: button pressed"
    assert result.at_rest and 100 < result.samples[-1].true[0] < 400


@pytest.mark.parametrize("call", ["straight(400)", "set_duties(50, 50)", "pose()", "wait_for_button()"])
@pytest.mark.parametrize(
    "opening", ["robot = Rover(Hub, Settings)", "with Rover(Hub, Settings) as robot: pass"]
)
def test_outside_its_with_block_the_robot_says_so_and_stays_put(robot, tmp_path, opening, call):
    path = tmp_path / "mine.py"
    path.write_text(f"{IMPORTS}{opening}\nrobot.{call}\n")
    simulation = with_only(robot)
    assert "mine.py:4: RuntimeError: use the robot only inside" in simulation.run(path).fault
    assert words_on(simulation.world).startswith("Stopped: use the robot only inside")
    assert simulation.world.judge.moving_ms == 0


def test_a_robot_file_with_only_the_motors_will_do(robot, program):
    bare = robot.changed("ports", front_sonar="", left_sonar="", floor="", ir="")
    simulation = Simulation(bare, IDEAL, 0, Arena())
    result = simulation.run(program("robot.go_to(300, 300)\nrobot.on_line()"))
    assert result.samples[-1].true[:2] == pytest.approx((300, 300), abs=6)
    assert words_on(simulation.world) == "Stopped: no floor"


def test_a_missing_motor_is_named(robot, program):
    simulation = with_only(robot)
    simulation.world.unplug(robot.ports.right_motor)
    simulation.run(program("robot.straight(100)"))
    assert words_on(simulation.world) == f"Stopped: no right motor on {robot.ports.right_motor}"


def test_a_move_goes_on_after_a_loose_cable(robot, program):
    simulation = with_only(robot)
    after_start(simulation, 800, lambda: simulation.world.unplug(robot.ports.left_motor, 500))
    result = simulation.run(program("robot.show(robot.straight(600))"))
    assert f"Cable? left motor on {robot.ports.left_motor}" in shown(simulation)
    assert words_on(simulation.world) == "done done"
    assert 570 < result.samples[-1].true[0] < 660  # it cannot count what that wheel coasted meanwhile


def test_a_bumper_may_be_absent(program):
    simulation = with_only(load_robot("ev3-bumper"))
    assert not simulation.run(program("robot.straight(100)")).fault


def test_reset_declares_the_pose_and_go_to_uses_it(robot):
    bench = Bench(robot, IDEAL, 0)
    rover = bench.rover
    rover.straight(200)
    rover.reset(1000, 1000, 90)
    assert (*rover.pose(), rover.distance_mm()) == pytest.approx((1000, 1000, 90, 0), abs=0.5)  # a tick
    assert rover.go_to(700, 1000) == "done"  # which is 300 mm to its right
    assert rover.pose() == pytest.approx((700, 1000, 180), abs=4)
    assert bench.pose() == pytest.approx((200, 300, 90), abs=5)
    assert rover.distance_mm() == pytest.approx(300, abs=4)
    rover.reset_distance()
    assert abs(rover.distance_mm()) < 0.5 and rover.pose()[0] == pytest.approx(700, abs=4)


@pytest.mark.parametrize("place", [(2000, 40), (-300, 1), (-300, -1), (7, 7), (0, 0), (2, -2)])
def test_go_to_ends_where_it_was_told_by_its_own_reckoning(robot, place):
    rover = Bench(robot, STANDARD, 1).rover
    assert rover.go_to(*place) == "done"
    assert math.dist(rover.pose()[:2], place) < 6
    assert abs(rover.heading_deg()) < 185


def test_go_to_gives_up_at_the_leg_that_meets_a_post(robot):
    bench = Bench(robot, STANDARD, 0, [Post(number=1, x_mm=300, y_mm=500, facing_deg=0)])
    assert bench.rover.go_to(0, 0, via=[(300, 0), (300, 1000)]) == "contact"
    assert bench.pose()[:2] == pytest.approx((300, 335), abs=30)


def test_go_to_times_out_if_the_robot_crawls():
    patient = load_robot("ev3").changed("speeds", stall_ms=1000, contact_load_pct=100)  # or it is contact
    bench = Bench(patient, IDEAL, 0)
    for wheel in bench.world.wheels.values():
        wheel.speed_per_pct /= 16
    assert bench.rover.go_to(3000, 0) == "timed_out"
    assert bench.world.now_ms < 32_000  # three times what the move should take, and a little


def test_sensors_read_the_world(robot):
    posts = [
        Post(number=3, x_mm=615, y_mm=0, facing_deg=180),
        Post(number=1, x_mm=0, y_mm=-815, facing_deg=0),
    ]
    bench = Bench(robot, IDEAL, 0, posts)
    rover = bench.rover
    assert (rover.sonar_mm(), rover.sonar_mm("left")) == (500, 700)
    assert (rover.numbers_ahead(), rover.on_line()) == ([3], False)
    bench.world.chassis.place(3950, 0, 0)
    rover.wait(300)
    assert (rover.sonar_mm(), rover.numbers_ahead(), rover.on_line()) == (None, [], True)


def test_the_robot_stands_still_while_a_sensor_warms_up_and_then_drives_on(robot):
    bench = Bench(robot, IDEAL, 0)
    bench.rover.set_duties(30, 30)
    assert not bench.rover.on_line()
    assert bench.world.chassis.x_mm < 5
    assert [wheel.duty_pct for wheel in bench.world.wheels.values()] == [30, 30]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda rover: rover.straight(math.nan), "distance_mm"),
        (lambda rover: rover.straight("400"), "distance_mm"),
        (lambda rover: rover.straight(100, 5), "power_pct"),
        (lambda rover: rover.straight(100, near_mm=3000), "near_mm"),
        (lambda rover: rover.go_to(100, 100, via=(300, 0)), "via"),
        (lambda rover: rover.reset(heading_deg=None), "heading_deg"),
        (lambda rover: rover.confirm_dark(5), "number"),
        (lambda rover: rover.wait(-1), "duration_ms"),
        (lambda rover: rover.turn(1e9), "angle_deg"),
        (lambda rover: rover.circle(-300), "radius_mm"),
        (lambda rover: rover.circle(50_000, 3600), "radius_mm"),
        (lambda rover: rover.go_to(0, math.inf, via=[(100, 0)]), "y_mm"),
        (lambda rover: rover.set_duties(30, 101), "right_pct"),
        (lambda rover: rover.sonar_mm("right"), "side"),
        (lambda rover: rover.turn_to("north"), "heading_deg"),
        (lambda rover: rover.go_to(100, 0, heading_deg=math.nan), "heading_deg"),
        (lambda rover: rover.correct(y_mm="70"), "y_mm"),
        (lambda rover: rover.straight(100, speed_mm_s=-100), "speed_mm_s"),
        (lambda rover: rover.turn(90, timeout_ms=-1), "timeout_ms"),
        (lambda rover: rover.straight(100, until=rover.on_line()), "until"),
        (lambda rover: rover.follow_line(100, "middle"), "edge"),
        (lambda rover: rover.reflection_pct("left"), "name"),
        (lambda rover: rover.missions([("crane", None)]), "missions"),
        (lambda rover: rover.missions([]), "missions"),
    ],
)
def test_a_bad_argument_is_named_before_anything_moves(call, named):
    bench = Bench(load_robot("ev3"), IDEAL, 0)
    with pytest.raises(ValueError, match=f"^{named} should be"):
        call(bench.rover)
    assert bench.world.judge.moving_ms == 0


def test_the_docs_list_every_call():
    rover = Bench(load_robot("ev3"), IDEAL, 0).rover
    documented = set(re.findall(r"^\| `(\w+)\(", (DOCS / "api.md").read_text(encoding="utf-8"), re.MULTILINE))
    assert documented == {name for name in dir(rover) if not name.startswith("_")}
