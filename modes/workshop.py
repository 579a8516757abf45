"""The menu of a hub that cannot hunt. Its build has this file in place of menu.py."""

from modes.motion_checks import MOTION_CHECKS
from modes.tape_measure import TAPE_MEASURE
from modes.wiring import WIRING

MENU = [WIRING, MOTION_CHECKS, TAPE_MEASURE]
