"""The stand-ins for `hub`, `machine` and `utime` refuse what LEGO's firmware refuses."""

import subprocess

import pytest

from host_tests.tools.sim.bench import ROBOTS, Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.world.world import World

APP_MODE = [(1, 0), (2, 0), (3, 0), (0, 0)]


@pytest.fixture
def bench():
    return Bench(robot="spike")


def start_timer(bench, callback, mode="PERIODIC"):
    timer = bench.modules["machine"].Timer
    return timer(-1, mode=getattr(timer, mode), period=4, callback=callback)


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("machine.idle()", AttributeError),
        ("machine.Timer(0, mode=machine.Timer.PERIODIC, period=4, callback=print)", ValueError),
        ("machine.Timer(-1, machine.Timer.PERIODIC, 4, print)", TypeError),
        ("utime.sleep_ms(0.5)", TypeError),
        ("hub.light_matrix", AttributeError),
        ("hub.port.G", AttributeError),
        ("hub.port.A.motor.pwm(50.0)", TypeError),
        ("hub.port.A.motor.pwm(101)", ValueError),
        ("hub.port.A.motor.get()[1]", IndexError),
        ("hub.port.C.motor.get()", AttributeError),
        ("hub.port.F.p5", AttributeError),
        ("hub.port.F.mode(hub.port.MODE_GPIO); hub.port.F.p5", AttributeError),
        ("hub.Image('999:999')", ValueError),
        ("hub.display.show('text', 300)", TypeError),
    ],
)
def test_misuse_raises(bench, source, error):
    with pytest.raises(error):
        exec(source, dict(bench.modules))


def test_devices_are_absent_for_a_second_after_reset_and_while_unplugged():
    world = World(ROBOTS["spike"], Arena(post=[]), LEVELS["ideal"], 0)
    port = standins_for(world)["hub"].port.A
    assert port.motor is None and port.info() == {"type": None}
    world.advance(1000)
    assert port.motor is not None
    world.unplug("A")
    assert port.motor is None


def test_a_motor_that_comes_back_has_lost_its_mode_and_its_count(bench):
    port = bench.ports.B
    port.motor.mode(APP_MODE)
    port.motor.pwm(50)
    bench.wait(500)
    assert port.motor.get()[1] > 100
    bench.world.unplug("B", 1000)
    assert port.motor is None
    bench.wait(1000)
    assert len(port.motor.get()) == 1
    port.motor.mode(APP_MODE)
    bench.wait(100)
    assert port.motor.get()[1] == 0


def test_text_blocks_unless_told_not_to_wait(bench):
    show, began_ms = bench.modules["hub"].display.show, bench.world.now_ms
    show("hello", wait=False)
    assert bench.world.now_ms == began_ms
    show("hello")
    assert bench.world.now_ms == began_ms + 2000


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt, MemoryError])
def test_the_timer_prints_and_drops_a_callbacks_exception_and_the_motors_run_on(bench, capsys, error):
    def fail(_timer):
        raise error

    bench.ports.B.motor.pwm(50)
    start_timer(bench, fail)
    bench.modules["utime"].sleep_ms(400)
    assert capsys.readouterr().err.count(error.__name__) == 100
    assert bench.world.wheels["right_motor"].speed_mm_s > 100


@pytest.mark.parametrize("error", ["ValueError", "KeyboardInterrupt"])
def test_real_micropython_drops_it_in_the_same_way(micropython_129, error):
    """The hub's timer runs its callback through the same scheduler."""
    source = (
        "import micropython, time\n"
        f"def fail(_): raise {error}\n"
        "micropython.schedule(fail, None)\n"
        "time.sleep_ms(5)\n"
        "print('drove on')\n"
    )
    printed = subprocess.check_output([micropython_129, "-c", source], stderr=subprocess.STDOUT, text=True)
    assert error in printed and printed.endswith("drove on\n")


def test_a_timer_ends_at_deinit_or_after_its_one_shot(bench):
    calls = []
    start_timer(bench, lambda _: calls.append("once"), "ONE_SHOT")
    timer = start_timer(bench, lambda _: calls.append("again"))
    bench.wait(8)
    timer.deinit()
    bench.wait(100)
    assert calls == ["once", "again", "again"]


def test_short_sleeps_keep_time_beside_a_timer_and_across_the_clocks_wrap(bench):
    utime, calls = bench.modules["utime"], []
    start_timer(bench, calls.append)
    first = utime.ticks_ms()
    for count in range(1, 5001):
        utime.sleep_ms(1)
        assert (utime.ticks_diff(utime.ticks_ms(), first), len(calls)) == (count, count // 4)
    assert utime.ticks_ms() < first
