"""Mode 5. Spins clockwise, and notes the post to visit next."""

from micropython import const

from lib.hunt.driving.lookouts import note_next_post, scan_angle_deg
from lib.motions import turn, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_LAST_ECHO_MS = const(150)


def scan_in_place(robot: "Robot", run: "Run") -> "Steps":
    angle_deg = scan_angle_deg(robot, run, None)
    outcome = yield from turn(robot, angle_deg, robot.settings.scan_deg_s)
    if outcome == "done":
        yield from wait(robot, _LAST_ECHO_MS)
    return (yield from note_next_post(robot, run))
