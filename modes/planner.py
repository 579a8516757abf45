"""The `planner` strategy: goes straight from post to post, by the map.

Each row reads (mode, outcome): next mode.
"""

from lib.hunt.run import Program
from lib.robot import PARTS
from lib.runner import ANY, IGNORED
from modes.capture import capture
from modes.choose import choose
from modes.explore import explore
from modes.finished import finished
from modes.inspect import inspect
from modes.recover import recover
from modes.standby import standby
from modes.survey import survey
from modes.white_line import white_line

TABLE = {
    ("standby", "pressed"): "survey",
    ("survey", "done"): "choose",
    ("choose", "due_known"): "capture",
    ("choose", "may_be_due"): "inspect",
    ("choose", "none_known"): "explore",
    ("inspect", "read"): "choose",
    ("inspect", "dark"): "choose",
    ("inspect", "better_post"): "choose",
    ("capture", "taken"): "choose",
    ("capture", "not_due"): "choose",
    ("capture", "still_lit"): "choose",
    ("capture", "unsure"): "choose",
    ("explore", "found"): "choose",
    ("explore", "move_on"): "choose",
    ("white_line", "backed_off"): "choose",
    ("recover", "freed"): "choose",
    ("recover", "no_target"): "choose",
    ("finished", "pressed"): "standby",
    # Ways out of any mode.
    (ANY, "lost"): "choose",
    (ANY, "timed_out"): "choose",
    (ANY, "all_taken"): "finished",
    (ANY, "not_found"): "finished",
    # Guards, checked on every frame.
    (ANY, "button"): "finished",
    (ANY, "time_up"): "finished",
    (ANY, "line"): "white_line",
    (ANY, "caught"): "recover",
    ("white_line", "line"): IGNORED,
    ("recover", "caught"): IGNORED,
}

MODES = [
    ("standby", standby),
    ("survey", survey),
    ("choose", choose),
    ("inspect", inspect),
    ("capture", capture),
    ("explore", explore),
    ("white_line", white_line),
    ("recover", recover),
    ("finished", finished),
]

PLANNER = Program("planner", TABLE, MODES, PARTS)
