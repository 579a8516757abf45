"""Faults of driving that users of similar software report."""

import pytest

from benchmarks.bench import FLAT_BATTERY, STANDARD, Bench
from posthunt.checks.wiring import play_wiring
from posthunt.inputs.arena import Arena
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

pytestmark = pytest.mark.parametrize("robot", [load_robot("ev3"), load_robot("spike")], ids=["ev3", "spike"])


@pytest.mark.parametrize("level", [STANDARD, FLAT_BATTERY], ids=["charged", "flat"])
@pytest.mark.parametrize("angle_deg", [10, -10, 360])
def test_turns_finish_with_friction_at_25_percent(robot, level, angle_deg):
    for seed in range(2):
        bench = Bench(robot, level.model_copy(update={"friction_duty_pct": 25}), seed)
        start_deg = bench.pose()[2]
        assert bench.rover.turn(angle_deg) == "done"
        assert bench.pose()[2] - start_deg == pytest.approx(angle_deg, abs=5)


@pytest.mark.parametrize("angle_deg", [10, 360])
def test_a_turn_that_friction_prevents_ends_and_says_so(robot, angle_deg):
    bench = Bench(robot, STANDARD.model_copy(update={"friction_duty_pct": 60}), 0)
    began_ms = bench.world.now_ms
    assert bench.rover.turn(angle_deg) in ("contact", "timed_out")
    assert bench.world.now_ms - began_ms < 3000


def turns_seen(simulation):
    return [(finding.found, finding.passed) for finding in play_wiring(simulation) if "turns" in finding.what]


def test_the_wiring_check_shows_up_swapped_motors(robot):
    simulation = Simulation(robot, STANDARD, 0, Arena())
    simulation.world.wiring |= {robot.ports.left_motor: "right_motor", robot.ports.right_motor: "left_motor"}
    way = "backward" if robot.drive.left_reversed != robot.drive.right_reversed else "forward"
    assert turns_seen(simulation) == [(f"right wheel {way}", False), (f"left wheel {way}", False)]


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_wiring_check_shows_up_a_reversed_motor(robot, side):
    simulation = Simulation(robot, STANDARD, 0, Arena())
    simulation.world.mirrored[f"{side}_motor"] ^= True
    assert turns_seen(simulation) == [
        (f"{each} wheel backward", False) if each == side else (f"{each} wheel forward", True)
        for each in ("left", "right")
    ]


@pytest.mark.parametrize("motor", ["left_motor", "right_motor"])
@pytest.mark.parametrize("after_ms", [0, 500])
@pytest.mark.parametrize(
    ("motion", "args"),
    [("straight", [1000]), ("straight", [-1000, 100]), ("turn", [360]), ("circle", [255, 360])],
)
def test_either_wheel_caught_alone_is_contact(robot, motor, after_ms, motion, args):
    bench = Bench(robot, STANDARD, 0)
    world = bench.world
    caught_ms = world.now_ms + after_ms
    world.at(caught_ms, lambda: setattr(world.wheels[motor], "blocked", True))
    assert getattr(bench.rover, motion)(*args) == "contact"
    assert world.now_ms - caught_ms < 900  # the wait for the other wheel to stop included


@pytest.mark.parametrize("volts", [5.5, 6.5, 9.5])
def test_no_contact_is_reported_on_a_free_floor_at_any_battery_level(robot, volts):
    """Below the first of these, the robot does not start."""
    level = STANDARD.model_copy(update={"lowest_battery_v": volts, "highest_battery_v": volts})
    rover = Bench(robot, level, round(10 * volts)).rover
    outcomes = [
        *(rover.straight(mm, power_pct) for power_pct in (20, 48, 100) for mm in (150, -150, 5)),
        *(rover.turn(angle_deg) for angle_deg in (3, -10, 180)),
        rover.circle(66, 90),  # the inner wheel all but stands still
        rover.circle(255, -90, 100),
    ]
    assert set(outcomes) == {"done"}


def test_turns_are_the_same_at_6_5_v(robot):
    """test_motions.py holds every motion to its bound with a flat battery too."""
    turned_deg = []
    for volts in (6.5, 8.2):
        bench = Bench(robot, STANDARD.changed(lowest_battery_v=volts, highest_battery_v=volts), 0)
        assert bench.rover.turn(180) == "done"
        turned_deg.append(bench.pose()[2])
    assert turned_deg[0] == pytest.approx(turned_deg[1], abs=2)
