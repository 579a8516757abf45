"""Where the simulator looks into the running firmware, to tell its story. The firmware cannot look back."""

import traceback
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from posthunt.build.module import MAIN
from posthunt.build.team import is_plain
from posthunt.runlog.layout import MAGIC, Kind, record, strip_checks
from posthunt.sim.call_site import CallSites
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.processor import Stop
from posthunt.sim.journal import Journal
from posthunt.sim.world.world import World

Pose = tuple[float, float, float]
Wait = Literal["start", "pause", "menu", "log"]  # why a team's program waits for a button


class ModeChange(NamedTuple):
    time_ms: int
    mode: str
    reason: str


class Probe:
    """It only watches, so the run is the same without it."""

    def __init__(self, firmware: Firmware, world: World):
        self.robot: Any = None  # the firmware's own objects, once it has made them
        self.runner: Any = None
        self.is_plain = True  # a Pybricks program, until it imports the firmware
        self.journal: Journal | None = None
        self.changes: list[ModeChange] = []
        self.error_on_display = ""  # that a user's program is still showing, before it dies of it
        self.declarations = 0  # how often a team's program has set its pose
        self.on_wait: Callable[[Wait], None] = lambda _wait: None
        self._left_ms: int | None = None
        self._firmware = firmware
        self._world = world
        firmware.on_load["lib.robot"] = lambda module: self._watch_robot(module.Robot)
        firmware.on_load["lib.position.pose"] = lambda module: self._watch_pose(module.Pose)
        firmware.on_load["lib.runner"] = lambda module: self._watch_runner(module.Runner)
        firmware.on_load["lib.menu"] = lambda module: self._watch_menu(module.Menu)
        firmware.on_load["lib.rover"] = lambda module: self._watch_rover(module.Rover)
        firmware.on_load["lib.log.move_log"] = self._watch_last_wait

    def pose(self) -> Pose | None:
        """Where the firmware believes that it is."""
        return self.journal.believed() if self.journal else self.robot and self.robot.pose.now()

    def tap_log(self, name: str) -> "LogTap":
        """Before the run. `name` is that of a team's program."""
        tap = LogTap(self._world, name, is_a_hunt=lambda: self.runner is not None)
        self._firmware.on_load["lib.log.recorder"] = lambda module: tap.watch(module.Recorder)
        return tap

    def keep_journal(self) -> None:
        """If the program is a plain Pybricks one."""
        teams = {path: module for path, module in self._firmware.tree.items() if module.is_teams}
        if (brick := self._world.pybricks) and is_plain(teams):
            prefixes = {module.origin: "" if path == MAIN else f"{path}:" for path, module in teams.items()}
            self.journal = brick.begin_plain_program(CallSites(prefixes))
            self._firmware.builtins["print"] = brick.console.print  # none of its lines is for the display
            self.declarations = 1  # it counts from wherever it starts

    def fault(self) -> str:
        """What the mode runner shows."""
        return self.runner.run.fault if self.runner else ""

    def mapped_posts(self) -> list[Any]:
        return field.posts if (field := self.runner and getattr(self.runner.run, "field", None)) else []

    def finished_ms(self) -> int | None:
        """When the mode runner came to `finished`, if it is there now."""
        return self.changes[-1].time_ms if self.changes and self.changes[-1].mode == "finished" else None

    def has_ended(self) -> bool:
        return self.finished_ms() is not None or self._left_ms is not None

    def ended_ms(self) -> int:
        """When it came to `finished` or left its `with Rover` block, or else now. Its log is saved after."""
        return self.finished_ms() or self._left_ms or self._world.now_ms

    def describe(self, error: BaseException) -> str:
        """The error in one line, with the line of the user's program that led to it."""
        places = self._places_of(error)
        text = ": ".join([*places[-1:], type(error).__name__, str(error)])
        callers = [place for place in places if place.rpartition(":")[0] != places[-1].rpartition(":")[0]]
        return f"{text} (called from {callers[-1]})" if callers else text

    def place_of(self, error: BaseException) -> str:
        """Such as "mission.py:12", or empty if it was not raised within a user's program."""
        return next(reversed(self._places_of(error)), "")

    def _places_of(self, error: BaseException) -> list[str]:
        frames, users_files = traceback.extract_tb(error.__traceback__), self._firmware.users_files
        return [f"{frame.filename}:{frame.lineno}" for frame in frames if frame.filename in users_files]

    def _watch_robot(self, robot_class: Any) -> None:
        self.is_plain = False
        make = robot_class.__init__

        def note_robot(robot: Any, *args: Any, **keywords: Any) -> None:
            make(robot, *args, **keywords)
            self.robot = robot

        robot_class.__init__ = note_robot

    def _watch_runner(self, runner_class: Any) -> None:
        enter = runner_class.enter

        def note_mode(runner: Any, mode: str, reason: str) -> None:
            self.runner = runner
            self.changes.append(ModeChange(self._world.now_ms, mode, reason))
            enter(runner, mode, reason)

        runner_class.enter = note_mode

    def _watch_rover(self, rover_class: Any) -> None:
        enter, leave, wait_for_button = (
            rover_class.__enter__,
            rover_class.__exit__,
            rover_class.wait_for_button,
        )

        def note_and_enter(rover: Any) -> Any:
            self._left_ms = None
            self.on_wait("start")
            return enter(rover)

        def note_and_leave(rover: Any, kind: Any, error: BaseException | None, trace: Any) -> None:
            """A `Rover` shows an error for a while before it passes it on, and the run may end first."""
            self._left_ms = None if isinstance(error, Stop) else self._world.now_ms
            if isinstance(error, Exception):
                self.error_on_display = self.describe(error)
            leave(rover, kind, error, trace)
            self.error_on_display = ""

        def note_and_wait(rover: Any, *args: Any, **keywords: Any) -> Any:
            self.on_wait("pause")
            return wait_for_button(rover, *args, **keywords)

        rover_class.__enter__, rover_class.__exit__ = note_and_enter, note_and_leave
        rover_class.wait_for_button = note_and_wait

    def _watch_last_wait(self, module: Any) -> None:
        hold = module.MoveLog.hold

        def note_and_hold(log: Any) -> None:
            if not self.error_on_display:
                self.on_wait("log")
            hold(log)

        module.MoveLog.hold = note_and_hold

    def _watch_menu(self, menu_class: Any) -> None:
        show = menu_class.show

        def note_and_show(menu: Any, robot: Any) -> None:
            if self.runner is None:
                self.on_wait("menu")
            show(menu, robot)

        menu_class.show = note_and_show

    def _watch_pose(self, pose_class: Any) -> None:
        reset = pose_class.reset

        def note_declaration(pose: Any, *args: Any, **keywords: Any) -> None:
            reset(pose, *args, **keywords)
            self.declarations += self.runner is None  # the hunt's own corrections keep its origin

        pose_class.reset = note_declaration


