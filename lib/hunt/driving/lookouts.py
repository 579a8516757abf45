"""Where to look from next, when no post on the map can be the one that is due."""

from micropython import const

from lib.device import Fault
from lib.geometry import direction_deg, length, point_from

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
_IN_THE_WAY_MM = const(250)
_INSIDE_MM = const(450)


def pick_lookout(robot: "Robot", run: "Run") -> "Steps":
    """Picks the next lookout, near the least seen floor: "move_on". With none left, says how the run ends."""
    score = run.score
    coverage = run.mapper.coverage
    x_mm, y_mm, _ = robot.pose.now()
    patch = yield from coverage.next_patch(x_mm, y_mm)
    if not patch:
        score.note_search()
        coverage.start_again()
        patch = yield from coverage.next_patch(x_mm, y_mm)
    # In free order the robot may not be told how many posts there are.
    left = (
        score.count_is_known
        or not score.taken
        or any(post.number and not post.taken for post in run.field.posts)
    )
    gives_up = not patch or score.searches >= _MOST_SEARCHES
    heard_ms = run.mapper.front.heard_ms
    is_deaf = (
        robot.now_ms > heard_ms + (_SILENT_MS if gives_up else _DEAF_MS) if heard_ms else score.searches > 0
    )
    if left and is_deaf:
        raise Fault(robot.front_sonar.device.name + " hears nothing")
    if not patch or gives_up:
        return "not_found" if left else "all_taken"
    run.look_from(_stand_off(run.field, patch, x_mm, y_mm))
    return "move_on"


def _stand_off(field: "Field", patch: "tuple[int, int]", x_mm: float, y_mm: float) -> "tuple[float, float]":
    """To one side of the patch, with no post in between, and no further from the robot than need be."""
    lookout: "tuple[float, float]" = patch
    toward_deg = direction_deg(x_mm - patch[0], y_mm - patch[1])
    for swing_deg in (0, 45, -45, 90, -90, 135, -135, 180):
        place = point_from(patch[0], patch[1], toward_deg + swing_deg, _STAND_OFF_MM)
        is_new = length(place[0] - x_mm, place[1] - y_mm) > _ELSEWHERE_MM
        is_inside = field.inset_mm(place[0], place[1]) > _INSIDE_MM
        if is_new and is_inside and not field.post_near(place[0], place[1], _CLEAR_MM):
            lookout = place
            if not field.post_near((place[0] + patch[0]) / 2, (place[1] + patch[1]) / 2, _IN_THE_WAY_MM):
                break
    return lookout
