"""What stood round a simulated robot, apart from the posts. A log holds it as JSON, in mm."""

from typing import Annotated

from pydantic import BaseModel, Field

Mm = Annotated[float, Field(ge=-1e6, le=1e6)]
Pct = Annotated[float, Field(ge=0, le=100)]


class Table(BaseModel):
    """A floor of its own, in place of the contest's arena. Its origin is a corner."""

    length_mm: Mm
    width_mm: Mm
    edge: str
    reflection_pct: Pct
    mat_png: Annotated[str, Field(pattern=r"^[A-Za-z0-9+/=]*$")] = ""  # a small copy, in base 64


class Line(BaseModel):
    points_mm: list[tuple[Mm, Mm]]
    width_mm: Mm
    reflection_pct: Pct


class Goal(BaseModel):
    x_mm: Mm
    y_mm: Mm
    within_mm: Mm


class Scenery(BaseModel):
    table: Table | None = None
    walls: list[tuple[Mm, Mm, Mm, Mm]] = []  # x and y of each end
    boxes: list[tuple[Mm, Mm, Mm, Mm]] = []  # centre, length and width
    legs: list[tuple[Mm, Mm, Mm]] = []  # centre and diameter
    lines: list[Line] = []
    goal: Goal | None = None
