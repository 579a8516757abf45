"""Straight, turn and circle. Each yields once a frame, ends at rest, and returns why it ended:

"done", "contact", "near" (a post, by sonar), "timed_out", or whatever its `watch` returned.
"""

from micropython import const

from lib.control.profile import speed_for
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.control.drive import Drive
    from lib.hints import Steps, Watch, Work
    from lib.robot import Robot
    from lib.senses.sonar import Sonar

_STILL_MS = const(60)  # without a tick from either wheel
_LONGEST_COAST_MS = const(2000)  # after this, a hand is turning them
_NOTHING_MM = const(99999)
_SPARE_MS = const(1500)
_BRAKING_SHARE = 0.85  # of the ramp; the rest absorbs late frames
_BEND_FRAMES = const(
    4
)  # a move that has strayed is bent back over this time. Any quicker, and it would weave
_ARRIVING_MM = const(6)
_CRAWL_MM_S = const(22)  # from this, a braked wheel rolls less than a tick
_PATIENT_MS = const(400)  # for each such time at its goal, a move accepts the usual error once more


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
    """Drives both wheels at a fixed ratio. The speed is that of the faster one."""
    drive = robot.drive
    odometry = robot.odometry
    power_pct, speed_mm_s = drive.pace(power_pct, speed_mm_s)
    # Whichever has further to go leads, and the other keeps in proportion.
    turning = abs(turn_mm) > abs(forward_mm)
    lead_mm, other_mm = (turn_mm, forward_mm) if turning else (forward_mm, turn_mm)
    ratio = other_mm / lead_mm if lead_mm else 0
    share = 1 / (1 + abs(ratio))  # of the faster wheel's speed, that is the leader's
    braking_mm_s2 = _BRAKING_SHARE * share * drive.braking_mm_s2(power_pct)
    left_ms = patience_ms(robot, lead_mm / share, power_pct, speed_mm_s)
    goal_mm = odometry.distance_mm(robot.pose.snapshot) + forward_mm
    goal_deg = odometry.heading_deg(robot.pose.snapshot) + turn_mm / drive.mm_per_deg
    settling_ms = 0
    while True:
        lead_mm = goal_mm - odometry.distance_mm(robot.pose.snapshot)
        other_mm = (goal_deg - odometry.heading_deg(robot.pose.snapshot)) * drive.mm_per_deg
        speed: float = drive.forward_mm_s
        if turning:
            lead_mm, other_mm, speed = other_mm, lead_mm, drive.turn_mm_s
        if -_ARRIVING_MM < lead_mm < _ARRIVING_MM:
            within_mm = finest_mm(robot) * (1 + min(settling_ms / _PATIENT_MS, 2))
            settling_ms += robot.dt_ms
            if abs(lead_mm) < within_mm > abs(other_mm) and _has_all_but_stopped(drive):
                outcome = "done"
                break
        other_mm -= lead_mm * ratio  # what it has strayed
        speed = speed_for(lead_mm - speed * drive.age_ms / 1000, speed, braking_mm_s2, drive.frame_ms)
        top_mm_s = share * min(speed_mm_s, drive.top_speed_mm_s(power_pct))
        speed = top_mm_s if speed > top_mm_s else -top_mm_s if speed < -top_mm_s else speed
        other_mm_s = speed * ratio + other_mm * 1000 / (_BEND_FRAMES * drive.frame_ms)
        if turning:
            drive.go(other_mm_s, speed, power_pct)
        else:
            drive.go(speed, other_mm_s, power_pct)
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


def patience_ms(robot: "Robot", wheel_mm: float, power_pct: int, speed_mm_s: float) -> int:
    """When a motion times out: after three times what the faster wheel should take, and a little more."""
    speed_mm_s = min(speed_mm_s, robot.drive.top_speed_mm_s(power_pct))
    planned_s = abs(wheel_mm) / speed_mm_s + speed_mm_s / robot.drive.braking_mm_s2(power_pct)
    return round(3000 * planned_s) + _SPARE_MS


def finest_mm(robot: "Robot") -> float:
    """How near to a goal a wheel is brought: within a tick, unless those are very fine."""
    return max(robot.drive.left.tick_um * 0.0008, 0.35)


def _has_all_but_stopped(drive: "Drive") -> bool:
    left_mm_s, right_mm_s = drive.last_speeds_mm_s()
    planned_mm_s = abs(drive.forward_mm_s) + abs(drive.turn_mm_s)
    return max(abs(left_mm_s), abs(right_mm_s), 2 * planned_mm_s) <= 2 * _CRAWL_MM_S


def stop(robot: "Robot") -> "Work":
    """Ramps down from whatever the robot is doing, and brakes."""
    drive = robot.drive
    while (drive.forward_mm_s or drive.turn_mm_s) and not robot.in_contact():
        drive.go(0, 0)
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
