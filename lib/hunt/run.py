"""What the modes of one run share. Modes never call each other; they leave notes here."""

from micropython import const

from lib.hunt.map.mapper import Mapper
from lib.hunt.posts.field import Field
from lib.program import Program as AnyProgram
from lib.program import Run as AnyRun

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hunt.posts.post import Post
    from lib.robot import Robot


class Program(AnyProgram):
    """A program whose runs keep a map."""

    def new_run(self, robot: "Robot", menu: "list[AnyProgram]") -> "Run":
        return Run(robot, menu, self)


class Run(AnyRun):
    def __init__(self, robot: "Robot", menu: "list[AnyProgram]", program: AnyProgram):
        super().__init__(robot, menu, program)
        self.field = Field(robot.settings)
        self.mapper = Mapper(robot, self.field)

        self.target: "Post | None" = None  # the post being visited
        self.hidden: "Post | None" = None  # one noticed behind it
        self.target_is_centre = False  # the target was met on the way in, and stands in for the centre
        self.lookout: "tuple[float, float]" = self.field.centre  # where the next scan is made from
        self.unseen: "tuple[int, int] | None" = None  # the patch of floor that it is meant to show
        self.scanned = False  # a whole turn has been made there
        self.sidesteps = 0
        self.jams = 0  # recoveries running in which the robot could move neither way
        self.lane_mm: "list[float]" = []  # what the last sidestep read along the new lane

    def sense(self) -> None:
        self.mapper.listen()

    def work(self) -> bool:
        return self.mapper.step()

    def taken(self) -> "list[int]":
        return self.field.taken

    def posts(self) -> "list[Post]":
        return self.field.posts
