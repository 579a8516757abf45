"""Turns on the spot to face the post that a scan noted."""

from micropython import const

from lib.hunt.driving.orbiting import turn_to

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot


def face_post(robot: "Robot", run: "Run") -> "Steps":
    if not run.target or run.target.dropped:
        return "lost"
    outcome = yield from turn_to(robot, run, run.target, 0)
    return "done" if outcome == "done" else "timed_out"
