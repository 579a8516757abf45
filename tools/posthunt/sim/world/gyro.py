"""What a gyro feels of the body's turning. Each hub's stand-in adds its own steps, wrap, sign and quirks."""

import math
import random
from collections.abc import Callable

from posthunt.sim.world.chassis import Chassis
from posthunt.sim.world.truth import GyroTruth


class Gyro:
    """Clockwise and never wrapped. It costs nothing until it is read."""

    def __init__(
        self,
        truth: GyroTruth,
        chassis: Chassis,
        now_ms: Callable[[], int],
        noise_deg_s: float,
        rng: random.Random,
    ):
        self.bias_is_learnt = False
        self._truth = truth
        self._chassis = chassis
        self._now_ms = now_ms
        self._noise_deg_s = noise_deg_s
        self._gauss = rng.gauss
        self._frozen: tuple[float, float] | None = None
        self._bias_deg_s = truth.bias_deg_s
        self._drift_deg_s = 0.0
        self._error_deg = 0.0  # that drifts and jumps had added by `_error_ms`
        self._error_ms = 0

    def angle_deg(self) -> float:
        if self._frozen:
            return self._frozen[0]
        truth, chassis = self._truth, self._chassis
        turned_rad = (
            chassis.clockwise_rad * truth.clockwise_scale
            - chassis.anticlockwise_rad * truth.anticlockwise_scale
        )
        return math.degrees(turned_rad) + self._error_now_deg()

    def rate_deg_s(self) -> float:
        if self._frozen:
            return self._frozen[1]
        truth, rad_s = self._truth, self._chassis.turn_rad_s
        scale = truth.clockwise_scale if rad_s > 0 else truth.anticlockwise_scale
        return math.degrees(rad_s) * scale + self._gauss(self._false_deg_s(), self._noise_deg_s)

    def learn_bias(self) -> None:
        """For a hub that does this itself. Firmware that reads raw rates must take it off on its own."""
        self._error_now_deg()
        self._bias_deg_s, self.bias_is_learnt = 0.0, True

    # Faults, for tests to stage.

    def freeze(self) -> None:
        """It repeats its last angle and rate from now on."""
        self._frozen = self.angle_deg(), self.rate_deg_s()

    def jump(self, by_deg: float) -> None:
        """The angle jumps, and the rate shows nothing of it."""
        self._error_deg += by_deg

    def drift(self, deg_s: float) -> None:
        """Adds this much drift from now on."""
        self._error_now_deg()
        self._drift_deg_s += deg_s

    def _false_deg_s(self) -> float:
        # The drift that is left after learning is, by its nature, not there to be measured before the start.
        is_past_learning = (
            self.bias_is_learnt or self._chassis.clockwise_rad or self._chassis.anticlockwise_rad
        )
        return self._bias_deg_s + self._drift_deg_s + (self._truth.drift_deg_s if is_past_learning else 0)

    def _error_now_deg(self) -> float:
        now_ms = self._now_ms()
        self._error_deg += self._false_deg_s() * (now_ms - self._error_ms) / 1000
        self._error_ms = now_ms
        return self._error_deg
