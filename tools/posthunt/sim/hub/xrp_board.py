"""MicroPython's `machine`, `rp2` and `neopixel`, wired as on the XRP. They reach the world by closure only.

No PIO program is run here. A state machine gives what the firmware's program for those pins gives, and
host_tests/hw/test_xrp_pio.py holds the two together.
"""

import errno
import struct
from array import array
from collections import deque
from collections.abc import Callable
from types import ModuleType
from typing import Any

from posthunt.sim.hub.console import Console
from posthunt.sim.hub.gyro import sensed_share
from posthunt.sim.hub.lego_files import Disk, open_function, uos_module
from posthunt.sim.hub.lego_machine import timing_modules
from posthunt.sim.hub.micropython import module
from posthunt.sim.world.motors import HobbyServo
from posthunt.sim.world.world import World

_FULL = 65535
_QUEUE_WORDS = 4
_TICKS_PER_TURN = 585
_SIGNALS = (0b00, 0b10, 0b11, 0b01)  # B and A, as a motor turns forward
_ECHO_US_PER_MM = 2000 / 343
_SHORTEST_PING_NS = 10000
_SATURATED = 2000  # the least that the floor sensor gives; assumed
_DIVIDER = 4.0303
_GYRO_ADDRESS = 0x6B
_GYRO_DEG_S_PER_COUNT = {0x0: 0.00875, 0x4: 0.0175, 0x8: 0.035, 0xC: 0.07}  # by the bits for its range

_SERVO_PINS = ("SERVO_1", "SERVO_2", "SERVO_3", "SERVO_4")
_SERVO_NS = (500_000, 2_500_000)  # the pulses for each end of its travel
_SERVO_NS_PER_DEG = 10_000

_FREE_GPIOS = range(12, 20)
_NAMED_PINS = {
    f"MOTOR_{port}_{pin}" for port in "LR34" for pin in ("IN_1", "IN_2", "ENCODER_A", "ENCODER_B")
} | {
    *_SERVO_PINS,
    "RANGE_TRIGGER",
    "RANGE_ECHO",
    "LINE_L",
    "LINE_R",
    "I2C_SDA_1",
    "I2C_SCL_1",
    "BOARD_USER_BUTTON",
    "BOARD_NEOPIXEL",
    "BOARD_VIN_MEASURE",
}


def encoder_word(ticks: int) -> int:
    return _SIGNALS[ticks % 4] << 26 | ticks // 4 % (1 << 26)


def modules(world: World, disk: Disk, console: Console) -> dict[str, ModuleType]:
    board = _Board(world)
    made = timing_modules(world)
    pin = _pin_class(world, board)
    vars(made["machine"]).update(Pin=pin, PWM=_pwm_class(board), ADC=_adc_class(board), I2C=_i2c_class(world))
    others = (
        uos_module(disk),
        module("array", array=array),
        module("rp2", StateMachine=_state_machine_class(board), asm_pio=lambda: lambda program: program),
        module("neopixel", NeoPixel=_neopixel_class(console)),
        module("micropython", const=lambda value: value, alloc_emergency_exception_buf=lambda size: None),
    )
    return made | {each.__name__: each for each in others}


def builtins(world: World, disk: Disk, console: Console) -> dict[str, Any]:
    return {"open": open_function(disk), "print": console.printer_to_display(world)}


