"""A sensor that is either on or off: a floor sensor over a line, or the bumper."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device


class Threshold:
    """On once two readings running have reached a level, so one stray value does nothing."""

    def __init__(self, device: "Device", level: int, falling: bool = False):
        self.device = device
        self._level = level
        self._falling = falling  # it is on below the level, as for a dark line
        self._reached = False
        self.value = 0
        self.on = False

    def poll(self) -> bool:
        """True if this is the first such reading, which a second must confirm."""
        self.value = self.device.read()
        before = self._reached
        self._reached = (self.value >= self._level) != self._falling
        self.on = before and self._reached
        return self._reached and not before
