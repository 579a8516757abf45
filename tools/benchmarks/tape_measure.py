"""Whether `posthunt tape` knows its doubt: whole rehearsals, held against each simulated robot's truth.

    python tools/benchmarks/tape_measure.py [--rehearsals 200] [--level hard] [--robot small] [--jobs 1]

Exits with 1 if the intervals hold in under 90 % of any row, or a robot called improved is clearly worse.
"""

import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import NamedTuple

import click
import numpy as np

from benchmarks.seeds import FIRST_SEED
from posthunt.calibration.geometry import Geometry
from posthunt.calibration.rehearsal import Rehearsal
from posthunt.errors import JobFailed
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot

# The procedure uses none of these sensors, and simulating them would only take time.
_BARE = dict.fromkeys(("front_sonar", "left_sonar", "floor", "ir"), "")
_EV3 = load_robot("ev3").changed("ports", **_BARE)
_PRIME = load_robot("prime").changed("ports", **_BARE)
ROBOTS = {
    "large": _EV3.changed("drive", tread_mm=250).changed("body", width_mm=290, nose_mm=180, tail_mm=180),
    "small": _PRIME.changed("ports", gyro=""),
    "gyro": _PRIME,
}
WORLDS = {name: LEVELS[name] for name in ("standard", "hard", "gym")} | {
    "badly-built": LEVELS["standard"].changed(
        wheel_error_pct=0.3, tread_error_pct=1.5, gyro_scale_error_pct=1
    )
}
ROUTE = [(2000, 90), (1500, -90), (1500, -90), (3000, -90), (2000, 0)]  # mm ahead, then degrees to turn
CLEARLY_SHARE, CLEARLY_MM = 1.25, 25


class Outcome(NamedTuple):
    finished: bool
    runs: int = 0
    held: bool = False  # every figure's interval holds its true value
    improved: bool = False  # so it says
    before_mm: float = math.nan
    after_mm: float = math.nan


def route_error_mm(flashed: Geometry, true: Geometry) -> float:
    """What wrong figures alone cost at the end of the 10 m route: the r.m.s. with its mirror image."""
    misses_mm = []
    for way in (1, -1):
        steps_mm = [(0.0, 0.0)]
        for ahead_mm, turn_deg in ROUTE:
            arc_mm = way * math.radians(turn_deg) * flashed.tread_mm / 2
            steps_mm += [(ahead_mm, ahead_mm), (arc_mm, -arc_mm)]
        ticks = np.cumsum(steps_mm, axis=0) / flashed.mm_per_tick()
        misses_mm.append(math.dist(flashed.path(ticks)[-1, :2], true.path(ticks)[-1, :2]))
    return math.hypot(*misses_mm) / math.sqrt(2)


def rehearse(robot: str, level: str, seed: int) -> Outcome:
    rehearsal = Rehearsal(ROBOTS[robot], WORLDS[level], seed)
    try:
        procedure = rehearsal.play()
    except JobFailed as error:
        print(f"{robot}, {level}, seed {seed}: {error.message}")
        return Outcome(False)
    result, true = procedure.result(), rehearsal.true_geometry()
    fitted = result.fitted.figures()
    held = all(abs(fitted[name] - mm) <= result.within_mm.get(name, 0) for name, mm in true.figures().items())
    if result.gyro:
        held &= abs(result.gyro.after - rehearsal.true_gyro_scale()) <= (result.gyro.within or 0)
    errors_mm = (route_error_mm(one, true) for one in (result.nominal, result.fitted))
    return Outcome(True, len(procedure.readings), held, result.is_changed(), *errors_mm)


@click.command(context_settings={"show_default": True})
@click.option("--rehearsals", type=click.IntRange(min=1), default=200)
@click.option("--first-seed", type=click.IntRange(min=0), default=FIRST_SEED)
@click.option("--robot", "robots", type=click.Choice(list(ROBOTS)), multiple=True, default=["large", "small"])
@click.option("--level", "levels", type=click.Choice(list(WORLDS)), multiple=True, default=list(WORLDS)[:3])
@click.option("--jobs", type=click.IntRange(min=1), help="[default: one a core]")
def main(rehearsals: int, first_seed: int, robots: list[str], levels: list[str], jobs: int | None) -> None:
    seeds = range(first_seed, first_seed + rehearsals)
    print(f"Seeds {seeds[0]} to {seeds[-1]}")
    print("robot  level        finished  runs  held  improved  worse  clearly  their median mm")
    met = True
    with ProcessPoolExecutor(jobs) as pool:
        for robot, level in product(robots, levels):
            done = [one for one in pool.map(partial(rehearse, robot, level), seeds) if one.finished]
            held = sum(one.held for one in done)
            before_mm, after_mm = np.array([one[-2:] for one in done if one.improved]).reshape(-1, 2).T
            clearly = np.sum(after_mm > np.maximum(CLEARLY_SHARE * before_mm, before_mm + CLEARLY_MM))
            gain = f"{np.median(before_mm):.0f} to {np.median(after_mm):.0f}" if before_mm.size else "-"
            print(
                f"{robot:7}{level:12}{len(done):9}{np.mean([one.runs for one in done]):6.1f}{held:6}"
                f"{len(before_mm):10}{np.sum(after_mm > before_mm):7}{clearly:9}  {gain}",
                flush=True,
            )
            met &= held >= 0.9 * rehearsals and not clearly
    raise SystemExit(0 if met else 1)


if __name__ == "__main__":
    main()
