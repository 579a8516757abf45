"""`pybricks.tools`."""

from typing import Any

from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import not_simulated, require, strict, whole
from posthunt.sim.hub.pybricks.control import PERIOD_MS
from posthunt.sim.hub.pybricks.matrix import Matrix, cross, vector
from posthunt.sim.hub.pybricks.parameters import Button
from posthunt.sim.hub.pybricks.tasks import Steps, together


def tools(brick: Brick) -> dict[str, Any]:
    world, tasks, typed = brick.world, brick.tasks, brick.console.typed
    now_ms = world.processor.now_ms

    def wait(time: float) -> Any:
        duration_ms = time if type(time) is int else whole(time)
        if brick.journal:
            brick.journal.wait(duration_ms)
        if tasks.is_running:
            return tasks.perform(tasks.sleep(duration_ms) if duration_ms else give_way())
        if duration_ms > 0:
            brick.clock.pause(duration_ms + world.lateness_ms())
        return None

    def give_way() -> Steps:
        yield brick.clock.now_ms() + 1

    class StopWatch:
        def __init__(self) -> None:
            self._paused_ms: int | None = None
            self._zero_ms = int(now_ms())

        def time(self) -> int:
            if brick.journal:
                brick.clock.pace(id(self))
            return (int(now_ms()) if self._paused_ms is None else self._paused_ms) - self._zero_ms

        def pause(self) -> None:
            if self._paused_ms is None:
                self._paused_ms = int(now_ms())

        def resume(self) -> None:
            if self._paused_ms is not None:
                self._zero_ms += int(now_ms()) - self._paused_ms
                self._paused_ms = None

        def reset(self) -> None:
            self._zero_ms = int(now_ms()) if self._paused_ms is None else self._paused_ms

        def running(self) -> bool:
            return self._paused_ms is None

    @strict
    def read_input_byte(last: bool = False, chr: bool = False) -> int | str | None:
        if not typed:
            return None
        byte = typed[-1 if last else 0]
        del typed[: len(typed) if last else 1]
        return byte if not chr else f"{byte:c}" if 32 <= byte <= 126 else None

    def multitask(*coroutines: Any, race: bool = False) -> Any:
        return together(coroutines, race)

    @strict
    def run_task(task: Any = None) -> bool | None:
        return tasks.is_running if task is None else tasks.run(task)  # type: ignore[func-returns-value]

    made = (wait, StopWatch, read_input_byte, multitask, run_task, Matrix, vector, cross)
    return {each.__name__: each for each in made} | not_simulated("AppData DataLog")


def menu_function(brick: Brick) -> Any:
    def await_buttons(down: bool) -> set[Button]:
        while bool(pressed := brick.clock.pressed()) != down:
            brick.clock.pause(PERIOD_MS)
        return pressed

    def hub_menu(*symbols: int | str) -> int | str:
        require(symbols)
        texts = [symbol if isinstance(symbol, str) else str(whole(symbol)) for symbol in symbols]
        require(all(len(symbol) == 1 for symbol in symbols if isinstance(symbol, str)))
        brick.tasks.require_blocking()
        stop_buttons, choice = brick.clock.stop_buttons, 0
        brick.clock.stop_buttons = stop_buttons if stop_buttons == {Button.BLUETOOTH} else set()
        try:
            pressed: set[Button] = set()
            while Button.CENTER not in pressed:
                brick.world.show(texts[choice])
                await_buttons(down=False)
                pressed = await_buttons(down=True)
                choice = (choice + (Button.RIGHT in pressed) - (Button.LEFT in pressed)) % len(symbols)
            await_buttons(down=False)
        finally:
            brick.clock.stop_buttons = stop_buttons
        return symbols[choice]

    return hub_menu
