"""Getting in front of a post's switch, and pressing it."""

from micropython import const

from lib.control.steering import FULL_SPEED
from lib.geometry import clamp, point_from, wrap_deg
from lib.hunt.driving.pilot import Pilot
from lib.hunt.driving.touching import Toucher
from lib.motions import stop
from lib.post_motions import confirm_dark

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LINED_UP_DEG = const(9)
_LEAD_MS = const(160)  # the robot is still this long on its way round the post after it starts to turn in
_MOST_LEAD_DEG = const(18)
_IN_FRONT_DEG = const(50)
_GATE_MM = const(30)  # beyond the post's circle
_FAR_GATE_MM = const(180)  # from the front, a further gate leaves room to straighten
_GATE_MM_S = const(200)
_RUN_IN_MM = const(260)  # beyond the post's circle
_HOLD_MM = const(45)  # the gap at which the robot waits, until it is sure of the post ahead
_READ_MM = const(140)  # the gap from which light ahead can only be this post's
_AHEAD_DEG = const(18)
_SURE_LOOKS = const(3)
_FADED_MS = const(250)
_WAITING_MM_S = const(100)
_PATIENCE_MS = const(1000)
_RUN_IN_MS = const(8000)


def line_up(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Drives to the side that the post faces: "lined_up", "unsure", "lost" or "timed_out"."""
    pilot = Pilot(robot, run)
    orbit_mm = run.clearance.orbit_mm
    last: "list[float]" = []  # the side and the time of the last decision

    def decide() -> "str | None":
        if post.dropped:
            return "lost"
        if post.facing_deg is None or not run.score.is_due(post.number):
            return "unsure"
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        off_deg = wrap_deg(toward_deg + 180 - post.facing_deg)
        lead_deg = wrap_deg(toward_deg - last[0]) * _LEAD_MS / (pilot.elapsed_ms - last[1]) if last else 0
        last[:] = [toward_deg, pilot.elapsed_ms]
        if min(abs(off_deg), abs(off_deg + clamp(lead_deg, -_MOST_LEAD_DEG, _MOST_LEAD_DEG))) < _LINED_UP_DEG:
            if distance_mm < orbit_mm + _RUN_IN_MM and (
                post.place_is_sure() or distance_mm < orbit_mm + _GATE_MM
            ):
                return "lined_up"
            pilot.steer(toward_deg, distance_mm - orbit_mm, past=post)
            return None
        # Aim for a gate on the switch's line.
        beyond_mm = (
            clamp(distance_mm / 3, _GATE_MM, _FAR_GATE_MM) if abs(off_deg) < _IN_FRONT_DEG else _GATE_MM
        )
        gate = point_from(post.x_mm, post.y_mm, post.facing_deg, pilot.berth_mm(post) + beyond_mm)
        reach_mm, aim_deg = pilot.locate(gate[0], gate[1])
        pilot.steer(aim_deg, reach_mm, _GATE_MM_S + pilot.stopping_speed_mm_s(reach_mm))
        return None

    return pilot.travel(decide)


def press(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Runs in on a post that is due, and backs off again: "taken", "still_lit", "unsure" or "timed_out"."""
    number = post.number
    clearance = run.clearance
    run_in = _RunIn(robot, run, post)
    run.expect_contact()
    outcome = yield from run_in.follow(run_in.decide, _RUN_IN_MS)
    if outcome != "contact":
        yield from stop(robot)
        yield from clearance.straight(min(run_in.gap_mm + clearance.nose_mm - clearance.orbit_mm, 0))
        run.expect_contact(False)
        return outcome
    robot.drive.brake()
    run.mapper.note_touch(post)
    # On the very edge of its beam, light fades with no press. So look from wherever it was seen: on the way
    # back, and first from here if it showed only at the last.
    outcome = (yield from confirm_dark(robot, number)) if run_in.was_dark else "dark"
    back_mm = -clearance.free_mm(-max(clearance.orbit_mm - clearance.nose_mm, _READ_MM))
    if (yield from confirm_dark(robot, number, back_mm)) == "still_lit":
        outcome = "still_lit"
    run.expect_contact(False)
    if outcome == "still_lit":
        post.note_miss(run_in.heading_deg + 180)
        return outcome
    run.score.take(post, number)
    return "taken"


class _RunIn(Toucher):
    """A switch is always lit, so a touch is safe while the due number, and no other, shines ahead."""

    def __init__(self, robot: "Robot", run: "Run", post: "Post"):
        super().__init__(robot, run, post)
        self._run = run
        self._number = post.number
        self._count = robot.ir.count
        self._right = self._wrong = self._right_ms = self._moving_ms = 0
        self.was_dark = False  # at some moment, with the post close ahead

    def decide(self) -> "str | None":
        post = self._post
        has_touched = self.has_touched()
        if self.is_missing():  # light from further on would pass for its own, and a lost signal for a press
            self._run.mapper.note_absent(post)
            return "unsure"
        if has_touched:
            if self._right >= _SURE_LOOKS and self.gap_mm < _HOLD_MM:
                return "contact"
            self._run.mapper.note_knock()
            return "unsure"
        if post.dropped or post.number != self._number or not self._run.score.is_due(self._number):
            return "unsure"
        bearing_deg = wrap_deg(self.toward_deg - self.heading_deg)
        self._look(bearing_deg)
        speed_mm_s: float = FULL_SPEED
        if self._right < _SURE_LOOKS * (1 + self._wrong) or (
            abs(bearing_deg) > _AHEAD_DEG and self.gap_mm > _HOLD_MM
        ):
            speed_mm_s = self.stopping_speed_mm_s(self.gap_mm - _HOLD_MM)
        if speed_mm_s > _WAITING_MM_S:
            self._moving_ms = self.elapsed_ms
        elif self.elapsed_ms > self._moving_ms + _PATIENCE_MS:
            return self._give_up()
        self.close_in(speed_mm_s)
        return None

    def _look(self, bearing_deg: float) -> None:
        ir = self.robot.ir
        if ir.count == self._count or self.gap_mm > _READ_MM or abs(bearing_deg) > 2 * _AHEAD_DEG:
            return
        self._count = ir.count
        if not ir.eyes[0].glimpses and abs(bearing_deg) < _AHEAD_DEG:
            self.was_dark = True
        for number, seen_deg, _ in ir.eyes[0].sightings:
            if number and abs(seen_deg - bearing_deg) <= _AHEAD_DEG:
                self._wrong += number != self._number
                if number == self._number:
                    self._right += 1
                    self._right_ms = self.elapsed_ms
        if self.gap_mm > _HOLD_MM / 2 and self.elapsed_ms > self._right_ms + _FADED_MS:
            self._right = 0  # it has left the beam, where going dark would prove nothing

    def _give_up(self) -> str:
        post = self._post
        post.note_knock()  # this near, a light touch can go unfelt
        if not self._right and not self.robot.ir.toward(0):
            post.doubt_light()  # it came from a post behind, or this one is taken: a lap will tell
        post.note_miss(self.toward_deg + 180)
        return "unsure"
