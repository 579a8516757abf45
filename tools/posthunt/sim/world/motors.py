"""Motors as they really turn: the two that drive the wheels, and those of attachments."""

import math
import random

from posthunt.inputs.arena import EndStops
from posthunt.inputs.levels import Level
from posthunt.sim.world.truth import DriveTruth, WheelTruth

_STANDS = 0.01  # an undriven motor that is slower than this, in mm/s or °/s, has stopped
_SLIP_STRETCH_MM = 25  # a tyre's slip is drawn anew after this much floor
_ATTACHMENT_DEG_S = 1000  # at full duty and the nominal voltage


class Motor:
    """What a stand-in may ask of any motor."""

    def __init__(self, drive: DriveTruth):
        self.duty_pct = 0.0
        self.coasting = True  # its terminals are open. It slows just as a braked one does
        self.blocked = False  # tests hold a motor with this
        self._friction_pct = drive.friction_duty_pct
        self._drive_share = 0.0  # of its top speed, that it tends to

    def set_duty(self, duty_pct: float) -> None:
        """A duty of 0 brakes."""
        self.duty_pct = duty_pct
        self.coasting = False
        self._drive_share = duty_pct / 100 if abs(duty_pct) >= self._friction_pct else 0.0

    def coast(self) -> None:
        self.set_duty(0)
        self.coasting = True

    def ticks(self) -> int:
        raise NotImplementedError

    def speed_pct(self) -> float:
        """Of its top speed."""
        raise NotImplementedError


class Wheel(Motor):
    """A motor and its wheel. Everything is in mm along the tyre, forward positive."""

    def __init__(
        self, truth: WheelTruth, drive: DriveTruth, ticks_per_turn: float, level: Level, rng: random.Random
    ):
        super().__init__(drive)
        self.diameter_mm = truth.diameter_mm
        mm_per_deg = math.pi * self.diameter_mm / 360
        self.top_mm_s = truth.speed_deg_s * mm_per_deg
        self.ticks_per_mm = ticks_per_turn / 360 / mm_per_deg
        self.play_mm = level.backlash_deg / 2 * mm_per_deg
        self.slack_mm = truth.slack_share * self.play_mm  # how far the motor is ahead of the wheel
        self.motor_mm = truth.tick_share / self.ticks_per_mm
        self.speed_mm_s = 0.0
        self.ground_mm_s = 0.0
        self.rolled_mm = 0.0  # by the tyre, in the last step
        self._loss_per_mm_s2 = drive.ramp_slip_pct / 100 / 1000
        self._slip_sigma = level.slip_noise_mm / math.sqrt(1000 * _SLIP_STRETCH_MM)
        self._gauss = rng.gauss
        self._traction = 1.0  # floor covered for each mm rolled, on this stretch
        self._stretch_mm = 0.0  # that is left of it

    def ticks(self) -> int:
        return math.floor(self.motor_mm * self.ticks_per_mm)

    def speed_pct(self) -> float:
        return 100 * self.speed_mm_s / self.top_mm_s

    def run(self, dt_s: float, follow: float) -> float:
        """Turns freely for `dt_s`, and returns how much floor it covered."""
        before = self.speed_mm_s
        speed = before + (self._drive_share * self.top_mm_s - before) * follow
        if self.blocked or (not self._drive_share and -_STANDS < speed < _STANDS):
            speed = 0.0
        self.speed_mm_s = speed
        turned_mm = speed * dt_s
        self.motor_mm += turned_mm
        slack, play = self.slack_mm + turned_mm, self.play_mm
        self.slack_mm = held = play if slack > play else -play if slack < -play else slack
        self.rolled_mm = rolled_mm = slack - held
        self._stretch_mm -= abs(rolled_mm)
        if self._stretch_mm < 0:
            self._stretch_mm += _SLIP_STRETCH_MM
            self._traction = self._gauss(1, self._slip_sigma)
        if self._loss_per_mm_s2:
            lost = self._loss_per_mm_s2 * (abs(speed) - abs(before)) / dt_s
            rolled_mm *= 0 if lost > 1 else 2 if lost < -1 else 1 - lost  # a jolt must not run away
        self.ground_mm_s = rolled_mm / dt_s
        return rolled_mm * self._traction


class Attachment(Motor):
    """A motor that moves an arm between two end stops. The arm touches nothing else."""

    def __init__(self, stops: EndStops, drive: DriveTruth):
        super().__init__(drive)
        self.least_deg, self.most_deg = stops.least_deg, stops.most_deg
        self.top_deg_s = _ATTACHMENT_DEG_S * drive.motor_share
        self.angle_deg = 0.0
        self.speed_deg_s = 0.0
        self._lag_ms = drive.lag_ms

    def ticks(self) -> int:
        return round(self.angle_deg)

    def speed_pct(self) -> float:
        return 100 * self.speed_deg_s / self.top_deg_s

    def step(self, dt_ms: float) -> None:
        follow = 1 - math.exp(-dt_ms / self._lag_ms)
        speed = self.speed_deg_s + (self._drive_share * self.top_deg_s - self.speed_deg_s) * follow
        if self.blocked or (not self._drive_share and abs(speed) < _STANDS):
            speed = 0.0
        free_deg = self.angle_deg + speed * dt_ms / 1000
        self.angle_deg = min(max(free_deg, self.least_deg), self.most_deg)
        self.speed_deg_s = speed if self.angle_deg == free_deg else 0.0
