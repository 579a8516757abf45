"""A model that learns its motor's true strength, friction and lag, from the load that it shows when free.

It is a Kalman filter. A weak motor shows a load that grows with speed, a stiff one a steady load, and a
sluggish one a load while it speeds up. Its doubt says how much load may be the model's own fault.
"""

from micropython import const

from lib.compat import sqrt
from lib.control.model import PER_PCT, MotorModel

_MOST_FRICTION_PCT = const(30)


class LearningModel(MotorModel):
    def __init__(self, top_speed: float, lag_ms: int):
        super().__init__(top_speed, lag_ms)
        self._rated_cost = self._charged_cost = float(self.cost)
        self._rated_lag_ms = lag_ms
        self._weakness = self._inertia = 1.0  # the duty for a speed, and for gaining it, against the rated
        # The variances of weakness, friction and inertia, and then their covariances.
        self._ww, self._ff, self._ii = 0.16, 25.0 * PER_PCT * PER_PCT, 0.4
        self._wf, self._wi, self._fi = 0.0, 0.16, 0.0

    def set_charge(self, charge: float) -> None:
        """The battery's voltage, as a share of the nominal one."""
        self._charged_cost = self._rated_cost / max(charge, 0.25)
        self.cost = round(self._charged_cost * self._weakness)

    def doubt(self, speed: float, gain: float) -> int:
        """The standard deviation of the load, at that speed, while it gains so much in each ms."""
        way = 1 if speed > 0 else -1
        speed /= self._weakness
        gain *= self._rated_lag_ms / self._weakness
        self._ww += 1e-10 * gain * gain  # no motor is quite as strong at one speed as at another
        self._w = self._ww * speed + self._wf * way + self._wi * gain
        self._f = self._wf * speed + self._ff * way + self._fi * gain
        self._i = self._wi * speed + self._fi * way + self._ii * gain
        self._variance = abs(self._w * speed + self._f * way + self._i * gain)
        return round(sqrt(self._variance))

    def learn(self, load: float, noise: float) -> None:
        """From the load that was found where `doubt` was last asked."""
        weight = 1 / (self._variance + noise * noise)
        # A model is slow to show a load. So after a great one, there may be as much again to come.
        surer = weight * max(1 - load * load * weight / 2, 0.3)
        w, f, i = self._w, self._f, self._i
        self._ww -= w * w * surer
        self._ff += 10 - f * f * surer  # floors differ, and batteries run down
        self._ii += 0.0001 - i * i * surer
        self._wf -= w * f * surer
        self._wi -= w * i * surer
        self._fi -= f * i * surer

        weight *= load
        w = min(max(self._weakness + w * weight, 0.65), 3)
        self.speed = round(self.speed * w / self._weakness)
        self._weakness = w
        self._inertia = min(max(self._inertia + i * weight, 0.4 * w), 2.2 * w)
        self.cost = round(self._charged_cost * w)
        self.lag_ms = round(self._rated_lag_ms * self._inertia / w)
        self.friction = min(max(round(self.friction + f * weight), 0), _MOST_FRICTION_PCT * PER_PCT)
        # What is now explained is load no longer.
        self.load -= min(max(round(self._variance * weight), min(self.load, 0)), max(self.load, 0))
