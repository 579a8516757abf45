"""Drives to a post on a tangent, and circles it clockwise until it has shown its number and facing."""

from micropython import const

from lib.control.steering import FULL_SPEED
from lib.geometry import wrap_deg
from lib.hunt.driving.pilot import Pilot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LAP_DEG = const(380)
_ON_ORBIT_MM = const(150)
_READING_MM_S = const(140)  # a blink takes a quarter of a second to read
_GLIMPSED_MM_S = const(260)  # and one glimpse may be only a bounce
_ABEAM_DEG = const(25)  # only the part of a lap counts on which the IR faces the post
_RETHINK_MS = const(240)
_RETHINK_MM = const(500)  # another post must be this much nearer to be worth a change of mind


def inspect(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if not post:
        return "lost"
    pilot = Pilot(robot, run)
    began_ms = robot.now_ms
    circled_deg = 0.0
    last_deg = None
    rethink_ms = 0

    def decide() -> "str | None":
        nonlocal circled_deg, last_deg, rethink_ms
        if post.dropped:
            return "lost"
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        radius_mm = run.clearance.berth_mm(post)
        is_on_orbit = distance_mm < radius_mm + _ON_ORBIT_MM
        abeam_deg = wrap_deg(toward_deg - pilot.heading_deg)
        if post.is_read():
            # Leaving a post on a misreading costs a search, so from close by, that waits for a sure one.
            is_settled = post.number_is_sure() or not is_on_orbit or run.score.is_due(post.number)
            if circled_deg > _LAP_DEG or (is_settled and not post.doubted):
                return "read"
        if is_on_orbit:
            if last_deg is not None and abs(abeam_deg - 90) < _ABEAM_DEG:
                circled_deg += wrap_deg(toward_deg - last_deg)
            last_deg = toward_deg
            if circled_deg > _LAP_DEG and not post.is_read():
                return "dark"
        elif not post.doubted and pilot.elapsed_ms >= rethink_ms:
            rethink_ms += _RETHINK_MS
            if _better_post(run, pilot, post, distance_mm):
                return "better_post"
        eye = robot.ir.eyes[-1]
        speed_mm_s = FULL_SPEED
        for _, bearing_deg, _ in eye.glimpses if is_on_orbit else ():
            if abs(bearing_deg - abeam_deg) < _ABEAM_DEG:
                speed_mm_s = _READING_MM_S if eye.lit_looks > 1 else _GLIMPSED_MM_S
        pilot.head_for(post, speed_mm_s, radius_mm)
        return None

    outcome = yield from pilot.travel(decide)
    if outcome in ("dark", "timed_out"):
        post.note_setback()
    if outcome == "dark":
        run.mapper.note_dark_lap(post, began_ms)
    return outcome


def _better_post(run: "Run", pilot: Pilot, post: "Post", distance_mm: float) -> bool:
    other = run.score.next_post(pilot.x_mm, pilot.y_mm)
    if other is post or other is None:
        return False
    if other.number and other.facing_deg is not None and run.score.order:
        return True
    return pilot.here.distance_mm(other) < distance_mm - _RETHINK_MM
