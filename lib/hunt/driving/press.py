"""Getting in front of a post's switch, and pressing it."""

from micropython import const

from lib.geometry import clamp, point_from, wrap_deg
from lib.hunt.driving.pilot import STEER_MS, Pilot
from lib.motions import stop, straight
from lib.post_motions import confirm_dark

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LINED_UP_DEG = const(9)
_LEAD_S = 0.16  # the robot is still this long on its way round the post after it starts to turn in
_RUN_IN_MM = const(520)
_TRAVEL_MS = const(25000)
_HOLD_MM = const(55)  # the gap at which the robot waits, until it is sure of the post ahead
_SLOW_MM = const(190)
_READ_MM = const(130)  # the gap from which light ahead can only be this post's
_AHEAD_DEG = const(15)
_SURE_LOOKS = const(3)
_PATIENCE_MS = const(1000)
_RUN_IN_MS = const(6000)


def line_up(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Drives to the side that the post faces: "lined_up", "unsure", "lost" or "timed_out"."""
    pilot = Pilot(robot, run)
    last_off_deg = None
    while pilot.elapsed_ms < _TRAVEL_MS:
        if post.dropped:
            return "lost"
        if post.facing_deg is None or not run.field.is_due(post.number):
            return "unsure"
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        off_deg = wrap_deg(toward_deg + 180 - post.facing_deg)
        lead_deg = (
            0.0
            if last_off_deg is None
            else clamp((off_deg - last_off_deg) * _LEAD_S * 1000 / STEER_MS, -18, 18)
        )
        last_off_deg = off_deg
        if min(abs(off_deg), abs(off_deg + lead_deg)) < _LINED_UP_DEG:
            if distance_mm < _RUN_IN_MM:
                return "lined_up"
            yield from pilot.steer(toward_deg, distance_mm - pilot.orbit_mm, past=post)
            continue
        # Aim for a gate on the switch's line. From the front, a further one leaves room to straighten.
        gate_mm = pilot.berth_mm(post) + (clamp(distance_mm / 3, 30, 180) if abs(off_deg) < 50 else 30)
        gate = point_from(post.x_mm, post.y_mm, post.facing_deg, gate_mm)
        reach_mm, aim_deg = pilot.locate(gate[0], gate[1])
        yield from pilot.steer(aim_deg, reach_mm, 200 + pilot.stopping_speed_mm_s(reach_mm))
    return "timed_out"


def press(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Runs in on a post that is due, and backs off again: "taken", "still_lit", "unsure" or "timed_out"."""
    pilot = Pilot(robot, run)
    run.expects_contact = True
    outcome = yield from _run_in(robot, run, post, pilot)
    robot.drive.brake()
    gap_mm = pilot.orbit_mm - pilot.locate(post.x_mm, post.y_mm)[0]
    if outcome != "contact":
        yield from straight(robot, -max(gap_mm, 0))
        run.expects_contact = False
        return outcome
    run.mapper.note_touch(post)
    number = post.number
    side_deg = pilot.heading_deg + 180
    # Back to where the light was seen: on the very edge of its beam, it fades with no press.
    outcome = yield from confirm_dark(robot, number, max(pilot.orbit_mm - pilot.nose_touch_mm, _READ_MM + 20))
    run.expects_contact = False
    if outcome == "still_lit":
        post.note_miss(side_deg)
        return outcome
    post.number = number
    run.field.take(post)
    return "taken"


def _run_in(robot: "Robot", run: "Run", post: "Post", pilot: Pilot) -> "Steps":
    """A switch is always lit, so a touch is safe while the due number, and no other, shines ahead."""
    number = post.number
    count = robot.ir.count
    right = wrong = waited_ms = 0
    while pilot.elapsed_ms < _RUN_IN_MS:
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        gap_mm = distance_mm - pilot.nose_touch_mm
        if robot.in_contact():
            robot.drive.brake()
            post.knocked = True
            return "contact" if right >= _SURE_LOOKS and gap_mm < _HOLD_MM else "unsure"
        if post.dropped or post.number != number or not run.field.is_due(number) or gap_mm < -2 * _HOLD_MM:
            break
        off_deg = abs(wrap_deg(toward_deg - pilot.heading_deg))
        if robot.ir.count != count and gap_mm < _READ_MM and off_deg < 2 * _AHEAD_DEG:
            count = robot.ir.count
            for seen, bearing_deg, _ in robot.ir.eyes[0].sightings:
                post.knocked = post.knocked or seen == number  # this near, a light touch can go unfelt
                if seen and abs(bearing_deg - wrap_deg(toward_deg - pilot.heading_deg)) <= _AHEAD_DEG:
                    right += seen == number
                    wrong += seen != number
        speed_mm_s = 9999.0
        if right < _SURE_LOOKS + 3 * wrong or off_deg > _AHEAD_DEG:
            speed_mm_s = pilot.stopping_speed_mm_s(gap_mm - _HOLD_MM)
            waited_ms += STEER_MS if speed_mm_s < 100 else 0
            if waited_ms > _PATIENCE_MS:
                if post.missed_deg and not right and not robot.ir.toward(0):  # perhaps taken unawares
                    post.forget_light()
                    post.dark_since_ms = robot.now_ms
                post.note_miss(toward_deg + 180)
                break
        run_power = robot.settings.gentle_pct
        if gap_mm > _SLOW_MM:  # slow down in time to feel the touch
            run_power = robot.settings.cruise_pct
            speed_mm_s = min(speed_mm_s, 250 + pilot.stopping_speed_mm_s(gap_mm - _SLOW_MM))
        # Against the post, the bearing to its centre is all noise: hold the heading.
        yield from pilot.drive(toward_deg if gap_mm > 25 else pilot.heading_deg, speed_mm_s, run_power)
    else:
        return "timed_out"
    yield from stop(robot)
    return "unsure"
