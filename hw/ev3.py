"""The adapter for Pybricks on EV3. It has no timer, so the tick is a deadline loop."""

from micropython import const
from pybricks.ev3devices import ColorSensor, InfraredSensor, Motor, TouchSensor, UltrasonicSensor
from pybricks.hubs import EV3Brick
from pybricks.parameters import Button, Direction, Port
from pybricks.tools import StopWatch, read_input_byte, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from hw.config import Settings
    from lib.hints import Work

_TICK_MS = const(4)
_SCREEN_COLUMNS = const(22)
_LOG_REQUEST = const(76)  # "L"
_BUTTONS = ((Button.CENTER, "centre"), (Button.LEFT, "left"), (Button.RIGHT, "right"))


class Hub:
    blinks = False
    has_files = False
    longest_log_s = 1800

    def __init__(self, settings: "type[Settings]"):
        self._settings = settings
        self._brick = EV3Brick()
        self._motors: "dict[str, Motor]" = {}
        self._watch = StopWatch()
        self._due_ms = 0

    def open(self, part: str) -> "Callable[[], Any]":
        port = getattr(Port, self._settings.ports[part])
        if part == "floor":
            return ColorSensor(port).reflection
        if part == "touch":
            return TouchSensor(port).pressed
        if part == "ir":
            beacon = InfraredSensor(port).beacon
            return lambda: (beacon(1), beacon(2), beacon(3), beacon(4))
        if part.endswith("sonar"):
            return UltrasonicSensor(port).distance
        return self._open_motor(part, port)

    def _open_motor(self, part: str, port: Port) -> "Callable[[], int]":
        if part in self._motors:
            self._motors.pop(part).close()  # a port takes one Motor at a time
        reverse = self._settings.left_reversed if part == "left_motor" else self._settings.right_reversed
        self._motors[part] = Motor(port, Direction.COUNTERCLOCKWISE if reverse else Direction.CLOCKWISE)
        return self._motors[part].angle

    def start_tick(self, handler: "Callable[[int], None]") -> None:
        self._handler = handler
        self._due_ms = self._watch.time() + _TICK_MS

    def wait_tick(self) -> int:
        spare_ms = self._due_ms - self._watch.time()
        if spare_ms > 0:
            wait(spare_ms)
        return self.clock_ms()

    def clock_ms(self) -> int:
        now_ms = self._watch.time()
        if now_ms >= self._due_ms:
            self._due_ms += _TICK_MS
            if now_ms >= self._due_ms:
                self._due_ms = now_ms + _TICK_MS  # a missed tick is dropped, not made up in a burst
            self._handler(now_ms)
        return now_ms

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        self._motors["left_motor"].dc(left_pct)
        self._motors["right_motor"].dc(right_pct)

    def brake(self) -> None:
        for motor in self._motors.values():
            try:
                motor.brake()
            except OSError:
                pass  # unplugged, so unpowered; the other one must still stop

    def stop(self) -> None:
        self.brake()

    def button(self) -> "str | None":
        down = self._brick.buttons.pressed()
        for button, name in _BUTTONS:
            if button in down:
                return name
        return None

    def battery_mv(self) -> int:
        return self._brick.battery.voltage()

    def show(self, lines: "list[str]") -> None:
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

    def log_requested(self) -> bool:
        return read_input_byte() == _LOG_REQUEST

    def write_log(self, pieces: "Iterator[bytes]") -> "Work":
        """As lines of hex, since stdout is text."""
        print("phlog begin")
        for piece in pieces:
            print("phlog", ("{:02x}" * len(piece)).format(*piece))
            yield None
        print("phlog end")
