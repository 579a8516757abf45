"""Plays a flat table: steps the current mode once a tick, checks the guards, and looks up what comes next."""

from micropython import const

from lib.device import Fault
from lib.hunt.run import Run
from lib.recorder import Recorder
from lib.robot import BUSY, PARTS

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Table
    from lib.hunt.run import Program
    from lib.robot import Robot

ANY = "*"  # in a table's row, stands for every mode that has no row of its own for that outcome
IGNORED = None  # as a row's next mode, switches that guard off

_RESTING = ("standby", "finished")
_GUARDS = ("line", "caught")
_LONGEST_ON_MS = const(1036800000)  # 12 days. Ten hours later, the clock would outgrow a small integer


class Runner:
    def __init__(self, robot: "Robot", menu: "list[Program]"):
        self.robot = robot
        self.recorder = Recorder(robot)
        program = next(program for program in menu if program.name == robot.settings.strategy)
        self.run = Run(robot, menu, program)
        self.mode = "standby"
        self._guard_rows: "Table | None" = None

    def play(self) -> None:
        """Never returns. A fault ends the run, not the program, so that its cause and its log are kept."""
        self.robot.try_to_connect([part for part in PARTS if part in self.robot.settings.ports], 1500)
        self.enter("standby", "power_on")
        while True:
            try:
                mode = self.mode
                outcome = self._rest() if mode in _RESTING else self._play_mode()
                next_mode = self._next_mode(outcome) or "finished"
                if mode == "standby":  # starting a run and its log is a tick's work by itself
                    self.robot.sense()
                self.enter(next_mode, outcome)
                if mode == "standby":
                    self.robot.sense()
            except Exception as error:
                self.robot.drive.brake()
                if self.mode == "finished" and self.run.fault and not isinstance(error, Fault):
                    raise
                self.run.fault = str(error) if isinstance(error, Fault) else self.mode + ": " + repr(error)
                self.enter("finished", "fault")

    def enter(self, mode: str, reason: str) -> None:
        if mode == "standby":
            self.run = Run(self.robot, self.run.menu, self.run.program)
        elif self.mode == "standby":
            self._start_run()
        self.mode = mode
        self.run.outcome = reason
        self.run.expects_contact = False
        self.robot.display_is_stale = True
        self.recorder.mode_changed(mode, reason)

    def _start_run(self) -> None:
        robot = self.robot
        robot.late_ticks = 0
        self._guard_rows = None
        self.run.started_ms = robot.now_ms
        self.recorder.start(self.run)

    def _next_mode(self, outcome: str) -> "str | None":
        table = self.run.program.table
        if (self.mode, outcome) in table:
            return table[self.mode, outcome]
        if (ANY, outcome) in table:
            return table[ANY, outcome]
        raise Fault("the table has no row for " + self.mode + ", " + outcome)

    def _guards(self, outcome: str) -> bool:
        if self._guard_rows is None:  # MicroPython goes through a whole table to find that a row is missing
            table = self.run.program.table
            self._guard_rows = {row: mode for row, mode in table.items() if row[1] in _GUARDS}
        rows = self._guard_rows
        return rows.get((self.mode, outcome), rows.get((ANY, outcome))) is not IGNORED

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
                busy = next(steps)
            except StopIteration as stop:
                return stop.value
            if robot.act(busy):
                self.recorder.rest()

    def _play_mode(self) -> str:
        robot = self.robot
        run = self.run
        steps = run.program.modes[self.mode](robot, run)
        time_up_ms = run.started_ms + 1000 * robot.settings.time_limit_s
        watch_line = self._guards("line")
        watch_contact = self._guards("caught")
        sense, act, in_contact = robot.sense, robot.act, robot.in_contact  # looked up once, not every tick
        jobs = run.mapper.jobs
        if not robot.hold(2):  # changing mode was this tick's work
            act(BUSY)
        while True:
            sense()
            if robot.buttons.pressed:
                return self._interrupt("button")
            if robot.now_ms >= time_up_ms:
                return self._interrupt("time_up")
            if watch_line and robot.line.on:
                return self._interrupt("line")
            if watch_contact and not run.expects_contact and in_contact():
                return self._interrupt("caught")
            try:
                busy = next(steps)
            except StopIteration as stop:
                return stop.value
            # The motors lag by 80 ms, so they can do without a tick or two. That is the map's time.
            if not busy and robot.hold(2 if jobs and not robot.drive.measuring else 1):
                self._use_spare_time()
            elif act(busy):
                run.mapper.listen()

    def _interrupt(self, outcome: str) -> str:
        self.run.last_speed_mm_s = self.robot.drive.forward.speed_mm_s
        self.run.last_turn_mm_s = self.robot.drive.turn.speed_mm_s
        self.robot.drive.brake()
        return outcome

    def _use_spare_time(self) -> None:
        """One small job a tick, the most urgent first."""
        run = self.run
        if self.robot.display_is_stale:
            self.robot.display_is_stale = False
            self.robot.hub.show_progress(self.mode, run.program.numbers[self.mode], run.field.taken)
        elif not self.recorder.step():
            run.mapper.step()
