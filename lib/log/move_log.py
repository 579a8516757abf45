"""The recorder of a team's program: the samples, and with them each move, its line, goal and outcome."""

from micropython import const

from lib.device import Fault
from lib.log.places import forget_places, place
from lib.log.recorder import Recorder, word

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from lib.robot import Robot

_MOVE = const(17)
_GOAL = const(18)
_OUTCOME = const(19)
_DECLARED = const(20)

_MATCH_S = const(150)  # however many moves there are, the samples last this long
_SHORTEST_WAIT_MS = const(250)  # a shorter one paces a loop, and would crowd the moves out
_HANDLING_MS = const(60000)  # after longer than this at the menu, another match begins
_LAUNCH_BYTES = const(12000)  # a minute of driving, with a move each second
_MOST_VIA = const(12)
_FRAME_MS = const(20)
_SHOW_MS = const(30000)
_FETCH_MS = const(600000)  # time enough to carry the robot to a computer

_newest: "MoveLog | None" = None


def keep_log(error: "BaseException | None") -> None:
    """A build ends a program with this on a hub with no files, where a log lasts only as long as it runs."""
    if _newest and not _newest.was_cut_short:
        if isinstance(error, Exception):
            _newest.robot.hub.show(["Stopped:", repr(error)], fault=True)
        _newest.hold()


class MoveLog(Recorder):
    def __init__(self, robot: "Robot"):
        global _newest
        _newest = None  # its buffer is free for this one
        Recorder.__init__(self, robot)
        _newest = self
        self._sampled_s = min(_MATCH_S, self.holds_s // 2)  # a short log needs its moves too
        self._in_move = self._has_moves = self._rolling = False
        self.was_cut_short = False  # its `with` block ended in an error, and has seen to the waiting
        robot.chores.append(self.step)

    def start(self, name: str) -> None:
        """Missions that follow one another closely are a match, and share a log."""
        forget_places()
        now_ms = self.robot.now_ms
        idle_ms = now_ms - self.started_ms - self.log.time_ms
        if self._has_moves and idle_ms < _HANDLING_MS and self.log.room > _LAUNCH_BYTES:
            self.go_on(name)
        else:
            self._has_moves = False
            self.open(name, now_ms)
        self.write_mode("program", "started")
        self.write_sample(self.robot.pose.now())

    def begin(
        self,
        name: str,
        arguments: "tuple[object, ...]" = (),
        goal: "tuple[float | None, ...]" = (),
        via: "Sequence[tuple[float, float]]" = (),
    ) -> None:
        self._in_move = False
        if name == "wait" and (self._rolling or arguments[0] < _SHORTEST_WAIT_MS):  # type: ignore[operator]
            return
        self.end_rolling()
        if not self.recording:
            return
        self.stamp()
        if not self.has_room(self._sampled_s):
            self.skipped += 1
            return
        self._in_move = self._has_moves = True
        self.log.write_text(
            _MOVE, "{}\t{}({})".format(place(), name, ", ".join([repr(a) for a in arguments])), 80
        )
        for x_mm, y_mm in via[:_MOST_VIA]:
            self.log.write(_GOAL, "<3H", (word(x_mm), word(y_mm), word(None)))
        if goal:
            self.log.write(_GOAL, "<3H", tuple([word(part) for part in goal]))

    def end(self, outcome: object) -> None:
        if self._in_move:
            self._in_move = False
            self.stamp()
            self.write_sample(self.robot.pose.now())
            self.log.write_text(_OUTCOME, str(outcome))

    def roll(self, name: str, arguments: "tuple[object, ...]") -> None:
        """A call that leaves the wheels turning. With its repeats and waits, it is one move."""
        if not self._rolling:
            self.begin(name, arguments)
            self._rolling, self._in_move = self._in_move, False

    def end_rolling(self) -> None:
        if self._rolling:
            self._rolling, self._in_move = False, True
            self.end("done")

    def declared(self) -> None:
        """Ends a move that has set the pose, so that it jumps and the robot does not."""
        if self._in_move:
            self.log.write(_DECLARED, "", ())
            self.end("done")

    def finish(self, error: "BaseException | None") -> None:
        """With the motors braked. Returns once the log is closed, and saved if the hub has files."""
        if not self.recording:
            return
        robot = self.robot
        hub = robot.hub
        self.end_rolling()
        self._in_move = False
        is_fault = isinstance(error, Exception)
        fault = (str(error) if isinstance(error, Fault) else repr(error)) if is_fault else ""
        self.close("fault" if is_fault else "stopped" if error else "ended", fault)
        for _ in self.seal():
            if is_fault or not error:  # Ctrl-C and the hub's stop button are never kept waiting
                until_ms = robot.now_ms + _FRAME_MS
                while robot.now_ms < until_ms:  # no sensor is read, since one may be the cause
                    robot.now_ms = hub.wait_tick()
                robot.pose.refresh()
        if hub.has_files:
            for _ in hub.write_log(self.log.pieces()):
                pass

    def hold(self) -> None:
        """Keeps the display up until a button is pressed, and sends the log to a computer that asks."""
        hub = self.robot.hub
        was_down = hub.button()
        until_ms = hub.wait_tick() + (_SHOW_MS if hub.has_files else _FETCH_MS)
        while hub.wait_tick() < until_ms:
            self.rest()
            down = hub.button()
            if down and not was_down:
                return
            was_down = down
