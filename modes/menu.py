"""What the left and right buttons step through in standby."""

# These are loaded first, from here: reached through the modes, they would nest too deep for SPIKE.
from lib.hunt.map.mapper import Mapper  # noqa: F401
from lib.motions import move  # noqa: F401
from modes.classic import CLASSIC
from modes.on_demand import HALL, MODE_CHECKS, MOTION_CHECKS, TAPE_MEASURE, WIRING
from modes.planner import PLANNER

MENU = [CLASSIC, PLANNER, WIRING, MOTION_CHECKS, MODE_CHECKS, TAPE_MEASURE, HALL]
