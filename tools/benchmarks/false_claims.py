"""How often `posthunt compare` claims a difference between robots that do not differ.

Each robot's tread is another thousandth of a millimetre wider. That matters to nothing, and yet sends a hunt
another way. Every two robots are compared on each set of seeds.
"""

from itertools import combinations

import click

from benchmarks.seeds import FIRST_SEED
from posthunt.campaign.comparison import FALSE_CLAIMS_PCT, Saved, compare
from posthunt.campaign.runs import Campaign, summarise
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot

_WIDER_MM = 0.001


@click.command(help=__doc__.partition("\n")[0], context_settings={"show_default": True})
@click.option("--robots", default=8, type=click.IntRange(2))
@click.option("--sets", default=2, type=click.IntRange(1), help="Of seeds.")
@click.option("--runs", default=30, type=click.IntRange(1), help="In each set.")
@click.option("--first-seed", default=FIRST_SEED, type=click.IntRange(0))
@click.option("--jobs", type=click.IntRange(1), help="Runs at once.  [default: one a core]")
def main(robots: int, sets: int, runs: int, first_seed: int, jobs: int | None) -> None:
    base = load_robot("ev3").changed("contest", strategy="planner", order=[1, 2])
    specs = [base.changed("drive", tread_mm=base.drive.tread_mm + _WIDER_MM * n) for n in range(robots)]
    claims, changed = [], []
    for first in range(first_seed, first_seed + sets * runs, runs):
        played = [
            Campaign(spec, LEVELS["standard"]).play_all(range(first, first + runs), jobs) for spec in specs
        ]
        saved = [Saved.model_validate(summarise(list(outcomes))) for outcomes in played]
        for one, other in combinations(saved, 2):
            claims.append(compare(one, other)["differs"])
            changed += [a != b for a, b in zip(one.results, other.results, strict=True)]
    click.echo(f"Seeds whose result changed: {100 * sum(changed) / len(changed):.0f} %")
    click.echo(f"False claims: {sum(claims)} of {len(claims)}; the stated level is {FALSE_CLAIMS_PCT} %")


if __name__ == "__main__":
    main()
