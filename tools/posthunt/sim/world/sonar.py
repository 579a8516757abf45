"""What a sonar reports, noise and all."""

import math
import random
from collections.abc import Sequence

from posthunt.inputs.levels import Level
from posthunt.inputs.settings import Sensors
from posthunt.inputs.things import Thing
from posthunt.sim.world.chassis import Chassis, Mount
from posthunt.sim.world.truth import SonarTruth

_NEAREST_MM = 50
_FLAT_EXTRA_RAD = math.radians(10)  # a flat face is loud enough to be heard this far outside the beam
_CROSSTALK_MM = 150
_SEAM_MM = (500, 700)
_HELD_MS = 3000
_WANDER_MS = 2000
_STEADY_STEP_MM = 4


class Sonar:
    def __init__(
        self,
        mount: Mount,
        truth: SonarTruth,
        things: Sequence[Thing],
        sensors: Sensors,
        level: Level,
        rng: random.Random,
    ):
        self.half_angle_deg = truth.half_angle_deg
        self.refresh_ms = truth.refresh_ms
        self.deaf_ms = truth.deaf_ms
        self.first_ms = rng.randrange(1, truth.refresh_ms + 1)
        self.overhears: list[Sonar] = []
        self.reading_mm: float | None = None  # None for no echo
        self._mount = mount
        self._truth = truth
        self._things = things
        self._range_mm = sensors.sonar_range_mm
        self._level = level
        self._rng = rng
        self._measured_mm: float | None = None
        self._unheard_ms = 0
        self._wander = (rng.gauss(0, 1), rng.gauss(0, 1))  # the noise passes from one of these to the other
        self._wandered_ms = 0

    def refresh(self, chassis: Chassis) -> None:
        """Publishes the last measurement and takes the next, so every reading is one refresh late."""
        self._unheard_ms = self._unheard_ms + self.refresh_ms if self._measured_mm is None else 0
        if not (self._truth.holds_echoes and 0 < self._unheard_ms <= _HELD_MS):
            self.reading_mm = self._measured_mm
        self._measured_mm = self.measure(chassis)

    def measure(self, chassis: Chassis) -> float | None:
        rng, level, truth = self._rng, self._level, self._truth
        noise_mm = level.sonar_noise_mm * (self._wandering_noise() if truth.steady else rng.gauss(0, 1))
        if 100 * rng.random() < level.false_echoes_pct:
            heard_mm = rng.uniform(_NEAREST_MM, self._range_mm)
        elif self.overhears and 100 * rng.random() < truth.crosstalk_pct:
            nearer_mm = min(sonar.echo_mm(chassis) for sonar in (self, *self.overhears))
            heard_mm = nearer_mm + rng.uniform(-_CROSSTALK_MM, _CROSSTALK_MM)
        elif 100 * rng.random() < level.echoes_lost_pct:
            return None
        else:
            heard_mm = self.echo_mm(chassis) + noise_mm
            if truth.floor_echoes_pct and 100 * rng.random() < truth.floor_echoes_pct:
                heard_mm = min(heard_mm, rng.uniform(*_SEAM_MM))
        if heard_mm > self._range_mm:
            return None
        if truth.steady:
            heard_mm = _STEADY_STEP_MM * round(heard_mm / _STEADY_STEP_MM)
        return max(heard_mm, _NEAREST_MM)

    def echo_mm(self, chassis: Chassis) -> float:
        """The true distance to the nearest surface that echoes, or infinity."""
        x_mm, y_mm, facing_rad = chassis.where_is(self._mount)
        along_x, along_y = math.cos(facing_rad), math.sin(facing_rad)
        half_rad = math.radians(self.half_angle_deg)
        wide_cos, wide_sin = math.cos(half_rad + _FLAT_EXTRA_RAD), math.sin(half_rad + _FLAT_EXTRA_RAD)
        nearest_mm = math.inf
        for thing in self._things:
            to_x, to_y, is_face = thing.seen_from(x_mm, y_mm)
            ahead_mm, radius_mm = to_x * along_x + to_y * along_y, thing.radius_mm
            aside_mm = abs(to_y * along_x - to_x * along_y)
            if aside_mm * wide_cos - ahead_mm * wide_sin > radius_mm:  # well outside the beam, as most are
                continue
            distance_mm = max(math.hypot(to_x, to_y), radius_mm)
            off_rad = math.atan2(aside_mm, ahead_mm)
            if radius_mm:
                off_rad -= math.asin(radius_mm / distance_mm)
            if is_face:
                heard = off_rad <= half_rad + _FLAT_EXTRA_RAD
            else:
                heard = off_rad <= half_rad and self._reaches(distance_mm - radius_mm, off_rad / half_rad)
            if heard:
                nearest_mm = min(nearest_mm, distance_mm - radius_mm)
        return nearest_mm

    def _reaches(self, distance_mm: float, share_off_axis: float) -> bool:
        lost = self._level.echo_edge_loss_pct / 100 * max(share_off_axis, 0) ** 2
        return distance_mm <= self._truth.reach_mm * (1 - lost)

    def _wandering_noise(self) -> float:
        """With a standard deviation of 1 all the way."""
        self._wandered_ms += self.refresh_ms
        if self._wandered_ms >= _WANDER_MS:
            self._wandered_ms -= _WANDER_MS
            self._wander = (self._wander[1], self._rng.gauss(0, 1))
        angle_rad = math.pi / 2 * self._wandered_ms / _WANDER_MS
        return self._wander[0] * math.cos(angle_rad) + self._wander[1] * math.sin(angle_rad)
