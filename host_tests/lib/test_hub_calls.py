"""The hub's battery, speaker and light, and what a program makes of them."""

import pytest
from pytest import approx

from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

HEADER = (
    "from hw.config import Hub, Settings\nfrom lib.rover import Rover\nwith Rover(Hub, Settings) as robot:\n"
)


@pytest.fixture
def play(tmp_path):
    def play(hub, *lines, prepare=lambda simulation: None):
        (tmp_path / "mine.py").write_text(HEADER + "".join(f"    {line}\n" for line in lines))
        simulation = Simulation(load_robot(hub), LEVELS["ideal"], 0, Arena())
        prepare(simulation)
        return simulation.run(tmp_path / "mine.py"), simulation

    return play


def colour_of_the_light(hub, simulation):
    if hub == "spike":
        return simulation.console.lights
    if hub == "xrp":
        lit = tuple(map(bool, simulation.console.lights))
        return {(0, 0, 0): "off", (1, 0, 0): "red", (1, 1, 0): "yellow", (0, 0, 1): "blue"}.get(lit)
    return str(simulation.world.pybricks.light).removeprefix("Color.").lower().replace("none", "off")


@pytest.mark.parametrize("hub", PROFILES)
def test_beep_and_light_return_at_once_and_the_battery_is_read(play, hub, capsys):
    seen = []

    def watch(simulation):
        simulation.firmware.builtins["look"] = lambda: seen.append(colour_of_the_light(hub, simulation))

    result, simulation = play(
        hub,
        "began_ms = robot.clock_ms()",
        "robot.beep()",
        "for colour in 'red', 'yellow', None, 'blue', 'black':",
        "    robot.light(colour); look()",
        "print(robot.clock_ms() - began_ms, robot.battery_mv())",
        "robot.wait(300)",
        prepare=watch,
    )
    took_ms, battery_mv = map(int, capsys.readouterr().out.split())
    assert result.clean and took_ms <= 12 and battery_mv == approx(load_robot(hub).drive.nominal_mv, abs=2)
    assert seen == ["red", "yellow", "off", "blue", "off"]
    if hub in ("ev3", "prime"):
        (began_ms, hz, _), (ended_ms, silence_hz, _) = simulation.world.pybricks.beeps
        assert hz > silence_hz == 0 and ended_ms - began_ms == approx(100, abs=8)
    else:
        assert len(simulation.console.beeps) == (hub == "spike")


def test_a_colour_that_there_is_not_is_named(play):
    assert "colour should be black or white" in play("xrp", "robot.light('Pink')")[1].world.displays[-1][1]


def test_prime_stops_and_names_a_floor_sensor_that_is_unplugged_on_the_way_to_a_line(play):
    def pull_the_cable(simulation):
        simulation.firmware.builtins["pull"] = lambda: simulation.world.unplug("B")

    lines = "robot.on_line(); pull()", "robot.straight(1500, until=robot.on_line)"
    world = play("prime", *lines, prepare=pull_the_cable)[1].world
    assert "no floor on B" in world.displays[-1][1] and world.chassis.x_mm < 150


@pytest.mark.parametrize(
    ("robot", "battery_v", "cause"),
    [("xrp", 0, "power switch off"), ("xrp", 3.8, "battery flat"), ("ev3", 5.1, "battery flat")],
)
def test_a_program_names_the_cause_and_does_not_move(play, robot, battery_v, cause):
    def drain(simulation):
        simulation.world.chassis.battery_v = battery_v

    result, simulation = play(robot, "robot.straight(500)", prepare=drain)
    world = simulation.world
    assert not result.clean and cause in world.displays[-1][1] and world.chassis.pose() == (0, 0, 0)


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
