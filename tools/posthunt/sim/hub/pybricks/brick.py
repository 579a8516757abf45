"""What Pybricks keeps for itself during one run. The world holds it, as `world.pybricks`."""

from typing import Any

from posthunt.sim.call_site import CallSites
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.pybricks.attitude import Attitude
from posthunt.sim.hub.pybricks.base import Base
from posthunt.sim.hub.pybricks.calls import of_kind
from posthunt.sim.hub.pybricks.clock import Clock
from posthunt.sim.hub.pybricks.color import color_class
from posthunt.sim.hub.pybricks.control import PERIOD_MS
from posthunt.sim.hub.pybricks.declared import Declared
from posthunt.sim.hub.pybricks.parameters import Button, Choice, Stop
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.hub.pybricks.sockets import Socket
from posthunt.sim.hub.pybricks.tasks import Tasks
from posthunt.sim.journal import Journal
from posthunt.sim.world.world import World


class Brick:
    def __init__(self, world: World, console: Console, ports: list[str], stop_button: Button):
        self.world, self.console = world, console
        self.version = "4.1.0"  # a test may set "4.0.1", whose unplugged sensors freeze
        self.Port: Any = Choice("Port", ports)  # type: ignore[call-arg]
        self.Color = color_class()
        self.attitude = Attitude(world)
        self.clock = Clock(world, stop_button, self.stop_motors)
        self.tasks = Tasks(self.clock)
        self.servos: dict[str, Servo] = {}  # by port
        self.bases: list[Base] = []
        self.is_dry_run = False  # to see what a program declares, before its motors are told apart
        # For the simulator to look at.
        self.declared = Declared()
        self.readings: dict[str, Any] = {}  # each sensor's latest distance or reflection, by part
        self.light = self.Color.NONE
        self.beeps: list[tuple[int, int, int]] = []  # when, Hz, and for how many ms
        self.journal: Journal | None = None  # of a team's own Pybricks program
        self._sockets = {
            name: Socket(world, self.clock, name, lambda: self.version < "4.1") for name in ports
        }
        self._is_controlling = False
        world.pybricks = self

    def socket(self, port: Any) -> Socket:
        return self._sockets[of_kind(port, self.Port).name]

    def begin_plain_program(self, sites: CallSites) -> Journal:
        """It has no recorder of its own, and does not wait for the hub to get ready."""
        self.world.settle_sensors()
        self.journal = Journal(self.world, self.attitude, self.bases, self.readings, sites)
        self.start_control()
        return self.journal

    # The controllers, which run only once a program has needed them.

    def start_control(self) -> None:
        if not self._is_controlling:
            self._is_controlling = True
            self.world.longest_step_ms = PERIOD_MS
            self.world.every(self.clock.next_update_ms(), PERIOD_MS, self._update)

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
