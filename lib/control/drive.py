"""Drives the two wheels by duty, at speeds that ramp toward those asked for.

Speeds are in mm/s of wheel travel: `forward` is the mean of the wheels, and `turn` half their difference.
"""

from micropython import const

from lib.control.learning import LearningModel
from lib.control.model import PER_PCT
from lib.control.wheel import Wheel
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Hub, Settings
    from lib.position.odometry import Odometry, Snapshot

_USABLE = const(31)  # of the 32 parts of each point of duty: the rest is for corrections
_LONGEST_FRAME_MS = const(80)
_LONGEST_STEP_MS = const(250)  # after a longer gap, the models start afresh
_PROMPT_MS = const(8)
_HOLD_PER_S = const(6)  # how fast a heading is regained

_BRAKED = const(0)
_OPEN_LOOP = const(1)
_STARTING = const(2)
_CLOSED_LOOP = const(3)


def _wheel(diameter_mm: float, settings: "Settings") -> Wheel:
    mm_per_deg = diameter_mm / 2 * RAD_PER_DEG
    model = LearningModel(mm_per_deg * settings.wheel_speed_deg_s, settings.motor_lag_ms)
    return Wheel(model, round(360000 * mm_per_deg / settings.ticks_per_turn), settings)


def _less(duty: int, part: int) -> int:
    """Nearer to 0 by that much, but not past it."""
    return duty - part if duty > part else duty + part if duty < -part else 0


