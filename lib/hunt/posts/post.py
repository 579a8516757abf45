"""What is known of one post: its place, its light, and how the visits to it went. Only it writes these."""

from micropython import const

from lib.hunt.posts.facing import Sides
from lib.hunt.posts.number import Ballot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work

SURE_MM = const(55)  # with a place surer than this, a post can be passed closely
_NEW_TRUST = const(6)
_MOST_TRUST = const(16)
_ECHO_TRUST = const(2)
_SILENCE_TRUST = const(4)
_LONG_AGO_MS = const(-100000)


class Post:
    def __init__(self, post_id: int, x_mm: float, y_mm: float, spread_mm: float, now_ms: int):
        self.id = post_id
        self.x_mm = x_mm
        self.y_mm = y_mm
        self.spread_mm = spread_mm  # how unsure its place is, as seen from the robot
        self.located = (
            False  # measured from close by. Until then its place is a guess, and moves nothing else
        )
        self._is_fixed = False
        self.trust = _NEW_TRUST  # rises with each echo, and falls with each silence where there should be one
        self.heard_ms = now_ms
        self.dropped = False  # taken off the map

        self.number = 0
        self.facing_deg: "float | None" = None
        self.ballot = Ballot()
        self.sides = Sides()
        self.facing_is_stale = False
        self.doubted = False  # its number is being read again, on a whole lap
        self.lit_ms = _LONG_AGO_MS  # when it was last seen lit, from close by
        self.dark_since_ms: "int | None" = None  # the start of the last lap on which it was dark all round

        self.taken = False
        self.knocked = False  # the robot may have run into it
        self.unread = 0  # times that it was lit, but gave no number
        self.setbacks = 0  # visits that led nowhere

    # Its place.

    def move_to(self, x_mm: float, y_mm: float) -> None:
        self.x_mm = x_mm
        self.y_mm = y_mm

    def set_spread(self, spread_mm: float) -> None:
        self.spread_mm = spread_mm
        self._is_fixed = self._is_fixed and spread_mm <= SURE_MM

    def mark_located(self) -> None:
        self.located = True

    def note_fix(self) -> None:
        """An edge of its echo has just shown its bearing. Ranges alone make a filter too sure sideways."""
        self._is_fixed = self.spread_mm <= SURE_MM

    def place_is_sure(self) -> bool:
        return self._is_fixed

    def note_echo(self, now_ms: int) -> None:
        self.trust = min(self.trust + _ECHO_TRUST, _MOST_TRUST)
        self.heard_ms = now_ms

    def note_silence(self) -> None:
        self.trust -= _SILENCE_TRUST

    def drop(self) -> None:
        self.dropped = True

    # Its light.

    def vote(self, number: int, close: bool) -> None:
        self.ballot.vote(number, close)
        if self.number and self.number != self.ballot.number:
            self.forget_light()
        self.number = self.ballot.number

    def number_is_sure(self) -> bool:
        return self.ballot.is_sure()

    def is_read(self) -> bool:
        """Well enough to go and press it, or to leave it: a press checks the number once more."""
        return self.ballot.lead > 1 and self.facing_deg is not None

    def forget_number(self) -> None:
        self.number = 0
        self.ballot = Ballot()
        self.forget_light()

    def doubt_number(self) -> None:
        self.forget_number()
        self.doubted = True

    def doubt_light(self) -> None:
        """Keeps the number, but only until another is seen."""
        self.ballot = Ballot()
        self.ballot.vote(self.number, False)
        self.forget_light()

    def forget_light(self) -> None:
        self.facing_deg = None
        self.sides.forget_light()

    def note_light(self, side_deg: float, close: bool, now_ms: int) -> None:
        if self.sides.note(side_deg, True, close):
            self.facing_is_stale = True
        if close:
            self.lit_ms = now_ms

    def note_dark(self, side_deg: float, close: bool) -> None:
        if self.sides.note(side_deg, False, close) and self.facing_deg is not None:
            self.facing_is_stale = True

    def find_facing(self, beam_deg: int, switch_deg: int) -> "Work":
        self.facing_is_stale = False
        self.facing_deg = yield from self.sides.facing_deg(beam_deg, switch_deg)
        if self.facing_deg is None and self.number and not self.number_is_sure() and not self.knocked:
            self.forget_number()

    def note_dark_since(self, since_ms: int) -> bool:
        """True if it has now been dark on two laps running."""
        was_dark = self.dark_since_ms is not None and self.lit_ms < self.dark_since_ms
        if not was_dark:
            self.dark_since_ms = since_ms
        return was_dark

    def inherit(self, ghost: "Post") -> None:
        """What was learnt of that ghost was learnt of this post, mapped in the wrong place."""
        if (
            not self.taken
            and not self.number_is_sure()
            and (ghost.taken or ghost.ballot.lead > self.ballot.lead)
        ):
            self.number, self.ballot, self.taken = ghost.number, ghost.ballot, ghost.taken
            self.facing_deg, self.sides = ghost.facing_deg, ghost.sides
        self.knocked = self.knocked or ghost.knocked

    # The visits to it.

    def note_miss(self, side_deg: float) -> None:
        self.sides.note_miss(side_deg)
        self.facing_is_stale = True

    def note_knock(self) -> None:
        self.knocked = True

    def note_unread(self) -> None:
        self.unread += 1

    def note_setback(self) -> None:
        self.setbacks += 1
        self.sides.forget_misses()

    def mark_taken(self, number: int) -> None:
        self.number = number
        self.taken = True

    def mark_untaken(self) -> None:
        self.taken = False
