"""The flight recorder: decides what to write and when, one small job a tick. See docs/logs.md."""

from micropython import const

from lib.logbook import Logbook

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.hunt.posts.post import Post
    from lib.program import Run
    from lib.robot import Robot

_START = const(3)
_MODE = const(4)
_SKIPPED = const(5)
_SAMPLE = const(6)
_POST = const(7)
_POST_DROPPED = const(8)
_TAKEN = const(9)
_HEALTH = const(10)
_FULL = const(11)
_CABLE = const(12)
_FAULT = const(13)
_END = const(14)

_SAMPLE_MS = const(192)  # a little over 5 Hz, since not every tick has time to spare
_HEALTH_MS = const(4000)

# Events never crowd the samples out: each second still to come has its bytes held back.
_BYTES_PER_S = const(134)  # 300 s are then just under 40 KiB as a file
_HELD_FROM_MODES = const(117)  # a second's samples and health, and one change of mode
_HELD_FROM_MAP = const(122)  # those, and a second change
_LONGEST_EVENT_BYTES = const(100)
_NEW_NAMES_BYTES = const(600)  # also held from the map, for modes and reasons not yet met
_MOST_WAITING = const(4)  # changes of mode

_MOVED_MM = const(30)  # a post is written again when its place and spread have changed this much
_TURNED_DEG = const(10)
_UNKNOWN_FACING = const(0xFFFF)
_DARK = (-1, 0, 0)  # in place of a sighting
_COAST_FRAMES = const(20)  # the last sample waits for the wheels to stop
_NAME_BYTES = const(40)
_FAULT_BYTES = const(200)
_SETTINGS = (
    "robot order time_limit_s tread_mm left_wheel_mm right_wheel_mm ticks_per_turn width_mm nose_mm tail_mm "
    "front_sonar_ahead_mm left_sonar_left_mm sonar_range_mm line_pct arena_length_mm arena_width_mm "
    "start_inset_mm line_width_mm post_diameter_mm beam_deg"
)


