"""What Pybricks 4.0 has on every hub, as far as the firmware uses it. It reaches the world by closure only.

The times are those of its lib/pbio/src/port_lump.c and port_dcm_ev3.c.
"""

import errno
import os
from collections.abc import Callable
from enum import Enum
from types import ModuleType
from typing import Any, NoReturn

from posthunt.inputs.settings import PART_KINDS
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.micropython import module
from posthunt.sim.world.world import World

_SILENCE_MS = 300  # without a message, after which the port looks for a device again
_GARBLED_MS = 400  # a sensor that came back sooner talks at the wrong speed, which ends the link
_DETECT_MS = 200
SYNC_MS = 700  # assumed: it depends on how much the device has to say about itself

Direction = Enum("Direction", ["CLOCKWISE", "COUNTERCLOCKWISE"])
Link = Enum("Link", ["LIVE", "FROZEN", "BROKEN", "SYNCING"])


def os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))  # CPython sets .errno only when there is a text too


def no_files(*_args: Any, **_keywords: Any) -> NoReturn:
    raise OSError(errno.ENOENT)


class Socket:
    """A port, and how far Pybricks has followed the pulling and plugging of its cable."""

    def __init__(self, world: World, name: str):
        self._now_ms = lambda: world.now_ms
        self._wired_part = lambda: world.wiring.get(name)
        self.wait = lambda duration_ms: world.processor.wait(duration_ms)
        self.part = ""  # the last that was found here
        self.pulled_ms: int | None = None
        self.back_ms: int | None = None
        self.restarts = 0

    def is_wired(self) -> bool:
        part = self._wired_part()
        if part is None:
            if self.part and (self.pulled_ms is None or self.back_ms is not None):
                self.pulled_ms, self.back_ms = self._now_ms(), None
            return False
        self.part = part
        if self.pulled_ms is not None and self.back_ms is None:
            self.back_ms = self._now_ms()
            self.restarts += 1
        return True

    def is_known_to_be_empty(self) -> bool:
        return not self.is_wired() and (
            self.pulled_ms is None or self._now_ms() - self.pulled_ms >= _SILENCE_MS
        )

    def link(self) -> Link:
        """Of a device that sends its values as messages. A link that has timed out still looks sound."""
        wired = self.is_wired()
        if self.pulled_ms is None:
            return Link.LIVE if wired else Link.BROKEN
        if self.back_ms is None:
            return Link.FROZEN
        garbled = self.back_ms - self.pulled_ms < _SILENCE_MS
        detecting_ms = self._now_ms() - (self.pulled_ms + _GARBLED_MS if garbled else self.back_ms)
        if detecting_ms < _DETECT_MS:
            return Link.BROKEN if garbled and detecting_ms >= 0 else Link.FROZEN
        if detecting_ms < _DETECT_MS + SYNC_MS:
            return Link.SYNCING
        self.pulled_ms = self.back_ms = None
        return Link.LIVE

    def await_link(self) -> Link:
        while (link := self.link()) is Link.SYNCING:
            self.wait(10)
        if link is Link.BROKEN:
            raise os_error(errno.ENODEV)
        return link

    def link_without_waiting(self) -> Link:
        link = self.link()
        if link is Link.SYNCING or link is Link.BROKEN:
            raise os_error(errno.EAGAIN if link is Link.SYNCING else errno.ENODEV)
        return link


