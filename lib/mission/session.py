"""The life of a team's program: its starts, its moves, its log, and stopping however it ends."""

from micropython import const

from lib.device import Fault
from lib.log.move_log import MoveLog
from lib.menu import Line, Menu, next_press
from lib.mission.arguments import LONGEST_MS, check
from lib.motions import come_to_rest, stop, wait
from lib.robot import MOTORS, Robot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any, TypeVar

    from lib.hints import Hub, Settings, Steps, Work
    from lib.mission.course import Course

    Posed = tuple[float, float, float]  # x_mm, y_mm and heading_deg
    Result = TypeVar("Result")
    Until = Callable[[], object] | None

_WARM_UP_MS = const(500)  # of the IR or a sonar: two windows of the blink meter, or five slow echoes
_LEAST_STALL_MS = const(240)  # for 200 ms, an EV3 motor whose cable has come out looks stalled
_STALE_MS = const(80)  # since the last frame: the program has been busy with something else
_OUTSIDE = "use the robot only inside: with Rover(Hub, Settings) as robot"
_BUTTON = "button pressed"


class Session:
    def __init__(self, hub: "Hub", settings: "Settings"):
        self._hub = hub
        self._settings = settings
        self._lines: "list[str]" = []
        self._robot: "Robot | None" = None
        self._meant: "Posed | None" = None  # where the last move was meant to end, if it was done
        self._rolling = False  # the program has left the wheels turning
        self._asking = False  # within its `until`
        self._guards = (self._stop_on_button,)
        self.started_ms = self._set_off_ms = 0

    # Beginning and ending.

    def open(self) -> None:
        """Returns once the start button has been pressed."""
        robot = Robot(self._hub, self._settings)
        self.log = MoveLog(robot)
        self._robot = robot
        robot.drive.left.stall_ms = robot.drive.right.stall_ms = max(self._settings.stall_ms, _LEAST_STALL_MS)
        robot.connect(MOTORS)
        if "touch" in self._settings.ports:
            robot.try_to_connect(("touch",), 0)  # without it, the wheels still feel contact
        robot.stand_by()
        self.show(["ready"])
        robot.play(next_press(robot))
        self._start("program")

    def play_missions(self, missions: "list[tuple[str, Callable[[], object]]]") -> None:
        """Only an error, or the hub's stop button, ends it."""
        robot = self.live()
        menu = Menu([Line(str(name), function) for name, function in missions])
        self.finish()
        self.log.finish(None)
        while robot.stopped_by is None or isinstance(robot.stopped_by, Fault):
            robot.stop_motors()  # so that a hand can turn an arm
            robot.stand_by()
            line = robot.play(menu.choose(robot))
            self._start(line.name)
            try:
                line.action()
                self.finish()
            except Fault as fault:
                if str(fault) != _BUTTON:
                    raise
            self._rolling = True  # it may still be, as the menu comes back
            self.log.finish(robot.stopped_by)
            if not robot.stopped_by:
                menu.step(1)
        raise robot.stopped_by

    def _start(self, name: str) -> None:
        """Of the program, or of one of its missions."""
        robot = self.live()
        self.show([])
        robot.play(robot.start(MOTORS))
        self._meant = (0, 0, 0)
        self.started_ms = robot.now_ms
        self.log.start(name)

    def finish(self) -> None:
        """Brakes the wheels, and lets the attachments end their moves."""
        robot = self.live()
        robot.drive.brake()
        for attachment in () if robot.stopped_by else robot.attachments.values():
            attachment.wait()

    def close(self, error: "BaseException | None") -> None:
        robot = self._robot
        try:
            if robot:
                robot.stop_motors()
                error = error or robot.stopped_by  # which the program may have caught
            if error is None:
                lines = self._lines + ["done"]
            else:
                lines = ["Stopped:", str(error) if isinstance(error, Fault) else repr(error)]
            if robot and robot.gyro_fault():
                lines.append(robot.gyro_fault())
            self._hub.show(lines, fault=error is not None)
            if robot:
                self.log.was_cut_short = error is not None
                self.log.finish(error)
                # Ctrl-C and the hub's stop button are never kept waiting.
                gave_up = isinstance(error, SystemExit) and not (robot.stopped_by or self._hub.has_files)
                if gave_up or isinstance(error, Exception):
                    self.log.hold()
        finally:
            self._robot = None
            self._hub.stop()

    # The robot, for a call that reads it or moves it.

    def live(self) -> Robot:
        """Outside the `with` block the tick does not run, and nothing would stop the motors."""
        if self._robot is None:
            self._hub.show(["Stopped:", _OUTSIDE], fault=True)
            raise RuntimeError(_OUTSIDE)
        return self._robot

    def may_move(self) -> Robot:
        """A stop holds until the next start, whatever the program has caught."""
        robot = self._may_wait()
        if robot.stopped_by:
            robot.wait_tick(self._guards)  # so that a loop that keeps trying still lets time pass
            raise type(robot.stopped_by)(*robot.stopped_by.args)
        return robot

    def _may_wait(self) -> Robot:
        if self._asking:
            raise RuntimeError("until may read the robot, but not drive it or wait")
        return self.live()

    def tick(self) -> Robot:
        """Lets one tick pass, so that a loop that only reads keeps the robot going."""
        robot = self.live()
        if not self._asking:
            robot.wait_tick(self._guards)
        return robot

    def use(self, part: str) -> Robot:
        """Opens a sensor if need be, and lets its filter fill before the wheels go on."""
        robot = self.live()
        if not robot.devices[part].connected:
            robot.connect((part,))
            warm_up_ms = _WARM_UP_MS if self._settings.kinds[part] in ("sonar", "ir") else 0
            robot.play(wait(robot, warm_up_ms), self._guards, False)
        return self.tick()

    def play(self, steps: "Generator[Any, None, Result]") -> "Result":
        return self.may_move().play(steps, self._guards)

    def _stop_on_button(self) -> None:
        if self.live().buttons.take_press():
            raise Fault(_BUTTON)

    # What a program does between its moves.

    def show(self, lines: "list[str]") -> None:
        self._lines = lines
        (self._robot or self._hub).show(lines)

    def wait_for_button(self) -> str:
        """The press is a start, so it ends a stop. Only Ctrl-C and the hub's stop button hold for good."""
        robot = self._may_wait()
        if not isinstance(robot.stopped_by, Fault):
            self.may_move()
        robot.drive.brake()
        self._meant = None  # a hand may move it meanwhile
        self.log.begin("wait_for_button")
        pressed = robot.play(next_press(robot))
        robot.play(robot.take_over(MOTORS))
        self.log.end(pressed)
        return pressed

    def declare(self, call: str, *parts: "float | None") -> None:
        """Sets x_mm, y_mm and heading_deg, but for those that are None."""

        def mended(old: "Posed") -> "Any":
            return tuple([was if part is None else part for was, part in zip(old, parts)])

        pose = self.tick().pose
        self._meant = None if self._rolling else mended(self._meant or pose.now())
        self.log.begin(call, parts)
        pose.reset(*mended(pose.now()))
        self.log.declared()

    def leave_rolling(self, call: str, *arguments: float) -> None:
        """The program has set the wheels going itself."""
        self.log.roll(call, arguments)
        self._rolling = True
        self._meant = None
        self.live().write_motors()
        self.tick()

    def brake(self) -> None:
        robot = self._may_wait()
        robot.drive.brake()
        robot.play(self._resting(), self._guards)
        self.log.end_rolling()

    def _resting(self) -> "Work":
        yield from come_to_rest(self.live())
        self._rolling = False

    # Moves.

    def origin(self) -> "Posed":
        """Where the next move is measured from. While rolling, that is the pose that the program last saw."""
        robot = self.live()
        if self._hub.clock_ms() - robot.now_ms > _STALE_MS:
            robot.pose.refresh()
        return self._meant or robot.pose.now()

    def move(
        self,
        call: "tuple[Any, ...]",
        steps: "Steps",
        timeout_ms: "int | None" = 0,
        until: "Until" = None,
        course: "Course | None" = None,
    ) -> str:
        """A motion from rest to rest, with the ways to end that all share. `call` is for the log."""
        check("timeout_ms", timeout_ms or 0, 0, LONGEST_MS)
        if until is not None and not callable(until):
            raise ValueError("until should be a function, such as lambda: robot.on_line()")
        robot = self.may_move()
        self.log.begin(*call)
        outcome = robot.play(self._moving(steps, timeout_ms, until), self._guards, True, self._set_off())
        if course and outcome == "done":
            self._meant = course.end.pose()  # and it has made sure that the robot is at rest there
        else:
            robot.play(self._resting(), self._guards)
        self.log.end(outcome)
        return outcome

    def _set_off(self) -> bool:
        """True if it may in the frame in which the last move arrived. Only one may, so that time passes."""
        now_ms = self.live().now_ms
        may = self._meant is not None and now_ms != self._set_off_ms
        self._meant = None
        self._set_off_ms = now_ms
        return may and self._hub.clock_ms() - now_ms < self._hub.frame_ms // 2

    def _moving(self, steps: "Steps", timeout_ms: "int | None", until: "Until") -> "Steps":
        robot = self.live()
        began_ms = robot.now_ms
        if self._rolling:
            yield from self._resting()
        while True:
            if until and self._ask(until):
                outcome = "until"
            elif timeout_ms and robot.now_ms - began_ms >= timeout_ms:
                outcome = "timed_out"
            else:
                try:
                    yield next(steps)
                    continue
                except StopIteration as ended:
                    return ended.value
            yield from stop(robot)
            return outcome

    def _ask(self, until: "Callable[[], object]") -> object:
        self._asking = True
        try:
            return until()
        finally:
            self._asking = False
