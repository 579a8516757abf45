"""Closed-loop driving by duty. It controls distance and heading, not left and right, and works in integers.

Both axes are measured in wheel travel: `forward` is the mean of the wheels, `turn` half their difference.
Speeds are in mm/s and times in ms, so their product is in µm.

A plan ramps toward the wanted speeds. Each wheel is driven so that the place where it would coast to a stop
keeps up with the plan's. That place answers to the duty without lag, so the loop does not ring.
"""

from micropython import const

from lib.geometry import RAD_PER_DEG
from lib.wheel import Wheel

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Hub, Settings, Snapshot

_MEND_MS = const(30)  # lost way is made up over a frame and this much: encoders and duties both come late
_HEADROOM_PCT = const(95)  # of the power allowed, plan on this much: the rest is for corrections
_LONGEST_FRAME_MS = const(80)  # a longer one was a pause, and says nothing of the next
_WORTH_A_PULSE_PCT = const(55)  # of a pulse's travel. Being less far out than this, a pulse would not help

_BRAKED = const(0)
_OPEN_LOOP = const(1)
_CLOSED_LOOP = const(2)


class Axis:
    def __init__(self) -> None:
        self.wanted_mm_s = 0
        self.speed_mm_s = 0  # the plan's speed, which ramps toward the wanted one
        self.behind_um = 0  # how far the robot is behind the plan
        self.moved_um = 0  # since `Drive.begin`
        self.coast_um = 0  # how much further it would roll, if braked now

    def rests_at(self, goal_um: int, within_um: int) -> bool:
        """It is there, and would stay there if braked."""
        short_um = goal_um - self.moved_um
        return max(abs(short_um), abs(short_um - self.coast_um), abs(self.coast_um)) <= within_um


