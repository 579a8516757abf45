"""The adapter for LEGO's MicroPython on SPIKE Prime and Robot Inventor. A timer interrupt drives the tick."""

from gc import collect, threshold  # type: ignore[attr-defined]

from hub import Image, battery, button, display, port, power_off
from machine import Timer
from micropython import const
from uos import ilistdir, mkdir, remove, rename
from utime import sleep_ms, ticks_diff, ticks_ms

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from hw.config import Settings
    from lib.hints import Work

_TICK_MS = const(4)
_SETTLE_MS = const(100)  # a change of mode returns at once, but takes effect later
_ENODEV = const(19)
_ENOSPC = const(28)
_COLOUR_SENSOR = const(61)
_DISTANCE_SENSOR = const(62)
_REFLECTION_MODE = const(1)
_MM_PER_CM = const(10)
_NO_ECHO_MM = const(2550)
_SCROLL_LEFT = const(4)
_DARK = "00000:00000:00000:00000:00000"
_DIM = "66666:66666:66666:66666:66666"
_BRIGHT = "99999:99999:99999:99999:99999"
_LOG_FOLDER = "runlogs"
_LOGS_KEPT = const(5)
_BUTTONS = ((button.center, "centre"), (button.left, "left"), (button.right, "right"))

# The rest of the firmware loads after this file. Collecting often meanwhile packs it tight: left to itself,
# it would lie scattered among garbage, with no gap wide enough for the recorder's buffer.
threshold(4096)


class Hub:
    blinks = True
    has_files = True
    longest_log_s = 300

    def __init__(self, settings: "type[Settings]"):
        collect()
        threshold(-1)  # from here on, collect only when the heap is full
        power_off(timeout=0)  # or an idle hub turns itself off while it waits for the start
        self._ports = {part: getattr(port, letter) for part, letter in settings.ports.items()}
        self._left = self._ports["left_motor"]
        self._right = self._ports["right_motor"]
        self._left_sign = -1 if settings.left_reversed else 1
        self._right_sign = -1 if settings.right_reversed else 1
        self._timer: "Any" = None
        self._error: "BaseException | None" = None
        self._now_ms = self._seen_ms = 0
        self._clock_ms = ticks_ms()
        self._lines: "list[str]" = []

    def open(self, part: str) -> "Callable[[], Any]":
        socket = self._ports[part]
        if part == "ir":
            return _open_receivers(socket)
        if part == "floor":
            _select_mode(socket, _COLOUR_SENSOR, _REFLECTION_MODE)
            return _sensor_reader(socket, 1, 0)
        if part.endswith("sonar"):
            _select_mode(socket, _DISTANCE_SENSOR, 0)
            return _sensor_reader(socket, _MM_PER_CM, _NO_ECHO_MM)
        _present(socket.motor).mode([(1, 0), (2, 0), (3, 0), (0, 0)])
        sleep_ms(_SETTLE_MS)
        return _encoder_reader(socket, self._left_sign if part == "left_motor" else self._right_sign)

    def start_tick(self, handler: "Callable[[int], None]") -> None:
        self._handler = handler
        self._timer = Timer(-1, mode=Timer.PERIODIC, period=_TICK_MS, callback=self._on_timer)

    def _on_timer(self, _timer: "Any") -> None:
        try:
            clock_ms = ticks_ms()
            self._now_ms += ticks_diff(clock_ms, self._clock_ms)
            self._clock_ms = clock_ms
            self._handler(self._now_ms)
        except BaseException as error:
            # The timer would print this and drop it, Ctrl-C included, while the main loop drove on.
            if not isinstance(self._error, KeyboardInterrupt):
                self._error = error
            self.brake()

    def wait_tick(self) -> int:
        while self._now_ms == self._seen_ms and self._error is None:
            sleep_ms(1)  # LEGO's firmware has no machine.idle
        error = self._error
        if error is not None:
            self._error = None
            raise error
        self._seen_ms = self._now_ms
        return self._seen_ms

    def clock_ms(self) -> int:
        return self._now_ms

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        if self._error is None:
            left = self._left.motor
            right = self._right.motor
            if left is None or right is None:
                raise OSError(_ENODEV)
            left.pwm(self._left_sign * left_pct)
            right.pwm(self._right_sign * right_pct)

    def brake(self) -> None:
        for socket in (self._left, self._right):
            try:
                _present(socket.motor).brake()
            except Exception:
                pass  # unplugged, so unpowered; the other one must still stop

    def stop(self) -> None:
        self.brake()
        if self._timer is not None:
            self._timer.deinit()

    def button(self) -> "str | None":
        for key, name in _BUTTONS:
            if key.is_pressed():
                return name
        return None

    def battery_mv(self) -> int:
        return battery.voltage()

    def show(self, lines: "list[str]") -> None:
        self._lines = lines
        display.show(" ".join(lines) + "  ", delay=300, wait=False, loop=True, fade=_SCROLL_LEFT)

    def show_progress(self, mode: str, mode_number: int, taken: "list[int]") -> None:
        """Text is too slow for a run: dim dots from the top count the mode, bright ones below the posts."""
        dim_to = mode_number + mode_number // 5  # a colon follows every five
        bright_from = len(_DARK) - len(taken) - len(taken) // 5
        if dim_to > bright_from:
            dim_to = bright_from
        display.show(Image(_DIM[:dim_to] + _DARK[dim_to:bright_from] + _BRIGHT[bright_from:]))

    def show_gauges(self, lines: "list[str]", levels: "list[int]") -> None:
        display.show(Image(":".join(["9" * level + "0" * (5 - level) for level in levels])))

    def log_requested(self) -> bool:
        return False  # mpremote fetches the files by itself

    def write_log(self, pieces: "Iterator[bytes]") -> "Work":
        """An old log goes only once the new one is whole, so a full disk or a power cut harms none."""
        unfinished = _LOG_FOLDER + "/unfinished.phlog"
        try:
            numbers = _log_numbers()
            with open(unfinished, "wb") as file:
                for piece in pieces:
                    if file.write(piece) != len(piece):
                        raise OSError(_ENOSPC)
                    yield None
            rename(unfinished, _log_path(numbers[-1] + 1 if numbers else 1))
            for number in numbers[: 1 - _LOGS_KEPT]:
                remove(_log_path(number))
        except OSError:
            self.show(self._lines + ["log not saved: disk full?"])


