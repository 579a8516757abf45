"""Mode 11. The floor sensor met a mark. If it is the line, corrects the pose by it and drives in from it.

The pose may be wrong, so the robot feels which it is: it spins with its sensor's circle across the mark.
"""

from micropython import const

from lib.compat import cos, sin, sqrt
from lib.device import Fault
from lib.geometry import RAD_PER_DEG, direction_deg, length, wrap_deg
from lib.hunt.driving.orbiting import find
from lib.motions import come_to_rest, straight, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_ACROSS_SHARE = 0.7  # of the circle's radius, from the axle to the mark. A line then covers 90° of it or more
_SCRAP_DEG = const(70)
_ALL_ROUND_DEG = const(330)
_FEEL_DEG = const(6)  # in a frame
_BACK_OFF_MM = const(130)


def white_line(robot: "Robot", run: "Run") -> "Steps":
    met = run.note_mark()
    clearance = run.clearance
    yield from come_to_rest(robot)
    distance_mm, bearing_deg = find(robot, run.under_floor_sensor(met))
    aside_mm = distance_mm * sin(bearing_deg * RAD_PER_DEG)
    across_mm = _ACROSS_SHARE * length(robot.settings.floor_ahead_mm, robot.settings.floor_right_mm)
    move_mm = distance_mm * cos(bearing_deg * RAD_PER_DEG) - sqrt(max(across_mm**2 - aside_mm**2, 0))
    yield from straight(robot, move_mm * clearance.free_share(move_mm, 0))
    if clearance.free_share(0, 360) < 1:
        yield from straight(robot, -_BACK_OFF_MM * clearance.free_share(-_BACK_OFF_MM, 0))
        if robot.on_line:
            raise Fault("hemmed in between a post and the line")
        return "backed_off"
    bright_deg, outward_deg = yield from _feel(robot)
    if bright_deg > _ALL_ROUND_DEG:
        raise Fault(robot.devices["floor"].name + " sees the line all round: check line_pct")
    mark = run.under_floor_sensor(met)
    if bright_deg < _SCRAP_DEG:
        run.note_scrap(mark)
        return "backed_off"
    run.mapper.note_line(mark, outward_deg)
    if run.target:
        run.target.note_setback()
    if (yield from turn(robot, wrap_deg(outward_deg + 180 - robot.pose.now()[2]))) == "done":
        yield from clearance.straight(clearance.edge_mm, lambda: "line" if robot.on_line else None)
    return "backed_off"


def _feel(robot: "Robot") -> "Generator[bool | None, None, tuple[float, float]]":
    """How much of a whole spin is bright, and in which direction on the whole."""
    _, _, last_deg = robot.pose.now()
    bright_deg = x = y = 0.0

    def watch() -> None:
        nonlocal last_deg, bright_deg, x, y
        _, _, heading_deg = robot.pose.now()
        if robot.on_line:
            bright_deg += heading_deg - last_deg
            x += (heading_deg - last_deg) * cos(heading_deg * RAD_PER_DEG)
            y += (heading_deg - last_deg) * sin(heading_deg * RAD_PER_DEG)
        last_deg = heading_deg

    outcome = yield from turn(robot, 360, 1000 * _FEEL_DEG / robot.drive.frame_ms, watch)
    if outcome != "done":
        raise Fault("hemmed in between a post and the line")
    sensor_deg = direction_deg(robot.settings.floor_ahead_mm, robot.settings.floor_right_mm)
    return bright_deg, direction_deg(x, y) + sensor_deg
