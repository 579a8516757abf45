"""Turning and circling relative to a post on the map."""

from micropython import const

from lib.geometry import direction_deg, length, wrap_deg
from lib.hunt.driving.pilot import Pilot
from lib.motions import circle, straight, turn
from lib.post_motions import face_echo

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_CLOSE_ENOUGH_DEG = const(3)
_CLOSE_ENOUGH_MM = const(20)
_BLOCKED_MM = const(130)


def bearing_to(robot: "Robot", post: "Post") -> float:
    x_mm, y_mm, heading_deg = robot.pose.now()
    return wrap_deg(direction_deg(post.x_mm - x_mm, post.y_mm - y_mm) - heading_deg)


def turn_to(robot: "Robot", post: "Post", bearing_deg: float) -> "Steps":
    """Turns until the post is at that bearing."""
    angle_deg = wrap_deg(bearing_to(robot, post) - bearing_deg)
    return (yield from turn(robot, angle_deg if abs(angle_deg) > _CLOSE_ENOUGH_DEG else 0))


def enter_orbit(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Gets onto the circle round a post, with the post on the right."""
    pilot = Pilot(robot, run)
    off_mm = pilot.locate(post.x_mm, post.y_mm)[0] - pilot.orbit_mm
    if abs(off_mm) > _CLOSE_ENOUGH_MM:
        if off_mm > -2 * _CLOSE_ENOUGH_MM:  # any closer, and there is no room to turn
            yield from turn_to(robot, post, 0)
        ahead = abs(bearing_to(robot, post)) < 90
        yield from straight(robot, off_mm if ahead else -off_mm)
    if not post.checked:
        yield from turn_to(robot, post, 0)
        yield from face_echo(robot, pilot.orbit_mm - run.field.post_radius_mm)
    return (yield from turn_to(robot, post, 90))


def circle_post(robot: "Robot", run: "Run", angle_deg: float, watch: "Watch | None") -> "Steps":
    """Goes on round `run.target`. Ends with "near" if another post is in the way."""
    post = run.target
    x_mm, y_mm, _ = robot.pose.now()

    def near_or_watch() -> "str | None":
        if robot.front_sonar.distance_mm < _BLOCKED_MM:
            return "near"
        return watch() if watch else None

    radius_mm = length(post.x_mm - x_mm, post.y_mm - y_mm) if post else 0
    return (yield from circle(robot, radius_mm, angle_deg, robot.settings.cruise_pct, near_or_watch))
