"""The adapter for LEGO's MicroPython on SPIKE Prime and Robot Inventor. A timer interrupt drives the tick."""

from gc import collect, threshold  # type: ignore[attr-defined]

from hub import Image, battery, button, display, led, motion, port, power_off, sound
from machine import Timer
from micropython import const
from utime import sleep_ms

from hw.timer_hub import TimerHub

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from lib.robot_settings import Settings

_SETTLE_MS = const(100)  # a change of mode returns at once, but takes effect later
_PACKING_BYTES = const(4096)
_ENODEV = const(19)
_COLOUR_SENSOR = const(61)
_DISTANCE_SENSOR = const(62)
_FORCE_SENSOR = const(63)
_COLOUR_MODE = const(0)
_REFLECTION_MODE = const(1)
_TOUCH_MODE = const(1)
_MM_PER_CM = const(10)
_NO_ECHO_MM = const(4000)  # beyond any range that can be set
_SCROLL_LEFT = const(4)
_DARK = "00000:00000:00000:00000:00000"
_DIM = "66666:66666:66666:66666:66666"
_BRIGHT = "99999:99999:99999:99999:99999"
_FACES = ("top", "front", "right", "bottom", "back", "left")  # as LEGO numbers them

# The rest of the firmware loads after this file. Collecting often meanwhile packs it tight: left to itself,
# it would lie scattered among garbage, with no gap wide enough for the recorder's buffer.
threshold(_PACKING_BYTES)


class Hub(TimerHub):
    longest_log_s = 300
    encoder_ms = 10
    frame_ms = 28  # its interpreter is the slowest
    hunt_frame_ms = 44  # which leaves the map its share of the time
    gyro_step_cdeg = 100

    def __init__(self, settings: "type[Settings]"):
        self.pack_heap(False)
        power_off(timeout=0)  # or an idle hub turns itself off while it waits for the start
        super().__init__(settings.tick_ms)
        self._settings = settings
        self._wheels = [getattr(port, settings.ports[part]) for part in ("left_motor", "right_motor")]
        self._attachments = {name: getattr(port, letter) for name, letter in settings.motors.items()}
        self._drivers = {name: _driver(socket, False) for name, socket in self._attachments.items()}
        self._drive_left = _driver(self._wheels[0], settings.left_reversed)
        self._drive_right = _driver(self._wheels[1], settings.right_reversed)
        self.button = _button_reader()

    def pack_heap(self, is_loading: bool) -> None:
        collect()
        threshold(_PACKING_BYTES if is_loading else -1)  # or only when the heap is full

    def open(self, part: str) -> "Callable[[], Any]":
        settings = self._settings
        kind = settings.kinds[part]
        if kind == "gyro":
            return _open_gyro(settings.gyro_up)
        socket = self._attachments.get(part) or getattr(port, settings.ports[part])
        if kind == "ir":
            return _open_receivers(socket)
        if kind == "floor":
            return _open_sensor(socket, _COLOUR_SENSOR, _REFLECTION_MODE)
        if kind == "sonar":
            return _open_sensor(socket, _DISTANCE_SENSOR, 0, _NO_ECHO_MM)
        if kind == "touch":
            read = _open_sensor(socket, _FORCE_SENSOR, _TOUCH_MODE)
            return lambda: read() != 0
        reverse = {"left_motor": settings.left_reversed, "right_motor": settings.right_reversed}
        return _open_motor(socket, reverse.get(part, False))

    def colour(self, part: str) -> str:
        device = _present(getattr(port, self._settings.ports[part]).device)
        if len(device.get()) < 2:  # from now on it sends the colour too, after the reflection
            device.mode([(_REFLECTION_MODE, 0), (_COLOUR_MODE, 0)])
            sleep_ms(_SETTLE_MS)
        return {0: "black", 3: "blue", 5: "green", 7: "yellow", 9: "red", 10: "white"}.get(
            device.get()[1], ""
        )

    def start_tick(
        self, handler: "Callable[[int], None]", on_lost: "Callable[[], None] | None" = None
    ) -> None:
        self._timer = Timer(
            -1, mode=Timer.PERIODIC, period=self._period_ms, callback=self._timer_callback(handler, on_lost)
        )

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        if self._error is None:
            self._drive_left(left_pct)
            self._drive_right(right_pct)

    def set_duty(self, attachment: str, duty_pct: int) -> None:
        if self._error is None:
            self._drivers[attachment](duty_pct)

    def brake(self) -> None:
        _brake(self._wheels)

    def _brake_all(self) -> None:
        self.brake()
        _brake(self._attachments.values())

    def battery_mv(self) -> int:
        return battery.voltage()

    def beep(self) -> None:
        sound.beep(500, 100)  # Hz and ms

    def light(self, colour: str) -> None:
        led({"black": 0, "blue": 3, "green": 6, "yellow": 7, "red": 9, "white": 10}[colour])

    def show(self, lines: "list[str]", choice: int = 0, fault: bool = False) -> None:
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


