"""Where a servo should be at each moment: a ramp, a steady stretch, and a ramp. Motor degrees and seconds."""

import math
from typing import NamedTuple

from posthunt.sim.hub.pybricks.calls import require

FOREVER_S = 1e6
_LONGEST_S = 536  # the hub's integers hold no longer a move


class Point(NamedTuple):
    time_s: float
    deg: float
    deg_s: float


class Ramps(NamedTuple):
    up_deg_s2: float
    down_deg_s2: float


class Trajectory:
    def __init__(self, start: Point, steady_deg_s: float, last_deg_s: float, spans_s: tuple[float, ...]):
        self.start, self.steady_deg_s, self.last_deg_s = start, steady_deg_s, last_deg_s
        self.spans_s = first_s, steady_s, last_s = spans_s
        self.duration_s = sum(spans_s)
        self.end_s = start.time_s + self.duration_s
        self._first_deg_s2 = (steady_deg_s - start.deg_s) / first_s if first_s else 0.0
        self._last_deg_s2 = (last_deg_s - steady_deg_s) / last_s if last_s else 0.0
        self._steady_from = start.time_s + first_s, start.deg + (start.deg_s + steady_deg_s) / 2 * first_s
        self._steady_until_s = self._steady_from[0] + steady_s
        self.end_deg = (
            self._steady_from[1] + steady_deg_s * steady_s + (steady_deg_s + last_deg_s) / 2 * last_s
        )

    def at(self, time_s: float) -> tuple[float, float, float]:
        """The angle, speed and acceleration."""
        if time_s >= self._steady_until_s:
            left_s, last_deg_s = self.end_s - time_s, self.last_deg_s
            deg_s2 = self._last_deg_s2 if left_s > 0 else 0.0
            deg_s = last_deg_s - deg_s2 * left_s
            return self.end_deg - (deg_s + last_deg_s) / 2 * left_s, deg_s, deg_s2
        from_s, from_deg = self._steady_from
        past_s, steady_deg_s = time_s - from_s, self.steady_deg_s
        deg_s2 = self._first_deg_s2 if past_s < 0 else 0.0
        deg_s = steady_deg_s + deg_s2 * past_s
        return from_deg + (deg_s + steady_deg_s) / 2 * past_s, deg_s, deg_s2

    def in_step_with(self, leader: "Trajectory") -> "Trajectory":
        """The same way, with the leader's times. So the two halves of an arc end together."""
        first_s, steady_s, last_s = leader.spans_s
        if not leader.duration_s:
            return self
        way_deg = self.end_deg - self.start.deg - self.start.deg_s * first_s / 2
        steady_deg_s = way_deg / (first_s / 2 + steady_s + last_s / 2)
        return Trajectory(self.start, steady_deg_s, 0 if last_s else steady_deg_s, leader.spans_s)


def standing(time_s: float, deg: float) -> Trajectory:
    return Trajectory(Point(time_s, deg, 0), 0, 0, (0, 0, 0))


def to_angle(start: Point, target_deg: float, speed_deg_s: float, ramps: Ramps, runs_on: bool) -> Trajectory:
    way_deg = abs(target_deg - start.deg)
    if way_deg < 1e-3:
        return standing(start.time_s, start.deg)
    require(way_deg / speed_deg_s <= _LONGEST_S)
    sign, (up, down) = math.copysign(1, target_deg - start.deg), ramps
    # A start too fast to slow down from in time is taken to be slower.
    first = min(sign * start.deg_s, math.sqrt((speed_deg_s if runs_on else 0) ** 2 + 2 * down * way_deg))
    peak_squared = first**2 + 2 * up * way_deg
    steady = min(speed_deg_s, math.sqrt(peak_squared if runs_on else peak_squared * down / (up + down)))
    last = steady if runs_on else 0
    first_s, last_s = abs(steady - first) / (up if steady > first else down), (steady - last) / down
    steady_s = max(way_deg - (first + steady) / 2 * first_s - (steady + last) / 2 * last_s, 0) / steady
    start = start._replace(deg_s=sign * first)
    return Trajectory(start, sign * steady, sign * last, (first_s, steady_s, last_s))


def for_time(start: Point, duration_s: float, speed_deg_s: float, ramps: Ramps, runs_on: bool) -> Trajectory:
    if not duration_s:
        return standing(start.time_s, start.deg)
    require(duration_s <= _LONGEST_S or duration_s == FOREVER_S)
    sign, speed, (up, down) = math.copysign(1, speed_deg_s), abs(speed_deg_s), ramps
    slowing = up if runs_on else down
    first = min(max(sign * start.deg_s, -up * duration_s), (speed if runs_on else 0) + slowing * duration_s)
    peak = first + up * duration_s
    steady = min(speed, peak if runs_on else peak * down / (up + down))
    last = steady if runs_on else 0
    first_s, last_s = abs(steady - first) / (up if steady > first else slowing), (steady - last) / down
    spans_s = first_s, max(duration_s - first_s - last_s, 0), last_s
    return Trajectory(Point(start.time_s, start.deg, sign * first), sign * steady, sign * last, spans_s)
