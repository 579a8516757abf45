"""Each motion against the simulator's truth, on both hubs, with the usual battery and with a flat one.

    python tools/benchmarks/motions.py [--runs 100] [--first-seed 0] [--only turn]

Exits with 1 if a motion keeps its bound in fewer than 95 runs of 100.
"""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from posthunt.arena import Arena, Post
from posthunt.checks.tape import Pose, along_mm, apart_mm, off_post_deg
from posthunt.robot_file import load_robot
from posthunt.settings import RobotSpec
from posthunt.sim.levels import LEVELS, Level
from posthunt.sim.simulation import Simulation

STANDARD = LEVELS["standard"]
FLAT_BATTERY = STANDARD.model_copy(update={"lowest_battery_v": 6.5, "highest_battery_v": 6.5})
NEEDED_SHARE = 0.95
ORBIT_MM = 255  # about where the modes circle a post


class Bench:
    """A simulated robot just after its start button, driven from here through lib/rover.py."""

    def __init__(
        self,
        robot: RobotSpec,
        level: Level,
        seed: int,
        posts: Sequence[Post] = (),
        table: Arena | None = None,
    ):
        simulation = Simulation(robot, level, seed, table or Arena(post=list(posts)))
        self.world = world = simulation.world
        self.firmware = simulation.firmware
        self.touched = False
        world.every(0, 4, self._feel)
        world.on_button_read = self._press_soon
        config = self.firmware.load("hw.config")
        self.rover: Any = self.firmware.load("lib.rover").Rover(config.Hub, config.Settings).__enter__()

    def pose(self) -> Pose:
        """The truth, once the last of the wheels' speed has died away."""
        self.world.advance(200)
        return self.world.chassis.pose()

    def _feel(self) -> None:
        self.touched |= bool(self.world.chassis.contact.touches)

    def _press_soon(self) -> None:
        if "ready" in self.world.display:
            self.world.on_button_read = None
            self.world.at(self.world.now_ms + 1, self.world.press)


def straight_error_mm(distance_mm: int, power_pct: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed)
    start = bench.pose()
    done = bench.rover.straight(distance_mm, power_pct) == "done"
    return abs(along_mm(start, bench.pose()) - distance_mm) if done else math.inf


def turn_error_deg(angle_deg: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed)
    start = bench.pose()
    done = bench.rover.turn(angle_deg) == "done"
    return abs(bench.pose()[2] - start[2] - angle_deg) if done else math.inf


def square_up_error_deg(robot: RobotSpec, level: Level, seed: int) -> float:
    """The post is met anywhere across the nose, or up to 20 mm beyond a corner."""
    reach_mm = robot.body.width_mm / 2 + 20
    post = Post(number=1, x_mm=260, y_mm=random.Random(seed).uniform(-reach_mm, reach_mm), facing_deg=0)
    bench = Bench(robot, level, seed, [post])
    done = bench.rover.straight(400) == "contact" and bench.rover.square_up() == "done"
    return abs(off_post_deg(bench.pose(), post)) if done else math.inf


def circle_error_mm(power_pct: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed, [Post(number=1, x_mm=0, y_mm=ORBIT_MM, facing_deg=0)])
    start = bench.pose()
    done = bench.rover.circle(ORBIT_MM, 360, power_pct) == "done"
    return apart_mm(start, bench.pose()) if done and not bench.touched else math.inf


def confirm_dark_mistakes(lit: bool, robot: RobotSpec, level: Level, seed: int) -> float:
    """In five looks from where the nose all but touches the post."""
    bench = Bench(robot, level, seed, [Post(number=1, x_mm=175, y_mm=0, facing_deg=180, lit=lit)])
    return sum(bench.rover.confirm_dark(1) != ("still_lit" if lit else "dark") for _ in range(5))


class Motion(NamedTuple):
    error: Callable[[RobotSpec, Level, int], float]  # infinite if the motion did not end as it should
    bound: float
    unit: str


MOTIONS = {
    "straight 1000 mm": Motion(partial(straight_error_mm, 1000, 0), 10, "mm"),
    "straight -1000 mm": Motion(partial(straight_error_mm, -1000, 0), 10, "mm"),
    "straight 1000 mm, full power": Motion(partial(straight_error_mm, 1000, 100), 10, "mm"),
    **{
        f"turn {angle_deg}°": Motion(partial(turn_error_deg, angle_deg), 3, "°")
        for angle_deg in (10, -10, 90, -90, 180, -180)
    },
    "square up": Motion(square_up_error_deg, 6, "°"),
    "circle": Motion(partial(circle_error_mm, 0), 40, "mm"),
    "circle, full power": Motion(partial(circle_error_mm, 100), 40, "mm"),
    "confirm dark, lit post": Motion(partial(confirm_dark_mistakes, True), 0, "wrong"),
    "confirm dark, dark post": Motion(partial(confirm_dark_mistakes, False), 0, "wrong"),
}


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=100)
@click.option("--first-seed", type=click.IntRange(min=0), default=0)
@click.option("--only", default="", help="Only the motions whose name has this in it.")
def main(runs: int, first_seed: int, only: str) -> None:
    columns = {
        f"`{hub}`{battery}": (load_robot(hub), level)
        for hub in ("ev3", "spike")
        for battery, level in (("", STANDARD), (", 6.5 V", FLAT_BATTERY))
    }
    names = [name for name in MOTIONS if only in name]
    if not names:
        raise click.BadParameter(f"the motions are: {'; '.join(MOTIONS)}", param_hint="--only")
    click.echo(f"Runs within the bound, of {runs}, and in brackets the median and the worst error.\n")
    click.echo(f"| Motion | Bound | {' | '.join(columns)} |\n|{'---|' * (2 + len(columns))}")
    missed = False
    for name in names:
        motion = MOTIONS[name]
        cells = []
        for robot, level in columns.values():
            errors = [motion.error(robot, level, seed) for seed in range(first_seed, first_seed + runs)]
            within = sum(error <= motion.bound for error in errors)
            missed |= within < NEEDED_SHARE * runs
            spread = f" ({statistics.median(errors):.1f}, {max(errors):.1f})" if motion.bound else ""
            cells.append(f"{within}{spread}")
        bound = f"{motion.bound} {motion.unit}".replace(" °", "°")
        click.echo(f"| {name} | {bound} | {' | '.join(cells)} |")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
