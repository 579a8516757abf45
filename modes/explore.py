"""Spins, then drives toward the floor not yet seen, until a post turns up that may be due."""

from micropython import const

from lib.hunt.driving.locating import scan_rate_deg_s
from lib.hunt.driving.lookouts import pick_lookout
from lib.hunt.driving.orbiting import find
from lib.hunt.driving.pilot import Pilot
from lib.motions import stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_ARRIVED_MM = const(150)
_AT_LOOKOUT_MM = const(700)
_PAST_DEG = const(70)


def explore(robot: "Robot", run: "Run") -> "Steps":
    def found() -> "str | None":
        for post in run.field.posts:
            if run.score.is_wanted(post):
                return "found"
        return None

    def decide() -> "str | None":
        to_go_mm = pilot.here.distance_mm(run.lookout)
        if to_go_mm < _ARRIVED_MM:
            return "move_on"
        pilot.head_for(run.lookout, pilot.stopping_speed_mm_s(to_go_mm))
        return found()

    yield from stop(robot)
    angle_deg: float = 360
    if find(robot, run.lookout)[0] > _AT_LOOKOUT_MM:  # most of what can be heard from here lies inward
        _, angle_deg = find(robot, run.field.centre)
        angle_deg += _PAST_DEG if angle_deg > 0 else -_PAST_DEG
    if (yield from run.clearance.turn(angle_deg, scan_rate_deg_s(robot), found)) == "found":
        return "found"
    outcome = yield from pick_lookout(robot, run)
    if outcome != "move_on":
        return outcome
    pilot = Pilot(robot, run)
    return "found" if (yield from pilot.travel(decide)) == "found" else "move_on"
