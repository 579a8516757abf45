"""The adapter for Pybricks on SPIKE Prime and Robot Inventor."""

from micropython import const
from pybricks.hubs import PrimeHub
from pybricks.parameters import Axis, Button
from pybricks.pupdevices import ColorSensor, ForceSensor, Motor, UltrasonicSensor

from hw.pybricks_hub import PybricksHub

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from lib.robot_settings import Settings

_ENODEV = const(19)
_NO_ECHO_MM = const(2000)
_BEYOND_ANY_RANGE_MM = const(4000)
_LETTER_MS = const(350)
_GAP_MS = const(60)  # or a double letter would look like one


class Hub(PybricksHub):
    longest_log_s = 300
    encoder_ms = 0
    frame_ms = hunt_frame_ms = 24
    gyro_step_cdeg = 1

    def __init__(self, settings: "type[Settings]"):
        axes: "Any" = Axis  # its stubs do not know that an axis can be negated
        x, y, z = axes.X, axes.Y, axes.Z
        up = settings.gyro_up
        top = {"top": z, "bottom": -z, "front": x, "back": -x, "left": y, "right": -y}[up]
        # A heading needs only the top. Any side at right angles to it will do for the front.
        super().__init__(settings, PrimeHub(top, z if up in ("front", "back") else x), Motor)
        self._brick.system.set_stop_button(Button.BLUETOOTH)  # the centre button is ours
        self._resting = False
        self._text = ""
        self._letters_shown = self._letter_due_ms = 0

    def open(self, part: str) -> "Callable[[], Any]":
        kind = self._settings.kinds[part]
        if kind == "motor":
            return self._open_motor(part)
        if kind == "gyro":
            imu = self._brick.imu
            return lambda: (int(100 * imu.heading()), int(-100 * imu.angular_velocity(Axis.Z)))
        readers: "dict[str, Any]" = {
            "sonar": _sonar_reader,
            "floor": lambda port: self._floor_reader(part, ColorSensor(port)),
            "touch": lambda port: ForceSensor(port).pressed,
        }
        try:
            return self._open_sensor(part, readers[kind])
        except RuntimeError:  # a force sensor whose calibration could not be read
            raise OSError(_ENODEV) from None

    def colour(self, part: str) -> str:
        """This sensor has no name for a floor that sends little light back."""
        return super().colour(part).replace("none", "black")

    def rest(self) -> bool:
        """Pybricks learns the bias only while every motor coasts, so they do until one is driven."""
        if not self._resting:
            self._resting = True
            for motor in self._motors.values():
                motor.stop()
        return self._brick.imu.ready()

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        if left_pct or right_pct or not self._resting:
            self._resting = False
            super().set_duties(left_pct, right_pct)

    def set_duty(self, attachment: str, duty_pct: int) -> None:
        if duty_pct or not self._resting:
            self._resting = False
            super().set_duty(attachment, duty_pct)

    def brake(self) -> None:
        if not self._resting:
            super().brake()

    def wait_tick(self, not_before_ms: int = 0) -> int:
        now_ms = super().wait_tick(not_before_ms)
        if self._text and now_ms >= self._letter_due_ms:
            self._spell(now_ms)
        return now_ms

    def _spell(self, now_ms: int) -> None:
        """A letter or the gap after it. The display's own `text` would block until the last letter."""
        place, is_gap = divmod(self._letters_shown, 2)
        letter = self._text[place % len(self._text)]
        self._brick.display.char(" " if is_gap else letter if " " <= letter <= "~" else "?")
        self._letters_shown += 1
        self._letter_due_ms = now_ms + (_GAP_MS if is_gap else _LETTER_MS)

    def show(self, lines: "list[str]", choice: int = 0, fault: bool = False) -> None:
        print("hub:", " | ".join(lines))
        self._text = (str(choice) + " " if choice else "") + " ".join(lines) + "  "
        self._letters_shown = self._letter_due_ms = 0

    def show_progress(self, mode: str, mode_number: int, taken: "list[int]") -> None:
        self._text = ""
        self._brick.display.number(mode_number)

    def show_gauges(self, lines: "list[str]", levels: "list[int]") -> None:
        self._text = ""
        self._brick.display.icon([[100] * level + [0] * (5 - level) for level in levels])


def _sonar_reader(port: "Any") -> "Callable[[], int]":
    distance = UltrasonicSensor(port).distance

    def read() -> int:
        distance_mm = distance()
        return _BEYOND_ANY_RANGE_MM if distance_mm == _NO_ECHO_MM else distance_mm

    return read
