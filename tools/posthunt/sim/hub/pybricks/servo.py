"""A motor as the hub keeps it: its angle, its speed, and the controller that turns it. Motor degrees."""

import math
from collections import deque
from collections.abc import Callable
from typing import Protocol

from posthunt.sim.hub.pybricks.calls import not_connected, require
from posthunt.sim.hub.pybricks.control import PERIOD_MS, Controller
from posthunt.sim.hub.pybricks.observer import Observer
from posthunt.sim.hub.pybricks.parameters import Stop
from posthunt.sim.hub.pybricks.sockets import Socket
from posthunt.sim.hub.pybricks.trajectory import Point
from posthunt.sim.hub.pybricks.tuning import MotorModel, Tuning
from posthunt.sim.world.world import World

_WINDOW = 100 // PERIOD_MS  # of updates, over which the speed is measured
_LONGEST_WINDOW = 3 * _WINDOW


class Master(Protocol):
    """A drive base, as one of its motors knows it."""

    def give_way(self) -> None: ...
    def disband(self) -> None: ...


class Servo:
    def __init__(
        self,
        world: World,
        start_control: Callable[[], None],
        socket: Socket,
        check: Callable[[Socket], object],
        direction: int,
        model: MotorModel,
        tuning: Tuning,
    ):
        """`check` raises once the hub knows that the motor is gone."""
        self.socket, self.direction, self.model, self.tuning = socket, direction, model, tuning
        self.part = socket.part
        self.units_per_deg = 1000 / tuning.scale
        self.controller = Controller(tuning)
        self.base: Master | None = None
        self.is_lost = False  # closed or unplugged. Only a new Motor mends that
        self.most_mv = model.most_mv
        self.mean_deg_s = self.deg_s = 0.0  # at the last update
        self._world, self._wiring = world, world.wiring
        self._check, self._start_control = check, start_control
        self._motor = world.motors[self.part]
        self._sign = direction * world.sign(self.part)
        self._start_deg = world.robot.shaft_start_deg(socket.name)
        self.turned_deg = self._sign * self._motor.ticks()  # no reset changes it
        self.offset_deg = direction * (self._start_deg - socket.zero_deg)
        self._history: deque[float] = deque(maxlen=_LONGEST_WINDOW + 1)
        self._torque_per_pct = 10 * world.chassis.battery_v * model.torque_per_mv
        self._pct_per_mv = 0.1 / world.chassis.battery_v
        self._observer = Observer(model, self.turned_deg, 0)
        self._motor.coast()

    # Measuring.

    def angle_deg(self) -> float:
        socket = self.socket
        if self.is_lost:
            raise not_connected(socket.name)
        if socket.pulled_ms is None and socket.name in self._wiring:  # `is_sound`, on the busiest path
            self.turned_deg = self._sign * self._motor.ticks()
        else:
            self._check(socket)
        return self.turned_deg + self.offset_deg

    def shaft_deg(self) -> float:
        """From the mark on the motor, within half a turn."""
        self.angle_deg()
        return (self.turned_deg + self.direction * self._start_deg + 180) % 360 - 180

    def declare(self, deg: float) -> None:
        self.offset_deg += deg - self.angle_deg()
        self.socket.zero_deg = self._start_deg - self.direction * self.offset_deg

    def speed_deg_s(self, window_ms: int = _WINDOW * PERIOD_MS) -> float:
        updates = round(window_ms / PERIOD_MS)
        require(0 < updates <= _LONGEST_WINDOW)
        self._start_control()
        if not self._history:
            self._make_up_history()
        return (self._history[-1] - self._history[-1 - updates]) * 1000 / (updates * PERIOD_MS)

    def now(self) -> Point:
        deg = self.angle_deg()
        return Point(self._world.now_ms / 1000, deg, self.speed_deg_s())

    def is_stalled(self) -> bool:
        self.now()
        return (
            self.controller.is_stalled
            if self.controller.is_active
            else self._observer.stalled_ms > self.tuning.stall_ms
        )

    def load(self) -> float:
        """The torque on the shaft from outside, in µNm."""
        self.now()
        is_observed = not (self.controller.is_active or self._motor.coasting)
        return self._observer.load if is_observed else -self.controller.mean_torque

    def can_stall(self, speed_deg_s: float) -> bool:
        """False for an arm that has no end stop that way."""
        arm = self._world.attachments.get(self.part)
        return not arm or math.isfinite(arm.most_deg if self._sign * speed_deg_s > 0 else arm.least_deg)

    # Driving.

    def take_over(self) -> Point:
        """Before a command of its own, which stops its drive base."""
        now = self.now()
        if self.base:
            self.base.give_way()
        return now

    def release(self) -> None:
        """Before a command with no control."""
        if self.controller.is_active:
            self.controller.stop()
            self.controller.then = Stop.COAST
        elif self.base:
            self.base.give_way()

    def set_duty(self, duty_pct: float) -> None:
        if self.socket.is_sound() or self.socket.is_wired():
            most_pct = self.most_mv * self._pct_per_mv
            most_pct = 100 if most_pct > 100 else most_pct
            duty_pct = most_pct if duty_pct > most_pct else -most_pct if duty_pct < -most_pct else duty_pct
            self._motor.set_duty(self._sign * duty_pct)

    def duty_pct(self) -> float | None:
        """None while it coasts."""
        return None if self._motor.coasting else self._sign * self._motor.duty_pct

    def torque_of(self, duty_pct: float) -> float:
        return duty_pct * self._torque_per_pct

    def let_go(self, then: Stop) -> None:
        if then is Stop.BRAKE:
            self.set_duty(0)
        elif self.socket.is_wired():
            self._motor.coast()

    def push(self, torque: float, deg_s: float, deg_s2: float, most_torque: float = math.inf) -> None:
        """With that torque more than the model needs for this speed and acceleration."""
        model = self.model
        torque += model.torque_per_deg_s * deg_s + model.torque_per_deg_s2 * deg_s2
        if deg_s:
            torque += model.friction / 2 if deg_s > 0 else -model.friction / 2
        torque = most_torque if torque > most_torque else -most_torque if torque < -most_torque else torque
        self.set_duty(torque / self._torque_per_pct)

    def close(self) -> None:
        self.release()
        self.let_go(Stop.COAST)
        self.is_lost = True

    def update(self, time_s: float) -> None:
        motor, history, controller = self._motor, self._history, self.controller
        try:
            deg = self.angle_deg()
        except OSError:
            self.close()
            return
        if not history:
            self._make_up_history()
        observer = self._observer
        # As on the hub, the speed is one update old.
        self.mean_deg_s = (history[-1] - history[-1 - _WINDOW]) * (1000 / PERIOD_MS / _WINDOW)
        history.append(self.turned_deg)
        observer.update(
            self.turned_deg, self._sign * motor.duty_pct * self._torque_per_pct, self.tuning.stall_deg_s
        )
        self.deg_s = deg_s = observer.deg_s
        if controller.is_active:
            torque = controller.update(time_s, deg, self.mean_deg_s, deg_s, controller.is_behind)
            if controller.is_active:
                self.push(torque, controller.wanted_deg_s, controller.wanted_deg_s2, controller.most_torque)
            else:
                self.let_go(controller.then)

    def _make_up_history(self) -> None:
        """No updates run until a program needs them, so it is taken to have been at its present speed."""
        deg_s = self._sign * self._motor.ticks_per_s()
        self._observer, step_deg = Observer(self.model, self.turned_deg, deg_s), deg_s * PERIOD_MS / 1000
        self._history.extend(self.turned_deg - ago * step_deg for ago in range(_LONGEST_WINDOW, -1, -1))
