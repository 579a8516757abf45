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
        self._hardest = -1.0  # that it has been driven

    def set_charge(self, charge: float) -> None:
        """The battery's voltage, as a share of the nominal one."""
        self._charged_cost = self._rated_cost / max(charge, 0.25)
        self.cost = round(self._charged_cost * self._weakness)

    def doubt(self, speed: float, way: float, gain: float) -> int:
        """The standard deviation of the load, at that speed, while it gains so much in each ms."""
        speed /= self._weakness
        gain *= self._rated_lag_ms / self._weakness
        if abs(speed + gain) > 3 * self._hardest:  # a crawl says little of a sprint
            # The variances of weakness, friction and inertia, and then their covariances.
            self._ww, self._ff, self._ii = 0.2, 25.0 * PER_PCT * PER_PCT, 0.45
            self._wf, self._wi, self._fi = 0.0, 0.2, 0.0
        self._hardest = max(self._hardest, abs(speed + gain))
        self._ww += 1e-10 * gain * gain  # no motor is quite as strong at one speed as at another
        self._w = self._ww * speed + self._wf * way + self._wi * gain
        self._f = self._wf * speed + self._ff * way + self._fi * gain
        self._i = self._wi * speed + self._fi * way + self._ii * gain
        self._variance = abs(self._w * speed + self._f * way + self._i * gain)
        return round(sqrt(self._variance))

    def learn(self, load: float, noise: float) -> float:
        """From the load where `doubt` was last asked. Returns how many times dearer a speed now is."""
        weight = 1 / (self._variance + noise * noise)
        w, f, i = self._w, self._f, self._i
        self._ww -= w * w * weight
        self._ff += 10 - f * f * weight  # floors differ, and batteries run down
        self._ii += 0.0001 - i * i * weight
        self._wf -= w * f * weight
        self._wi -= w * i * weight
        self._fi -= f * i * weight

        # What it now explains is load no longer, so the duty for the present speed stays as it was.
        self.load += self.speed + (self.friction if self.speed > 0 else -self.friction)
        weight *= load
        w = min(max(self._weakness + w * weight, 0.65), 3)
        dearer = w / self._weakness
        self._weakness = w
        self.speed = round(self.speed * dearer)
        self._inertia = min(max(self._inertia + i * weight, 0.4 * w), 2.2 * w)
        self.cost = round(self._charged_cost * w)
        self.lag_ms = round(self._rated_lag_ms * self._inertia / w)
        self.friction = min(max(round(self.friction + f * weight), 0), _MOST_FRICTION_PCT * PER_PCT)
        self.load -= self.speed + (self.friction if self.speed > 0 else -self.friction)
        return dearer
