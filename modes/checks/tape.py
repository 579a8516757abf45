"""The courses of `posthunt tape`. The robot drives by odometry; the team measures where it really stops."""

from micropython import const

from lib.menu import Line
from lib.mode_table import ModeTable
from lib.motions import turn, wait
from lib.robot import MOTORS
from lib.runner import ANY, IGNORED
from lib.waypoints import go_to
from modes.finished import finished
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Table
    from lib.mode_table import Notes
    from lib.robot import Robot

# Each course goes this many mm ahead. If it then turns, by these degrees, it comes back to the mark, so a
# crooked start does not matter. All fit a table of 2362 by 1143 mm. The computer reads these too.
COURSES = (
    ("line", 1500, 0),
    ("return left", 1500, -180),
    ("return right", 1500, 180),
    ("spin left", 500, -900),
    ("spin right", 500, 900),
    ("gyro left", 800, -900),
    ("gyro right", 800, 900),
)
_HAND_AWAY_MS = const(500)

TABLE: "Table" = {
    ("standby", "pressed"): "drive_course",
    ("drive_course", "done"): "finished",
    ("drive_course", "contact"): "finished",
    ("drive_course", "timed_out"): "finished",
    ("drive_course", "needs_a_gyro"): "finished",
    ("finished", "pressed"): "standby",
    (ANY, "button"): "finished",
    (ANY, "time_up"): IGNORED,  # a course is no match, and each of its motions has its own time-out
}


def _line(name: str, ahead_mm: int, turn_deg: int) -> Line:
    tests_gyro = name.startswith("gyro")

    def drive_course(robot: "Robot", run: "Notes") -> "Steps":
        if robot.gyro and not tests_gyro:
            robot.gyro.stand_aside()  # or it would hide the wheels' errors
        run.report = ["drive it again"]  # unless it gets to the end
        yield from wait(robot, _HAND_AWAY_MS)
        outcome = "needs_a_gyro"
        if robot.steers_by_gyro() == tests_gyro:
            outcome = yield from _drive(robot, ahead_mm, turn_deg)
        if robot.steers_by_gyro() != tests_gyro:
            return "needs_a_gyro"
        if outcome == "done":
            run.report = ["measure now"]
        return outcome

    modes = [("standby", standby), ("drive_course", drive_course), ("finished", finished)]
    return Line(name, lambda: ModeTable(name, TABLE, modes, MOTORS), MOTORS)


def _drive(robot: "Robot", ahead_mm: int, turn_deg: int) -> "Steps":
    outcome = yield from go_to(robot, ahead_mm, 0)
    if turn_deg and outcome == "done":
        outcome = yield from turn(robot, turn_deg)
    if turn_deg and outcome == "done":
        outcome = yield from go_to(robot, 0, 0)
    return outcome


LINES = [_line(*course) for course in COURSES]
