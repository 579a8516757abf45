"""Work takes time, and the timer interrupts it as on the hub."""

import ast
from itertools import pairwise

import pytest

from host_tests.tools.sim.bench import Bench
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.metering import METER, Meter, add_meter
from posthunt.sim.hub.processor import Stop

WORK = """
def work(laps):
    total = 0
    for lap in range(laps):
        total += lap * lap
"""
TIMER = f"""{WORK}
from machine import Timer
from utime import sleep_ms, ticks_diff, ticks_ms
began, calls = ticks_ms(), []
def start(laps=0):
    def handler(_timer):
        calls.append(ticks_diff(ticks_ms(), began))
        work(laps)
    Timer(-1, mode=Timer.PERIODIC, period=4, callback=handler)
"""


class Hub:
    """Runs a source as a team's module. Only the work's cost is imperfect."""

    def __init__(self, folder, source, robot="spike", **level):
        bench = Bench(robot=robot, **{"work_takes_time": True} | level)
        self.world, self.processor = bench.world, bench.world.processor
        firmware = Firmware(self.world.robot, bench.modules, processor=self.processor)
        (folder / "module.py").write_text(source)
        (folder / "program.py").write_text("import module")
        firmware.run(folder / "program.py")
        self.code = firmware.modules["module"]

    def timed(self, function, *args):
        """The milliseconds and the counts that a call takes."""
        self.world.advance(1)
        began_ms, counts = self.processor.now_ms(), self.processor.counts
        function(*args)
        took_ms = self.processor.now_ms() - began_ms
        self.world.advance(0)
        return took_ms, self.processor.counts - counts

    def stop_after(self, duration_ms):
        self.world.at(self.world.now_ms + duration_ms, lambda: self.processor.halt(Stop()))


def counts_of(source):
    meter = Meter(lambda: None, lambda: None)
    exec(compile(add_meter(ast.parse(source)), "<test>", "exec"), {METER: meter})
    return -meter.left


@pytest.mark.parametrize(
    "source",
    [
        "for i in range({}): x = i",
        "i = 0\nwhile i < {}: i += 1",
        "[i for i in range({})]",
        "sum(i for i in range({}) if i % 2)",
        "sorted(range({}), key=lambda i: -i)",
        "def steps():\n  while True: yield\ng = steps()\nlist(zip(range({}), g))",
    ],
)
def test_every_kind_of_loop_is_counted_by_the_lap(source):
    ten, twenty, thirty = (counts_of(source.format(laps)) for laps in (10, 20, 30))
    assert thirty - twenty == twenty - ten > 10 * 100


def test_a_function_whose_frame_is_too_large_for_the_stack_pays_for_the_heap():
    def cost(variables):
        return counts_of(f"def f(): {' = '.join('abcdefghijklmnop'[:variables])} = 0\nf()")

    assert cost(11) - cost(10) > 50 * (cost(10) - cost(9))


def test_code_that_does_not_run_costs_nothing():
    source = "def f(early):\n  if early: return\n  {}\nf({})"
    assert counts_of(source.format("x = 1.5 / 2", True)) == counts_of(source.format("pass", True))
    assert counts_of(source.format("x = 1.5 / 2", False)) > counts_of(source.format("pass", False))


@pytest.mark.parametrize(
    ("robot", "speed_pct", "ns"), [("spike", 100, 30), ("ev3", 100, 10), ("ev3", 50, 20)]
)
def test_work_takes_time_at_the_hubs_rate(tmp_path, robot, speed_pct, ns):
    hub = Hub(tmp_path, WORK, robot, hub_speed_pct=speed_pct)
    began_ms = hub.world.now_ms
    took_ms, counts = hub.timed(hub.code.work, 5000)
    assert took_ms == pytest.approx(counts * ns / 1e6) and took_ms > 20
    assert hub.world.now_ms - began_ms == pytest.approx(took_ms, abs=2)


def test_the_world_is_up_to_date_whenever_a_stand_in_asks(tmp_path):
    hub = Hub(tmp_path, WORK, "ev3")
    for laps in range(0, 400, 20):
        hub.code.work(laps)
        hub.processor.catch_up()
        assert hub.world.now_ms == int(hub.processor.now_ms())
    assert hub.world.now_ms > 20


def test_work_is_counted_but_free_where_the_level_says_so(tmp_path):
    hub = Hub(tmp_path, WORK, work_takes_time=False)
    took_ms, counts = hub.timed(hub.code.work, 5000)
    assert took_ms == 0 and counts > 1e6


def test_the_timer_keeps_its_pace_through_the_main_codes_work_and_adds_its_own(tmp_path):
    hub = Hub(tmp_path, TIMER)
    alone_ms, _ = hub.timed(hub.code.work, 5000)
    hub.code.start(60)
    took_ms, counts = hub.timed(hub.code.work, 5000)
    assert {later - earlier for earlier, later in pairwise(hub.code.calls)} == {4}
    assert took_ms == pytest.approx(counts * 30e-6) and took_ms > 1.3 * alone_ms


@pytest.mark.parametrize(("speed_pct", "pause_ms"), [(100, 30), (25, 120)])
def test_a_soft_timers_calls_wait_for_a_collection_and_eight_at_most(tmp_path, speed_pct, pause_ms):
    hub = Hub(tmp_path, TIMER, hub_speed_pct=speed_pct)
    hub.code.start()
    while hub.processor.counts < 50e6:
        hub.code.work(1000)
    gaps_ms = [later - earlier for earlier, later in pairwise(hub.code.calls)]
    assert [gap for gap in gaps_ms if gap > 4] == [pytest.approx(pause_ms + 2, abs=2)]
    assert 7 <= sum(gap < 4 for gap in gaps_ms) <= 9


def test_a_hard_timer_goes_on_through_a_collection(tmp_path):
    hub, calls = Hub(tmp_path, WORK), []
    hub.processor.start_timer(lambda: calls.append(int(hub.processor.now_ms())), 4, hard=True)
    assert hub.timed(hub.processor.collect)[0] == 30
    assert [later - earlier for earlier, later in pairwise(calls)] == [4] * 6


def test_a_handler_that_outlasts_its_period_starves_the_main_code_but_time_goes_on(tmp_path):
    hub = Hub(tmp_path, TIMER)
    hub.code.start(300)
    hub.stop_after(500)
    with pytest.raises(Stop):
        hub.code.work(1000)
    assert 30 < len(hub.code.calls) < 500 / 4


@pytest.mark.parametrize("work_takes_time", [True, False])
@pytest.mark.parametrize("handler", ["except: pass", "finally: continue"])
def test_no_loop_outlives_a_stop(tmp_path, handler, work_takes_time):
    source = f"{WORK}\ndef forever():\n  while True:\n    try: work(100)\n    {handler}"
    hub = Hub(tmp_path, source, work_takes_time=work_takes_time)
    hub.stop_after(100)
    with pytest.raises(Stop):
        hub.code.forever()


def test_firmware_that_the_simulator_calls_to_watch_takes_no_time(tmp_path):
    hub = Hub(tmp_path, WORK)
    hub.world.at(hub.world.now_ms + 5, lambda: hub.code.work(5000))
    assert hub.timed(hub.world.advance, 10) == (10, 0)
