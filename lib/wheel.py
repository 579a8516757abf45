"""One wheel: what its motor should be doing, what it really does, and what can be learnt from the two.

A motor's speed follows its duty with a lag. So at any moment the wheel has some way still to coast, which
is its speed times that lag, and a duty moves the place where it would come to rest at once.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Settings

_FASTEST_MM_S = const(5000)  # keeps the sums below within small integers
_FIRM_PCT = const(30)  # at this duty any sound motor moves
_LEAST_PULSE = const(100)  # per mille. Weaker duties do not overcome friction, so they are sent as pulses
_PULSE_STEP = const(30)  # added when pulses move nothing
_PULSE_FADE = const(2)  # taken off after each move, in case it was not friction that held the wheel
_STALL_MARGIN = const(6)  # a free wheel covers more than a sixth of what is expected of it
_LESSON_MS = const(150)  # long enough that a tick more or less teaches nothing false


class Wheel:
    def __init__(self, diameter_mm: float, settings: "Settings"):
        circumference_mm = 3.14159265 * diameter_mm
        self._tick_length = round(circumference_mm / settings.ticks_per_turn * 16000)  # in 1/16 µm
        self.tick_um = self._tick_length >> 4
        self._settings = settings
        self._rated_mm_s = circumference_mm * settings.wheel_speed_deg_s / 360
        # A caught wheel can still rock by two ticks, or by what it covers in 2 ms at full speed.
        self._still_um = max(5 * self.tick_um // 2, round(2 * self._rated_mm_s))
        self._ticks = self._fraction = self.rolled_um = 0
        self.pulse = _LEAST_PULSE
        self._limit_pct = 100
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
        self.duty_pct = self._firm_ms = self._crept_um = self._due_um = self._pulsed_um = 0
        self.stalled = False

    def lose_track(self) -> None:
        """An unknown time will pass before the next `sense`, with the motor braked."""
        self._in_track = False
        self.coast_um = self._model_um = self._surplus_um = 0
        self._lesson_ms = self._expected_um = self._missed_um = self._model_before_um = 0

    def sense(self, ticks: int, dt_ms: int) -> None:
        """Takes the encoder's total. Sets `rolled_um` since the last call, `coast_um` and `stalled`."""
        fine = (ticks - self._ticks) * self._tick_length + self._fraction
        self._ticks = ticks
        self._fraction = fine & 15
        self.rolled_um = rolled_um = fine >> 4
        if not self._in_track:
            self._in_track = True
            return

        # Ticks are too coarse to give a speed. The model gives it, and what the model missed corrects it.
        share = (dt_ms << 8) // (2 * self.lag_ms + dt_ms)
        if share > 128:
            share = 128
        model_um = self._model_um
        driven_um = (self._top * dt_ms >> 4) * self.duty_pct // 100
        expected_um = (model_um + model_um + driven_um) * share >> 8
        self._model_um = model_um = model_um + driven_um - expected_um
        surplus_um = self._surplus_um + rolled_um - expected_um
        self._surplus_um = surplus_um = surplus_um - (surplus_um * share >> 7)
        self.coast_um = model_um + surplus_um

        crept_um = self._crept_um + rolled_um
        if -self._still_um < crept_um < self._still_um:
            self._crept_um = crept_um
            self._feel(expected_um, dt_ms)
        elif self._due_um or self._crept_um:
            self._firm_ms = self._crept_um = self._due_um = self._pulsed_um = 0
            self.stalled = False

        self._expected_um += expected_um
        self._missed_um += rolled_um - expected_um
        self._lesson_ms += dt_ms
        if self._lesson_ms >= _LESSON_MS:
            self._learn()

    def demand(self, speed_mm_s: int, change_mm_s: int, behind_um: int, frame_ms: int, mend_ms: int) -> int:
        """The duty, per mille, that makes this change of speed and makes up the lost way in `mend_ms`."""
        short_um = behind_um + speed_mm_s * self.lag_ms - self.coast_um
        sixteenths = (speed_mm_s + change_mm_s << 4) + (short_um << 4) // mend_ms
        if change_mm_s:
            sixteenths += (change_mm_s * self.lag_ms << 4) // frame_ms
        return sixteenths * 250 // self._top << 2

    def power(self, duty: int, limit_pct: int, worth_a_pulse_pct: int) -> None:
        """Sets `duty_pct` from a duty per mille. A weak one becomes a pulse, or nothing."""
        pulse = self.pulse
        self._limit_pct = limit_pct
        if -pulse < duty < pulse:
            least = pulse * worth_a_pulse_pct // 100
            pulse = min(pulse, 10 * limit_pct)
            duty = pulse if duty > least else -pulse if duty < -least else 0
        self.duty_pct = (duty + 5) // 10

    def _feel(self, expected_um: int, dt_ms: int) -> None:
        """For a wheel that has all but stood still: is it friction, or is it caught?"""
        size_pct = abs(self.duty_pct)
        if size_pct >= _FIRM_PCT or (size_pct and 10 * size_pct >= 9 * self._limit_pct):
            self._firm_ms += dt_ms
            self._due_um += expected_um if self.duty_pct > 0 else -expected_um
            self.stalled = (
                self._firm_ms >= self._settings.stall_ms and self._due_um > _STALL_MARGIN * self._still_um
            )
            return
        self._firm_ms = self._due_um = 0
        self.stalled = False
        self._pulsed_um = 0 if self.rolled_um else self._pulsed_um + expected_um
        if abs(self._pulsed_um) > self._still_um and size_pct:
            self._pulsed_um = 0
            self.pulse = min(self.pulse + _PULSE_STEP, 10 * _FIRM_PCT - 10)

    def _learn(self) -> None:
        """One step of a Kalman filter. A weak motor falls short by a share of its travel, and a sluggish
        one by a share of what it has added to its coasting."""
        travel = self._expected_um
        missed = self._missed_um
        slowed = self._model_before_um - self._model_um
        self._model_before_um = self._model_um
        self._lesson_ms = self._expected_um = self._missed_um = 0
        size = abs(travel)
        # A crawl shows friction, not strength. And a wheel that is far out has met something.
        if size < 2 * self.pulse * self._top // 100 or 3 * abs(missed) > 2 * size:
            return
        of_strength, of_both, of_lag = self._doubt
        to_strength = of_strength * travel + of_both * slowed
        to_lag = of_both * travel + of_lag * slowed
        noise = size / 12 + self._still_um
        weight = 1 / (to_strength * travel + to_lag * slowed + noise * noise)
        self._doubt = (
            of_strength - to_strength * to_strength * weight + 0.00002,  # a battery runs down meanwhile
            of_both - to_strength * to_lag * weight,
            of_lag - to_lag * to_lag * weight + 0.00005,
        )
        weight *= missed
        self._strength = min(max(self._strength * (1 + to_strength * weight), 0.4), 1.4)
        self._sluggishness = min(max(self._sluggishness * (1 + to_lag * weight), 0.5), 2.0)
        self._use_what_is_learnt()

    def _use_what_is_learnt(self) -> None:
        self._top = max(round(16 * min(self._charged_mm_s * self._strength, _FASTEST_MM_S)), 16)
        self.top_mm_s = self._top >> 4  # at full duty; `_top` is the same in sixteenths
        self.lag_ms = round(self._settings.motor_lag_ms * self._sluggishness)
