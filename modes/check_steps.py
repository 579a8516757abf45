"""The few modes that only the checks need: they lead up to the mode under test, or report on it."""

from micropython import const

from lib.motions import come_to_rest, straight, turn, wait
from lib.post_motions import square_up
from modes.finished import finished

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_SWEEP_DEG = const(60)
_LAST_ECHO_MS = const(300)
_POST_WITHIN_MM = const(1300)
_TOUCH_WITHIN_MM = const(500)


def find(robot: "Robot", run: "Run") -> "Steps":
    """Sweeps the sonar across the post ahead, and makes it the target, as a scan would have."""
    for angle_deg in (-_SWEEP_DEG, 2 * _SWEEP_DEG, -_SWEEP_DEG):
        yield from turn(robot, angle_deg, robot.settings.scan_deg_s)
    yield from wait(robot, _LAST_ECHO_MS)
    run.target = run.field.post_near(0, 0, _POST_WITHIN_MM)
    return "found" if run.target else "no_post"


def pass_over(robot: "Robot", run: "Run") -> "Steps":
    """Counts the target as taken, so that a scan from its orbit looks for another."""
    if run.target:
        run.target.taken = True
    yield None
    return "done"


def touch_and_square_up(robot: "Robot", run: "Run") -> "Steps":
    if (yield from straight(robot, _TOUCH_WITHIN_MM)) != "contact":
        return "no_post"
    return (yield from square_up(robot))


def report(robot: "Robot", run: "Run") -> "Steps":
    """In place of `finished`: what the robot believes, to hold against the tape measure."""
    yield from come_to_rest(robot)
    if run.target and run.target.number:
        run.report.append("post " + str(run.target.number))
    run.report.append(str(round(robot.pose.distance_mm())) + " mm")
    run.report.append(str(round(robot.pose.now()[2])) + " deg")
    return (yield from finished(robot, run))
