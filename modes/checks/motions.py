"""The checks of each motion by itself. docs/checks.md says what to measure."""

from micropython import const

from lib.motions import circle, come_to_rest, straight, turn
from lib.post_motions import confirm_dark, square_up
from lib.program import Program
from modes.finished import finished
from modes.standby import standby
from modes.submenu import submenu

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Steps, Table
    from lib.program import Run
    from lib.robot import Robot

_ENDINGS = "done contact timed_out lost no_post dark still_lit button time_up"
_TOUCH_WITHIN_MM = const(500)


def _motion_checks() -> "list[Program]":
    table: "Table" = {("motion", outcome): "finished" for outcome in _ENDINGS.split()}
    table["standby", "pressed"] = "motion"
    table["finished", "pressed"] = "standby"

    def check(name: str, hint: str, play: "Callable[[Robot, Run], Steps]", *sensors: str) -> Program:
        modes = [("standby", standby), ("motion", play), ("finished", report)]
        return Program(name, table, modes, ("left_motor", "right_motor") + sensors, hint)

    def turn_check(angle_deg: int) -> Program:
        return check("turn " + str(angle_deg), "", lambda robot, run: turn(robot, angle_deg))

    return (
        [
            check("straight", "1 m forward", drive_ahead),
            check("reverse", "1 m back", lambda robot, run: straight(robot, -1000)),
        ]
        + [turn_check(angle_deg) for angle_deg in (10, -10, 90, -90, 180, -180)]
        + [
            check("square up", "post 400 ahead", _touch_and_square_up, "front_sonar"),
            check("circle", "post 300 to the right", lambda robot, run: circle(robot, 300, 360)),
            check("confirm dark", "post 1, 300 ahead", lambda robot, run: confirm_dark(robot, 1), "ir"),
        ]
    )


def drive_ahead(robot: "Robot", run: "Run") -> "Steps":
    return straight(robot, 1000)


def _touch_and_square_up(robot: "Robot", run: "Run") -> "Steps":
    if (yield from straight(robot, _TOUCH_WITHIN_MM)) != "contact":
        return "no_post"
    return (yield from square_up(robot))


def report(robot: "Robot", run: "Run") -> "Steps":
    """In place of `finished`: what the robot believes, to hold against the tape measure."""
    yield from come_to_rest(robot)
    run.report.append(str(round(robot.pose.distance_mm())) + " mm")
    run.report.append(str(round(robot.pose.now()[2])) + " deg")
    return (yield from finished(robot, run))


MOTION_CHECKS = submenu("motions", _motion_checks)
