"""Each motion against the simulator's truth, as a contest plays it: with the spare time all used.

    python tools/benchmarks/motions.py [--runs 100] [--first-seed 0] [--only turn]

Exits with 1 if a motion keeps its bound in fewer than 95 runs of 100 at `standard`.
"""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from posthunt.checks.tape import Pose, along_mm, apart_mm, off_post_deg
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS, Level
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation

STANDARD = LEVELS["standard"]
GYM = LEVELS["gym"]
FLAT_BATTERY = STANDARD.model_copy(update={"lowest_battery_v": 6.5, "highest_battery_v": 6.5})
NEEDED_SHARE = 0.95
CHORE_MS = 3  # about one slice of the map's work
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
        self.chore_ms = CHORE_MS
        world.every(0, 4, self._feel)
        world.on_button_read = self._press_soon
        config = self.firmware.load("hw.config")
        self.rover: Any = self.firmware.load("lib.rover").Rover(config.Hub, config.Settings).__enter__()
        self.robot = simulation.robot

    def play(self, module: str, name: str, *args: Any, **keywords: Any) -> Any:
        """Plays a motion as a mode does, with none of the care that `Rover` adds, and with a busy hub."""
        robot = self.robot
        robot.chores.append(self._busy)
        outcome = robot.play(getattr(self.firmware.load(module), name)(robot, *args, **keywords))
        robot.chores.remove(self._busy)
        return outcome

    def _busy(self) -> bool:
        self.world.processor.wait(self.chore_ms)
        return True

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
    bench.world.chassis.place(1800, 0, 0)  # clear of any wall
    start = bench.pose()
    done = bench.play("lib.motions", "straight", distance_mm, power_pct) == "done"
    return abs(along_mm(start, bench.pose()) - distance_mm) if done else math.inf


def turn_error_deg(angle_deg: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed)
    start = bench.pose()
    angle_deg *= random.Random(seed).choice([1, -1])
    done = bench.play("lib.motions", "turn", angle_deg) == "done"
    return abs(bench.pose()[2] - start[2] - angle_deg) if done else math.inf


def square_up_error_deg(robot: RobotSpec, level: Level, seed: int) -> float:
    """The post is met anywhere across the nose, or up to 20 mm beyond a corner."""
    reach_mm = robot.body.width_mm / 2 + 20
    post = Post(number=1, x_mm=260, y_mm=random.Random(seed).uniform(-reach_mm, reach_mm), facing_deg=0)
    bench = Bench(robot, level, seed, [post])
    bench.rover.sonar_mm()
    done = (
        bench.play("lib.motions", "straight", 400, watch=lambda: "met" if bench.touched else None) != "done"
    )
    done = done and bench.play("lib.post_motions", "square_up") == "done"
    return abs(off_post_deg(bench.pose(), post)) if done else math.inf


def circle_error_mm(power_pct: int, robot: RobotSpec, level: Level, seed: int) -> float:
    bench = Bench(robot, level, seed, [Post(number=1, x_mm=0, y_mm=ORBIT_MM, facing_deg=0)])
    start = bench.pose()
    done = bench.play("lib.motions", "circle", ORBIT_MM, 360, power_pct) == "done"
    return apart_mm(start, bench.pose()) if done and not bench.touched else math.inf


def confirm_dark_mistakes(lit: bool, robot: RobotSpec, level: Level, seed: int) -> float:
    """In three looks from where the nose all but touches the post, with three lit ones round about."""
    posts = [Post(number=1, x_mm=175, y_mm=0, facing_deg=180, lit=lit)]
    for number, (x_mm, y_mm) in enumerate([(300, 800), (300, -800), (900, 0)], 2):
        posts.append(Post(number=number, x_mm=x_mm, y_mm=y_mm, facing_deg=0))
    bench = Bench(robot, level, seed, posts)
    bench.rover.numbers_ahead()
    looks = [bench.play("lib.post_motions", "confirm_dark", 1) for _ in range(3)]
    return 3 - looks.count("still_lit" if lit else "dark")


class Motion(NamedTuple):
    error: Callable[[RobotSpec, Level, int], float]  # infinite if the motion did not end as it should
    bound: float
    unit: str


MOTIONS = {
    "straight 1000 mm": Motion(partial(straight_error_mm, 1000, 0), 10, "mm"),
    "straight -1000 mm": Motion(partial(straight_error_mm, -1000, 0), 10, "mm"),
    "straight 1000 mm, full power": Motion(partial(straight_error_mm, 1000, 100), 10, "mm"),
    **{f"turn ±{angle}°": Motion(partial(turn_error_deg, angle), 3, "°") for angle in (10, 90, 180)},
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
        "`ev3`": (load_robot("ev3"), STANDARD),
        "`spike`, 6.5 V": (load_robot("spike"), FLAT_BATTERY),
        "`ev3`, `gym`": (load_robot("ev3"), GYM),
        "`spike`, `gym`": (load_robot("spike"), GYM),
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
            missed |= level is not GYM and within < NEEDED_SHARE * runs
            spread = f" ({statistics.median(errors):.1f}, {max(errors):.1f})" if motion.bound else ""
            cells.append(f"{within}{spread}")
        bound = f"{motion.bound} {motion.unit}".replace(" °", "°")
        click.echo(f"| {name} | {bound} | {' | '.join(cells)} |")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
