"""The part of Pybricks 4.0 for SPIKE Prime that the firmware uses. 3.6 has all of it too."""

from dataclasses import dataclass
from enum import Enum
from types import ModuleType
from typing import Any

from posthunt.sim.hub import pybricks
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.gyro import sensed_share
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.micropython import module
from posthunt.sim.hub.pybricks import Direction, Socket, Sockets
from posthunt.sim.world.world import World

_NO_ECHO_MM = 2000
_MODE_CHANGE_MS = 50
_SHAFT_DEG = 137  # a motor's angle starts wherever its shaft stands
_FACES = {"X": ("front", "back"), "Y": ("left", "right"), "Z": ("top", "bottom")}

Button = Enum("Button", ["LEFT", "RIGHT", "CENTER", "BLUETOOTH"])


@dataclass(frozen=True)
class _Vector:
    _axis: str
    _negated: bool = False

    def __neg__(self) -> "_Vector":
        return _Vector(self._axis, not self._negated)


class Axis:
    X, Y, Z = _Vector("X"), _Vector("Y"), _Vector("Z")


def modules(world: World, _disk: Disk, console: Console) -> dict[str, ModuleType]:
    sockets = Sockets(world, list("ABCDEF"))

    def check_motor(socket: Socket) -> None:
        """These motors send messages as sensors do, and so they freeze in the same way."""
        socket.link_without_waiting()

    motor = pybricks.motor_class(world, sockets, check_motor, _SHAFT_DEG)
    made = (
        module("pybricks.parameters", Port=sockets.Port, Direction=Direction, Button=Button, Axis=Axis),
        module("pybricks.pupdevices", Motor=motor, **_sensors(world, sockets)),
        module("pybricks.hubs", PrimeHub=_hub(world, console)),
    )
    return {each.__name__: each for each in made} | pybricks.shared_modules(world, console, sockets)


def builtins(world: World, _disk: Disk, console: Console) -> dict[str, Any]:
    return {"open": pybricks.no_files, "print": console.printer_to_display(world)}


def _sensors(world: World, sockets: Sockets) -> dict[str, type]:
    class UltrasonicSensor:
        def __init__(self, port: Any):
            self._read = sockets.sensor(port, "sonar", _MODE_CHANGE_MS)

        def distance(self) -> int:
            reading_mm = self._read(lambda part: world.sonars[part].reading_mm)
            return _NO_ECHO_MM if reading_mm is None else min(round(reading_mm), _NO_ECHO_MM)

    class ColorSensor:
        def __init__(self, port: Any):
            self._read = sockets.sensor(port, "floor", _MODE_CHANGE_MS)

        def reflection(self) -> int:
            return self._read(lambda part: world.floors[part].reflection_pct(world.chassis))

    class ForceSensor:
        def __init__(self, port: Any):
            self._read = sockets.sensor(port, "touch", _MODE_CHANGE_MS)

        def pressed(self) -> bool:
            return self._read(lambda _: world.bumper_pressed())

    return {kind.__name__: kind for kind in (UltrasonicSensor, ColorSensor, ForceSensor)}


def _hub(world: World, console: Console) -> type:
    stop_button = Button.CENTER
    keys = pybricks.keypad(world, Button)
    face_taken_as_up = "top"
    world.learn_gyro_bias_at_rest(only_coasting=True)

    class Keypad:
        def pressed(self) -> set[Any]:
            down = keys.pressed()
            if stop_button in down:
                raise SystemExit("stop button pressed")
            return down

    class System:
        def set_stop_button(self, button: Button) -> None:
            nonlocal stop_button
            stop_button = button

    class Display:
        def char(self, char: str) -> None:
            if len(char) != 1 or not " " <= char <= "~":
                raise ValueError("Invalid argument")
            console.lights = char

        def number(self, number: int) -> None:
            console.lights = number
            world.show(str(number))

        def icon(self, icon: list[list[int]]) -> None:
            if [len(row) for row in icon] != [5] * 5:
                raise ValueError("Invalid argument")
            console.lights = icon
            world.show(":".join("".join(str(9 * pixel // 100) for pixel in row) for row in icon))

    class IMU:
        def ready(self) -> bool:
            return world.gyro.bias_is_learnt

        def heading(self) -> float:
            return sensed_share(world, face_taken_as_up) * world.gyro.angle_deg()

        def angular_velocity(self, axis: Any = None) -> float:
            if not isinstance(axis, _Vector):
                raise NotImplementedError("only the rate about one axis is simulated")
            about_up = 0 if axis._axis != "Z" else -1 if axis._negated else 1
            return -about_up * sensed_share(world, face_taken_as_up) * world.gyro.rate_deg_s()

    class PrimeHub:
        buttons = Keypad()
        battery = pybricks.battery(world)
        display = Display()
        imu = IMU()
        system = System()

        def __init__(self, top_side: _Vector = Axis.Z, front_side: _Vector = Axis.X):
            nonlocal face_taken_as_up
            if top_side._axis == front_side._axis:
                raise ValueError("Invalid argument")
            face_taken_as_up = _FACES[top_side._axis][top_side._negated]

    return PrimeHub
