"""What each row of `gym` costs by itself, and at twice its range.

python tools/benchmarks/gym_rows.py --runs 40 --first-seed 1000000
"""

from collections.abc import Sequence

import click

from benchmarks.seeds import FIRST_SEED
from posthunt.campaign.runs import Campaign, summarise
from posthunt.commands import options
from posthunt.inputs.levels import GYM_ROWS, LEVELS, Level, Span
from posthunt.inputs.settings import RobotSpec

# Each end of a range lies twice as far from `standard`'s value, where a level can hold that. Walls and legs
# come twice as often, from as far.
TWICE: dict[str, Span | list[int]] = {
    "motor_speed_pct": (40, 100),
    "motor_lag_pct": (40, 200),
    "friction_duty_pct": (8, 28),
    "battery_sag_pct": (10, 30),
    "grip_margin_pct": (1, 38),
    "ramp_slip_pct": (0, 4),
    "arc_tread_pct": (0, 6),
    "narrowest_sonar_deg": 12,
    "widest_sonar_deg": 52,
    "echo_reach_mm": (250, 10_000),
    "echo_edge_loss_pct": 100,
    "sonar_refresh_ms": (10, 150),
    "steady_sonar_runs_pct": 100,
    "crosstalk_pct": (0, 20),
    "held_echo_runs_pct": 50,
    "wall_runs_pct": 100,
    "wall_gap_mm": (400, 1500),
    "legs": (0, 16),
    "leg_gap_mm": (300, 900),
    "ir_beam_deg": (25, 75),
    "seeker_bearing_pct": (40, 140),
    "seeker_distance_power": (0.4, 1.2),
    "seeker_distance_noise_pct": 30,
    "bounced_ir_pct": (0, 10),
    "tape_scraps": (0, 24),
    "floor_echoes_pct": (0, 20),
    "deaf_sonar_ms": [38, 102, 262],
}


def levels_of(row: str) -> tuple[Level, Level]:
    """`standard` with that row alone, and with that row at twice its range."""
    settings = GYM_ROWS[row]
    standard = LEVELS["standard"]
    return standard.changed(**settings), standard.changed(**{name: TWICE[name] for name in settings})


def cells(robot: RobotSpec, level: Level, seeds: Sequence[int], jobs: int | None) -> str:
    summary = summarise(list(Campaign(robot, level).play_all(seeds, jobs)))
    time = "none" if summary["median_time_s"] is None else f"{summary['median_time_s']:.0f} s"
    return f"{summary['clean']} | {summary['fouls_or_exits']} | {time}"


@click.command(help=__doc__)
@options.robot
@click.option("--strategy", default="planner")
@click.option("--runs", type=click.IntRange(min=1), default=40, help="For each cell; all use the same seeds.")
@click.option("--first-seed", default=FIRST_SEED)
@click.option("--jobs", type=click.IntRange(min=1), help="[default: one for each core]")
@click.option("--row", "rows", multiple=True, type=click.Choice(list(GYM_ROWS), case_sensitive=False))
def main(
    robot: RobotSpec, strategy: str, runs: int, first_seed: int, jobs: int | None, rows: Sequence[str]
) -> None:
    robot, seeds = robot.changed("contest", strategy=strategy), range(first_seed, first_seed + runs)
    heads = f"Clean of {runs} | Fouls or exits | Median"
    click.echo(f"| Row | {heads} | Twice: clean | Fouls or exits | Median |\n{'|---' * 7}|")
    click.echo(f"| None: `standard` | {cells(robot, LEVELS['standard'], seeds, jobs)} | | | |")
    for row in rows or GYM_ROWS:
        click.echo(f"| {row} | {' | '.join(cells(robot, level, seeds, jobs) for level in levels_of(row))} |")
    if not rows:
        click.echo(f"| All: `gym` | {cells(robot, LEVELS['gym'], seeds, jobs)} | | | |")


if __name__ == "__main__":
    main()
