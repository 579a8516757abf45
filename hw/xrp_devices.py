"""The XRP's motors and sensors, straight from their pins: the vendor's library starts timers of its own.

Whatever the tick calls runs in a hard interrupt. It must not allocate, so it does not raise either.
"""

from array import array

from machine import ADC, I2C, PWM, Pin
from micropython import const
from rp2 import StateMachine
from utime import sleep_ms, ticks_diff, ticks_ms

from hw.xrp_pio import follow_encoder, time_echo

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

_ENODEV = const(19)
_FULL = const(65535)
_MOTOR_HZ = const(20000)  # too high to hear
_MOTOR_PORTS = ("L", "R", "3", "4")  # each has the state machine of its place here
_QUEUE_WORDS = const(4)
_CYCLE_BITS = const(26)
_HALF_CYCLES = const(1 << 25)
_EDGE_IN_CYCLE = (0, 3, 1, 2)  # for the signals 00, 01, 10 and 11

_ECHO_MACHINE = const(4)
_PING_HZ = const(20)
_OVERDUE_MS = const(65)  # since the last pulse: the next is already too long to be an echo
_NO_ECHO_MM = const(6500)  # 38 ms. Other makes wait up to 150, and ignore pings meanwhile
_PING_NS = const(12000)
_SILENT_MS = const(300)  # even with nothing in range, a sonar that is there ends its pulse sooner

_FLOATING = const(650)  # of 65535. The sensor's transistor cannot pull this low, even on white

_GYRO_ADDRESS = const(0x6B)
_WHO_AM_I = const(0x0F)
_LSM6DSO = const(0x6C)
_GYRO_CONTROL = const(0x11)
_BUS_CONTROL = const(0x12)
_YAW_RATE = const(0x26)
_CDEG_S_PER_COUNT = const(7)
_GYRO_START_MS = const(100)
_MOST_FAILED_READS = const(5)  # fewer in a row are noise on the bus


class Motor:
    def __init__(self, port: str, sign: int):
        name = "MOTOR_" + port
        self._sign = sign
        self._in_1 = PWM(Pin(name + "_IN_1"), freq=_MOTOR_HZ, duty_u16=_FULL)
        self._in_2 = PWM(Pin(name + "_IN_2"), freq=_MOTOR_HZ, duty_u16=_FULL)
        Pin(name + "_ENCODER_B", Pin.IN)
        first_pin = Pin(name + "_ENCODER_A", Pin.IN)
        self._encoder = StateMachine(_MOTOR_PORTS.index(port), follow_encoder, in_base=first_pin)
        self._encoder.active(1)
        self._words = array("i", [0] * (_QUEUE_WORDS + 1))

    def ticks(self) -> int:
        self._encoder.get(self._words)  # those in the queue are stale, and the next is new
        word = self._words[_QUEUE_WORDS]
        cycles = ((word + _HALF_CYCLES) & (2 * _HALF_CYCLES - 1)) - _HALF_CYCLES
        return self._sign * (4 * cycles + _EDGE_IN_CYCLE[word >> _CYCLE_BITS])

    def drive(self, duty_pct: int) -> None:
        """Both inputs high is the brake. Braking between pulses, not coasting, makes speed follow duty."""
        duty = self._sign * duty_pct * _FULL // 100
        self._in_1.duty_u16(_FULL - duty if duty > 0 else _FULL)
        self._in_2.duty_u16(_FULL + duty if duty < 0 else _FULL)


