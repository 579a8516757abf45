"""Pybricks on the EV3."""

import errno
from types import ModuleType
from typing import Any

from posthunt.sim.hub.console import Console
from posthunt.sim.hub.gyro import sensed_share
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import (
    NotSimulated,
    not_connected,
    not_simulated,
    of_kind,
    os_error,
    require,
    strict,
    whole,
)
from posthunt.sim.hub.pybricks.declared import Device
from posthunt.sim.hub.pybricks.display import screen
from posthunt.sim.hub.pybricks.drive_base import drive_base_class
from posthunt.sim.hub.pybricks.library import all_modules, hub_builtins
from posthunt.sim.hub.pybricks.motor import motor_class
from posthunt.sim.hub.pybricks.panel import panel
from posthunt.sim.hub.pybricks.parameters import Button, Direction
from posthunt.sim.hub.pybricks.sensor import open_sensor, reflection_pct, sonar_mm
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.hub.pybricks.sockets import SYNC_MS, Socket
from posthunt.sim.hub.pybricks.tasks import Steps
from posthunt.sim.hub.pybricks.tuning import EV3_MOTORS
from posthunt.sim.world.world import World

_NO_ECHO_MM = 2550
_SEEKER_MODE_CHANGE_MS, _COLOR_MODE_CHANGE_MS = 1100, 30
_GYRO_OPEN_MS = 100
_GYRO_RESTART_MS = 400
_STILL_DEG = 0.1
_GYRO_MOST_DEG_S = 440
_GYRO_STALL_DEG = 8
_GYRO_STALLS_EVERY_DEG = 131  # assumed: the report does not say how often


def modules(world: World, _disk: Disk, console: Console) -> dict[str, ModuleType]:
    brick = Brick(world, console, ["A", "B", "C", "D", "S1", "S2", "S3", "S4"], stop_button=Button.LEFT_UP)

    class TouchSensor:
        """The NXT's, which cannot be told from an empty port."""

        pressed = NotSimulated("nxtdevices.TouchSensor.pressed")

        def __init__(self, port: Any):
            if not brick.socket(port).is_known_to_be_empty():
                raise not_connected(port.name)

    servo_of: dict[Any, Servo] = {}
    motor = motor_class(brick, servo_of, EV3_MOTORS, Socket.check_bare_motor, knows_its_mark=False)
    old = "ColorSensor EnergyMeter LightSensor SoundSensor TemperatureSensor UltrasonicSensor VernierAdapter"
    hub = type("EV3Brick", (), panel(brick) | {"screen": screen(brick)})
    own: dict[str, dict[str, Any]] = {
        "hubs": {"EV3Brick": hub, "ThisHub": hub},
        "ev3devices": {"Motor": motor, "GyroSensor": _gyro(brick)} | _sensors(brick),
        "nxtdevices": {"TouchSensor": TouchSensor}
        | {name: NotSimulated(f"nxtdevices.{name}") for name in old.split()},
        "parameters": not_simulated("Font Image ImageFile"),
        "robotics": {"DriveBase": drive_base_class(brick, motor, servo_of, has_gyro=False)},
    }
    return all_modules(brick, "ev3", own)


def builtins(_world: World, _disk: Disk, console: Console) -> dict[str, Any]:
    return hub_builtins() | {"print": console.print}


