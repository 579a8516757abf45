"""Mode 7. Drives at the post, watching the front IR. Stops short if it is lit, and otherwise touches it.

A switch is always lit, so a side that stays dark all the way in is safe to touch.
"""

from micropython import const

from lib.hunt.driving.orbiting import turn_to
from lib.hunt.driving.pilot import Pilot
from lib.motions import stop, straight
from lib.post_motions import face_echo

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_NEAR_MM = const(200)  # beyond the orbit: from here on, gently and straight
_UNSURE_MM = const(35)  # a post less sure than this could be met by a corner, on a side the IR has not seen
_OVERRUN_MM = const(70)
_TRAVEL_MS = const(25000)


def approach(robot: "Robot", run: "Run") -> "Steps":
    if run.outcome == "hidden_post":
        run.target = run.hidden
    run.hidden = None
    post = run.target
    if not post:
        return "lost"
    pilot = Pilot(robot, run)
    while True:
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        to_go_mm = distance_mm - pilot.orbit_mm - _NEAR_MM
        if to_go_mm < 0 or post.dropped or pilot.elapsed_ms > _TRAVEL_MS:
            break
        yield from pilot.steer(toward_deg, to_go_mm, 200 + pilot.stopping_speed_mm_s(to_go_mm), post)
    yield from stop(robot)
    if post.dropped or to_go_mm >= 0:
        return "lost" if post.dropped else "timed_out"

    yield from turn_to(robot, post, 0)
    if not post.checked or post.spread_mm > _UNSURE_MM:  # driving at a post gives its range, but no bearing
        yield from face_echo(robot, distance_mm - run.field.post_radius_mm)
        if post.dropped:
            return "lost"
        yield from turn_to(robot, post, 0)
    return (yield from _close_in(robot, run, post, pilot))


def _close_in(robot: "Robot", run: "Run", post: "Post", pilot: Pilot) -> "Steps":
    lit_ms = -1000

    def note_light() -> None:
        nonlocal lit_ms
        if robot.ir.eyes[0].sightings and robot.ir.toward(0):
            lit_ms = robot.now_ms

    def is_lit() -> "str | None":
        note_light()
        return "lit" if robot.now_ms - lit_ms < 300 else None

    yield from straight(robot, pilot.locate(post.x_mm, post.y_mm)[0] - pilot.orbit_mm, watch=note_light)
    if is_lit():
        return "lit"
    run.expects_contact = True
    outcome = yield from straight(robot, pilot.orbit_mm - pilot.nose_touch_mm + _OVERRUN_MM, watch=is_lit)
    if outcome == "contact":
        run.mapper.note_touch(post)
    elif outcome != "lit":
        post.setbacks += 1
        yield from straight(robot, pilot.nose_touch_mm - pilot.orbit_mm - _OVERRUN_MM)
        return "lost"
    return outcome
