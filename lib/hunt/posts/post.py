"""What is known of one post: its place, its number and which way it faces."""

from micropython import const

from lib.geometry import wrap_deg

_SIDES = const(36)  # directions from the post, 10° apart
_SIDE_DEG = const(10)
_LIT_CLOSE = const(6)
_MOST_DARK = const(4)
_MOST_FROM_AFAR = const(2)  # from afar, the light may be another post's, and the dark another's shadow
_MISSED_PENALTY = const(18)
_CLOSE_VOTE = const(3)
_MOST_VOTES = const(30)
_MOST_VOTES_FROM_AFAR = const(5)


class Post:
    def __init__(self, x_mm: float, y_mm: float):
        self.id = 0
        self.x_mm = x_mm
        self.y_mm = y_mm
        self.spread_mm = 0.0
        self.moved = False  # the spread needs working out again
        self.trust = 0  # rises with each echo, and falls with each silence where there should be one
        self.heard_ms = 0  # the last echo
        self.swept = False  # the sonar has crossed it from close by. Until then, its place is a rough guess
        self.checked = False  # on this visit, an edge of its echo has come where the map expected it
        self.swept_ms = -10000  # when the robot last stopped to sweep it
        self.vain_sweeps = 0
        self.dropped = False  # taken off the map as a ghost

        self.number = 0
        self.votes = 0
        self._tally: "dict[int, int]" = {}
        self.doubted = False  # its number is being read again, on a whole lap
        self.facing_deg: "float | None" = None
        self.taken = False
        self.lit_ms = -1000  # when it was last seen lit, from close by
        self.knocked = False  # the robot may have run into it
        self.unread = 0  # times that it was lit, but gave no number
        self.dark_since_ms: "int | None" = None  # the start of the last lap on which it was dark all round
        self.setbacks = 0  # visits that led nowhere
        self.missed_deg: "list[float]" = []  # sides on which a touch did not press the switch
        self._light = [0] * _SIDES  # above zero: seen lit from that side. Below: seen dark
        self.changed = False  # the facing needs working out again

    def number_is_sure(self) -> bool:
        """It was read from close by, where no other post's light gets past this one."""
        return self.votes > _MOST_VOTES_FROM_AFAR

    def vote(self, number: int, close: bool) -> None:
        """The number is the one seen most, and `votes` is its lead over the others."""
        tally = self._tally.get(number, 0)
        if tally < (_MOST_VOTES if close else _MOST_VOTES_FROM_AFAR):
            self._tally[number] = tally = tally + (_CLOSE_VOTE if close else 1)
        if number != self.number and tally > self._tally.get(self.number, 0):
            if self.number:
                self.forget_light()
            self.number = number
        self.votes = max(0, 2 * self._tally[self.number] - sum(self._tally.values()))

    def forget_number(self) -> None:
        self.number = self.votes = 0
        self._tally = {}
        self.forget_light()

    def forget_light(self) -> None:
        self.facing_deg = None
        self._light = [light if light < 0 else 0 for light in self._light]

    def note_light(self, side_deg: float, lit: bool, close: bool) -> None:
        side = round(side_deg / _SIDE_DEG) % _SIDES
        light = self._light[side]
        new = light
        if lit:  # light is never there by mistake, but a signal can be lost
            new = max(light, _LIT_CLOSE if close else _MOST_FROM_AFAR)
        elif light > -(_MOST_DARK if close else _MOST_FROM_AFAR):
            new = light - 1
        if new != light:
            self._light[side] = new
            self.changed = self.changed or lit or self.facing_deg is not None

    def note_miss(self, side_deg: float) -> None:
        self.missed_deg = self.missed_deg[-1:] + [side_deg]
        self.changed = True

    def score_facings(self, beam_deg: int) -> "list[int]":
        """A log-likelihood for each facing: the evidence within the beam that the post would then have."""
        reach = beam_deg // _SIDE_DEG
        ring = self._light[-reach:] + self._light + self._light[:reach]
        score = sum(ring[: 2 * reach])
        scores = []
        for entering, leaving in zip(ring[2 * reach :], ring):
            score += entering
            scores.append(score)
            score -= leaving
        return scores

    def choose_facing(self, scores: "list[int]", switch_deg: int) -> None:
        """The middle of the best run of facings, or None if none has more light than dark."""
        lit = max(self._light) > _MOST_FROM_AFAR or max(scores) > 0
        for missed_deg in self.missed_deg:
            middle = round(missed_deg / _SIDE_DEG)
            for side in range(middle - switch_deg // _SIDE_DEG, middle + switch_deg // _SIDE_DEG + 1):
                scores[side % _SIDES] -= _MISSED_PENALTY
        if not lit:
            self.facing_deg = None
            return
        best = max(scores)
        first = last = scores.index(best)
        while scores[(first - 1) % _SIDES] == best and last - first < _SIDES:
            first -= 1
        while scores[(last + 1) % _SIDES] == best and last - first < _SIDES:
            last += 1
        self.facing_deg = wrap_deg((first + last) * _SIDE_DEG / 2)

    def move_to(self, other: "Post") -> None:
        """Turns out to be the post that was mapped a second time as `other`."""
        self.x_mm, self.y_mm, self.spread_mm = other.x_mm, other.y_mm, other.spread_mm
        self.trust, self.heard_ms, self.swept = other.trust, other.heard_ms, other.swept
        self.checked = other.checked
