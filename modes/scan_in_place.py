"""Mode 5. Spins a whole turn clockwise, and notes the post to visit next."""

from micropython import const

from lib.hunt.driving.locating import scan_rate_deg_s
from lib.hunt.driving.lookouts import pick_lookout

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot


def scan_in_place(robot: "Robot", run: "Run") -> "Steps":
    yield from run.clearance.turn(360, scan_rate_deg_s(robot))
    if run.choose_target():
        return "noted"
    return (yield from pick_lookout(robot, run))
