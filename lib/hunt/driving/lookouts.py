"""Where to look from next, when no post on the map can be the one that is due."""

from micropython import const

from lib.device import Fault
from lib.geometry import direction_deg
from lib.hunt.driving.route import cuts, leg_between
from lib.hunt.posts.post import Spot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.field import Field
    from lib.hunt.run import Run
    from lib.robot import Robot

_MOST_SEARCHES = const(2)  # of the whole floor, before giving up
_DEAF_MS = const(60000)  # a sonar that works hears some post within this time
_SILENT_MS = const(15000)  # and within this, if the search has just covered the floor
_STAND_OFF_MM = const(700)
_ELSEWHERE_MM = const(500)  # from the last scan, or the next would hear the same
_CLEAR_MM = const(420)  # of every post, to spin there
_IN_THE_WAY_MM = const(200)
_INSIDE_MM = const(450)


def pick_lookout(robot: "Robot", run: "Run") -> "Steps":
    """Picks the next lookout, near the least seen floor: "move_on". With none left, says how the run ends."""
    score, coverage = run.score, run.mapper.coverage
    x_mm, y_mm, _ = robot.pose.now()
    here = Spot(x_mm, y_mm)
    patch = yield from coverage.next_patch(here)
    if not patch:
        score.note_search()
        coverage.start_again()
        patch = yield from coverage.next_patch(here)
    untaken = [post for post in run.field.posts if not post.taken]
    # In free order the robot may not be told how many posts there are.
    left = score.count_is_known or not score.taken or any(post.number for post in untaken)
    goes_on = patch and score.searches < _MOST_SEARCHES
    heard_ms, patience_ms = run.mapper.front.heard_ms, _DEAF_MS if goes_on else _SILENT_MS
    if left and (robot.now_ms > heard_ms + patience_ms if heard_ms else score.searches):
        raise Fault(robot.front_sonar.device.name + " hears nothing")
    if patch and goes_on:
        run.look_from(_stand_off(run.field, patch, here))
        return "move_on"
    for post in untaken if left else ():
        if score.is_due(post.number):
            raise Fault("post " + str(post.number) + " was found, but could not be pressed")
        if post.dark_since_ms is not None and not post.number:
            raise Fault("a post was found, but shows no light")
    return "not_found" if left else "all_taken"


def _stand_off(field: "Field", patch: Spot, here: Spot) -> Spot:
    """To one side of the patch, with no post in between, and no further from the robot than need be."""
    lookout = patch
    toward_deg = direction_deg(here.x_mm - patch.x_mm, here.y_mm - patch.y_mm)
    for swing_deg in (0, 45, -45, 90, -90, 135, -135, 180):
        spot = patch.spot_toward(toward_deg + swing_deg, _STAND_OFF_MM)
        is_new = spot.distance_mm(here) > _ELSEWHERE_MM and field.inset_mm(spot.x_mm, spot.y_mm) > _INSIDE_MM
        if is_new and not field.post_near(spot.x_mm, spot.y_mm, _CLEAR_MM):
            lookout, sight = spot, leg_between((spot, 0), (patch, 0))
            if not any(cuts(sight, post, _IN_THE_WAY_MM) for post in field.posts):
                break
    return lookout
