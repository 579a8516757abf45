"""What a team's missions can count on, against the simulator's truth.

    python tools/benchmarks/motions.py [--runs 100] [--first-seed 1000000] [--only slalom] [--robot prime]

Exits with 1 if a row keeps its bound in fewer than 95 runs of 100. The slalom needs robotpy-wpimath.
"""

import math
import random
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.bench import NEEDED_SHARE, Bench, table, trace, with_arm
from benchmarks.seeds import FIRST_SEED
from posthunt.inputs.arena import load_arena
from posthunt.inputs.levels import LEVELS, Level
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation

EXAMPLE = Path(__file__).resolve().parents[2] / "host_tests/released/mission"
IN_A_LINE = [(300, 0), (600, 0), (900, 0), (1200, 0)]
SLALOM = [(350, 150), (700, -150), (1050, 150), (1400, -150), (1750, 150), (2100, 0)]
SLALOM_MM_S = 300


def seconds_for(bench: Bench, *place: float, **keywords: object) -> float:
    began_ms = bench.world.now_ms
    done = bench.rover.go_to(*place, **keywords) == "done"
    return (bench.world.now_ms - began_ms) / 1000 if done else math.inf


def example_miss_mm(squaring: bool, robot: RobotSpec, level: Level, seed: int) -> float:
    """Infinite if the heading is out too. Without squaring, the lines that do it are left out."""
    lines = (EXAMPLE / "mission.py").read_text(encoding="utf-8").splitlines(keepends=True)
    kept = [line for line in lines if squaring or not ("square_on" in line or "correct(" in line)]
    robot = robot.model_copy(update={"motors": load_robot(str(EXAMPLE / "robot.toml")).motors})
    arena = load_arena(EXAMPLE / "table.toml", robot)
    simulation = Simulation(robot, level, seed, arena)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "mission.py"
        program.write_text("".join(kept), encoding="utf-8")
        fault = simulation.run(program).fault
    assert arena.goal
    miss_mm, miss_deg = arena.goal.miss(*simulation.world.chassis.pose())
    return miss_mm if abs(miss_deg) <= (arena.goal.within_deg or 180) and not fault else math.inf


def in_a_line_ratio(robot: RobotSpec, level: Level, seed: int) -> float:
    through_s = seconds_for(Bench(robot, level, seed), *IN_A_LINE[-1], via=IN_A_LINE[:-1], smooth=True)
    direct = Bench(robot, level, seed)
    began_ms = direct.world.now_ms
    direct.rover.straight(IN_A_LINE[-1][0])
    return 1000 * through_s / (direct.world.now_ms - began_ms)


def wpilib_s(robot: RobotSpec, speed_mm_s: float, wheels_limited: bool) -> float:
    """Its cubic spline through the slalom. It starts as the robot does, and ends along the last leg."""
    from wpimath.geometry import Pose2d, Rotation2d, Translation2d
    from wpimath.kinematics import DifferentialDriveKinematics
    from wpimath.trajectory import TrajectoryConfig, TrajectoryGenerator

    config = TrajectoryConfig(speed_mm_s / 1000, robot.speeds.ramp_mm_s2 / 1000)
    if wheels_limited:
        config.setKinematics(DifferentialDriveKinematics(robot.drive.tread_mm / 1000))
    *between, end = [Translation2d(x_mm / 1000, y_mm / 1000) for x_mm, y_mm in SLALOM]
    start, finish = Pose2d(0, 0, Rotation2d()), Pose2d(end, (end - between[-1]).angle())
    return float(TrajectoryGenerator.generateTrajectory(start, between, finish, config).totalTime())


def slalom_ratio(flat_out: bool, robot: RobotSpec, level: Level, seed: int) -> float:
    """Flat out, the speed is the one that the drive plans on, and it limits WPILib's outer wheel too."""
    bench = Bench(robot, level, seed)
    pace = {"power_pct": 100} if flat_out else {"speed_mm_s": SLALOM_MM_S}
    taken_s = seconds_for(bench, *SLALOM[-1], via=SLALOM[:-1], smooth=True, **pace)
    speed_mm_s = bench.robot.drive.top_speed_mm_s(100) if flat_out else SLALOM_MM_S
    return taken_s / wpilib_s(robot, speed_mm_s, flat_out)


def slalom_miss_mm(pace: dict[str, int], robot: RobotSpec, level: Level, seed: int) -> float:
    """The furthest that it passes from a waypoint. The robot starts on its mark, which it could not know."""
    bench = Bench(robot, level, seed)
    bench.world.chassis.place(0, 0, 0)
    path = trace(bench)
    if seconds_for(bench, *SLALOM[-1], via=SLALOM[:-1], smooth=True, **pace) == math.inf:
        return math.inf
    return max(min(math.dist(place, waypoint) for place in path) for waypoint in SLALOM)


