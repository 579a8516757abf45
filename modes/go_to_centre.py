"""Mode 4. Drives to the centre, round the posts that it knows, and stops beside one that stands there.

When a scan has offered nothing new, "the centre" is the next place to scan from.
"""

from micropython import const

from lib.hunt.driving.pilot import Pilot
from lib.motions import stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_ARRIVED_MM = const(40)
_ARRIVING_MM_S = const(40)


def go_to_centre(robot: "Robot", run: "Run") -> "Steps":
    pilot = Pilot(robot, run)
    orbit_mm = run.clearance.orbit_mm

    def decide() -> "str | None":
        post = run.field.post_near(run.lookout.x_mm, run.lookout.y_mm, orbit_mm + _ARRIVED_MM)
        to_go_mm = (
            pilot.here.distance_mm(post) - orbit_mm - _ARRIVED_MM
            if post
            else pilot.here.distance_mm(run.lookout)
        )
        if to_go_mm < _ARRIVED_MM:
            run.aim_at(post)
            return "beside_post" if post else "arrived"
        pilot.head_for(
            post or run.lookout, _ARRIVING_MM_S + pilot.stopping_speed_mm_s(to_go_mm - _ARRIVED_MM)
        )
        return None

    run.aim_at(None)
    outcome = yield from pilot.travel(decide)
    yield from stop(robot)
    return outcome
