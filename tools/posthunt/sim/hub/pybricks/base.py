"""A drive base as the hub keeps it: one controller for the mean of two motors, and one for half their gap."""

import errno
import math

from posthunt.sim.hub.pybricks.attitude import Attitude
from posthunt.sim.hub.pybricks.calls import os_error, require
from posthunt.sim.hub.pybricks.control import Controller
from posthunt.sim.hub.pybricks.parameters import Stop
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.hub.pybricks.trajectory import FOREVER_S, Point
from posthunt.sim.hub.pybricks.tuning import base_tunings


class Base:
    def __init__(self, attitude: Attitude, left: Servo, right: Servo, wheel_mm: float, tread_mm: float):
        require(left is not right and left.tuning.scale == right.tuning.scale)
        if left.base or right.base:
            raise os_error(errno.EBUSY)
        require(wheel_mm >= 1 and tread_mm >= 1)
        scales = left.tuning.scale * 360 / math.pi / wheel_mm, left.tuning.scale * tread_mm / wheel_mm
        require(min(scales) >= 1)
        self.left, self.right = left, right
        self.distance, self.heading = map(
            Controller, base_tunings(left.tuning, right.tuning, *map(int, scales))
        )
        self.uses_gyro = False
        self._attitude = attitude
        self._zero_ahead_deg = self._zero_turn_deg = 0.0
        left.base = right.base = self
        self.reset(0, 0)

    def now(self) -> tuple[Point, Point]:
        """What each controller measures. Raises if a motor is gone."""
        left, right = self.left.now(), self.right.now()
        ahead_deg, ahead_deg_s, turn_deg, turn_deg_s = self._measure(
            left.deg, right.deg, left.deg_s, right.deg_s
        )
        return Point(left.time_s, ahead_deg, ahead_deg_s), Point(left.time_s, turn_deg, turn_deg_s)

    def _measure(
        self, left_deg: float, right_deg: float, left_deg_s: float, right_deg_s: float
    ) -> tuple[float, float, float, float]:
        ahead_deg, ahead_deg_s = (left_deg + right_deg) / 2, (left_deg_s + right_deg_s) / 2
        if self.uses_gyro:
            scale, gyro = self.heading.tuning.scale / 1000, self._attitude
            turn_deg, turn_deg_s = scale * gyro.heading_deg(), scale * gyro.turn_deg_s()
        else:
            turn_deg, turn_deg_s = ahead_deg - right_deg - self._zero_turn_deg, ahead_deg_s - right_deg_s
        return ahead_deg - self._zero_ahead_deg, ahead_deg_s, turn_deg, turn_deg_s

    def is_done(self) -> bool:
        return self.distance.is_done and self.heading.is_done

    def is_stalled(self) -> bool:
        self.now()
        if self.distance.is_active:
            return self.distance.is_stalled or self.heading.is_stalled
        return self.left.is_stalled() or self.right.is_stalled()

    def reset(self, mm: int, deg: int) -> None:
        self.stop(Stop.COAST)
        left_deg, right_deg = self.left.angle_deg(), self.right.angle_deg()
        self._zero_ahead_deg = (left_deg + right_deg) / 2 - self.distance.tuning.to_motor(mm)
        self._zero_turn_deg = (left_deg - right_deg) / 2 - self.heading.tuning.to_motor(deg)
        if self.uses_gyro:
            self._attitude.declare_heading(deg)

    def move(self, mm: int, deg: int, then: Stop, to_heading: bool = False) -> None:
        """With `to_heading`, it turns the shorter way to `deg`."""
        distance, heading = self.distance, self.heading
        ahead, turn = self._take_motors()
        distance.move_by(ahead, distance.tuning.to_motor(mm), 0, then)
        if to_heading:
            turns = round((heading.tuning.to_user(turn.deg) - deg) / 360)
            heading.move_to(turn, heading.tuning.to_motor(deg + 360 * turns), 0, then)
        else:
            heading.move_by(turn, heading.tuning.to_motor(deg), 0, then)
        quicker, slower = sorted((distance, heading), key=lambda each: each.trajectory.duration_s)
        quicker.trajectory = quicker.trajectory.in_step_with(slower.trajectory)

    def drive(self, mm_s: int, deg_s: int) -> None:
        ahead, turn = self._take_motors()
        self.distance.run_for(ahead, FOREVER_S, self.distance.tuning.to_motor(mm_s), Stop.NONE)
        self.heading.run_for(turn, FOREVER_S, self.heading.tuning.to_motor(deg_s), Stop.NONE)

    def stop(self, then: Stop) -> None:
        self._take_motors()
        self._let_go(then)

    def give_way(self) -> None:
        """One of its motors has been given a command, or has been lost."""
        if self.distance.is_active:
            self._let_go(Stop.COAST)

    def disband(self) -> None:
        """One of its motors has been closed, so the other is free."""
        self.give_way()
        self.left.base = self.right.base = None

    def _take_motors(self) -> tuple[Point, Point]:
        now = self.now()
        self.left.controller.stop()
        self.right.controller.stop()
        return now

    def _let_go(self, then: Stop) -> None:
        self.distance.stop()
        self.heading.stop()
        self.left.let_go(then)
        self.right.let_go(then)

    def update(self, time_s: float) -> None:
        """After its motors' own updates."""
        left, right, distance, heading = self.left, self.right, self.distance, self.heading
        ahead_deg, ahead_deg_s, turn_deg, turn_deg_s = self._measure(
            left.turned_deg + left.offset_deg,
            right.turned_deg + right.offset_deg,
            left.mean_deg_s,
            right.mean_deg_s,
        )
        waits = distance.is_behind or heading.is_behind
        push = distance.update(time_s, ahead_deg, ahead_deg_s, (left.deg_s + right.deg_s) / 2, waits)
        twist = heading.update(time_s, turn_deg, turn_deg_s, (left.deg_s - right.deg_s) / 2, waits)
        if not (distance.is_active and heading.is_active):
            self._let_go(distance.then)
            return
        deg_s, deg_s2 = distance.wanted_deg_s, distance.wanted_deg_s2
        left.push(push + twist, deg_s + heading.wanted_deg_s, deg_s2 + heading.wanted_deg_s2)
        right.push(push - twist, deg_s - heading.wanted_deg_s, deg_s2 - heading.wanted_deg_s2)
