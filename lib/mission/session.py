"""The life of a team's program: its start, its frames, its log, and stopping however it ends."""

from micropython import const

from lib.device import Fault
from lib.log.move_log import MoveLog
from lib.mission.arguments import LONGEST_MS, check
from lib.motions import come_to_rest, stop
from lib.robot import Robot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any, Self, TypeVar

    from lib.control.tracks import Stance
    from lib.hints import Hub, Settings, Steps, Work
    from lib.mission.attachment import Attachment
    from lib.mission.course import Course

    Result = TypeVar("Result")
    Until = Callable[[], object] | None

_WARM_UP_MS = const(500)  # of the IR or a sonar: two windows of the blink meter, or five slow echoes
_LEAST_STALL_MS = const(240)  # for 200 ms, an EV3 motor whose cable has come out looks stalled
_STALE_MS = const(80)  # since the last frame: the program has been busy with something else
_OUTSIDE = "use the robot only inside: with Rover(Hub, Settings) as robot"


class Session:
    def __init__(self, open_hub: "Callable[[Settings], Hub]", settings: "Settings"):
        self._hub = open_hub(settings)
        self._settings = settings
        self._lines: "list[str]" = []
        self._robot: "Robot | None" = None
        self._attachments: "dict[str, Attachment]" = {}
        self._meant: "Stance | None" = None  # where the last move was meant to end, if it was done
        self._rolling = False  # the program has set duties of its own
        self._asking = False  # within its `until`
        self._started_ms = 0

    def __enter__(self) -> "Self":
        try:
            robot = Robot(self._hub, self._settings)
            self._log = MoveLog(robot)
            self._robot = robot
            robot.drive.left.stall_ms = robot.drive.right.stall_ms = max(
                self._settings.stall_ms, _LEAST_STALL_MS
            )
            robot.connect(("left_motor", "right_motor"))
            if "touch" in self._settings.ports:
                robot.try_to_connect(("touch",), 0)  # without it, the wheels still feel contact
            robot.stand_by()
            self.show("ready")
            self.wait_for_button()
            self._start("program")
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        return self

    def __exit__(self, _kind: "Any", error: "BaseException | None", _trace: "Any") -> None:
        try:
            if error is None and self._attachments:
                self._play(self._finishing())
        except BaseException as late_error:
            error = late_error
            raise
        finally:
            self._close(error)

    def wait_for_button(self) -> str:
        """Brakes until a button is pressed and let go. Returns "centre", "left" or "right"."""
        robot = self._may_move()
        robot.drive.brake()
        self._meant = None  # a hand may move it meanwhile
        self._log.begin("wait_for_button")
        pressed = None
        while not pressed or robot.buttons.down:
            robot.sense()
            robot.act()
            pressed = pressed or robot.buttons.pressed
        self._log.end(pressed)
        return pressed

    def show(self, *lines: object) -> None:
        self._lines = [str(line) for line in lines]
        self._hub.show(self._lines)

    def _start(self, name: str) -> None:
        """Of the program, or of one of its missions."""
        robot = self._live()
        self.show()
        for _ in robot.get_ready():
            robot.sense()
        robot.drive.set_battery(self._hub.battery_mv())
        robot.pose.reset()
        robot.pose.reset_distance()
        self._meant = (0, 0, 0)
        self._started_ms = robot.now_ms
        self._log.start(name)

    def _finishing(self) -> "Work":
        """Brakes the wheels, and lets the attachments end their moves."""
        self._live().drive.brake()
        for attachment in self._attachments.values():
            yield from attachment._moving()

    def _stop_motors(self) -> None:
        self._live().drive.brake()
        for attachment in self._attachments.values():
            attachment.stop()

    def _close(self, error: "BaseException | None") -> None:
        robot = self._robot
        try:
            if robot:
                self._stop_motors()
            if error is None:
                lines = self._lines + ["done"]
            else:
                lines = ["Stopped:", str(error) if isinstance(error, Fault) else repr(error)]
            if robot and robot.gyro_fault():
                lines.append(robot.gyro_fault())
            self._hub.show(lines, fault=error is not None)
            if robot:
                self._log.finish(error)
                if isinstance(error, Exception):  # Ctrl-C and the hub's stop button are never kept waiting
                    self._log.hold()
        finally:
            self._robot = None
            self._hub.stop()

    def _live(self) -> Robot:
        """Outside the `with` block the tick does not run, and nothing would stop the motors."""
        if self._robot is None:
            self._hub.show(["Stopped:", _OUTSIDE], fault=True)
            raise RuntimeError(_OUTSIDE)
        return self._robot

    def _may_move(self) -> Robot:
        if self._asking:
            raise RuntimeError("until may read the robot, but not drive it or wait")
        return self._live()

    def _tick(self) -> Robot:
        """Lets one tick pass, so that a loop that only reads keeps the robot going."""
        robot = self._live()
        if not self._asking:
            robot.wait_tick()
            self._stop_on_button()
        return robot

    def _use(self, part: str) -> Robot:
        """Opens a sensor if need be, and lets its filter fill before the wheels go on."""
        robot = self._live()
        if not robot.devices[part].connected:
            robot.connect((part,))
            until_ms = robot.now_ms + (1 if part in ("floor", "second_floor", "touch") else _WARM_UP_MS)
            while robot.now_ms < until_ms:
                robot.sense()
                self._stop_on_button()
            robot.act()
        return self._tick()

    def _stop_on_button(self) -> None:
        if self._live().buttons.pressed:
            self._stop_motors()
            self._meant = None
            raise Fault("button pressed")

    def _play(self, steps: "Generator[Any, None, Result]") -> "Result":
        """A step a frame. Whatever goes wrong the wheels stop, since the program may catch it and go on."""
        robot = self._may_move()
        try:
            while True:
                robot.sense()
                self._stop_on_button()
                next(steps)
                robot.act()
        except StopIteration as ended:
            return ended.value
        except BaseException:
            robot.drive.brake()
            raise

    def _resting(self) -> "Work":
        yield from come_to_rest(self._live())
        self._rolling = False

    def _origin(self) -> "Stance":
        """Where the next move is measured from. While rolling, that is the pose that the program last saw."""
        robot = self._live()
        if self._hub.clock_ms() - robot.now_ms > _STALE_MS:
            robot.pose.refresh()
        return self._meant or robot.pose.now()

    def _motion(
        self,
        call: "tuple[Any, ...]",
        steps: "Steps",
        timeout_ms: "int | None",
        until: "Until",
        course: "Course | None" = None,
        near_mm: int = 0,
    ) -> "Steps":
        """A motion from rest to rest, with the ways to end that all share. `call` is for the log.

        Being a generator, it takes none of SPIKE's small stack while the frame's other work is done.
        """
        robot = self._live()
        check("timeout_ms", timeout_ms or 0, 0, LONGEST_MS)
        if until is not None and not callable(until):
            raise ValueError("until should be a function, such as lambda: robot.on_line()")
        began_ms = robot.now_ms
        self._log.begin(*call)
        self._meant = None
        if self._rolling:
            yield from self._resting()
        while True:
            if until and self._ask(until):
                outcome = "until"
            elif near_mm and robot.front_sonar.distance_mm <= near_mm:
                outcome = "near"
            elif timeout_ms and robot.now_ms - began_ms >= timeout_ms:
                outcome = "timed_out"
            else:
                try:
                    yield next(steps)
                    continue
                except StopIteration as ended:
                    outcome = ended.value
                    break
            yield from stop(robot)
            break
        if course and outcome == "done":
            self._meant = course.end  # and it has made sure that the robot is at rest there
        else:
            yield from self._resting()
        self._log.end(outcome)
        return outcome

    def _ask(self, until: "Callable[[], object]") -> object:
        self._asking = True
        try:
            return until()
        finally:
            self._asking = False
