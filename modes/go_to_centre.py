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
_TRAVEL_MS = const(25000)


def go_to_centre(robot: "Robot", run: "Run") -> "Steps":
    run.target = run.hidden = None
    run.target_is_centre = False
    pilot = Pilot(robot, run)
    x_mm, y_mm = run.lookout
    while pilot.elapsed_ms < _TRAVEL_MS:
        post = run.field.post_near(x_mm, y_mm, pilot.orbit_mm + _ARRIVED_MM)
        if post:
            to_go_mm, aim_deg = pilot.locate(post.x_mm, post.y_mm)
            to_go_mm -= pilot.orbit_mm
        else:
            to_go_mm, aim_deg = pilot.locate(x_mm, y_mm)
        if to_go_mm < _ARRIVED_MM:
            yield from stop(robot)
            run.target = post
            return "beside_post" if post else "arrived"
        yield from pilot.steer(aim_deg, to_go_mm, 40 + pilot.stopping_speed_mm_s(to_go_mm), post)
    yield from stop(robot)
    return "timed_out"
