"""A line of the menu that opens a menu of its own, which keeps the first one short."""

from micropython import const

from lib.program import Program
from modes.finished import finished
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from lib.hints import Steps, Table
    from lib.program import Run
    from lib.robot import Robot

# The centre button starts no run. It leads to standby again, which is now the door's own.
_DOOR: "Table" = {("standby", "pressed"): "standby", ("finished", "pressed"): "standby"}


def submenu(name: str, make_programs: "Callable[[], Iterable[Program]]") -> Program:
    """The programs exist only while their menu is open, so that a contest run has their heap."""

    def go_in(robot: "Robot", run: "Run") -> "Steps":
        outer = run.menu

        def go_out(robot: "Robot", run: "Run") -> "Steps":
            return _stand_by(robot, run, outer, way_in)

        inner = list(make_programs()) + [_door("back", go_out)]
        return _stand_by(robot, run, inner, inner[0])

    way_in = _door(name, go_in)
    return way_in


def _door(name: str, go_through: "Callable[[Robot, Run], Steps]") -> Program:
    return Program(name, _DOOR, [("standby", go_through), ("finished", finished)], ())


def _stand_by(robot: "Robot", run: "Run", menu: "list[Program]", chosen: Program) -> "Steps":
    run.choose(menu, chosen)
    return standby(robot, run)
