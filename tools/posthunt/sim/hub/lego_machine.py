"""MicroPython's `machine` and `utime`: the timer, and a clock that wraps."""

import sys
from collections.abc import Callable
from types import ModuleType

from posthunt.sim.hub.micropython import module
from posthunt.sim.world.world import World

_CLOCK_PERIOD = 1 << 30
_FIRST_WRAP_MS = 5000  # so that every simulated run crosses a wrap


def timing_modules(world: World) -> dict[str, ModuleType]:
    processor = world.processor
    has_hard_timer = world.robot.profile.timer_runs_in_collection

    class Timer:
        ONE_SHOT, PERIODIC = 1, 2

        def __init__(
            self, id: int, *, mode: int, period: int, callback: Callable[["Timer"], None], hard: bool = False
        ):
            if id != -1:
                raise ValueError("Timer doesn't exist")
            if hard and not has_hard_timer:
                raise TypeError("extra keyword arguments given")

            def ring() -> None:
                if mode != Timer.PERIODIC:
                    self.deinit()
                try:
                    callback(self)
                except BaseException as error:
                    if processor.halted_by:
                        raise
                    print(f"Uncaught exception in timer callback: {error!r}", file=sys.stderr)
                    if hard:
                        self.deinit()

            alarm = processor.start_timer(ring, max(period, 1), hard)
            self.deinit = lambda: processor.stop_timer(alarm)

    def sleep_ms(ms: int) -> None:
        if type(ms) is not int:
            raise TypeError("can't convert float to int")
        if ms == 1:
            processor.doze()
        else:
            processor.wait(max(0, ms) + world.lateness_ms())

    def ticks_ms() -> int:
        return (int(processor.now_ms()) - _FIRST_WRAP_MS) % _CLOCK_PERIOD

    def ticks_us() -> int:
        return round(1000 * (processor.now_ms() - _FIRST_WRAP_MS)) % _CLOCK_PERIOD

    def ticks_add(ticks: int, delta: int) -> int:
        return (ticks + delta) % _CLOCK_PERIOD

    def ticks_diff(ticks1: int, ticks2: int) -> int:
        return (ticks1 - ticks2 + _CLOCK_PERIOD // 2) % _CLOCK_PERIOD - _CLOCK_PERIOD // 2

    functions = (sleep_ms, ticks_ms, ticks_us, ticks_add, ticks_diff)
    return {
        "machine": module("machine", Timer=Timer),
        "utime": module("utime", **{function.__name__: function for function in functions}),
    }
