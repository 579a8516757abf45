"""Mode 3. Steps 300 mm to the right, and looks along the new lane with the left sonar on the way."""

from micropython import const

from lib.motions import next_readings, straight

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_STEP_MM = const(300)
_NEAR_MM = const(300)
_READINGS = const(5)


def sidestep(robot: "Robot", run: "Run") -> "Steps":
    run.note_lane([], sidesteps=1)
    outcome = yield from run.clearance.turn(90)
    if outcome == "done":
        outcome = yield from straight(robot, _STEP_MM, near_mm=_NEAR_MM)
    if outcome != "done":
        return "blocked"
    # Only now does the left sonar point along the lane. Without one, the front sonar looks after the turn.
    if robot.left_sonar.device.connected:
        offset_mm = robot.pose.now()[0] + robot.settings.left_sonar_left_mm + run.field.post_radius_mm
        run.note_lane((yield from next_readings(robot.left_sonar, _READINGS, offset_mm)))
    outcome = yield from run.clearance.turn(-90)
    return "done" if outcome == "done" else "blocked"
