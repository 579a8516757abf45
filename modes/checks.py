"""The checks on the robot: each motion and each mode by itself. docs/checks.md says what to measure."""

from micropython import const

from lib.hunt.run import Program
from lib.motions import circle, straight, turn
from lib.post_motions import confirm_dark
from lib.robot import PARTS
from lib.runner import ANY, IGNORED
from modes.check_steps import find, pass_over, report, touch_and_square_up
from modes.classic import MODES, TABLE
from modes.standby import standby
from modes.submenu import submenu

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Steps, Table
    from lib.hunt.run import Run
    from lib.robot import Robot

_ENDINGS = "done contact timed_out lost no_post dark still_lit button time_up"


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
            check("straight", "1 m forward", _drive),
            check("reverse", "1 m back", lambda robot, run: straight(robot, -1000)),
        ]
        + [turn_check(angle_deg) for angle_deg in (10, -10, 90, -90, 180, -180)]
        + [
            check("square up", "post 400 ahead", touch_and_square_up, "front_sonar"),
            check("circle", "post 300 to the right", lambda robot, run: circle(robot, 300, 360)),
            check("confirm dark", "post 1, 300 ahead", lambda robot, run: confirm_dark(robot, 1), "ir"),
        ]
    )


def _mode_checks() -> "list[Program]":
    shared = Program("", {}, MODES + [("find", find), ("pass_over", pass_over), ("drive", _drive)], ())
    shared.modes["finished"] = report

    def check(name: str, hint: str, route: str) -> Program:
        program = Program(name, _table_of(route.split()), [], PARTS, hint)
        program.modes = shared.modes  # one copy for all, to save heap
        program.numbers = shared.numbers
        return program

    return [
        check("2 search", "post ahead", "search_ahead"),
        check("3 sidestep", "clear floor", "sidestep"),
        check("4 centre", "on the start mark", "go_to_centre"),
        check("5 scan", "post 1 m away", "scan_in_place noted face_post"),
        check("6 orbit scan", "post 300 ahead", "find found pass_over done scan_from_orbit noted face_post"),
        check("7 approach", "post 1 m ahead", "find found approach"),
        check("8 orbit", "post 300 ahead", "find found orbit"),
        check("9 identify", "post 300 ahead", "find found identify"),
        check("10 capture", "post 300 ahead", "find found identify read capture"),
        check("11 line", "line 500 ahead", "drive line white_line"),
        check("12 recover", "post 500 ahead", "drive caught recover"),
    ]


def _table_of(route: "list[str]") -> "Table":
    """The route reads: mode, outcome, next mode, and so on. Any other of classic's rows ends the check."""
    table: "Table" = {}
    for row, next_mode in TABLE.items():
        if row[0] == ANY or row[0] in route:
            table[row] = IGNORED if next_mode is IGNORED else "finished"
    table["find", "no_post"] = table["drive", "done"] = "finished"
    table["standby", "pressed"] = route[0]
    table["finished", "pressed"] = "standby"
    for index in range(0, len(route) - 1, 2):
        table[route[index], route[index + 1]] = route[index + 2]
    return table


def _drive(robot: "Robot", run: "Run") -> "Steps":
    return straight(robot, 1000)


MOTION_CHECKS = submenu("motions", _motion_checks)
MODE_CHECKS = submenu("modes", _mode_checks)
