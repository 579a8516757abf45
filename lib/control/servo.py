"""Finds the duty that gives a motor the speed that is asked for. All that it knows, its model tells it."""

from micropython import const

from lib.control.model import PER_PCT

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.control.model import MotorModel

_ROCKING = const(4 * 3200)  # a caught motor can still turn as far as in 4 ms at full speed


class Servo:
    def __init__(self, model: "MotorModel", stall_ms: int):
        self.model = model
        self.stall_ms = stall_ms
        self.restart()

    def restart(self, speed: int = 0) -> None:
        """Of a motor that has not been under its control."""
        self.model.restart(speed)
        self.asked = self.duty_pct = self._straining_ms = self._crept = 0
        self.stalled = False  # it has stood still for `stall_ms`, at all the power that it may use

    def demand(self, speed: int, frame_ms: int) -> int:
        """The duty, in the model's units, that brings it to that speed in one frame."""
        model = self.model
        duty = (speed * model.cost >> 8) - model.speed
        duty = model.speed + (duty >> 1) + duty * model.lag_ms // frame_ms
        self.asked = speed
        if speed > 0 or (not speed and duty < -model.friction):
            return model.load + duty + model.friction
        if speed < 0 or duty > model.friction:
            return model.load + duty - model.friction
        return model.load  # friction will stop it

    def power(self, duty: int, limit_pct: int, dt_ms: int) -> None:
        """Sets `duty_pct`, within the limit."""
        duty = duty + (PER_PCT >> 1) >> 5
        if -limit_pct < duty < limit_pct:
            if self._straining_ms:
                self._straining_ms = self._crept = 0
                self.stalled = False
        else:
            duty = limit_pct if duty > 0 else -limit_pct
            self._straining_ms += dt_ms
            self._crept += self.model.travel
            if not -_ROCKING < self._crept < _ROCKING:
                self._straining_ms = self._crept = 0
            self.stalled = self._straining_ms > self.stall_ms + self.model.lag_ms
        self.duty_pct = duty
        self.model.duty = duty << 5
