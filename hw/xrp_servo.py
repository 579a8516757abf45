"""The hobby servo of the XRP's kit. It stands in for a `Shaft`, as far as a motor with no encoder can."""

from machine import PWM, Pin
from micropython import const

_PULSE_HZ = const(50)
_LEAST_NS = const(500000)
_NS_PER_DEG = const(10000)
_TRAVEL_DEG = const(200)
_SURE_DEG_S = const(300)  # assumed: even under load, it keeps up with this
_SETTLE_MS = const(100)


class HobbyServo:
    """Its angle runs from 0 to 200, or on a reversed arm from 0 to -200, counted from the other end."""

    def __init__(self, port: str, is_reversed: bool):
        self._pwm = PWM(Pin(port), freq=_PULSE_HZ, duty_ns=0)
        self._port = port
        self._offset_deg = _TRAVEL_DEG if is_reversed else 0
        self._speed_deg_s = 0.0
        self._settle_ms = 0
        self._is_placed = False  # until its first pulse, it may stand anywhere
        self.angle_deg = 0.0  # as last sent
        self.goal_deg: "float | None" = None
        self.outcome = "done"

    def go_to(self, goal_deg: float, speed_deg_s: float, power_pct: int) -> None:
        if not -0.5 <= goal_deg + self._offset_deg <= _TRAVEL_DEG + 0.5:
            raise ValueError("the servo on " + self._port + " turns only from 0 to 200 degrees")
        if goal_deg != self.goal_deg:
            self._settle_ms = max(self._settle_ms, _SETTLE_MS)
            self.outcome = ""
        if not self._is_placed:
            self._is_placed = True
            self._settle_ms += 1000 * _TRAVEL_DEG // _SURE_DEG_S
            self.angle_deg = goal_deg
        self.goal_deg = goal_deg
        self._speed_deg_s = min(speed_deg_s, _SURE_DEG_S)

    def spin(self, *_: object) -> None:
        raise ValueError("the servo on " + self._port + " can only turn to an angle: use run_to or run_by")

    push = spin

    def stop(self) -> None:
        """With no pulses it goes limp. The timer's interrupt may call this."""
        self._pwm.duty_ns(0)
        self.goal_deg = None
        self.outcome = self.outcome or "stopped"

    def step(self, dt_ms: int) -> None:
        if self.goal_deg is None:
            return
        short_deg = self.goal_deg - self.angle_deg
        most_deg = self._speed_deg_s * dt_ms / 1000
        if abs(short_deg) > most_deg:
            self.angle_deg += most_deg if short_deg > 0 else -most_deg
        elif self._settle_ms > 0:
            self.angle_deg = self.goal_deg
            self._settle_ms -= dt_ms
        else:
            self.outcome = "done"
        sent_deg = min(max(self.angle_deg + self._offset_deg, 0), _TRAVEL_DEG)
        self._pwm.duty_ns(_LEAST_NS + round(sent_deg * _NS_PER_DEG))
