"""Getting in front of a post's switch, and pressing it."""

from micropython import const

from lib.compat import cos
from lib.control.steering import FULL_SPEED
from lib.geometry import RAD_PER_DEG, clamp, length, wrap_deg
from lib.hunt.driving.pilot import Pilot
from lib.hunt.driving.touching import Toucher
from lib.motions import stop, straight
from lib.post_motions import confirm_dark

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_LINED_UP_DEG = const(9)
_OFF_LINE_DEG = const(25)
_LEAD_S = 0.16  # the robot is still this long on its way round the post after it starts to turn in
_GATE_MM = const(10)  # beyond the post's circle
_FAR_GATE_MM = const(130)  # from the front, a further gate leaves room to straighten
_GATE_MM_S = const(260)
_TURN_IN_MM = const(70)  # before the gate
_RUN_IN_MM = const(260)  # beyond the post's circle
_HOLD_MM = const(45)  # the gap at which the robot waits, until it is sure of the post ahead
_READ_MM = const(140)  # the gap from which light ahead can only be this post's
_BACK_MM = const(115)
_AHEAD_DEG = const(18)
_SWING_DEG = const(10)
_SURE_LOOKS = const(3)
_LINGERS_MS = const(200)
_FADED_MS = const(250)
_WAITING_MM_S = const(100)
_PATIENCE_MS = const(1000)
_RUN_IN_MS = const(8000)


