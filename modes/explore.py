"""Spins, then drives toward the floor not yet seen, until a post turns up that may be due."""

from micropython import const

from lib.hunt.driving.locating import scan_rate_deg_s
from lib.hunt.driving.lookouts import pick_lookout
from lib.hunt.driving.pilot import Pilot
from lib.motions import stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_ARRIVED_MM = const(150)


def explore(robot: "Robot", run: "Run") -> "Steps":
    def found() -> "str | None":
        for post in run.field.posts:
            if run.score.is_wanted(post):
                return "found"
        return None

    def decide() -> "str | None":
        to_go_mm, aim_deg = pilot.locate(run.lookout[0], run.lookout[1])
        if to_go_mm < _ARRIVED_MM:
            return "move_on"
        pilot.steer(aim_deg, to_go_mm, pilot.stopping_speed_mm_s(to_go_mm))
        return found()

    yield from stop(robot)
    if (yield from run.clearance.turn(360, scan_rate_deg_s(robot), found)) == "found":
        return "found"
    outcome = yield from pick_lookout(robot, run)
    if outcome != "move_on":
        return outcome
    pilot = Pilot(robot, run)
    return "found" if (yield from pilot.travel(decide)) == "found" else "move_on"
