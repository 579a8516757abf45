"""Which way a post faces, from the sides on which it was seen lit and dark."""

from micropython import const

from lib.geometry import wrap_deg

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

_SIDES = const(36)  # directions from the post, 10° apart
_SIDE_DEG = const(10)
_LIT_CLOSE = const(6)
_MOST_DARK = const(4)
_MOST_FROM_AFAR = const(2)  # from afar, the light may be another post's, and the dark another's shadow
_SPILL_DEG = const(20)  # a real beam may be this much wider than the robot file says
_MISSED_PENALTY = const(18)
_MISSES_KEPT = const(2)  # more would rule out every side


class Sides:
    def __init__(self) -> None:
        self._light = [0] * _SIDES  # above zero: seen lit from that side. Below: seen dark
        self.missed_deg: "list[float]" = []  # sides on which a touch did not press the switch

    def note(self, side_deg: float, lit: bool, close: bool) -> bool:
        """True if that was news."""
        side = round(side_deg / _SIDE_DEG) % _SIDES
        before = self._light[side]
        if lit:  # light is seldom there by mistake, but a signal can be lost
            self._light[side] = max(before, _LIT_CLOSE if close else _MOST_FROM_AFAR)
        elif before > -(_MOST_DARK if close else _MOST_FROM_AFAR):
            self._light[side] = before - 1
        return self._light[side] != before

    def note_miss(self, side_deg: float) -> None:
        self.missed_deg = (self.missed_deg + [side_deg])[-_MISSES_KEPT:]

    def forget_misses(self) -> None:
        self.missed_deg = []

    def forget_light(self) -> None:
        self._light = [min(light, 0) for light in self._light]

    def facing_deg(self, beam_deg: int, switch_deg: int) -> "Generator[None, None, float | None]":
        """By the beam that fits better, narrow or wide. None if there is too little light."""
        narrow, narrow_deg = self._best(beam_deg // _SIDE_DEG, switch_deg // _SIDE_DEG)
        yield None
        wide, wide_deg = self._best((beam_deg + _SPILL_DEG) // _SIDE_DEG, switch_deg // _SIDE_DEG)
        if narrow <= 0 and max(self._light) <= _MOST_FROM_AFAR:
            return None
        return wide_deg if wide > narrow else narrow_deg

    def _best(self, reach: int, switch_reach: int) -> "tuple[int, float]":
        """The most light less dark that a beam of that many sides each way holds, and its facing then."""
        light = self._light
        scores = [sum(light[-reach:]) + sum(light[: reach + 1])] * _SIDES
        for side in range(1, _SIDES):  # a negative index wraps round the ring
            scores[side] = scores[side - 1] + light[side + reach - _SIDES] - light[side - reach - 1]
        for missed_deg in self.missed_deg:
            for side in range(-switch_reach, switch_reach + 1):
                scores[(round(missed_deg / _SIDE_DEG) + side) % _SIDES] -= _MISSED_PENALTY
        best = max(scores)
        first = last = scores.index(best)
        while scores[(first - 1) % _SIDES] == best and last - first < _SIDES:
            first -= 1
        while scores[(last + 1) % _SIDES] == best and last - first < _SIDES:
            last += 1
        return best, wrap_deg((first + last) * _SIDE_DEG / 2)
