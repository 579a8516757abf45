"""Drives to a post on a tangent, and circles it clockwise until it has shown its number and facing."""

from micropython import const

from lib.geometry import wrap_deg
from lib.hunt.driving.pilot import STEER_MS, Pilot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LAP_DEG = const(400)
_ON_ORBIT_MM = const(150)
_READING_MM_S = const(140)  # a blink takes a quarter of a second to read
_RETHINK_MM = const(500)  # another post must be this much nearer to be worth a change of mind
_TRAVEL_MS = const(25000)


def inspect(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if not post:
        return "lost"
    pilot = Pilot(robot, run)
    began_ms = robot.now_ms
    circled_deg = 0.0
    last_deg = None
    while pilot.elapsed_ms < _TRAVEL_MS:
        if post.dropped:
            return "lost"
        is_read = post.votes > 1 and post.facing_deg is not None
        if is_read and (not post.doubted or run.field.is_due(post.number) or circled_deg > _LAP_DEG):
            return "read"
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        radius_mm = pilot.berth_mm(post)
        if distance_mm < radius_mm + _ON_ORBIT_MM:
            circled_deg += 0 if last_deg is None else wrap_deg(toward_deg - last_deg)
            last_deg = toward_deg
            if circled_deg > _LAP_DEG and not is_read:
                post.setbacks += 1
                run.mapper.note_dark_lap(post, began_ms)
                return "dark"
        elif (
            pilot.elapsed_ms % (4 * STEER_MS) == 0
            and not post.doubted
            and _better_post(run, pilot, post, distance_mm)
        ):
            return "better_post"
        reading = robot.ir.meters and robot.now_ms - post.lit_ms < 200
        aim_deg = toward_deg - pilot.tangent_deg(distance_mm, radius_mm)
        yield from pilot.steer(aim_deg, max(distance_mm, 300), _READING_MM_S if reading else 9999)
    post.setbacks += 1
    return "timed_out"


def _better_post(run: "Run", pilot: Pilot, post: "Post", distance_mm: float) -> bool:
    other = run.field.next_post(pilot.x_mm, pilot.y_mm)
    if other is post or other is None:
        return False
    if other.number and other.facing_deg is not None and run.field.order:
        return True
    return pilot.locate(other.x_mm, other.y_mm)[0] < distance_mm - _RETHINK_MM
