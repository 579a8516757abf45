"""What the left and right buttons step through in standby."""

# What both strategies stand on is loaded from here: reached through their modes, it would nest too deep for
# SPIKE's stack.
from lib.hunt.driving.press import press  # noqa: F401
from lib.hunt.map.mapper import Mapper  # noqa: F401
from lib.hunt.run import Run  # noqa: F401
from modes.on_demand import CLASSIC, HALL, MODE_CHECKS, MOTION_CHECKS, PLANNER, TAPE_MEASURE, WIRING

MENU = [CLASSIC, PLANNER, WIRING, MOTION_CHECKS, MODE_CHECKS, TAPE_MEASURE, HALL]
