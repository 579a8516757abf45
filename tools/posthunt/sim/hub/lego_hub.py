"""The part of LEGO's `hub` module that the firmware uses. Its classes reach the world by closure only."""

import re
from types import ModuleType, SimpleNamespace
from typing import Any

from posthunt.inputs.settings import PART_KINDS
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.gyro import sensed_share
from posthunt.sim.hub.lego_files import Disk, open_function, uos_module
from posthunt.sim.hub.lego_machine import timing_modules
from posthunt.sim.hub.micropython import module
from posthunt.sim.world.world import World

_MODE_DEFAULT, _MODE_GPIO = 0, 3
_ENCODER_REFRESH_MS = 10
_BOOT_MS = 1000  # devices are not there yet for about this long after a reset
_MODE_CHANGE_MS = 30
_APP_MODE = [(1, 0), (2, 0), (3, 0), (0, 0)]
_COLOURS: dict[str | None, int] = {"black": 0, "blue": 3, "green": 5, "yellow": 7, "red": 9, "white": 10}
_TYPES = {"motor": 48, "floor": 61, "sonar": 62, "touch": 63}
_LED_COLOURS = "off,pink,violet,blue,turquoise,light green,green,yellow,orange,red,white".split(",")  # noqa: SIM905
_FACES = ("top", "front", "right", "bottom", "back", "left")


def modules(world: World, disk: Disk, console: Console) -> dict[str, ModuleType]:
    return {"hub": hub_module(world, console), "uos": uos_module(disk), **timing_modules(world)}


def builtins(_world: World, disk: Disk, console: Console) -> dict[str, Any]:
    return {"open": open_function(disk), "print": console.print}


class Image:
    def __init__(self, string: str):
        if not re.fullmatch(r"(\d{5}[:\n]){4}\d{5}[:\n]?", string):
            raise ValueError("unexpected character in Image definition")
        self._string = string

    def __str__(self) -> str:
        return self._string


def hub_module(world: World, console: Console) -> ModuleType:
    def show(
        image: Image | str,
        *,
        delay: int = 400,
        level: int = 9,
        clear: bool = False,
        wait: bool = True,
        loop: bool = False,
        fade: int = 0,
    ) -> None:
        world.show(str(image))
        if wait and isinstance(image, str) and len(image) > 1:
            world.processor.wait(delay * len(image))

    def key(name: str) -> SimpleNamespace:
        return SimpleNamespace(is_pressed=lambda: world.read_button() == name)

    def beep(freq: int = 1000, time: int = 1000, waveform: int = 0) -> None:
        if not (100 <= freq <= 10000 and 0 <= time <= 32767):
            raise ValueError("beep out of range")
        console.beeps.append((world.now_ms, freq, time))

    def led(color: int) -> None:
        console.lights = _LED_COLOURS[color]

    def power_off(*, timeout: int) -> None:
        """Only sets the idle time-out, which no simulated run is long enough to meet."""

    encoders = {part: wheel.ticks() for part, wheel in world.motors.items()}
    world.every(
        1, _ENCODER_REFRESH_MS, lambda: encoders.update({part: w.ticks() for part, w in world.motors.items()})
    )
    ports = {letter: _port(world, letter, encoders) for letter in "ABCDEF"}
    return module(
        "hub",
        Image=Image,
        port=SimpleNamespace(MODE_DEFAULT=_MODE_DEFAULT, MODE_GPIO=_MODE_GPIO, **ports),
        button=SimpleNamespace(center=key("centre"), left=key("left"), right=key("right")),
        display=SimpleNamespace(show=show, clear=lambda: world.show("")),
        battery=SimpleNamespace(voltage=lambda: round(1000 * world.chassis.battery_v)),
        sound=SimpleNamespace(beep=beep),
        led=led,
        motion=_motion(world),
        power_off=power_off,
    )


