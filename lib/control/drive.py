"""Drives the two wheels by duty, at speeds that ramp toward those asked for.

Speeds are in mm/s of wheel travel: `forward` is the mean of the wheels, and `turn` half their difference.
"""

from micropython import const

from lib.control.model import PER_PCT
from lib.control.wheel import Wheel
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Hub, Settings
    from lib.position.odometry import Odometry, Snapshot

_HEADROOM_PCT = const(97)  # of the power allowed, plan on this much: the rest is for corrections
_LONGEST_FRAME_MS = const(80)
_LONGEST_STEP_MS = const(250)  # after a longer gap, the models start afresh
_HOLD_PER_S = const(6)  # how fast a heading is regained

_BRAKED = const(0)
_OPEN_LOOP = const(1)
_STARTING = const(2)
_CLOSED_LOOP = const(3)


class Drive:
    def __init__(self, hub: "Hub", settings: "Settings", odometry: "Odometry"):
        self._hub = hub
        self._settings = settings
        self._odometry = odometry
        self.mm_per_deg = settings.tread_mm / 2 * RAD_PER_DEG  # of each wheel, in a turn on the spot
        self.left = Wheel(settings.left_wheel_mm, settings)
        self.right = Wheel(settings.right_wheel_mm, settings)
        self.frame_ms = self._dt_ms = hub.frame_ms  # how long the next duties are likely to last
        self.age_ms = 0  # of the encoders' readings, when the duties were last written
        self.on_pause: "list[Callable[[], None]]" = []  # to brake other motors, while no frames run
        self._now = self._before = self._used = odometry.snapshot()
        self._counted_ms = self._stepped_ms = 0
        self._power_pct = 100
        self._state = _BRAKED
        self._enter(_BRAKED)

    def set_battery(self, battery_mv: int) -> None:
        for wheel in (self.left, self.right):
            wheel.learner.set_charge(battery_mv / self._settings.nominal_mv)

    def top_speed_mm_s(self, power_pct: int) -> int:
        """The speed that both wheels can hold within that duty, as learnt so far."""
        model = self.left.model if self.left.model.cost > self.right.model.cost else self.right.model
        return model.top_speed(power_pct * _HEADROOM_PCT // 100)

    def pace(self, power_pct: int, speed_mm_s: float) -> "tuple[int, float]":
        """A motion's most duty and most speed, of which either or both may have been left at 0."""
        if not (power_pct or speed_mm_s):
            speed_mm_s = self.top_speed_mm_s(100) * self._settings.gentle_pct / 100
        return power_pct or 100, speed_mm_s or 5000

    def braking_mm_s2(self, power_pct: int) -> int:
        """The ramp, or less if the motors cannot follow it within that duty."""
        model = self.left.model
        return min(
            self._settings.ramp_mm_s2, 1000 * (power_pct * PER_PCT << 8) // model.cost // model.lag_ms or 1
        )

    def go(self, forward_mm_s: float, turn_mm_s: float, power_pct: int = 100) -> None:
        """Ramps to these speeds and holds them, never above that duty. With no turn, it holds its heading."""
        self.asked_mm_s = round(forward_mm_s)
        self._asked_turn_mm_s = round(turn_mm_s)
        self._power_pct = power_pct
        if self._state < _STARTING:
            self._state = _STARTING

    def slow_down(self) -> None:
        self.asked_mm_s = self._asked_turn_mm_s = 0

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        """Open loop: no ramp, no correction and no sense of contact."""
        self._enter(_OPEN_LOOP)
        self.left.duty_pct = left_pct
        self.right.duty_pct = right_pct

    def brake(self) -> None:
        self._hub.brake()
        if self.contact_ms:  # wheels that were slipping stop at once
            self._before = self._now
        self._enter(_BRAKED)

    def pause(self) -> None:
        """Brakes now, but takes the same move up again on the next step."""
        self._hub.brake()
        if self._state == _CLOSED_LOOP:
            self._state = _STARTING
        self.forward_mm_s = self.turn_mm_s = self.contact_ms = 0
        for brake in self.on_pause:
            brake()

    def _enter(self, state: int) -> None:
        self._state = state
        self.forward_mm_s = self.turn_mm_s = 0  # as planned, on their way to what is asked
        self.asked_mm_s = self._asked_turn_mm_s = self.left.duty_pct = self.right.duty_pct = 0
        self.contact_ms = 0  # how long ago something got in the way, or 0

    def sense(self, snapshot: "Snapshot", dt_ms: int, counted_ms: int) -> None:
        """At the start of a frame. The encoders were read at `counted_ms`."""
        self._before = self._now
        self._now = snapshot
        self._counted_ms = counted_ms
        frame_ms = dt_ms if dt_ms < self._dt_ms else self._dt_ms  # one long frame says nothing of the next
        self.frame_ms = frame_ms if frame_ms < _LONGEST_FRAME_MS else _LONGEST_FRAME_MS
        self._dt_ms = dt_ms

    def rolled_um(self) -> int:
        """How far the faster wheel went in the last frame."""
        now, before = self._now, self._before
        ticks = max(abs(now.left_ticks - before.left_ticks), abs(now.right_ticks - before.right_ticks))
        return ticks * self.left.tick_um

    def step(self) -> None:
        """At the end of a frame: writes the duties."""
        if self._state >= _STARTING:
            dt_ms = self._hub.clock_ms() - self._stepped_ms
            self._stepped_ms += dt_ms
            self.age_ms = self._stepped_ms - self._counted_ms
            if self._state == _STARTING or dt_ms > _LONGEST_STEP_MS:
                self._start()
            elif self._now is self._used or not dt_ms:
                self._stepped_ms -= dt_ms
                return
            else:
                self._feel(dt_ms)
            self._used = self._now
            self._control()
        if self._state:
            self._hub.set_duties(self.left.duty_pct, self.right.duty_pct)

    def _start(self) -> None:
        """From the speeds that the wheels have. A tick or two is only the end of a stop."""
        left = self._now.left_ticks - self._before.left_ticks
        right = self._now.right_ticks - self._before.right_ticks
        left = left * self.left.tick_um // self._dt_ms if abs(left) > 2 else 0
        right = right * self.right.tick_um // self._dt_ms if abs(right) > 2 else 0
        self.left.restart(left)
        self.right.restart(right)
        self.forward_mm_s = left + right >> 1
        self.turn_mm_s = left - right >> 1
        self._held_deg: "float | None" = None
        self._state = _CLOSED_LOOP

    def _feel(self, dt_ms: int) -> None:
        left = self.left
        right = self.right
        left.feel(
            self._now.left_ticks - self._used.left_ticks,
            dt_ms,
            self.age_ms,
            self.forward_mm_s + self.turn_mm_s,
        )
        right.feel(
            self._now.right_ticks - self._used.right_ticks,
            dt_ms,
            self.age_ms,
            self.forward_mm_s - self.turn_mm_s,
        )
        self.contact_ms = 0
        if left.loaded or right.loaded or left.stalled or right.stalled:
            self._judge_contact()

    def _judge_contact(self) -> None:
        for wheel in (self.left, self.right):
            # One wheel that stands quite still is given time: it may be a cable, which a hub is slow to miss.
            is_sure = wheel.model.travel or (self.left.loaded and self.right.loaded)
            if wheel.stalled or (wheel.loaded and wheel.loaded_ms > (40 if is_sure else wheel.stall_ms)):
                self.contact_ms = max(self.contact_ms, wheel.met_ms() - self._dt_ms, 1)

    def _control(self) -> None:
        forward = self.asked_mm_s - self.forward_mm_s
        turn = self._asked_turn_mm_s - self.turn_mm_s
        if self._asked_turn_mm_s or not self.asked_mm_s:
            self._held_deg = None
        else:
            turn += self._turn_to_hold_mm_s()
        if forward or turn:
            self._ramp(forward, turn)
        left = self.left.demand(self.forward_mm_s + self.turn_mm_s, self.frame_ms)
        right = self.right.demand(self.forward_mm_s - self.turn_mm_s, self.frame_ms)
        limit = self._power_pct * PER_PCT
        if not (-limit <= left <= limit and -limit <= right <= limit):
            # Both wheels give up as much as the one that lacks power, so that the heading holds.
            over = max(abs(left), abs(right)) - limit
            left = max(left - over, 0) if left > 0 else min(left + over, 0)
            right = max(right - over, 0) if right > 0 else min(right + over, 0)
        self.left.power(left, self._power_pct, self._dt_ms)
        self.right.power(right, self._power_pct, self._dt_ms)

    def _turn_to_hold_mm_s(self) -> int:
        if self._held_deg is None:
            if not self.turn_mm_s:
                self._held_deg = self._odometry.heading_deg(self._now)
            return 0
        off_mm = (self._held_deg - self._odometry.heading_deg(self._now)) * self.mm_per_deg
        return round(_HOLD_PER_S * off_mm)

    def _ramp(self, forward: int, turn: int) -> None:
        """Both speeds share one ramp, which limits each wheel and keeps the shape of a curve."""
        wanted = (forward if forward > 0 else -forward) + (turn if turn > 0 else -turn)
        allowed = self._settings.ramp_mm_s2 * self.frame_ms // 1000
        if wanted > allowed:
            turn = (turn * allowed + (wanted >> 1)) // wanted
            forward = (forward * allowed + (wanted >> 1)) // wanted
        self.forward_mm_s += forward
        self.turn_mm_s += turn
