"""What the sensors that send messages share: opening one, changing its mode, and losing its cable."""

import errno
from collections.abc import Callable
from typing import Any

from posthunt.inputs.settings import PART_KINDS
from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import NotSimulated, not_connected, os_error
from posthunt.sim.hub.pybricks.declared import Device
from posthunt.sim.hub.pybricks.sockets import Link
from posthunt.sim.hub.pybricks.tasks import Steps

Sense = Callable[[str], Any]  # takes the name of the part


def open_sensor(brick: Brick, port: Any, kind: str, mode_change_ms: int = 0) -> Callable[..., Any]:
    """Gives the function that reads it, in a mode. `which` tells apart the readings that share one."""
    socket, tasks = brick.socket(port), brick.tasks
    tasks.require_blocking()
    brick.declared.devices.setdefault(socket.name, Device(kind))
    socket.await_link()
    part = socket.part
    if PART_KINDS.get(part) != kind:
        raise not_connected(socket.name)
    last: dict[Any, Any] = {}

    def get_ready(mode: str, sense: Sense, which: Any) -> Steps:
        while socket.link() is Link.SYNCING:
            yield brick.clock.now_ms() + 10
        if socket.check_link() is Link.LIVE:
            if socket.mode != mode:
                socket.mode = mode
                yield from tasks.sleep(mode_change_ms)
            if PART_KINDS.get(socket.part) != kind:
                raise os_error(errno.EIO)  # it is not always ENODEV
            last.pop((mode, which), None)
        return (
            last[mode, which] if (mode, which) in last else last.setdefault((mode, which), sense(socket.part))
        )

    def read(mode: str, sense: Sense, which: Any = None, can_wait: bool = True) -> Any:
        if brick.journal:
            brick.clock.pace(socket)
        if socket.mode == mode and socket.part == part and socket.is_sound():
            value = last[mode, which] = sense(part)
            return tasks.result(value) if tasks.is_running and can_wait else value
        return (tasks.perform if can_wait else tasks.block)(get_ready(mode, sense, which))

    return read


def sonar_mm(brick: Brick, no_echo_mm: int) -> Sense:
    def sense(part: str) -> int:
        reading_mm = brick.world.sonars[part].reading_mm
        brick.readings[part] = mm = no_echo_mm if reading_mm is None else min(round(reading_mm), no_echo_mm)
        return mm

    return sense


def reflection_pct(brick: Brick) -> Sense:
    def sense(part: str) -> int:
        brick.readings[part] = pct = brick.world.floors[part].reflection_pct(brick.world.chassis)
        return pct

    return sense


def device_class(brick: Brick) -> type:
    class PUPDevice:
        read, write, reset = (NotSimulated(f"PUPDevice.{name}") for name in ("read", "write", "reset"))

        def __init__(self, port: Any):
            socket = brick.socket(port)
            socket.await_link()
            self._check = lambda: socket.check_link()

        def info(self) -> dict[str, Any]:
            """Without the device's id and modes."""
            self._check()
            return {}

    return PUPDevice
