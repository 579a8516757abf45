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
_WARY_LESSONS = const(6)
_TURNING_LESSONS = const(2)
_DOUBTS = const(3)  # a load may be the model's fault up to this many standard deviations ...
_SPARE = const(128)  # ... and the slack has room for this much of that


class Wheel(Servo):
    model: "LearningModel"

    def __init__(self, model: "LearningModel", tick_um: int, settings: "Settings"):
        self.tick_um = tick_um
        self._slack = settings.contact_load_pct * PER_PCT
        self._least_proof = 30 * self._slack
        self._leap = -4 * self._least_proof
        self._skips = 0
        self._wary = 0  # lessons still to pass freely since it met something; negative if that was behind it
        super().__init__(model, settings.stall_ms)

    def restart(self, speed: int = 0) -> None:
        super().restart(speed)
        self._excess = self._excess_ms = (
            0  # the travel that it has lost to a load beyond the slack, and since when
        )
        self._proof = 0  # an excess that a lesson has found past doubt
        self.excuse(self.model.lag_ms)  # that speed is only a guess
        self._lesson_ms = self._duty_sum = self._late_duty = self._travel = 0
        self._steady_speed = self._last_duty = self._last_speed = 0  # of the lesson before
        self._last_asked = self._turning_lessons = 0
        self._last_ms = _LESSON_MS

    def excuse(self, late_ms: int) -> None:
        """The model may be out by so much time, which will soon look like a load."""
        self._excused = abs(self.model.duty - self.model.speed) * late_ms

    def feel(self, ticks: int, dt_ms: int, age_ms: int) -> int:
        """Takes the ticks since its last duty. Returns how long ago it met something, or 0 if it is free."""
        if self.asked * self._last_asked < 0:  # friction turns round, and no lesson can tell just when
            self._turning_lessons = _TURNING_LESSONS
        self._last_asked = self.asked
        lost = self.model.update(ticks * self.tick_um, dt_ms, age_ms)
        self._duty_sum += self.model.duty * dt_ms
        self._late_duty += ((dt_ms >> 1) + self._lesson_ms) * dt_ms * self.model.duty  # weighted by its time
        self._travel += self.model.travel
        lost = self._excess + (lost if self.asked > 0 else -lost) - self._slack * dt_ms
        if lost > 0 and self.asked:
            self._excess = lost
            self._excess_ms += dt_ms
        elif lost < self._leap - abs(self.model.load) * dt_ms:
            # A reading that was newer than its time said. The next will seem to lose it.
            self._excused = -2 * lost
            self._excess = self._excess_ms = self._proof = 0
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
            self._excused >>= 1
            if self._excess > self._least_proof or self._skips < 0:
                self._judge()
            self._turning_lessons -= 1
            self._last_duty = self._late_duty // self._lesson_ms
            self._last_ms = self._lesson_ms
            self._last_speed = self._travel // self._lesson_ms
            self._lesson_ms = self._duty_sum = self._late_duty = self._travel = 0
        if is_met:  # the lighter a load, the longer it takes to show
            self._wary, self._skips = _WARY_LESSONS if self.asked > 0 else -_WARY_LESSONS, 0
            lost = max(abs(self.model.load), self._slack)
            return self._excess_ms + 3 * self.model.lag_ms * self._slack // (2 * lost) + 1
        return 0

    def _judge(self) -> None:
        """By this lesson and the last: their mean duty and speed, and the speed gained between them.

        Duty adds most to that gain where the two meet, so its mean is weighted toward there.
        """
        model = self.model
        lesson_ms = self._lesson_ms
        gain = self._travel // lesson_ms - self._last_speed
        speed = self._last_speed + (gain >> 1)
        way = 1 if speed > 0 else -1
        pull = way if self._last_speed else way / 2  # of friction. There was none before it set off
        lesson_ms = lesson_ms + self._last_ms >> 1
        noise = (self.tick_um * model.cost >> 8) + 2 * abs(speed)  # an encoder is out by a tick, and a few ms
        # A change of speed within that noise would teach it that speed costs nothing.
        if abs(speed - self._steady_speed) * lesson_ms > noise:
            self._steady_speed = speed
        is_gaining = abs(gain) * lesson_ms > 2 * noise  # it is the difference of two noisy speeds
        doubt = model.doubt(self._steady_speed, pull, gain / lesson_ms if is_gaining else 0)
        if way * self._wary > 0:  # it may well be pushing on
            doubt = min(doubt, _SURE)
        self._excess -= max(_DOUBTS * doubt - _SPARE, 0) * lesson_ms + self._excused
        if self._excess > 0:
            proof = 2 * noise + self._least_proof
            self._proof = proof if self._excess > proof else 0
            self._excess = min(self._excess, 2 * proof)  # so that it clears quickly
            return
        self._excess, self._proof = 1, 0  # its age is kept, unless the lesson explains it
        # It must have rolled through both lessons, or just set off. A wheel that is nudged to and fro stands
        # for most of the time, and would teach it too little friction.
        slower = 2 * abs(speed) - abs(gain) if self._last_duty else 6 * abs(speed)
        is_one_way = slower * lesson_ms > 3 * noise and self._turning_lessons <= 0
        if is_one_way and self._wary:
            self._wary = self._wary - way if way * self._wary > 0 else 0
        elif is_one_way and self._excused < noise and (doubt > 2 * _SURE or self._excess_ms < 40):
            load = (self._last_duty + self._duty_sum - self._late_duty // self._lesson_ms) / lesson_ms
            load -= speed + pull * model.friction + model.lag_ms * gain / lesson_ms
            noise = PER_PCT // 2 + (noise * 3 // 4 + model.lag_ms * abs(gain) // 4) // lesson_ms
            # It learns no load that is unlikely, or that may be what is slowing it down.
            if way * load < 2 * (noise if way * gain < -2 * noise else noise + doubt):
                self._travel = round(self._travel * model.learn(load, noise))
                self._excess_ms = 0
                self._skips = _LESSONS_SKIPPED if doubt < _SURE else 0
