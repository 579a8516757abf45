"""The menu's way to the hall check. Its code is loaded only when asked for, so a contest has the heap."""

from micropython import const

from modes.submenu import submenu

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.program import Program


def _programs() -> "list[Program]":
    from modes.hall.check import MEASURE

    return [MEASURE]


HALL = submenu("hall", _programs)
