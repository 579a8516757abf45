"""How a program waits, and the buttons, since the stop button may end any wait."""

from collections import Counter
from collections.abc import Callable

from posthunt.sim.hub.pybricks.control import PERIOD_MS
from posthunt.sim.hub.pybricks.parameters import Button
from posthunt.sim.world.world import PRESS_MS, World

_BUTTONS = {"centre": Button.CENTER, "left": Button.LEFT, "right": Button.RIGHT}
_LOOK_MS = PRESS_MS // 2  # between looks at the stop button
_READS_IN_A_MS = 4  # of one thing, after which the program is taken to be waiting for it to change


class StopButton(SystemExit):
    pass


class Clock:
    def __init__(self, world: World, stop_button: Button, on_stop: Callable[[], None]):
        self.stop_buttons = {stop_button}
        self._world, self._on_stop = world, on_stop
        self._was_stopped = False
        self._reads: Counter[object] = Counter()
        self._reads_ms = 0

    def now_ms(self) -> int:
        return int(self._world.processor.now_ms())

    def next_update_ms(self) -> int:
        """Of the controllers."""
        return (self.now_ms() // PERIOD_MS + 1) * PERIOD_MS

    def pause(self, duration_ms: int) -> None:
        world = self._world
        while duration_ms > 0:
            step_ms = duration_ms if duration_ms < _LOOK_MS else _LOOK_MS
            world.processor.wait(step_ms)
            duration_ms -= step_ms
            if world.button or self._was_stopped:
                self._mind_stop_button()

    def pace(self, reading: object) -> None:
        """A loop that asks again and again is slow to simulate, so it waits for the next update."""
        now_ms = self.now_ms()
        if now_ms != self._reads_ms:
            self._reads_ms = now_ms
            self._reads.clear()
        self._reads[reading] += 1
        if self._reads[reading] > _READS_IN_A_MS:
            self.pause(self.next_update_ms() - now_ms)

    def pressed(self) -> set[Button]:
        down = self._world.read_button()
        if down or self._was_stopped:
            self._mind_stop_button()
        return {_BUTTONS[down]} if down else set()

    def _mind_stop_button(self) -> None:
        was_stopped = self._was_stopped
        self._was_stopped = {_BUTTONS.get(self._world.button or "")} == self.stop_buttons
        if self._was_stopped and not was_stopped:
            self._on_stop()
            raise StopButton
