"""Turns one IR receiver's on and off into a post's number. `sample` runs in the tick, on integers alone."""

from micropython import const

_WINDOW_MS = const(195)  # a 4 ms tick is then 2 % of the span: enough to tell 30 Hz from 35
_JITTER_MS = const(7)  # a period further than this from the others starts the count again
_RATE_TOLERANCE_PCT = const(6)
_LEAST_ON_PCT = const(38)
_MOST_ON_PCT = const(60)  # one post is on half the time; two at once, two thirds or more


class BlinkMeter:
    def __init__(self, rates_hz: "list[int]"):
        self._rates_hz = rates_hz
        self._longest_gap_ms = 500 // min(rates_hz) + 20  # the slowest post's dark half, and a late tick
        self._was_on = False
        self._on_ms = self._start_ms = self._edge_ms = 0
        self._periods = self._samples = self._samples_on = 0
        self.lit = False  # light was seen within one blink
        self._centihz = 0  # 0 until the blinking has been steady for a whole window

    def sample(self, on: int, now_ms: int) -> None:
        if not on:
            self._was_on = False
            if self.lit and now_ms - self._on_ms > self._longest_gap_ms:
                self.lit = False
                self._centihz = 0
            self._samples += self.lit
            return
        if not self._was_on:
            self._was_on = True
            periods = self._periods
            drift_ms = (
                (now_ms - self._edge_ms) * periods - (self._edge_ms - self._start_ms) if self.lit else 0
            )
            is_steady = self.lit and -_JITTER_MS * periods <= drift_ms <= _JITTER_MS * periods
            self._edge_ms = now_ms
            if is_steady and (periods == 0 or now_ms - self._start_ms < _WINDOW_MS):
                self._periods = periods + 1
            else:  # the window is over, or spoilt
                is_one_post = (
                    is_steady and _LEAST_ON_PCT <= 100 * self._samples_on // self._samples <= _MOST_ON_PCT
                )
                self._centihz = 100000 * (periods + 1) // (now_ms - self._start_ms) if is_one_post else 0
                self._start_ms = now_ms
                self._periods = self._samples = self._samples_on = 0
        elif now_ms - self._edge_ms > 2 * self._longest_gap_ms:  # the light has turned steady
            self._centihz = self._periods = self._samples = self._samples_on = 0
            self._start_ms = self._edge_ms = now_ms
        self._on_ms = now_ms
        self._samples_on += 1
        self._samples += 1
        self.lit = True

    def number(self) -> int:
        """0 unless it blinks steadily, at a post's rate."""
        centihz = self._centihz
        for number, rate_hz in enumerate(self._rates_hz if centihz else (), 1):
            if abs(centihz - 100 * rate_hz) <= rate_hz * _RATE_TOLERANCE_PCT:
                return number
        return 0
