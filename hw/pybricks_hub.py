"""What the adapters for Pybricks share. It has no timer, so the tick is a deadline loop."""

from micropython import const
from pybricks.iodevices import PUPDevice
from pybricks.parameters import Button, Color, Direction, Port
from pybricks.tools import StopWatch, read_input_byte, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from lib.hints import Work
    from lib.robot_settings import Settings

_STEADY_MS = const(250)  # Pybricks gives a silent sensor up after 300 ms, and only then can it block
_DETECT_MS = const(300)  # for 200 ms after a sensor is back, its port still gives the old value
_HEX_BYTES = const(16)
_BEEP_HZ = const(500)
_BEEP_MS = const(100)
_LOG_REQUEST = const(76)  # "L"
_BUTTONS = ((Button.CENTER, "centre"), (Button.LEFT, "left"), (Button.RIGHT, "right"))


class PybricksHub:
    blinks = False
    has_files = False
    servos: "dict[str, Any]" = {}
    _motors: "dict[str, Any]" = {}  # shared, since a port stays taken for as long as the program runs

    def __init__(self, settings: "type[Settings]", brick: "Any", motor_class: "Any"):
        self._settings = settings
        self._brick = brick
        self._motor_class = motor_class
        self._tried: "list[Port]" = []
        self._floors: "dict[str, Any]" = {}
        self._time = StopWatch().time
        self._handler: "Callable[[int], None]" = lambda now_ms: None
        self._period_ms = settings.tick_ms
        self._due_ms = self._beep_ends_ms = 0

    def _open_motor(self, part: str) -> "Callable[[], int]":
        settings = self._settings
        if part in self._motors:
            self._motors.pop(part).close()  # a port takes one Motor at a time
        reverse = {"left_motor": settings.left_reversed, "right_motor": settings.right_reversed}.get(part)
        port = getattr(Port, settings.motors.get(part) or settings.ports[part])
        motor = self._motor_class(port, Direction.COUNTERCLOCKWISE if reverse else Direction.CLOCKWISE)
        self._motors[part] = motor
        return motor.angle

    def _open_sensor(
        self, part: str, make_reader: "Callable[[Any], Callable[[], Any]]"
    ) -> "Callable[[], Any]":
        """On Pybricks 4.0 an unplugged sensor repeats its last value, and once it is back a read blocks.

        A value that stands still is no fault. It is only the reason to ask the port, which takes time.
        """
        port = getattr(Port, self._settings.ports[part])
        again = port in self._tried
        if not again:
            self._tried.append(port)
        self._check_cable(port)
        if again:
            wait(_DETECT_MS)
        read = make_reader(port)
        last = read()
        check_ready = PUPDevice(port).info  # raises where a read would block
        time = self._time
        changed_ms = time()

        def read_checked() -> "Any":
            nonlocal last, changed_ms
            now_ms = time()
            if now_ms - changed_ms > _STEADY_MS:
                self._check_cable(port)
                check_ready()
            value = read()
            if value != last:
                last = value
                changed_ms = now_ms
            return value

        return read_checked

    def _floor_reader(self, part: str, sensor: "Any") -> "Callable[[], int]":
        self._floors[part] = sensor
        return sensor.reflection

    def colour(self, part: str) -> str:
        return str(self._floors[part].color()).split(".")[-1].lower()

    def _check_cable(self, port: Port) -> None:
        """Raises OSError if the port is empty, on a hub that can tell."""

    def start_tick(
        self, handler: "Callable[[int], None]", on_lost: "Callable[[], None] | None" = None
    ) -> None:
        self._handler = handler
        self._on_lost = on_lost
        self._due_ms = self._time() + self._period_ms

    def wait_tick(self, not_before_ms: int = 0) -> int:
        while True:
            spare_ms = self._due_ms - self._time()
            if spare_ms > 0:
                wait(spare_ms)
            now_ms = self.clock_ms()
            if self._beep_ends_ms and now_ms >= self._beep_ends_ms:
                self._beep_ends_ms = 0
                self._brick.speaker.beep(0, 0)
            if now_ms >= not_before_ms:
                return now_ms

    def clock_ms(self) -> int:
        now_ms = self._time()
        if now_ms >= self._due_ms:
            self._due_ms += self._period_ms
            if now_ms >= self._due_ms:
                self._due_ms = now_ms + self._period_ms  # a missed tick is dropped, not made up in a burst
            self._tick(now_ms)
        return now_ms

    def _tick(self, now_ms: int) -> None:
        try:
            self._handler(now_ms)
        except OSError:
            if not self._on_lost:
                raise
            self._on_lost()

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        self._motors["left_motor"].dc(left_pct)
        self._motors["right_motor"].dc(right_pct)

    def set_duty(self, attachment: str, duty_pct: int) -> None:
        if attachment not in self._motors:
            raise OSError(attachment)
        self._motors[attachment].dc(duty_pct)

    def brake(self) -> None:
        self._brake(("left_motor", "right_motor"))

    def stop(self) -> None:
        self._brake(self._motors)

    def _brake(self, parts: "Any") -> None:
        for part in parts:
            try:
                self._motors[part].brake()
            except (KeyError, OSError):
                pass  # never opened or unplugged, so unpowered; the others must still stop

    def button(self) -> "str | None":
        down = self._brick.buttons.pressed()
        for button, name in _BUTTONS:
            if button in down:
                return name
        return None

    def battery_mv(self) -> int:
        return self._brick.battery.voltage()

    def beep(self) -> None:
        """Given a duration, Pybricks would wait it out. So the tone has none, and `wait_tick` ends it."""
        self._brick.speaker.beep(_BEEP_HZ, -1)
        self._beep_ends_ms = self._time() + _BEEP_MS

    def light(self, colour: str) -> None:
        self._brick.light.on(getattr(Color, "NONE" if colour == "black" else colour.upper()))

    def keep_showing(self) -> None:
        self._handler = lambda now_ms: None  # the program is over, perhaps because its handler failed
        while self.button():
            self.wait_tick()
        while not self.button():
            self.wait_tick()

    def pack_heap(self, is_loading: bool) -> None:
        pass  # all the code comes in one bundle

    def log_requested(self) -> bool:
        return read_input_byte() == _LOG_REQUEST

    def write_log(self, pieces: "Iterator[bytes]") -> "Work":
        """As lines of hex, since stdout is text. In short parts, since the heap may have no long gap."""
        print("phlog begin")
        for piece in pieces:
            print("phlog", end=" ")
            for start in range(0, len(piece), _HEX_BYTES):
                part = piece[start : start + _HEX_BYTES]
                print(("{:02x}" * len(part)).format(*part), end="")
            print()
            yield None
        print("phlog end")
