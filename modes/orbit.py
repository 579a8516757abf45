"""Mode 8. Circles the post clockwise looking for its IR, and listens for a post hidden behind it."""

from micropython import const

from lib.geometry import direction_deg, point_from, wrap_deg
from lib.hunt.driving.locating import scan_rate_deg_s
from lib.hunt.driving.orbiting import circle_post, enter_orbit, find
from lib.post_motions import square_up

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot
    from lib.senses.sonar import Sonar

_LAP_DEG = const(380)
_BEHIND_DEG = const(20)  # each side of the line from the centre through the post
_SQUARE_DEG = const(6)  # the map must bear the squaring up out to this
_LOOK_DEG = const(110)
_HEARD_WITHIN_MM = const(450)  # of where the sonar points, since its beam is wide


def orbit(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if not post or post.dropped:
        return "lost"
    began_ms = robot.now_ms
    behind_deg = direction_deg(post.x_mm - run.lookout.x_mm, post.y_mm - run.lookout.y_mm)
    sonar = robot.left_sonar if robot.left_sonar.device.connected else robot.front_sonar

    def note_hidden_post() -> None:
        _note_hidden_post(robot, run, sonar, behind_deg)

    def watch() -> "str | None":
        if sonar is robot.left_sonar:
            note_hidden_post()
        return "lit" if post.lit_ms > began_ms else None

    outcome = yield from _get_on_orbit(robot, run, post)
    lap_deg: float = _LAP_DEG
    if outcome == "done" and sonar is robot.front_sonar:  # stop on the far side, and turn that one to look
        to_far_side_deg = (behind_deg + 90 - robot.pose.now()[2]) % 360
        lap_deg -= to_far_side_deg
        outcome = yield from circle_post(robot, run, post, to_far_side_deg, watch)
        if outcome == "done":
            yield from run.clearance.turn(-_LOOK_DEG, scan_rate_deg_s(robot), note_hidden_post)
            outcome = yield from run.clearance.turn(_LOOK_DEG, scan_rate_deg_s(robot), note_hidden_post)
    if outcome == "done":
        outcome = yield from circle_post(robot, run, post, lap_deg, watch)
    if outcome == "lit":
        return "lit"

    post.note_setback()
    if outcome != "done":
        return outcome if outcome in ("lost", "timed_out") else "blocked"
    run.mapper.note_dark_lap(post, began_ms)
    if run.score.all_taken():
        return "all_taken"
    if run.target_is_centre:
        return "dark_at_centre"
    return "hidden_post" if run.turn_to_hidden() else "dark"


def _get_on_orbit(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    if find(robot, post)[0] > run.clearance.spin_mm:
        return (yield from enter_orbit(robot, run, post))
    outcome = yield from square_up(robot)  # it is touching the post, and that ends facing its centre
    if outcome != "done":
        return outcome
    if not post.is_fixed or abs(find(robot, post)[1]) > _SQUARE_DEG:  # a circle is driven blind
        return (yield from enter_orbit(robot, run, post))
    return (yield from run.clearance.turn(-90))


def _note_hidden_post(robot: "Robot", run: "Run", sonar: "Sonar", behind_deg: float) -> None:
    x_mm, y_mm, heading_deg = robot.pose.now()
    if (
        sonar.distance_mm < sonar.range_mm
        and abs(wrap_deg(heading_deg + sonar.mount[2] - behind_deg)) < _BEHIND_DEG
    ):
        heard = point_from(x_mm, y_mm, behind_deg, sonar.distance_mm + run.field.post_radius_mm)
        post = run.field.post_near(heard[0], heard[1], _HEARD_WITHIN_MM, run.target)
        if post:
            run.note_hidden(post)
