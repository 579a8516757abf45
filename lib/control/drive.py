"""Closed-loop driving by duty. It controls distance and heading, not left and right, and works in integers.

Both axes are measured in wheel travel: `forward` is the mean of the wheels, `turn` half their difference.
Speeds are in mm/s and times in ms, so their product is in µm.

A plan ramps toward the wanted speeds. Each wheel is driven so that the place where it would coast to a stop
keeps up with the plan's. That place answers to the duty without lag, so the loop does not ring.
"""

from micropython import const

from lib.control.wheel import USUAL_FRAME_MS, Wheel
from lib.geometry import RAD_PER_DEG

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Hub, Settings
    from lib.position.odometry import Snapshot

_HEADROOM_PCT = const(95)  # of the power allowed, plan on this much: the rest is for corrections
_LONGEST_FRAME_MS = const(80)  # a longer one was a pause, and says nothing of the next
_JITTER_MS = const(2)
_ODD_FRAMES_IGNORED = const(2)
_MOST_BEHIND_UM = const(2000000)  # only wheels that defy their duty get this far from the plan
_MOST_DUTY = const(20000)  # per mille: asking for more changes nothing, and could overflow

_BRAKED = const(0)
_OPEN_LOOP = const(1)
_CLOSED_LOOP = const(2)


class Axis:
    def __init__(self) -> None:
        self.wanted_mm_s = 0
        self.speed_mm_s = 0  # the plan's speed, which ramps toward the wanted one
        self.behind_um = 0  # how far the robot is behind the plan
        self.moved_um = 0  # since `Drive.begin`
        self.change_mm_s = 0  # of the plan's speed, in this frame

    def wait(self, denied: int, step_um: int) -> None:
        """Holds the plan back by a duty that was denied, of which 64 would have covered `step_um`."""
        if denied:
            self.behind_um = _within(
                self.behind_um - (_within(denied, _MOST_DUTY) * step_um >> 6), _MOST_BEHIND_UM
            )