def _motion(world: World) -> SimpleNamespace:
    face_taken_as_up = "top"
    zero_deg: float | None = None
    if world.robot.ports.gyro:
        world.learn_gyro_bias_at_rest()

    def align_to_model(*, top: int, front: int) -> None:
        nonlocal face_taken_as_up
        if top not in range(6) or front not in range(6) or top % 3 == front % 3:
            raise ValueError("invalid orientation")
        face_taken_as_up = _FACES[top]

    def share() -> int:
        """Until the hub has rested, it reports no turning."""
        return sensed_share(world, face_taken_as_up) if world.gyro.bias_is_learnt else 0

    def yaw_pitch_roll() -> tuple[int, int, int]:
        nonlocal zero_deg
        if zero_deg is None and world.gyro.bias_is_learnt:
            zero_deg = world.gyro.angle_deg()
        return (round(share() * (world.gyro.angle_deg() - (zero_deg or 0))) + 180) % 360 - 180, 0, 0

    def gyroscope(filtered: bool = False) -> tuple[int, int, int]:
        return 0, 0, round(-share() * world.gyro.rate_deg_s())

    return SimpleNamespace(align_to_model=align_to_model, yaw_pitch_roll=yaw_pitch_roll, gyroscope=gyroscope)


def _port(world: World, letter: str, encoders: dict[str, int]) -> Any:
    kinds = PART_KINDS | dict.fromkeys(world.motors, "motor")

    class Device:
        def __init__(self, part: str):
            self._part = part
            self._mode: Any = 0
            self._ready_ms = 0

        def mode(self, mode: Any) -> None:
            self._mode, self._ready_ms = mode, world.now_ms + _MODE_CHANGE_MS

        def get(self) -> list[int | None]:
            if world.now_ms < self._ready_ms:
                return [None]
            if self._part in world.floors:
                floor = world.floors[self._part]
                if self._mode == [(1, 0), (0, 0)]:
                    return [floor.reflection_pct(world.chassis), _COLOURS.get(floor.colour(world.chassis))]
                return [floor.reflection_pct(world.chassis) if self._mode == 1 else None]
            if self._part == "touch":
                return [int(world.bumper_pressed()) if self._mode == 1 else None]
            reading_mm = world.sonars[self._part].reading_mm
            return [None if reading_mm is None else round(reading_mm / 10)]

    class Motor(Device):
        def __init__(self, part: str):
            super().__init__(part)
            self._zero = encoders[part]  # it counts from where it was plugged in
            self._pwm = 0

        def get(self) -> list[int | None]:
            if self._mode != _APP_MODE or world.now_ms < self._ready_ms:
                return [self._pwm]
            motor, sign = world.motors[self._part], world.sign(self._part)
            ticks = sign * (encoders[self._part] - self._zero)
            return [
                int(sign * motor.speed_pct()),
                ticks,
                (ticks + 180) % 360 - 180,
                self._pwm,
            ]

        def pwm(self, value: int) -> None:
            if type(value) is not int:
                raise TypeError("can't convert float to int")
            if not -100 <= value <= 100:
                raise ValueError("pwm out of range")
            if world.wiring.get(letter) == self._part:
                self._pwm = value
                if value:
                    world.motors[self._part].set_duty(world.sign(self._part) * value)
                else:
                    world.motors[self._part].coast()

        def brake(self) -> None:
            if world.wiring.get(letter) == self._part:
                self._pwm = 0
                world.motors[self._part].set_duty(0)

        def float(self) -> None:
            self.pwm(0)

    class Pin:
        def __init__(self, receiver: int):
            self._receiver = receiver
            self._direction = 1

        def direction(self, direction: int | None = None) -> int:
            self._direction = self._direction if direction is None else direction
            return self._direction

        def value(self) -> int:
            listening = self._direction == 0 and world.wiring.get(letter) == "ir"
            return (
                0 if listening and world.light.shines_on(world.chassis, self._receiver, world.now_ms) else 1
            )

    class Port:
        def __init__(self) -> None:
            self._attached: Device | None = None
            self._gpio = False

        def mode(self, mode: int) -> None:
            self._gpio = mode == _MODE_GPIO
            if self._gpio:
                world.at(world.now_ms + _MODE_CHANGE_MS, lambda: vars(self).update(p5=Pin(0), p6=Pin(1)))

        def info(self) -> dict[str, int | None]:
            return {"type": _TYPES[kinds[self.device._part]] if self.device else None}

        @property
        def device(self) -> Device | None:
            part = world.wiring.get(letter)
            if self._attached is not None and self._attached._part == part and not self._gpio:
                return self._attached
            self._attached = None
            if part and kinds[part] in _TYPES and world.now_ms >= _BOOT_MS and not self._gpio:
                self._attached = Motor(part) if part in encoders else Device(part)
            return self._attached

        @property
        def motor(self) -> Device | None:
            device = self.device
            return device if type(device) is Motor else None

    return Port()
