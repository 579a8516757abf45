import json
from pathlib import Path
from typing import Any

import click

from posthunt import outputs
from posthunt.commands import options, playing
from posthunt.inputs.arena import Arena, Goal
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec

_MOST_PATHS = 500
_TROUBLES_SHOWN = 12


@click.command()
@click.option("--runs", type=click.IntRange(1, 100_000), default=100, help="How many seeds.")
@click.option("--first-seed", type=click.IntRange(min=0), default=0, help="The rest count up from it.")
@click.option("--jobs", type=click.IntRange(1, 61), help="Runs at once.  [default: one a core]")
@options.robot
@options.level
@options.strategy
@click.option("--arena", "arena_file", type=options.INPUT_FILE, help="An arena or table for every run.")
@options.program
@playing.empty
@playing.buttons
@click.option(
    "--picture",
    type=options.PICTURE_FILE,
    help="Where to draw all paths.  [default: campaign.png for a program; none with --json]",
)
@click.option("--why", is_flag=True, help="Play the failed seeds again, to find what they are owed to.")
@click.option("--out", type=options.OUTPUT_FILE, help="Save the results as JSON, for `posthunt compare`.")
@options.force
@options.as_json
def command(
    runs: int,
    first_seed: int,
    jobs: int | None,
    robot: RobotSpec,
    level: Level,
    strategy: str | None,
    arena_file: Path | None,
    program: Path | None,
    empty: bool,
    buttons: tuple[str, ...],
    picture: Path | None,
    why: bool,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Play the hunt or your own program under many seeds, and group the failures by cause."""
    from rich.console import Console
    from rich.progress import track

    from posthunt.campaign.missions import spread_of_ends, troubles_met, where_failures_begin
    from posthunt.campaign.points import points_in_words, points_keys
    from posthunt.campaign.runs import Campaign, summarise
    from posthunt.campaign.why import find_why

    robot = robot.changed("contest", strategy=strategy)
    robot, arena = playing.robot_and_arena(robot, arena_file, empty, program, buttons)
    picture = picture or (Path("campaign.png") if program and not as_json else None)
    inputs = playing.inputs(arena_file, arena, program)
    outputs.check((picture, outputs.PICTURE), (out, outputs.CAMPAIGN), force=force, inputs=inputs)

    seeds = range(first_seed, first_seed + runs)
    campaign = Campaign(robot, level, arena, program, buttons, seeds[: _MOST_PATHS if picture else 0])
    console = Console(stderr=True)
    played = campaign.play_all(seeds, jobs)
    outcomes = []
    try:
        for outcome in track(
            played, "Playing", runs, console=console, transient=True, disable=not console.is_terminal
        ):
            outcomes.append(outcome)
    except KeyboardInterrupt:
        if not outcomes:
            raise
        click.echo(f"Stopped after {len(outcomes)} of {runs} runs, which are reported.", err=True)
    is_whole = len(outcomes) == runs

    goal, tasks = (arena.goal, arena.task) if arena else (None, [])
    name = program.name if program else robot.contest.strategy
    setup = {"plays": name, "robot": robot.extends, "level": level.extends}
    summary = summarise(outcomes) | {"setup": setup | {"arena": arena_file and arena_file.name}}
    summary |= points_keys(outcomes, tasks) | {"interrupted": not is_whole}
    if program:
        summary["ends"] = spread_of_ends(outcomes, goal)
        summary["failures_begin"] = where_failures_begin(outcomes)
        summary["troubles"] = troubles_met(outcomes)
    found = find_why(campaign, outcomes, jobs) if why and is_whole else None
    if found:
        summary["causes"] = found.causes()
    title = (
        f"{name} on {robot.extends} at {playing.level_name(level)}, seeds {seeds[0]} to {outcomes[-1].seed}"
    )
    told = [title, *_in_words(summary, goal, points_in_words(outcomes, tasks))]
    click.echo(json.dumps(summary) if as_json else "\n".join(told + (found.in_words() if found else [])))
    if out:
        outputs.write(out, outputs.CAMPAIGN, json.dumps(summary) + "\n")
        click.echo(f"Results: {out}", err=as_json)
    if picture:
        from posthunt.campaign.paths_picture import save_paths

        title += f"\nClean: {summary['clean']} of {len(outcomes)}"
        save_paths(outcomes, arena or Arena(), robot.contest, title, picture)
        click.echo(f"Picture: {picture}", err=as_json)
    raise SystemExit(0 if is_whole and not summary["failed_seeds"] else 1)


def _in_words(summary: dict[str, Any], goal: Goal | None, points: list[str]) -> list[str]:
    low, high = summary["clean_interval_pct"]
    lines = [
        f"Clean: {summary['clean']} of {summary['runs']}, {100 * summary['clean'] / summary['runs']:.1f} %"
        f" (95 % interval {low} to {high})",
        *points,
        f"Runs with a foul or an exit from the arena: {summary['fouls_or_exits']}",
    ]
    if summary["median_time_s"]:
        ends = summary["median_interval_s"]
        interval = f"95 % interval {ends[0]} to {ends[1]}" if ends else "too few runs for an interval"
        lines.append(f"Median time: {summary['median_time_s']} s ({interval})")
    if summary["median_time_s"] and (bound_s := summary["median_lower_bound_s"]):
        lines.append(
            f"Lower bound: {bound_s} s, so the time is {summary['median_time_s'] / bound_s:.1f} × the bound"
        )
    if "ends" in summary and (goal or not points):  # a match ends at home, however it went
        lines += _ends_in_words(summary["ends"], goal)
    lines.append(f"Simulated at {summary['times_real_time']:.0f} × real time on one core")
    for cause, seeds in summary["failures"].items():
        lines.append(f"{len(seeds):4} × {cause}: {playing.some_seeds(seeds)}")
    begins = summary.get("failures_begin", [])
    lines += _troubles_in_words("Where the failures begin:", begins)
    told = [(each["line"], each["call"], each["what"]) for each in begins]
    others = [t for t in summary.get("troubles", []) if (t["line"], t["call"], t["what"]) not in told]
    lines += _troubles_in_words("On the way:", others)
    if summary["failures"]:
        lines.append("Repeat one with `posthunt sim --seed N` and the same files and flags.")
    return lines


def _troubles_in_words(title: str, troubles: list[dict[str, Any]]) -> list[str]:
    from posthunt.replay.words import line_in_words

    lines = [title] if troubles else []
    for trouble in troubles[:_TROUBLES_SHOWN]:
        who = ", ".join(filter(None, [line_in_words(trouble["line"]), trouble["call"]]))
        what = f"{who}: {trouble['what']}" if who else trouble["what"]
        lines.append(
            f"{len(trouble['seeds']):4} × {what.rstrip('.')}: {playing.some_seeds(trouble['seeds'])}"
        )
    if rarer := len(troubles[_TROUBLES_SHOWN:]):
        lines.append(f"     and {rarer} rarer, which --json lists")
    return lines


def _ends_in_words(ends: dict[str, float], goal: Goal | None) -> list[str]:
    lines = [
        "Median end: x {x_mm:.0f} mm, y {y_mm:.0f} mm, heading {heading_deg:.1f}°".format(**ends),
        "95 % of runs end within {spread_95_mm:.1f} mm and {spread_95_deg:.1f}° of that".format(**ends),
    ]
    if goal:
        turned = "" if goal.heading_deg is None else f" and {ends['from_goal_95_deg']:.1f}°"
        lines[-1] += f", and within {ends['from_goal_95_mm']:.1f} mm{turned} of the goal"
    return lines