class Drive:
    def __init__(self, hub: "Hub", settings: "Settings"):
        self._hub = hub
        self._ramp_mm_s2 = settings.ramp_mm_s2
        self.mm_per_deg = settings.tread_mm / 2 * RAD_PER_DEG  # of each wheel, in a turn on the spot
        self.left = Wheel(settings.left_wheel_mm, settings)
        self.right = Wheel(settings.right_wheel_mm, settings)
        self.forward = Axis()
        self.turn = Axis()
        self.frame_ms = USUAL_FRAME_MS  # how long the next duties are likely to last
        self.measuring = False  # from `begin` until the brake
        self._odd_frames = 0
        self._state = _BRAKED
        self._limit = 1000  # per mille
        self._odd_um = self._twist_mdeg = 0
        self._paused = False
        self.on_pause: "list[Callable[[], None]]" = []  # to brake other motors, while no frames run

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
        return max(self.left.finest_um(), self.right.finest_um())

    def rests_at(self, forward_um: int, turn_um: int, within_um: int) -> bool:
        """It has moved that far since `begin`, and would stay there if braked."""
        left_um = self.left.coast_um
        right_um = self.right.coast_um
        for short_um, coast_um in (
            (forward_um - self.forward.moved_um, left_um + right_um >> 1),
            (turn_um - self.turn.moved_um, left_um - right_um >> 1),
        ):
            if max(abs(short_um), abs(short_um - coast_um), abs(coast_um)) > within_um:
                return False
        return True

    def begin(self) -> None:
        """Starts a measured move from where the robot really is, at the speed it has."""
        self.forward.moved_um = self.turn.moved_um = 0
        self.forward.behind_um = self.turn.behind_um = 0
        self.measuring = True

    def go(self, forward_mm_s: float, turn_mm_s: float, power_pct: int) -> None:
        """Ramps to these speeds and holds them, never above that duty."""
        self.forward.wanted_mm_s = round(forward_mm_s)
        self.turn.wanted_mm_s = round(turn_mm_s)
        self._limit = 10 * power_pct
        self.left.limit_pct = self.right.limit_pct = power_pct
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
        self._paused = True
        if self._state == _CLOSED_LOOP:
            self.left.rest()
            self.right.rest()
        for brake in self.on_pause:
            brake()

    def _drop_plan(self) -> None:
        for axis in (self.forward, self.turn):
            axis.wanted_mm_s = axis.speed_mm_s = axis.behind_um = 0
        self.measuring = False
        if self._state != _BRAKED:
            self.left.rest()
            self.right.rest()

    def sense(self, snapshot: "Snapshot", dt_ms: int) -> None:
        """At the start of a frame: how far the wheels and the plan have each gone in the last one."""
        if self._paused:
            self.left.lose_track()
            self.right.lose_track()
        if -_JITTER_MS <= dt_ms - self.frame_ms <= _JITTER_MS:
            self._odd_frames = 0
        else:
            self._note_odd_frame(dt_ms)
        right_um = self.right.sense(snapshot.right_ticks, dt_ms)
        forward_um = self.left.sense(snapshot.left_ticks, dt_ms) + right_um + self._odd_um
        self._odd_um = forward_um & 1  # dropped, this half would bend every straight line
        forward_um >>= 1
        turn_um = forward_um - right_um
        if snapshot.twist_mdeg != self._twist_mdeg:  # what the gyro has felt and the wheels have not
            turn_um += round((snapshot.twist_mdeg - self._twist_mdeg) * self.mm_per_deg)
            self._twist_mdeg = snapshot.twist_mdeg
        if self.measuring:
            self.forward.moved_um += forward_um
            self.turn.moved_um += turn_um
        if self._state == _CLOSED_LOOP:
            self.forward.behind_um += self.forward.speed_mm_s * dt_ms - forward_um
            self.turn.behind_um += self.turn.speed_mm_s * dt_ms - turn_um

    def step(self) -> None:
        """At the end of a frame: writes the duties."""
        self._paused = False
        if self._state == _CLOSED_LOOP:
            self._control()
        elif self._state == _BRAKED:
            return
        self._hub.set_duties(self.left.duty_pct, self.right.duty_pct)

    def _note_odd_frame(self, dt_ms: int) -> None:
        """Follows frames that stay longer or shorter, but not one pause."""
        self._odd_frames += 1
        if self._odd_frames > _ODD_FRAMES_IGNORED:
            self.frame_ms = self.frame_ms + 3 * min(dt_ms, _LONGEST_FRAME_MS) + 2 >> 2
            self.left.set_frame(self.frame_ms)
            self.right.set_frame(self.frame_ms)

    def _control(self) -> None:
        forward = self.forward
        turn = self.turn
        forward.change_mm_s = forward.wanted_mm_s - forward.speed_mm_s
        turn.change_mm_s = turn.wanted_mm_s - turn.speed_mm_s
        if forward.change_mm_s or turn.change_mm_s:
            self._ramp()
        left = self.left.demand(
            forward.speed_mm_s + turn.speed_mm_s,
            forward.change_mm_s + turn.change_mm_s,
            forward.behind_um + turn.behind_um,
        )
        right = self.right.demand(
            forward.speed_mm_s - turn.speed_mm_s,
            forward.change_mm_s - turn.change_mm_s,
            forward.behind_um - turn.behind_um,
        )
        forward.speed_mm_s += forward.change_mm_s
        turn.speed_mm_s += turn.change_mm_s
        if -self._limit <= left <= self._limit and -self._limit <= right <= self._limit:
            self.left.power(left)
            self.right.power(right)
        else:
            self._give_way(left + right >> 1, left - right >> 1)

    def _ramp(self) -> None:
        """Both axes share one ramp, which limits each wheel and keeps the shape of a curve."""
        forward = self.forward.change_mm_s
        turn = self.turn.change_mm_s
        wanted = (forward if forward > 0 else -forward) + (turn if turn > 0 else -turn)
        allowed = self._ramp_mm_s2 * self.frame_ms // 1000
        if wanted > allowed:
            share = ((turn if turn > 0 else -turn) * allowed + (wanted >> 1)) // wanted
            self.turn.change_mm_s = share if turn > 0 else -share
            self.forward.change_mm_s = allowed - share if forward > 0 else share - allowed

    def _give_way(self, asked_forward: int, asked_turn: int) -> None:
        """Keeps both duties within the limit. Speed gives way first, so that the heading holds.

        The plan waits by as much as the motors were denied, so it never runs away from a blocked wheel.
        """
        turn = _within(asked_turn, self._limit)
        forward = _within(asked_forward, self._limit - (turn if turn > 0 else -turn))
        step_um = self.left.top_mm_s * self.frame_ms >> 4
        self.forward.wait((asked_forward - forward), step_um)
        self.turn.wait((asked_turn - turn), step_um)
        self.left.power(forward + turn)
        self.right.power(forward - turn)


def _within(value: int, limit: int) -> int:
    return limit if value > limit else -limit if value < -limit else value
