"""What a robot needs in order to hunt, beyond each setting's own bounds. Any robot may run a program."""

import math
from collections.abc import Iterator

from posthunt.inputs.settings import RobotSpec

_PAST_AHEAD_DEG = 10  # an IR sensor must see this far to the left, to look at a post that the nose faces
_PAST_ABEAM_DEG = 105  # and the seeker this far to the right, to look at one that the robot circles
_MOST_RECEIVER_DEG = 10


def hunt_problems(robot: RobotSpec) -> Iterator[str]:
    """Each names its key, and says what would do."""
    yield from _eye_problems(robot)
    yield from _line_problems(robot)


def _line_problems(robot: RobotSpec) -> Iterator[str]:
    """A floor sensor must meet the line from inside, and before the axle has crossed it."""
    sensors, contest = robot.sensors, robot.contest
    eyes_mm = [sensors.floor_right_mm, *([sensors.second_floor_right_mm] if robot.ports.second_floor else [])]
    aside_mm = contest.line_width_mm // 2
    if min(eyes_mm) > aside_mm or max(eyes_mm) < -aside_mm:
        yield (
            f"sensors.floor_right_mm = {sensors.floor_right_mm}: to see the line on both sides in time, "
            f"it must be within {aside_mm} of the middle, or have ports.second_floor on the other side"
        )
    room_mm = contest.line_width_mm + math.hypot(sensors.floor_ahead_mm, max(map(abs, eyes_mm)))
    _, ahead_mm, left_mm, right_mm = contest.bounds_mm()
    for key, gap_mm in (("start_inset_mm", ahead_mm), ("start_right_mm", min(-left_mm, right_mm))):
        if gap_mm <= room_mm:
            yield (
                f"contest.{key} = {getattr(contest, key)}: the start must be over {room_mm:.0f} mm from the "
                "front and side edges, or the floor sensor begins on or beyond the line"
            )


def _eye_problems(robot: RobotSpec) -> Iterator[str]:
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
