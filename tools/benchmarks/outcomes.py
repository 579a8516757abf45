"""Short random programs on tables with obstacles, at `gym`: is each outcome true?

    python tools/benchmarks/outcomes.py [--runs 2000] [--first-seed 1000000]

The hubs take turns. Lists each outcome that the simulator's truth contradicts, and then exits with 1.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import click

from benchmarks.bench import ARM_PORTS, GYM, Bench
from benchmarks.lines import with_two_floors
from benchmarks.seeds import FIRST_SEED
from posthunt.inputs.arena import Arena
from posthunt.inputs.robot_file import robot_from

ROBOTS = [
    with_two_floors(robot_from({"extends": hub, "motors": {"arm": port}}, hub))
    for hub, port in ARM_PORTS.items()
]
MOVES = 4
LENGTH_MM, WIDTH_MM = 1200, 900
LINE_X_MM, LINE_Y_MM = 800, 450  # two lines, right across the table
# What a sound move may be out by: a little to begin with, and then the odometry's drift.
NEAR_MM, DRIFT_SHARE = 15, 0.02
NEAR_DEG, TURN_DRIFT_SHARE, DRIFT_DEG_PER_MM = 3, 0.03, 0.003
ON_LINE_MM = 40

Pose = tuple[float, float, float]


class Call(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class Played(NamedTuple):
    call: Call
    outcome: str
    lie: str  # empty if the truth agrees


def random_table(rng: random.Random) -> Arena:
    """The robot starts on the long line, and clear of the boxes."""
    boxes = [
        {
            "x_mm": rng.uniform(600, LENGTH_MM - 100),
            "y_mm": rng.uniform(100, WIDTH_MM - 100),
            "length_mm": rng.uniform(40, 200),
            "width_mm": rng.uniform(40, 200),
        }
        for _ in range(3)
    ]
    lines = [[[0, LINE_Y_MM], [LENGTH_MM, LINE_Y_MM]], [[LINE_X_MM, 0], [LINE_X_MM, WIDTH_MM]]]
    arm = {
        "least_deg": -rng.uniform(20, 200),
        "most_deg": rng.uniform(20, 200),
        "load_pct": rng.uniform(0, 25),
    }
    return Arena.model_validate(
        {
            "floor": {"length_mm": LENGTH_MM, "width_mm": WIDTH_MM, "edge": "wall", "reflection_pct": 85},
            "start": {"x_mm": 300, "y_mm": LINE_Y_MM, "heading_deg": rng.uniform(-10, 10)},
            "box": boxes,
            "line": [{"points_mm": points} for points in lines],
            "motor": [{"name": "arm", **arm}],
        }
    )


def random_call(rng: random.Random) -> Call:
    way = rng.choice([1, -1])
    speed: dict[str, Any] = {"speed_mm_s": rng.choice([0, 0, rng.uniform(60, 500)])}
    pace: dict[str, Any] = rng.choice([speed, {"power_pct": rng.randint(30, 100)}])
    place = rng.uniform(-200, 600), rng.uniform(-400, 400)
    calls = {
        4: Call("straight", (way * rng.uniform(5, 600),), pace),
        3: Call("turn", (way * rng.uniform(2, 200),), {"speed_deg_s": rng.choice([0, rng.uniform(45, 400)])}),
        2.1: Call("circle", (rng.uniform(50, 300), way * rng.uniform(10, 120)), pace),
        2: Call("go_to", place, pace | {"backward": way < 0}),
        1.5: Call("run_to", (rng.uniform(-150, 150),), {"speed_deg_s": rng.uniform(60, 900)}),
        1: Call("follow_line", (rng.uniform(50, 500), rng.choice(["left", "right"])), speed),
        0.6: Call("square_on_wall", (way < 0,), {}),
        0.5: Call("square_on_line", (), speed),
    }
    return rng.choices(list(calls.values()), list(calls))[0]


def after(pose: Pose, ahead_mm: float, right_mm: float, turn_deg: float) -> Pose:
    cosine, sine = math.cos(math.radians(pose[2])), math.sin(math.radians(pose[2]))
    x_mm, y_mm = pose[0] + ahead_mm * cosine - right_mm * sine, pose[1] + ahead_mm * sine + right_mm * cosine
    return x_mm, y_mm, pose[2] + turn_deg


def step_between(start: Pose, end: Pose) -> Pose:
    """As `after` takes it."""
    ahead_mm, right_mm, _ = after((0, 0, -start[2]), end[0] - start[0], end[1] - start[1], 0)
    return ahead_mm, right_mm, end[2] - start[2]


def goal_of(call: Call, start: Pose, believed_end: Pose) -> Pose | None:
    match call.name, call.arguments:
        case "straight", (distance_mm,):
            return after(start, distance_mm, 0, 0)
        case "turn", (angle_deg,):
            return after(start, 0, 0, angle_deg)
        case "circle", (radius_mm, angle_deg):
            size_rad = math.radians(abs(angle_deg))
            aside_mm = math.copysign(radius_mm * (1 - math.cos(size_rad)), angle_deg)
            return after(start, radius_mm * math.sin(size_rad), aside_mm, angle_deg)
        case "go_to", (x_mm, y_mm):
            return x_mm, y_mm, believed_end[2]
    return None


def misplaced(goal: Pose, end: Pose, start: Pose, travel_mm: float) -> str:
    off_mm, off_deg = math.dist(goal[:2], end[:2]), abs(goal[2] - end[2])
    allowed_deg = NEAR_DEG + TURN_DRIFT_SHARE * abs(goal[2] - start[2]) + DRIFT_DEG_PER_MM * travel_mm
    is_there = off_mm <= NEAR_MM + DRIFT_SHARE * travel_mm and off_deg <= allowed_deg
    return "" if is_there else f"{off_mm:.0f} mm and {off_deg:.1f}° from its goal"


def unfounded(call: Call, bench: Bench) -> str:
    """Of a move that has no goal on the floor."""
    world = bench.world
    x_mm, y_mm, heading_deg = world.chassis.pose()
    if call.name == "run_to":
        off_deg = abs(world.attachments["arm"].angle_deg - call.arguments[0])
        return f"{off_deg:.1f}° from its goal" if off_deg > NEAR_DEG else ""
    if call.name == "follow_line":
        off_mm = min(abs(x_mm - LINE_X_MM), abs(y_mm - LINE_Y_MM))
        return f"{off_mm:.0f} mm from any line" if off_mm > ON_LINE_MM else ""
    askew_deg = abs((heading_deg + 45) % 90 - 45)  # every wall, box and line lies along x or y
    return f"{askew_deg:.1f}° askew" if askew_deg > NEAR_DEG else ""


def play(seed: int) -> Iterator[Played]:
    """Each move is judged from where it truly began, so that earlier drift does not count."""
    rng = random.Random(seed)
    bench = Bench(ROBOTS[seed % len(ROBOTS)], GYM, seed, table=random_table(rng))
    rover, chassis = bench.rover, bench.world.chassis
    meant = rover.pose()
    for _ in range(MOVES):
        call = random_call(rng)
        believed, true, travel_mm = rover.pose(), chassis.pose(), chassis.travel_mm
        bench.touched = False
        mover = rover.motor("arm") if call.name == "run_to" else rover
        outcome = getattr(mover, call.name)(*call.arguments, **call.keywords)
        goal = goal_of(call, meant, rover.pose())
        lie = "on open floor" if outcome == "contact" and not bench.touched else ""
        if outcome == "done" and goal:
            end = after(believed, *step_between(true, chassis.pose()))
            lie = misplaced(goal, end, believed, chassis.travel_mm - travel_mm)
        elif outcome == "done":
            lie = unfounded(call, bench)
        if mover is rover:
            meant = goal if goal and outcome == "done" else rover.pose()
        yield Played(call, outcome, lie + (", after a touch" if lie and bench.touched else ""))


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=2000)
@click.option("--first-seed", type=click.IntRange(min=0), default=FIRST_SEED)
def main(runs: int, first_seed: int) -> None:
    outcomes: Counter[str] = Counter()
    lies: Counter[str] = Counter()
    for seed in range(first_seed, first_seed + runs):
        for number, (call, outcome, lie) in enumerate(play(seed), 1):
            outcomes[outcome] += 1
            if lie:
                lies[outcome] += 1
                hub = ROBOTS[seed % len(ROBOTS)].hub
                click.echo(f"seed {seed}, {hub}, move {number}: {call.name} was {outcome}, {lie}")
    click.echo("\n| Outcome | Moves | Contradicted |\n|---|---|---|")
    for outcome, count in outcomes.most_common():
        click.echo(f"| `{outcome}` | {count} | {lies[outcome]} |")
    raise SystemExit(bool(lies))


if __name__ == "__main__":
    main()
