"""The XRP's one button and one light, which stand in for three buttons and a display."""

from machine import Pin
from micropython import const
from neopixel import NeoPixel

from hw.xrp_devices import switch_reader

_HOLD_MS = const(600)
_BLINK_MS = const(150)
_PAUSE_BLINKS = const(3)  # of darkness, after each count

# Dim, since the light is dazzling at 255.
_DARK = (0, 0, 0)
_COLOURS = {
    "black": _DARK,
    "white": (15, 15, 15),
    "red": (40, 0, 0),
    "yellow": (30, 20, 0),
    "green": (0, 40, 0),
    "blue": (0, 0, 40),
}


class Button:
    """A tap is "centre", once the finger has left. Holding it is "right"."""

    def __init__(self) -> None:
        self._is_down = switch_reader("BOARD_USER_BUTTON")
        self._down_ms: "int | None" = None
        self._meaning: "str | None" = None  # of the present press, once that is known

    def read(self, now_ms: int, urgent: bool) -> "str | None":
        """When `urgent`, a press is a tap at once: a moving robot cannot wait for the finger to leave."""
        if not self._is_down():
            tapped = self._down_ms is not None and self._meaning is None
            self._down_ms = self._meaning = None
            return "centre" if tapped else None
        if self._down_ms is None:
            self._down_ms = now_ms
        if self._meaning is None:
            self._meaning = "centre" if urgent else "right" if now_ms - self._down_ms >= _HOLD_MS else None
        return self._meaning


class Light:
    def __init__(self) -> None:
        self._pixel = NeoPixel(Pin("BOARD_NEOPIXEL", Pin.OUT), 1)
        self._shown = self._colour = _DARK
        self._began_ms = self.blinks = 0

    def set(self, colour: str, now_ms: int, blinks: int = 0) -> None:
        """Steady, or counting to `blinks` again and again."""
        self._colour = _COLOURS[colour]
        self._began_ms = now_ms
        self.blinks = blinks
        self.refresh(now_ms)

    def refresh(self, now_ms: int) -> None:
        step = (now_ms - self._began_ms) // _BLINK_MS % (2 * (self.blinks + _PAUSE_BLINKS))
        lit = not self.blinks or (step < 2 * self.blinks and step % 2 == 0)
        colour = self._colour if lit else _DARK
        if colour is not self._shown:
            self._pixel[0] = self._shown = colour
            self._pixel.write()
