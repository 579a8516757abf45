"""The hall check: the robot measures its motors, its grip, its sonars and the floor. See docs/hall.md."""

from micropython import const

from lib.menu import Line
from lib.mode_table import ModeTable
from lib.runner import ANY, IGNORED
from modes.checks.hall.notes import HallNotes
from modes.checks.hall.steps import beams, friction, grip, line, ranges, sprint, sum_up
from modes.finished import finished
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Table

# Whatever gets in the way ends the driving. What has been measured by then is kept.
TABLE: "Table" = {
    ("standby", "pressed"): "grip",
    ("grip", "done"): "friction",
    ("friction", "done"): "beams",
    ("beams", "done"): "sprint",
    ("sprint", "done"): "line",
    ("sprint", "no_room"): "sum_up",
    ("line", "done"): "ranges",
    ("line", "near"): "ranges",
    ("ranges", "done"): "sum_up",
    ("sum_up", "done"): "finished",
    ("finished", "pressed"): "standby",
    (ANY, "contact"): "sum_up",
    (ANY, "timed_out"): "sum_up",
    (ANY, "button"): "finished",
    (ANY, "time_up"): IGNORED,  # the contest's limit may be too short, and each step has its own
}

MODES = [
    ("standby", standby),
    ("grip", grip),
    ("friction", friction),
    ("beams", beams),
    ("sprint", sprint),
    ("line", line),
    ("ranges", ranges),
    ("sum_up", sum_up),
    ("finished", finished),
]


class HallCheck(ModeTable):
    notes = HallNotes


_PARTS = ("left_motor", "right_motor", "front_sonar", "left_sonar", "floor")
LINES = [
    Line("measure hall", lambda: HallCheck("measure hall", TABLE, MODES, _PARTS), _PARTS, "nose on a post")
]