class Drive:
    def __init__(self, hub: "Hub", settings: "Settings", odometry: "Odometry"):
        self._hub = hub
        self._settings = settings
        self._odometry = odometry
        self.mm_per_deg = settings.tread_mm / 2 * RAD_PER_DEG  # of each wheel, in a turn on the spot
        self.left = _wheel(settings.left_wheel_mm, settings)
        self.right = _wheel(settings.right_wheel_mm, settings)
        self.frame_ms = self._dt_ms = hub.frame_ms  # how long the next duties are likely to last
        self.age_ms = 0  # of the encoders' readings, when the duties were last written
        self.on_pause: "list[Callable[[], None]]" = []  # to brake other motors, while no frames run
        self._now = self._before = self._used = odometry.snapshot()
        self._counted_ms = self._stepped_ms = 0
        self._power_pct = 100
        self._enter(_BRAKED)

    def _enter(self, state: int) -> None:
        self._state = state
        self.forward_mm_s = self.turn_mm_s = 0  # as planned, on their way to what is asked
        self.asked_mm_s = self._asked_turn_mm_s = self.left.duty_pct = self.right.duty_pct = 0
        self.contact_ms = 0  # how long ago something got in the way, or 0

    def set_battery(self, battery_mv: int) -> None:
        for wheel in (self.left, self.right):
            wheel.model.set_charge(battery_mv / self._settings.nominal_mv)

    def top_speed_mm_s(self, power_pct: int) -> int:
        """The speed that both wheels can hold within that duty, as learnt so far. It is at least a crawl."""
        model = self.left.model if self.left.model.cost > self.right.model.cost else self.right.model
        return (max(power_pct * _USABLE - model.friction, 3 * PER_PCT) << 8) // model.cost or 1

    def pace(self, power_pct: int, speed_mm_s: float) -> "tuple[int, float]":
        """A motion's most duty and most speed, of which either or both may have been left at 0."""
        if not (power_pct or speed_mm_s):
            speed_mm_s = self.top_speed_mm_s(100) * self._settings.gentle_pct / 100
        return power_pct or 100, speed_mm_s or 5000

    def braking_mm_s2(self, power_pct: int) -> int:
        """The ramp, or less if the motors cannot follow it within that duty."""
        model = self.left.model
        most_mm_s2 = 1000 * (power_pct * PER_PCT << 8) // model.cost // model.lag_ms
        return min(self._settings.ramp_mm_s2, most_mm_s2 or 1)

    def go(self, forward_mm_s: float, turn_mm_s: float, power_pct: int = 100) -> None:
        """Ramps to these speeds and holds them, never above that duty. With no turn, it holds its heading."""
        self.asked_mm_s = round(forward_mm_s)
        self._asked_turn_mm_s = round(turn_mm_s)
        self._power_pct = power_pct
        self._state = self._state if self._state > _STARTING else _STARTING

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

    def take_as_still(self) -> bool:
        """Of wheels that have all but stopped. False if they rolled too fast in the last frame for that."""
        left, right = self.last_speeds_mm_s()
        if 10 * max(abs(left), abs(right)) > self.top_speed_mm_s(100):
            return False
        self._before = self._now
        return True

    def set_off_late(self) -> None:
        """The next duties have only the rest of this frame, and so only that much of the ramp."""
        self.frame_ms = max(self._counted_ms + self.frame_ms + self.age_ms - self._hub.clock_ms(), 4)

    def pause(self) -> None:
        """Brakes now, but takes the same move up again on the next step."""
        self._hub.brake()
        if self._state == _CLOSED_LOOP:
            self._state = _STARTING
        self.forward_mm_s = self.turn_mm_s = self.contact_ms = 0
        for brake in self.on_pause:
            brake()

    def sense(self, snapshot: "Snapshot", dt_ms: int, counted_ms: int) -> None:
        """At the start of a frame. The encoders were read at `counted_ms`."""
        self._before = self._now
        self._now = snapshot
        self._counted_ms = counted_ms
        frame_ms = dt_ms if dt_ms < self._dt_ms else self._dt_ms  # one long frame says nothing of the next
        self.frame_ms = frame_ms if frame_ms < _LONGEST_FRAME_MS else _LONGEST_FRAME_MS
        self._dt_ms = dt_ms

    def last_speeds_mm_s(self) -> "tuple[int, int]":
        """Of the left and the right wheel, in the last frame. A single tick is only the end of a stop."""
        left = self._now.left_ticks - self._before.left_ticks
        right = self._now.right_ticks - self._before.right_ticks
        tick_um = self.left.tick_um
        return (abs(left) > 1) * left * tick_um // self._dt_ms, (
            abs(right) > 1
        ) * right * tick_um // self._dt_ms

    def step(self) -> None:
        """At the end of a frame: writes the duties."""
        if self._state == _OPEN_LOOP:
            self._hub.set_duties(self.left.duty_pct, self.right.duty_pct)
        elif self._state == _STARTING or (self._state and self._now is not self._used):
            now_ms = self._hub.clock_ms()
            self.age_ms = now_ms - self._counted_ms
            if self._state == _STARTING or now_ms - self._stepped_ms > _LONGEST_STEP_MS:
                self._start()
            else:
                self._feel(now_ms - self._stepped_ms)
            self._stepped_ms = now_ms
            self._used = self._now
            self._ramp(self.asked_mm_s - self.forward_mm_s, self._asked_turn_mm_s - self.turn_mm_s)
            self._power(self.left, self.right)
            late_ms = self._hub.clock_ms() - now_ms
            if late_ms > _PROMPT_MS:  # a pause for garbage collection has kept the old duties on
                self.left.excuse(late_ms)
                self.right.excuse(late_ms)

    def _start(self) -> None:
        left, right = self.last_speeds_mm_s()
        self.left.restart(left)
        self.right.restart(right)
        self.forward_mm_s = left + right >> 1
        self.turn_mm_s = left - right >> 1
        self._held = self._now  # the heading to hold is this one's
        self._state = _CLOSED_LOOP

    def _feel(self, dt_ms: int) -> None:
        left = self.left.feel(self._now.left_ticks - self._used.left_ticks, dt_ms, self.age_ms)
        right = self.right.feel(self._now.right_ticks - self._used.right_ticks, dt_ms, self.age_ms)
        self.contact_ms = left if left > right else right

    def _ramp(self, forward: int, turn: int) -> None:
        """Makes what it can of those changes. They share one ramp, which keeps the shape of a curve."""
        if self._asked_turn_mm_s or not self.asked_mm_s or (self._held is self._before and self.turn_mm_s):
            self._held = self._now
        else:
            off_deg = self._odometry.heading_deg(self._held) - self._odometry.heading_deg(self._now)
            turn += round(_HOLD_PER_S * off_deg * self.mm_per_deg)
        wanted = (forward if forward > 0 else -forward) + (turn if turn > 0 else -turn)
        if wanted > 2:
            allowed = self._settings.ramp_mm_s2 * self.frame_ms // 1000
            # More of the same motion is eased into, or a quick motor would overshoot.
            parts = 4 if self.frame_ms < 30 else 3
            if parts * allowed > wanted and forward * self.forward_mm_s + turn * self.turn_mm_s > (
                wanted * (abs(self.forward_mm_s) + abs(self.turn_mm_s)) >> 1
            ):
                allowed = wanted // parts + 2
            if wanted > allowed:
                turn = (turn * allowed + (wanted >> 1)) // wanted
                forward = (forward * allowed + (wanted >> 1)) // wanted
        self.forward_mm_s += forward
        self.turn_mm_s += turn

    def _power(self, left: Wheel, right: Wheel) -> None:
        left_duty = left.demand(self.forward_mm_s + self.turn_mm_s, self.frame_ms)
        right_duty = right.demand(self.forward_mm_s - self.turn_mm_s, self.frame_ms)
        over = self._power_pct << 5
        if not (-over <= left_duty <= over and -over <= right_duty <= over):
            # Both wheels give up as much as the one that lacks power, so that the heading holds.
            over = max(abs(left_duty), abs(right_duty)) - over
            left_duty = _less(left_duty, over)
            right_duty = _less(right_duty, over)
        left.power(left_duty, self._power_pct, self._dt_ms)
        right.power(right_duty, self._power_pct, self._dt_ms)
        self._hub.set_duties(left.duty_pct, right.duty_pct)
