"""The menu of a hub that cannot hunt. Its build has this file in place of menu.py."""

from lib.menu import Line
from modes.checks.motions import LINES as MOTION_LINES
from modes.checks.tape import LINES as TAPE_LINES
from modes.checks.wiring import WIRING

MENU = [
    Line("wiring", lambda: WIRING),
    Line("motions", lambda: MOTION_LINES),
    Line("tape measure", lambda: TAPE_LINES),
]
