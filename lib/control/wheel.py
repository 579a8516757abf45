"""One wheel: what its motor should be doing, what it really does, and what can be learnt from the two.

A motor's speed follows its duty with a lag. So at any moment the wheel has some way still to coast, which
is its speed times that lag, and a duty moves the place where it would come to rest at once.

`sense` and `demand` run in every frame. They keep to six variables, since more cost a hub an allocation.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Settings

USUAL_FRAME_MS = const(24)  # until frames are seen to differ
_FASTEST_MM_S = const(5000)  # keeps the sums below within small integers
_MEND_MS = const(30)  # lost way is made up over a frame and this much: encoders and duties both come late
_WORTH_A_PULSE_PCT = const(55)  # of a pulse's travel. Being less far out than this, a pulse would not help
_FIRM_PCT = const(30)  # at this duty any sound motor moves
_LEAST_PULSE = const(100)  # per mille. Weaker duties do not overcome friction, so they are sent as pulses
_PULSE_STEP = const(30)  # added when pulses move nothing
_PULSE_FADE = const(1)  # taken off after each move, in case it was not friction that held the wheel
_STALL_MARGIN = const(6)  # a free wheel covers more than a sixth of what is expected of it
_LESSON_MS = const(150)  # long enough that a tick more or less teaches nothing false
_KNOWN = 0.001  # once its strength is known to 3 % ...
_LESSONS_SKIPPED = const(5)  # ... it skips this many lessons for each that it takes


class Wheel:
    def __init__(self, diameter_mm: float, settings: "Settings"):
        circumference_mm = 3.14159265 * diameter_mm
        self._tick_length = round(circumference_mm / settings.ticks_per_turn * 16000)  # in 1/16 µm
        self._tick_um = self._tick_length >> 4
        self._settings = settings
        self.stall_ms = settings.stall_ms
        self._rated_mm_s = circumference_mm * settings.wheel_speed_deg_s / 360
        # A caught wheel can still rock by two ticks, or by what it covers in 2 ms at full speed.
        self._still_um = max(5 * self._tick_um // 2, round(2 * self._rated_mm_s))
        self._ticks = self._fraction = 0
        self.pulse = _LEAST_PULSE
        self.limit_pct = 100
        self._frame_ms = USUAL_FRAME_MS
        self._dt_ms = self._skips = 0
        self.stalled = False
        self._strength = self._sluggishness = 1.0  # its true speed and lag, against the robot file's
        self._doubt = (0.04, 0.0, 0.09)  # their variances, with the covariance between
        self.set_battery(settings.nominal_mv)
        self.rest()
        self.lose_track()

    def set_battery(self, battery_mv: int) -> None:
        self._charged_mm_s = self._rated_mm_s * battery_mv / self._settings.nominal_mv
        self._use_what_is_learnt()

    def rest(self) -> None:
        if self.stalled:
            self.pulse = _LEAST_PULSE
        elif self.pulse > _LEAST_PULSE:
            self.pulse -= _PULSE_FADE
        self.duty_pct = 0
        self._feel_free()

    def lose_track(self) -> None:
        """An unknown time will pass before the next `sense`, with the motor braked."""
        self._dt_ms = -1
        self.coast_um = self._model_um = self._surplus_um = 0
        self._begin_lesson()

    def set_frame(self, frame_ms: int) -> None:
        """How long each duty is likely to last. This works out all that `demand` need not."""
        self._frame_ms = frame_ms
        mend_ms = frame_ms + _MEND_MS
        self._lead_ms = self.lag_ms + mend_ms
        self._change_ms = mend_ms + self.lag_ms * mend_ms // frame_ms
        self._way_per_duty = self._top * mend_ms // 1000 or 1  # in 1/16 µm, for each thousandth
        self._worth_a_pulse_pct = _WORTH_A_PULSE_PCT * frame_ms // mend_ms

    def sense(self, ticks: int, dt_ms: int) -> int:
        """Takes the encoder's total, sets `coast_um` and `stalled`, and returns the µm rolled."""
        rolled_um = (ticks - self._ticks) * self._tick_length + self._fraction
        self._ticks = ticks
        self._fraction = rolled_um & 15
        rolled_um >>= 4
        if dt_ms != self._dt_ms and not self._set_step(dt_ms):
            return rolled_um

        # Ticks are too coarse to give a speed. The model gives it, and what the model missed corrects it.
        coast_um = self._model_um + (self._step_per_pct * self.duty_pct >> 4)
        expected_um = (self._model_um + coast_um) * self._share >> 8
        self._model_um = coast_um - expected_um
        self._surplus_um = (self._surplus_um + rolled_um - expected_um) * self._kept >> 7
        self.coast_um = coast_um - expected_um + self._surplus_um

        if self._creeping or -self._still_um < rolled_um < self._still_um:
            self._feel(rolled_um, expected_um, dt_ms)
        self._expected_um += expected_um
        self._lesson_ms -= dt_ms
        if self._lesson_ms <= 0:
            if self._skips:
                self._skips -= 1
            elif self._learn():
                self._use_what_is_learnt()
                self._skips = _LESSONS_SKIPPED if self._doubt[0] < _KNOWN else 0
            self._begin_lesson()
        return rolled_um

    def demand(self, speed_mm_s: int, change_mm_s: int, behind_um: int) -> int:
        """The duty, per mille, that holds that speed, makes that change to it, and makes up the lost way."""
        way_um = speed_mm_s * self._lead_ms + change_mm_s * self._change_ms + behind_um - self.coast_um
        return (way_um << 4) // self._way_per_duty

    def power(self, duty: int) -> None:
        """Sets `duty_pct` from a duty per mille. A weak one becomes a pulse, or nothing."""
        pulse = self.pulse
        if -pulse < duty < pulse:
            least = pulse * self._worth_a_pulse_pct // 100
            if pulse > 10 * self.limit_pct:
                pulse = 10 * self.limit_pct
            duty = pulse if duty > least else -pulse if duty < -least else 0
        self.duty_pct = (duty + 5) // 10

    def finest_um(self) -> int:
        """How near to a goal it can be brought: it moves by pulses, and is seen by ticks."""
        pulse_um = self.pulse * self._top // 1600 * self._frame_ms // 10
        return max(pulse_um * 2 // 3, self._tick_um * 5 // 4, self._frame_ms)

    def note_friction(self, duty_pct: int) -> None:
        """This duty has been seen to start it."""
        self.pulse = max(10 * duty_pct, _LEAST_PULSE)

    def _set_step(self, dt_ms: int) -> bool:
        """Works out the model for steps of this length. False for the first step after losing track."""
        in_track = self._dt_ms >= 0
        self._dt_ms = dt_ms
        self._step_per_pct = self._top * dt_ms // 100  # in 1/16 µm
        share = (dt_ms << 8) // (2 * self.lag_ms + dt_ms)  # of the coasting that one step does, in 128ths
        self._share = share if share < 128 else 128
        self._kept = 128 - self._share
        if not in_track:
            self._begin_lesson()
        return in_track

    def _feel_free(self) -> None:
        self._firm_ms = self._crept_um = self._due_um = self._pulsed_um = 0
        self._creeping = self.stalled = False

    def _feel(self, rolled_um: int, expected_um: int, dt_ms: int) -> None:
        """For a wheel that has all but stood still: is it friction, or is it caught?"""
        self._crept_um += rolled_um
        if not (self.duty_pct or self._creeping):
            self._crept_um = 0
            return
        if not -self._still_um < self._crept_um < self._still_um:
            self._feel_free()
            return
        self._creeping = True
        size_pct = abs(self.duty_pct)
        if size_pct >= _FIRM_PCT or (size_pct and 10 * size_pct >= 9 * self.limit_pct):
            self._firm_ms += dt_ms
            self._due_um += expected_um if self.duty_pct > 0 else -expected_um
            self.stalled = self._firm_ms >= self.stall_ms and self._due_um > _STALL_MARGIN * self._still_um
            return
        self._firm_ms = self._due_um = 0
        self.stalled = False
        self._pulsed_um = 0 if rolled_um else self._pulsed_um + expected_um
        if abs(self._pulsed_um) > self._still_um and size_pct:
            self._pulsed_um = 0
            self.pulse = max(min(self.pulse + _PULSE_STEP, 10 * _FIRM_PCT - 10), self.pulse)

    def _begin_lesson(self) -> None:
        self._lesson_ms = _LESSON_MS
        self._expected_um = 0
        self._ticks_before = self._ticks
        self._model_before_um = self._model_um

    def _learn(self) -> bool:
        """One step of a Kalman filter. False if the lesson had nothing to teach.

        A weak motor falls short by a share of its travel, and a sluggish one by a share of the coasting
        that it has gained.
        """
        travel = self._expected_um
        missed = ((self._ticks - self._ticks_before) * self._tick_length >> 4) - travel
        slowed = self._model_before_um - self._model_um
        size = abs(travel)
        # A crawl shows friction, not strength. And a wheel that is far out has met something.
        if size < 2 * self.pulse * self._top // 100 or 3 * abs(missed) > 2 * size:
            return False
        of_strength, of_both, of_lag = self._doubt
        to_strength = of_strength * travel + of_both * slowed
        to_lag = of_both * travel + of_lag * slowed
        noise = size / 12 + self._still_um
        weight = 1 / (to_strength * travel + to_lag * slowed + noise * noise)
        self._doubt = (
            of_strength - to_strength * to_strength * weight + 0.00005,  # a battery runs down meanwhile
            of_both - to_strength * to_lag * weight,
            of_lag - to_lag * to_lag * weight + 0.00005,
        )
        weight *= missed
        self._strength = min(max(self._strength * (1 + to_strength * weight), 0.4), 1.4)
        self._sluggishness = min(max(self._sluggishness * (1 + to_lag * weight), 0.5), 2.0)
        return True

    def _use_what_is_learnt(self) -> None:
        self._top = max(round(16 * min(self._charged_mm_s * self._strength, _FASTEST_MM_S)), 16)
        self.top_mm_s = self._top >> 4  # at full duty; `_top` is the same in sixteenths
        self.lag_ms = round(self._settings.motor_lag_ms * self._sluggishness)
        self.set_frame(self._frame_ms)
        self._dt_ms = min(self._dt_ms, 0)  # so that the model is worked out anew
