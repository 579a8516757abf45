"""Turning and circling relative to a post on the map."""

from micropython import const

from lib.control.steering import Steering
from lib.geometry import direction_deg, length, point_from, wrap_deg
from lib.hunt.driving.locating import Locating
from lib.motions import circle, stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_CLOSE_ENOUGH_DEG = const(3)
_CLOSE_ENOUGH_MM = const(25)
_BLOCKED_MM = const(80)  # before the nose
_STOPPING_MM = const(150)
_LOCATE_MS = const(8000)


def find(robot: "Robot", post: "Post") -> "tuple[float, float]":
    """Its distance, and its bearing from the robot's heading."""
    x_mm, y_mm, heading_deg = robot.pose.now()
    x_mm = post.x_mm - x_mm
    y_mm = post.y_mm - y_mm
    return length(x_mm, y_mm), wrap_deg(direction_deg(x_mm, y_mm) - heading_deg)


def turn_to(robot: "Robot", run: "Run", post: "Post", bearing_deg: float) -> "Steps":
    """Turns until the post is at that bearing."""
    angle_deg = wrap_deg(find(robot, post)[1] - bearing_deg)
    if abs(angle_deg) <= _CLOSE_ENOUGH_DEG:
        return "done"
    return (yield from run.clearance.turn(angle_deg))


def make_sure_of(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Swings the sonar across a post, unless its place is sure already: "done" or "lost"."""
    if not post.place_is_sure():
        yield from run.clearance.straight(run.clearance.to_make_room_mm())
        steering = Steering(robot)
        locating = Locating(steering, run, post)
        yield from steering.follow(lambda: None if locating.goes_on() else "done", _LOCATE_MS)
        yield from stop(robot)
    return "done" if post.place_is_sure() and not post.dropped else "lost"


def enter_orbit(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Gets onto the circle round a post, with the post on the right."""
    if (yield from make_sure_of(robot, run, post)) != "done":
        return "lost"
    radius_mm = run.clearance.orbit_mm + _CLOSE_ENOUGH_MM
    if abs(find(robot, post)[0] - radius_mm) > _CLOSE_ENOUGH_MM:
        yield from turn_to(robot, run, post, 0)
        yield from run.clearance.straight(find(robot, post)[0] - radius_mm)
    return (yield from turn_to(robot, run, post, 90))


def circle_post(robot: "Robot", run: "Run", post: "Post", angle_deg: float, watch: "Watch | None") -> "Steps":
    """Goes on round the post on the right. Ends with "blocked" if that leads too near it, or another."""
    sonar = robot.front_sonar
    blocked_mm = robot.settings.nose_mm - sonar.mount[0] + _BLOCKED_MM
    count = sonar.count

    def blocked_or_watch() -> "str | None":
        nonlocal count
        if count == sonar.count:
            return None
        count = sonar.count
        x_mm, y_mm, heading_deg = robot.pose.now()
        spin_mm = run.clearance.spin_mm
        ahead = point_from(x_mm, y_mm, heading_deg, _STOPPING_MM)
        in_the_way = run.field.post_near(ahead[0], ahead[1], spin_mm, post)
        if sonar.distance_mm < blocked_mm or in_the_way or find(robot, post)[0] < spin_mm:
            return "blocked"
        return watch() if watch else None

    return circle(robot, find(robot, post)[0], angle_deg, robot.settings.cruise_pct, blocked_or_watch)
