"""Puts the verdict, the log, the player and Bokeh into one HTML file that needs nothing else."""

from typing import Any

from bokeh.resources import Resources
from jinja2 import Environment, PackageLoader, StrictUndefined

from posthunt.replay.blocks import Block, find_blocks
from posthunt.replay.plots import plots_item, wheel_speeds_mm_s
from posthunt.replay.troubles import Trouble
from posthunt.replay.verdict import Verdict, judge
from posthunt.runlog.layout import Event
from posthunt.runlog.model import RunLog

_HUE_STEP = 137.5  # the golden angle keeps any number of modes apart
_MOST_MARKS = 14  # as many as a finger can tell apart on a phone's timeline


def replay_page(log: RunLog, title: str) -> str:
    templates = Environment(
        loader=PackageLoader("posthunt.replay", "assets"), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    verdict = judge(log)
    blocks = find_blocks(log)
    names = sorted({block.name for block in blocks} | {share.mode for share in verdict.shares})
    return templates.get_template("page.html").render(
        title=title,
        log=log,
        verdict=verdict,
        blocks=blocks,
        step="move" if log.moves else "mode",
        hues={name: (210 + index * _HUE_STEP) % 360 for index, name in enumerate(names)},
        marks=_marks(verdict),
        kinds_of_trouble=_kinds(verdict.troubles),
        data=_player_data(log, verdict, blocks),
        plots=plots_item(log),
        bokeh_scripts=Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw,
    )


def _kinds(troubles: list[Trouble]) -> dict[str, list[float]]:
    """The times of each trouble, so that one which repeats is listed once."""
    times: dict[str, list[float]] = {}
    for trouble in troubles:
        times.setdefault(trouble.text, []).append(trouble.time_s)
    return times


def _marks(verdict: Verdict) -> list[tuple[float, str, int | None]]:
    """Time, text and the number of a post taken. If there are too many, a trouble's repeats go first."""
    kinds = _kinds(verdict.troubles)
    marks: list[tuple[float, str, int | None]] = [(s, f"Took post {n}", n) for s, n in verdict.taken]
    marks += [(times[0], text, None) for text, times in kinds.items()]
    marks += [(time_s, text, None) for text, times in kinds.items() for time_s in times[1:]]
    return sorted(marks[:_MOST_MARKS], key=lambda mark: mark[0])


def _player_data(log: RunLog, verdict: Verdict, blocks: list[Block]) -> dict[str, Any]:
    """Samples go as one list a field, which is a third the size of one object a sample."""
    samples: dict[str, Any] = dict(zip(log.samples[0]._fields, zip(*log.samples, strict=True), strict=True))
    samples["speed_mm_s"] = [round((left + right) / 2) for left, right in wheel_speeds_mm_s(log)]
    truth = log.truth
    return {
        "setup": log.setup.model_dump(),
        "bounds_mm": log.setup.bounds_mm(),
        "late_unit": log.late_unit(),
        "is_program": log.is_program(),
        "used": [part for part in log.setup.parts if log.uses(part)],
        "duration_s": log.duration_s,
        "full_at_s": log.full_at_s,
        "samples": samples,
        "path": log.path(),
        "declared": log.declared,
        "blocks": [block._asdict() for block in blocks],
        "trouble_times": sorted({trouble.time_s for trouble in verdict.troubles}),
        # A failed run opens at what went wrong, and a good one with its whole path drawn.
        "opens_at_s": verdict.troubles[0].time_s if verdict.troubles and not verdict.good else log.duration_s,
        "map_changes": [
            {"time_s": time_s, "id": id, "post": post and post._asdict()}
            for time_s, id, post in log.map_changes
        ],
        "health": [health._asdict() for health in log.health],
        "scores": [score._asdict() for score in log.scores],
        "truth": truth
        and {
            "posts": [post._asdict() for post in truth.posts],
            "unlit": truth.unlit,
            "poses": truth.poses,
            "errors_mm": [round(error_mm) for error_mm in log.pose_errors_mm()],
            "taken": [press._asdict() for press in truth.events[Event.TAKEN]],
            "fouls": [press._asdict() for press in truth.events[Event.FOUL]],
            "scenery": truth.scenery.model_dump(),
        },
    }
