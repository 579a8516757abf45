"""What the left and right buttons step through in standby.

A line leads to a mode table, or to more lines. Its code is loaded only then, so that a contest has the heap.
"""

from lib.menu import Line
from lib.robot import PARTS
from modes.strategies import STRATEGIES


def _wiring() -> object:
    from modes.checks.wiring import WIRING

    return WIRING


def _motions() -> object:
    from modes.checks.motions import LINES

    return LINES


def _modes() -> object:
    from modes.checks.modes import LINES

    return LINES


def _tape_measure() -> object:
    from modes.checks.tape import LINES

    return LINES


def _hall() -> object:
    from modes.checks.hall.check import LINES

    return LINES


_HUNT = (
    "lib.hunt.map.echoes",
    "lib.hunt.map.chart",
    "lib.hunt.map.mapper",
    "lib.motions",
    "lib.hunt.driving.driver",
    "lib.hunt.driving.pilot",
    "lib.hunt.driving.press",
    "lib.hunt.run",
)

MENU = [Line(name, load, PARTS, load_first=_HUNT) for name, load in STRATEGIES] + [
    Line("wiring", _wiring),
    Line("motions", _motions),
    Line("modes", _modes, load_first=_HUNT + ("modes.classic", "modes.checks.motions")),
    Line("tape measure", _tape_measure, load_first=("lib.mission.course",)),
    Line("hall", _hall, load_first=("modes.checks.hall.notes",)),
]
