"""Where things stand: a contest's posts or a team's table, from a file or drawn by the contest's rules."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import Any

from pydantic import Field

from posthunt.errors import BadInput
from posthunt.inputs.arena_tables import Arm, Box, Floor, Goal, Launch, Line, Object, Patch, Post, Start, Task
from posthunt.inputs.levels import Level
from posthunt.inputs.mat import check_mat
from posthunt.inputs.settings import MOST_POSTS, Contest, Order, RobotSpec, setting
from posthunt.inputs.things import Bounds, Outline, Thing, walls_round
from posthunt.inputs.toml_file import Table, read_toml, validate

APART_MM = 600
INSIDE_EDGE_MM = 450
FROM_START_MM = 700
_POSTS_IN_ANY_ORDER = 4
_MOST_DRAWS = 100_000
_FLUSH_MM = 0.5  # one thing may stand flat against another, give or take the file's rounding
_MOST_OF_A_KIND = 200


def _many() -> Any:
    return Field(default=[], max_length=_MOST_OF_A_KIND)


class Arena(Table):
    order: Order | None = None  # None: by rising number
    time_limit_s: float | None = setting(None, 1, 1800, "The robot file's if left out")
    post: list[Post] = Field(default=[], max_length=MOST_POSTS)
    floor: Floor | None = None  # None: the robot file's contest
    launch: list[Launch] = _many()
    start: Start = Field(default_factory=lambda given: (given.get("launch") or [Start(x_mm=0, y_mm=0)])[0])
    box: list[Box] = _many()
    object: list[Object] = _many()
    patch: list[Patch] = _many()
    line: list[Line] = _many()
    motor: list[Arm] = _many()
    task: list[Task] = _many()
    goal: Goal | None = None

    def due_order(self) -> list[int] | str:
        return self.order or sorted(post.number for post in self.post) or "any"

    def bounds_mm(self, contest: Contest) -> Bounds:
        """Least x, most x, least y, most y."""
        return (0, self.floor.length_mm, 0, self.floor.width_mm) if self.floor else contest.bounds_mm()

    @property
    def edge(self) -> str:
        return self.floor.edge if self.floor else "line"

    def marks(self) -> Sequence[Start]:
        """Where each launch begins."""
        return self.launch or [self.start]

    def things(self, contest: Contest) -> dict[str, Thing]:
        """All that blocks and echoes, as it stands at the start, each under its key in the file."""
        things = {}
        radius_mm = contest.post_diameter_mm / 2
        for key, post in _keyed("post", self.post).items():
            name = f"post {post.number}"
            things[key] = Thing("post", name, post.x_mm, post.y_mm, radius_mm=radius_mm, post=post)
        for key, box in _keyed("box", self.box).items():
            things[key] = _solid("box", key, box)
        for key, loose in _keyed("object", self.object).items():
            things[key] = thing = _solid("object", key, loose)
            thing.radius_mm, thing.mass_g = (loose.diameter_mm or 0) / 2, loose.mass_g
        if self.edge == "wall":
            things |= {wall.name: wall for wall in walls_round(self.bounds_mm(contest))}
        return things

    def arm_named(self, name: str, port: str = "") -> Arm:
        return next((arm for arm in self.motor if arm.name in (name.lower(), port.lower())), Arm(name=name))


def _keyed(key: str, tables: Sequence[Any]) -> dict[str, Any]:
    return {f"{key}[{index}]": table for index, table in enumerate(tables, 1)}


def _solid(kind: str, key: str, table: Box | Object) -> Thing:
    halves = (table.length_mm or 0) / 2, (table.width_mm or 0) / 2
    return Thing(kind, table.name or key, table.x_mm, table.y_mm, *halves, math.radians(table.heading_deg))


def load_arena(path: Path, robot: RobotSpec | None) -> Arena:
    """With no robot, it is not checked against one."""
    data = read_toml(path)
    if "extends" in data and "post" not in data:
        raise BadInput(f"{path}: extends is for a robot or level file; give those with --robot or --level")
    arena = validate(Arena, data, path)
    if problem := next(chain(_problems(arena), _misfits(arena, robot) if robot else ()), None):
        raise BadInput(f"{path}: {problem}")
    if arena.floor and arena.floor.image is not None:
        image = (path.parent / arena.floor.image).absolute()
        try:
            check_mat(image, arena.floor.mat_mm())
        except BadInput as error:
            raise BadInput(f"{path}: floor.image = {arena.floor.image!r}: {error.message}") from error
        return arena.model_copy(update={"floor": arena.floor.model_copy(update={"image": str(image)})})
    return arena


def _problems(arena: Arena) -> Iterator[str]:
    if not arena.post and not arena.floor:
        yield "post is missing: add a [[post]] table with number, x_mm, y_mm and facing_deg, or a [floor]"
    if arena.floor and "start" not in arena.model_fields_set and not arena.launch:
        yield "start is missing: with [floor], add [start] or [[launch]], with x_mm, y_mm and heading_deg"
    if arena.start.pose() != arena.marks()[0].pose():
        yield "start: differs from launch[1], which is where a match starts; leave [start] out"
    yield from _wrong_names(arena)


def _wrong_names(arena: Arena) -> Iterator[str]:
    tasks, objects = _keyed("task", arena.task), _keyed("object", arena.object)
    solids = _keyed("box", arena.box) | objects
    for tables in (tasks, _keyed("motor", arena.motor), solids):
        names = [table.name for table in tables.values()]
        for index, (key, name) in enumerate(zip(tables, names, strict=True)):
            if name and name in names[:index]:
                yield f"{key}.name = {name!r}: is given twice"
    for key, task in tasks.items():
        for field, tables, kinds in (("object", objects, "object"), ("avoid", solids, "box or object")):
            if (name := getattr(task, field)) and name not in (table.name for table in tables.values()):
                yield f"{key}.{field} = {name!r}: no {kinds} has that name"


def _misfits(arena: Arena, robot: RobotSpec) -> Iterator[str]:
    for key, post in _keyed("post", arena.post).items():
        if post.number > robot.highest_number:
            yield f"{key}.number = {post.number}: this robot reads numbers up to {robot.highest_number}"
    marks = _keyed("launch", arena.launch) or {"start": arena.start}
    yield from _outside(arena, marks, robot.contest)
    yield from _overlaps(arena, marks, robot)
    numbers = sorted(post.number for post in arena.post)
    if isinstance(arena.order, list) and sorted(arena.order) != numbers:
        yield f"order = {arena.order}: should list each post's number once: {numbers}"
    ports = set(robot.profile.ports["motor"]) - {robot.ports.left_motor, robot.ports.right_motor}
    motors = {f"{key}.name": arm.name for key, arm in _keyed("motor", arena.motor).items()}
    motors |= {f"{key}.motor": task.motor for key, task in _keyed("task", arena.task).items()}
    for key, name in motors.items():
        if name is not None and name not in robot.motors and name.upper() not in ports:
            yield f"{key} = {name[:40]!r}: the robot file's [motors] has no such name; give one, or a port"


def _outside(arena: Arena, marks: Mapping[str, Start], contest: Contest) -> Iterator[str]:
    least_x, most_x, least_y, most_y = arena.bounds_mm(contest)
    placed: dict[str, Table | None] = {**marks, "goal": arena.goal}
    for kind in ("post", "box", "object", "patch", "task"):
        placed |= _keyed(kind, getattr(arena, kind))
    for key, table in placed.items():
        for name, least, most in (("x_mm", least_x, most_x), ("y_mm", least_y, most_y)):
            if (value := getattr(table, name, None)) is not None and not least <= value <= most:
                yield f"{key}.{name} = {value:g}: outside the arena, which runs from {least:g} to {most:g}"


def _overlaps(arena: Arena, marks: Mapping[str, Start], robot: RobotSpec) -> Iterator[str]:
    things, outline = arena.things(robot.contest), Outline.of(robot.body)
    for mark_key, mark in marks.items():
        for piece in outline.at(mark.x_mm, mark.y_mm, math.radians(mark.heading_deg)):
            for key, thing in things.items():
                if thing.mass_g and mark is not arena.marks()[0]:
                    continue  # it may have been pushed away by then
                gap_mm, _ = piece.gap_to(thing)
                if thing.post and gap_mm <= 0:
                    yield f"{key}: x_mm and y_mm overlap the robot at its start"
                elif gap_mm < -_FLUSH_MM:
                    yield f"{mark_key}: the robot's {piece.name} reaches {-gap_mm:.3g} mm into {key}"
    for (first, other), (key, thing) in combinations(things.items(), 2):
        if thing.post and other.post:
            if other.post.number == thing.post.number:
                yield f"{key}.number = {thing.post.number}: repeats the number of {first}"
            if thing.gap_to(other)[0] < 0:
                yield f"{key}: x_mm and y_mm overlap {first}, {robot.contest.post_diameter_mm} mm across"
        elif (thing.mass_g or other.mass_g) and thing.gap_to(other)[0] < -_FLUSH_MM:
            loose, solid = (key, first) if thing.mass_g else (first, key)
            yield f"{loose}: x_mm and y_mm overlap {solid}"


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
