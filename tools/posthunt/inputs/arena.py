"""Where things stand: a contest's posts or a team's table, from a file or drawn by the contest's rules."""

import math
import random
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from posthunt.errors import BadInput
from posthunt.inputs.levels import Level
from posthunt.inputs.mat import read_mat
from posthunt.inputs.settings import MOST_POSTS, Contest, Order, RobotSpec, setting
from posthunt.inputs.toml_file import Table, read_toml, validate
from posthunt.sim.world.things import Bounds, Outline, Thing, walls_round

APART_MM = 600
INSIDE_EDGE_MM = 450
FROM_START_MM = 700
_POSTS_IN_ANY_ORDER = 4
_MOST_DRAWS = 100_000
_LONGEST_MM = 20_000
_FLUSH_MM = 0.5  # a robot may start flat against a wall, give or take the file's rounding
_MOST_BOXES = _MOST_LINES = 100
_MOST_POINTS = 1000


def _point(point: Any) -> tuple[float, float]:
    is_pair = isinstance(point, list | tuple) and len(point) == 2
    if not is_pair or not all(type(mm) in (int, float) and abs(mm) <= _LONGEST_MM for mm in point):
        raise ValueError(f"should be [x, y]: two numbers within ±{_LONGEST_MM}")
    return point[0], point[1]


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _place(meaning: str) -> Any:
    return setting(..., -_LONGEST_MM, _LONGEST_MM, meaning)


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

    @model_validator(mode="after")
    def _has_one_surface(self) -> Self:
        if self.image is not None and self.reflection_pct is not None:
            raise ValueError("give reflection_pct or image, not both")
        return self


class Start(Table):
    x_mm: float = _place("The middle of the axle")
    y_mm: float = _place("The middle of the axle")
    heading_deg: float = setting(0, -360, 360, "Clockwise from x")


class Box(Table):
    x_mm: float = _place("Its centre")
    y_mm: float = _place("Its centre")
    length_mm: float = setting(..., 5, _LONGEST_MM, "Along x")
    width_mm: float = setting(..., 5, _LONGEST_MM, "Along y")


class Line(Table):
    points_mm: list[Annotated[tuple[float, float], BeforeValidator(_point)]] = Field(max_length=_MOST_POINTS)
    width_mm: float = setting(20, 1, 1000, "Its ends and corners are round")
    reflection_pct: float = setting(8, 0, 100, "Black ink or tape reflects about 8")

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if len(set(self.points_mm)) < 2:
            raise ValueError("points_mm needs two different points or more")
        return self


class Goal(Table):
    x_mm: float = _place("The middle of the axle")
    y_mm: float = _place("The middle of the axle")
    within_mm: float = setting(..., 0.1, _LONGEST_MM, "How far from there a clean run may end")
    heading_deg: float | None = setting(None, -360, 360, "Any heading will do if this is left out")
    within_deg: float | None = setting(None, 0.1, 180, "How far from that heading")

    @model_validator(mode="after")
    def _heading_has_a_bound(self) -> Self:
        if (self.heading_deg is None) != (self.within_deg is None):
            raise ValueError("heading_deg and within_deg go together: give both or neither")
        return self

    def miss(self, x_mm: float, y_mm: float, heading_deg: float) -> tuple[float, float]:
        """How far that pose is from the goal, in mm and in degrees."""
        off_deg = 0 if self.heading_deg is None else math.remainder(heading_deg - self.heading_deg, 360)
        return math.hypot(x_mm - self.x_mm, y_mm - self.y_mm), abs(off_deg)

    def holds(self, x_mm: float, y_mm: float, heading_deg: float) -> bool:
        off_mm, off_deg = self.miss(x_mm, y_mm, heading_deg)
        return off_mm <= self.within_mm and off_deg <= (self.within_deg or 0)


class Arm(Table):
    name: Annotated[str, BeforeValidator(_lower)]
    least_deg: float | None = setting(
        None, -100_000, 0, "The motor's angle at one stop, from where it starts"
    )
    most_deg: float | None = setting(None, 0, 100_000, "And at the other")
    load_pct: float = setting(0, -100, 100, "The duty that holds it up against its weight")


class Arena(Table):
    order: Order | None = None  # None: by rising number
    post: list[Post] = Field(default=[], max_length=MOST_POSTS)
    floor: Floor | None = None  # None: the robot file's contest
    start: Start = Start(x_mm=0, y_mm=0)
    box: list[Box] = Field(default=[], max_length=_MOST_BOXES)
    line: list[Line] = Field(default=[], max_length=_MOST_LINES)
    goal: Goal | None = None
    motor: list[Arm] = Field(default=[])

    def due_order(self) -> list[int] | str:
        return self.order or sorted(post.number for post in self.post) or "any"

    def bounds_mm(self, contest: Contest) -> Bounds:
        """Least x, most x, least y, most y."""
        return (0, self.floor.length_mm, 0, self.floor.width_mm) if self.floor else contest.bounds_mm()

    @property
    def edge(self) -> str:
        return self.floor.edge if self.floor else "line"

    def things(self, contest: Contest) -> dict[str, Thing]:
        """All that blocks and echoes, each under the key that names it in the file."""
        things = {}
        for index, post in enumerate(self.post, 1):
            things[f"post[{index}]"] = Thing.round(
                "post", post.x_mm, post.y_mm, contest.post_diameter_mm, post
            )
        for index, box in enumerate(self.box, 1):
            things[f"box[{index}]"] = Thing("box", box.x_mm, box.y_mm, box.length_mm / 2, box.width_mm / 2)
        if self.edge == "wall":
            for wall in walls_round(self.bounds_mm(contest)):
                things[f"the wall at {_face_of(wall)}"] = wall
        return things

    def arm_named(self, name: str) -> Arm:
        return next((arm for arm in self.motor if arm.name == name), Arm(name=name))


