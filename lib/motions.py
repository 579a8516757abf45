"""Straight, turn and circle. Each yields once a frame, ends at rest, and returns why it ended:

"done", "contact", "near" (a post, by sonar), "timed_out", or whatever its `watch` returned.
"""

from micropython import const

from lib.compat import sqrt
from lib.control.steering import FULL_SPEED
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps, Watch, Work
    from lib.robot import Robot
    from lib.senses.sonar import Sonar

_STILL_MS = const(60)  # without a tick from either wheel
_LONGEST_COAST_MS = const(2000)  # after this, a hand is turning them
_NOTHING_MM = const(99999)
_SPARE_MS = const(1500)  # time allowed beyond twice what the move should take
_BRAKING_SHARE = 0.9  # of the ramp; the rest absorbs late frames
_ARRIVING_MM_S = const(100)  # a plan that a frame at this speed would finish is at its goal
_PATIENT_MS = const(1000)  # after this long at its goal, a move accepts twice the usual error


def straight(
    robot: "Robot", distance_mm: float, power_pct: int = 0, near_mm: int = 0, watch: "Watch | None" = None
) -> "Steps":
    """Back if negative. Going forward with `near_mm`, stops when the front sonar reads that or less."""

    def near_or_watch() -> "str | None":
        if robot.front_sonar.distance_mm <= near_mm:
            return "near"
        return watch() if watch else None

    return move(robot, distance_mm, 0, power_pct, near_or_watch if near_mm and distance_mm > 0 else watch)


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
    speed_mm_s = speed_mm_s or FULL_SPEED
    # The axis with further to go leads, and the other keeps in proportion.
    turning = abs(turn_mm) > abs(forward_mm)
    lead, other = (drive.turn, drive.forward) if turning else (drive.forward, drive.turn)
    goal_um = round(1000 * (turn_mm if turning else forward_mm))
    ratio = 1000 * (forward_mm if turning else turn_mm) / goal_um if goal_um else 0
    share = 1 / (1 + abs(ratio))  # of the faster wheel's speed, that is the leading axis's
    braking_mm_s2 = _BRAKING_SHARE * share * drive.braking_mm_s2(power_pct)
    top_mm_s = share * min(speed_mm_s, drive.top_speed_mm_s(power_pct))
    left_ms = round(2 * abs(goal_um) / top_mm_s + 2000 * top_mm_s / braking_mm_s2) + _SPARE_MS
    # A move that has strayed from its line is bent back over this time. Any quicker, and it would weave.
    bend_ms = 3 * drive.left.lag_ms // 2 + 2 * drive.frame_ms
    settling_ms = 0

    drive.begin()
    while True:
        planned_um = lead.moved_um + lead.behind_um
        to_go_um = abs(goal_um - planned_um)
        frame_ms = drive.frame_ms
        if to_go_um < _ARRIVING_MM_S * frame_ms:
            within_um = drive.finest_um() * (_PATIENT_MS + min(settling_ms, _PATIENT_MS)) // _PATIENT_MS
            settling_ms += robot.dt_ms
            if drive.rests_at(round(1000 * forward_mm), round(1000 * turn_mm), within_um):
                outcome = "done"
                break
        # The fastest speed that can be held for a frame and then lost, a step a frame, by the goal.
        half_step_mm_s = braking_mm_s2 * frame_ms / 2000
        speed = sqrt(half_step_mm_s * half_step_mm_s + braking_mm_s2 * to_go_um / 500) - half_step_mm_s
        speed = min(speed, to_go_um / frame_ms, share * min(speed_mm_s, drive.top_speed_mm_s(power_pct)))
        if planned_um > goal_um:
            speed = -speed
        strayed_um = planned_um * ratio - other.moved_um - other.behind_um
        other_speed = speed * ratio + strayed_um / bend_ms
        if turning:
            drive.go(other_speed, speed, power_pct)
        else:
            drive.go(speed, other_speed, power_pct)
        yield None
        left_ms -= robot.dt_ms
        if robot.in_contact() or left_ms <= 0:
            outcome = "contact" if left_ms > 0 else "timed_out"
            break
        seen = watch() if watch else None
        if seen:
            yield from stop(robot)
            return seen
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
        still_ms = 0 if robot.pose.snapshot.has_rolled_since(last) else still_ms + robot.dt_ms
        last = robot.pose.snapshot


def next_readings(
    sonar: "Sonar", readings: int, offset_mm: float = 0
) -> "Generator[None, None, list[float]]":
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
