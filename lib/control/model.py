"""Estimates how fast a motor turns, and what load it bears, from its duty and its encoder.

Friction and load each take their part of the duty. The speed tends to what is left, with a lag. So a speed
is kept here as the duty that it takes, and a travel as that times the ms. All is in small integers.

Outside, travel is in µm and speed in mm/s. For an arm, read thousandths of a degree and °/s.
"""

from micropython import const

PER_PCT = const(32)  # units of duty
_USUAL_FRICTION_PCT = const(10)  # LEGO's motors take 8 to 14
_TRUST_MS = const(70)  # the encoder overrules the model over this time. Any sooner, and ticks would shake it


class MotorModel:
    def __init__(self, top_speed: float, lag_ms: int):
        self.lag_ms = lag_ms
        self.friction = PER_PCT * _USUAL_FRICTION_PCT
        self.cost = round(256 * PER_PCT * (100 - _USUAL_FRICTION_PCT) / top_speed)  # the duty for 256 mm/s
        self.restart(0)

    def restart(self, speed: int) -> None:
        self.speed = speed * self.cost >> 8
        self.duty = 0  # in force until the next update
        self.load = 0
        self.travel = 0  # by the encoder, in the last step
        self._unseen = 0  # travel since the encoder was read

    def update(self, rolled_um: int, dt_ms: int, age_ms: int = 0) -> int:
        """Moves on to now, by a reading that is `age_ms` old. Returns the travel that load has cost it."""
        share = (dt_ms << 8) // (self.lag_ms + (dt_ms >> 1))  # of a change of speed that it makes, in 256ths
        if share > 256:
            share = 256
        speed = self.speed + ((self.duty - self.load - self.speed) * share >> 8)
        share = self.friction * share >> 8
        speed = speed - share if speed > share else speed + share if speed < -share else 0

        self.travel = (rolled_um * self.cost >> 8) - self._unseen
        self._unseen = speed * age_ms
        self.travel += self._unseen
        missed = ((self.speed + speed) * dt_ms >> 1) - self.travel
        share = missed // (dt_ms + _TRUST_MS)
        self.speed = speed - share
        missed += self.load * dt_ms
        self.load += share
        return missed
