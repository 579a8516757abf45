"""Records each call that the firmware makes into a vendor's module in a simulated run, in order.

It knows no vendor: whatever a stand-in hands out that is not plain data becomes a numbered *thing*. While it
records, time passes and interrupts run only within those calls, so that a playback can put them just there.
on_micropython/deck.py describes the tape's form.
"""

import json
from array import array
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.micropython import common_modules
from posthunt.sim.result import Result
from posthunt.sim.simulation import Simulation

_INTERPRETERS_OWN = {"gc", "os", "uos", "array", "uarray", "sys", "usys"}  # a playback uses the real ones
_TAKE_HANDLERS = {"Timer", "init"}
_PLAIN = (int, float, str, bool, type(None))
_INTERRUPT = -1
_BATCH = 16  # entries


@dataclass
class Tape:
    robot: RobotSpec
    hub: str
    sources: dict[str, str]  # the firmware that was recorded, by its path on the hub
    disk: Disk  # as the run left it
    modules: dict[str, int]  # the thing that each is
    things: dict[
        int, dict[str, Any]
    ]  # the attributes of each, as first read. One that is dropped unused has none
    names: list[str]  # of each thing, such as "hub.port.A.motor.pwm"
    entries: list[list[Any]]
    result: Result

    @property
    def modes(self) -> list[list[str]]:
        """Each mode entered, with the reason."""
        return [[change.mode, change.reason] for change in self.result.changes]

    def until_the_runs_end(self) -> "Tape":
        """Without the saving of the log that follows."""
        marks = [index for index, entry in enumerate(self.entries) if entry[3:] and "timing" in entry[3]]
        return replace(self, entries=self.entries[: marks[1] + 1])

    def as_bytes(self) -> bytes:
        batches = [self.entries[first : first + _BATCH] for first in range(0, len(self.entries), _BATCH)]
        head = [(list(self.things), self.modules), *self.things.values()]
        records = (json.dumps(each, separators=(",", ":")) for each in head + batches)
        return "".join(f"{len(record):05}{record}" for record in records).encode()


def record(
    robot: RobotSpec,
    seed: int,
    level: str = "standard",
    arena: Arena | None = None,
    program: Path | None = None,
) -> Tape:
    """A run of main.py, or of the team's program at that path."""
    simulation = Simulation(robot, LEVELS[level], seed, arena)
    recorder = _Recorder(simulation)
    result = simulation.run(program)
    return Tape(
        simulation.spec,
        robot.hub,
        {path: module.text for path, module in simulation.firmware.tree.items()},
        simulation.disk,
        recorder.modules,
        recorder.things,
        recorder.names,
        recorder.entries,
        result,
    )


class _Recorder:
    def __init__(self, simulation: Simulation):
        self.things: dict[int, dict[str, Any]] = {}
        self.names: list[str] = []
        self.modules: dict[str, int] = {}
        self.entries: list[list[Any]] = []
        self._simulation = simulation
        self._spies: dict[Any, _Spy] = {}
        self._attributes: dict[tuple[int, str], Any] = {}  # as they were last read
        self._handlers = 0
        self._timing = False

        self._meter = simulation.world.processor.meter
        self._settle, self._meter.settle = self._meter.settle, lambda: None
        firmware = simulation.firmware
        for name in sorted(firmware.modules.keys() - common_modules(simulation.spec.hub) - _INTERPRETERS_OWN):
            firmware.modules[name] = spy = self.wrap(firmware.modules[name], name)
            self.modules[name] = spy._number
            self.things[spy._number] = {}

    def wrap(self, value: Any, name: str) -> Any:
        """What the firmware is handed in place of a stand-in's value."""
        if type(value) in _PLAIN or isinstance(value, bytes):
            return value
        if type(value) in (list, tuple, set):
            return type(value)([self.wrap(item, name) for item in value])
        if type(value) is dict:
            return {key: self.wrap(item, name) for key, item in value.items()}
        key = value if isinstance(value, Hashable) else id(value)
        if key in self._spies:
            self.things.setdefault(self._spies[key]._number, {})
        else:
            self._spies[key] = _Spy(self, value, len(self.names))
            self.names.append(name)
        return self._spies[key]

    def read(self, number: int, real: Any, name: str) -> Any:
        value = self.wrap(getattr(real, name), f"{self.names[number]}.{name}")
        name = "do_" + name.strip("_") if name.startswith("__") else name  # an operator
        if isinstance(value, _Spy):
            self.things.setdefault(value._number, {})
        if name not in self.things.setdefault(number, {}):
            self.things[number][name] = _encoded(value)
        elif value != self._attributes[number, name]:
            _extras(self.entries[-1]).setdefault("sets", []).append((number, name, _encoded(value)))
        self._attributes[number, name] = value
        return value

    def call(self, number: int, function: Callable[..., Any], args: Any, keywords: dict[str, Any]) -> Any:
        if self._meter.left < 0:
            self._settle()
        entry: list[Any] = [number, [arg if type(arg) is int else None for arg in args], None]
        if self.names[number].rpartition(".")[2] in _TAKE_HANDLERS:
            args = [self._noting(arg, place, entry) for place, arg in enumerate(args)]
            keywords = {place: self._noting(arg, place, entry) for place, arg in keywords.items()}
        try:
            result = function(*map(_real, args), **{name: _real(arg) for name, arg in keywords.items()})
        except Exception as error:
            _extras(entry)["raises"] = type(error).__name__, error.args[:1]
            self._add(entry)
            raise
        result = self.wrap(result, f"{self.names[number]}()")
        entry[2] = _encoded(result)
        for place, arg in enumerate(args):
            if isinstance(arg, (bytearray, array)):
                _extras(entry).setdefault("fills", []).append((place, list(arg)))
        self._add(entry)
        return result

    def _noting(self, handler: Any, place: int | str, entry: list[Any]) -> Any:
        if isinstance(handler, _Spy) or not callable(handler):
            return handler
        number, self._handlers = self._handlers, self._handlers + 1
        _extras(entry).setdefault("handlers", []).append((place, number))

        def interrupt(source: Any) -> None:
            source = self.wrap(source, "the handler's argument")
            self._add([_INTERRUPT, number, _encoded(source)])
            handler(source)

        return interrupt

    def _add(self, entry: list[Any]) -> None:
        if self._simulation.is_under_way() != self._timing:
            self._timing = not self._timing
            _extras(entry)["timing"] = self._timing, self._simulation.world.now_ms
        self.entries.append(entry)


class _Spy:
    """Stands for a vendor's module, class, device, function or constant."""

    def __init__(self, recorder: _Recorder, real: Any, number: int):
        self._recorder, self._real, self._number = recorder, real, number

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._recorder.read(self._number, self._real, name)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._recorder.read(self._number, self._real, "__setitem__")(key, value)

    def __neg__(self) -> Any:
        return self._recorder.read(self._number, self._real, "__neg__")()

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._recorder.call(self._number, self._real, args, keywords)


def _real(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_real, value))
    return value._real if isinstance(value, _Spy) else value


def _extras(entry: list[Any]) -> dict[str, Any]:
    if len(entry) == 3:
        entry.append({})
    return entry[3]


def _encoded(value: Any) -> Any:
    """Plain data and lists of it are themselves. All else is a dictionary whose one key names its kind."""
    if type(value) in _PLAIN or (type(value) is list and all(type(item) in _PLAIN for item in value)):
        return value
    if isinstance(value, _Spy):
        return {"thing": value._number}
    return {type(value).__name__: list(map(_encoded, value.items() if type(value) is dict else value))}
