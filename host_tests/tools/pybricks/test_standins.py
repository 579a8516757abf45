"""The stand-ins for Pybricks, held against the `pybricks` package that documents the real firmware."""

import enum
import errno
import importlib
import inspect
import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import pytest

from host_tests.tools.sim.bench import ROBOTS, Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.sim.hub.pybricks.calls import NotSimulated
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.world.world import World

PAGE = Path(__file__).parents[3] / "docs" / "pybricks-api.md"
SHARED = ("hubs", "iodevices", "messaging", "parameters", "robotics", "tools")
MODULES = {"prime": (*SHARED, "pupdevices"), "ev3": (*SHARED, "ev3devices", "nxtdevices")}
# The package serves every hub, and these two have no such names.
NOT_ON = {
    "prime": {"EV3Brick", "Port.S1", "Port.S2", "Port.S3", "Port.S4"},
    "ev3": {"PrimeHub", "InventorHub", "Port.E", "Port.F", "hub_menu", "DriveBase.use_gyro"}
    | {f"EV3Brick.speaker.{name}" for name in ("say", "play_file", "set_speech_options", "set_volume")}
    | {"EV3Brick.screen.save"},
}
# The firmware's source has these, and the package leaves them out.
ONLY_IN_FIRMWARE = {
    *("ThisHub", "ble", "system", "calibrate", "curve", "running", "close", "log", "model", "trajectory"),
    *("done", "stalled", "load", "name", "reset_reason", "type", "temperature", "on", "AppData"),
    *("scale", "volume", "Font", "Image", "ImageFile"),
}
NAMED_AS_IN_FIRMWARE = {"run_task", "animate"}  # whose parameters the package calls otherwise


def names_in(thing):
    if isinstance(thing, ModuleType):  # without what it has imported for its own use
        found = vars(thing).items()
        names = [name for name, each in found if getattr(each, "__module__", None) == thing.__name__]
        names = [name for name in names if not isinstance(vars(thing)[name], TypeVar)]
    elif isinstance(thing, enum.EnumType):
        names = list(thing.__members__)
    else:
        kind = thing if inspect.isclass(thing) else type(thing)
        names = [name for each in kind.__mro__[:-1] for name in vars(each)]
    return {name for name in names if name == "__init__" or name[0] != "_"}


def takes_the_same(ours, theirs):
    """The same names, and each default that the package gives. An overloaded signature says nothing."""
    ours, theirs = (
        [p for p in inspect.signature(f).parameters.values() if p.name != "self"] for f in (ours, theirs)
    )
    if any(each.kind is each.VAR_POSITIONAL for each in (*ours, *theirs)):
        return True
    return [each.name for each in ours] == [each.name for each in theirs] and all(
        other.default is other.empty
        or one.name.endswith(("_side", "_color"))
        or str(one.default) == str(other.default)
        for one, other in zip(ours, theirs, strict=True)
    )


def compare(ours, theirs, place):
    """Yields what is "missing", "extra", "different" or "not simulated", each with its place."""
    if isinstance(ours, NotSimulated):
        yield "not simulated", place
    elif inspect.isroutine(theirs):
        if not takes_the_same(ours, theirs):
            yield "different", place
    elif (
        type(theirs).__module__.startswith("pybricks") or inspect.isclass(theirs) or inspect.ismodule(theirs)
    ):
        ours_names = set(vars(ours)) if inspect.ismodule(ours) else names_in(ours)
        for name in names_in(theirs) | {name for name in ours_names if name[0] != "_"}:
            inner = f"{place}.{name}".lstrip(".")
            if not hasattr(ours, name):
                yield "missing", inner
            elif not hasattr(theirs, name):
                yield "extra", inner
            elif (name != "__init__" or inspect.isclass(ours)) and not name.isupper():
                yield from compare(getattr(ours, name), getattr(theirs, name), inner)


@cache
def differences(hub):
    modules = standins_for(World(ROBOTS[hub], Arena(), LEVELS["ideal"], 0))
    if hub == "prime":  # these parts are made with a device, so the walk is given one of each
        devices, port = modules["pybricks.pupdevices"], modules["pybricks.parameters"].Port
        control = devices.Motor(port.C).control
        base = modules["pybricks.robotics"].DriveBase
        devices.Motor.control = base.distance_control = base.heading_control = control
        devices.ColorSensor.lights = devices.UltrasonicSensor.lights = devices.ColorSensor(port.B).lights
    found = defaultdict(set)
    for name in MODULES[hub]:
        for kind, place in compare(
            modules[f"pybricks.{name}"], importlib.import_module(f"pybricks.{name}"), ""
        ):
            if hub == "prime" or not re.search(r"control\.", place):
                found[kind].add(place)
    return found


@pytest.mark.parametrize("hub", MODULES)
def test_the_stand_ins_have_every_name_of_pybricks_with_its_parameters_and_no_more(hub):
    found = differences(hub)
    assert found["missing"] - NOT_ON[hub] == set()
    assert {place.rpartition(".")[2] for place in found["different"]} <= NAMED_AS_IN_FIRMWARE
    assert {place for place in found["extra"] if place.rpartition(".")[2] not in ONLY_IN_FIRMWARE} == set()


@pytest.mark.parametrize("hub", MODULES)
def test_the_page_lists_all_that_is_not_simulated(hub):
    listed = set(re.findall(r"`(?:\w+\.)*(\w+)`", PAGE.read_text(encoding="utf-8")))
    assert {place.rpartition(".")[2] for place in differences(hub)["not simulated"]} - listed == set()


def test_the_comparison_notices_a_missing_an_extra_and_a_changed_name():
    class ForceSensor:
        def __init__(self, port): ...
        def force(self): ...
        def touched(self): ...
        def pressed(self, force=4): ...
        def true_force(self): ...

    found = compare(ForceSensor, importlib.import_module("pybricks.pupdevices").ForceSensor, "")
    assert sorted(kind for kind, _ in found) == ["different", "extra", "missing"]


@pytest.mark.parametrize("use", ["Remote()", "Remote.buttons", "class Ours(Remote): pass"])
def test_what_is_not_simulated_can_be_imported_and_says_so_when_it_is_used(play, use):
    assert play(use).fault.startswith("main.py:5: NotImplementedError: Remote is not simulated")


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


def test_an_unplugged_sensor_raises_after_300_ms_and_reads_again_once_it_is_back():
    bench = Bench(level="standard")
    read = bench.device("ColorSensor", "S3").reflection
    last = read()
    bench.world.unplug("S3", 1000)
    assert set(bench.sample(read, 15, 20)) == {last}
    with pytest.raises(OSError, match="not connected to the specified port: S3"):
        bench.sample(read, 1, 20)
    bench.wait(700)
    with pytest.raises(OSError):
        read()
    assert len(set(bench.sample(read, 20, 200))) > 1


def test_on_4_0_an_unplugged_sensor_repeats_its_last_value_and_blocks_once_it_is_back():
    bench = Bench(level="standard")
    bench.world.pybricks.version = "4.0.1"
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
