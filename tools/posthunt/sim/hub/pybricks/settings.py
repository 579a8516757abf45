"""`motor.control` and its like: a controller's settings, in the program's units."""

from typing import Any

from posthunt.sim.hub.pybricks.calls import NotSimulated, require, strict, whole
from posthunt.sim.hub.pybricks.control import Controller
from posthunt.sim.hub.pybricks.trajectory import Ramps
from posthunt.sim.hub.pybricks.tuning import Tuning

_SPEEDS_DEG_S = 10, 2000  # the least and most that any setting may give a motor
_RAMPS_DEG_S2 = 50, 20000
_MOST_MNM = 1000


def checked_speed(tuning: Tuning, given: Any, now_deg_s: float) -> float:
    """In motor degrees. None leaves a setting as it is."""
    return now_deg_s if given is None else _within(tuning, abs(whole(given)), _SPEEDS_DEG_S)


def checked_ramps(tuning: Tuning, given: Any) -> Ramps:
    if given is None:
        return tuning.ramps
    pair = given if isinstance(given, (list, tuple)) else (given, given)
    require(len(pair) == 2)
    return Ramps(*(_within(tuning, whole(value), _RAMPS_DEG_S2) for value in pair))


def told_ramps(tuning: Tuning) -> int | tuple[int, int]:
    up, down = map(tuning.to_user, tuning.ramps)
    return up if up == down else (up, down)


def _within(tuning: Tuning, value: int, bounds: tuple[int, int]) -> float:
    require(tuning.to_user(bounds[0]) <= value <= tuning.to_user(bounds[1]))
    return tuning.to_motor(value)


def _size(given: Any, now: int) -> int:
    return now if given is None else abs(whole(given))


def control_object(controller: Controller) -> Any:
    tuning = controller.tuning

    def angle(given: Any, now_deg: float) -> float:
        return now_deg if given is None else tuning.to_motor(abs(whole(given)))

    @strict
    class Control:
        scale = tuning.scale
        log = NotSimulated("control.log")
        trajectory = NotSimulated("control.trajectory")

        def limits(self, speed: Any = None, acceleration: Any = None, torque: Any = None) -> Any:
            if speed is acceleration is torque is None:
                return tuning.to_user(tuning.most_deg_s), told_ramps(tuning), int(tuning.most_torque / 1000)
            most_deg_s, ramps = (
                checked_speed(tuning, speed, tuning.most_deg_s),
                checked_ramps(tuning, acceleration),
            )
            tuning.most_deg_s, tuning.ramps = most_deg_s, ramps
            if torque is not None:
                require(1 <= abs(whole(torque)) <= _MOST_MNM)
                tuning.most_torque = 1000 * abs(whole(torque))
            return None

        def pid(
            self,
            kp: Any = None,
            ki: Any = None,
            kd: Any = None,
            integral_deadzone: Any = None,
            integral_rate: Any = None,
        ) -> Any:
            if kp is ki is kd is integral_deadzone is integral_rate is None:
                integral = map(tuning.to_user, (tuning.integral_deadzone_deg, tuning.integral_most_deg))
                return tuning.kp, tuning.ki, tuning.kd, *integral
            tuning.integral_most_deg = checked_speed(tuning, integral_rate, tuning.integral_most_deg)
            tuning.integral_deadzone_deg = angle(integral_deadzone, tuning.integral_deadzone_deg)
            tuning.kp, tuning.ki, tuning.kd = _size(kp, tuning.kp), _size(ki, tuning.ki), _size(kd, tuning.kd)
            return None

        def target_tolerances(self, speed: Any = None, position: Any = None) -> Any:
            if speed is position is None:
                return tuning.to_user(tuning.tolerance_deg_s), tuning.to_user(tuning.tolerance_deg)
            tuning.tolerance_deg_s = checked_speed(tuning, speed, tuning.tolerance_deg_s)
            tuning.tolerance_deg = angle(position, tuning.tolerance_deg)
            return None

        def stall_tolerances(self, speed: Any = None, time: Any = None) -> Any:
            if speed is time is None:
                return tuning.to_user(tuning.stall_deg_s), tuning.stall_ms
            tuning.stall_deg_s = checked_speed(tuning, speed, tuning.stall_deg_s)
            tuning.stall_ms = _size(time, tuning.stall_ms)
            return None

        def done(self) -> bool:
            return controller.is_done

        def stalled(self) -> bool:
            return controller.is_stalled

        def load(self) -> int:
            return int(controller.mean_torque / 1000)

    return Control()
