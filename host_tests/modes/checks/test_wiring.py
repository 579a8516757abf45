"""The wiring check, through the buttons. Swapped and reversed motors are in field_reports/test_driving.py."""

import re

import pytest

from posthunt.checks.operator import choose, operate, pause, press, wait_for, words_on
from posthunt.checks.wiring import play_wiring
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

IDEAL = LEVELS["ideal"]
both_hubs = pytest.mark.parametrize("hub", ["ev3", "spike"])


def simulate(hub, *posts, level=IDEAL):
    return Simulation(load_robot(hub), level, 0, Arena(post=list(posts)))


def found(simulation):
    return {finding.what: finding.found for finding in play_wiring(simulation)}


def sensor_pages(simulation, *changes):
    """The page of live values at first, and after each change."""
    world = simulation.world
    pages = []

    def script():
        yield from choose(world, "wiring")
        yield from wait_for(world, " V")
        yield from press(world)
        for change in (lambda: None, *changes):
            change()
            yield from pause(world, 800)
            pages.append(words_on(world).removesuffix(" next: wheels turn"))

    operate(simulation, script())
    assert world.judge.moving_ms == 0
    return pages


@pytest.mark.parametrize("hub", ["ev3", "ev3-bumper", "spike"])
def test_a_sound_robot_passes(hub):
    findings = play_wiring(simulate(hub, level=LEVELS["standard"]))
    assert len(findings) == 5 and all(finding.passed for finding in findings)
    assert re.match(r"checked ports ok \d\.\d V left \d+ deg right \d+ deg", findings[-1].found)


@pytest.mark.parametrize("hub", ["prime", "xrp"])
def test_a_gyro_is_tried_against_the_wheels(hub):
    findings = play_wiring(simulate(hub))
    assert all(finding.passed for finding in findings)
    assert "gyro ok" in findings[-1].found


@pytest.mark.parametrize(
    ("scale", "verdict"), [(-1, "gyro reversed: check gyro_up"), (0, "gyro felt no turn")]
)
def test_a_gyro_that_is_upside_down_or_feels_nothing_is_named(scale, verdict):
    simulation = simulate("prime")
    gyro = simulation.world.gyro
    sound = gyro.angle_deg
    gyro.angle_deg = lambda: scale * sound()
    report = play_wiring(simulation)[-1]
    assert verdict in report.found
    assert not report.passed


@both_hubs
@pytest.mark.parametrize("part", ["front_sonar", "left_sonar", "floor"])
def test_a_missing_sensor_is_named_and_the_wheels_still_turn(hub, part):
    simulation = simulate(hub)
    port = getattr(simulation.spec.ports, part)
    simulation.world.unplug(port)
    seen = found(simulation)
    assert seen["ports and battery"] == f"no {part.replace('_', ' ')} on {port} 8.0 V"
    assert seen['turns at "right"'] == "right wheel forward"


@both_hubs
@pytest.mark.parametrize("only", ["left_motor", "right_motor", None])
def test_it_runs_to_its_end_without_a_motor_or_with_nothing_at_all(hub, only):
    simulation = simulate(hub)
    gone = {port: part for port, part in simulation.world.wiring.items() if only in (part, None)}
    for port in gone:
        simulation.world.unplug(port)
    seen = found(simulation)
    for port, part in gone.items():
        if (hub, part) != ("spike", "ir"):  # bare pins cannot say whether anything is on them
            assert f"no {part.replace('_', ' ')} on {port}" in seen["ports and battery"]
    assert seen["display"].startswith("needs both motors")
    assert simulation.world.judge.moving_ms == 0


@both_hubs
def test_sensors_in_each_others_ports_are_both_named(hub):
    simulation = simulate(hub)
    sonar, floor = simulation.spec.ports.front_sonar, simulation.spec.ports.floor
    simulation.world.wiring |= {sonar: "floor", floor: "front_sonar"}
    assert found(simulation)["ports and battery"] == f"no front sonar on {sonar} no floor on {floor} 8.0 V"


@both_hubs
def test_a_cable_plugged_in_after_power_on_is_found(hub):
    simulation = simulate(hub)
    world = simulation.world
    port = simulation.spec.ports.floor
    world.unplug(port)

    def script():
        world.wiring[port] = "floor"
        yield from choose(world, "wiring")
        yield from wait_for(world, "ports ok")

    operate(simulation, script())
    assert any(f"no floor on {port}" in text for _, text in world.displays)  # in standby, at first


@both_hubs
def test_a_flat_battery_and_a_stuck_wheel_are_shown(hub):
    simulation = simulate(
        hub, level=IDEAL.model_copy(update={"lowest_battery_v": 6.2, "highest_battery_v": 6.2})
    )
    simulation.world.chassis.right.blocked = True
    assert re.match(r"checked ports ok 6.2 V low left \d+ deg right stuck", found(simulation)["display"])


@pytest.mark.parametrize(
    ("hub", "pages"),
    [
        (
            "ev3",
            [
                "front 400 mm left no echo floor 10 % ir 2",
                "front no echo left 400 mm floor 10 % ir dark",
                "front no echo left no echo floor 80 % ir dark",
            ],
        ),
        (
            "spike",
            [
                "99990:90000:90000:99999:00000",
                "90000:99990:90000:00000:00000",
                "90000:90000:99990:00000:00000",
            ],
        ),
    ],
)
def test_the_values_follow_the_world(hub, pages):
    simulation = simulate(hub, Post(number=2, x_mm=515, y_mm=0, facing_deg=180))
    place = simulation.world.chassis.place
    assert sensor_pages(simulation, lambda: place(0, 0, 90), lambda: place(3950, 0, 0)) == pages


@pytest.mark.parametrize(
    ("hub", "page"), [("ev3", "front no echo left 400 mm floor"), ("spike", "90000:99990:")]
)
def test_swapped_sonars_show_on_the_wrong_line(hub, page):
    simulation = simulate(hub, Post(number=2, x_mm=515, y_mm=0, facing_deg=0))
    ports = simulation.spec.ports
    simulation.world.wiring |= {ports.front_sonar: "left_sonar", ports.left_sonar: "front_sonar"}
    assert sensor_pages(simulation)[0].startswith(page)


def test_the_bumper_and_the_right_receiver_show_too():
    bumped = simulate("ev3-bumper", Post(number=1, x_mm=165, y_mm=0, facing_deg=0))
    assert sensor_pages(bumped)[0].endswith("touch pressed")
    beside = simulate("spike", Post(number=1, x_mm=0, y_mm=400, facing_deg=-90))
    assert sensor_pages(beside)[0].endswith(":00000:99999")


@both_hubs
def test_a_button_stops_a_turning_wheel(hub):
    simulation = simulate(hub)
    world = simulation.world

    def script():
        yield from choose(world, "wiring")
        yield from wait_for(world, " V")
        for _ in range(2):
            yield from press(world)
            yield from pause(world, 300)
        while not world.chassis.left.duty_pct:
            yield
        yield from press(world)

    operate(simulation, script())
    assert words_on(world).startswith("button") and not world.chassis.left.duty_pct