class Recorder:
    def __init__(self, robot: "Robot"):
        self._robot = robot
        settings = robot.settings
        self._holds_s = min(max(settings.time_limit_s, 300), robot.hub.longest_log_s)
        lines = [name + "=" + repr(getattr(settings, name)) for name in _SETTINGS.split()]
        lines.append("parts=" + repr(sorted(settings.ports)))
        self.log = Logbook(self._holds_s * _BYTES_PER_S, "\n".join(lines))
        self._starting: "Run | None" = None
        self._recording = False
        self._chore: "Work | None" = None  # what is left to do with the motors off
        self._started_ms = 0

    def start(self, run: "Run") -> None:
        """The start button was pressed."""
        self._starting = run

    def mode_changed(self, mode: str, reason: str) -> None:
        """Also called for `standby` and `finished`. This tick is a busy one, so the writing waits."""
        if self._starting and mode != "finished":  # a fault in standby is no run, and must not erase the last
            self._begin(self._starting)
        self._starting = None
        if mode == "standby":
            while self._chore:  # the next run needs the buffer
                self.rest()
        elif self._recording:
            self._waiting.append((self._robot.now_ms - self._started_ms, mode, reason))
            if mode == "finished":
                self._recording = False
                self._chore = self._finish(self._run.fault, self._robot.late_frames)
            elif len(self._waiting) > _MOST_WAITING:  # modes that end at once leave no tick to spare
                self.step()
                self._skip_changes(4 * _MOST_WAITING)

    def step(self) -> bool:
        """Offered the spare time of a tick during a run. True if it used it."""
        now_ms = self._robot.now_ms
        if now_ms >= self._due_ms:
            self.log.time_ms = now_ms - self._started_ms
            next(self._jobs)
            return True
        if not self._waiting:
            return False
        if self.log.room <= self._held_bytes:
            self._skip_changes(1)
            return False
        self._write_change()
        return True

    def rest(self) -> bool:
        """Offered the spare time of a tick in `standby` and `finished`, with the motors off."""
        hub = self._robot.hub
        if self._chore:
            self.log.time_ms = self._robot.now_ms - self._started_ms
            try:
                next(self._chore)
            except StopIteration:
                self._chore = None
        elif hub.log_requested():
            self._chore = hub.write_log(self.log.pieces())
        return False  # one slice a frame

    def _begin(self, run: "Run") -> None:
        self._run = run
        self._recording = True
        self._started_ms = self._due_ms = run.started_ms
        self._first = self._robot.pose.snapshot
        self._jobs = self._record()
        self._waiting: "list[tuple[int, str, str]]" = []
        self._skipped = self._held_bytes = 0
        self._mapped: "dict[int, tuple[int, int, int, int, int]]" = {}  # each post as last written, by its id
        self._taken: "list[int]" = []
        self._robot.loose_cable = ""
        self.log.clear()
        self.log.write_text(_START, run.program.name, _NAME_BYTES)

    def _record(self) -> "Work":
        log = self.log
        posts = self._run.posts()
        health_ms = turn = 0
        while True:
            if log.time_ms >= health_ms:
                health_ms = log.time_ms + _HEALTH_MS
                self._write_health(self._robot.late_frames)
                yield None
            self._write_sample()
            yield None
            if self._robot.loose_cable and log.room > self._held_bytes:
                self._write_cable()
                yield None
            seconds_left = max(self._holds_s - log.time_ms // 1000, 0)
            map_has_room = log.room > seconds_left * _HELD_FROM_MAP + _NEW_NAMES_BYTES
            if log.room > self._held_bytes:
                self._write_taken()
            if map_has_room:
                self._write_dropped()
                yield None
            if map_has_room and posts:
                turn += 1
                is_new = posts[-1].id not in self._mapped  # it does not wait its turn
                self._write_post(posts[-1 if is_new else turn % len(posts)], _MOVED_MM)
            self._held_bytes = seconds_left * _HELD_FROM_MODES + _LONGEST_EVENT_BYTES
            self._due_ms = max(self._due_ms + _SAMPLE_MS, self._robot.now_ms)
            yield None

    def _finish(self, fault: str, late_frames: int) -> "Work":
        log = self.log
        while len(self._waiting) > 1 and log.room > _LONGEST_EVENT_BYTES:
            self._write_change()
            yield None
        self._skip_changes(1)
        if self._robot.loose_cable and log.room > _LONGEST_EVENT_BYTES:
            self._write_cable()
            yield None
        was_full = not log.room
        log.open_reserve()
        self._write_health(late_frames)
        if was_full:
            log.write(_FULL, "", ())
        yield None
        while self._waiting:
            self._write_change()
            yield None
        if fault:
            log.write_text(_FAULT, fault, _FAULT_BYTES)
            yield None
        self._write_sample()
        yield None
        self._write_taken()
        for _ in range(len(self._mapped)):
            yield None
            self._write_dropped()
        for post in self._run.posts():
            yield None
            self._write_post(post, 0)
        for _ in range(_COAST_FRAMES):
            yield None
        self._write_sample()
        yield None
        log.write(_END, "", ())
        if self._robot.hub.has_files:
            yield from self._robot.hub.write_log(log.pieces())

    def _write_change(self) -> None:
        """The oldest that waits. A name that is new takes a call of its own."""
        log = self.log
        log.time_ms, mode, reason = self._waiting[0]
        if log.add_name(mode) or log.add_name(reason):
            return
        if self._skipped:
            log.write(_SKIPPED, "<I", (self._skipped,))
            self._skipped = 0
        log.write(_MODE, "BB", (log.name(mode), log.name(reason)))
        self._waiting.pop(0)

    def _skip_changes(self, kept: int) -> None:
        """Only counts the older changes. The newest is kept, so the log ends up in the right mode."""
        while len(self._waiting) > kept:
            self._waiting.pop(0)
            self._skipped += 1

    def _write_sample(self) -> bool:
        robot = self._robot
        left = robot.drive.left
        right = robot.drive.right
        snapshot = robot.pose.snapshot
        x_mm, y_mm, heading_deg = robot.pose.at(snapshot)
        eyes = robot.ir.eyes
        seen = eyes[0].sightings + eyes[1].sightings if len(eyes) > 1 else eyes[0].sightings
        first = seen[0] if seen else _DARK
        second = seen[1] if len(seen) > 1 else _DARK
        contact = (64 if robot.touch.on else 0) | (128 if left.stalled or right.stalled else 0)
        values = (
            _word(x_mm),
            _word(y_mm),
            _word(heading_deg * 10),
            (snapshot[0] - self._first[0]) & 0xFFFF,
            (snapshot[1] - self._first[1]) & 0xFFFF,
            robot.front_sonar.reading_mm // 10,
            robot.left_sonar.reading_mm // 10,
            robot.line.value,
            int(left.duty_pct) & 0xFF,
            int(right.duty_pct) & 0xFF,
            contact | (first[0] + 1) | (second[0] + 1) << 3,
            (first[1] >> 1) & 0xFF,
            (second[1] >> 1) & 0xFF,
        )
        return self.log.write(_SAMPLE, "<5H8B", values)

    def _write_health(self, late_frames: int) -> None:
        values = (self.log.time_ms // 1000 & 0xFFFF, self._robot.hub.battery_mv(), min(late_frames, 0xFFFF))
        self.log.write(_HEALTH, "<3H", values)

    def _write_cable(self) -> None:
        self.log.write_text(_CABLE, self._robot.loose_cable, _NAME_BYTES)
        self._robot.loose_cable = ""

    def _write_taken(self) -> None:
        taken = self._run.taken()
        if taken != self._taken and self.log.write(_TAKEN, "6s", (bytes(taken),)):
            self._taken = taken[:]

    def _write_dropped(self) -> None:
        """One post that has left the map, if there is one."""
        ids = [post.id for post in self._run.posts()]
        for post_id in self._mapped:
            if post_id not in ids:
                self.log.write(_POST_DROPPED, "<H", (post_id & 0xFFFF,))
                del self._mapped[post_id]
                return

    def _write_post(self, post: "Post", least_mm: int) -> None:
        x, y, spread = _word(post.x_mm), _word(post.y_mm), _word(post.spread_mm)
        facing = _UNKNOWN_FACING if post.facing_deg is None else _word(post.facing_deg % 360)
        flags = post.number | (128 if post.taken else 0)
        last = self._mapped.get(post.id)
        if (
            last is None
            or flags != last[4]
            or abs(facing - last[3]) >= _TURNED_DEG
            or abs(x - last[0]) + abs(y - last[1]) + abs(spread - last[2]) >= least_mm
        ) and self.log.write(_POST, "<5HB", (post.id & 0xFFFF, x, y, spread, facing, flags)):
            self._mapped[post.id] = (x, y, spread, facing, flags)


def _word(value: float) -> int:
    """The low 16 bits of `value` + 32768. NaN gives 0, since a broken estimate must not cost the log."""
    return (round(value) + 0x8000) & 0xFFFF if -1e9 < value < 1e9 else 0
