"""`Color`, and how Pybricks picks the one that a measured colour is nearest to."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from posthunt.sim.hub.pybricks.calls import of_kind, percent, strict, whole

_HUES = {
    "RED": 0,
    "ORANGE": 30,
    "YELLOW": 60,
    "GREEN": 120,
    "CYAN": 180,
    "BLUE": 240,
    "VIOLET": 270,
    "MAGENTA": 300,
}
_GREYS = {"NONE": 0, "BLACK": 10, "GRAY": 50, "WHITE": 100}
_GREY_BELOW_PCT = 40  # of saturation


def color_class() -> Any:
    """A new one for each run, since programs add colours of their own to it."""

    class Palette(type):
        def __iter__(cls) -> Iterator[str]:
            return iter([name for name, value in vars(cls).items() if isinstance(value, cls)])

        def __getitem__(cls, name: str) -> Any:
            return vars(cls)[name]

        def __setitem__(cls: Any, name: str, color: Any) -> None:
            setattr(cls, name, of_kind(color, cls))

    @strict
    class Color(metaclass=Palette):
        def __init__(self, h: float, s: float = 100, v: float = 100):
            self.h, self.s, self.v = whole(h) % 360, percent(s), min(max(whole(v), -100), 100)

        def __iter__(self) -> Iterator[int]:
            return iter((self.h, self.s, self.v))

        def __getitem__(self, index: int) -> int:
            return tuple(self)[index]

        def __eq__(self, other: object) -> bool:
            return isinstance(other, Color) and tuple(self) == tuple(other)

        def __hash__(self) -> int:
            return hash(tuple(self))

        def __mul__(self, share: float) -> "Color":
            return Color(self.h, self.s, self.v * share)

        __rmul__ = __mul__

        def __truediv__(self, by: float) -> "Color":
            return Color(self.h, self.s, self.v / by)

        __floordiv__ = __truediv__

        def __rshift__(self, deg: float) -> "Color":
            return Color(self.h + deg, self.s, self.v)

        def __lshift__(self, deg: float) -> "Color":
            return self >> -deg

        def __repr__(self) -> str:
            names = [name for name, color in vars(Color).items() if color is self]
            return f"Color.{names[0]}" if names else f"Color(h={self.h}, s={self.s}, v={self.v})"

    named = {name: Color(h) for name, h in _HUES.items()} | {
        name: Color(0, 0, v) for name, v in _GREYS.items()
    }
    for name, color in (named | {"BROWN": Color(30, 100, 50)}).items():
        setattr(Color, name, color)
    return Color


def nearest(seen: Any, colors: Sequence[Any]) -> Any:
    """Among pure colours and greys it goes by hue or by brightness alone; among measured ones, by both."""

    def unlikeness(color: Any) -> tuple[bool, float]:
        is_grey, seems_grey = color.s == 0, seen.s <= _GREY_BELOW_PCT or seen.v <= 1
        apart = abs(color.v - seen.v) if is_grey else abs(math.remainder(color.h - seen.h, 360))
        return is_grey != seems_grey, apart

    if all(color.h == color.s == 0 or color.s == color.v == 100 for color in colors):
        return min(colors, key=unlikeness, default=None)
    return min(colors, key=lambda color: math.dist(_in_space(color), _in_space(seen)))


def _in_space(color: Any) -> tuple[float, float, float]:
    """Its place in a double cone, with black and white at the tips."""
    radius, hue_rad = max(color.v, 0) * color.s, math.radians(color.h)
    return radius * math.cos(hue_rad), radius * math.sin(hue_rad), (200 - color.s) * color.v
