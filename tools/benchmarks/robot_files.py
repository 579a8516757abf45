"""Hunts with robot files drawn from across their legal ranges. Each must play safely, or be refused.

    python tools/benchmarks/robot_files.py [--runs 100] [--first-seed 0]

Exits with 1 if one fouls, leaves the arena, or dies of an error.
"""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import click

from posthunt.errors import BadInput
from posthunt.inputs.hunt_rules import hunt_problems
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import bounds_of, load_robot, robot_from
from posthunt.sim.simulation import Simulation

CHANGED_SHARE = 0.2  # of the settings, in each file. With all of them changed, nearly every file is refused
LONGEST_S = 150
SAFE = ("clean", "refused", "gave up")


def draw_file(seed: int) -> dict[str, Any]:
    rng = random.Random(f"robot file {seed}")
    file: dict[str, Any] = {"extends": rng.choice(["ev3", "spike"])}
    for name, table in load_robot(file["extends"]).tables().items():
        file[name] = {}
        for key, field in type(table).model_fields.items():
            if bounds_of(field) and rng.random() < CHANGED_SHARE:
                least, most = map(float, bounds_of(field).split(" to "))
                file[name][key] = type(getattr(table, key))(rng.uniform(least, most))
    contest = file["contest"]
    # Drawn by itself, the start would mostly lie outside the arena.
    usual = load_robot(file["extends"]).contest
    if "start_inset_mm" in contest:
        contest["start_inset_mm"] = rng.randrange(100, contest.get("arena_length_mm", usual.arena_length_mm))
    if "start_right_mm" in contest:
        half_mm = contest.get("arena_width_mm", usual.arena_width_mm) // 2
        contest["start_right_mm"] = rng.randrange(-half_mm, half_mm)
    contest["strategy"] = rng.choice(["classic", "planner"])
    contest["time_limit_s"] = min(contest.get("time_limit_s", LONGEST_S), LONGEST_S)
    return file


def play(seed: int) -> str:
    try:
        robot = robot_from(draw_file(seed), "the file")
        if any(hunt_problems(robot)):
            return "refused"
        result = Simulation(robot, LEVELS["standard"], seed).run()
    except BadInput:
        return "refused"
    if result.fouls or result.left_arena_ms is not None or "Error" in result.fault:
        return str(result.cause)
    return "clean" if result.clean else "gave up"


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(min=1), default=100)
@click.option("--first-seed", type=click.IntRange(min=0), default=0)
def main(runs: int, first_seed: int) -> None:
    seeds = range(first_seed, first_seed + runs)
    with ProcessPoolExecutor() as pool:
        endings = list(pool.map(play, seeds))
    click.echo(", ".join(f"{count} {ending}" for ending, count in Counter(endings).most_common()))
    unsafe = [(seed, ending) for seed, ending in zip(seeds, endings, strict=True) if ending not in SAFE]
    for seed, ending in unsafe:
        changed = {key: value for table in list(draw_file(seed).values())[1:] for key, value in table.items()}
        click.echo(f"{seed}: {ending}: {draw_file(seed)['extends']} {changed}")
    raise SystemExit(bool(unsafe))


if __name__ == "__main__":
    main()