class Sockets:
    def __init__(self, world: World, names: list[str]):
        self.Port: Any = Enum("Port", names)  # type: ignore[misc]
        self._sockets = {port: Socket(world, port.name) for port in self.Port}

    def __getitem__(self, port: Any) -> Socket:
        if not isinstance(port, self.Port):
            raise TypeError("can't convert to Port")
        return self._sockets[port]

    def sensor(self, port: Any, kind: str, mode_change_ms: int = 0) -> Callable[[Callable[[str], Any]], Any]:
        """Opens a sensor. The result takes a function that senses, and gives what a read would."""
        socket = self[port]
        socket.await_link()
        if PART_KINDS.get(socket.part) != kind:
            raise os_error(errno.ENODEV)
        restarts_at_mode_change = None
        last: dict[Any, Any] = {}

        def read(sense: Callable[[str], Any], which: Any = None) -> Any:
            nonlocal restarts_at_mode_change
            if socket.await_link() is Link.LIVE:
                if mode_change_ms and restarts_at_mode_change != socket.restarts:
                    socket.wait(mode_change_ms)
                    restarts_at_mode_change = socket.restarts
                if PART_KINDS.get(socket.part) != kind:
                    raise os_error(errno.EIO)  # it is not always ENODEV
                last[which] = sense(socket.part)
            elif which not in last:
                last[which] = sense(socket.part)
            return last[which]

        return read


def motor_class(world: World, sockets: Sockets, check: Callable[[Socket], None], first_deg: int) -> type:
    """`check` raises once the hub knows that the motor is gone. `dc` and `brake` never do."""
    in_use: set[Any] = set()

    class Motor:
        def __init__(self, port: Any, positive_direction: Direction = Direction.CLOCKWISE):
            self._socket = socket = sockets[port]
            check(socket)
            if socket.part not in world.motors:
                raise os_error(errno.ENODEV)
            if port in in_use:
                raise os_error(errno.EBUSY)
            in_use.add(port)
            self._port = port
            self._part = socket.part
            self._sign = world.sign(self._part) * (1 if positive_direction is Direction.CLOCKWISE else -1)
            self._ticks = world.motors[self._part].ticks()
            self._zero = self._ticks - first_deg
            self.stop()

        def angle(self) -> int:
            world.processor.catch_up()
            socket = self._socket
            if socket.is_wired() and socket.pulled_ms is None:
                self._ticks = world.motors[self._part].ticks()
            else:
                check(socket)
            return self._sign * (self._ticks - self._zero)

        def dc(self, duty: float) -> None:
            world.processor.catch_up()
            if self._socket.is_wired():
                duty = 100 if duty > 100 else -100 if duty < -100 else duty
                world.motors[self._part].set_duty(self._sign * duty)

        def brake(self) -> None:
            self.dc(0)

        def stop(self) -> None:
            if self._socket.is_wired():
                world.motors[self._part].coast()

        def close(self) -> None:
            self.stop()
            in_use.discard(self._port)

    return Motor


def keypad(world: World, button: Any) -> Any:
    buttons = {"centre": button.CENTER, "left": button.LEFT, "right": button.RIGHT}

    class Keypad:
        def pressed(self) -> set[Any]:
            down = world.read_button()
            return {buttons[down]} if down else set()

    return Keypad()


def battery(world: World) -> Any:
    class Battery:
        def voltage(self) -> int:
            return round(1000 * world.chassis.battery_v)

    return Battery()


def shared_modules(world: World, console: Console, sockets: Sockets) -> dict[str, ModuleType]:
    processor = world.processor

    def wait(time: float) -> None:
        if time > 0:
            processor.wait(int(time) + world.lateness_ms())

    class StopWatch:
        def __init__(self) -> None:
            self.reset()

        def time(self) -> int:
            return int(processor.now_ms()) - self._zero_ms

        def reset(self) -> None:
            self._zero_ms = int(processor.now_ms())

    def read_input_byte() -> int | None:
        return console.typed.pop(0) if console.typed else None

    class PUPDevice:
        def __init__(self, port: Any):
            self._socket = sockets[port]
            self._socket.await_link()

        def info(self) -> dict[str, Any]:
            """Without the device's id and modes, which are not simulated."""
            self._socket.link_without_waiting()
            return {}

    tools = module("pybricks.tools", wait=wait, StopWatch=StopWatch, read_input_byte=read_input_byte)
    return {"pybricks.tools": tools, "pybricks.iodevices": module("pybricks.iodevices", PUPDevice=PUPDevice)}
