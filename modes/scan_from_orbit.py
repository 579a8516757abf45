"""Mode 6. Circles the post that it is at, once and clockwise, and notes the post to visit next."""

from micropython import const

from lib.hunt.driving.lookouts import pick_lookout
from lib.hunt.driving.orbiting import circle_post, enter_orbit

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot


def scan_from_orbit(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if post and not post.dropped and (yield from enter_orbit(robot, run, post)) == "done":
        yield from circle_post(robot, run, post, 360, None)
    if run.choose_target():
        return "noted"
    return (yield from pick_lookout(robot, run))
