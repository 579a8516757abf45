"""What is known of one post: its place, its light, and how the visits to it went. Only it writes these."""

from micropython import const

from lib.geometry import length, point_from
from lib.hunt.posts.facing import Sides

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work

SURE_MM = const(55)  # with a place surer than this, a post can be passed closely
_NEW_TRUST = const(6)
_MOST_TRUST = const(16)
_ECHO_TRUST = const(2)
_SILENCE_TRUST = const(4)
_CLOSE_VOTE = const(2)  # light from behind a post can pass for its own for a look or two, but not three
_MOST_VOTES = const(15)  # so that a wrong number can still be outvoted
_MOST_VOTES_FROM_AFAR = const(5)
_LONG_AGO_MS = const(-100000)


class Spot:
    """A place on the floor."""

    def __init__(self, x_mm: float, y_mm: float):
        self.x_mm, self.y_mm = x_mm, y_mm

    def move_to(self, x_mm: float, y_mm: float) -> None:
        self.x_mm, self.y_mm = x_mm, y_mm

    def distance_mm(self, other: "Spot") -> float:
        return length(other.x_mm - self.x_mm, other.y_mm - self.y_mm)

    def spot_toward(self, direction_deg: float, distance_mm: float) -> "Spot":
        x_mm, y_mm = point_from(self.x_mm, self.y_mm, direction_deg, distance_mm)
        return Spot(x_mm, y_mm)


class Post(Spot):
    def __init__(self, post_id: int, x_mm: float, y_mm: float, spread_mm: float, now_ms: int):
        super().__init__(x_mm, y_mm)
        self.id = post_id
        self.spread_mm = spread_mm  # how unsure its place is, as seen from the robot
        self.berth_mm = 0.0  # how wide to pass it, kept until that spread is next set
        self.located = False  # from close by. Until then its place is a guess, and moves nothing else
        self.is_fixed = False  # its place is sure: an edge has shown it, and the doubt is still small
        self.trust = _NEW_TRUST  # rises with each echo, and falls with each silence where there should be one
        self.heard_ms = now_ms
        self.dropped = False  # taken off the map

        self.number = 0
        self.facing_deg: "float | None" = None
        self.votes = 0  # by which that number leads: any one sighting may be another post's light
        self.sides = Sides()
        self.facing_is_stale = False
        self.doubted = False  # its number is being read again, on a whole lap
        self._has_misled = False  # its light was once missing at the switch
        self.lit_ms = _LONG_AGO_MS  # when it was last seen lit, from close by
        self.dark_since_ms: "int | None" = None  # the start of the last lap on which it was dark all round

        self.taken = False
        self.knocked = False  # the robot may have run into it
        self.unread = 0  # times that it was lit, but gave no number
        self.setbacks = 0  # visits that led nowhere

    # Its place.

    def set_spread(self, spread_mm: float) -> None:
        self.spread_mm = spread_mm
        self.is_fixed = self.is_fixed and spread_mm <= SURE_MM
        self.berth_mm = 0

    def keep_berth(self, berth_mm: float) -> float:
        self.berth_mm = berth_mm
        return berth_mm

    def mark_located(self) -> None:
        self.located = True

    def note_fix(self) -> None:
        """An edge of its echo has just shown its bearing. Ranges alone make a filter too sure sideways."""
        self.is_fixed = self.spread_mm <= SURE_MM

    def note_echo(self, now_ms: int) -> None:
        self.trust = min(self.trust + _ECHO_TRUST, _MOST_TRUST)
        self.heard_ms = now_ms

    def note_silence(self) -> None:
        self.trust -= _SILENCE_TRUST

    def drop(self) -> None:
        self.dropped = True

    # Its light.

    def vote(self, number: int, close: bool) -> None:
        votes = _CLOSE_VOTE if close else 1
        if number == self.number:
            self.votes += votes if self.votes < (_MOST_VOTES if close else _MOST_VOTES_FROM_AFAR) else 0
            return
        if votes > self.votes:
            if self.number:
                self.forget_light()
            self.number = number
        self.votes = abs(self.votes - votes)

    def number_is_sure(self) -> bool:
        """It was read from close by, where no other post's light gets past this one."""
        return self.votes > _MOST_VOTES_FROM_AFAR

    def is_read(self) -> bool:
        """Well enough to go and press it, or to leave it: a press checks the number once more."""
        return self.votes > 1 and self.facing_deg is not None

    def forget_number(self, is_doubted: bool = False) -> None:
        self.number = self.votes = 0
        self.doubted = self.doubted or is_doubted
        self.forget_light()

    def doubt_light(self) -> None:
        """Keeps the number, but only until another is seen. The second time, that takes a whole lap."""
        self.votes = 1
        self.doubted = self.doubted or self._has_misled
        self._has_misled = True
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
        if not self.taken and not self.number_is_sure() and (ghost.taken or ghost.votes > self.votes):
            self.number, self.votes, self.taken = ghost.number, ghost.votes, ghost.taken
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

    def forgive_setback(self) -> None:
        self.setbacks -= 1

    def set_taken(self, taken: bool, number: int) -> None:
        self.taken, self.number = taken, number
