"""Lines of the menu whose code is loaded only when they are started, so that a contest has the heap.

The strategy that the robot file names is loaded at power-on. Whatever is loaded stays until the hub restarts.
"""

from micropython import const

from lib.program import Program
from lib.robot import PARTS
from modes.finished import finished
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Table


class OnDemand(Program):
    # Shared by all, to save heap. They serve until the real program is loaded.
    table: "Table" = {("finished", "pressed"): "standby"}
    modes = {"standby": standby, "finished": finished}
    hint = ""

    def __init__(self, name: str, load: "Callable[[], Program]", parts: "tuple[str, ...]" = ()):
        self.name = name
        self.parts = parts
        self._load = load

    def loaded(self) -> Program:
        return self._load()


def _classic() -> Program:
    from modes.classic import CLASSIC

    return CLASSIC


def _planner() -> Program:
    from modes.planner import PLANNER

    return PLANNER


def _wiring() -> Program:
    from modes.checks.wiring import WIRING

    return WIRING


def _motion_checks() -> Program:
    from modes.checks.motions import MOTION_CHECKS

    return MOTION_CHECKS


# Each of these first loads what it stands on. Nested, those imports would go too deep for SPIKE's stack.


def _mode_checks() -> Program:
    _classic()
    _motion_checks()
    from modes.checks.modes import MODE_CHECKS

    return MODE_CHECKS


def _tape_measure() -> Program:
    from lib.mission.course import Course  # noqa: F401
    from modes.checks.tape import TAPE_MEASURE

    return TAPE_MEASURE


def _hall() -> Program:
    from modes.checks.hall.notes import Notes  # noqa: F401, I001
    from modes.checks.hall.check import HALL

    return HALL


CLASSIC = OnDemand("classic", _classic, PARTS)
PLANNER = OnDemand("planner", _planner, PARTS)
WIRING = OnDemand("wiring", _wiring)
MOTION_CHECKS = OnDemand("motions", _motion_checks)
MODE_CHECKS = OnDemand("modes", _mode_checks)
TAPE_MEASURE = OnDemand("tape measure", _tape_measure)
HALL = OnDemand("hall", _hall)
