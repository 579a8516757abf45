"""The recorder of a mode table: the samples, and with them each mode, and whatever its notes add."""

from micropython import const

from lib.log.recorder import Recorder

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.mode_table import Notes
    from lib.robot import Robot

_EVENTS_MS = const(192)


class ModeLog(Recorder):
    def __init__(self, robot: "Robot"):
        Recorder.__init__(self, robot)
        self._starting: "Notes | None" = None
        self._waiting: "tuple[int, str, str] | None" = None  # a change of mode that has found no room yet
        self._events_due_ms = 0

    def start(self, run: "Notes") -> None:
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
        if now_ms < self._events_due_ms:
            return False
        self._events_due_ms = now_ms + _EVENTS_MS
        self._write_change()
        self.stamp()
        self._run.record(self)
        return False

    def _begin(self, run: "Notes") -> None:
        self._run = run
        self._waiting = None
        self.open(run.program.name, run.started_ms)

    def _finish(self) -> "Work":
        yield from self._run.record_end(self)
        yield from self.seal()
        if self.robot.hub.has_files:
            yield from self.robot.hub.write_log(self.log.pieces())

    def _write_change(self) -> None:
        self.stamp()
        if self._waiting and self.has_room(self.holds_s):
            self.log.time_ms, mode, reason = self._waiting
            self._waiting = None
            self.write_mode(mode, reason)
