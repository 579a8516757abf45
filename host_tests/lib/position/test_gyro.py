"""The gyro on each simulated hub, under a team's program. Its maths is in test_heading.py."""

import math

import pytest

from benchmarks.bench import Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

PORTS = {"ev3": {"left_sonar": "", "gyro": "S2"}, "spike": {"gyro": "HUB"}, "prime": {}, "xrp": {}}
ROUTE = "robot.go_to(900, -600, via=[(900, 0)])"
every_hub = pytest.mark.parametrize("hub", PORTS)


@pytest.fixture
def play(tmp_path):
    def play(hub, event=None, call=ROUTE, level=LEVELS["standard"], arena=None, drift_deg_s=0, **ports):
        """`event` befalls the world once the robot is 300 mm down its first side."""
        simulation = Simulation(
            load_robot(hub).changed("ports", **PORTS[hub] | ports), level, 1, arena or Arena()
        )
        world = simulation.world
        world.gyro.drift(drift_deg_s)
        pending = [event] if event else []

        def watch():
            if pending and world.chassis.pose()[0] > 300:
                pending.pop()(world)

        world.every(0, 10, watch)
        program = tmp_path / "route.py"
        program.write_text(
            "from hw.config import Hub, Settings\nfrom lib.rover import Rover\n"
            f"with Rover(Hub, Settings) as robot:\n    robot.show({call})\n"
        )
        assert not simulation.run(program).fault
        assert not pending
        return simulation

    return play


def heading_error_deg(simulation):
    world = simulation.world
    return abs(simulation.robot.pose.now()[2] - world.chassis.pose()[2] + world.truth.start[2])


def miss_mm(simulation):
    return math.dist(simulation.world.chassis.pose()[:2], (900, -600))


@every_hub
def test_a_robot_twisted_by_a_knock_knows_its_heading_and_still_arrives(play, hub):
    simulation = play(hub, lambda world: world.knock(30))
    assert simulation.robot.steers_by_gyro()
    assert heading_error_deg(simulation) < 3
    assert miss_mm(simulation) < 40


def test_without_a_gyro_that_knock_loses_it_and_none_of_the_code_is_loaded(play):
    simulation = play("xrp", lambda world: world.knock(30), gyro="")
    assert miss_mm(simulation) > 300
    assert "lib.position.odometry" in simulation.firmware.modules
    assert not {"lib.position.gyro", "lib.position.heading"} & set(simulation.firmware.modules)


@every_hub
def test_a_frozen_gyro_is_named_and_the_route_goes_on(play, hub):
    simulation = play(hub, lambda world: world.gyro.freeze())
    assert "gyro frozen" in " ".join(simulation.world.display.split())
    assert miss_mm(simulation) < 80


@pytest.mark.parametrize(
    ("hub", "event", "fault"),
    [
        ("spike", lambda world: world.gyro.jump(40), "gyro jumped"),
        ("prime", lambda world: world.gyro.drift(5), "gyro drifts"),
        ("ev3", lambda world: world.unplug("S2"), "no gyro on S2"),
    ],
)
def test_other_faults_are_named_and_the_heading_is_the_wheels_again(play, hub, event, fault):
    simulation = play(hub, event, "robot.go_to(900, -600, via=[(1600, 0)])")  # a drift takes 3 s to show
    assert simulation.robot.gyro_fault() == fault
    assert math.dist(simulation.robot.pose.now()[:2], (900, -600)) < 15
    assert heading_error_deg(simulation) < 5


@pytest.mark.parametrize("drift_deg_s", [3, -0.7])
def test_an_ev3_gyro_that_drifts_from_power_on_is_named_and_never_steers(play, drift_deg_s):
    simulation = play("ev3", call="robot.straight(300)", drift_deg_s=drift_deg_s)
    assert "gyro drifts" in " ".join(simulation.world.display.split())
    assert simulation.robot.odometry.twist_mdeg == 0


@every_hub
def test_the_bias_is_learnt_before_the_start(play, hub):
    biased = LEVELS["ideal"].changed(gyro_bias_deg_s=2, gyro_noise_deg_s=0.05)
    simulation = play(hub, call="robot.wait(2000) or robot.straight(500)", level=biased)
    assert abs(simulation.world.truth.gyro.bias_deg_s) > 0.5
    assert simulation.robot.steers_by_gyro()
    assert heading_error_deg(simulation) < 0.7


@pytest.mark.parametrize(("gyro", "outcome"), [("HUB", "contact"), ("", "done")])
def test_wheels_that_spin_while_the_body_is_pinned_are_contact(play, gyro, outcome):
    slippery = LEVELS["standard"].changed(grip_duty_pct=15)
    floor = {"length_mm": 1000, "width_mm": 200, "edge": "wall"}  # too narrow to turn in
    lane = Arena.model_validate({"floor": floor, "start": {"x_mm": 500, "y_mm": 100}})
    simulation = play("prime", call="robot.turn(360)", level=slippery, arena=lane, gyro=gyro)
    assert simulation.world.display.split()[0] == outcome
    assert (heading_error_deg(simulation) < 3) == bool(gyro)


def test_slip_that_is_over_is_no_contact_for_the_next_move():
    bench = Bench(load_robot("prime"), LEVELS["standard"], 0)
    bench.robot.gyro.heading.slipping = True  # as a move left it, up to a glance ago
    bench.robot.gyro.heading.judge = lambda *_: None
    assert bench.rover.straight(50) == "done"


def test_tyres_that_slip_in_turn_after_turn_are_not_taken_for_a_gyro_that_drifts():
    prime = load_robot("prime")
    aside_mm = prime.body.width_mm / 2 + 55
    lane = [{"x_mm": 0, "y_mm": way * aside_mm, "length_mm": 600, "width_mm": 100} for way in (-1, 1)]
    bench = Bench(prime, LEVELS["standard"].changed(grip_duty_pct=25), 1, table=Arena(box=lane))
    assert {bench.rover.turn(90) for _ in range(15)} == {"contact"}
    assert bench.robot.gyro_fault() == ""
    assert bench.rover.heading_deg() == pytest.approx(bench.pose()[2], abs=2)
