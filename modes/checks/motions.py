"""The checks of each motion by itself. docs/checks.md says what to measure."""

from micropython import const

from lib.menu import Line, next_press
from lib.mode_table import ModeTable
from lib.motions import circle, come_to_rest, straight, turn
from lib.post_motions import confirm_dark, square_up
from lib.robot import MOTORS
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Steps, Table
    from lib.mode_table import Notes
    from lib.robot import Robot

_ENDINGS = "done contact timed_out lost no_post dark still_lit button time_up"
_TOUCH_WITHIN_MM = const(500)


def _check(name: str, hint: str, play: "Callable[[Robot, Notes], Steps]", *sensors: str) -> Line:
    def make_table() -> ModeTable:
        table: "Table" = {("motion", outcome): "finished" for outcome in _ENDINGS.split()}
        table["standby", "pressed"] = "motion"
        table["finished", "pressed"] = "standby"
        modes = [("standby", standby), ("motion", play), ("finished", report)]
        return ModeTable(name, table, modes, MOTORS + sensors)

    return Line(name, make_table, MOTORS + sensors, hint)


def _turn_check(angle_deg: int) -> Line:
    return _check("turn " + str(angle_deg), "", lambda robot, run: turn(robot, angle_deg))


def drive_ahead(robot: "Robot", run: "Notes") -> "Steps":
    return straight(robot, 1000)


def _touch_and_square_up(robot: "Robot", run: "Notes") -> "Steps":
    if (yield from straight(robot, _TOUCH_WITHIN_MM)) != "contact":
        return "no_post"
    return (yield from square_up(robot))


def report(robot: "Robot", run: "Notes") -> "Steps":
    """In place of `finished`: what the robot believes, to hold against the tape measure."""
    yield from come_to_rest(robot)
    run.report.append(str(round(robot.pose.distance_mm())) + " mm")
    run.report.append(str(round(robot.pose.now()[2])) + " deg")
    run.show_result()
    yield from next_press(robot)
    return "pressed"


LINES = (
    [
        _check("straight", "1 m forward", drive_ahead),
        _check("reverse", "1 m back", lambda robot, run: straight(robot, -1000)),
    ]
    + [_turn_check(angle_deg) for angle_deg in (10, -10, 90, -90, 180, -180)]
    + [
        _check("square up", "post 400 ahead", _touch_and_square_up, "front_sonar"),
        _check("circle", "post 300 to the right", lambda robot, run: circle(robot, 300, 360)),
        _check("confirm dark", "post 1, 300 ahead", lambda robot, run: confirm_dark(robot, 1), "ir"),
    ]
)