class Drive:
    def __init__(self, hub: "Hub", settings: "Settings"):
        self._hub = hub
        self._ramp_mm_s2 = settings.ramp_mm_s2
        self.mm_per_deg = settings.tread_mm / 2 * RAD_PER_DEG  # of each wheel, in a turn on the spot
        self.left = Wheel(settings.left_wheel_mm, settings)
        self.right = Wheel(settings.right_wheel_mm, settings)
        self.forward = Axis()
        self.turn = Axis()
        self.frame_ms = 20  # how long the next duties are likely to last
        self.measuring = False  # from `begin` until the brake
        self._four_frames_ms = 4 * self.frame_ms
        self._state = _BRAKED
        self._limit_pct = 100
        self._odd_um = 0
        self._sensed = False

    def set_battery(self, battery_mv: int) -> None:
        self.left.set_battery(battery_mv)
        self.right.set_battery(battery_mv)

    def top_speed_mm_s(self, power_pct: int) -> int:
        """The speed that both wheels can hold within that duty, as learnt so far."""
        left = self.left.top_mm_s
        right = self.right.top_mm_s
        return (left if left < right else right) * power_pct * _HEADROOM_PCT // 10000 or 1

    def braking_mm_s2(self, power_pct: int) -> int:
        """The ramp, or less if the motors cannot follow it within that duty."""
        lag_ms = max(self.left.lag_ms, self.right.lag_ms)
        return min(self._ramp_mm_s2, 1000 * self.top_speed_mm_s(power_pct) // lag_ms or 1)

    def finest_um(self) -> int:
        """How near to a goal the wheels can be brought: they move by pulses, and are seen by ticks."""
        left = self.left
        pulse_um = max(left.pulse, self.right.pulse) * left.top_mm_s // 100 * self.frame_ms // 10
        return max(pulse_um * 2 // 3, left.tick_um * 5 // 4, self.frame_ms)

    def begin(self) -> None:
        """Starts a measured move from where the robot really is, at the speed it has."""
        self.forward.moved_um = self.turn.moved_um = 0
        self.forward.behind_um = self.turn.behind_um = 0
        self.measuring = True

    def go(self, forward_mm_s: float, turn_mm_s: float, power_pct: int) -> None:
        """Ramps to these speeds and holds them, never above that duty."""
        self.forward.wanted_mm_s = round(forward_mm_s)
        self.turn.wanted_mm_s = round(turn_mm_s)
        self._limit_pct = power_pct
        self._state = _CLOSED_LOOP

    def set_duties(self, left_pct: int, right_pct: int) -> None:
        """Open loop: no ramp and no correction."""
        self._drop_plan()
        self.left.duty_pct = left_pct
        self.right.duty_pct = right_pct
        self._state = _OPEN_LOOP

    def brake(self) -> None:
        self._hub.brake()
        self._drop_plan()
        self._state = _BRAKED

    def pause(self) -> None:
        """Brakes now, but takes the same move up again, from rest, on the next step."""
        self._hub.brake()
        self.forward.speed_mm_s = self.turn.speed_mm_s = 0
        for wheel in (self.left, self.right):
            wheel.lose_track()
            if self._state == _CLOSED_LOOP:
                wheel.rest()

    def _drop_plan(self) -> None:
        for axis in (self.forward, self.turn):
            axis.wanted_mm_s = axis.speed_mm_s = axis.behind_um = 0
        self.measuring = False
        if self._state != _BRAKED:
            self.left.rest()
            self.right.rest()

    def sense(self, snapshot: "Snapshot", dt_ms: int) -> None:
        """At the start of a frame: how far the wheels and the plan have each gone in the last one."""
        if self._sensed:
            return
        self._sensed = True
        left = self.left
        right = self.right
        forward = self.forward
        turn = self.turn
        left.sense(snapshot[0], dt_ms)
        right.sense(snapshot[1], dt_ms)
        if dt_ms < _LONGEST_FRAME_MS:
            self._four_frames_ms += dt_ms - self.frame_ms
            self.frame_ms = self._four_frames_ms >> 2
        both_um = left.rolled_um + right.rolled_um + self._odd_um
        self._odd_um = both_um & 1  # dropped, this half would bend every straight line
        forward_um = both_um >> 1
        turn_um = forward_um - right.rolled_um
        forward.coast_um = left.coast_um + right.coast_um >> 1
        turn.coast_um = forward.coast_um - right.coast_um
        if self.measuring:
            forward.moved_um += forward_um
            turn.moved_um += turn_um
        if self._state == _CLOSED_LOOP:
            forward.behind_um += forward.speed_mm_s * dt_ms - forward_um
            turn.behind_um += turn.speed_mm_s * dt_ms - turn_um

    def step(self, snapshot: "Snapshot", dt_ms: int) -> None:
        """At the end of a frame: writes the duties."""
        self.sense(snapshot, dt_ms)
        self._sensed = False
        if self._state == _CLOSED_LOOP:
            self._control()
        elif self._state == _BRAKED:
            return
        self._hub.set_duties(self.left.duty_pct, self.right.duty_pct)

    def _control(self) -> None:
        forward = self.forward
        turn = self.turn
        frame_ms = self.frame_ms

        # Both axes share one ramp, which limits each wheel and keeps the shape of a curve.
        forward_mm_s = forward.speed_mm_s
        turn_mm_s = turn.speed_mm_s
        forward_change = forward.wanted_mm_s - forward_mm_s
        turn_change = turn.wanted_mm_s - turn_mm_s
        if forward_change or turn_change:
            turn_size = turn_change if turn_change > 0 else -turn_change
            wanted = turn_size + (forward_change if forward_change > 0 else -forward_change)
            allowed = self._ramp_mm_s2 * frame_ms // 1000
            if wanted > allowed:
                share = (turn_size * allowed + (wanted >> 1)) // wanted
                turn_change = share if turn_change > 0 else -share
                forward_change = allowed - share if forward_change > 0 else share - allowed
            forward.speed_mm_s += forward_change
            turn.speed_mm_s += turn_change

        mend_ms = frame_ms + _MEND_MS
        forward_um = forward.behind_um
        turn_um = turn.behind_um
        left = self.left.demand(
            forward_mm_s + turn_mm_s, forward_change + turn_change, forward_um + turn_um, frame_ms, mend_ms
        )
        right = self.right.demand(
            forward_mm_s - turn_mm_s, forward_change - turn_change, forward_um - turn_um, frame_ms, mend_ms
        )
        limit_pct = self._limit_pct
        limit = 10 * limit_pct
        if not (-limit <= left <= limit and -limit <= right <= limit):
            left, right = self._give_way(left, right, limit)
        worth_a_pulse_pct = _WORTH_A_PULSE_PCT * frame_ms // mend_ms
        self.left.power(left, limit_pct, worth_a_pulse_pct)
        self.right.power(right, limit_pct, worth_a_pulse_pct)

    def _give_way(self, left: int, right: int, limit: int) -> "tuple[int, int]":
        """Both duties within the limit. Speed gives way first, so that the heading holds.

        The plan waits by as much as the motors were denied, so it never runs away from a blocked wheel.
        """
        asked_turn = left - right >> 1
        asked_forward = left + right >> 1
        turn = limit if asked_turn > limit else -limit if asked_turn < -limit else asked_turn
        room = limit - abs(turn)
        forward = room if asked_forward > room else -room if asked_forward < -room else asked_forward
        full_um = self.left.top_mm_s * self.frame_ms // 10
        self.forward.behind_um -= (asked_forward - forward) * full_um // 100
        self.turn.behind_um -= (asked_turn - turn) * full_um // 100
        return forward + turn, forward - turn
