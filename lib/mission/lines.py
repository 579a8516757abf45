"""Squares on a line, and follows one. Either may be dark on light or light on dark.

Over an edge, a floor sensor's reading passes from the floor's to the line's within the width of its spot.
So the reading says how far past the edge the sensor is, up to a few mm either way.
"""

from micropython import const

from lib.compat import sqrt
from lib.geometry import DEG_PER_RAD, clamp
from lib.motions import straight, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_EDGE_MM = const(5)  # about half of a floor sensor's spot
_LEAST_CONTRAST_PCT = const(10)
_REACTION_MS = const(45)  # and a frame: the sensor is brought back to the edge over this time
_BEND_MS = const(250)  # and an error that lasts this long is taken for a bend

_FOLLOW_MM_S = const(150)
_LOOK_ASIDE_MM = const(40)  # from anywhere on a line, this far to one side is floor
_MOST_ASIDE_DEG = const(60)
_SEEK_MM_S = const(120)  # of the sensor, while it seeks the edge
_LOST_MM = const(100)  # driven with no sight of the edge
_TIP_DEG = const(135)  # to turn this far ...
_TIP_MM = const(150)  # ... within this distance is to go round the line's end

_ON_EDGE_PCT = const(20)  # a reading this near to `line_pct` does not tell which shade is the floor's
_OFF_EDGE_MM = const(20)
_SQUARE_PER_S = const(9)
_SQUARE_MM = 0.4  # between the two sensors
_SQUARE_MS = const(160)
_LONGEST_SQUARING_MS = const(6000)


def _past_edge_mm(robot: "Robot", reading_pct: float, floor_pct: float) -> float:
    """Negative over the floor, and positive over the line."""
    edge_pct = robot.settings.line_pct
    contrast_pct = max(abs(floor_pct - edge_pct), _LEAST_CONTRAST_PCT)
    share = (reading_pct - edge_pct) / contrast_pct
    return _EDGE_MM * clamp(share if floor_pct < edge_pct else -share, -1, 1)


def follow_line(robot: "Robot", distance_mm: float, side: int, speed_mm_s: float, power_pct: int) -> "Steps":
    """Along the line's right edge if `side` is 1, or its left if -1. "lost" if the edge is not there."""
    drive = robot.drive
    line = robot.floors[0]
    deg_per_mm = DEG_PER_RAD / robot.settings.floor_ahead_mm  # of the sensor's swing

    # Swing the sensor out over the floor, which tells what the line is not, and back to the edge.
    aside_deg = side * min(_LOOK_ASIDE_MM * deg_per_mm, _MOST_ASIDE_DEG)
    outcome = yield from turn(robot, aside_deg)
    if outcome != "done":
        return outcome
    floor_pct = line.value

    def watch() -> "str | None":
        return "edge" if _past_edge_mm(robot, line.value, floor_pct) > 0 else None

    outcome = yield from turn(robot, -2 * aside_deg, _SEEK_MM_S * deg_per_mm, watch)
    if outcome == "done":
        yield from turn(robot, aside_deg)
        return "lost"
    if outcome != "edge":
        return outcome

    speed_mm_s = speed_mm_s or min(_FOLLOW_MM_S, drive.top_speed_mm_s(power_pct) * 2 // 3)
    left_ms = 3000 * distance_mm / min(speed_mm_s, drive.top_speed_mm_s(power_pct)) + 3000
    began_mm = robot.pose.distance_mm()
    gone_mm = seen_at_mm = bend_mm_s = 0.0
    mark = (0.0, robot.pose.now()[2])  # a recent distance, and the heading there
    while gone_mm < distance_mm - 1:
        heading_deg = robot.pose.now()[2]
        if abs(heading_deg - mark[1]) > _TIP_DEG:
            return "lost"
        if gone_mm > mark[0] + _TIP_MM:
            mark = (gone_mm, heading_deg)
        past_mm = _past_edge_mm(robot, line.value, floor_pct)
        if abs(past_mm) < _EDGE_MM / 2:
            seen_at_mm = gone_mm
        if robot.in_contact():
            return "contact"
        if gone_mm - seen_at_mm > _LOST_MM or left_ms < 0:
            return "lost" if left_ms >= 0 else "timed_out"
        # How fast the sensor should move to the right.
        swing_mm_s = side * past_mm * 1000 / (_REACTION_MS + drive.frame_ms)
        bend_mm_s = clamp(bend_mm_s + swing_mm_s * robot.dt_ms / _BEND_MS, -speed_mm_s, speed_mm_s)
        turn_mm_s = (swing_mm_s + bend_mm_s) * deg_per_mm * drive.mm_per_deg
        stoppable_mm_s = sqrt(drive.braking_mm_s2(power_pct) * (distance_mm - gone_mm))
        drive.go(min(speed_mm_s, stoppable_mm_s), turn_mm_s, power_pct)
        yield None
        left_ms -= robot.dt_ms
        gone_mm = robot.pose.distance_mm() - began_mm
    return "done"


def square_on_line(robot: "Robot", within_mm: float, speed_mm_s: float) -> "Steps":
    """Drives on until both floor sensors stand on the near edge. "lost" if there is none that near."""
    drive = robot.drive
    settings = robot.settings
    power_pct = settings.gentle_pct
    eyes = robot.floors
    if min([abs(eye.value - settings.line_pct) for eye in eyes]) < _ON_EDGE_PCT:
        yield from straight(robot, -_OFF_EDGE_MM)
    floor_pct = (eyes[0].value + eyes[1].value) / 2
    began_mm = robot.pose.distance_mm()
    speed_mm_s = min(speed_mm_s or _SEEK_MM_S, drive.top_speed_mm_s(power_pct))
    left_ms = 3000 * within_mm / speed_mm_s + 3000
    drive.go(speed_mm_s, 0, power_pct)
    while max([_past_edge_mm(robot, eye.value, floor_pct) for eye in eyes]) < -_EDGE_MM / 3:
        yield None
        left_ms -= robot.dt_ms
        if robot.in_contact():
            return "contact"
        if robot.pose.distance_mm() - began_mm > within_mm or left_ms < 0:
            return "lost" if left_ms >= 0 else "timed_out"

    # Each sensor is brought to the edge. Their readings are smoothed only to judge the end.
    apart_mm = settings.second_floor_right_mm - settings.floor_right_mm
    skew_mm = short_mm = float(_EDGE_MM)
    square_ms = spent_ms = 0
    while square_ms < _SQUARE_MS:
        first_mm, second_mm = [_past_edge_mm(robot, eye.value, floor_pct) for eye in eyes]
        clockwise_rad_s = _SQUARE_PER_S * (second_mm - first_mm) / apart_mm
        forward_mm_s = clockwise_rad_s * settings.floor_right_mm - _SQUARE_PER_S * first_mm
        drive.go(forward_mm_s, clockwise_rad_s * DEG_PER_RAD * drive.mm_per_deg, power_pct)
        yield None
        spent_ms += robot.dt_ms
        if robot.in_contact() or spent_ms > _LONGEST_SQUARING_MS:
            return "contact" if spent_ms <= _LONGEST_SQUARING_MS else "timed_out"
        skew_mm += (second_mm - first_mm - skew_mm) / 3
        short_mm += ((first_mm + second_mm) / 2 - short_mm) / 3
        is_square = abs(skew_mm) < _SQUARE_MM * (1 + spent_ms / 2000) and abs(short_mm) < _EDGE_MM / 3
        square_ms = square_ms + robot.dt_ms if is_square else 0
    return "done"