def wall_error_deg(backward: bool, robot: RobotSpec, level: Level, seed: int) -> float:
    """Every other seed starts the whole 30° askew, to one side and then the other."""
    square_deg = 0 if backward else 180
    askew_deg = random.Random(seed).uniform(-30, 30) if seed % 2 else 30 if seed % 4 else -30
    bench = Bench(robot, level, seed, table=table((220, 570, square_deg + askew_deg)))
    done = bench.rover.square_on_wall(backward) == "done"
    x_mm, _, heading_deg = bench.pose()
    gap_mm = x_mm - (robot.body.tail_mm if backward else robot.body.nose_mm)
    return abs(heading_deg - square_deg) if done and gap_mm < 2 else math.inf


def slip_mm(robot: RobotSpec, level: Level, seed: int) -> float:
    """The pose's error after the program's first move has met a wall, up to 20° askew, at any power."""
    rng = random.Random(seed)
    start = (robot.body.nose_mm + rng.uniform(100, 600), 570, 180 + rng.uniform(-20, 20))
    bench = Bench(robot, level, seed, table=table(start))
    bench.rover.reset(*bench.pose())
    is_felt = bench.rover.straight(1000, rng.randint(30, 100)) == "contact" and bench.touched
    return math.dist(bench.rover.pose()[:2], bench.pose()[:2]) if is_felt else math.inf


def overshoot_pct(speed_mm_s: float, robot: RobotSpec, level: Level, seed: int) -> float:
    """Of the true speed, in the program's first move."""
    bench = Bench(robot, level, seed)
    left, right = bench.world.wheels.values()
    speeds_mm_s: list[float] = []
    bench.world.every(
        bench.world.now_ms + 1, 8, lambda: speeds_mm_s.append((left.speed_mm_s + right.speed_mm_s) / 2)
    )
    done = bench.rover.straight(speed_mm_s, speed_mm_s=speed_mm_s) == "done"
    return 100 * abs(max(speeds_mm_s) / speed_mm_s - 1) if done else math.inf


def arm_stray_deg(robot: RobotSpec, level: Level, seed: int) -> float:
    """The furthest from its goal, from the end of its move and all through a drive."""
    bench = with_arm(robot.hub, level, seed, load_pct=25)
    world, rover = bench.world, bench.rover
    goal_deg = random.Random(seed).uniform(-120, 120)
    if rover.motor("arm").run_to(goal_deg) != "done":
        return float("inf")
    angles_deg: list[float] = []
    world.every(world.now_ms + 1, 8, lambda: angles_deg.append(world.attachments["arm"].angle_deg))
    rover.straight(400)
    rover.turn(90)
    return max(abs(angle_deg - goal_deg) for angle_deg in angles_deg)


class Row(NamedTuple):
    error: Callable[[RobotSpec, Level, int], float]  # infinite if it did not end as it should
    level: str
    bound: float
    unit: str
    needed: bool = True


ROWS = {
    "example": Row(partial(example_miss_mm, True), "gym", 15, " mm"),
    "example, without squaring": Row(partial(example_miss_mm, False), "gym", 15, " mm", needed=False),
    "four waypoints in a line, against one move": Row(in_a_line_ratio, "standard", 1.05, "×"),
    "slalom at 300 mm/s, against WPILib": Row(partial(slalom_ratio, False), "standard", 1.15, "×"),
    "slalom flat out, against WPILib": Row(partial(slalom_ratio, True), "standard", 1.15, "×"),
    "slalom at 300 mm/s, worst pass": Row(
        partial(slalom_miss_mm, {"speed_mm_s": 300}), "standard", 25, " mm"
    ),
    "slalom flat out, worst pass": Row(partial(slalom_miss_mm, {"power_pct": 100}), "standard", 25, " mm"),
    "square_on_wall": Row(partial(wall_error_deg, False), "gym", 1, "°"),
    "square_on_wall, backward": Row(partial(wall_error_deg, True), "gym", 1, "°"),
    "a wall met at any power": Row(slip_mm, "gym", 30, " mm"),
    "an arm with load_pct = 25": Row(arm_stray_deg, "gym", 3, "°"),
    "peak speed, off the 200 mm/s asked": Row(partial(overshoot_pct, 200), "gym", 5, " %"),
}


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=100)
@click.option("--first-seed", type=click.IntRange(min=0), default=FIRST_SEED)
@click.option("--only", multiple=True, help="Only the rows whose name has this in it. It may be repeated.")
@click.option("--robot", "robot_name", default="prime", help="The example needs a free port E.")
def main(runs: int, first_seed: int, only: tuple[str, ...], robot_name: str) -> None:
    robot = load_robot(robot_name)
    click.echo(f"| Test | Level | Bound | Within it, of {runs} | Median | Worst |\n|{'---|' * 6}")
    missed = False
    for name, row in ROWS.items():
        if not only or any(word in name for word in only):
            errors = [row.error(robot, LEVELS[row.level], first_seed + run) for run in range(runs)]
            within = sum(error <= row.bound for error in errors)
            missed |= row.needed and within < NEEDED_SHARE * runs
            spread = f"{statistics.median(errors):.3g} | {max(errors):.3g}"
            click.echo(f"| {name} | `{row.level}` | {row.bound}{row.unit} | {within} | {spread} |")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
