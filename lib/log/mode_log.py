"""The recorder of a mode table: the samples, and with them the modes, the score and the map."""

from micropython import const

from lib.log.recorder import Recorder, word

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from typing import Any

    from lib.hints import Work
    from lib.program import Run
    from lib.robot import Robot

_POST = const(7)
_POST_DROPPED = const(8)
_TAKEN = const(9)
_MEASURED = const(15)

# The map gives way to the modes: a second change of mode a second, and names that are not yet met.
_MAP_HOLDS_PER_S = const(122)
_NEW_NAMES_BYTES = const(600)
_MAP_MS = const(192)
_MOVED_MM = const(30)  # a post is written again when its place and spread have changed this much
_TURNED_DEG = const(10)
_UNKNOWN_FACING = const(0xFFFF)


class ModeLog(Recorder):
    def __init__(self, robot: "Robot"):
        Recorder.__init__(self, robot)
        self._starting: "Run | None" = None
        self._waiting: "tuple[int, str, str] | None" = None  # a change of mode that has found no room yet
        self._map_due_ms = self._turn = 0

    def start(self, run: "Run") -> None:
        """The start button was pressed."""
        self._starting = run

    def mode_changed(self, mode: str, reason: str) -> None:
        """Also called for `standby` and `finished`."""
        if self._starting and mode != "finished":  # a fault in standby is no run, and must not erase the last
            self._begin(self._starting)
        self._starting = None
        if mode == "standby":
            while self.at_rest:  # the next run needs the buffer
                self.rest()
        elif self.recording:
            if self._waiting:
                self.skipped += 1  # the newest is kept, so the log ends up in the right mode
            if mode == "finished":
                self.close(reason, self._run.fault)
                self.at_rest = self._finish()
            else:
                self._waiting = (self.robot.now_ms - self.started_ms, mode, reason)
                self._write_change()

    def step(self) -> bool:
        if Recorder.step(self):
            return True
        now_ms = self.robot.now_ms
        if now_ms < self._map_due_ms:
            return False
        self._map_due_ms = now_ms + _MAP_MS
        self._write_change()
        self.stamp()
        log = self.log
        if self._run.taken() != self._taken and self.has_room(self.holds_s):
            self._write_taken()
        posts = self._run.posts()
        if log.room > max(self.holds_s - log.time_ms // 1000, 0) * _MAP_HOLDS_PER_S + _NEW_NAMES_BYTES:
            self._write_dropped(posts)
            if posts:
                self._turn += 1
                is_new = posts[-1].id not in self._mapped  # it does not wait its turn
                self._write_post(posts[-1 if is_new else self._turn % len(posts)], _MOVED_MM)
        return False

    def _begin(self, run: "Run") -> None:
        self._run = run
        self._waiting = None
        self._mapped: "dict[int, tuple[int, int, int, int, int]]" = {}  # each post as last written, by its id
        self._taken: "list[int]" = []
        self.open(run.program.name, run.started_ms)

    def _finish(self) -> "Work":
        run = self._run
        self._write_taken()
        for name in sorted(run.measured):
            yield None
            self.log.write_text(_MEASURED, name + "=" + str(round(run.measured[name])), 60)
        for _ in range(len(self._mapped)):
            yield None
            self._write_dropped(run.posts())
        for post in run.posts():
            yield None
            self._write_post(post, 0)
        yield from self.seal()
        if self.robot.hub.has_files:
            yield from self.robot.hub.write_log(self.log.pieces())

    def _write_change(self) -> None:
        self.stamp()
        if self._waiting and self.has_room(self.holds_s):
            self.log.time_ms, mode, reason = self._waiting
            self._waiting = None
            self.write_mode(mode, reason)

    def _write_taken(self) -> None:
        taken = self._run.taken()
        if taken != self._taken and self.log.write(_TAKEN, "6s", (bytes(taken),)):
            self._taken = taken[:]

    def _write_dropped(self, posts: "list[Any]") -> None:
        """One post that has left the map, if there is one."""
        ids = [post.id for post in posts]
        for post_id in self._mapped:
            if post_id not in ids:
                self.log.write(_POST_DROPPED, "<H", (post_id & 0xFFFF,))
                del self._mapped[post_id]
                return

    def _write_post(self, post: "Any", least_mm: int) -> None:
        x, y, spread = word(post.x_mm), word(post.y_mm), word(post.spread_mm)
        facing = _UNKNOWN_FACING if post.facing_deg is None else word(post.facing_deg % 360)
        flags = post.number | (128 if post.taken else 0)
        last = self._mapped.get(post.id)
        if (
            last is None
            or flags != last[4]
            or abs(facing - last[3]) >= _TURNED_DEG
            or abs(x - last[0]) + abs(y - last[1]) + abs(spread - last[2]) >= least_mm
        ) and self.log.write(_POST, "<5HB", (post.id & 0xFFFF, x, y, spread, facing, flags)):
            self._mapped[post.id] = (x, y, spread, facing, flags)
