"""Motors as they really turn: the two that drive the wheels, and those of attachments.

Every force is given as the duty that would balance it.
"""

import math
import random

from posthunt.inputs.arena_tables import Arm
from posthunt.inputs.levels import Level
from posthunt.sim.world.truth import DriveTruth, WheelTruth

_STANDS = 0.01  # an undriven motor that is slower than this, in mm/s or °/s, has stopped
_SLIP_STRETCH_MM = 25  # a tyre's slip is drawn anew after this much floor
_ATTACHMENT_DEG_S = 1000  # at full duty and the nominal voltage
_SERVO_DEG_S = 400  # assumed, of a small hobby servo under load


class Motor:
    """What a stand-in may ask of any motor."""

    def __init__(self, top_speed: float, drive: DriveTruth):
        self.duty_pct = 0.0
        self.coasting = True  # its terminals are open, so only friction slows it
        self.blocked = False  # tests hold a motor with this
        self.friction_pct = drive.friction_duty_pct
        self.speed_per_pct = top_speed / max(100 - self.friction_pct, 1)  # of duty above friction
        self._top_speed = top_speed
        self._coasts = drive.coasts

    def set_duty(self, duty_pct: float) -> None:
        """A duty of 0 brakes."""
        self.duty_pct = duty_pct
        self.coasting = False

    def coast(self) -> None:
        self.duty_pct = 0.0
        self.coasting = True

    def ticks(self) -> int:
        raise NotImplementedError

    def ticks_per_s(self) -> float:
        raise NotImplementedError

    def speed_pct(self) -> float:
        """Of its top speed."""
        raise NotImplementedError

    def _next_speed(self, speed: float, follow: float, push_pct: float, drag_pct: float) -> float:
        """After a step that is `follow` of its lag. Friction and drag slow it, but never reverse it."""
        if self.blocked:
            return 0.0
        step_per_pct = self.speed_per_pct * follow
        if self.coasting and self._coasts:
            speed = min(max(speed + push_pct * step_per_pct, -self._top_speed), self._top_speed)
        else:
            speed += push_pct * step_per_pct - speed * follow
        held = (self.friction_pct + drag_pct) * step_per_pct
        speed = speed - held if speed > held else speed + held if speed < -held else 0.0
        return speed if push_pct or abs(speed) > _STANDS else 0.0


class Wheel(Motor):
    """A motor and its wheel. Everything is in mm along the tyre, forward positive."""

    def __init__(
        self, truth: WheelTruth, drive: DriveTruth, ticks_per_turn: float, level: Level, rng: random.Random
    ):
        self.diameter_mm = truth.diameter_mm
        mm_per_deg = math.pi * self.diameter_mm / 360
        self.top_mm_s = truth.speed_deg_s * mm_per_deg
        super().__init__(self.top_mm_s, drive)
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

    def ticks_per_s(self) -> float:
        return self.speed_mm_s * self.ticks_per_mm

    def speed_pct(self) -> float:
        return 100 * self.speed_mm_s / self.top_mm_s

    def run(self, dt_s: float, follow: float, charge: float, drag_pct: float = 0) -> float:
        """Turns for `dt_s`, on that share of the battery's voltage, and returns how much floor it covered."""
        before = self.speed_mm_s
        self.speed_mm_s = speed = self._next_speed(before, follow, charge * self.duty_pct, drag_pct)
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
    """A motor and the arm that it moves. Angles and speeds are the arm's, which meets only its stops."""

    def __init__(self, arm: Arm, drive: DriveTruth, ratio: float = 1):
        self.ratio = ratio  # the shaft's degrees for each of the arm's
        self.top_deg_s = _ATTACHMENT_DEG_S * drive.motor_share / ratio
        super().__init__(self.top_deg_s, drive)
        self.least_deg = -math.inf if arm.least_deg is None else arm.least_deg
        self.most_deg = math.inf if arm.most_deg is None else arm.most_deg
        self.angle_deg = 0.0
        self.speed_deg_s = 0.0
        self._lag_ms = drive.lag_ms
        self._load_pct = arm.load_pct
        self._weight_pct = 0.0  # it rests where it was put, until it is first driven

    def shaft_deg(self) -> float:
        return self.angle_deg * self.ratio

    def ticks(self) -> int:
        return round(self.shaft_deg())

    def ticks_per_s(self) -> float:
        return self.speed_deg_s * self.ratio

    def speed_pct(self) -> float:
        return 100 * self.speed_deg_s / self.top_deg_s

    def stands(self) -> bool:
        """True while a step would change nothing."""
        return not (self.duty_pct or self.speed_deg_s or abs(self._weight_pct) > self.friction_pct)

    def step(self, dt_ms: float) -> None:
        if self.duty_pct:
            self._weight_pct = self._load_pct
        follow = 1 - math.exp(-dt_ms / self._lag_ms)
        speed = self._next_speed(self.speed_deg_s, follow, self.duty_pct - self._weight_pct, 0)
        free_deg = self.angle_deg + speed * dt_ms / 1000
        self.angle_deg = min(max(free_deg, self.least_deg), self.most_deg)
        self.speed_deg_s = speed if self.angle_deg == free_deg else 0.0


class HobbyServo(Attachment):
    """It makes for the angle that it is sent. Sent none, its own gears hold it."""

    sent_deg: float | None = None  # of its shaft

    def stands(self) -> bool:
        return self.sent_deg is None or self.blocked

    def step(self, dt_ms: float) -> None:
        assert self.sent_deg is not None
        most_deg = _SERVO_DEG_S * dt_ms / 1000
        step_deg = min(max(self.sent_deg - self.shaft_deg(), -most_deg), most_deg) / self.ratio
        self.angle_deg = min(max(self.angle_deg + step_deg, self.least_deg), self.most_deg)
