"""The example match: how often it scores in full, whether each task stands alone, and what it costs to play.

    python tools/benchmarks/match.py [--runs 100] [--first-seed 1000000] [--only points|spoilt|speed]

Exits with 1 if a figure misses its bound.
"""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from benchmarks.seeds import FIRST_SEED
from posthunt.campaign.points import points_in_words
from posthunt.campaign.runs import Campaign, Outcome
from posthunt.inputs.arena import Arena, load_arena
from posthunt.inputs.arena_tables import Box, Object, Patch, Task
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot

EXAMPLE = Path(__file__).resolve().parents[2] / "docs/examples/match"
ROBOT = load_robot(EXAMPLE / "robot.toml")
TABLE = load_arena(EXAMPLE / "table.toml", ROBOT)
FULL_SHARE = 0.9
MOST_CPU_S = 2.4  # for a match of 150 s: 100 of them in two minutes on two cores
FEW_SEEDS = 3

# For each task, a text in main.py and what spoils it.
SPOILT = {
    "deliver": ("go_to(898, 170)", "go_to(798, 170)"),
    "channel": ("follow_line(920)", "straight(920)"),
    "lever": ("run_to(85)", "run_to(50)"),
    "sort": ('== "green"', '== "red"'),
    "spare": ("go_to(1560, 730, speed_mm_s=FAST_MM_S)", "go_to(1700, 730); robot.straight(-100)"),
    "buoy": ("go_to(1620, 250)", "go_to(1620, 380)"),
    "anchor": ("go_to(1705, 960)", "go_to(1805, 960)"),
    "dock": ("go_to(2110, 620)", "go_to(2110, 700)"),
}

Row = tuple[str, bool]  # what was found, and whether it keeps its bound


def play(source: str, seeds: range, table: Arena = TABLE) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "main.py")
        program.write_text(source, encoding="utf-8")
        return list(Campaign(ROBOT, LEVELS["gym"], table, program).play_all(seeds, jobs=1))


def example(name: str = "main.py") -> str:
    return (EXAMPLE / name).read_text(encoding="utf-8")


def points(seeds: range) -> Iterator[Row]:
    for name in ("main.py", "pybricks_main.py"):
        outcomes = play(example(name), seeds)
        full = sum(not outcome.cause for outcome in outcomes)
        told = [f"{name}: full points in {full} of {len(seeds)}", *points_in_words(outcomes, TABLE.task)]
        yield "\n".join(told), name != "main.py" or full >= FULL_SHARE * len(seeds)


def spoilt(seeds: range) -> Iterator[Row]:
    for task, (right, wrong) in SPOILT.items():
        outcomes = play(example().replace(right, wrong), seeds[:FEW_SEEDS])
        lost = [[miss.task for miss in outcome.misses] for outcome in outcomes]
        yield f"Spoilt at {task}, it loses {lost}", all(tasks == [task] for tasks in lost)


def speed(seeds: range) -> Iterator[Row]:
    """The robot drives more slowly, so that the match fills its 150 s."""
    slow = example().replace("FAST_MM_S = 300", "FAST_MM_S = 65")
    cpu_s = []
    for name, table in (("A match", TABLE), ("With ten times the things", crowded(TABLE))):
        outcomes = play(slow, seeds[:FEW_SEEDS], table)
        cpu_s.append(statistics.fmean(outcome.cpu_s for outcome in outcomes))
        length_s = statistics.fmean(outcome.time_s or 0 for outcome in outcomes)
        bound_s = MOST_CPU_S if table is TABLE else 10 * cpu_s[0]
        yield f"{name}: {length_s:.0f} s takes {cpu_s[-1]:.2f} s of CPU", cpu_s[-1] <= bound_s


def crowded(table: Arena) -> Arena:
    """The new ones are small, and stand in rows along the first wall."""

    def row(many: int, y_mm: float) -> list[dict[str, float]]:
        size = {"length_mm": 12, "width_mm": 12}
        return [{"x_mm": 500 + 20 * index, "y_mm": y_mm, **size} for index in range(9 * many)]

    tasks = [
        Task(name=f"visit {place['x_mm']}", x_mm=place["x_mm"], y_mm=place["y_mm"], within_mm=20)
        for place in row(len(table.task), 730)
    ]
    return table.model_copy(
        update={
            "box": table.box + [Box.model_validate(keys) for keys in row(len(table.box), 10)],
            "object": table.object + [Object.model_validate(keys) for keys in row(len(table.object), 50)],
            "patch": table.patch
            + [Patch.model_validate(k | {"colour": "red"}) for k in row(len(table.patch), 580)],
            "task": table.task + tasks,
        }
    )


PARTS: dict[str, Callable[[range], Iterator[Row]]] = {"points": points, "spoilt": spoilt, "speed": speed}


@click.command(help=__doc__.partition("\n")[0], context_settings={"show_default": True})
@click.option("--runs", default=100, type=click.IntRange(1))
@click.option("--first-seed", default=FIRST_SEED, type=click.IntRange(0))
@click.option("--only", type=click.Choice(list(PARTS)))
def main(runs: int, first_seed: int, only: str | None) -> None:
    all_kept = True
    for part in [PARTS[only]] if only else PARTS.values():
        for text, kept in part(range(first_seed, first_seed + runs)):
            click.echo(text + ("" if kept else "\n  MISSED"))
            all_kept &= kept
    raise SystemExit(0 if all_kept else 1)


if __name__ == "__main__":
    main()
