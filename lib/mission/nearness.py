"""Stops a straight move short of what the front sonar hears.

An echo, added to the distance driven when it was taken, says where along the way the thing stands. True
echoes agree on that, so wrong ones are outvoted, and the wheels alone tell how near it is while none come.
"""

from micropython import const

from lib.motions import stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_VOTES_KEPT = const(7)
_VOTES_NEEDED = const(4)  # wrong readings come in bursts of up to three
_STANDING_MS = const(250)  # longer than any sonar takes to refresh
_LISTEN_FIRST_MM = const(200)  # a robot can drive this far before it has its votes
_NOWHERE_MM = const(10000000)


def stop_near(robot: "Robot", near_mm: int, steps: "Steps") -> "Steps":
    """Plays `steps`, and ends with "near" once the sonar is that near to something."""
    sonar = robot.front_sonar
    odometry = robot.odometry
    places_mm: "list[float]" = []
    raw_mm, count, changed_ms = -1, sonar.count, 0
    may_go = sonar.distance_mm > near_mm + _LISTEN_FIRST_MM
    while True:
        if sonar.raw_mm != raw_mm:
            taken_from = sonar.taken_from if places_mm else robot.pose.snapshot
            raw_mm, changed_ms = sonar.raw_mm, robot.now_ms
            is_echo = raw_mm < sonar.range_mm
            places_mm.append(odometry.distance_mm(taken_from) + raw_mm if is_echo else _NOWHERE_MM)
        elif sonar.count != count and robot.now_ms - changed_ms > _STANDING_MS:
            places_mm.append(places_mm[-1])  # silent, steady or frozen: the thing is where it was
        count = sonar.count
        if len(places_mm) > _VOTES_KEPT:
            places_mm.pop(0)
        if len(places_mm) >= _VOTES_NEEDED:
            may_go = True
            if sorted(places_mm)[_VOTES_NEEDED - 1] - odometry.distance_mm(robot.pose.snapshot) <= near_mm:
                yield from stop(robot)
                return "near"
        try:
            yield next(steps) if may_go else None
        except StopIteration as ended:
            return ended.value
