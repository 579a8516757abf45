"""What the modes of one run share. Modes never call each other; they leave notes here."""

from micropython import const

from lib.hunt.map.mapper import Mapper
from lib.hunt.posts.field import Field

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from lib.hints import Steps, Table
    from lib.hunt.posts.post import Post
    from lib.robot import Robot


class Program:
    """One line of the menu: a flat table, the modes it names, and the parts it needs."""

    def __init__(
        self,
        name: str,
        table: "Table",
        modes: "Sequence[tuple[str, Callable[[Robot, Run], Steps]]]",
        parts: "tuple[str, ...]",
        hint: str = "",
    ):
        self.name = name
        self.table = table
        self.modes = dict(modes)
        self.numbers = {mode[0]: index + 1 for index, mode in enumerate(modes)}  # for the display
        self.parts = parts  # of those that the robot has
        self.hint = hint  # shown under the name in standby


class Run:
    def __init__(self, robot: "Robot", menu: "list[Program]", program: Program):
        self.menu = menu
        self.program = program
        self.field = Field(robot.settings)
        self.mapper = Mapper(robot, self.field)

        self.started_ms = 0
        self.outcome = ""  # of the mode before this one
        self.fault = ""
        self.report: "list[str]" = []  # lines for `finished` to show in place of the score
        self.expects_contact = False  # while True, contact is the mode's own business and not a guard's
        self.last_speed_mm_s = self.last_turn_mm_s = 0  # what the wheels were doing when a guard stopped them

        self.target: "Post | None" = None  # the post being visited
        self.hidden: "Post | None" = None  # one noticed behind it
        self.target_is_centre = False  # the target was met on the way in, and stands in for the centre
        self.lookout: "tuple[float, float]" = self.field.centre  # where the next scan is made from
        self.unseen: "tuple[int, int] | None" = None  # the patch of floor that it is meant to show
        self.scanned = False  # a whole turn has been made there
        self.sidesteps = 0
        self.jams = 0  # recoveries running in which the robot could move neither way
        self.lane_mm: "list[float]" = []  # what the last sidestep read along the new lane