def line_up(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Drives to a gate on the switch's line: "lined_up", "unsure", "lost" or "timed_out"."""
    pilot = Pilot(robot, run)
    orbit_mm = run.clearance.orbit_mm

    def decide() -> "str | None":
        if post.dropped:
            return "lost"
        if post.facing_deg is None or not run.score.is_due(post.number):
            return "unsure"
        distance_mm, toward_deg = pilot.locate(post.x_mm, post.y_mm)
        off_deg = wrap_deg(toward_deg + 180 - post.facing_deg)
        if abs(off_deg) < 2 * _OFF_LINE_DEG:
            round_mm_s = robot.drive.forward_mm_s * cos((toward_deg - pilot.heading_deg - 90) * RAD_PER_DEG)
            lead_deg = _LEAD_S * round_mm_s / distance_mm / RAD_PER_DEG
            if min(abs(off_deg), abs(off_deg + lead_deg)) < _LINED_UP_DEG:
                if distance_mm < orbit_mm + _RUN_IN_MM and not pilot.locator.is_awaited(post):
                    return "lined_up"
                pilot.head_for(post)
                return None
        berth_mm = run.clearance.berth_mm(post)
        beyond_mm = clamp((distance_mm * cos(off_deg * RAD_PER_DEG) - orbit_mm) / 2, _GATE_MM, _FAR_GATE_MM)
        gate = post.spot_toward(post.facing_deg, berth_mm + beyond_mm)
        if beyond_mm > _GATE_MM and run.field.post_near(gate.x_mm, gate.y_mm, berth_mm, post):
            gate = post.spot_toward(post.facing_deg, berth_mm)
        slowing_mm_s = pilot.stopping_speed_mm_s(pilot.here.distance_mm(gate) - _TURN_IN_MM)
        pilot.head_for(gate, length(_GATE_MM_S, slowing_mm_s))
        return None

    return pilot.travel(decide)


def press(robot: "Robot", run: "Run", post: "Post") -> "Steps":
    """Runs in on a due post and backs off: "taken", "still_lit", "unsure", "off_line" or "timed_out"."""
    number = post.number
    run_in = _RunIn(robot, run, post)
    run.expect_contact()
    outcome = yield from run_in.follow(run_in.decide, _RUN_IN_MS)
    if outcome == "contact":
        robot.drive.brake()
        run.mapper.note_touch(post)
        # On the very edge of its beam, light fades with no press. So look from wherever it was seen: from
        # here if it lingers or showed only at the last, on the way back, and to each side if in doubt.
        until_ms = robot.now_ms + _LINGERS_MS
        while robot.ir.toward(0) and robot.now_ms < until_ms:
            yield None
        looks = []
        if robot.now_ms >= until_ms or run_in.lit_from_mm < _READ_MM / 2:
            looks.append((yield from confirm_dark(robot, number)))
        back_mm = run_in.way_back_mm(max(_BACK_MM, run_in.read_at_mm))
        looks.append((yield from confirm_dark(robot, number, back_mm)))
        if run_in.may_be_on_edge():
            for swing_deg in (_SWING_DEG, -2 * _SWING_DEG):
                yield from run.clearance.turn(swing_deg)
                looks.append((yield from confirm_dark(robot, number)))
        if "still_lit" in looks:
            post.note_miss(run_in.heading_deg + 180)
            outcome = "still_lit"
        else:
            run.score.take(post, number)
            outcome = "taken"
    elif outcome != "off_line" or run_in.gap_mm < _BACK_MM:  # too near to turn away
        yield from stop(robot)
        yield from straight(robot, -run_in.way_back_mm(_BACK_MM - run_in.gap_mm))
    run.expect_contact(False)
    return outcome


class _RunIn(Toucher):
    """A switch is always lit, so a touch is safe while the due number, and no other, shines ahead."""

    def __init__(self, robot: "Robot", run: "Run", post: "Post"):
        super().__init__(robot, run, post)
        self._number = post.number
        self._count = robot.ir.count
        self._began_mm = robot.pose.distance_mm()
        self._right = self._wrong = self._right_ms = self._moving_ms = 0
        self._is_off_line = False
        self.lit_from_mm = self.read_at_mm = 0.0  # the gaps at the first light, and at the last reading

    def way_back_mm(self, wanted_mm: float) -> float:
        """The way that it came is clear, whatever the map says."""
        came_mm = min(self.robot.pose.distance_mm() - self._began_mm, wanted_mm)
        return max(came_mm, -self.run.clearance.free_mm(-wanted_mm), 0)

    def may_be_on_edge(self) -> bool:
        return self.read_at_mm > _HOLD_MM or self._is_off_line

    def decide(self) -> "str | None":
        post = self.post
        has_touched = self.has_touched()
        if self.is_missing():  # light from further on would pass for its own, and a lost signal for a press
            self.run.mapper.note_absent(post)
            return "unsure"
        if has_touched:
            if self._right >= _SURE_LOOKS and self.gap_mm < 2 * _HOLD_MM:
                return "contact"
            self.run.mapper.note_knock()
            return "unsure"
        if post.dropped or post.number != self._number or not self.run.score.is_due(self._number):
            return "unsure"
        self._look()
        off_line_deg = 180 if post.facing_deg is None else wrap_deg(self.toward_deg + 180 - post.facing_deg)
        self._is_off_line = abs(off_line_deg) > _OFF_LINE_DEG
        if self._is_off_line and not self._right and self.gap_mm > _HOLD_MM:
            return "off_line"
        speed_mm_s: float = FULL_SPEED
        is_askew = self.off_deg > _AHEAD_DEG and self.gap_mm > _HOLD_MM
        if is_askew or self._right < _SURE_LOOKS * (1 + self._wrong):
            speed_mm_s = self.stopping_speed_mm_s(self.gap_mm - _HOLD_MM)
        if speed_mm_s > _WAITING_MM_S:
            self._moving_ms = self.elapsed_ms
        elif self.elapsed_ms > self._moving_ms + _PATIENCE_MS:
            post.note_knock()  # this near, a light touch can go unfelt
            if not self._right and not self.robot.ir.toward(0):
                post.doubt_light()  # it came from a post behind, or this one is taken: a lap will tell
            post.note_miss(self.toward_deg + 180)
            return "unsure"
        self.close_in(speed_mm_s)
        return None

    def _look(self) -> None:
        ir = self.robot.ir
        if ir.count == self._count or self.gap_mm > _READ_MM or self.off_deg > 2 * _AHEAD_DEG:
            return
        self._count = ir.count
        if ir.eyes[0].glimpses:
            self.lit_from_mm = max(self.lit_from_mm, self.gap_mm)
        for number, seen_deg, _ in ir.eyes[0].sightings:
            if number and abs(wrap_deg(self.heading_deg + seen_deg - self.toward_deg)) <= _AHEAD_DEG:
                self._wrong += number != self._number
                if number == self._number:
                    self._right += 1
                    self._right_ms, self.read_at_mm = self.elapsed_ms, self.gap_mm
        if self.gap_mm > _HOLD_MM / 2 and self.elapsed_ms > self._right_ms + _FADED_MS:
            self._right = 0  # it has left the beam, where going dark would prove nothing
