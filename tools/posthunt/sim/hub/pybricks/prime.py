"""Pybricks on SPIKE Prime and Robot Inventor."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from posthunt.sim.hub.console import Console
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import NotSimulated, not_simulated, of_kind, percent, require, strict
from posthunt.sim.hub.pybricks.color import nearest
from posthunt.sim.hub.pybricks.display import light_matrix
from posthunt.sim.hub.pybricks.drive_base import drive_base_class
from posthunt.sim.hub.pybricks.imu import imu_object, unit
from posthunt.sim.hub.pybricks.library import all_modules, hub_builtins
from posthunt.sim.hub.pybricks.motor import motor_class
from posthunt.sim.hub.pybricks.panel import panel
from posthunt.sim.hub.pybricks.parameters import Axis, Button
from posthunt.sim.hub.pybricks.sensor import open_sensor, reflection_pct, sonar_mm
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.hub.pybricks.sockets import Socket
from posthunt.sim.hub.pybricks.tools import menu_function
from posthunt.sim.hub.pybricks.tuning import PRIME_MOTORS
from posthunt.sim.world.world import World

_NO_ECHO_MM = 2000
_SONAR_MODE_CHANGE_MS, _COLOR_MODE_CHANGE_MS = 50, 30
_FULL_FORCE_N, _FULL_TRAVEL_MM = 10.0, 8.0  # the world's bumper is either free or pressed right in


def modules(world: World, _disk: Disk, console: Console) -> dict[str, ModuleType]:
    brick = Brick(world, console, list("ABCDEF"), stop_button=Button.CENTER)
    world.learn_gyro_bias_at_rest(only_coasting=True)
    servo_of: dict[Any, Servo] = {}
    motor = motor_class(brick, servo_of, PRIME_MOTORS, Socket.check_link, knows_its_mark=True)
    others = not_simulated(
        "ColorDistanceSensor ColorLightMatrix DCMotor DuploTrain InfraredSensor Light MarioHub PFMotor "
        "Remote TechnicMoveHub TiltSensor"
    )
    own: dict[str, dict[str, Any]] = {
        "hubs": dict.fromkeys(("PrimeHub", "InventorHub", "ThisHub"), _hub(brick)),
        "pupdevices": {"Motor": motor} | _sensors(brick) | others,
        "robotics": {"DriveBase": drive_base_class(brick, motor, servo_of, has_gyro=True)},
        "tools": {"hub_menu": menu_function(brick)},
    }
    return all_modules(brick, "primehub", own)


def builtins(world: World, _disk: Disk, console: Console) -> dict[str, Any]:
    return hub_builtins() | {"print": console.printer_to_display(world)}


def _hub(brick: Brick) -> type:
    class Charger:
        """It is never plugged in."""

        def connected(self) -> bool:
            return False

        def status(self) -> int:
            return 0

        def current(self) -> int:
            return 0

    def start(self: Any, top_side: Any = Axis.Z, front_side: Any = Axis.X) -> None:
        brick.declared.top_face = brick.attitude.mount(unit(top_side), unit(front_side))

    parts = {"display": light_matrix(brick), "imu": imu_object(brick), "charger": Charger()}
    return strict(
        type("PrimeHub", (), {"__init__": start, "ble": NotSimulated("hub.ble")} | panel(brick) | parts)
    )


def _lights(read: Callable[..., Any], count: int) -> Any:
    @strict
    class LightArray:
        def on(self, brightness: Any = 100) -> Any:
            levels = brightness if isinstance(brightness, (list, tuple)) else [brightness] * count
            require(len([percent(level) for level in levels]) == count)
            return read("lights", lambda _: None)

        def off(self) -> Any:
            return self.on(0)

    return LightArray()


def _sensors(brick: Brick) -> dict[str, type]:
    world, color = brick.world, brick.Color
    sense_mm, sense_pct = sonar_mm(brick, _NO_ECHO_MM), reflection_pct(brick)

    def sense_hsv(part: str) -> Any:
        return color(*world.floors[part].hsv(world.chassis))

    def require_surface(surface: bool) -> None:
        if not surface:
            NotSimulated("surface=False")()

    @strict
    class UltrasonicSensor:
        lights: Any = None
        presence = NotSimulated("UltrasonicSensor.presence")

        def __init__(self, port: Any):
            self._read = open_sensor(brick, port, "sonar", _SONAR_MODE_CHANGE_MS)
            self.lights = _lights(self._read, 4)

        def distance(self) -> Any:
            return self._read("distance", sense_mm)

    @strict
    class ColorSensor:
        lights: Any = None
        ambient = NotSimulated("ColorSensor.ambient")

        def __init__(self, port: Any):
            self._read = open_sensor(brick, port, "floor", _COLOR_MODE_CHANGE_MS)
            self._colors: Sequence[Any] = (
                color.RED,
                color.YELLOW,
                color.GREEN,
                color.BLUE,
                color.WHITE,
                color.NONE,
            )
            self.lights = _lights(self._read, 3)
            self._read("surface", lambda _: None, "opened")

        def reflection(self) -> Any:
            return self._read("surface", sense_pct)

        def hsv(self, surface: bool = True) -> Any:
            require_surface(surface)
            return self._read("surface", sense_hsv, "hsv")

        def color(self, surface: bool = True) -> Any:
            require_surface(surface)
            return self._read("surface", lambda part: nearest(sense_hsv(part), self._colors), "color")

        def detectable_colors(self, colors: Any = None) -> Any:
            if colors is None:
                return self._colors
            self._colors = type(colors)(of_kind(each, color) for each in colors)
            return None

    @strict
    class ForceSensor:
        def __init__(self, port: Any):
            self._read = open_sensor(brick, port, "touch")

        def pressed(self, force: float = 3) -> Any:
            return self._read("force", lambda _: _FULL_FORCE_N * world.bumper_pressed() >= force, force)

        def touched(self) -> Any:
            return self._read("force", lambda _: world.bumper_pressed(), "touched")

        def force(self) -> Any:
            return self._read("force", lambda _: _FULL_FORCE_N * world.bumper_pressed(), "force")

        def distance(self) -> Any:
            return self._read("force", lambda _: _FULL_TRAVEL_MM * world.bumper_pressed(), "distance")

    return {kind.__name__: kind for kind in (UltrasonicSensor, ColorSensor, ForceSensor)}
