"""Squares the robot on a wall.

A slipping wheel looks just like a free one, and no one duty is safe on every floor. But a tyre always grips
harder than its motor's own friction. So the wall is felt at a duty that only just moves the robot.
"""

from micropython import const

from lib.motions import come_to_rest, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps
    from lib.robot import Robot

_FIRST_PCT = const(5)
_STARTED_TICKS = const(2)
_TRIAL_MS = const(40)  # at each duty
_CREEP_PCT = const(3)  # above the duty that starts the wheels
_STILL_MS = const(120)  # and the motors' lag
_SEAT_MS = const(250)
_FREE_MM = const(12)  # creeping this far after a firm push shows that it was a crease in the mat
_LONGEST_SWING_MM = const(150)


def square_on_wall(robot: "Robot", way: int, within_mm: float, speed_mm_s: float = 0) -> "Steps":
    """Forward if `way` is 1, or back if -1. It is "lost" if there is no wall within that distance."""
    drive = robot.drive
    firm_pct = robot.settings.gentle_pct
    friction_pct = yield from _find_friction_pct(robot, -way)
    if friction_pct >= firm_pct:
        return "contact"
    creep_pct = friction_pct + _CREEP_PCT
    top_mm_s = drive.top_speed_mm_s(creep_pct)
    began_mm = robot.pose.distance_mm()
    while True:
        # Hold the heading until a corner touches. Then equal duties let the wall turn the robot.
        drive.left.note_friction(friction_pct)
        drive.right.note_friction(friction_pct)
        drive.go(way * min(speed_mm_s or top_mm_s, top_mm_s), 0, creep_pct)
        if not (yield from _is_stopped(robot, within_mm - abs(robot.pose.distance_mm() - began_mm))):
            return "lost"
        drive.set_duties(way * creep_pct, way * creep_pct)
        if not (yield from _is_stopped(robot, _LONGEST_SWING_MM)):
            continue
        x_mm, y_mm, heading_deg = robot.pose.now()
        distance_mm = robot.pose.distance_mm()
        drive.set_duties(way * firm_pct, way * firm_pct)
        yield from wait(robot, _SEAT_MS)
        yield from come_to_rest(robot)
        drive.set_duties(way * creep_pct, way * creep_pct)
        if (yield from _is_stopped(robot, _FREE_MM)):
            break
    drive.brake()
    drive.left.note_friction(friction_pct)
    drive.right.note_friction(friction_pct)
    # Whatever the wheels have counted since it lay against the wall was slip.
    robot.pose.reset(x_mm, y_mm, robot.pose.now()[2] if robot.steers_by_gyro() else heading_deg)
    robot.pose.reset_distance(distance_mm)
    return "done"


def _find_friction_pct(robot: "Robot", way: int) -> "Generator[bool | None, None, int]":
    """The duty that starts both wheels. It is tried away from the wall, which may be touching already."""
    began = robot.pose.snapshot
    trial_ms = max(_TRIAL_MS, 20000 // robot.drive.top_speed_mm_s(100))  # a geared wheel takes longer
    duty_pct = _FIRST_PCT
    started = [False, False]
    while not all(started) and duty_pct < robot.settings.gentle_pct:
        duty_pct += 1
        robot.drive.set_duties(0 if started[0] else way * duty_pct, 0 if started[1] else way * duty_pct)
        yield from wait(robot, trial_ms - robot.drive.frame_ms // 2)
        now = robot.pose.snapshot
        rolled = now.left_ticks - began.left_ticks, now.right_ticks - began.right_ticks
        started = [abs(ticks) >= _STARTED_TICKS for ticks in rolled]
    robot.drive.brake()
    return duty_pct


def _is_stopped(robot: "Robot", within_mm: float) -> "Generator[bool | None, None, bool]":
    """Lets the wheels run until they get no further, or else for that distance."""
    drive = robot.drive
    patience_ms = _STILL_MS + drive.left.lag_ms
    step_um = max(drive.finest_um(), drive.top_speed_mm_s(2) * patience_ms // 2)
    way = 1 if drive.forward.wanted_mm_s + drive.left.duty_pct + drive.right.duty_pct > 0 else -1
    began_mm = robot.pose.distance_mm()
    gone_um = best_um = still_ms = 0
    while gone_um < 1000 * within_mm:
        yield None
        gone_um = round(1000 * way * (robot.pose.distance_mm() - began_mm))
        still_ms += robot.dt_ms
        if gone_um > best_um + step_um:
            best_um = gone_um
            still_ms = 0
        elif still_ms > patience_ms + (0 if best_um else patience_ms):
            return True
    return False
