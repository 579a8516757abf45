"""The adapter for the XRP's RP2350 board, on MicroPython 1.26 or later. The tick is a hard interrupt."""

from gc import threshold  # type: ignore[attr-defined]

from machine import ADC, Pin, Timer
from micropython import alloc_emergency_exception_buf, const  # type: ignore[attr-defined]

from hw.timer_hub import TimerHub
from hw.xrp_devices import Gyro, Motor, Sonar, floor_reader, receivers_reader, switch_reader
from hw.xrp_panel import Button, Light
from hw.xrp_servo import HobbyServo

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from lib.robot_settings import Settings

_COLLECT_BYTES = const(100000)  # the heap has 8 MB, and sweeping a full one would take seconds
_TICKS_PER_TURN = const(585)  # of the kit's motors
_FULL_SCALE_MV = const(13300)  # 3.3 V, behind the board's divider of 4.03
_MOVING_MS = const(500)  # for this long after a wheel was driven, the robot may still be moving
_GAUGES_MS = const(500)  # a console cannot be read any faster


class Hub(TimerHub):
    longest_log_s = 1800
    encoder_ms = 0
    frame_ms = hunt_frame_ms = 24
    gyro_step_cdeg = 1

    def __init__(self, settings: "type[Settings]"):
        super().__init__(settings.tick_ms)
        threshold(_COLLECT_BYTES)
        alloc_emergency_exception_buf(200)  # so that an error in the tick keeps its text
        self._settings = settings
        self._left = Motor(settings.ports["left_motor"], -1 if settings.left_reversed else 1)
        self._right = Motor(settings.ports["right_motor"], -1 if settings.right_reversed else 1)
        self._motors: "dict[str, Motor]" = {}
        self.servos: "dict[str, HobbyServo]" = {}
        for name, port in settings.motors.items():
            if settings.kinds[name] == "servo":
                self.servos[name] = HobbyServo(port, settings.gearing[name] < 0)
            else:
                self._motors[name] = Motor(port, 1)
        self._motors["left_motor"] = self._left
        self._motors["right_motor"] = self._right
        self._all_motors = tuple(self._motors.values())  # the interrupt can loop over a tuple
        self._all_servos = tuple(self.servos.values())
        self._gyro: "Gyro | None" = None
        self._button = Button()
        self._light = Light()
        self._battery = ADC(Pin("BOARD_VIN_MEASURE"))
        self._driven_ms = self._gauges_ms = -_MOVING_MS

    def open(self, part: str) -> "Callable[[], Any]":
        settings = self._settings
        kind = settings.kinds[part]
        if kind == "motor":
            ticks = self._motors[part].ticks
            return (lambda: ticks() * 360 // _TICKS_PER_TURN) if part in settings.motors else ticks
        if kind == "sonar":
            return Sonar().distance_mm
        if kind == "floor":
            return floor_reader(settings.ports[part])
        if kind == "gyro":
            self._gyro = None  # the tick must keep off the bus meanwhile
            self._gyro = Gyro(-1 if settings.gyro_up == "top" else 1)
            return self._gyro.read
        gpio = int(settings.ports[part][len("GP") :])
        return receivers_reader(gpio) if kind == "ir" else switch_reader(gpio)

    def colour(self, part: str) -> str:
        raise RuntimeError("the XRP's floor sensors see no colour")

    def start_tick(
        self, handler: "Callable[[int], None]", on_lost: "Callable[[], None] | None" = None
    ) -> None:
        def tick(now_ms: int) -> None:
            if self._gyro is not None:
                self._gyro.sample(now_ms)
            handler(now_ms)

        callback = self._timer_callback(tick, on_lost)
        self._timer = Timer(-1, mode=Timer.PERIODIC, period=self._period_ms, callback=callback, hard=True)

    def wait_tick(self, not_before_ms: int = 0) -> int:
        if self._light.blinks:
            self._light.refresh(self._tick_ms)
        return super().wait_tick(not_before_ms)

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        if self._error is None:
            self._left.drive(left_pct)
            self._right.drive(right_pct)
            if left_pct or right_pct:
                self._driven_ms = self._tick_ms

    def set_duty(self, attachment: str, duty_pct: int) -> None:
        if self._error is None:
            self._motors[attachment].drive(duty_pct)
            if duty_pct:
                self._driven_ms = self._tick_ms

    def brake(self) -> None:
        self._left.drive(0)
        self._right.drive(0)

    def _brake_all(self) -> None:
        for motor in self._all_motors:
            motor.drive(0)
        for servo in self._all_servos:
            servo.stop()

    def button(self) -> "str | None":
        return self._button.read(self._tick_ms, self._tick_ms - self._driven_ms < _MOVING_MS)

    def battery_mv(self) -> int:
        return self._battery.read_u16() * _FULL_SCALE_MV >> 16

    def beep(self) -> None:
        pass  # it has no speaker

    def light(self, colour: str) -> None:
        self._light.set(colour, self._tick_ms)

    def show(self, lines: "list[str]", choice: int = 0, fault: bool = False) -> None:
        self._lines = lines
        self._light.set("red" if fault else "blue" if choice else "white", self._tick_ms, choice)
        print("hub:", " | ".join(lines))

    def show_progress(self, mode: str, mode_number: int, taken: "list[int]") -> None:
        """No text: a computer that is plugged in but not reading would hold the run up."""
        self._light.set("green", self._tick_ms, len(taken))

    def show_gauges(self, lines: "list[str]", levels: "list[int]") -> None:
        if self._tick_ms - self._gauges_ms >= _GAUGES_MS:
            self._gauges_ms = self._tick_ms
            self.show(lines)
