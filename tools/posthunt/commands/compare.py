import json
from pathlib import Path
from typing import Any

import click

from posthunt.commands import options
from posthunt.commands.playing import some_seeds


@click.command()
@click.argument("first_file", metavar="A.json", type=options.INPUT_FILE)
@click.argument("second_file", metavar="B.json", type=options.INPUT_FILE)
@options.as_json
def command(first_file: Path, second_file: Path, as_json: bool) -> None:
    """Tell whether a change helped, from two saved campaigns of the same seeds."""
    from posthunt.campaign.comparison import compare, load_campaign

    first, second = load_campaign(first_file), load_campaign(second_file)
    found = compare(first, second)
    if as_json:
        click.echo(json.dumps(found))
        return
    for letter, path, saved in (("A", first_file, first), ("B", second_file, second)):
        setup = ", ".join(filter(None, saved.setup.values()))
        click.echo(f"{letter}: {path}" + (f" ({setup})" if setup else ""))
    left_out = f"; {found['unpaired']} that only one has are left out" if found["unpaired"] else ""
    click.echo(f"Paired: {found['pairs']} seeds{left_out}")
    click.echo("\n".join([*_points_in_words(found), *_clean_in_words(found), *_time_in_words(found)]))
    click.echo(
        f"Where nothing has changed, at most {found['false_claims_pct']} % of comparisons claim a difference."
    )


def _points_in_words(found: dict[str, Any]) -> list[str]:
    if not found["mean_points"]:
        return []
    ends, change = found["points_interval"], found["points_change"]
    interval = f"{ends[0]:+.1f} to {ends[1]:+.1f}" if ends else "too few for an interval"
    return [
        "Points: mean {:.1f} in A, {:.1f} in B: ".format(*found["mean_points"])
        + f"{change:+.1f} ({interval})",
        _verdict(found["points_differs"], f"B {'gains' if change > 0 else 'loses'} points"),
        *(f"  {name}: met {a} times in A, {b} in B" for name, (a, b) in found["tasks"].items() if a != b),
    ]


def _clean_in_words(found: dict[str, Any]) -> list[str]:
    low, high = found["clean_interval_pct"]
    change = found["clean_change_pct"]
    lines = [
        "Clean: {} in A, {} in B: ".format(*found["clean"])
        + f"{change:+.1f} % of the runs ({low:+.1f} to {high:+.1f})",
        _verdict(found["clean_differs"], f"B is clean {'more' if change > 0 else 'less'} often"),
    ]
    for words, key in (("Clean only in A", "broken_seeds"), ("Clean only in B", "mended_seeds")):
        if found[key]:
            lines.append(f"  {words}: {some_seeds(found[key])}")
    return lines


def _time_in_words(found: dict[str, Any]) -> list[str]:
    if not found["timed_pairs"]:
        return ["Time: no seed was clean in both"]
    ends, change = found["time_interval_s"], found["time_change_s"]
    interval = f"{ends[0]:+.2f} to {ends[1]:+.2f}" if ends else "too few for an interval"
    return [
        f"Time, of the {found['timed_pairs']} clean in both: "
        + "median {:.1f} s in A, {:.1f} s in B; ".format(*found["median_time_s"])
        + f"a seed's typical change {change:+.2f} s ({interval})",
        _verdict(found["time_differs"], f"B is {'slower' if change > 0 else 'faster'}"),
    ]


def _verdict(differs: bool, claim: str) -> str:
    return f"  {claim}, by more than chance." if differs else "  That could be chance."
