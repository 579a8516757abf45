"""Drives toward the floor not yet seen and spins there, until a post turns up that may be due."""

from micropython import const

from lib.hunt.driving.lookouts import pick_lookout
from lib.hunt.driving.pilot import Pilot
from lib.motions import stop, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_ARRIVED_MM = const(150)
_TRAVEL_MS = const(20000)


def explore(robot: "Robot", run: "Run") -> "Steps":
    field = run.field
    pilot = Pilot(robot, run)
    count = robot.front_sonar.count

    def found() -> "str | None":
        nonlocal count
        if count != robot.front_sonar.count:
            count = robot.front_sonar.count
            for post in field.posts:
                if field.is_wanted(post):
                    return "found"
        return None

    yield from stop(robot)
    if (yield from turn(robot, 360, robot.settings.scan_deg_s, found)) == "found":
        return "found"
    outcome = yield from pick_lookout(robot, run)
    if outcome != "move_on":
        return outcome
    while pilot.elapsed_ms < _TRAVEL_MS:
        if found():
            return "found"
        to_go_mm, aim_deg = pilot.locate(run.lookout[0], run.lookout[1])
        if to_go_mm < _ARRIVED_MM:
            break
        yield from pilot.steer(aim_deg, to_go_mm, pilot.stopping_speed_mm_s(to_go_mm))
    return "move_on"
