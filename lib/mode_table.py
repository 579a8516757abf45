"""A flat table of modes, and the notes that they share during one run."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from lib.hints import Steps, Table, Work
    from lib.log.recorder import Recorder
    from lib.menu import Menu
    from lib.robot import Robot


class Notes:
    """Modes never call each other; they leave notes here. A table that needs more extends it."""

    def __init__(self, robot: "Robot", menu: "Menu", program: "ModeTable"):
        self.menu = menu
        self.program = program
        self.started_ms = robot.now_ms
        self.outcome = ""  # of the last mode, for the display
        self.fault = ""
        self.report: "list[str]" = []  # lines for `finished` to show in place of the result
        self.expects_contact = False  # while True, contact is the mode's own business and not a guard's
        self.last_speed_mm_s = self.last_turn_mm_s = 0  # what the wheels were doing when a guard stopped them
        self.senses: "tuple[Callable[[], None], ...]" = ()  # called in each frame, before the guards
        self._robot = robot

    def choose(self, menu: "Menu", program: "ModeTable") -> None:
        self.menu = menu
        self.program = program

    def begin_mode(self, reason: str) -> None:
        self.outcome = reason
        self.expects_contact = False

    def expect_contact(self, expected: bool = True) -> None:
        self.expects_contact = expected

    def note_interruption(self) -> None:
        drive = self._robot.drive
        self.last_speed_mm_s = drive.forward_mm_s
        self.last_turn_mm_s = drive.turn_mm_s

    def note_fault(self, text: str) -> None:
        self.fault = text

    def show_result(self) -> None:
        robot = self._robot
        lines = ["Fault: " + self.fault] if self.fault else [self.outcome.replace("_", " ")]
        lines += self.report or self.result()
        if robot.gyro_fault():
            lines.append(robot.gyro_fault())
        lines.append(str(robot.late_frames) + " late frames")
        robot.show(lines, fault=bool(self.fault))

    # For a table's own notes to replace.

    def is_at_line(self) -> bool:
        return self._robot.on_line

    def is_caught(self) -> bool:
        return self._robot.in_contact()

    def work(self) -> bool:
        """A chore: one short slice of whatever the modes think about meanwhile. False if there is none."""
        return False

    def progress(self) -> "list[int]":
        """Numbers for the display, beside the mode's name."""
        return []

    def result(self) -> "list[str]":
        return [str((self._robot.now_ms - self.started_ms) // 1000) + " s"]

    def record(self, recorder: "Recorder") -> None:
        """Adds its own records to the log, a few times a second."""

    def record_end(self, recorder: "Recorder") -> "Work":
        """Adds its last records, one a step."""
        yield None


class ModeTable:
    """The rows, the modes that they name, and the parts that those need."""

    notes = Notes  # each run gets new ones, once the robot is on its mark

    def __init__(
        self,
        name: str,
        table: "Table",
        modes: "Sequence[tuple[str, Callable[[Robot, Any], Steps]]]",
        parts: "tuple[str, ...]",
    ):
        self.name = name
        self.table = table
        self.modes = dict(modes)
        self.numbers = {mode[0]: index + 1 for index, mode in enumerate(modes)}  # for the display
        self.parts = parts
