"""Mode 1. Waits for the start button. Left and right choose what it starts."""

from micropython import const

from lib.menu import Line, Menu

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.mode_table import Notes
    from lib.robot import Robot


def standby(robot: "Robot", run: "Notes") -> "Steps":
    robot.stand_by()
    while True:
        chosen = (yield from run.menu.choose(robot)).open_on(robot.hub)
        if isinstance(chosen, list):
            chosen = Menu(chosen + [_way_back(run.menu)])
        if not isinstance(chosen, Menu):
            break
        run.choose(chosen, run.program)
    run.choose(run.menu, chosen)
    yield from robot.start(chosen.parts)
    return "pressed"


def _way_back(outer: Menu) -> Line:
    return Line("back", lambda: outer)
