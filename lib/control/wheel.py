"""A servo for a driven wheel. It tells a load that its model should learn from one that is in its way."""

from micropython import const

from lib.control.learning import Learner
from lib.control.model import PER_PCT, MotorModel
from lib.control.servo import Servo

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Settings

_FASTEST_MM_S = const(4000)  # keeps the model's sums within small integers
_LESSON_MS = const(70)
_SURE = const(48)  # a doubt of a point and a half
_LESSONS_SKIPPED = const(9)  # after one that it was sure of
_SPARE = const(4 * 32)  # the slack has room for this much of that
_DOUBTS = const(3)  # a load may be the model's fault up to this many standard deviations


class Wheel(Servo):
    def __init__(self, diameter_mm: float, settings: "Settings"):
        circumference_mm = 3.14159265 * diameter_mm
        self._tick_length = round(circumference_mm / settings.ticks_per_turn * 16000)  # in 1/16 µm
        self.tick_um = self._tick_length >> 4
        self._skips = 0
        self._slack = settings.contact_load_pct * PER_PCT
        top_mm_s = min(circumference_mm * settings.wheel_speed_deg_s / 360, _FASTEST_MM_S)
        super().__init__(MotorModel(top_mm_s, settings.motor_lag_ms), settings.stall_ms)
        self.learner = Learner(self.model)

    def restart(self, speed: int = 0) -> None:
        super().restart(speed)
        self._blur = self.tick_um * self.model.cost >> 8  # a tick, as the model counts travel
        self.loaded = False  # by something that is in its way
        self._excess = self.loaded_ms = 0  # the sum of the load beyond the slack, and its age
        self._begin_lesson()

    def feel(self, ticks: int, dt_ms: int, age_ms: int, asked_mm_s: int) -> None:
        """Takes the ticks that it has turned since that speed was asked for."""
        load = self.model.update(ticks * self._tick_length >> 4, dt_ms, age_ms)
        self._lost += load
        load = self._excess + (load if asked_mm_s > 0 else -load) - self._slack * dt_ms
        if load > 0 and asked_mm_s:
            self._excess = load
            self.loaded_ms += dt_ms
        elif self._excess:
            self._excess = self.loaded_ms = 0
            self.loaded = False
        self._lesson_ms += dt_ms
        if self._lesson_ms >= _LESSON_MS:
            self._skips -= 1
            if self._excess > self._blur or self._skips < 0:
                self._end_lesson()
            self._begin_lesson()

    def met_ms(self) -> int:
        """How long ago it met its load. A light one is slow to show."""
        return self.loaded_ms + 3 * self.model.lag_ms * self._slack // (
            2 * max(abs(self.model.load), self._slack)
        )

    def _begin_lesson(self) -> None:
        self._lesson_ms = self._lost = 0
        self._first_speed = self.model.speed
        self._first_load = self.model.load

    def _end_lesson(self) -> None:
        model = self.model
        lesson_ms = self._lesson_ms
        speed = self._first_speed + model.speed >> 1
        gain = model.speed - self._first_speed
        doubt = round(self.learner.doubt(speed, gain / lesson_ms))
        noise = self._blur + 2 * abs(speed)  # an encoder is out by a tick, and by a few ms
        self._excess -= max(_DOUBTS * doubt - _SPARE, 0) * lesson_ms
        if self._excess > 0:
            self.loaded = self._excess > 2 * noise + 40 * self._slack
            self._excess = min(self._excess, 4 * noise + 80 * self._slack)  # so that it clears quickly
            return
        self._excess = self.loaded_ms = 0
        self.loaded = False
        if self._skips < 0 or doubt > 2 * _SURE:
            load = (self._lost + model.lag_ms * (model.load - self._first_load)) // lesson_ms
            noise = PER_PCT // 2 + (noise + model.lag_ms * abs(gain) // 5) // lesson_ms
            is_likely = (load if speed > 0 else -load) < 2 * (doubt + noise)
            if is_likely and speed and self._first_speed * model.speed >= 0:  # friction pulled only one way
                self.learner.learn(load, noise)
                self._skips = _LESSONS_SKIPPED if doubt < _SURE else 0
