"""Lines of the menu whose code is loaded only when they are started, so that a contest has the heap.

The strategy that the robot file names is loaded at power-on.
"""

from micropython import const

from lib.program import Program
from modes.finished import finished
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable


class OnDemand(Program):
    def __init__(self, name: str, load: "Callable[[], Program]"):
        modes = [("standby", standby), ("finished", finished)]
        super().__init__(name, {("finished", "pressed"): "standby"}, modes, ())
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
    from modes.wiring import WIRING

    return WIRING


def _motion_checks() -> Program:
    from modes.motion_checks import MOTION_CHECKS

    return MOTION_CHECKS


def _mode_checks() -> Program:
    from modes.mode_checks import MODE_CHECKS

    return MODE_CHECKS


def _tape_measure() -> Program:
    from modes.tape_measure import TAPE_MEASURE

    return TAPE_MEASURE


def _hall() -> Program:
    from modes.hall.check import HALL

    return HALL


CLASSIC = OnDemand("classic", _classic)
PLANNER = OnDemand("planner", _planner)
WIRING = OnDemand("wiring", _wiring)
MOTION_CHECKS = OnDemand("motions", _motion_checks)
MODE_CHECKS = OnDemand("modes", _mode_checks)
TAPE_MEASURE = OnDemand("tape measure", _tape_measure)
HALL = OnDemand("hall", _hall)
