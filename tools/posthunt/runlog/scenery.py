"""What stood round a simulated robot, apart from the posts. A log holds it as JSON, in mm."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

Mm = Annotated[float, Field(ge=-1e6, le=1e6)]
Number = Annotated[float, Field(ge=-1e9, le=1e9)]
Pct = Annotated[float, Field(ge=0, le=100)]
Colour = Annotated[str, Field(pattern=r"^(#[0-9a-f]{6})?$")]


class Table(BaseModel):
    """A floor of its own, in place of the contest's arena. Its origin is a corner."""

    length_mm: Mm
    width_mm: Mm
    edge: str
    reflection_pct: Pct
    mat_png: Annotated[str, Field(pattern=r"^[A-Za-z0-9+/=]*$")] = ""  # a small copy, in base 64
    mat_mm: tuple[Mm, Mm, Mm, Mm] | None = None  # least x and y, most x and y; or else the whole floor


class Line(BaseModel):
    points_mm: list[tuple[Mm, Mm]]
    width_mm: Mm
    reflection_pct: Pct
    colour: Colour = ""  # or else the grey of its reflection


class Rectangle(BaseModel):
    x_mm: Mm  # of its centre
    y_mm: Mm
    length_mm: Mm
    width_mm: Mm
    heading_deg: Number = 0


class Patch(Rectangle):
    colour: Colour


class Shape(Rectangle):
    """A box or an object, where it was at the start."""

    name: str
    kind: Literal["box", "object"]
    round: bool = False  # its length is then its diameter
    path: list[tuple[Number, Mm, Mm, Number]] = []  # time_s, x_mm, y_mm and heading_deg, while it moves

    def pose_at(self, time_s: float) -> tuple[float, float, float]:
        moved = (point[1:] for point in reversed(self.path) if point[0] <= time_s)
        return next(moved, (self.x_mm, self.y_mm, self.heading_deg))


class Goal(BaseModel):
    x_mm: Mm
    y_mm: Mm
    within_mm: Mm
    heading_deg: Number | None = None
    within_deg: Number | None = None


class Target(Goal):
    """A task that has a place."""

    name: str
    motor: str | None = None
    motor_deg: Number | None = None
    object: str | None = None


class Scenery(BaseModel):
    table: Table | None = None
    walls: list[tuple[Mm, Mm, Mm, Mm]] = []  # x and y of each end
    things: list[Shape] = []
    boxes: list[tuple[Mm, Mm, Mm, Mm]] = []  # centre, length and width: how version 2 gave its things
    legs: list[tuple[Mm, Mm, Mm]] = []  # centre and diameter
    patches: list[Patch] = []
    lines: list[Line] = []
    goal: Goal | None = None
    targets: list[Target] = []
    parts: list[tuple[Mm, Mm, Mm, Mm]] = []  # of the robot: ahead and right of the axle, length and width

    @model_validator(mode="after")
    def _boxes_are_things(self) -> Self:
        self.things = self.things or [
            Shape(name=f"box[{index}]", kind="box", x_mm=x, y_mm=y, length_mm=length, width_mm=width)
            for index, (x, y, length, width) in enumerate(self.boxes, 1)
        ]
        return self
