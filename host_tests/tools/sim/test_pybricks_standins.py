"""The stand-ins for Pybricks, held against the `pybricks` package that documents the real firmware."""

import enum
import errno
import importlib
import inspect
from itertools import pairwise

import pytest

from host_tests.tools.sim.bench import ROBOTS, Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.world.world import World

STANDINS = {
    f"{hub}: {module_name}.{name}": thing
    for hub in ("ev3", "prime")
    for module_name, module in standins_for(World(ROBOTS[hub], Arena(), LEVELS["ideal"], 0)).items()
    if module_name.startswith("pybricks")
    for name, thing in vars(module).items()
    if not name.startswith("_")
}


def parameters(function):
    """Name, kind and default of each. A default such as Direction.CLOCKWISE is compared by its name."""
    found = inspect.signature(function).parameters.values()
    return [
        (
            each.name,
            each.kind,
            "an axis" if "_side" in each.name else getattr(each.default, "name", each.default),
        )
        for each in found
    ]


def differences(standin, real, place):
    """What the stand-in has or accepts that the real thing does not. It may leave optional things out."""
    if inspect.isroutine(standin):
        ours, theirs = parameters(standin), parameters(real)
        if any(each[1] is inspect.Parameter.VAR_POSITIONAL for each in theirs):
            return []  # overloaded, so its signature says nothing
        required = [each for each in theirs[len(ours) :] if each[2] is inspect.Parameter.empty]
        return [f"{place} takes {theirs}"] if ours != theirs[: len(ours)] or required else []
    if isinstance(standin, enum.EnumType):
        return [f"{place} has no {member.name}" for member in standin if not hasattr(real, member.name)]
    names = [name for name in dir(standin) if not name.startswith("_")]
    if inspect.isclass(standin) and "__init__" in vars(standin):
        names.append("__init__")
    found = []
    for name in names:
        if hasattr(real, name):
            found += differences(getattr(standin, name), getattr(real, name), f"{place}.{name}")
        else:
            found.append(f"{place} has no {name}")
    return found


@pytest.mark.parametrize("name", STANDINS)
def test_a_stand_in_offers_nothing_that_pybricks_does_not(name):
    module_name, _, short_name = name.split()[1].rpartition(".")
    real = getattr(importlib.import_module(module_name), short_name)
    # The firmware has this one, in pb_type_ev3devices_gyrosensor.c, and the package leaves it out.
    known = [f"{name} has no calibrate"] if short_name == "GyroSensor" else []
    assert differences(STANDINS[name], real, name) == known


def test_the_comparison_notices_an_extra_method_and_a_wrong_parameter():
    class Motor:
        def __init__(self): ...
        def dc(self, power): ...
        def true_angle(self): ...

    assert len(differences(Motor, importlib.import_module("pybricks.ev3devices").Motor, "Motor")) == 3


@pytest.mark.parametrize(
    ("kind", "port", "code"),
    [
        ("Motor", "A", errno.ENODEV),
        ("Motor", "B", errno.EBUSY),
        ("ColorSensor", "S1", errno.ENODEV),
        ("TouchSensor", "S2", errno.ENODEV),
    ],
)
def test_an_empty_wrong_or_taken_port_is_refused(kind, port, code):
    with pytest.raises(OSError) as error:
        Bench().device(kind, port)
    assert error.value.errno == code


def test_an_unplugged_sensor_repeats_its_last_value_and_blocks_once_it_is_back():
    bench = Bench(level="standard")
    read = bench.device("ColorSensor", "S3").reflection
    assert len(set(values := bench.sample(read, 20, 20))) > 1
    bench.world.unplug("S3", 1000)
    assert set(bench.sample(read, 55, 20)) == {values[-1]}
    began_ms = bench.world.now_ms
    bench.sample(read, 10, 20)
    assert bench.world.now_ms - began_ms > 800


def test_a_pulled_motor_cable_looks_like_a_stall_for_200_ms_and_dc_never_tells():
    bench = Bench()
    bench.drive(50, 50, 300)
    last_deg = bench.left.angle()
    bench.world.unplug("B")
    assert {bench.left.angle(), *bench.sample(bench.left.angle, 9, 20)} == {last_deg}
    bench.drive(50, 50, 20)
    assert bench.world.wheels["left_motor"].duty_pct == 0
    with pytest.raises(OSError):
        bench.left.angle()


def test_the_gyros_angle_stalls_and_jumps_only_anticlockwise_while_its_rate_stays_right():
    bench = Bench()
    bench.world.wiring["S2"] = "gyro"
    gyro = bench.device("GyroSensor", "S2")
    for sign, largest_step_deg in ((1, 1), (-1, 9)):
        bench.world.knock(sign * 200, 2000)
        angles, rates = zip(*bench.sample(lambda: (gyro.angle(), gyro.speed()), 390, 5), strict=True)
        assert max(abs(after - before) for before, after in pairwise(angles)) == largest_step_deg
        assert set(rates) == {sign * 100}
        bench.wait(100)


def test_only_the_seekers_first_read_blocks():
    bench = Bench()
    seeker = bench.device("InfraredSensor", "S4")
    assert [seeker.beacon(channel) for channel in (1, 2, 3, 4)] == [(None, None)] * 4
    assert bench.world.now_ms == 1100
    with pytest.raises(ValueError):
        seeker.beacon(5)
