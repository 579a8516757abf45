"""Mode 11. The floor sensor met the line: corrects the pose by it, and backs off."""

from micropython import const

from lib.device import Fault
from lib.geometry import direction_deg, wrap_deg
from lib.motions import turn, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_SETTLE_MS = const(150)
_BACK_OFF_MM = const(130)
_SPARE_MM = const(25)
_INWARD_MM = const(70)


def white_line(robot: "Robot", run: "Run") -> "Steps":
    run.mapper.note_line()
    if run.target:
        run.target.note_setback()
    yield from wait(robot, _SETTLE_MS)
    if abs(run.last_speed_mm_s) < abs(run.last_turn_mm_s):  # the sensor swung onto the line, so swing it off
        yield from turn(robot, -45 if run.last_turn_mm_s > 0 else 45)
    else:
        yield from run.clearance.straight(-_BACK_OFF_MM if run.last_speed_mm_s >= 0 else _BACK_OFF_MM)
    if robot.line.on:  # no line is as wide as the circle that the sensor makes in a spin
        yield from turn(robot, 360, robot.settings.scan_deg_s, lambda: None if robot.line.on else "off")
        if robot.line.on and not robot.in_contact():
            raise Fault(robot.devices["floor"].name + " sees white all round: check line_pct")
    x_mm, y_mm, heading_deg = robot.pose.now()
    settings = robot.settings
    if run.field.inset_mm(x_mm, y_mm) < settings.line_width_mm + settings.floor_ahead_mm + _SPARE_MM:
        # The line was met at a slant, and the next spin would meet it again.
        centre = run.field.centre
        inward_deg = wrap_deg(direction_deg(centre[0] - x_mm, centre[1] - y_mm) - heading_deg)
        if (yield from run.clearance.turn(inward_deg)) == "done":
            yield from run.clearance.straight(_INWARD_MM)
    return "backed_off"
