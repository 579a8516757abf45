"""Plays a flat table: once a frame, checks the guards and steps the mode, then looks up what comes next."""

from micropython import const

from lib.device import Fault
from lib.log.mode_log import ModeLog
from lib.program import Run
from lib.robot import PARTS

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from lib.program import Program
    from lib.robot import Robot

ANY = "*"  # in a table's row, stands for every mode that has no row of its own for that outcome
IGNORED = None  # as a row's next mode, switches that guard off

_RESTING = ("standby", "finished")
_POWER_ON_MS = const(1500)  # for the hub to find its devices
_LONGEST_ON_MS = const(1036800000)  # 12 days. Ten hours later, the clock would outgrow a small integer
_SLOWEST_FRAME_MS = const(90)  # on average. Any slower, and the robot cannot steer
_FRAMES_AVERAGED = const(32)  # enough that one pause to collect garbage does not count as slowness


class Runner:
    def __init__(self, robot: "Robot", menu: "Sequence[Program]"):
        self.robot = robot
        self.recorder = ModeLog(robot)
        names = [program.name for program in menu]
        first = names.index(robot.settings.strategy) if robot.settings.strategy in names else 0
        programs = list(menu)
        programs[first] = programs[first].loaded()
        self.run = Run(robot, programs, programs[first])
        self.mode = "standby"
        self._recent_ms = _FRAMES_AVERAGED * robot.hub.frame_ms  # what the last few frames took together

    def play(self) -> None:
        """Never returns. A fault ends the run, not the program, so that its cause and its log are kept."""
        robot = self.robot
        robot.try_to_connect([part for part in PARTS if part in robot.settings.ports], _POWER_ON_MS)
        self.enter("standby", "power_on")
        while True:
            try:
                outcome = self._rest() if self.mode in _RESTING else self._play_mode()
                next_mode = self._next_mode(outcome) or "finished"
                if self.mode == "standby":
                    self.run = self.run.program.new_run(robot, self.run.menu)
                self.enter(next_mode, outcome)
            except Exception as error:
                robot.drive.brake()
                if self.mode == "finished" and self.run.fault and not isinstance(error, Fault):
                    raise
                self.run.note_fault(
                    str(error) if isinstance(error, Fault) else self.mode + ": " + repr(error)
                )
                self.enter("finished", "fault")

    def enter(self, mode: str, reason: str) -> None:
        robot = self.robot
        if mode == "standby":
            self.run = Run(robot, self.run.menu, self.run.program)
        elif self.mode == "standby":
            robot.late_frames = 0
            self._recent_ms = _FRAMES_AVERAGED * robot.hub.frame_ms
            self.recorder.start(self.run)
        self.mode = mode
        self.run.begin_mode(reason)
        robot.display_is_stale = True
        moving = mode not in _RESTING
        robot.chores = [self._show, self.recorder.step, self.run.work] if moving else [self.recorder.rest]
        self.recorder.mode_changed(mode, reason)

    def _next_mode(self, outcome: str) -> "str | None":
        table = self.run.program.table
        if (self.mode, outcome) in table:
            return table[self.mode, outcome]
        if (ANY, outcome) in table:
            return table[ANY, outcome]
        raise Fault("the table has no row for " + self.mode + ", " + outcome)

    def _guards(self, outcome: str) -> bool:
        table = self.run.program.table
        return table.get((self.mode, outcome), table.get((ANY, outcome))) is not IGNORED

    def _rest(self) -> str:
        """Plays `standby` or `finished`: the motors are off, and the recorder has the spare time."""
        robot = self.robot
        robot.drive.brake()
        steps = self.run.program.modes[self.mode](robot, self.run)
        while True:
            robot.sense()
            if robot.now_ms > _LONGEST_ON_MS:
                raise RuntimeError("on for 12 days: restart the hub")
            try:
                next(steps)
            except StopIteration as stop:
                return stop.value
            robot.act()

    def _play_mode(self) -> str:
        robot = self.robot
        run = self.run
        steps = run.program.modes[self.mode](robot, run)
        time_up_ms = run.started_ms + 1000 * robot.settings.time_limit_s
        watch_time = run.program.table.get((ANY, "time_up"), "") is not IGNORED  # even with no row
        watch_line = self._guards("line")
        watch_contact = self._guards("caught")
        while True:
            robot.act()
            robot.sense()
            self._recent_ms += robot.dt_ms - self._recent_ms // _FRAMES_AVERAGED
            if self._recent_ms > _FRAMES_AVERAGED * _SLOWEST_FRAME_MS:
                raise Fault(
                    "the hub is too slow: " + str(self._recent_ms // _FRAMES_AVERAGED) + " ms a frame"
                )
            run.sense()
            if robot.buttons.pressed:
                return self._interrupt("button")
            if robot.now_ms >= time_up_ms and watch_time:
                return self._interrupt("time_up")
            if watch_line and robot.line.on:
                return self._interrupt("line")
            if watch_contact and not run.expects_contact and run.is_caught():
                return self._interrupt("caught")
            try:
                next(steps)
            except StopIteration as stop:
                return stop.value

    def _interrupt(self, outcome: str) -> str:
        self.run.note_interruption()
        self.robot.drive.brake()
        return outcome

    def _show(self) -> bool:
        if not self.robot.display_is_stale:
            return False
        self.robot.display_is_stale = False
        self.robot.hub.show_progress(self.mode, self.run.program.numbers[self.mode], self.run.taken())
        return True
