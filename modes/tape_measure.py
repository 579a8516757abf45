"""The courses of `posthunt tape`. The robot drives by odometry; the team measures where it really stops."""

from micropython import const

from lib.motions import wait
from lib.program import Program
from lib.runner import ANY
from lib.waypoints import go_to
from modes.finished import finished
from modes.standby import standby
from modes.submenu import submenu

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Table
    from lib.program import Run
    from lib.robot import Robot

# The places that each course passes, in mm ahead of the start and to its right. The computer reads these too.
COURSES = {
    "line": ((2000, 0),),
    "square right": ((1000, 0), (1000, 1000), (0, 1000), (0, 0)),
    "square left": ((1000, 0), (1000, -1000), (0, -1000), (0, 0)),
}
_HAND_AWAY_MS = const(500)

TABLE: "Table" = {
    ("standby", "pressed"): "drive_course",
    ("drive_course", "done"): "finished",
    ("drive_course", "contact"): "finished",
    ("drive_course", "timed_out"): "finished",
    ("finished", "pressed"): "standby",
    (ANY, "button"): "finished",
    (ANY, "time_up"): "finished",
}


def drive_course(robot: "Robot", run: "Run") -> "Steps":
    run.report = ["drive it again"]  # unless it gets to the end
    yield from wait(robot, _HAND_AWAY_MS)
    for x_mm, y_mm in COURSES[run.program.name]:
        outcome = yield from go_to(robot, x_mm, y_mm)
        if outcome != "done":
            return outcome
    run.report = ["measure now"]
    return "done"


MODES = [("standby", standby), ("drive_course", drive_course), ("finished", finished)]


def _programs() -> "list[Program]":
    return [Program(name, TABLE, MODES, ("left_motor", "right_motor")) for name in sorted(COURSES)]


TAPE_MEASURE = submenu("tape measure", _programs)
