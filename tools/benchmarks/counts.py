"""Lists the counts that each function of the firmware takes for each 4 ms of a simulated run.

python tools/benchmarks/counts.py --robot spike --strategy planner
"""

from collections import Counter
from pathlib import Path

import click

from posthunt.commands import options
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation


@click.command(help=__doc__.partition("\n")[0], context_settings={"show_default": True})
@options.robot
@options.strategy
@options.level
@options.seed
@options.program
@click.option("--top", default=30, help="How many functions to list.")
@click.option("--files", is_flag=True, help="Add them up by file.")
def main(
    robot: RobotSpec,
    strategy: str | None,
    level: Level,
    seed: int,
    program: Path | None,
    top: int,
    files: bool,
) -> None:
    robot = robot.changed("contest", strategy=strategy)
    simulation = Simulation(robot, level, seed, Arena() if program else None)
    simulation.firmware.counts_by_function = True
    result = simulation.run(program)
    shares: Counter[str] = Counter()
    for function, counts in simulation.counts_by_function.items():
        shares[function.partition(":")[0] if files else function] += counts
    click.echo(f"{result.counts_per_tick:8,}  for each 4 ms, in all. The run: {result.cause or 'clean'}")
    for place, counts in shares.most_common(top):
        share = counts / shares.total()
        click.echo(f"{round(share * result.counts_per_tick):8,}  {100 * share:4.1f} %  {place}")


if __name__ == "__main__":
    main()
