"""An arm against the simulator's truth.

    python tools/benchmarks/arms.py [--runs 100] [--first-seed 500000]

The hubs take turns. Exits with 1 if a row keeps its bound in fewer than 95 runs of 100.
"""

import random
import statistics

import click

from benchmarks.motions import GYM, NEEDED_SHARE, Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.robot_file import robot_from

ARM_PORTS = {"ev3": "A", "spike": "F", "prime": "E", "xrp": "3"}
HUBS = tuple(ARM_PORTS)
WITHIN_DEG = 3


def with_arm(hub: str, level: Level, seed: int = 0, entry: object = None, **arm: float) -> Bench:
    """`entry` is the arm's in the robot file, and the keywords are its table's."""
    robot = robot_from({"extends": hub, "motors": {"arm": entry or ARM_PORTS[hub]}}, hub)
    return Bench(robot, level, seed, table=Arena.model_validate({"motor": [{"name": "arm", **arm}]}))


def stray_deg(load_pct: int, seed: int) -> float:
    """The furthest from its goal, from the end of its move and all through a drive."""
    bench = with_arm(HUBS[seed % len(HUBS)], GYM, seed, load_pct=load_pct)
    world, rover = bench.world, bench.rover
    goal_deg = random.Random(seed).uniform(-120, 120)
    if rover.motor("arm").run_to(goal_deg) != "done":
        return float("inf")
    angles_deg: list[float] = []
    world.every(world.now_ms + 1, 8, lambda: angles_deg.append(world.attachments["arm"].angle_deg))
    rover.straight(400)
    rover.turn(90)
    return max(abs(angle_deg - goal_deg) for angle_deg in angles_deg)


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=100)
@click.option("--first-seed", type=click.IntRange(min=0), default=500_000)
def main(runs: int, first_seed: int) -> None:
    click.echo(f"| `load_pct` | Within {WITHIN_DEG}°, of {runs} | Median | Worst |\n|{'---|' * 4}")
    missed = False
    for load_pct in (0, 25):
        strays_deg = [stray_deg(load_pct, first_seed + run) for run in range(runs)]
        within = sum(stray <= WITHIN_DEG for stray in strays_deg)
        missed |= within < NEEDED_SHARE * runs
        click.echo(
            f"| {load_pct} | {within} | {statistics.median(strays_deg):.1f}° | {max(strays_deg):.1f}° |"
        )
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
