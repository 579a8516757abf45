"""Where to look next, when no post on the map can be the one that is due."""

from micropython import const

from lib.device import Fault
from lib.geometry import direction_deg, length, point_from

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_MOST_PASSES = const(2)  # over the whole floor, before giving up
_DEAF_MS = const(60000)  # a sonar that works hears some post within this time
_SILENT_MS = const(15000)  # and within this, if the search has just covered the floor
_STAND_OFF_MM = const(700)
_IN_BEAM_DEG = const(12)
_CLEAR_MM = const(420)
_INSIDE_MM = const(450)


def scan_angle_deg(robot: "Robot", run: "Run", centre: "Post | None") -> float:
    """How far to scan, on the spot or round `centre`: a whole turn at first, later up to the wanted post."""
    x_mm, y_mm, sonar_deg = robot.pose.now()
    post = run.field.next_post(x_mm, y_mm) if run.scanned else None
    if post is None:
        return 360
    if post is run.target:
        return 0
    if centre:  # the left sonar points straight away from it
        x_mm, y_mm, sonar_deg = centre.x_mm, centre.y_mm, sonar_deg - 90
    angle_deg = (direction_deg(post.x_mm - x_mm, post.y_mm - y_mm) - sonar_deg) % 360
    return 0 if angle_deg > 360 - _IN_BEAM_DEG else angle_deg


def note_next_post(robot: "Robot", run: "Run") -> "Steps":
    """Ends a scan: "noted", with `run.target` set, or else what `pick_lookout` says."""
    x_mm, y_mm, _ = robot.pose.now()
    run.target = run.field.next_post(x_mm, y_mm)
    if not run.target:
        run.field.doubt_a_number()
        run.target = run.field.next_post(x_mm, y_mm)
    run.scanned = run.target is not None
    if run.target:
        return "noted"
    return (yield from pick_lookout(robot, run))


def pick_lookout(robot: "Robot", run: "Run") -> "Steps":
    """Sets `run.lookout` near the least seen floor: "move_on". With none left, says how the run ends."""
    field = run.field
    if run.unseen:
        field.coverage.give_up_on(run.unseen[0], run.unseen[1])
    x_mm, y_mm, _ = robot.pose.now()
    run.unseen = patch = yield from field.coverage.least_seen(x_mm, y_mm)
    # In free order the robot is not told how many posts there are.
    left = field.order or not field.taken or any(post.number and not post.taken for post in field.posts)
    gives_up = field.coverage.passes >= _MOST_PASSES
    heard_ms = run.mapper.echoes[0].heard_ms
    patience_ms = _SILENT_MS if gives_up else _DEAF_MS
    is_deaf = robot.now_ms > heard_ms + patience_ms if heard_ms else field.coverage.passes > 0
    if left and is_deaf:
        raise Fault(robot.front_sonar.device.name + " hears nothing")
    if gives_up:
        return "not_found" if left else "all_taken"

    # Stand off to one side of the patch, with no post in between, and as near as can be to where we are.
    run.lookout = patch
    toward_deg = direction_deg(x_mm - patch[0], y_mm - patch[1])
    if length(x_mm - patch[0], y_mm - patch[1]) < _STAND_OFF_MM:
        toward_deg += 90
    for swing_deg in (0, 45, -45, 90, -90, 135, -135, 180):
        place = point_from(patch[0], patch[1], toward_deg + swing_deg, _STAND_OFF_MM)
        if field.inset_mm(place[0], place[1]) < _INSIDE_MM or field.post_near(place[0], place[1], _CLEAR_MM):
            continue
        run.lookout = place
        if not field.post_near((place[0] + patch[0]) / 2, (place[1] + patch[1]) / 2, 250):
            break
    return "move_on"
