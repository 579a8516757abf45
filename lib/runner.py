"""Plays a flat table: each mode under its guards, and then the mode that the table names for its outcome."""

from micropython import const

from lib.device import Fault
from lib.log.mode_log import ModeLog
from lib.menu import Menu
from lib.mode_table import Notes
from lib.robot import PARTS

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.menu import Line
    from lib.robot import Robot

ANY = "*"  # in a table's row, stands for every mode that has no row of its own for that outcome
IGNORED = None  # as a row's next mode, switches that guard off
_RESTING = ("standby", "finished")
_POWER_ON_MS = const(1500)  # for the hub to find its devices
_LONGEST_ON_MS = const(1036800000)  # 12 days. Ten hours later, the clock would outgrow a small integer
_SLOWEST_FRAME_MS = const(90)  # on average. Any slower, and the robot cannot steer
_FRAMES_AVERAGED = const(32)  # enough that one pause to collect garbage does not count as slowness


class Runner:
    def __init__(self, robot: "Robot", lines: "list[Line]"):
        self.robot = robot
        self.recorder = ModeLog(robot)
        names = [line.name for line in lines]
        first = names.index(robot.settings.strategy) if robot.settings.strategy in names else 0
        self.run = Notes(robot, Menu(lines, first), lines[first].open_on(robot.hub))
        self.mode = "standby"

    def play(self) -> None:
        """Never returns. A fault ends the run, not the program, so that its cause and its log are kept."""
        robot = self.robot
        robot.try_to_connect([part for part in PARTS if part in robot.settings.ports], _POWER_ON_MS)
        self.enter("standby", "power_on")
        while True:
            try:
                guards = (self._check_clock,) if self.mode in _RESTING else self.run.senses + (self._guard,)
                outcome = robot.play(self.run.program.modes[self.mode](robot, self.run), guards)
                next_mode = self._next_mode(outcome) or "finished"
                if self.mode == "standby":
                    self.run = self.run.program.notes(robot, self.run.menu, self.run.program)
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
            robot.set_frame(robot.hub.frame_ms)
            self.run = Notes(robot, self.run.menu, self.run.program)
        elif self.mode == "standby":
            self._recent_ms = _FRAMES_AVERAGED * robot.hub.frame_ms  # what the last few frames took together
            self.recorder.start(self.run)
        self.mode = mode
        self.run.begin_mode(reason)
        robot.forget_display()
        if mode in _RESTING:
            robot.drive.brake()
            robot.chores = [self.recorder.rest]
        else:
            robot.chores = [self._show, self.recorder.step, self.run.work]
            self._watch_time = self.run.program.table.get((ANY, "time_up"), "") is not IGNORED  # row or not
            self._watch_line = self._has_row("line")
            self._watch_contact = self._has_row("caught")
        self.recorder.mode_changed(mode, reason)

    def _next_mode(self, outcome: str) -> "str | None":
        table = self.run.program.table
        if (self.mode, outcome) in table:
            return table[self.mode, outcome]
        if (ANY, outcome) in table:
            return table[ANY, outcome]
        raise Fault("the table has no row for " + self.mode + ", " + outcome)

    def _has_row(self, outcome: str) -> bool:
        table = self.run.program.table
        return table.get((self.mode, outcome), table.get((ANY, outcome))) is not IGNORED

    def _check_clock(self) -> None:
        if self.robot.now_ms > _LONGEST_ON_MS:
            raise RuntimeError("on for 12 days: restart the hub")

    def _guard(self) -> "str | None":
        """In every frame of a moving mode. An outcome ends that mode, with the motors braked."""
        robot = self.robot
        run = self.run
        self._recent_ms += robot.dt_ms - self._recent_ms // _FRAMES_AVERAGED
        if self._recent_ms > _FRAMES_AVERAGED * _SLOWEST_FRAME_MS:
            raise Fault("the hub is too slow: " + str(self._recent_ms // _FRAMES_AVERAGED) + " ms a frame")
        if robot.buttons.take_press():
            outcome = "button"
        elif self._watch_time and robot.now_ms - run.started_ms >= 1000 * robot.settings.time_limit_s:
            outcome = "time_up"
        elif self._watch_line and run.is_at_line():
            outcome = "line"
        elif self._watch_contact and not run.expects_contact and run.is_caught():
            outcome = "caught"
        else:
            return None
        run.note_interruption()
        robot.drive.brake()
        return outcome

    def _show(self) -> bool:
        if not self.robot.display_is_stale:
            return False
        self.robot.display_is_stale = False
        self.robot.hub.show_progress(self.mode, self.run.program.numbers[self.mode], self.run.progress())
        return True
