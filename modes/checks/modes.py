"""The checks of each mode by itself. docs/checks.md says what to measure."""

from micropython import const

from lib.hunt.run import Program
from lib.menu import Line
from lib.motions import turn, wait
from lib.robot import PARTS
from lib.runner import ANY, IGNORED
from modes.checks.motions import drive_ahead, report
from modes.classic import MODES, TABLE

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Table
    from lib.hunt.run import Run
    from lib.robot import Robot

_SWEEP_DEG = const(60)
_LAST_ECHO_MS = const(300)
_POST_WITHIN_MM = const(1300)


def _check(name: str, hint: str, route: str) -> Line:
    def make_table() -> Program:
        modes = MODES + [("find", find), ("pass_over", pass_over), ("drive", drive_ahead)]
        program = Program(name, _table_of(route.split()), modes, PARTS)
        program.modes["finished"] = _report_post
        return program

    return Line(name, make_table, PARTS, hint)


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


def find(robot: "Robot", run: "Run") -> "Steps":
    """Sweeps the sonar across the post ahead, and makes it the target, as a scan would have."""
    for angle_deg in (-_SWEEP_DEG, 2 * _SWEEP_DEG, -_SWEEP_DEG):
        yield from turn(robot, angle_deg, robot.settings.scan_deg_s)
    yield from wait(robot, _LAST_ECHO_MS)
    run.aim_at(run.field.post_near(0, 0, _POST_WITHIN_MM))
    return "found" if run.target else "no_post"


def pass_over(robot: "Robot", run: "Run") -> "Steps":
    """Counts the target as taken, so that a scan from its orbit looks for another."""
    if run.target:
        run.target.set_taken(True, run.target.number)
    yield None
    return "done"


def _report_post(robot: "Robot", run: "Run") -> "Steps":
    target = getattr(run, "target", None)  # a run that failed to start has no map
    if target and target.number:
        run.report.append("post " + str(target.number))
    return report(robot, run)


LINES = [
    _check("2 search", "post ahead", "search_ahead"),
    _check("3 sidestep", "clear floor", "sidestep"),
    _check("4 centre", "on the start mark", "go_to_centre"),
    _check("5 scan", "post 1 m away", "scan_in_place noted face_post"),
    _check("6 orbit scan", "post 300 ahead", "find found pass_over done scan_from_orbit noted face_post"),
    _check("7 approach", "post 1 m ahead", "find found approach"),
    _check("8 orbit", "post 300 ahead", "find found orbit"),
    _check("9 identify", "post 300 ahead", "find found identify"),
    _check("10 capture", "post 300 ahead", "find found identify read capture"),
    _check("11 line", "line 500 ahead", "drive line white_line"),
    _check("12 recover", "post 500 ahead", "drive caught recover"),
]
