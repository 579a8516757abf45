"""Mode 12. Caught on a post: undoes the last move, and looks for what it hit."""

from micropython import const

from lib.device import Fault
from lib.hunt.driving.orbiting import bearing_to
from lib.motions import straight, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_BACK_OFF_MM = const(130)
_UNTURN_DEG = const(25)
_NEAR_MM = const(300)
_LOOK_DEG = const(45)
_MOST_JAMS = const(4)


def recover(robot: "Robot", run: "Run") -> "Steps":
    run.mapper.note_knock()
    forward = run.last_speed_mm_s >= 0
    if abs(run.last_speed_mm_s) < abs(run.last_turn_mm_s):  # a corner swung into it
        yield from turn(robot, -_UNTURN_DEG if run.last_turn_mm_s > 0 else _UNTURN_DEG)
        x_mm, y_mm, _ = robot.pose.now()
        post = run.field.post_near(x_mm, y_mm, _NEAR_MM)
        yield None
        forward = post is not None and abs(bearing_to(robot, post)) < 90  # the tail is the longer end
    outcome = yield from straight(robot, -_BACK_OFF_MM if forward else _BACK_OFF_MM)
    if outcome == "contact":
        outcome = yield from straight(robot, _BACK_OFF_MM // 3 if forward else -_BACK_OFF_MM // 3)
    elif forward:
        for angle_deg in (-_LOOK_DEG, 2 * _LOOK_DEG, -_LOOK_DEG):
            yield from turn(robot, angle_deg, robot.settings.scan_deg_s)
    run.jams = run.jams + 1 if outcome == "contact" else 0
    if run.jams >= _MOST_JAMS:
        raise Fault("stuck: the wheels turn neither way")
    return "freed" if run.target and run.field.is_wanted(run.target) else "no_target"
