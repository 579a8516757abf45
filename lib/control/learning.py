"""Learns a motor's true strength, friction and lag from the load that its model shows on a free floor.

It is a Kalman filter. A weak motor shows a load that grows with speed, a stiff one a steady load, and a
sluggish one a load while it speeds up. Its doubt says how much load may be the model's own fault.
"""

from micropython import const

from lib.compat import sqrt
from lib.control.model import PER_PCT
from lib.geometry import clamp

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.control.model import MotorModel

_MOST_FRICTION = const(30 * 32)


class Learner:
    def __init__(self, model: "MotorModel"):
        self._model = model
        self._rated_cost = self._charged_cost = float(model.cost)
        self._rated_lag_ms = model.lag_ms
        self._weakness = self._inertia = 1.0  # the duty for a speed, and for gaining it, against the rated
        # The variances of weakness, friction and inertia, and then their covariances.
        self._ww, self._ff, self._ii = 0.1, 25.0 * PER_PCT * PER_PCT, 0.3
        self._wf, self._wi, self._fi = 0.0, 0.1, 0.0

    def set_charge(self, charge: float) -> None:
        """The battery's voltage, as a share of the nominal one."""
        self._charged_cost = self._rated_cost / max(charge, 0.25)
        self._model.cost = round(self._charged_cost * self._weakness)

    def doubt(self, speed: float, gain: float) -> float:
        """The standard deviation of the load, at that speed, while it gains so much in each ms."""
        way = 1 if speed > 0 else -1
        speed /= self._weakness
        gain *= self._rated_lag_ms / self._weakness
        self._ww += 1e-10 * gain * gain  # no motor is quite as strong at one speed as at another
        self._w = self._ww * speed + self._wf * way + self._wi * gain
        self._f = self._wf * speed + self._ff * way + self._fi * gain
        self._i = self._wi * speed + self._fi * way + self._ii * gain
        self._variance = abs(self._w * speed + self._f * way + self._i * gain)
        return sqrt(self._variance)

    def learn(self, load: int, noise: int) -> None:
        """From the load that was found where `doubt` was last asked."""
        weight = 1 / (self._variance + noise * noise)
        # A model is slow to show a load. So after a great one, there may be as much again to come.
        surer = max(1 - load * load * weight / 2, 0.3)
        w, f, i = self._w * weight, self._f * weight, self._i * weight
        self._ww -= w * self._w * surer
        self._ff += 10 - f * self._f * surer  # floors differ, and batteries run down
        self._ii += 0.0001 - i * self._i * surer
        self._wf -= w * self._f * surer
        self._wi -= w * self._i * surer
        self._fi -= f * self._i * surer

        model = self._model
        w = clamp(self._weakness + w * load, 0.65, 3)
        model.speed = round(model.speed * w / self._weakness)
        self._weakness = w
        self._inertia = clamp(self._inertia + i * load, 0.4 * w, 2.2 * w)
        model.cost = round(self._charged_cost * w)
        model.lag_ms = round(self._rated_lag_ms * self._inertia / w)
        model.friction = round(clamp(model.friction + f * load, 0, _MOST_FRICTION))
        load = round(self._variance * weight * load)  # is explained, and so is load no longer
        if load * model.load > 0:
            model.load = model.load - load if abs(load) < abs(model.load) else 0
