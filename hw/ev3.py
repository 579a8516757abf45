"""The adapter for Pybricks on EV3."""

from micropython import const
from pybricks.ev3devices import ColorSensor, GyroSensor, InfraredSensor, Motor, TouchSensor, UltrasonicSensor
from pybricks.hubs import EV3Brick
from pybricks.nxtdevices import TouchSensor as OldTouchSensor
from pybricks.parameters import Port

from hw.pybricks_hub import PybricksHub

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from lib.robot_settings import Settings

_ENODEV = const(19)
_SCREEN_COLUMNS = const(22)
_GYRO_WRAP_DEG = const(65536)


class Hub(PybricksHub):
    longest_log_s = 1800
    encoder_ms = 0
    frame_ms = hunt_frame_ms = 24
    gyro_step_cdeg = 100

    def __init__(self, settings: "type[Settings]"):
        super().__init__(settings, EV3Brick(), Motor)

    def open(self, part: str) -> "Callable[[], Any]":
        kind = self._settings.kinds[part]
        if kind == "motor":
            return self._open_motor(part)
        if kind == "touch":  # an analogue sensor, whose own read raises when it is gone
            return TouchSensor(getattr(Port, self._settings.ports[part])).pressed
        readers: "dict[str, Any]" = {
            "sonar": lambda port: UltrasonicSensor(port).distance,
            "floor": lambda port: self._floor_reader(part, ColorSensor(port)),
            "ir": _seeker_reader,
            "gyro": lambda port: _gyro_reader(port, 100 if self._settings.gyro_up == "top" else -100),
        }
        return self._open_sensor(part, readers[kind])

    def _check_cable(self, port: Port) -> None:
        """The NXT's touch sensor looks like no sensor at all, so Pybricks opens one only on an empty port."""
        try:
            OldTouchSensor(port)
        except OSError:
            return
        raise OSError(_ENODEV)

    def rest(self) -> bool:
        return True

    def show(self, lines: "list[str]", choice: int = 0, fault: bool = False) -> None:
        screen = self._brick.screen
        screen.clear()
        for line in lines:
            while len(line) > _SCREEN_COLUMNS:
                cut = line.rfind(" ", 1, _SCREEN_COLUMNS + 1)
                cut = cut if cut > 0 else _SCREEN_COLUMNS
                screen.print(line[:cut])
                line = line[cut:].lstrip()
            screen.print(line)

    def show_progress(self, mode: str, mode_number: int, taken: "list[int]") -> None:
        self.show([mode, "taken " + str(taken)])

    def show_gauges(self, lines: "list[str]", levels: "list[int]") -> None:
        self.show(lines)


def _seeker_reader(port: Port) -> "Callable[[], Any]":
    beacon = InfraredSensor(port).beacon
    return lambda: (beacon(1), beacon(2), beacon(3), beacon(4))


def _gyro_reader(port: Port, cdeg_per_deg: int) -> "Callable[[], tuple[int, int]]":
    # It drifts if it was moved as it powered up, so it is restarted.
    GyroSensor(port).calibrate()  # type: ignore[attr-defined]
    gyro = GyroSensor(port)
    total_deg = 0

    def read() -> "tuple[int, int]":
        nonlocal total_deg
        total_deg += (gyro.angle() - total_deg + _GYRO_WRAP_DEG // 2) % _GYRO_WRAP_DEG - _GYRO_WRAP_DEG // 2
        return cdeg_per_deg * total_deg, cdeg_per_deg * gyro.speed()

    return read