def _sensors(brick: Brick) -> dict[str, type]:
    world = brick.world
    sense_mm, sense_pct = sonar_mm(brick, _NO_ECHO_MM), reflection_pct(brick)

    @strict
    class UltrasonicSensor:
        presence = NotSimulated("UltrasonicSensor.presence")

        def __init__(self, port: Any):
            self._read = open_sensor(brick, port, "sonar")

        def distance(self, silent: bool = False) -> Any:
            if silent:
                raise os_error(errno.ETIMEDOUT)  # it can freeze the real sensor
            return self._read("distance", sense_mm)

    @strict
    class ColorSensor:
        ambient = NotSimulated("ColorSensor.ambient")

        def __init__(self, port: Any):
            self._read = open_sensor(brick, port, "floor", _COLOR_MODE_CHANGE_MS)

        def reflection(self) -> Any:
            return self._read("", sense_pct)

        def color(self) -> Any:
            return self._read(
                "color",
                lambda part: brick.Color[(world.floors[part].colour(world.chassis) or "none").upper()],
            )

        def rgb(self) -> Any:
            return self._read("rgb", lambda part: tuple(map(int, world.floors[part].rgb_pct(world.chassis))))

    @strict
    class TouchSensor:
        def __init__(self, port: Any):
            socket = brick.socket(port)
            brick.declared.devices.setdefault(socket.name, Device("touch"))

            def read() -> bool:
                if not socket.is_wired() or socket.part != "touch":
                    raise not_connected(socket.name)
                if brick.journal:
                    brick.clock.pace(socket)
                return world.bumper_pressed()

            self._read = read
            read()

        def pressed(self) -> bool:
            return self._read()

    @strict
    class InfraredSensor:
        distance, buttons, keypad = (
            NotSimulated(f"InfraredSensor.{name}") for name in ("distance", "buttons", "keypad")
        )

        def __init__(self, port: Any):
            self._read = open_sensor(brick, port, "ir", _SEEKER_MODE_CHANGE_MS)

        def beacon(self, channel: int) -> Any:
            require(1 <= channel <= 4)
            return self._read(
                "seek", lambda _: world.light.beacon(world.chassis, channel, world.now_ms), channel
            )

    return {kind.__name__: kind for kind in (UltrasonicSensor, ColorSensor, TouchSensor, InfraredSensor)}


def _gyro(brick: Brick) -> type:
    world, tasks = brick.world, brick.tasks

    def true_deg() -> int:
        return round(sensed_share(world, "top") * world.gyro.angle_deg())

    def sense_deg_s(_part: str) -> int:
        deg_s = round(sensed_share(world, "top") * world.gyro.rate_deg_s())
        return max(-_GYRO_MOST_DEG_S, min(_GYRO_MOST_DEG_S, deg_s))

    def restart() -> Steps:
        """It learns its bias as it restarts, but only if it is still."""
        before_deg = world.chassis.pose()[2]
        yield from tasks.sleep(_GYRO_RESTART_MS + SYNC_MS)
        if abs(world.chassis.pose()[2] - before_deg) < _STILL_DEG:
            world.gyro.learn_bias()

    @strict
    class GyroSensor:
        def __init__(self, port: Any, direction: Direction = Direction.CLOCKWISE):
            self._sign = of_kind(direction, Direction).value
            brick.declared.top_face = "top" if self._sign > 0 else "bottom"
            self._read = open_sensor(brick, port, "gyro")
            brick.clock.pause(_GYRO_OPEN_MS)
            self._shown_deg = true_deg()
            self._zero_deg = self._sign * self._shown_deg

        def calibrate(self) -> Any:
            return tasks.perform(restart())

        def angle(self) -> int:
            return self._sign * self._read("", self._sense_deg, "angle", can_wait=False) - self._zero_deg

        def speed(self) -> int:
            return self._sign * self._read("", sense_deg_s, "speed", can_wait=False)

        def reset_angle(self, angle: float) -> None:
            self._zero_deg += self.angle() - whole(angle)

        def _sense_deg(self, _part: str) -> int:
            """Anticlockwise, it stalls now and then, and catches up in one jump."""
            deg = true_deg()
            short_deg = _GYRO_STALL_DEG - (deg + _GYRO_STALLS_EVERY_DEG // 2) % _GYRO_STALLS_EVERY_DEG
            self._shown_deg = max(deg, min(self._shown_deg, deg + short_deg))
            return (self._shown_deg + 32768) % 65536 - 32768

    return GyroSensor
