"""The XRP's `machine`, `rp2` and `neopixel`, on real MicroPython. What the tick calls allocates nothing."""

import bench
from bench import Finger, Things, Timer, Wheel, utime

FULL = 65535
SIGNALS = (0b00, 0b10, 0b11, 0b01)

wheels = {port: Wheel(port) for port in "LR34"}
inputs = {port: [FULL, FULL] for port in wheels}
finger = Finger()
state = Things(gyro_answers=True, gyro_count=0, blink_ms=0)


class Pin:
    IN, OUT, PULL_UP = 0, 1, 1
    board = Things(BOARD_NEOPIXEL=37)

    def __init__(self, name, mode=None, pull=None):
        self.name = name

    def init(self, mode, value):
        pass

    def value(self):
        if self.name == "BOARD_USER_BUTTON":
            return not finger.is_down()
        return bench.clock_ms // state.blink_ms % 2 if state.blink_ms and self.name in (12, 13) else 1


class PWM:
    def __init__(self, pin, freq, duty_u16=0, duty_ns=0):
        self.port, self.side = pin.name[len("MOTOR_")], int(pin.name.endswith("2"))

    def duty_u16(self, duty):
        levels = inputs[self.port]
        levels[self.side] = duty
        if self.side:
            wheels[self.port].drive((100 * (levels[1] - levels[0]) + FULL // 2) // FULL)


class StateMachine:
    def __init__(self, number, program, in_base, freq=-1, jmp_pin=None):
        self.wheel = wheels.get(in_base.name[len("MOTOR_")])
        self.echoed_ms = -1000

    def active(self, on):
        pass

    def rx_fifo(self):
        return bench.clock_ms - self.echoed_ms >= 50

    def get(self, words=None):
        if words is None:
            self.echoed_ms = bench.clock_ms
            return 38000
        ticks = self.wheel.degrees()
        words[4] = SIGNALS[ticks % 4] << 26 | ticks // 4 % (1 << 26)
        return words


class I2C:
    def __init__(self, number, **options):
        pass

    def readfrom_mem(self, address, register, size):
        return b"\x6c"

    def writeto_mem(self, address, register, data):
        pass

    def readfrom_mem_into(self, address, register, count):
        if not state.gyro_answers:
            raise OSError(5)
        count[0] = state.gyro_count


class NeoPixel:
    def __init__(self, pin, count):
        self.colour = None

    def __setitem__(self, index, colour):
        self.colour = colour

    def write(self):
        pass


def adc(pin):
    return Things(read_u16=lambda: 30000 if pin.name == "BOARD_VIN_MEASURE" else 59000)


MODULES = {
    "utime": utime,
    # This interpreter's buffer for errors is fixed, so it lacks the function that the board has.
    "micropython": Things(const=lambda value: value, alloc_emergency_exception_buf=lambda size: None),
    "machine": Things(Timer=Timer, Pin=Pin, PWM=PWM, ADC=adc, I2C=I2C),
    "rp2": Things(StateMachine=StateMachine, asm_pio=lambda: lambda program: program),
    "neopixel": Things(NeoPixel=NeoPixel),
}
