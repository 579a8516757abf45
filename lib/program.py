"""A line of the hub's menu, and what its modes share during one run."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from lib.hints import Steps, Table
    from lib.robot import Robot


class Run:
    """Modes never call each other; they leave notes here. A program that needs more extends it."""

    def __init__(self, robot: "Robot", menu: "list[Program]", program: "Program"):
        self.menu = menu
        self.program = program
        self.started_ms = robot.now_ms
        self.outcome = ""  # of the last mode, for the display
        self.fault = ""
        self.report: "list[str]" = []  # lines for `finished` to show in place of the score
        self.measured: "dict[str, int]" = {}  # by name, for the log
        self.expects_contact = False  # while True, contact is the mode's own business and not a guard's
        self.last_speed_mm_s = self.last_turn_mm_s = 0  # what the wheels were doing when a guard stopped them
        self._robot = robot

    def choose(self, menu: "list[Program]", program: "Program") -> None:
        self.menu = menu
        self.program = program

    def begin_mode(self, reason: str) -> None:
        self.outcome = reason
        self.expects_contact = False

    def expect_contact(self, expected: bool = True) -> None:
        self.expects_contact = expected

    def note_interruption(self) -> None:
        drive = self._robot.drive
        self.last_speed_mm_s = drive.forward.speed_mm_s
        self.last_turn_mm_s = drive.turn.speed_mm_s

    def note_fault(self, text: str) -> None:
        self.fault = text

    # For a program to replace.

    def sense(self) -> None:
        """Called in every frame of a moving mode, before its guards."""

    def is_caught(self) -> bool:
        return self._robot.in_contact()

    def work(self) -> bool:
        """A chore: one short slice of whatever the program thinks about meanwhile. False if there is none."""
        return False

    def taken(self) -> "list[int]":
        """The score so far, for the display and the log."""
        return []

    def posts(self) -> "list[Any]":
        """The map, for the log."""
        return []


class Program:
    """A flat table, the modes that it names, and the parts that it needs."""

    def __init__(
        self,
        name: str,
        table: "Table",
        modes: "Sequence[tuple[str, Callable[[Robot, Any], Steps]]]",
        parts: "tuple[str, ...]",
        hint: str = "",
    ):
        self.name = name
        self.table = table
        self.modes = dict(modes)
        self.numbers = {mode[0]: index + 1 for index, mode in enumerate(modes)}  # for the display
        self.parts = parts  # of those that the robot has
        self.hint = hint  # shown under the name in standby

    def loaded(self) -> "Program":
        """Itself, unless it only stands in the menu for one whose code is not yet loaded."""
        return self

    def new_run(self, robot: "Robot", menu: "list[Program]") -> Run:
        """The robot is on its mark, and its pose has been reset."""
        return Run(robot, menu, self)
