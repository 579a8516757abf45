"""The robot's body as it really is, and where its wheels take it."""

import math
import random
from math import cos, sin

from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.inputs.things import Outline
from posthunt.sim.world.contact import Contact
from posthunt.sim.world.motors import Wheel
from posthunt.sim.world.truth import Truth

Mount = tuple[float, float, float]  # mm ahead of the axle, mm to its right, degrees clockwise
_LONGEST_STRIDE_MM = 3  # in one step, near things: the thinnest could be jumped at half as much again


class Chassis:
    def __init__(self, robot: RobotSpec, truth: Truth, level: Level, rng: random.Random):
        drive = truth.drive
        self.battery_v = drive.battery_v
        self.left = Wheel(drive.left, drive, robot.drive.ticks_per_turn, level, rng)
        self.right = Wheel(drive.right, drive, robot.drive.ticks_per_turn, level, rng)
        self.tread_mm = drive.tread_mm
        outline = Outline.of(robot.body)
        self.contact = Contact(outline, truth.things, self.tread_mm)

        # What a gyro feels. `place` is no part of it.
        self.clockwise_rad = self.anticlockwise_rad = 0.0
        self.turn_rad_s = 0.0
        self.twist_rad_s = 0.0  # from a knock, which the wheels know nothing of

        self.swing_mm = outline.swing_mm()
        self._arc_extra_mm = drive.arc_tread_mm - drive.tread_mm
        self._lag_ms = drive.lag_ms
        self._grip_pct = max(drive.grip_duty_pct - drive.friction_duty_pct, 0)  # the tyre's own part of it
        self._sliding_pct = drive.sliding_share * self._grip_pct
        self._sag_per_pct = drive.sag_share / 200
        self._slipping = [False, False]
        # No part of the robot has gone further than this, so what was far away needs no new look for a while.
        self.travel_mm = 0.0
        self._corner_mm_s = 0.0  # nor faster than this, in the last step
        x_mm, y_mm, heading_deg = truth.start
        self.heading_rad = math.radians(heading_deg)
        self.x_mm, self.y_mm = self.contact.nearest_free_place(x_mm, y_mm, self.heading_rad)
        self.in_hand_ms = 0.0  # for which a hand will still be carrying it
        self._flight = self.pose(), self.pose(), 0  # from where, to where, and its ms in all
        self._unsettled = True

    def pose(self) -> tuple[float, float, float]:
        """x_mm, y_mm and heading_deg, not wrapped."""
        return self.x_mm, self.y_mm, math.degrees(self.heading_rad)

    def where_is(self, mount: Mount) -> tuple[float, float, float]:
        """A sensor's x_mm, y_mm and facing in radians."""
        ahead, right, facing_deg = mount
        along_x, along_y = cos(self.heading_rad), sin(self.heading_rad)
        return (
            self.x_mm + ahead * along_x - right * along_y,
            self.y_mm + ahead * along_y + right * along_x,
            self.heading_rad + math.radians(facing_deg),
        )

    def place(self, x_mm: float, y_mm: float, heading_deg: float) -> None:
        """Puts the robot down somewhere else, as a hand would."""
        turned_rad = math.radians(heading_deg) - self.heading_rad
        self.travel_mm += math.hypot(x_mm - self.x_mm, y_mm - self.y_mm) + abs(turned_rad) * self.swing_mm
        self.x_mm, self.y_mm, self.heading_rad = x_mm, y_mm, math.radians(heading_deg)
        self._unsettled = True

    def carry(self, x_mm: float, y_mm: float, heading_deg: float, duration_ms: int) -> None:
        """A hand lifts it over everything from now on, and turns it the shorter way."""
        here = self.pose()
        place = self.contact.nearest_free_place(x_mm, y_mm, math.radians(heading_deg))
        self._flight = here, (*place, here[2] + math.remainder(heading_deg - here[2], 360)), duration_ms
        self.in_hand_ms = duration_ms
        self.contact.touches = []

    def stands(self) -> bool:
        """True while a step would change nothing."""
        left, right = self.left, self.right
        return not (
            left.duty_pct
            or right.duty_pct
            or left.speed_mm_s
            or right.speed_mm_s
            or self.twist_rad_s
            or self.turn_rad_s
            or self._unsettled
            or self.in_hand_ms
            or self.contact.sliding
        )

    def step(self, dt_ms: float) -> None:
        contact, left, right, dt_s = self.contact, self.left, self.right, dt_ms / 1000
        if self.travel_mm >= contact.clear_until_mm and not self.in_hand_ms:
            contact.survey(self.x_mm, self.y_mm, self.heading_rad, self.travel_mm)
        stride_mm = dt_s * self._corner_mm_s
        if dt_s * contact.sliding_mm_s > _LONGEST_STRIDE_MM or (
            stride_mm > _LONGEST_STRIDE_MM and self.travel_mm + stride_mm > contact.clear_until_mm
        ):
            self.step(dt_ms / 2)
            self.step(dt_ms / 2)
            return
        follow = 1 - math.exp(-dt_ms / self._lag_ms)
        self._unsettled = False
        before_rad = self.heading_rad
        charge = 1 - self._sag_per_pct * (abs(left.duty_pct) + abs(right.duty_pct))
        if (contact.touches or contact.sliding) and not self.in_hand_ms:
            left_mm, right_mm, aside_mm = self._push(dt_s, follow, charge)
        else:
            self._slipping[0] = self._slipping[1] = False
            left_mm, right_mm = left.run(dt_s, follow, charge), right.run(dt_s, follow, charge)
            aside_mm = 0.0
            if self.in_hand_ms:
                left_mm = right_mm = 0.0
                self._fly(dt_ms)

        along_mm, spin_mm = (left_mm + right_mm) / 2, (left_mm - right_mm) / 2
        tread_mm = self.tread_mm
        if self._arc_extra_mm and along_mm:
            tread_mm += self._arc_extra_mm * abs(along_mm) / (abs(along_mm) + abs(spin_mm))
        turned_rad = 2 * spin_mm / tread_mm + self.twist_rad_s * dt_s
        midway_rad = self.heading_rad + turned_rad / 2
        along_x, along_y = cos(midway_rad), sin(midway_rad)
        self.x_mm += along_mm * along_x - aside_mm * along_y
        self.y_mm += along_mm * along_y + aside_mm * along_x
        self.heading_rad += turned_rad

        turned_rad = self.heading_rad - before_rad  # contact may have turned it too
        self.turn_rad_s = turned_rad / dt_s
        if turned_rad > 0:
            self.clockwise_rad += turned_rad
        else:
            self.anticlockwise_rad -= turned_rad
        stride_mm = abs(along_mm) + abs(aside_mm) + abs(turned_rad) * self.swing_mm
        self.travel_mm += stride_mm
        self._corner_mm_s = stride_mm / dt_s

    def _fly(self, dt_ms: float) -> None:
        """Gently at first and at last, as an arm moves."""
        self.in_hand_ms = max(self.in_hand_ms - dt_ms, 0)
        here, there, duration_ms = self._flight
        share = (1 + cos(math.pi * self.in_hand_ms / duration_ms)) / 2
        x_mm, y_mm, heading_deg = (a + (b - a) * share for a, b in zip(here, there, strict=True))
        self.place(x_mm, y_mm, heading_deg)

    def _push(self, dt_s: float, follow: float, charge: float) -> tuple[float, float, float]:
        """A step against something: how much floor each wheel covers, and the skid to the right."""
        wheels = (self.left, self.right)
        tried_mm_s, grip_mm_s = [], []
        for wheel, slipping in zip(wheels, self._slipping, strict=True):
            before_mm_s = wheel.ground_mm_s
            wheel.run(dt_s, follow, charge, self._sliding_pct if slipping else 0)
            free = wheel.rolled_mm / dt_s
            grip = (self._sliding_pct if slipping else self._grip_pct) * wheel.speed_per_pct * follow
            # A slipping tyre pushes only as hard as it grips, however fast its motor turns.
            tried_mm_s.append(min(max(free, before_mm_s - grip), before_mm_s + grip) if slipping else free)
            grip_mm_s.append(grip)
        x_mm, y_mm, self.heading_rad, *got_mm_s, aside_mm_s = self.contact.solve(
            (self.x_mm, self.y_mm, self.heading_rad), tried_mm_s[0], tried_mm_s[1], sum(grip_mm_s) / 2, dt_s
        )
        self.travel_mm += math.hypot(x_mm - self.x_mm, y_mm - self.y_mm)
        self.x_mm, self.y_mm = x_mm, y_mm
        for side, (wheel, got) in enumerate(zip(wheels, got_mm_s, strict=True)):
            wheel.ground_mm_s = got
            spare_pct = abs(charge * wheel.duty_pct - got / wheel.speed_per_pct) - wheel.friction_pct
            # Speeding up takes duty too, but that alone starts no tyre slipping, here or on an open floor.
            is_held = self._slipping[side] or abs(tried_mm_s[side] - got) > grip_mm_s[side]
            self._slipping[side] = is_held and spare_pct > self._grip_pct
            if wheel.rolled_mm and not self._slipping[side]:  # the tyre holds the motor back
                wheel.speed_mm_s += got - wheel.rolled_mm / dt_s
                wheel.motor_mm += got * dt_s - wheel.rolled_mm
        return got_mm_s[0] * dt_s, got_mm_s[1] * dt_s, aside_mm_s * dt_s
