"""No run starts on a battery that cannot drive it."""

import pytest

from posthunt.build.firmware import firmware_root
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation


@pytest.mark.parametrize(
    ("robot", "battery_v", "cause"),
    [("xrp", 0, "power switch off"), ("xrp", 3.8, "battery flat"), ("ev3", 5.1, "battery flat")],
)
def test_a_program_names_the_cause_and_does_not_move(robot, battery_v, cause):
    simulation = Simulation(load_robot(robot), LEVELS["ideal"], 0, Arena())
    world = simulation.world
    world.chassis.battery_v = battery_v
    assert not simulation.run(firmware_root() / "docs/examples/square.py").clean
    assert cause in world.displays[-1][1] and world.chassis.pose() == (0, 0, 0)


def test_the_hunt_starts_once_the_switch_is_on(stage):
    scene = stage(robot="xrp")
    chassis = scene.world.chassis
    chassis.battery_v = 0
    scene.press()
    scene.wait(1000)
    assert "power switch off" in scene.world.displays[-1][1] and chassis.pose() == (0, 0, 0)
    chassis.battery_v = 4.2
    for _ in range(2):
        scene.press()
        scene.wait(1500)
    assert chassis.pose() != (0, 0, 0)
