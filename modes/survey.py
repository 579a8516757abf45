"""Turns the sonars over the field from the start, where every post lies ahead."""

from micropython import const

from lib.motions import turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_TURN_DEG = const(75)


def survey(robot: "Robot", run: "Run") -> "Steps":
    # The left sonar scans the left half while the front one scans the right.
    yield from turn(robot, _TURN_DEG, robot.settings.scan_deg_s)
    return "done"