class Sonar:
    """A PWM output pings and a state machine times the echo. Neither needs the processor."""

    def __init__(self) -> None:
        echo = Pin("RANGE_ECHO", Pin.IN, Pin.PULL_UP)  # unplugged, it then gives no pulses
        self._timer = StateMachine(_ECHO_MACHINE, time_echo, freq=2000000, in_base=echo, jmp_pin=echo)
        self._timer.active(1)
        self._trigger = PWM(Pin("RANGE_TRIGGER"), freq=_PING_HZ, duty_ns=_PING_NS)
        self._distance_mm = -1
        self._no_echo_mm = _NO_ECHO_MM
        self._heard_ms = ticks_ms()
        while not self._timer.rx_fifo() and ticks_diff(ticks_ms(), self._heard_ms) <= _SILENT_MS:
            sleep_ms(10)

    def distance_mm(self) -> int:
        while self._timer.rx_fifo():
            self._distance_mm = self._timer.get() * 343 // 2000  # µs there and back, at 343 m/s
            self._no_echo_mm = max(self._no_echo_mm, self._distance_mm)
            self._heard_ms = ticks_ms()
        waited_ms = ticks_diff(ticks_ms(), self._heard_ms)
        if waited_ms > _SILENT_MS:
            raise OSError(_ENODEV)
        return self._no_echo_mm if waited_ms > _OVERDUE_MS else self._distance_mm


class Gyro:
    """The chip gives only a rate, which the tick adds up."""

    def __init__(self, sign: int):
        self._scale = sign * _CDEG_S_PER_COUNT
        self._bus = I2C(1, scl=Pin("I2C_SCL_1"), sda=Pin("I2C_SDA_1"), freq=400000, timeout=1000)
        if self._bus.readfrom_mem(_GYRO_ADDRESS, _WHO_AM_I, 1)[0] != _LSM6DSO:
            raise OSError(_ENODEV)
        self._bus.writeto_mem(_GYRO_ADDRESS, _BUS_CONTROL, b"\x44")  # both bytes from one sample
        self._bus.writeto_mem(_GYRO_ADDRESS, _GYRO_CONTROL, b"\x6c")  # 416 Hz, ±2000 °/s
        sleep_ms(_GYRO_START_MS)
        self._count = array("h", [0])
        self._sampled_ms = -1
        self._failed_reads = self._angle_cdeg = self._remainder = self._rate_cdeg_s = 0

    def sample(self, now_ms: int) -> None:
        if self._failed_reads >= _MOST_FAILED_READS:
            return  # each try could hold the interrupt for the bus's whole time-out
        try:
            self._bus.readfrom_mem_into(_GYRO_ADDRESS, _YAW_RATE, self._count)
            self._failed_reads = 0
            self._rate_cdeg_s = self._scale * self._count[0]
        except OSError:
            self._failed_reads += 1
        if self._sampled_ms >= 0:
            turned = self._remainder + self._rate_cdeg_s * (now_ms - self._sampled_ms)
            self._angle_cdeg += turned // 1000
            self._remainder = turned % 1000
        self._sampled_ms = now_ms

    def read(self) -> "tuple[int, int]":
        if self._failed_reads >= _MOST_FAILED_READS:
            raise OSError(_ENODEV)
        return self._angle_cdeg, self._rate_cdeg_s


def floor_reader(port: str) -> "Callable[[], int]":
    pin = Pin(port)
    adc = ADC(pin)

    def read() -> int:
        darkness = adc.read_u16()
        # Empty the pin of charge, and make it analogue again. Only a sensor that is there will raise it.
        pin.init(Pin.OUT, value=0)
        ADC(pin)
        if darkness < _FLOATING:
            raise OSError(_ENODEV)
        return (100 * (_FULL - darkness) + _FULL // 2) // _FULL

    read()  # the next read is the first that can tell
    return read


def receivers_reader(gpio: int) -> "Callable[[], int]":
    front = Pin(gpio, Pin.IN, Pin.PULL_UP).value
    right = Pin(gpio + 1, Pin.IN, Pin.PULL_UP).value
    return lambda: 3 ^ (front() | right() << 1)  # a pin is low while it sees light


def switch_reader(name: "int | str") -> "Callable[[], bool]":
    level = Pin(name, Pin.IN, Pin.PULL_UP).value
    return lambda: not level()
