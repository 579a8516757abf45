"""What Pybricks keeps for itself during one run. The world holds it, as `world.pybricks`."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from posthunt.sim.hub.console import Console
from posthunt.sim.hub.pybricks.calls import of_kind
from posthunt.sim.hub.pybricks.color import color_class
from posthunt.sim.hub.pybricks.control import PERIOD_MS
from posthunt.sim.hub.pybricks.declared import Declared
from posthunt.sim.hub.pybricks.imu import Imu
from posthunt.sim.hub.pybricks.parameters import Button, Choice, Stop
from posthunt.sim.hub.pybricks.sockets import Socket
from posthunt.sim.hub.pybricks.tasks import Tasks
from posthunt.sim.world.world import PRESS_MS, World

if TYPE_CHECKING:
    from posthunt.sim.hub.pybricks.base import Base
    from posthunt.sim.hub.pybricks.servo import Servo
    from posthunt.sim.journal import Journal

_BUTTONS = {"centre": Button.CENTER, "left": Button.LEFT, "right": Button.RIGHT}
_LOOK_MS = PRESS_MS // 2  # between looks at the stop button
_READS_IN_A_MS = 4  # of one thing, after which the program is taken to be waiting for it to change


class StopButton(SystemExit):
    pass


class Brick:
    def __init__(self, world: World, console: Console, ports: list[str], stop_button: Button):
        self.world, self.console = world, console
        self.version = "4.1.0"  # a test may set "4.0.1", whose unplugged sensors freeze
        self.Port: Any = Choice("Port", ports)  # type: ignore[call-arg]
        self.Color = color_class()
        self.imu = Imu(world)
        self.tasks = Tasks(self)
        self.stop_buttons = {stop_button}
        self.servos: dict[str, Servo] = {}  # by port
        self.bases: list[Base] = []
        self.is_dry_run = False  # to see what a program declares, before its motors are told apart
        # For the simulator to look at.
        self.declared = Declared()
        self.readings: dict[str, Any] = {}  # each sensor's latest distance or reflection, by part
        self.light = self.Color.NONE
        self.beeps: list[tuple[int, int, int]] = []  # when, Hz, and for how many ms
        self.journal: Journal | None = None  # of a team's own Pybricks program
        self._sockets = {name: Socket(self, name) for name in ports}
        self._is_controlling = self._was_stopped = False
        self._reads: Counter[object] = Counter()
        self._reads_ms = 0
        world.pybricks = self

    def socket(self, port: Any) -> Socket:
        return self._sockets[of_kind(port, self.Port).name]

    # Time.

    def pause(self, duration_ms: int) -> None:
        """The program waits, unless the stop button ends that."""
        world = self.world
        while duration_ms > 0:
            step_ms = duration_ms if duration_ms < _LOOK_MS else _LOOK_MS
            world.processor.wait(step_ms)
            duration_ms -= step_ms
            if world.button or self._was_stopped:
                self._mind_stop_button()

    def next_update_ms(self) -> int:
        now_ms = int(self.world.processor.now_ms())
        return now_ms + PERIOD_MS - now_ms % PERIOD_MS

    def pace(self, reading: object) -> None:
        """A loop that asks again and again is slow to simulate, so it waits for the next update."""
        now_ms = int(self.world.processor.now_ms())
        if now_ms != self._reads_ms:
            self._reads_ms = now_ms
            self._reads.clear()
        self._reads[reading] += 1
        if self._reads[reading] > _READS_IN_A_MS:
            self.pause(self.next_update_ms() - now_ms)

    # The buttons.

    def pressed(self) -> set[Button]:
        if self.journal:
            self.pace("buttons")
        down = self.world.read_button()
        if down or self._was_stopped:
            self._mind_stop_button()
        return {_BUTTONS[down]} if down else set()

    def _mind_stop_button(self) -> None:
        was_stopped = self._was_stopped
        self._was_stopped = {_BUTTONS.get(self.world.button or "")} == self.stop_buttons
        if self._was_stopped and not was_stopped:
            self.stop_motors()
            raise StopButton

    # The controllers, which run only once a program has needed them.

    def start_control(self) -> None:
        if not self._is_controlling:
            self._is_controlling = True
            self.world.longest_step_ms = PERIOD_MS
            self.world.every(self.next_update_ms(), PERIOD_MS, self._update)

    def stop_motors(self) -> None:
        for servo in self.servos.values():
            servo.release()
            servo.let_go(Stop.COAST)

    def end_program(self, error: BaseException | None) -> None:
        if self.journal:
            self.journal.close(error)
        for servo in self.servos.values():
            servo.release()

    def _update(self) -> None:
        time_s = self.world.now_ms / 1000
        for servo in self.servos.values():
            if not servo.is_lost:
                servo.update(time_s)
        for base in self.bases:
            if base.distance.is_active:
                base.update(time_s)
        if self.journal:
            self.journal.update()
