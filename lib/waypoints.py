"""Drives to a place by odometry alone. It knows of no posts; lib/hunt/driving/pilot.py steers round those."""

from micropython import const

from lib.geometry import direction_deg, length, wrap_deg
from lib.motions import come_to_rest, move, turn
from lib.steering import Steering

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_THERE_MM = const(5)  # nearer than this, the direction to a place means little
_CLOSE_MM = const(200)
_PATIENCE_MS = const(2000)


def go_to(robot: "Robot", x_mm: float, y_mm: float, power_pct: int = 0) -> "Steps":
    """Turns the shorter way to face that place, and drives there. Ends as the motions do."""
    distance_mm, off_deg = _sight(robot, x_mm, y_mm)
    if distance_mm < _THERE_MM:
        return "done"
    outcome = yield from turn(robot, off_deg)
    if outcome != "done":
        return outcome
    yield from come_to_rest(robot)
    outcome = yield from _cruise(robot, x_mm, y_mm, power_pct or robot.settings.gentle_pct)
    if outcome != "done":
        robot.drive.brake()
        return outcome
    # An arc through twice the angle that is left ends on the place itself.
    distance_mm, off_deg = _sight(robot, x_mm, y_mm)
    return (yield from move(robot, distance_mm, 2 * off_deg * robot.drive.mm_per_deg, power_pct))


def _cruise(robot: "Robot", x_mm: float, y_mm: float, power_pct: int) -> "Steps":
    """Steers at a place until it is close, and leaves the wheels rolling. A degree is 17 mm a metre."""
    steering = Steering(robot)

    def decide() -> "str | None":
        distance_mm, aim_deg = steering.locate(x_mm, y_mm)
        if distance_mm < _CLOSE_MM:
            return "done"
        if robot.in_contact():
            return "contact"
        steering.head(aim_deg, steering.stopping_speed_mm_s(distance_mm), power_pct)
        return None

    planned_ms = 1000 * steering.locate(x_mm, y_mm)[0] / robot.drive.top_speed_mm_s(power_pct)
    return steering.follow(decide, round(2 * planned_ms) + _PATIENCE_MS)


def _sight(robot: "Robot", x_mm: float, y_mm: float) -> "tuple[float, float]":
    """How far away that place is, and how far clockwise from straight ahead."""
    here_x_mm, here_y_mm, heading_deg = robot.pose.now()
    x_mm -= here_x_mm
    y_mm -= here_y_mm
    return length(x_mm, y_mm), wrap_deg(direction_deg(x_mm, y_mm) - heading_deg)
