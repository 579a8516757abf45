"""Straight, turn and circle. Each yields once a frame, ends at rest, and returns why it ended:

"done", "contact", "near" (a post, by sonar), "timed_out", or whatever its `watch` returned.
"""

from micropython import const

from lib.compat import sqrt
from lib.geometry import RAD_PER_DEG
from lib.steering import FULL_SPEED

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps, Watch, Work
    from lib.robot import Robot
    from lib.sonar import Sonar

_ARRIVED_UM = const(1100)  # a degree of heading, or a tick and a half of each wheel
_AT_REST_MS = const(24)
_STIRRED_UM = const(500)  # more than this within that time is a robot rolling through its goal
_STILL_MS = const(60)  # without a tick from either wheel
_LONGEST_COAST_MS = const(1000)  # after this, a hand is turning them
_NOTHING_MM = const(99999)
_PLAN_MS = const(20)  # how often the speed is worked out anew; the drive ramps in between
_SPARE_MS = const(1500)  # time allowed beyond twice what the move should take
_BRAKING_SHARE = 0.85  # of the ramp; the rest absorbs late ticks
_BEND_MS = const(150)  # a curve that has strayed from its plan is bent back over this time
_CREEP_PER_S = const(30)  # the last few mm are closed at this rate


def straight(
    robot: "Robot", distance_mm: float, power_pct: int = 0, near_mm: int = 0, watch: "Watch | None" = None
) -> "Steps":
    """Forward, or back if negative. With `near_mm`, stops early when the front sonar reads that or less."""

    def near_or_watch() -> "str | None":
        if robot.front_sonar.distance_mm <= near_mm:
            return "near"
        return watch() if watch else None

    return move(robot, distance_mm, 0, power_pct, near_or_watch if near_mm else watch)


def turn(robot: "Robot", angle_deg: float, rate_deg_s: float = 0, watch: "Watch | None" = None) -> "Steps":
    """On the spot, clockwise if positive."""
    mm_per_deg = robot.drive.mm_per_deg
    return move(robot, 0, angle_deg * mm_per_deg, 0, watch, rate_deg_s * mm_per_deg)


def circle(
    robot: "Robot", radius_mm: float, angle_deg: float, power_pct: int = 0, watch: "Watch | None" = None
) -> "Steps":
    """Forward round a point `radius_mm` to the right, or to the left if the angle is negative."""
    along_mm = abs(angle_deg) * RAD_PER_DEG * radius_mm
    return move(robot, along_mm, angle_deg * robot.drive.mm_per_deg, power_pct, watch)


def move(
    robot: "Robot",
    forward_mm: float,
    turn_mm: float,
    power_pct: int = 0,
    watch: "Watch | None" = None,
    speed_mm_s: float = 0,
) -> "Steps":
    """Drives both wheels at a fixed ratio. With no power given, uses the gentle one, which feels contact."""
    drive = robot.drive
    power_pct = power_pct or robot.settings.gentle_pct
    # Everything below is measured along the faster wheel.
    total_mm = abs(forward_mm) + abs(turn_mm)
    if total_mm * 1000 < _ARRIVED_UM:
        return "done"
    forward_share = forward_mm / total_mm
    turn_share = turn_mm / total_mm
    forward_leads = abs(forward_mm) > abs(turn_mm)
    lead, share = (drive.forward, forward_share) if forward_leads else (drive.turn, turn_share)
    turn_per_forward = turn_mm / forward_mm if forward_leads else 0
    goal_um = round(total_mm * share * 1000)
    mm_per_um = 0.001 / share
    braking = 2 * _BRAKING_SHARE * robot.settings.ramp_mm_s2
    top_mm_s = min(speed_mm_s or FULL_SPEED, drive.top_speed_mm_s(power_pct))
    left_ms = round(2000 * (total_mm / top_mm_s + 2 * top_mm_s / braking)) + _SPARE_MS
    plan_ms = rested_ms = rested_um = 0
    arrived_um = _ARRIVED_UM
    outcome = None

    drive.begin()
    while not outcome:
        planning = plan_ms <= 4
        if planning:
            plan_ms = _PLAN_MS
            planned_um = lead.moved_um + lead.behind_um
            to_go_mm = (goal_um - planned_um - lead.speed_mm_s * _PLAN_MS) * mm_per_um
            size_mm = abs(to_go_mm)
            speed = min(top_mm_s, sqrt(braking * size_mm), _CREEP_PER_S * size_mm)
            speed = speed if to_go_mm > 0 else -speed
            turn_mm_s = speed * turn_share
            if turn_per_forward:  # the drive rounds its speeds, which would leave a circle 3° short
                strayed_um = planned_um * turn_per_forward - drive.turn.moved_um - drive.turn.behind_um
                turn_mm_s += strayed_um / _BEND_MS
            drive.go(speed * forward_share, turn_mm_s, power_pct)
        yield None
        dt_ms = robot.dt_ms
        moved_um = lead.moved_um
        plan_ms -= dt_ms
        left_ms -= dt_ms
        settling = -20 < lead.speed_mm_s < 20
        if settling and arrived_um < 2 * _ARRIVED_UM:
            arrived_um += 2 * dt_ms  # stiff motors jump over a narrow goal, to and fro
        rested_ms += dt_ms
        if abs(goal_um - moved_um) >= arrived_um or abs(moved_um - rested_um) > _STIRRED_UM:
            rested_ms = 0
            rested_um = moved_um
        if robot.in_contact():
            outcome = "contact"
        elif rested_ms >= _AT_REST_MS and settling:
            outcome = "done"
        elif left_ms <= 0:
            outcome = "timed_out"
        elif watch:
            outcome = watch()
            if outcome:
                yield from stop(robot)
    drive.brake()
    return outcome


def stop(robot: "Robot") -> "Work":
    """Ramps down from whatever the robot is doing, and brakes."""
    drive = robot.drive
    while (drive.forward.speed_mm_s or drive.turn.speed_mm_s) and not robot.in_contact():
        drive.forward.wanted_mm_s = drive.turn.wanted_mm_s = 0
        yield None
    drive.brake()


def come_to_rest(robot: "Robot") -> "Work":
    """Brakes, and waits until the wheels have stopped rolling."""
    robot.drive.brake()
    last = robot.pose.snapshot
    waited_ms = still_ms = 0
    while still_ms < _STILL_MS and waited_ms < _LONGEST_COAST_MS:
        yield None
        waited_ms += robot.dt_ms
        still_ms = still_ms + robot.dt_ms if robot.pose.snapshot == last else 0
        last = robot.pose.snapshot


def listen(sonar: "Sonar", readings: int, offset_mm: float = 0) -> "Generator[None, None, list[float]]":
    """The next few readings that are taken from here, each plus the offset."""
    heard: "list[float]" = []
    count = sonar.count + 1  # the next one is already on its way
    while len(heard) < readings:
        yield None
        if sonar.count > count:
            count = sonar.count
            heard.append(sonar.reading_mm + offset_mm if sonar.reading_mm < sonar.range_mm else _NOTHING_MM)
    return heard


def wait(robot: "Robot", duration_ms: int) -> "Work":
    while duration_ms > 0:
        yield None
        duration_ms -= robot.dt_ms