class _Board:
    """The circuits between the pins and the world."""

    def __init__(self, world: World):
        self._world = world
        self._inputs: dict[str, int] = {}  # of the motor drivers
        self._counted: dict[str, tuple[int, int]] = {}  # by each encoder, and its motor's ticks then
        self._charge: dict[str, int] = {}  # on each analogue pin
        self._ping_ms = self._deaf_until_ms = 0
        self.echoes_us: deque[int] = deque()

    def set_motor_input(self, name: str, duty: int) -> None:
        """One input high drives, both brake and neither coasts."""
        world, port = self._world, name[len("MOTOR_")]
        self._inputs[name] = duty
        if (part := world.wiring.get(port)) in world.motors:
            back, forward = (self._inputs.get(f"MOTOR_{port}_IN_{number}", 0) for number in (1, 2))
            if back or forward:
                world.motors[part].set_duty(world.sign(part) * round(100 * (forward - back) / _FULL))
            else:
                world.motors[part].coast()

    def set_servo_pulse(self, port: str, pulse_ns: int) -> None:
        """The arm starts at 0, which for a reversed one is the servo's far end."""
        world = self._world
        part = world.wiring.get(port, "")
        if isinstance(servo := world.attachments.get(part), HobbyServo):
            least_ns, most_ns = _SERVO_NS
            from_end_ns = pulse_ns - least_ns if world.sign(part) > 0 else most_ns - pulse_ns
            servo.sent_deg = from_end_ns / _SERVO_NS_PER_DEG if least_ns <= pulse_ns <= most_ns else None

    def encoder_ticks(self, port: str) -> int:
        """An unplugged encoder gives no edges, and no sign of its own."""
        world = self._world
        counted, before = self._counted.get(port, (0, None))
        now = None
        if (part := world.wiring.get(port)) in world.motors:
            now = world.sign(part) * world.motors[part].ticks()
            if part in world.attachments:
                now = world.sign(part) * round(world.attachments[part].shaft_deg() * _TICKS_PER_TURN / 360)
            counted += 0 if before is None else now - before
        self._counted[port] = counted, now  # type: ignore[assignment]
        return counted

    def start_pings(self, period_ms: int) -> None:
        if not self._ping_ms:
            self._world.every(self._world.now_ms + 1, period_ms, self._ping)
        self._ping_ms = period_ms

    def _ping(self) -> None:
        world = self._world
        if (part := world.wiring.get("RANGE")) in world.sonars and world.now_ms >= self._deaf_until_ms:
            sonar = world.sonars[part]
            distance_mm = sonar.measure(world.chassis)
            echo_us = 1000 * sonar.deaf_ms if distance_mm is None else round(distance_mm * _ECHO_US_PER_MM)
            self._deaf_until_ms = world.now_ms + 1 + echo_us // 1000
            world.at(self._deaf_until_ms, lambda: self._push_echo(echo_us))

    def _push_echo(self, echo_us: int) -> None:
        if len(self.echoes_us) < _QUEUE_WORDS:
            self.echoes_us.append(echo_us)

    def drain(self, name: str) -> None:
        self._charge[name] = 0

    def level(self, name: str) -> int:
        """A pin with nothing on it keeps the charge that it had."""
        world = self._world
        if name == "BOARD_VIN_MEASURE":
            return round(world.chassis.battery_v / _DIVIDER / 3.3 * _FULL)
        if (part := world.wiring.get(name)) in world.floors:
            dark_share = 1 - world.floors[part].reflection_pct(world.chassis) / 100
            self._charge[name] = max(_SATURATED, round(dark_share * _FULL))
        return self._charge.get(name, _FULL // 3)


def _pin_class(world: World, board: _Board) -> type:
    class Pin:
        IN, OUT, PULL_UP = 0, 1, 1

        def __init__(self, id: int | str, mode: int | None = None, pull: int | None = None):
            if id not in _NAMED_PINS and id not in _FREE_GPIOS:
                raise ValueError(f'unknown named pin "{id}"')
            self._id: Any = id
            self._port = f"GP{id - id % 2}" if isinstance(id, int) else ""
            self._idle = int(pull == Pin.PULL_UP)  # switches and receivers only pull down

        def init(self, mode: int, *, value: int) -> None:
            if mode == Pin.OUT and not value:
                board.drain(self._id)

        def value(self) -> int:
            part = world.wiring.get(self._port)
            if part == "ir":
                pulled_down = world.light.shines_on(world.chassis, self._id % 2, world.now_ms)
            elif part == "touch":
                pulled_down = self._id % 2 == 0 and world.bumper_pressed()
            else:
                pulled_down = self._id == "BOARD_USER_BUTTON" and world.read_button() is not None
            return 0 if pulled_down else self._idle

    return Pin


def _pwm_class(board: _Board) -> type:
    class PWM:
        def __init__(self, dest: Any, *, freq: int, duty_u16: int = 0, duty_ns: int = 0):
            self._name = str(dest._id)
            if self._name == "RANGE_TRIGGER" and duty_ns >= _SHORTEST_PING_NS:
                board.start_pings(1000 // freq)
            self.duty_u16(duty_u16)

        def duty_u16(self, value: int) -> None:
            if type(value) is not int:
                raise TypeError("can't convert float to int")
            if "_IN_" in self._name:
                board.set_motor_input(self._name, max(0, min(_FULL, value)))

        def duty_ns(self, value: int) -> None:
            if type(value) is not int:
                raise TypeError("can't convert float to int")
            board.set_servo_pulse(self._name, value)

    return PWM


def _adc_class(board: _Board) -> type:
    class ADC:
        def __init__(self, pin: Any):
            if pin._id not in ("LINE_L", "LINE_R", "BOARD_VIN_MEASURE"):
                raise ValueError("Pin doesn't have ADC capabilities")
            self._name = pin._id

        def read_u16(self) -> int:
            return board.level(self._name)

    return ADC


def _state_machine_class(board: _Board) -> type:
    class StateMachine:
        def __init__(self, id: int, program: Callable[[], None], freq: int = -1, **pins: Any):
            if id not in range(12):
                raise ValueError("invalid StateMachine")
            name = pins["in_base"]._id
            if name != "RANGE_ECHO" and not name.endswith("_ENCODER_A"):
                raise NotImplementedError("only the encoders' and the sonar's PIO programs are simulated")
            self._motor_port = name[len("MOTOR_")] if name != "RANGE_ECHO" else ""
            self._counts_per_us = freq / 2e6
            self._active = False
            if self._motor_port:
                self._stale = encoder_word(board.encoder_ticks(self._motor_port))
            else:
                board.echoes_us.clear()

        def active(self, value: int) -> None:
            self._active = bool(value)

        def rx_fifo(self) -> int:
            return 0 if not self._active else _QUEUE_WORDS if self._motor_port else len(board.echoes_us)

        def get(self, buf: Any = None) -> Any:
            if not self.rx_fifo():
                raise RuntimeError("this would block")
            if not self._motor_port:
                return round(board.echoes_us.popleft() * self._counts_per_us)
            # The queue filled again just after the last read.
            stale, self._stale = self._stale, encoder_word(board.encoder_ticks(self._motor_port))
            if buf is None:
                return stale
            for index in range(len(buf)):
                buf[index] = stale if index < _QUEUE_WORDS else self._stale
            return buf

    return StateMachine


def _i2c_class(world: World) -> type:
    registers = {0x0F: 0x6C, 0x11: 0}
    told_deg, told_ms = 0.0, 0

    def check(addr: int) -> None:
        if addr != _GYRO_ADDRESS or "gyro" not in world.wiring.values():
            raise OSError(errno.EIO)

    def yaw_count() -> int:
        """The mean rate since the last read, as the chip's filter and noise make it, anticlockwise."""
        nonlocal told_deg, told_ms
        if not registers[0x11] >> 4:
            return 0  # powered down
        now_ms = int(world.processor.now_ms())
        deg_per_count = _GYRO_DEG_S_PER_COUNT[registers[0x11] & 0xC] * max(now_ms - told_ms, 1) / 1000
        count = round((-sensed_share(world, "top") * world.gyro.angle_deg() - told_deg) / deg_per_count)
        told_deg, told_ms = told_deg + count * deg_per_count, now_ms
        return max(-32768, min(32767, count))

    class I2C:
        def __init__(self, id: int, *, scl: Any, sda: Any, freq: int = 400000, timeout: int = 50000):
            if (id, scl._id, sda._id) != (1, "I2C_SCL_1", "I2C_SDA_1"):
                raise ValueError("bad SCL pin")

        def writeto_mem(self, addr: int, memaddr: int, buf: bytes) -> None:
            check(addr)
            registers.update(enumerate(buf, memaddr))

        def readfrom_mem(self, addr: int, memaddr: int, nbytes: int) -> bytes:
            check(addr)
            if (memaddr, nbytes) == (0x26, 2):
                return struct.pack("<h", yaw_count())
            return bytes(registers.get(memaddr + offset, 0) for offset in range(nbytes))

        def readfrom_mem_into(self, addr: int, memaddr: int, buf: Any) -> None:
            view = memoryview(buf).cast("B")
            view[:] = self.readfrom_mem(addr, memaddr, len(view))

    return I2C


def _neopixel_class(console: Console) -> type:
    class NeoPixel:
        def __init__(self, pin: Any, n: int):
            self._is_wired = pin._id == "BOARD_NEOPIXEL"
            self._colours = [(0, 0, 0)] * n

        def __setitem__(self, index: int, colour: tuple[int, int, int]) -> None:
            self._colours[index] = colour

        def write(self) -> None:
            if self._is_wired:
                console.lights = self._colours[0]

    return NeoPixel
