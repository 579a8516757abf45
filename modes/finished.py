"""The end of a run: the motors are off, and the result stays on the display until a button is pressed."""

from micropython import const

from lib.menu import next_press

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.mode_table import Notes
    from lib.robot import Robot


def finished(robot: "Robot", run: "Notes") -> "Steps":
    run.show_result()
    yield from next_press(robot)
    return "pressed"
