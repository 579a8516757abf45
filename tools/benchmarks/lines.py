"""Lines as they are on mats, against the simulator's truth, at `gym`.

    python tools/benchmarks/lines.py [--runs 100] [--first-seed 1000000] [--only square] [--robot prime]

Exits with 1 if a row is right in fewer than 95 runs of 100, or ever says `done` falsely.
"""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from benchmarks.bench import GYM, NEEDED_SHARE, Bench
from benchmarks.seeds import FIRST_SEED
from posthunt.inputs.arena import Arena
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import RobotSpec

START = (3000, 3000)
LEG_MM = 400
GAP_MM = 60
BEND_MM = 150
WIDTH_MM = 20
ON_COURSE_MM = 30
SQUARE_DEG = 2
ON_EDGE_MM = 4
WEAK_SHARE = 0.7

Point = tuple[float, float]
Stroke = dict[str, Any]


class Trial(NamedTuple):
    outcome: str
    is_there: bool
    seconds: float


def toward(place: Point, heading_deg: float, distance_mm: float) -> Point:
    heading_rad = math.radians(heading_deg)
    return place[0] + distance_mm * math.cos(heading_rad), place[1] + distance_mm * math.sin(heading_rad)


def stroke(points: Sequence[Point], reflection_pct: float, width_mm: float = WIDTH_MM) -> Stroke:
    return {"points_mm": [list(at) for at in points], "width_mm": width_mm, "reflection_pct": reflection_pct}


def blob(place: Point, reflection_pct: float, diameter_mm: float) -> Stroke:
    return stroke([place, toward(place, 0, 1)], reflection_pct, diameter_mm)


def mat(start: Point, heading_deg: float, floor_pct: float, strokes: Sequence[Stroke]) -> Arena:
    """Later strokes are printed over earlier ones."""
    return Arena.model_validate(
        {
            "floor": {"length_mm": 6000, "width_mm": 6000, "edge": "none", "reflection_pct": floor_pct},
            "start": {"x_mm": start[0], "y_mm": start[1], "heading_deg": heading_deg},
            "line": list(strokes),
        }
    )


def play(bench: Bench, call: str, *arguments: object) -> tuple[str, float]:
    began_ms = bench.world.now_ms
    outcome = getattr(bench.rover, call)(*arguments)
    return outcome, (bench.world.now_ms - began_ms) / 1000


def is_on_leg(bench: Bench, corner: Point, heading_deg: float, along_mm: float) -> bool:
    """The axle cuts corners, and an edge is not the line's middle. So the end is known only roughly."""
    x_mm, y_mm, _ = bench.pose()
    ends = [toward(corner, heading_deg, along_mm + off_mm) for off_mm in range(-100, 151, 5)]
    return min(math.dist((x_mm, y_mm), end) for end in ends) < ON_COURSE_MM


def course(features: Sequence[str], speed_mm_s: int, robot: RobotSpec, seed: int) -> Trial:
    """A leg for each feature, in any order, and a corner after each. Two of the corners are of 120°."""
    rng = random.Random(seed)
    floor_pct, line_pct = rng.choice([(85, 8), (10, 80)])
    corners_deg = [120, 120, 90, *(rng.uniform(10, 120) for _ in features)][: len(features)]
    rng.shuffle(corners_deg)
    place, heading_deg = toward(START, 0, -50), 0.0
    pieces, beneath = [[place]], []
    for feature, corner_deg in zip(rng.sample(features, len(features)), corners_deg, strict=True):
        middle = toward(place, heading_deg, rng.uniform(200, 250))
        if feature == "gap":
            pieces[-1].append(middle)
            pieces.append([toward(middle, heading_deg, GAP_MM + WIDTH_MM)])  # a stroke's ends are round
        elif feature == "crossing":
            across_deg = heading_deg + rng.uniform(60, 120)
            beneath.append(stroke([toward(middle, across_deg, way * 100) for way in (-1, 1)], line_pct))
        elif feature == "artwork":
            centre = toward(middle, heading_deg + 90, rng.uniform(-40, 40))
            beneath.append(blob(centre, rng.uniform(floor_pct, line_pct), rng.uniform(60, 150)))
        place = toward(place, heading_deg, LEG_MM + 50)
        pieces[-1].append(place)
        heading_deg += corner_deg * (-1 if heading_deg > 0 else 1 if heading_deg else rng.choice([-1, 1]))
    pieces[-1].append(toward(place, heading_deg, 2 * LEG_MM))
    strokes = beneath + [stroke(piece, line_pct) for piece in pieces]
    start = toward(START, 90, -robot.sensors.floor_right_mm)
    bench = Bench(robot, GYM, seed, table=mat(start, 0, floor_pct, strokes))
    distance_mm = (LEG_MM + 50) * len(features) + 200
    outcome, seconds = play(bench, "follow_line", distance_mm, rng.choice(["left", "right"]), speed_mm_s)
    return Trial(outcome, is_on_leg(bench, place, heading_deg, 250), seconds)


