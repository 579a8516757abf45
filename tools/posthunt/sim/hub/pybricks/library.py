"""The modules that are the same on every Pybricks hub, and its built-in functions."""

import errno
import io
import json
import struct
import sys
from collections.abc import Mapping
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from posthunt.sim.hub.micropython import STRUCT, module
from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import NotSimulated, not_simulated
from posthunt.sim.hub.pybricks.parameters import parameters
from posthunt.sim.hub.pybricks.sensor import device_class
from posthunt.sim.hub.pybricks.tools import tools

_ERRORS = "EAGAIN EBUSY ECANCELED EINVAL EIO ENODEV EOPNOTSUPP EPERM ETIMEDOUT"
_MICROPYTHON = 1, 26, 0
_SMALL_INT = 1 << 30


def all_modules(brick: Brick, hub: str, own: Mapping[str, Mapping[str, Any]]) -> dict[str, ModuleType]:
    """`own` has what this hub adds to each of `pybricks`' modules."""
    shared: dict[str, Mapping[str, Any]] = {
        "hubs": not_simulated("CityHub EssentialHub MoveHub TechnicHub"),
        "iodevices": {"PUPDevice": device_class(brick)}
        | not_simulated("AnalogSensor DCMotor I2CDevice LUMPDevice LWP3Device UARTDevice XboxController"),
        "messaging": not_simulated(
            "AppData BLERadio BluetoothMailboxClient BluetoothMailboxServer Connection LogicMailbox Mailbox "
            "NumericMailbox TextMailbox"
        ),
        "parameters": parameters() | {"Port": brick.Port, "Color": brick.Color},
        "robotics": not_simulated("Car"),
        "tools": tools(brick),
    }
    contents = {f"pybricks.{name}": {**shared.get(name, {}), **own.get(name, {})} for name in {*shared, *own}}
    contents["pybricks"] = {"version": (hub, brick.version, f"v{brick.version}, simulated")}
    modules = {name: module(name, **each) for name, each in contents.items()}
    gc = {"collect": lambda: brick.world.processor.collect(), "threshold": lambda amount: None}
    modules["gc"] = module("gc", **gc, **not_simulated("disable enable isenabled mem_alloc mem_free"))
    memory = not_simulated("heap_lock heap_unlock kbd_intr mem_info opt_level qstr_info stack_use")
    modules["micropython"] = module("micropython", const=lambda value: value, **memory)
    for name, each in _standard_modules(brick).items():
        modules[name] = modules[f"u{name}"] = module(name, **each)
    return modules


def _standard_modules(brick: Brick) -> dict[str, Mapping[str, Any]]:
    def write(text: str | bytes) -> int:
        brick.console.print(text if isinstance(text, str) else text.decode(errors="replace"), end="")
        return len(text)

    errors = {name: getattr(errno, name) for name in _ERRORS.split()}
    stdout = SimpleNamespace(write=write, flush=lambda: None, buffer=SimpleNamespace(write=write))
    return {
        "errno": errors | {"errorcode": {code: name for name, code in errors.items()}},
        "io": {"BytesIO": io.BytesIO, "StringIO": io.StringIO} | not_simulated("FileIO"),
        "json": {name: getattr(json, name) for name in ("dump", "dumps", "load", "loads")},
        "select": {"POLLIN": 1, "POLLOUT": 4, "POLLERR": 8, "POLLHUP": 16} | not_simulated("poll"),
        "struct": {name: getattr(struct, name) for name in STRUCT.split()},
        "sys": {
            "exit": sys.exit,
            "stdin": NotSimulated("stdin"),
            "stdout": stdout,
            "stderr": stdout,
            "implementation": ("micropython", _MICROPYTHON),
            "version": f"3.4.0; Pybricks MicroPython v{brick.version}",
            "version_info": (3, 4, 0),
        },
    }


def hub_builtins() -> dict[str, Any]:
    return {"open": _no_files, "pow": _small_pow} | not_simulated("input")


def _no_files(*_args: Any, **_keywords: Any) -> NoReturn:
    raise OSError(errno.ENOENT)


def _small_pow(base: Any, exponent: Any) -> Any:
    """The hub has no long integers. Its operators overflow too, but here they are CPython's."""
    power = base**exponent
    if isinstance(power, int) and not -_SMALL_INT <= power < _SMALL_INT:
        raise OverflowError("small int overflow")
    return power
