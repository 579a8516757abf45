"""`Rover` against Pybricks' `DriveBase` and `Motor`, on the motors of Pybricks' virtual hub.

    python tools/benchmarks/drive_base.py [--runs 20] [--first-seed 1000000]

Theirs were timed on that hub (Pybricks 4.0.1), from the call to its return. Ours are given the same speeds.
Exits with 1 if any run is slower than it may be, or ends over 1 mm or 1° from its goal; an arm, 2°.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.bench import Bench
from benchmarks.seeds import FIRST_SEED
from posthunt.inputs.arena import load_arena
from posthunt.inputs.levels import load_level
from posthunt.inputs.robot_file import load_robot

SET_UP = Path(__file__).resolve().parents[2] / "host_tests/pybricks"
MM_S, DEG_S = 195, 166  # the defaults of `DriveBase`


class Trial(NamedTuple):
    moves: Callable[[Any], list[str]]  # makes them, and returns their outcomes
    theirs_s: float
    goal: tuple[float, float, float] = (0, 0, 0)
    arm_deg: float = 0
    share: float = 1  # of their time, that ours may take


class Result(NamedTuple):
    time_s: float
    off_mm: float
    off_deg: float
    arm_off_deg: float


def square(rover: Any, speed_mm_s: float, speed_deg_s: float) -> list[str]:
    sides = [(rover.straight(500, speed_mm_s=speed_mm_s), rover.turn(90, speed_deg_s)) for _ in range(4)]
    return [outcome for side in sides for outcome in side]


TRIALS = {
    "Straight 500 mm, each at its defaults": Trial(lambda r: [r.straight(500)], 2.85, (500, 0, 0)),
    "The same at 200 mm/s": Trial(lambda r: [r.straight(500, speed_mm_s=200)], 2.80, (500, 0, 0)),
    "Turn 90°": Trial(lambda r: [r.turn(90, DEG_S)], 0.79, (0, 0, 90)),
    "A square of 500 mm": Trial(lambda r: square(r, MM_S, DEG_S), 14.56, (0, 0, 360)),
    "The same at 200 mm/s and 150 °/s": Trial(lambda r: square(r, 200, 150), 14.50, (0, 0, 360)),
    "The same at 400 mm/s and 300 °/s": Trial(lambda r: square(r, 400, 300), 10.18, (0, 0, 360), share=0.8),
    "Ten steps of 10 mm": Trial(
        lambda r: [r.straight(10, speed_mm_s=MM_S) for _ in range(10)], 2.60, (100, 0, 0)
    ),
    "36 turns of 10°": Trial(lambda r: [r.turn(10, DEG_S) for _ in range(36)], 9.33, (0, 0, 360)),
    "An arc of 90°, radius 150 mm": Trial(
        lambda r: [r.circle(150, 90, speed_mm_s=MM_S)], 1.50, (150, 150, 90)
    ),
    "Arm, 90° at 360 °/s": Trial(lambda r: [r.motor("arm").run_by(90, speed_deg_s=360)], 0.47, arm_deg=90),
    "Arm, 10°": Trial(lambda r: [r.motor("arm").run_by(10, speed_deg_s=360)], 0.18, arm_deg=10),
}


def play(trial: Trial, seed: int) -> Result:
    """The errors are the true ones, half a second after the last call has returned."""
    robot = load_robot(str(SET_UP / "robot.toml"))
    table = load_arena(SET_UP / "table.toml", robot)
    bench = Bench(robot, load_level(str(SET_UP / "level.toml")), seed, table=table)
    world = bench.world
    bench.rover.motor("arm")
    began_ms = world.now_ms
    is_done = set(trial.moves(bench.rover)) == {"done"}
    time_s = (world.now_ms - began_ms) / 1000 if is_done else math.inf
    bench.rover.wait(500)
    x_mm, y_mm, heading_deg = world.chassis.pose()
    off_mm = math.dist((x_mm - table.start.x_mm, y_mm - table.start.y_mm), trial.goal[:2])
    arm_off_deg = abs(world.attachments["arm"].angle_deg - trial.arm_deg)
    return Result(time_s, off_mm, abs(heading_deg - trial.goal[2]), arm_off_deg)


def keeps_its_bounds(trial: Trial, result: Result) -> bool:
    is_there = result.off_mm <= 1 and result.off_deg <= 1 and result.arm_off_deg <= 2
    return is_there and result.time_s <= trial.share * trial.theirs_s


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=20)
@click.option("--first-seed", type=click.IntRange(min=0), default=FIRST_SEED)
def main(runs: int, first_seed: int) -> None:
    click.echo(f"| Move | Theirs | Ours, slowest | Worst error | Within bounds, of {runs} |\n|{'---|' * 5}")
    missed = False
    for name, trial in TRIALS.items():
        results = [play(trial, seed) for seed in range(first_seed, first_seed + runs)]
        worst = Result(*map(max, zip(*results, strict=True)))
        error = (
            f"{worst.arm_off_deg:.1f}°" if trial.arm_deg else f"{worst.off_mm:.1f} mm, {worst.off_deg:.1f}°"
        )
        within = sum(keeps_its_bounds(trial, result) for result in results)
        missed |= within < runs
        click.echo(f"| {name} | {trial.theirs_s:.2f} s | {worst.time_s:.2f} s | {error} | {within} |")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
