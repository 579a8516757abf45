"""Mode 12. Caught on a post: undoes the last move, and looks for what it hit."""

from micropython import const

from lib.device import Fault
from lib.hunt.driving.locating import scan_rate_deg_s
from lib.hunt.driving.orbiting import find
from lib.motions import turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_BACK_OFF_MM = const(130)
_UNTURN_DEG = const(25)
_LOOK_DEG = const(55)  # each way: a post met by a corner is well off the sonar's axis
_MOST_JAMS = const(4)


def recover(robot: "Robot", run: "Run") -> "Steps":
    run.mapper.note_knock()
    clearance = run.clearance
    forward = run.last_speed_mm_s >= 0
    if abs(run.last_speed_mm_s) < abs(run.last_turn_mm_s):  # a corner swung into it; the way back is clear
        yield from turn(robot, -_UNTURN_DEG if run.last_turn_mm_s > 0 else _UNTURN_DEG)
        x_mm, y_mm, _ = robot.pose.now()
        post = run.field.post_near(x_mm, y_mm, clearance.orbit_mm)
        forward = post is not None and abs(find(robot, post)[1]) < 90  # the tail is the longer end
    outcome = yield from clearance.straight(-_BACK_OFF_MM if forward else _BACK_OFF_MM)
    if outcome == "contact":
        outcome = yield from clearance.straight(_BACK_OFF_MM // 3 if forward else -_BACK_OFF_MM // 3)
    elif forward:
        for angle_deg in (-_LOOK_DEG, 2 * _LOOK_DEG, -_LOOK_DEG):
            if (yield from clearance.turn(angle_deg, scan_rate_deg_s(robot))) != "done":
                break
        run.mapper.note_look()
    run.note_recovery(outcome == "contact")
    if run.jams >= _MOST_JAMS:
        raise Fault("stuck: the wheels turn neither way")
    return "freed" if run.target and run.score.is_wanted(run.target) else "no_target"
