"""The hunt's own records in the log: the score, and each post as it changes on the map."""

from micropython import const

from lib.log.recorder import word

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.posts.post import Post
    from lib.hunt.posts.score import Score
    from lib.log.logbook import Logbook
    from lib.log.recorder import Recorder

_POST = const(7)
_POST_DROPPED = const(8)
_TAKEN = const(9)

# The map gives way to the modes: a second change of mode a second, and names that are not yet met.
_MAP_HOLDS_PER_S = const(122)
_NEW_NAMES_BYTES = const(600)
_MOVED_MM = const(30)  # a post is written again when its place and spread have changed this much
_TURNED_DEG = const(10)
_UNKNOWN_FACING = const(0xFFFF)


class MapLog:
    def __init__(self, posts: "list[Post]", score: "Score"):
        self._posts = posts
        self._score = score
        self._mapped: "dict[int, tuple[int, int, int, int, int]]" = {}  # each post as last written, by its id
        self._taken: "list[int]" = []
        self._turn = 0

    def record(self, recorder: "Recorder") -> None:
        log = recorder.log
        if self._score.taken != self._taken and recorder.has_room(recorder.holds_s):
            self._write_taken(log)
        posts = self._posts
        if log.room > max(recorder.holds_s - log.time_ms // 1000, 0) * _MAP_HOLDS_PER_S + _NEW_NAMES_BYTES:
            self._write_dropped(log)
            if posts:
                self._turn += 1
                is_new = posts[-1].id not in self._mapped  # it does not wait its turn
                self._write_post(log, posts[-1 if is_new else self._turn % len(posts)], _MOVED_MM)

    def record_end(self, recorder: "Recorder") -> "Work":
        self._write_taken(recorder.log)
        self._write_dropped(recorder.log)
        for post in self._posts:
            yield None
            self._write_post(recorder.log, post, 0)

    def _write_taken(self, log: "Logbook") -> None:
        taken = self._score.taken
        if taken != self._taken and log.write(_TAKEN, "6s", (bytes(taken),)):
            self._taken = taken[:]

    def _write_dropped(self, log: "Logbook") -> None:
        ids = [post.id for post in self._posts]
        for post_id in [post_id for post_id in self._mapped if post_id not in ids]:
            log.write(_POST_DROPPED, "<H", (post_id & 0xFFFF,))
            del self._mapped[post_id]

    def _write_post(self, log: "Logbook", post: "Post", least_mm: int) -> None:
        x, y, spread = word(post.x_mm), word(post.y_mm), word(post.spread_mm)
        facing = _UNKNOWN_FACING if post.facing_deg is None else word(post.facing_deg % 360)
        flags = post.number | (128 if post.taken else 0)
        if post.id in self._mapped:
            last_x, last_y, last_spread, last_facing, last_flags = self._mapped[post.id]
            moved_mm = abs(x - last_x) + abs(y - last_y) + abs(spread - last_spread)
            if flags == last_flags and abs(facing - last_facing) < _TURNED_DEG and moved_mm < least_mm:
                return
        if log.write(_POST, "<5HB", (post.id & 0xFFFF, x, y, spread, facing, flags)):
            self._mapped[post.id] = x, y, spread, facing, flags
