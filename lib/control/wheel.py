"""A servo for a driven wheel. It tells a load that its model should learn from one that is in its way."""

from micropython import const

from lib.control.model import PER_PCT
from lib.control.servo import Servo

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.control.learning import LearningModel
    from lib.hints import Settings

_LESSON_MS = const(70)
_SURE = const(48)  # of a load, to a point and a half
_LESSONS_SKIPPED = const(12)  # after one that it was sure of
_DOUBTS = const(3)  # a load may be the model's fault up to this many standard deviations ...
_SPARE = const(128)  # ... and the slack has room for this much of that


class Wheel(Servo):
    model: "LearningModel"

    def __init__(self, model: "LearningModel", tick_um: int, settings: "Settings"):
        self.tick_um = tick_um
        self._slack = settings.contact_load_pct * PER_PCT
        self._least_proof = 30 * self._slack
        self._skips = 0
        super().__init__(model, settings.stall_ms)

    def restart(self, speed: int = 0) -> None:
        super().restart(speed)
        self._excess = self._excess_ms = (
            0  # the travel that it has lost to a load beyond the slack, and since when
        )
        self._proof = 0  # an excess that a lesson has found past doubt
        self.excuse(self.model.lag_ms // 2)  # that speed is only a guess
        self._begin_lesson()

    def excuse(self, late_ms: int) -> None:
        """The model may be out by so much time, which will soon look like a load."""
        self._excused = abs(self.model.duty - self.model.speed) * late_ms

    def feel(self, ticks: int, dt_ms: int, age_ms: int) -> int:
        """Takes the ticks since its last duty. Returns how long ago it met something, or 0 if it is free."""
        lost = self.model.update(ticks * self.tick_um, dt_ms, age_ms)
        self._lost += lost
        lost = self._excess + (lost if self.asked > 0 else -lost) - self._slack * dt_ms
        if lost > 0 and self.asked:
            self._excess = lost
            self._excess_ms += dt_ms
        elif self._excess:
            self._excess = self._excess_ms = self._proof = 0
        self._lesson_ms += dt_ms
        # The proof must outlast a frame, in which a late reading is made up. And a wheel that stands quite
        # still is given time: it may be a cable, which an EV3 is slow to miss.
        is_met = self.stalled or (
            self._proof and lost > self._proof and (ticks or self._excess_ms > self.stall_ms)
        )
        if self._lesson_ms >= _LESSON_MS:
            self._skips -= 1
            if self._excess > self._least_proof or self._skips < 0:
                self._end_lesson()
            self._begin_lesson()
        if is_met:  # the lighter a load, the longer it takes to show
            lost = max(abs(self.model.load), self._slack)
            return self._excess_ms + 3 * self.model.lag_ms * self._slack // (2 * lost) + 1
        return 0

    def _begin_lesson(self) -> None:
        self._lesson_ms = self._lost = 0
        self._first_speed = self.model.speed
        self._first_load = self.model.load
        self._excused >>= 1

    def _end_lesson(self) -> None:
        model = self.model
        lesson_ms = self._lesson_ms
        speed = self._first_speed + model.speed >> 1
        gain = model.speed - self._first_speed
        doubt = model.doubt(speed, gain / lesson_ms)
        noise = (self.tick_um * model.cost >> 8) + 2 * abs(
            speed
        )  # an encoder is out by a tick, and by a few ms
        self._excess -= max(_DOUBTS * doubt - _SPARE, 0) * lesson_ms + self._excused
        if self._excess > 0:
            proof = 2 * noise + self._least_proof
            self._proof = proof if self._excess > proof else 0
            self._excess = min(self._excess, 2 * proof)  # so that it clears quickly
            return
        self._excess, self._proof = 1, 0  # its age is kept, unless the lesson explains it
        if (self._skips < 0 or doubt > 2 * _SURE) and self._excused < noise:
            load = (self._lost + model.lag_ms * (model.load - self._first_load)) // lesson_ms
            noise = PER_PCT // 2 + (noise + model.lag_ms * abs(gain) // 5) // lesson_ms
            way = 1 if speed > 0 else -1
            # It learns no load that is unlikely, or that may be what is slowing it down.
            is_likely = way * load < 2 * (noise if way * gain < -2 * noise else noise + doubt)
            if is_likely and speed and self._first_speed * model.speed >= 0:  # friction pulled only one way
                model.learn(load, noise)
                self._excess_ms = 0
                self._skips = _LESSONS_SKIPPED if doubt < _SURE else 0
