"""Plays each row of the hunt's table in docs/results.md, and lists every run that was not clean.

python tools/benchmarks/hunts.py                   all of it, which takes about 20 minutes on two cores
python tools/benchmarks/hunts.py --share-pct 10    a tenth of the runs
"""

import cmath
import math
import random
from typing import NamedTuple

import click

from benchmarks.seeds import FIRST_SEED
from posthunt.campaign.runs import Campaign, Outcome, summarise, workers
from posthunt.inputs.arena import Arena
from posthunt.inputs.arena_tables import Post
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot

_SIDE_MM = 600
_OFF_CENTRE_MM = 300


def square(seed: int) -> Arena:
    """Four posts near the centre, as close as the rules allow. Each faces one of its two neighbours."""
    rng = random.Random(f"square {seed}")
    centre = 1800 + cmath.rect(rng.uniform(0, _OFF_CENTRE_MM), rng.uniform(0, math.tau))
    spoke = cmath.rect(_SIDE_MM / math.sqrt(2), rng.uniform(0, math.tau))
    posts = []
    for corner, number in enumerate(rng.sample([1, 2, 3, 4], 4)):
        place, neighbour = (centre + spoke * 1j ** (corner + step) for step in (0, rng.choice((-1, 1))))
        facing_deg = math.degrees(cmath.phase(neighbour - place))
        posts.append(Post(number=number, x_mm=place.real, y_mm=place.imag, facing_deg=facing_deg))
    return Arena(post=posts)


class Row(NamedTuple):
    strategy: str
    robot: str
    level: str
    runs: int
    posts: str = "Four"

    def play(self, seed: int) -> Outcome:
        order = [1, 2, 3, 4, 5, 6] if self.posts == "Six" else None
        robot = load_robot(self.robot).changed("contest", strategy=self.strategy, order=order)
        return Campaign(robot, LEVELS[self.level], square(seed) if self.posts == "Square" else None).play(
            seed
        )


ROWS = (
    Row("planner", "ev3", "standard", 1000),
    Row("planner", "ev3", "standard", 200, "Square"),
    Row("planner", "ev3", "gym", 1000),
    Row("planner", "spike", "standard", 100),
    Row("planner", "spike", "gym", 500),
    Row("planner", "xrp", "gym", 300, "Six"),
    Row("classic", "ev3", "standard", 100),
    Row("classic", "ev3", "gym", 300),
    Row("classic", "spike", "standard", 100),
)


@click.command(help=__doc__.partition("\n")[0], context_settings={"show_default": True})
@click.option("--first-seed", default=FIRST_SEED)
@click.option("--share-pct", type=click.IntRange(1, 100), default=100, help="Of each row's runs.")
@click.option("--row", "numbers", multiple=True, type=click.IntRange(1, len(ROWS)), help="Only these.")
def main(first_seed: int, share_pct: int, numbers: tuple[int, ...]) -> None:
    click.echo(f"| Strategy | Robot | Level | Posts | Clean | Fouls or exits | Median |\n{'|---' * 7}|")
    for row in [ROWS[number - 1] for number in numbers] or ROWS:
        with workers(None) as each:
            seeds = range(first_seed, first_seed + row.runs * share_pct // 100)
            summary = summarise(list(each(row.play, seeds)))
        click.echo(
            f"| `{row.strategy}` | `{row.robot}` | `{row.level}` | {row.posts} | {summary['clean']} of"
            f" {summary['runs']} | {summary['fouls_or_exits']} | {summary['median_time_s']} s |"
        )
        for cause, failed in summary["failures"].items():
            click.echo(f"    {cause}: {failed}", err=True)


if __name__ == "__main__":
    main()
