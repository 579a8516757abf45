"""The tables that an arena file is made of, each checked by itself. arena.py checks them together."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from posthunt.inputs.settings import MOST_POSTS, setting
from posthunt.inputs.toml_file import Table

_LONGEST_MM = 20_000
_MOST_POINTS = 1000
_MOST_PRESSES = 20
_COLOURS = {  # as print reflects them, which is duller than a screen
    "black": "#141414",
    "white": "#e6e6e6",
    "red": "#bf1f26",
    "yellow": "#e6cc26",
    "green": "#1f8c40",
    "blue": "#1a4db3",
}


def _numbers(shape: str, count: int) -> BeforeValidator:
    def check(numbers: Any) -> tuple[float, ...]:
        fits = isinstance(numbers, list | tuple) and len(numbers) == count
        if not fits or not all(type(mm) in (int, float) and abs(mm) <= _LONGEST_MM for mm in numbers):
            raise ValueError(f"should be {shape}: {count} numbers within ±{_LONGEST_MM}")
        return tuple(numbers)

    return BeforeValidator(check)


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _name(name: str) -> str:
    if not (0 < len(name.strip()) <= 40 and name.isprintable()):
        raise ValueError("a name is one line of 1 to 40 letters")
    return name.strip()


def _as_hex(colour: str) -> str:
    colour = _COLOURS.get(_lower(colour), _lower(colour))
    if not re.fullmatch("#[0-9a-f]{6}", colour):
        raise ValueError(f'should be one of {", ".join(_COLOURS)}, or such as "#ff8800"')
    return colour


def button_called(name: str) -> str:
    button = _lower(name).replace("center", "centre")
    if button not in ("left", "centre", "right"):
        raise ValueError(f"no button is called {name[:40]!r}; there are left, centre and right")
    return button


def _place(meaning: str, default: Any = ...) -> Any:
    return setting(default, -_LONGEST_MM, _LONGEST_MM, meaning)


def _heading(meaning: str, default: Any = 0) -> Any:
    return setting(default, -360, 360, meaning)


def _together(table: Table, *keys: str) -> None:
    if len({getattr(table, key) is None for key in keys}) > 1:
        both, neither = ("both", "neither") if len(keys) == 2 else ("all", "none")
        raise ValueError(f"{', '.join(keys[:-1])} and {keys[-1]} go together: give {both} or {neither}")


Name = Annotated[str, AfterValidator(_name)]
Colour = Annotated[str, AfterValidator(_as_hex)]
MotorName = Annotated[str, BeforeValidator(_lower)]  # or its port


class Post(Table):
    number: Annotated[int, Field(ge=1, le=MOST_POSTS)]
    x_mm: float
    y_mm: float
    facing_deg: Annotated[float, Field(ge=-360, le=360)]
    lit: bool = True  # false rehearses a post whose IR is broken


class Floor(Table):
    length_mm: float = setting(..., 200, _LONGEST_MM, "Along x, from the corner that is the origin")
    width_mm: float = setting(..., 200, _LONGEST_MM, "Along y, to the right of x")
    edge: Annotated[Literal["wall", "line", "none"], BeforeValidator(_lower)] = "wall"
    reflection_pct: float | None = setting(None, 0, 100, "Of the bare floor; the level's if left out")
    image: str | None = None  # as typed, until load_arena makes it a whole path
    image_mm: Annotated[
        tuple[float, float, float, float] | None, _numbers("[least x, least y, most x, most y]", 4)
    ] = None

    @model_validator(mode="after")
    def _has_room_for_its_image(self) -> Self:
        if self.image_mm is None and self.image is not None and self.reflection_pct is not None:
            raise ValueError("give reflection_pct or image, not both, unless image_mm leaves some floor bare")
        if self.image_mm and self.image is None:
            raise ValueError("image_mm needs an image")
        least_x, least_y, most_x, most_y = self.mat_mm()
        if min(most_x - least_x, most_y - least_y) < 1:
            raise ValueError("image_mm should be [least x, least y, most x, most y]")
        return self

    def mat_mm(self) -> tuple[float, float, float, float]:
        return self.image_mm or (0, 0, self.length_mm, self.width_mm)


class Start(Table):
    x_mm: float = _place("The middle of the axle")
    y_mm: float = _place("The middle of the axle")
    heading_deg: float = _heading("Clockwise from x")

    def pose(self) -> tuple[float, float, float]:
        return self.x_mm, self.y_mm, self.heading_deg


class Launch(Start):
    name: Name | None = None
    buttons: list[Annotated[str, AfterValidator(button_called)]] = Field(
        default=["centre"], min_length=1, max_length=_MOST_PRESSES
    )
    handling_s: float = setting(5, 0, 1800, "From the end of the last launch to this one's last button")


class Rectangle(Table):
    x_mm: float = _place("Its centre")
    y_mm: float = _place("Its centre")
    length_mm: float = setting(..., 5, _LONGEST_MM, "Along its heading")
    width_mm: float = setting(..., 5, _LONGEST_MM, "Across that")
    heading_deg: float = _heading("Clockwise from x")


class Box(Rectangle):
    name: Name | None = None


class Patch(Rectangle):
    colour: Colour


class Object(Table):
    name: Name | None = None
    x_mm: float = _place("Its centre")
    y_mm: float = _place("Its centre")
    length_mm: float | None = setting(None, 10, _LONGEST_MM, "Along its heading")
    width_mm: float | None = setting(None, 10, _LONGEST_MM, "Across that")
    diameter_mm: float | None = setting(None, 10, _LONGEST_MM, "Of a round one")
    heading_deg: float = _heading("Clockwise from x")
    mass_g: float = setting(40, 0.1, 100_000, "It loads the motors that push it")

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        _together(self, "length_mm", "width_mm")
        if (self.length_mm is None) == (self.diameter_mm is None):
            raise ValueError("give either length_mm and width_mm, or diameter_mm")
        return self


class Line(Table):
    points_mm: list[Annotated[tuple[float, float], _numbers("[x, y]", 2)]] = Field(max_length=_MOST_POINTS)
    width_mm: float = setting(20, 1, 1000, "Its ends and corners are round")
    reflection_pct: float = setting(8, 0, 100, "Black ink or tape reflects about 8")
    colour: Colour | None = None

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if len(set(self.points_mm)) < 2:
            raise ValueError("points_mm needs two different points or more")
        return self


class Goal(Table):
    x_mm: float = _place("The middle of the axle")
    y_mm: float = _place("The middle of the axle")
    within_mm: float = setting(..., 0.1, _LONGEST_MM, "How far from there a clean run may end")
    heading_deg: float | None = _heading("Any heading will do if this is left out", None)
    within_deg: float | None = setting(None, 0.1, 180, "How far from that heading")

    @model_validator(mode="after")
    def _heading_has_a_bound(self) -> Self:
        _together(self, "heading_deg", "within_deg")
        return self

    def miss(self, x_mm: float, y_mm: float, heading_deg: float) -> tuple[float, float]:
        """How far that pose is from the goal, in mm and in degrees."""
        off_deg = 0 if self.heading_deg is None else math.remainder(heading_deg - self.heading_deg, 360)
        return math.hypot(x_mm - self.x_mm, y_mm - self.y_mm), abs(off_deg)

    def holds(self, x_mm: float, y_mm: float, heading_deg: float) -> bool:
        off_mm, off_deg = self.miss(x_mm, y_mm, heading_deg)
        return off_mm <= self.within_mm and off_deg <= (self.within_deg or 0)


class Task(Table):
    name: Name
    points: int = setting(0, 0, 100_000, "What it is worth")
    x_mm: float | None = _place("Where the axle or the object must be", None)
    y_mm: float | None = _place("Where the axle or the object must be", None)
    within_mm: float | None = setting(None, 0.1, _LONGEST_MM, "How far from there will do")
    heading_deg: float | None = _heading("Any heading will do if this is left out", None)
    within_deg: float | None = setting(None, 0.1, 180, "How far from that heading")
    motor: MotorName | None = None
    motor_deg: float | None = setting(None, -100_000, 100_000, "The angle that it must pass there")
    object: Name | None = None
    avoid: Name | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.avoid and (others := sorted(self.model_fields_set - {"name", "points", "avoid"})):
            raise ValueError(f"avoid is a task by itself: leave out {others[0]}")
        _together(self, "x_mm", "y_mm", "within_mm")
        _together(self, "heading_deg", "within_deg")
        _together(self, "motor", "motor_deg")
        if not self.avoid and self.x_mm is None:
            raise ValueError("give x_mm, y_mm and within_mm, or else avoid")
        if self.motor is not None and self.object:
            raise ValueError("give motor or object, not both")
        return self

    def place(self) -> Goal:
        """A thing to avoid has none."""
        return Goal.model_validate(self, from_attributes=True)


class Arm(Table):
    name: MotorName
    least_deg: float | None = setting(
        None, -100_000, 0, "The motor's angle at one stop, from where it starts"
    )
    most_deg: float | None = setting(None, 0, 100_000, "And at the other")
    load_pct: float = setting(0, -100, 100, "The duty that holds it up against its weight")
