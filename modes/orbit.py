"""Mode 8. Circles the post clockwise looking for its IR, and listens for a post hidden behind it."""

from micropython import const

from lib.geometry import direction_deg, length, wrap_deg
from lib.hunt.driving.orbiting import circle_post, enter_orbit
from lib.motions import turn
from lib.post_motions import square_up

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LAP_DEG = const(380)
_BEHIND_DEG = const(15)


def orbit(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if not post or post.dropped:
        return "lost"
    began_ms = robot.now_ms
    if run.outcome == "contact":
        yield from square_up(robot)
    outcome = yield from enter_orbit(robot, run, post)

    def watch() -> "str | None":
        return "lit" if post.lit_ms > began_ms else None

    if outcome == "done":
        to_far_side_deg = _degrees_to_far_side(robot, run, post)
        if not robot.left_sonar.device.connected:  # stop on the far side, and turn the front sonar to look
            outcome = yield from circle_post(robot, run, to_far_side_deg, watch)
            if outcome == "done":
                yield from turn(robot, -110, robot.settings.scan_deg_s)
                yield from turn(robot, 110)
                outcome = yield from circle_post(robot, run, _LAP_DEG - to_far_side_deg, watch)
        else:
            outcome = yield from circle_post(robot, run, _LAP_DEG, watch)
    run.hidden = _hidden_behind(run, post, began_ms)
    if outcome == "lit":
        return "lit"

    post.setbacks += 1
    if outcome == "done":
        run.mapper.note_dark_lap(post, began_ms)
    if run.field.all_taken():
        return "all_taken"
    if run.target_is_centre:
        return "dark_at_centre"
    return "hidden_post" if run.hidden else "dark"


def _degrees_to_far_side(robot: "Robot", run: "Run", post: "Post") -> float:
    x_mm, y_mm, _ = robot.pose.now()
    far_side_deg = direction_deg(post.x_mm - run.lookout[0], post.y_mm - run.lookout[1])
    return (far_side_deg - direction_deg(x_mm - post.x_mm, y_mm - post.y_mm)) % 360


def _hidden_behind(run: "Run", post: "Post", since_ms: int) -> "Post | None":
    """A wanted post, heard during this orbit, on the line from the centre through this one."""
    x_mm, y_mm = run.lookout
    line_deg = direction_deg(post.x_mm - x_mm, post.y_mm - y_mm)
    post_mm = length(post.x_mm - x_mm, post.y_mm - y_mm)
    for other in run.field.posts:
        if other is not post and other.heard_ms > since_ms and run.field.is_wanted(other):
            off_deg = wrap_deg(direction_deg(other.x_mm - x_mm, other.y_mm - y_mm) - line_deg)
            if abs(off_deg) < _BEHIND_DEG and length(other.x_mm - x_mm, other.y_mm - y_mm) > post_mm:
                return other
    return None
