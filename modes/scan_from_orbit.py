"""Mode 6. Circles the post that it is at, clockwise, and notes the post to visit next."""

from micropython import const

from lib.hunt.driving.lookouts import note_next_post, scan_angle_deg
from lib.hunt.driving.orbiting import circle_post, enter_orbit

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot


def scan_from_orbit(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    run.target_is_centre = False
    if post and not post.dropped:
        outcome = yield from enter_orbit(robot, run, post)
        if outcome == "done":
            angle_deg = scan_angle_deg(robot, run, post)
            yield from circle_post(robot, run, angle_deg, None)
    return (yield from note_next_post(robot, run))