class LogTap:
    """What the firmware's recorder writes, and the true pose at the very moment of each sample."""

    def __init__(self, world: World, name: str, is_a_hunt: Callable[[], bool]):
        self.has_begun = False
        self.opened_ms = 0
        self.true_poses: list[Pose] = []
        self._world = world
        self._name = name
        self._is_a_hunt = is_a_hunt
        self._recorder: Any = None
        self._earlier = b""  # logs of the same program, which the hub has since replaced
        self._sealed = False

    def all_records(self) -> bytes:
        return self._earlier + self.last_records()[len(MAGIC) + 1 :] if self._earlier else self.last_records()

    def last_records(self) -> bytes:
        """The simulator may have stopped before the recorder did, so this may add a sample."""
        recorder = self._recorder
        with self._world.processor.unmetered():
            if recorder.recording:
                recorder.close("stopped", "")
            while recorder.at_rest and not self._sealed:
                recorder.rest()
            if not self._sealed:
                list(recorder.seal())
            return strip_checks(b"".join(recorder.log.pieces()))[0]

    def watch(self, recorder_class: Any) -> None:
        world = self._world
        open_log, write_sample, seal = recorder_class.open, recorder_class.write_sample, recorder_class.seal

        def note_start(recorder: Any, name: str, started_ms: int) -> None:
            if self.has_begun and not self._is_a_hunt():
                self._earlier = self.all_records() + record(Kind.NEXT_LOG, world.now_ms - self.opened_ms)
            else:
                self.opened_ms, self.true_poses = world.now_ms, []
            self._recorder, self.has_begun = recorder, True
            open_log(recorder, self._name if name == "program" else name, started_ms)

        def note_pose(recorder: Any, believed: Pose) -> bool:
            pose = world.chassis.pose()
            written = write_sample(recorder, believed)
            if written:
                self.true_poses.append(pose)
            self._sealed = False
            return written

        def note_end(recorder: Any) -> Iterator[None]:
            yield from seal(recorder)
            self._sealed = True

        recorder_class.open, recorder_class.seal = note_start, note_end
        recorder_class.write_sample = note_pose
