"""Mode 11. The floor sensor met the line: corrects the pose by it, and backs off."""

from micropython import const

from lib.device import Fault
from lib.motions import straight, turn, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Work
    from lib.hunt.run import Run
    from lib.robot import Robot

_SETTLE_MS = const(150)
_BACK_OFF_MM = const(130)
_UNTURN_DEG = const(45)
_SPARE_MM = const(25)
_FEEL_DEG_S = const(120)  # slowly, so that the sensor stops on the line and not beyond it


def white_line(robot: "Robot", run: "Run") -> "Steps":
    run.note_line()
    yield from wait(robot, _SETTLE_MS)
    swung = abs(run.last_speed_mm_s) < abs(run.last_turn_mm_s)
    if swung:  # the sensor swung onto the line, so swing it off
        yield from turn(robot, -_UNTURN_DEG if run.last_turn_mm_s > 0 else _UNTURN_DEG)
    else:  # back the way it came, whatever the map says. No further: the line may have been a glint
        came_mm = min(abs(robot.pose.distance_mm() - run.off_line_at_mm), _BACK_OFF_MM)
        back_mm = -came_mm if run.last_speed_mm_s >= 0 else came_mm
        yield from straight(robot, run.clearance.clear_of_posts_mm(back_mm))
    if robot.on_line:  # no line is as wide as the circle that the sensor makes in a spin
        if run.clearance.to_make_room_mm():
            raise Fault("hemmed in between a post and the line")
        yield from turn(robot, 360, _FEEL_DEG_S, lambda: None if robot.on_line else "off")
        if robot.on_line and not robot.in_contact():
            raise Fault(robot.devices["floor"].name + " sees the line all round: check line_pct")
    x_mm, y_mm, _ = robot.pose.now()
    spin_mm = robot.settings.line_width_mm + robot.settings.floor_ahead_mm + _SPARE_MM
    if swung or run.field.inset_mm(x_mm, y_mm) < spin_mm:
        yield from _move_inward(robot, run, spin_mm)
    run.note_off_line()
    return "backed_off"


def _move_inward(robot: "Robot", run: "Run", distance_mm: int) -> "Work":
    """The next spin would meet the line again. Feels for it both ways, since the pose may be wrong."""
    met_deg = []
    has_left = False

    def meets_line() -> "str | None":
        nonlocal has_left
        has_left = has_left or not robot.on_line
        if not has_left or not robot.on_line:
            return None
        has_left = False
        met_deg.append(robot.pose.now()[2])
        return "line"

    for angle_deg in (360, -360):
        if (yield from run.clearance.turn(angle_deg, _FEEL_DEG_S, meets_line)) != "line":
            return
    if (yield from run.clearance.turn(sum(met_deg) / 2 - robot.pose.now()[2])) == "done":
        yield from straight(
            robot, run.clearance.clear_of_posts_mm(distance_mm), near_mm=distance_mm, watch=meets_line
        )
