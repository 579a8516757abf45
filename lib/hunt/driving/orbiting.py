"""Turning and circling relative to a post on the map."""

from micropython import const

from lib.geometry import DEG_PER_RAD, direction_deg, length, wrap_deg
from lib.hunt.driving.pilot import Pilot
from lib.motions import circle, stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.posts.post import Post, Spot
    from lib.hunt.run import Run
    from lib.robot import Robot

_CLOSE_ENOUGH_DEG = const(3)
_CLOSE_ENOUGH_MM = const(25)
_BLOCKED_MM = const(80)  # before the nose
_STOPPING_MM = const(150)


def find(robot: "Robot", post: "Spot") -> "tuple[float, float]":
    """Its distance, and its bearing from the robot's heading."""
    x_mm, y_mm, heading_deg = robot.pose.now()
    x_mm, y_mm = post.x_mm - x_mm, post.y_mm - y_mm
    return length(x_mm, y_mm), wrap_deg(direction_deg(x_mm, y_mm) - heading_deg)


def turn_to(robot: "Robot", run: "Run", post: "Post", bearing_deg: float) -> "Steps":
    """Turns until the post is at that bearing."""
    angle_deg = wrap_deg(find(robot, post)[1] - bearing_deg)
    if abs(angle_deg) <= _CLOSE_ENOUGH_DEG:
        return "done"
    return (yield from run.clearance.turn(angle_deg))


def enter_orbit(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Makes sure of a post's place, and gets onto the circle round it, with the post on the right."""
    if not post.is_fixed:
        pilot = Pilot(robot, run)
        pilot.locator.look_at(post, 0)
        yield from pilot.travel(lambda: "done")
        yield from stop(robot)
    if post.dropped or not post.is_fixed:
        return "lost"
    radius_mm = run.clearance.orbit_mm + _CLOSE_ENOUGH_MM
    if abs(find(robot, post)[0] - radius_mm) > _CLOSE_ENOUGH_MM:
        yield from turn_to(robot, run, post, 0)
        yield from run.clearance.straight(find(robot, post)[0] - radius_mm)
    return (yield from turn_to(robot, run, post, 90))


def circle_post(robot: "Robot", run: "Run", post: "Post", angle_deg: float, watch: "Watch | None") -> "Steps":
    """Goes on round the post on the right. Ends with "blocked" if that leads too near it, or another."""
    blocked_mm = robot.settings.nose_mm - robot.settings.front_sonar_ahead_mm + _BLOCKED_MM
    radius_mm, _ = find(robot, post)

    def blocked_or_watch() -> "str | None":
        is_free = run.clearance.free_share(_STOPPING_MM, DEG_PER_RAD * _STOPPING_MM / radius_mm) == 1
        return "blocked" if not is_free or robot.front_sonar.distance_mm < blocked_mm else watch and watch()

    return circle(robot, radius_mm, angle_deg, robot.settings.cruise_pct, blocked_or_watch)
