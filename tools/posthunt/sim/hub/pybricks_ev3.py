"""The part of Pybricks 4.0 for EV3 that the firmware uses."""

import errno
from enum import Enum
from types import ModuleType
from typing import Any

from posthunt.sim.hub import pybricks
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.gyro import sensed_share
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.micropython import module
from posthunt.sim.hub.pybricks import Direction, Socket, Sockets, os_error
from posthunt.sim.world.world import World

_NO_ECHO_MM = 2550
_SEEKER_MODE_CHANGE_MS = 1100
_MOTOR_DETECT_MS = 200
_GYRO_OPEN_MS = 100
_GYRO_RESTART_MS = 400
_STILL_DEG = 0.1
_GYRO_MOST_DEG_S = 440
_GYRO_STALL_DEG = 8
_GYRO_STALLS_EVERY_DEG = 131  # assumed: the report does not say how often

Button = Enum("Button", ["LEFT", "RIGHT", "CENTER", "UP", "DOWN"])


def modules(world: World, _disk: Disk, console: Console) -> dict[str, ModuleType]:
    sockets = Sockets(world, ["A", "B", "C", "D", "S1", "S2", "S3", "S4"])

    def check_motor(socket: Socket) -> None:
        """The port believes a change only once it has lasted."""
        if not socket.is_wired():
            if socket.pulled_ms is None or world.now_ms - socket.pulled_ms >= _MOTOR_DETECT_MS:
                raise os_error(errno.ENODEV)
        elif socket.pulled_ms is not None and socket.back_ms is not None:
            was_noticed = socket.back_ms - socket.pulled_ms >= _MOTOR_DETECT_MS
            if was_noticed and world.now_ms - socket.back_ms < _MOTOR_DETECT_MS:
                raise os_error(errno.ENODEV)
            socket.pulled_ms = socket.back_ms = None

    class TouchSensor:
        """The NXT's, which cannot be told from an empty port."""

        def __init__(self, port: Any):
            if not sockets[port].is_known_to_be_empty():
                raise os_error(errno.ENODEV)

    motor = pybricks.motor_class(world, sockets, check_motor, first_deg=0)
    made = (
        module("pybricks.parameters", Port=sockets.Port, Direction=Direction, Button=Button),
        module("pybricks.ev3devices", Motor=motor, **_sensors(world, sockets)),
        module("pybricks.nxtdevices", TouchSensor=TouchSensor),
        module("pybricks.hubs", EV3Brick=_brick(world)),
    )
    return {each.__name__: each for each in made} | pybricks.shared_modules(world, console, sockets)


def builtins(_world: World, _disk: Disk, console: Console) -> dict[str, Any]:
    return {"open": pybricks.no_files, "print": console.print}


def _sensors(world: World, sockets: Sockets) -> dict[str, type]:
    class UltrasonicSensor:
        def __init__(self, port: Any):
            self._read: Any = sockets.sensor(port, "sonar")

        def distance(self, silent: bool = False) -> int:
            if silent:
                raise os_error(errno.ETIMEDOUT)  # it can freeze the real sensor
            reading_mm = self._read(lambda part: world.sonars[part].reading_mm)
            return _NO_ECHO_MM if reading_mm is None else min(round(reading_mm), _NO_ECHO_MM)

    class ColorSensor:
        def __init__(self, port: Any):
            self._read: Any = sockets.sensor(port, "floor")

        def reflection(self) -> int:
            return self._read(lambda part: world.floors[part].reflection_pct(world.chassis))

    class TouchSensor:
        def __init__(self, port: Any):
            self._socket = sockets[port]
            self.pressed()

        def pressed(self) -> bool:
            if not self._socket.is_wired() or self._socket.part != "touch":
                raise os_error(errno.ENODEV)
            return world.bumper_pressed()

    class InfraredSensor:
        def __init__(self, port: Any):
            self._read: Any = sockets.sensor(port, "ir", _SEEKER_MODE_CHANGE_MS)

        def beacon(self, channel: int) -> tuple[int | None, int | None]:
            if not 1 <= channel <= 4:
                raise ValueError("Invalid argument")
            return self._read(lambda _: world.light.beacon(world.chassis, channel, world.now_ms), channel)

    class GyroSensor:
        def __init__(self, port: Any):
            self._read: Any = sockets.sensor(port, "gyro")
            world.processor.wait(_GYRO_OPEN_MS)
            self._shown_deg = self._zero_deg = self._true_deg()

        def calibrate(self) -> None:
            """It learns its bias as it restarts, but only if it is still."""
            before_deg = world.chassis.pose()[2]
            world.processor.wait(_GYRO_RESTART_MS + pybricks.SYNC_MS)
            if abs(world.chassis.pose()[2] - before_deg) < _STILL_DEG:
                world.gyro.learn_bias()

        def angle(self) -> int:
            return self._read(lambda _: self._angle_deg(), "angle")

        def speed(self) -> int:
            deg_s = self._read(lambda _: round(sensed_share(world, "top") * world.gyro.rate_deg_s()), "speed")
            return max(-_GYRO_MOST_DEG_S, min(_GYRO_MOST_DEG_S, deg_s))

        def _true_deg(self) -> int:
            return round(sensed_share(world, "top") * world.gyro.angle_deg())

        def _angle_deg(self) -> int:
            """Anticlockwise, it stalls now and then, and catches up in one jump."""
            true_deg = self._true_deg()
            short_deg = _GYRO_STALL_DEG - (true_deg + _GYRO_STALLS_EVERY_DEG // 2) % _GYRO_STALLS_EVERY_DEG
            self._shown_deg = max(true_deg, min(self._shown_deg, true_deg + short_deg))
            return (self._shown_deg + 32768) % 65536 - 32768 - self._zero_deg

    kinds = (UltrasonicSensor, ColorSensor, TouchSensor, InfraredSensor, GyroSensor)
    return {kind.__name__: kind for kind in kinds}


def _brick(world: World) -> type:
    class Screen:
        def clear(self) -> None:
            world.display = ""

        def print(self, *args: Any, sep: str = " ", end: str = "\n") -> None:
            world.show(world.display + sep.join(map(str, args)) + end)

    class EV3Brick:
        screen = Screen()
        buttons = pybricks.keypad(world, Button)
        battery = pybricks.battery(world)

    return EV3Brick