def _log_numbers() -> "list[int]":
    try:
        names = [entry[0] for entry in ilistdir(_LOG_FOLDER)]
    except OSError:
        mkdir(_LOG_FOLDER)
        return []
    numbers = [int(name[4:-6]) for name in names if name[4:-6].isdigit()]
    return sorted([number for number in numbers if _log_path(number)[len(_LOG_FOLDER) + 1 :] in names])


def _log_path(number: int) -> str:
    return "{}/run-{:04}.phlog".format(_LOG_FOLDER, number)


def _present(thing: "Any") -> "Any":
    """The hub gives None for whatever is not plugged in."""
    if thing is None:
        raise OSError(_ENODEV)
    return thing


def _select_mode(socket: "Any", device_type: int, mode: int) -> None:
    if socket.info()["type"] != device_type:
        raise OSError(_ENODEV)
    _present(socket.device).mode(mode)
    sleep_ms(_SETTLE_MS)


def _encoder_reader(socket: "Any", sign: int) -> "Callable[[], int]":
    def read() -> int:
        motor = socket.motor
        ticks = None if motor is None else motor.get()[1]
        if ticks is None:
            raise OSError(_ENODEV)
        return sign * ticks

    return read


def _sensor_reader(socket: "Any", scale: int, if_none: int) -> "Callable[[], int]":
    def read() -> int:
        device = socket.device
        if device is None:
            raise OSError(_ENODEV)
        value = device.get()[0]
        return if_none if value is None else scale * value

    return read


def _open_receivers(socket: "Any") -> "Callable[[], int]":
    socket.mode(port.MODE_GPIO)
    sleep_ms(_SETTLE_MS)
    front = _present(getattr(socket, "p5", None))
    right = _present(getattr(socket, "p6", None))
    front.direction(0)
    right.direction(0)
    return lambda: 3 - front.value() - 2 * right.value()  # a pin is low while it sees light