def bend(speed_mm_s: int, robot: RobotSpec, seed: int) -> Trial:
    """A half circle, either way, between two straights."""
    rng = random.Random(seed)
    way = rng.choice([1, -1])
    centre = START[0] + 300, START[1] + way * BEND_MM
    arc = [toward(centre, way * (angle_deg - 90), BEND_MM) for angle_deg in range(0, 181, 5)]
    line = stroke([START, *arc, toward(arc[-1], 180, 600)], 8)
    bench = Bench(
        robot, GYM, seed, table=mat(toward(START, 90, -robot.sensors.floor_right_mm), 0, 85, [line])
    )
    distance_mm = 300 + math.pi * BEND_MM + 200
    outcome, seconds = play(bench, "follow_line", distance_mm, rng.choice(["left", "right"]), speed_mm_s)
    return Trial(outcome, is_on_leg(bench, arc[-1], 180, 200), seconds)


def with_two_floors(robot: RobotSpec) -> RobotSpec:
    if robot.ports.second_floor:
        return robot
    return robot.changed("ports", left_sonar="", front_sonar="", second_floor=robot.ports.front_sonar)


def squaring(blobs: int, weak: bool, robot: RobotSpec, seed: int) -> Trial:
    """From up to 30° askew. Any blobs lie on the way, in any shade."""
    rng = random.Random(seed)
    floor_pct, line_pct = rng.choice([(85, 8), (10, 80)])
    askew_deg = rng.uniform(-30, 30)
    line_x_mm = START[0] + 250 + 100 * blobs
    strokes = []
    for _ in range(blobs):
        centre = toward(toward(START, askew_deg, rng.uniform(220, 400)), 90, rng.uniform(-80, 40))
        strokes.append(blob(centre, rng.uniform(floor_pct, line_pct), rng.uniform(40, 160)))
    strokes.append(stroke([(line_x_mm, 2000), (line_x_mm, 4000)], line_pct))
    bench = Bench(with_two_floors(robot), GYM, seed, table=mat(START, askew_deg, floor_pct, strokes))
    if weak:
        sensor = bench.world.floors[rng.choice(["floor", "second_floor"])]
        read = sensor.reflection_pct
        sensor.reflection_pct = lambda chassis: round(WEAK_SHARE * read(chassis))  # type: ignore[method-assign]
    outcome, seconds = play(bench, "square_on_line")
    x_mm, _, heading_deg = bench.pose()
    off_mm = x_mm + robot.sensors.floor_ahead_mm - (line_x_mm - WIDTH_MM / 2)
    return Trial(outcome, abs(heading_deg) <= SQUARE_DEG and abs(off_mm) <= ON_EDGE_MM, seconds)


COURSE = ("gap", "crossing", "gap", "crossing")
ROWS: dict[str, Callable[[RobotSpec, int], Trial]] = {
    **{f"course at {speed} mm/s": partial(course, COURSE, speed) for speed in (180, 60, 400)},
    "course with artwork": partial(course, ("artwork",) * 3, 180),
    "bend at 200 mm/s": partial(bend, 200),
    "square": partial(squaring, 0, False),
    "square, one sensor 30 % weaker": partial(squaring, 0, True),
    "square, past artwork": partial(squaring, 3, False),
}


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=100)
@click.option("--first-seed", type=click.IntRange(min=0), default=FIRST_SEED)
@click.option("--only", default="", help="Only the rows whose name has this in it.")
@click.option("--robot", "robot_name", default="prime")
def main(runs: int, first_seed: int, only: str, robot_name: str) -> None:
    robot = load_robot(robot_name)
    click.echo(f"| Test | Right, of {runs} | `done` elsewhere | Median time |\n|{'---|' * 4}")
    missed = False
    for name, row in ROWS.items():
        if only in name:
            trials = [row(robot, first_seed + run) for run in range(runs)]
            claims = [trial.is_there for trial in trials if trial.outcome == "done"]
            missed |= sum(claims) < NEEDED_SHARE * runs or not all(claims)
            seconds = statistics.median(trial.seconds for trial in trials)
            click.echo(f"| {name} | {sum(claims)} | {claims.count(False)} | {seconds:.1f} s |")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
