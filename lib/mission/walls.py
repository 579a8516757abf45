"""Squares the robot on a wall.

Equal duties do not do it: a corner wedges. So each wheel in turn draws back, while the other leans on the
wall. That swings the robot flat, or finds that it is flat already. A lean is too gentle for a tyre to slip.
"""

from micropython import const

from lib.control.model import PER_PCT
from lib.motions import come_to_rest, move, patience_ms, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps
    from lib.robot import Robot

_APPROACH_MM_S = const(150)
_GATHER_PER_S = const(2)  # mm/s for each mm
_TRIAL_MM = const(12)
_LEAN_PCT = const(7)  # beyond the wheel's friction
_LIFT_MM = const(4)  # a swing that lifts the axle this far from the wall has gone past flat
_GIVE_MM = 1.6  # meanwhile a flat holds the leaning wheel to this. A box's corner or a post does not
_PLAY_SHARE = 0.07  # of a wheel's diameter: how far its gears may let it turn for nothing
_NO_FLAT_MM = const(999)
_MOST_SWING_DEG = const(38)
_SEAT_MS = const(150)
_FREE_MM = const(15)  # leaning this far after a firm push shows that it was a crease in the mat
_LONGEST_LEAN_MS = const(5000)
_TRIES = const(3)


def square_on_wall(robot: "Robot", way: int, within_mm: float, speed_mm_s: float = 0) -> "Steps":
    """Forward if `way` is 1, or back if -1. It is "lost" if there is no flat wall within that distance."""
    # The duty for a lean is found away from the wall, which may be touching already.
    outcome = yield from _creep(robot, -way, _TRIAL_MM, 0)
    if outcome != "lost":
        return outcome
    left, right = robot.drive.left.model, robot.drive.right.model
    duty = left.friction + right.friction - way * (left.speed + left.load + right.speed + right.load)
    lean_pct = duty // (2 * PER_PCT)
    goal_mm = robot.pose.distance_mm() + way * within_mm
    came_deg = robot.pose.now()[2]
    side = 1
    for _ in range(_TRIES):
        room_mm = way * (goal_mm - robot.pose.distance_mm())
        outcome = yield from _creep(robot, way, room_mm, speed_mm_s or _APPROACH_MM_S)
        if outcome != "contact":
            return outcome
        touched_deg = robot.pose.now()[2]
        if (yield from _swing(robot, way, side, lean_pct, touched_deg)) < _NO_FLAT_MM:
            side = -side
            if (yield from _swing(robot, way, side, lean_pct, touched_deg)) < _GIVE_MM:
                if (yield from _seat(robot, way, lean_pct)):
                    # Any further round, it has slid into a corner, which holds it as a flat wall does.
                    return "done" if abs(robot.pose.now()[2] - came_deg) < _MOST_SWING_DEG else "lost"
                continue
        # From a steep angle, the wrong way round is as free as the right one. The wheel that leant goes back.
        turn_mm = (touched_deg - robot.pose.now()[2]) * robot.drive.mm_per_deg
        outcome = yield from move(robot, -way * abs(turn_mm), turn_mm)
        if outcome != "done":
            return outcome
        side = -side
    return "lost"


def _creep(robot: "Robot", way: int, within_mm: float, speed_mm_s: float) -> "Steps":
    """From the speed of a lean, it gathers speed so slowly that the wheels' models learn as it goes."""
    drive = robot.drive
    lean_mm_s = drive.top_speed_mm_s(100) * _LEAN_PCT // 85 or 1
    speed_mm_s = min(speed_mm_s or lean_mm_s, drive.top_speed_mm_s(100))
    began_mm = robot.pose.distance_mm()
    left_ms = patience_ms(robot, within_mm, 100, speed_mm_s)
    gone_mm = 0.0
    while gone_mm < within_mm:
        drive.go(way * min(speed_mm_s, lean_mm_s + _GATHER_PER_S * max(gone_mm - _TRIAL_MM, 0)), 0)
        yield None
        left_ms -= robot.dt_ms
        if robot.in_contact() or left_ms < 0:
            return "contact" if left_ms >= 0 else "timed_out"
        gone_mm = way * (robot.pose.distance_mm() - began_mm)
    return "lost"


