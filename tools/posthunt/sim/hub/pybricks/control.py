"""One controller: it follows a trajectory with a torque, and knows when it is done or stalled.

A motor has one. A drive base has two, for its distance and its heading. Motor degrees, seconds and µNm.
"""

import math

from posthunt.sim.hub.pybricks.parameters import Stop
from posthunt.sim.hub.pybricks.trajectory import FOREVER_S, Point, for_time, standing, to_angle
from posthunt.sim.hub.pybricks.tuning import Tuning

PERIOD_MS = 5
_PERIOD_S = PERIOD_MS / 1000
_LOAD_SHARE = 0.05  # of each new torque, in the mean that is reported as the load
_SMART_HOLD_S = 0.1  # before COAST_SMART lets go
_SOFT_WITHIN_DEG = 5


class Controller:
    """Each command takes `now`: the time, the measured angle, and the mean speed of the last 100 ms."""

    def __init__(self, tuning: Tuning):
        self.tuning = tuning
        self.trajectory = standing(0, 0)
        self.then = Stop.COAST
        self.until_stalled = False
        self.most_torque = tuning.most_torque
        self.wanted_deg_s = self.wanted_deg_s2 = 0.0  # by the trajectory, at the last update
        self._is_timed = self._is_slow = False
        self._lost_s = 0.0  # the trajectory's clock stands while the motor cannot follow
        self._lost_deg = 0.0  # a timed move goes on instead, and gives up this much
        self._integral = self._error_deg = 0.0
        self._blocked_s = 0.0
        self.stop()

    def stop(self) -> None:
        self.is_active = self.is_stalled = self.is_behind = False
        self.is_done = True
        self.mean_torque = 0.0

    def reference(self, now: Point) -> Point:
        """Where a new move starts from: where the last one has got to, or else where the motor is."""
        if not self.is_active:
            return now
        deg, deg_s, _ = self.trajectory.at(now.time_s - self._lost_s)
        return Point(now.time_s, deg - self._lost_deg, deg_s)

    def move_by(self, now: Point, by_deg: float, speed_deg_s: float, then: Stop) -> None:
        from_deg, meant_deg = self.reference(now).deg, self.trajectory.end_deg
        was_smart = self.then is Stop.COAST_SMART and not self.is_active
        if was_smart and abs(meant_deg - from_deg) < 2 * self.tuning.tolerance_deg:
            from_deg = meant_deg
        self.move_to(now, from_deg + by_deg, speed_deg_s, then)

    def move_to(self, now: Point, target_deg: float, speed_deg_s: float, then: Stop) -> None:
        """A speed of 0 stands for the usual one."""
        tuning = self.tuning
        speed = min(abs(speed_deg_s) or tuning.usual_deg_s, tuning.most_deg_s)
        self.trajectory = to_angle(self.reference(now), target_deg, speed, tuning.ramps, then is Stop.NONE)
        self._begin(False, speed if self.trajectory.duration_s else 0, then)

    def run_for(self, now: Point, duration_s: float, speed_deg_s: float, then: Stop) -> None:
        tuning = self.tuning
        speed = math.copysign(min(abs(speed_deg_s), tuning.most_deg_s), speed_deg_s)
        self.trajectory = for_time(self.reference(now), duration_s, speed, tuning.ramps, then is Stop.NONE)
        self._begin(True, speed, Stop.COAST if then is Stop.COAST_SMART else then)

    def hold(self, time_s: float, deg: float) -> None:
        self.trajectory = standing(time_s, deg)
        self._begin(False, 0, Stop.HOLD)

    def _begin(self, is_timed: bool, speed_deg_s: float, then: Stop) -> None:
        if not self.is_active or is_timed != self._is_timed or self.until_stalled:
            self._integral = self._blocked_s = 0.0
            self.is_stalled = self.is_behind = False
        self._is_timed, self._is_slow, self.then = is_timed, abs(speed_deg_s) < self.tuning.slow_deg_s, then
        self._lost_s = self._lost_deg = 0.0
        self.is_active, self.is_done, self.until_stalled = True, False, False
        self.most_torque = self.tuning.most_torque

    def update(self, time_s: float, deg: float, mean_deg_s: float, deg_s: float, waits: bool) -> float:
        """The torque to add to the model's. It `waits` while it, or its partner, `is_behind`."""
        tuning, trajectory, most = self.tuning, self.trajectory, self.most_torque
        if waits and not self._is_timed:
            self._lost_s += _PERIOD_S
        own_s = time_s - self._lost_s
        wanted_deg, wanted_deg_s, wanted_deg_s2 = trajectory.at(own_s)
        self.wanted_deg_s, self.wanted_deg_s2 = wanted_deg_s, wanted_deg_s2
        error_deg = wanted_deg - self._lost_deg - deg
        if waits and self._is_timed and abs(error_deg) > abs(self._error_deg):
            self._lost_deg += error_deg - self._error_deg
            error_deg = self._error_deg
        self._error_deg = error_deg
        left_deg = trajectory.end_deg - deg

        pull = error_deg * (self._soft_kp(abs(error_deg), abs(left_deg)) if self._is_slow else tuning.kp)
        torque = pull + tuning.kd * (wanted_deg_s - deg_s)
        is_wound_up = False
        if tuning.ki and not self._is_timed:
            is_wound_up = self._integrate(error_deg, abs(left_deg), waits)
            torque += self._integral
        torque = most if torque > most else -most if torque < -most else torque
        self.mean_torque += (torque - self.mean_torque) * _LOAD_SHARE

        self.is_behind = not -most < pull < most and self._cannot_follow(pull, mean_deg_s)
        if self.is_behind or waits or is_wound_up:
            self._blocked_s += _PERIOD_S
            is_slow = not wanted_deg_s or math.copysign(1, wanted_deg_s) * mean_deg_s <= tuning.stall_deg_s
            self.is_stalled = is_slow and 1000 * self._blocked_s > tuning.stall_ms
        else:
            self._blocked_s, self.is_stalled = 0.0, False

        if self.until_stalled:
            self.is_done = self.is_stalled
        elif own_s < trajectory.end_s - 1e-6:
            self.is_done = trajectory.duration_s > FOREVER_S / 2
        elif self._is_timed:
            self.is_done = True
        elif trajectory.last_deg_s:
            self.is_done = left_deg * trajectory.last_deg_s <= 0
        else:
            self.is_done = abs(mean_deg_s) <= tuning.tolerance_deg_s and abs(left_deg) <= tuning.tolerance_deg
        if self.is_done and self.then is not Stop.NONE:
            self._end(time_s, deg)
        return torque

    def _end(self, time_s: float, deg: float) -> None:
        if self.then is Stop.HOLD:
            if self._is_timed:
                self.hold(time_s, deg)
        elif (
            self.then is not Stop.COAST_SMART
            or time_s - self._lost_s >= self.trajectory.end_s + _SMART_HOLD_S
        ):
            self.stop()

    def _cannot_follow(self, pull: float, mean_deg_s: float) -> bool:
        """It pulls with all it has, and neither gains on the trajectory nor is about to be waited for."""
        tuning = self.tuning
        moving_deg_s = mean_deg_s if abs(mean_deg_s) >= tuning.stall_deg_s else 0
        return (
            abs(pull) >= self.most_torque + 2 * _PERIOD_S * abs(mean_deg_s) * tuning.kp
            and pull * (self.wanted_deg_s - moving_deg_s) >= 0
            and pull * self.wanted_deg_s2 >= 0
        )

    def _soft_kp(self, error_deg: float, left_deg: float) -> float:
        """Half the gain for small errors, so that a slow move is smooth; but all of it near the target."""
        kp, most = self.tuning.kp, self.tuning.most_torque
        if not self._is_timed and left_deg * kp < most:
            return kp
        by_error = 1 - _SOFT_WITHIN_DEG / 2 / max(error_deg, _SOFT_WITHIN_DEG)
        return kp * max(by_error, 0 if self._is_timed else 1.5 - left_deg * kp / most / 2)

    def _integrate(self, error_deg: float, left_deg: float, waits: bool) -> bool:
        """It grows only near the target, and may shrink anywhere. True once it can grow no more."""
        tuning, most = self.tuning, self.tuning.most_torque
        if error_deg * self._integral < 0:
            self._integral += tuning.ki * error_deg * _PERIOD_S
        elif left_deg >= tuning.integral_deadzone_deg and left_deg * tuning.kp <= 2 * most and not waits:
            counted_deg = min(max(error_deg, -tuning.integral_most_deg), tuning.integral_most_deg)
            self._integral = min(max(self._integral + tuning.ki * counted_deg * _PERIOD_S, -most), most)
        return abs(self._integral) >= most