def _face_of(wall: Thing) -> str:
    axis, middle_mm, half_mm = min(
        ("x", wall.x_mm, wall.half_x_mm), ("y", wall.y_mm, wall.half_y_mm), key=lambda side: side[2]
    )
    return f"{axis} = {max(0, middle_mm - half_mm):g}"


def load_arena(path: Path, robot: RobotSpec) -> Arena:
    data = read_toml(path)
    if "extends" in data and "post" not in data:
        raise BadInput(f"{path}: extends is for a robot or level file; give those with --robot or --level")
    arena = validate(Arena, data, path)
    if problem := next(_problems(arena, robot), None):
        raise BadInput(f"{path}: {problem}")
    if arena.floor and arena.floor.image is not None:
        image = (path.parent / arena.floor.image).absolute()
        try:
            read_mat(image)
        except BadInput as error:
            raise BadInput(f"{path}: floor.image = {arena.floor.image!r}: {error.message}") from error
        return arena.model_copy(update={"floor": arena.floor.model_copy(update={"image": str(image)})})
    return arena


def _problems(arena: Arena, robot: RobotSpec) -> Iterator[str]:
    if not arena.post and not arena.floor:
        yield "post is missing: add a [[post]] table with number, x_mm, y_mm and facing_deg, or a [floor]"
    if arena.floor and "start" not in arena.model_fields_set:
        yield "start is missing: with [floor], add a [start] table with x_mm, y_mm and heading_deg"
    highest = robot.highest_number
    for index, post in enumerate(arena.post, 1):
        if post.number > highest:
            yield f"post[{index}].number = {post.number}: this robot reads numbers up to {highest}"
    yield from _outside(arena, robot.contest)
    yield from _overlaps(arena, robot)
    numbers = sorted(post.number for post in arena.post)
    if isinstance(arena.order, list) and sorted(arena.order) != numbers:
        yield f"order = {arena.order}: should list each post's number once: {numbers}"
    names = [arm.name for arm in arena.motor]
    for index, name in enumerate(names, 1):
        if name not in robot.motors:
            yield f"motor[{index}].name = {name!r}: the robot file's [motors] has no such name"
        if name in names[: index - 1]:
            yield f"motor[{index}].name = {name!r}: is given twice"


def _outside(arena: Arena, contest: Contest) -> Iterator[str]:
    least_x, most_x, least_y, most_y = arena.bounds_mm(contest)
    placed: dict[str, Post | Box | Start | Goal | None] = {
        **{f"post[{index}]": post for index, post in enumerate(arena.post, 1)},
        **{f"box[{index}]": box for index, box in enumerate(arena.box, 1)},
        "start": arena.start,
        "goal": arena.goal,
    }
    for key, table in placed.items():
        for name, least, most in (("x_mm", least_x, most_x), ("y_mm", least_y, most_y)):
            if table and not least <= (value := getattr(table, name)) <= most:
                yield f"{key}.{name} = {value:g}: outside the arena, which runs from {least:g} to {most:g}"


def _overlaps(arena: Arena, robot: RobotSpec) -> Iterator[str]:
    start, outline = arena.start, Outline.of(robot.body)
    for key, thing in arena.things(robot.contest).items():
        gap_mm, _ = outline.gap_to(thing, start.x_mm, start.y_mm, math.radians(start.heading_deg))
        if thing.post and gap_mm <= 0:
            yield f"{key}: x_mm and y_mm overlap the robot at its start"
        elif gap_mm < -_FLUSH_MM:
            yield f"start: the robot's body reaches {-gap_mm:.3g} mm into {key}"
    diameter_mm = robot.contest.post_diameter_mm
    for (first, other), (index, post) in combinations(enumerate(arena.post, 1), 2):
        if other.number == post.number:
            yield f"post[{index}].number = {post.number}: repeats the number of post[{first}]"
        if math.hypot(post.x_mm - other.x_mm, post.y_mm - other.y_mm) < diameter_mm:
            yield f"post[{index}]: x_mm and y_mm overlap post[{first}], {diameter_mm} mm across"


def random_arena(seed: int, contest: Contest, level: Level) -> Arena:
    """One post for each number of the order. A layout that breaks a rule is drawn again whole."""
    rng = random.Random(f"arena {seed}")
    in_any_order = range(1, (contest.post_count or min(_POSTS_IN_ANY_ORDER, len(contest.blink_hz))) + 1)
    numbers = in_any_order if contest.order == "any" else sorted(contest.order)
    least_x, most_x, least_y, most_y = contest.bounds_mm()
    centre = ((least_x + most_x) / 2, (least_y + most_y) / 2)
    for _ in range(_MOST_DRAWS):
        places = [
            (
                rng.uniform(least_x + INSIDE_EDGE_MM, most_x - INSIDE_EDGE_MM),
                rng.uniform(least_y + INSIDE_EDGE_MM, most_y - INSIDE_EDGE_MM),
            )
            for _ in numbers
        ]
        if (
            all(math.hypot(*place) >= FROM_START_MM for place in places)
            and all(math.dist(place, centre) <= level.posts_within_mm for place in places)
            and all(math.dist(*pair) >= APART_MM for pair in combinations(places, 2))
        ):
            posts = [
                Post(number=number, x_mm=x_mm, y_mm=y_mm, facing_deg=rng.uniform(-180, 180))
                for number, (x_mm, y_mm) in zip(numbers, places, strict=True)
            ]
            return Arena(order=contest.order, post=posts)
    raise BadInput(
        f"the robot file's contest.arena_length_mm and arena_width_mm leave no room for {len(numbers)}"
        " random posts; give an arena file"
    )
