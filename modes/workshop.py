"""The menu of a hub that cannot hunt. Its build has this file in place of menu.py."""

from modes.checks.motions import MOTION_CHECKS
from modes.checks.tape import TAPE_MEASURE
from modes.checks.wiring import WIRING

MENU = [WIRING, MOTION_CHECKS, TAPE_MEASURE]
