"""All that runs in the 4 ms interrupt: the encoders, the odometry and the IR receivers' pins.

Each call here costs a hub more than a line of sums, so there are few, and nothing allocates or raises.
A device that fails is only marked as lost; the next frame brakes and names it.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device
    from lib.position.odometry import Odometry
    from lib.senses.infrared import Infrared


class Tick:
    def __init__(
        self,
        left_motor: "Device",
        right_motor: "Device",
        odometry: "Odometry",
        ir: "Infrared",
        slow_encoders: bool,
    ):
        self._left_motor = left_motor
        self._right_motor = right_motor
        self._update = odometry.update
        self._ir = ir
        self._receivers = ir.device if ir.meters else None
        self._devices = (left_motor, right_motor, ir.device) if ir.meters else (left_motor, right_motor)
        self._slow_encoders = slow_encoders  # so the tick after a change can bring none
        self._no_news = self._lit = False
        self._left_count = self._right_count = 0
        self.counted_ms = 0  # when the counts were true
        self.counting = False  # both motors answer

    def stop_counting(self) -> None:
        self.counting = False

    def start_counting(self) -> None:
        """From where the encoders now stand: a motor that has just been opened may count from anywhere."""
        self._left_count = self._left_motor.read()
        self._right_count = self._right_motor.read()
        self.counting = True

    def run(self, now_ms: int) -> None:
        # No `try` here, which would put each call's frame on the heap: the hub has one, and calls `lose`.
        # And a function is called sooner from a local name than as a method.
        if self._no_news:
            self._no_news = False
        elif self.counting:
            read = self._left_motor.reader
            left = read()
            read = self._right_motor.reader
            right = read()
            if left != self._left_count or right != self._right_count:
                self._update(left - self._left_count, right - self._right_count)
                self._left_count = left
                self._right_count = right
                self.counted_ms = now_ms
                self._no_news = self._slow_encoders
            elif now_ms - self.counted_ms > 10:  # no hub's encoders are slower, so the wheels stand
                self.counted_ms = now_ms - 10
        if self._receivers is not None and self._receivers.connected:
            read = self._receivers.reader
            light = read()
            if light or self._lit:
                self._lit = self._ir.sample(light, now_ms)

    def lose(self) -> None:
        """After an OSError in `run`: finds out which device it came from."""
        for device in self._devices:
            try:
                if device.connected:
                    device.reader()
            except OSError:
                device.connected = self.counting = False
