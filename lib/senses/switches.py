"""The inputs that are simply on or off: the line, the bumper and the hub's buttons."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device
    from lib.hints import Hub


class Threshold:
    """On once a reading has reached a level on two ticks running, so one stray value does nothing."""

    def __init__(self, device: "Device", hub: "Hub", level: int, falling: bool = False):
        self.device = device
        self._hub = hub
        self._level = level
        self._falling = falling  # it is on below the level, as for a dark line
        self.value = 0
        self.on = False

    def poll(self, now_ms: int) -> None:
        self.value = self.device.read()
        if not self.on and (self.value >= self._level) != self._falling:
            self._hub.wait_tick()  # not a whole frame, in which a fast robot would cross a narrow line
            self.value = self.device.read()
        self.on = (self.value >= self._level) != self._falling


class Line(Threshold):
    """On when either floor sensor is. `value` is the first one's."""

    def __init__(self, first: "Device", second: "Device", hub: "Hub", level: int, falling: bool):
        Threshold.__init__(self, first, hub, level, falling)
        self.eyes = Threshold(first, hub, level, falling), Threshold(second, hub, level, falling)

    def poll(self, now_ms: int) -> None:
        first, second = self.eyes
        first.poll(now_ms)
        if second.device.connected:
            second.poll(now_ms)
        self.value = first.value
        self.on = first.on or second.on


class Buttons:
    """Read once a frame: slower than a contact bounces, and quicker than a finger."""

    def __init__(self, hub: "Hub"):
        self._hub = hub
        self.down = hub.button()  # one that is held at start-up is not a press
        self.pressed: "str | None" = None  # set for the one frame in which a button goes down

    def poll(self) -> None:
        down = self._hub.button()
        self.pressed = down if down != self.down else None
        self.down = down

    def forget(self) -> None:
        self.pressed = None
