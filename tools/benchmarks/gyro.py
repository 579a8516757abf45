"""What the gyro gains on a closed 10 m route that turns both ways, and how it takes a knock.

    python tools/benchmarks/gyro.py [--seeds 100] [--route tour] [--no-knock] [--robot prime] [--level hard]

Exits with 1 unless the median end error with the gyro is at most a third of that without.
"""

import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.stats import bootstrap

from benchmarks.seeds import FIRST_SEED
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level, load_level
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation

# Each is 10 m long, and ends where it began. On the eight, a steady curve from unequal wheels cancels itself.
ROUTES = {
    "tour": [(3000, 0), (3000, 1000), (1500, 1000), (1500, 2000), (0, 2000)],
    "eight": [(1250, 0), (1250, 1250), (0, 1250), (0, -1250), (-1250, -1250), (-1250, 0)],
}
PROGRAM = """
from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    outcome = robot.go_to(0, 0, via={via})
    if outcome != "done":
        raise RuntimeError(outcome)
"""
FLOOR = Arena.model_validate(
    {"floor": {"length_mm": 8000, "width_mm": 6000, "edge": "none"}, "start": {"x_mm": 3000, "y_mm": 3000}}
)
KNOCK_DEG, KNOCK_MS = 30, 24_000


class End(NamedTuple):
    miss_mm: float  # from the mark that it started on
    heading_error_deg: float  # in what it believes that it has turned
    troubled: bool  # it did not finish, or dropped its gyro


def drive(route: str, robot: RobotSpec, level: Level, knock_deg: float, seed: int) -> End:
    simulation = Simulation(robot, level, seed, FLOOR)
    world = simulation.world
    start_deg = world.chassis.pose()[2]
    if knock_deg:
        world.at(KNOCK_MS, lambda: world.knock(knock_deg * (-1) ** seed))
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "route.py")
        program.write_text(PROGRAM.format(via=ROUTES[route]))
        result = simulation.run(program)
    x_mm, y_mm, heading_deg = world.chassis.pose()
    return End(
        math.dist((x_mm, y_mm), (FLOOR.start.x_mm, FLOOR.start.y_mm)),
        abs(simulation.robot.pose.now()[2] - (heading_deg - start_deg)),
        bool(result.fault or simulation.robot.gyro_fault()),
    )


@click.command(context_settings={"show_default": True})
@click.option("--seeds", "count", type=click.IntRange(min=2), default=100)
@click.option("--first-seed", type=click.IntRange(min=0), default=FIRST_SEED)
@click.option("--route", type=click.Choice(list(ROUTES)), default="tour")
@click.option("--knock/--no-knock", default=True)
@click.option("--robot", "robot_name", default="prime", help="One that has a gyro.")
@click.option("--level", "level_name", default="hard")
@click.option("--jobs", type=click.IntRange(min=1), help="[default: one a core]")
def main(
    count: int, first_seed: int, route: str, knock: bool, robot_name: str, level_name: str, jobs: int | None
) -> None:
    robot, level = load_robot(robot_name), load_level(level_name)
    seeds = range(first_seed, first_seed + count)
    cases = {
        "Wheels alone": (robot.changed("ports", gyro=""), level, 0),
        "With the gyro": (robot, level, 0),
    }
    if knock:
        cases[f"Knocked by {KNOCK_DEG}°"] = (robot, level, KNOCK_DEG)
    print(f"{robot_name} at {level_name}, on the {route}, seeds {seeds[0]} to {seeds[-1]}")
    misses_mm = []
    with ProcessPoolExecutor(jobs) as pool:
        for name, case in cases.items():
            miss_mm, error_deg, troubled = np.array(list(pool.map(partial(drive, route, *case), seeds))).T
            misses_mm.append(miss_mm)
            print(
                f"{name}: median {np.median(miss_mm):.0f} mm, worst {miss_mm.max():.0f} mm; heading median "
                f"{np.median(error_deg):.1f}°, worst {error_deg.max():.1f}°; {troubled.sum():.0f} in trouble",
                flush=True,
            )

    def ratio(without: np.ndarray, with_gyro: np.ndarray) -> float:
        return float(np.median(with_gyro) / np.median(without))

    np.random.seed(0)
    low, high = bootstrap(misses_mm[:2], ratio, paired=True, method="percentile").confidence_interval
    print(f"With ÷ without: {ratio(*misses_mm[:2]):.3f} (95 % interval {low:.3f} to {high:.3f})")
    raise SystemExit(0 if ratio(*misses_mm[:2]) <= 1 / 3 else 1)


if __name__ == "__main__":
    main()
