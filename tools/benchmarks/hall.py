"""How near the hall check comes to the simulated truth, and how often it cannot tell.

python tools/benchmarks/hall.py --robot ev3 --runs 100 --first-seed 1000000
"""

from collections import defaultdict
from statistics import median

import click

from benchmarks.seeds import FIRST_SEED
from posthunt.checks.hall.findings import findings_of
from posthunt.checks.hall.rehearsal import Rehearsal
from posthunt.commands import options
from posthunt.inputs.levels import load_level
from posthunt.inputs.settings import RobotSpec

NEAR_PCT = 15


@click.command(help=__doc__)
@options.robot
@click.option("--level", default="gym")
@click.option("--runs", type=click.IntRange(min=1), default=100)
@click.option("--first-seed", default=FIRST_SEED)
def main(robot: RobotSpec, level: str, runs: int, first_seed: int) -> None:
    errors_pct: dict[str, list[float]] = defaultdict(list)
    right = complete = unsafe = 0
    durations_s = []
    for seed in range(first_seed, first_seed + runs):
        rehearsal = Rehearsal(robot, load_level(level), seed)
        log = rehearsal.play()
        figures, truth = findings_of(log.measured, log.setup).figures, rehearsal.truth()
        wrong = untold = 0
        for key, finding in figures.items():
            errors = errors_pct[key]
            if finding.value is None:
                untold += 1
                click.echo(f"seed {seed}: {key}: {finding.why_not}", err=True)
                continue
            errors.append(100 * (finding.value / truth[key] - 1))
            if abs(errors[-1]) > NEAR_PCT:
                wrong += 1
                click.echo(f"seed {seed}: {key} is {finding.value:.1f}, not {truth[key]:.1f}", err=True)
        right += not wrong
        complete += not untold
        unsafe += bool(rehearsal.result.fouls or rehearsal.result.left_arena_ms is not None)
        durations_s.append(rehearsal.result.changes[-1].time_ms / 1000)

    click.echo(
        f"| Figure | Could not tell | Over {NEAR_PCT} % off | Median error | Worst |\n|---|---|---|---|---|"
    )
    for key, errors in errors_pct.items():
        sizes = [abs(error) for error in errors]
        spread = f"{median(errors):+.1f} % | {max(sizes):.0f} %" if errors else " | "
        click.echo(
            f"| `{key}` | {runs - len(errors)} | {sum(size > NEAR_PCT for size in sizes)} | {spread} |"
        )
    click.echo(
        f"\nOf {runs} runs, {right} had no figure over {NEAR_PCT} % off, {complete} told every figure, and "
        f"{unsafe} fouled or left the arena.\n"
        f"Median {median(durations_s):.0f} s, longest {max(durations_s):.0f} s."
    )


if __name__ == "__main__":
    main()