def _swing(
    robot: "Robot", way: int, side: int, lean_pct: int, touched_deg: float
) -> "Generator[bool | None, None, float]":
    """The left wheel leans if `side` is 1, or else the right. Returns how far it went as the axle lifted."""
    drive = robot.drive
    began_mm, began_deg = robot.pose.distance_mm(), robot.pose.now()[2]
    pace_mm_s = drive.top_speed_mm_s(100) * _LEAN_PCT / 140  # somewhat less than a free lean's
    deepest_mm = held_mm = planned_mm = leant_mm = paced_mm = 0.0
    while abs(robot.pose.now()[2] - touched_deg) < _MOST_SWING_DEG and paced_mm < 2 * robot.settings.tread_mm:
        depth_mm = way * (robot.pose.distance_mm() - began_mm)
        swung_mm = way * side * (robot.pose.now()[2] - began_deg) * drive.mm_per_deg
        drawn_mm = swung_mm - depth_mm
        # The freer the leaning wheel, the less the other draws back. So the corner stays on the wall.
        step_mm = pace_mm_s * robot.dt_ms / 1000
        paced_mm += step_mm
        planned_mm = max(planned_mm + step_mm - 0.7 * (swung_mm + depth_mm - leant_mm), drawn_mm - 1)
        leant_mm = swung_mm + depth_mm
        if depth_mm > deepest_mm or drawn_mm < _PLAY_SHARE * robot.settings.left_wheel_mm:
            deepest_mm, held_mm = depth_mm, leant_mm
        if 2 * (deepest_mm - depth_mm) > _LIFT_MM:
            return leant_mm - held_mm
        draw_pct = lean_pct - _LEAN_PCT + min(round(4 * (planned_mm - drawn_mm)), 2 * _LEAN_PCT)
        duties = way * lean_pct, -way * max(draw_pct, 0)
        drive.set_duties(duties[side < 0], duties[side > 0])
        yield None
    return _NO_FLAT_MM


def _seat(robot: "Robot", way: int, lean_pct: int) -> "Generator[bool | None, None, bool]":
    """Leans with both wheels, and pushes firmly once. False if the wall gives way."""
    pose = robot.pose
    if not (yield from _lean(robot, way * lean_pct)):
        return False
    flat = pose.snapshot
    firm_pct = way * max(robot.settings.gentle_pct, lean_pct + _LEAN_PCT)
    robot.drive.set_duties(firm_pct, firm_pct)
    yield from wait(robot, _SEAT_MS)
    yield from come_to_rest(robot)
    is_held = yield from _lean(robot, way * lean_pct)
    robot.drive.brake()
    if is_held:
        pose.take_back(flat, robot.steers_by_gyro())
    return is_held


def _lean(robot: "Robot", duty_pct: int) -> "Generator[bool | None, None, bool]":
    """With both wheels. True once neither has moved for a while, and False if nothing stops them."""
    drive = robot.drive
    drive.set_duties(duty_pct, duty_pct)
    began_mm = robot.pose.distance_mm()
    last = robot.pose.snapshot
    tick_mm_s = drive.top_speed_mm_s(100) / 50  # slower than this is standing
    patience_ms = drive.left.model.lag_ms + 2 * drive.left.tick_um / tick_mm_s
    spent_ms = still_ms = 0
    while abs(robot.pose.distance_mm() - began_mm) < _FREE_MM and spent_ms < _LONGEST_LEAN_MS:
        yield None
        spent_ms += robot.dt_ms
        still_ms += robot.dt_ms
        now = robot.pose.snapshot
        if max(abs(now.left_ticks - last.left_ticks), abs(now.right_ticks - last.right_ticks)) > 1:
            last, still_ms = now, 0
        elif still_ms > patience_ms:
            return True
    return False