def _present(thing: "Any") -> "Any":
    """The hub gives None for whatever is not plugged in."""
    if thing is None:
        raise OSError(_ENODEV)
    return thing


# What follows runs in every tick or frame. Its closures look their methods up once, which is quicker.


def _driver(socket: "Any", reverse: bool) -> "Callable[[int], None]":
    def drive(duty_pct: int) -> None:
        motor = socket.motor
        if motor is None:
            raise OSError(_ENODEV)
        if duty_pct:
            motor.pwm(-duty_pct if reverse else duty_pct)
        else:
            motor.brake()  # pwm(0) would let it coast

    return drive


def _button_reader() -> "Callable[[], str | None]":
    centre, left, right = button.center.is_pressed, button.left.is_pressed, button.right.is_pressed
    return lambda: "centre" if centre() else "left" if left() else "right" if right() else None


def _brake(sockets: "Any") -> None:
    for socket in sockets:
        try:
            socket.motor.brake()
        except Exception:
            pass  # unplugged, so unpowered; the others must still stop


def _open_motor(socket: "Any", reverse: bool) -> "Callable[[], int]":
    get = _present(socket.motor).get
    socket.motor.mode([(1, 0), (2, 0), (3, 0), (0, 0)])
    sleep_ms(_SETTLE_MS)
    length = len

    def read() -> int:
        # With a `try` here, MicroPython would put each call's frame on the heap.
        values: "Any" = () if socket.motor is None else get()
        if length(values) < 2 or values[1] is None:  # it is gone, has lost its mode, or has no value yet
            raise OSError(_ENODEV)
        return -values[1] if reverse else values[1]

    return read


def _open_sensor(socket: "Any", device_type: int, mode: int, if_none: int = 0) -> "Callable[[], int]":
    if socket.info()["type"] != device_type:
        raise OSError(_ENODEV)
    get = _present(socket.device).get
    socket.device.mode(mode)
    sleep_ms(_SETTLE_MS)
    in_cm = device_type == _DISTANCE_SENSOR

    def read() -> int:
        if socket.device is None:
            raise OSError(_ENODEV)
        value = get()[0]
        return if_none if value is None else value * _MM_PER_CM if in_cm else value

    return read


def _open_receivers(socket: "Any") -> "Callable[[], int]":
    socket.mode(port.MODE_GPIO)
    sleep_ms(_SETTLE_MS)
    pins = [_present(getattr(socket, name, None)) for name in ("p5", "p6")]
    for pin in pins:
        pin.direction(0)
    front, right = pins[0].value, pins[1].value
    return lambda: 3 ^ (front() | right() << 1)  # a pin is low while it sees light


def _open_gyro(up: str) -> "Callable[[], tuple[int, int]]":
    top = _FACES.index(up)
    motion.align_to_model(top=top, front=(top + 1) % len(_FACES))  # any side at right angles will do
    total_deg = 0

    def read() -> "tuple[int, int]":
        nonlocal total_deg
        total_deg += (motion.yaw_pitch_roll()[0] - total_deg + 180) % 360 - 180
        return 100 * total_deg, -100 * motion.gyroscope(False)[2]

    return read
