"""What a robot needs in order to hunt, beyond each setting's own bounds. Any robot may run a program."""

from collections.abc import Iterator

from posthunt.settings import RobotSpec

_PAST_AHEAD_DEG = 10  # an IR sensor must see this far to the left, to look at a post that the nose faces
_PAST_ABEAM_DEG = 105  # and the seeker this far to the right, to look at one that the robot circles
_MOST_RECEIVER_DEG = 10


def hunt_problems(robot: RobotSpec) -> Iterator[str]:
    """Each names its key, and says what would do."""
    sensors, body = robot.sensors, robot.body
    facing = f"sensors.ir_facing_deg = {sensors.ir_facing_deg}"
    most_deg = sensors.ir_view_deg - _PAST_AHEAD_DEG
    if robot.profile.ir == "seeker":
        least_deg = _PAST_ABEAM_DEG - sensors.ir_view_deg
        need = "to see both ahead and to the right"
        if least_deg > most_deg:
            yield f"sensors.ir_view_deg = {sensors.ir_view_deg}: too narrow {need}"
        elif not least_deg <= sensors.ir_facing_deg <= most_deg:
            yield f"{facing}: {need}, the seeker must face {least_deg} to {most_deg}"
    elif sensors.ir_facing_deg > min(most_deg, _MOST_RECEIVER_DEG):
        yield f"{facing}: the front receiver must face ahead, within {min(most_deg, _MOST_RECEIVER_DEG)}"
    for name in ("front_sonar_ahead_mm", "ir_ahead_mm"):
        if getattr(sensors, name) > body.nose_mm:
            yield f"sensors.{name}: beyond body.nose_mm, so it would be inside a post that the nose presses"
