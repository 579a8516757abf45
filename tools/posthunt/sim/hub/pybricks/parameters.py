"""`pybricks.parameters`, apart from `Color` and `Port`."""

from enum import Enum, auto
from typing import Any

from posthunt.sim.hub.pybricks.matrix import Matrix, vector

# Each is 25 bits, row by row from the top left.
_ICONS = """
UP=0477dce DOWN=0e77dc4 LEFT=047fde4 RIGHT=04f7fc4 ARROW_RIGHT_UP=0719510 ARROW_RIGHT_DOWN=1041467
ARROW_LEFT_UP=1cc5041 ARROW_LEFT_DOWN=011531c ARROW_UP=0475484 ARROW_DOWN=04255c4 ARROW_LEFT=0447d04
ARROW_RIGHT=0417c44 HAPPY=1bd822e SAD=1bd81d1 EYE_LEFT=0006300 EYE_RIGHT=0000c60 EYE_LEFT_BLINK=0000300
EYE_RIGHT_BLINK=0000060 EYE_RIGHT_BROW=0018000 EYE_LEFT_BROW=00c0000 EYE_LEFT_BROW_UP=1800000
EYE_RIGHT_BROW_UP=0300000 HEART=0affdc4 PAUSE=0052940 EMPTY=0000000 FULL=1ffffff SQUARE=00739c0
TRIANGLE_RIGHT=0863988 TRIANGLE_LEFT=02338c2 TRIANGLE_UP=0023be0 TRIANGLE_DOWN=00fb880 CIRCLE=0efffee
CLOCKWISE=1e94ae2 COUNTERCLOCKWISE=0f4a7a8 TRUE=0115100 FALSE=1151151
"""


class Choice(Enum):
    __hash__ = object.__hash__  # quicker than an Enum's own

    def __repr__(self) -> str:
        return str(self)


class Stop(Choice):
    COAST = auto()
    COAST_SMART = auto()
    BRAKE = auto()
    HOLD = auto()
    NONE = auto()


class Direction(Choice):
    CLOCKWISE = 1
    COUNTERCLOCKWISE = -1


Side: Any = Choice("Side", "TOP BOTTOM FRONT BACK LEFT RIGHT")  # type: ignore[call-arg]
Button: Any = Choice(  # type: ignore[call-arg]
    "Button",
    "LEFT RIGHT CENTER UP DOWN BLUETOOTH BEACON LEFT_UP LEFT_DOWN RIGHT_UP RIGHT_DOWN LEFT_PLUS LEFT_MINUS "
    "RIGHT_PLUS RIGHT_MINUS A B X Y LB RB LJ RJ P1 P2 P3 P4 GUIDE MENU UPLOAD VIEW",
)


class Axis:
    X, Y, Z = vector(1, 0, 0), vector(0, 1, 0), vector(0, 0, 1)


def _icon(bits: int) -> Matrix:
    return Matrix([[100 * (bits >> 24 - 5 * row - column & 1) for column in range(5)] for row in range(5)])


_PICTURES = {name: _icon(int(bits, 16)) for name, bits in (icon.split("=") for icon in _ICONS.split())}


def parameters() -> dict[str, Any]:
    """The classes that a program could add to are its own."""
    axis, icon = type("Axis", (Axis,), {}), type("Icon", (), _PICTURES)
    return {each.__name__: each for each in (Stop, Direction, Side, Button, axis, icon)}
