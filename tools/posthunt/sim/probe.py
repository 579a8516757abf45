"""Where the simulator looks into the running firmware, to tell its story. The firmware cannot look back."""

import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from posthunt.sim.loader import Firmware
from posthunt.sim.world import World

Pose = tuple[float, float, float]


class ModeChange(NamedTuple):
    time_ms: int
    mode: str
    reason: str


class Probe:
    """It only watches, so the run is the same without it."""

    def __init__(self, firmware: Firmware, world: World):
        self.robot: Any = None  # the firmware's own objects, once it has made them
        self.runner: Any = None
        self.changes: list[ModeChange] = []
        self.error_on_display = ""  # that a user's program is still showing, before it dies of it
        self.on_wait_for_button: Callable[[], None] = lambda: None
        self._firmware = firmware
        self._world = world
        firmware.on_load["lib.robot"] = lambda module: self._watch_robot(module.Robot)
        firmware.on_load["lib.runner"] = lambda module: self._watch_runner(module.Runner)
        firmware.on_load["lib.rover"] = lambda module: self._watch_rover(module.Rover)

    def pose(self) -> Pose | None:
        """Where the firmware believes that it is."""
        return self.robot and self.robot.pose.now()

    def fault(self) -> str:
        """What the mode runner shows."""
        return self.runner.run.fault if self.runner else ""

    def finished_ms(self) -> int | None:
        """When the mode runner came to `finished`, if it is there now."""
        return self.changes[-1].time_ms if self.changes and self.changes[-1].mode == "finished" else None

    def describe(self, error: BaseException) -> str:
        """The error in one line, with the line of the user's program that led to it."""
        return f"{self.place_of(error)}{type(error).__name__}: {error}"

    def place_of(self, error: BaseException) -> str:
        """Such as "mission.py:12: ", or empty if it was not raised within a user's program."""
        users_files = self._firmware.users_files
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in users_files]
        return f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""

    def _watch_robot(self, robot_class: Any) -> None:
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
        wait_for_button, leave = rover_class.wait_for_button, rover_class.__exit__

        def note_and_wait(rover: Any, *args: Any, **keywords: Any) -> Any:
            self.on_wait_for_button()
            return wait_for_button(rover, *args, **keywords)

        def note_and_leave(rover: Any, kind: Any, error: BaseException | None, trace: Any) -> None:
            """A `Rover` shows an error for a while before it passes it on, and the run may end first."""
            if isinstance(error, Exception):
                self.error_on_display = self.describe(error)
            leave(rover, kind, error, trace)
            self.error_on_display = ""

        rover_class.wait_for_button, rover_class.__exit__ = note_and_wait, note_and_leave
