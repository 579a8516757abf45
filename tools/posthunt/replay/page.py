"""Puts the verdict, the log and the player into one HTML file that needs nothing else."""

from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from posthunt.replay.blocks import Block, find_blocks
from posthunt.replay.plots import find_plots, wheel_speeds_mm_s
from posthunt.replay.route import Place
from posthunt.replay.verdict import judge
from posthunt.runlog.layout import Event
from posthunt.runlog.model import RunLog

_HUE_STEP = 137.5  # the golden angle keeps any number of modes apart
_MOST_MARKS = 14  # as many as a finger can tell apart on a phone's timeline


class Mark(NamedTuple):
    """A moment that the page can go to."""

    time_s: float
    block: int | None  # its index, where the time alone does not settle it
    kind: str  # "trouble", "note" or "taken"
    text: str
    sign: str = ""
    place: Place | None = None


def replay_page(log: RunLog | None, title: str, error: str = "", version: int | None = None) -> str:
    """`error` stands above the run. With `version`, the page reloads once its server's /version differs."""
    return _template().render(
        title=title, error=error, version=version, log=log, **(_run(log) if log else {})
    )


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader("posthunt.replay", "assets"), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html")


def _run(log: RunLog) -> dict[str, Any]:
    verdict = judge(log)
    blocks = find_blocks(log, verdict.troubles)
    block_of = {move: index for index, move in enumerate(log.moves)}
    troubles: dict[str, dict[str, list[tuple[float, int | None]]]] = {}  # one that repeats is listed once
    firsts: list[Mark] = []
    repeats: list[Mark] = []
    for trouble in verdict.troubles:
        moment = trouble.time_s, block_of.get(trouble.move) if trouble.move else None
        moments = troubles.setdefault(trouble.role, {}).setdefault(trouble.text, [])
        kind = "note" if trouble.role == "note" else "trouble"
        (repeats if moments else firsts).append(Mark(*moment, kind, trouble.text, place=trouble.place))
        moments.append(moment)
    taken = [Mark(time_s, None, "taken", f"Took post {n}", str(n)) for time_s, n in verdict.taken]
    marks = sorted([*taken, *firsts, *repeats][:_MOST_MARKS], key=lambda mark: mark.time_s)
    names = sorted({block.name for block in blocks} | {share.mode for share in verdict.shares})
    # A failed run opens at what went wrong, and a good one with its whole path drawn.
    opens_at = firsts[0][:2] if firsts and not verdict.good else (log.duration_s,)
    whole_s = max(log.duration_s, 0.001)
    return {
        "verdict": verdict,
        "troubles": troubles,
        "tasks": log.truth.tasks if log.truth else [],
        "marks": marks,
        "blocks": blocks,
        "step": "move" if log.moves else "mode",
        "hues": {name: (210 + index * _HUE_STEP) % 360 for index, name in enumerate(names)},
        "plots": find_plots(log),
        "whole_s": whole_s,
        "data": _player_data(log, blocks, marks) | {"opens_at": opens_at, "whole_s": whole_s},
    }


def _player_data(log: RunLog, blocks: list[Block], marks: list[Mark]) -> dict[str, Any]:
    """Samples go as one list a field, which is a third the size of one object a sample."""
    samples: dict[str, Any] = dict(zip(log.samples[0]._fields, zip(*log.samples, strict=True), strict=True))
    samples["speed_mm_s"] = [round((left + right) / 2) for left, right in wheel_speeds_mm_s(log)]
    launches = [None if log.is_in_hand(time_s) else log.launch_at(time_s) for time_s in samples["time_s"]]
    carried = [
        index for index, launch in enumerate(launches) if launch is None or launch != launches[index - 1]
    ]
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
        "breaks": log.declared + carried,
        "origins": [next(same) for _, same in groupby(enumerate(log.origins()), key=lambda each: each[1])],
        "blocks": [block._asdict() for block in blocks],
        "marks": [mark._asdict() for mark in marks],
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
            "breaks": carried,
            "errors_mm": [round(error_mm) for error_mm in log.pose_errors_mm()],
            "taken": [press._asdict() for press in truth.events[Event.TAKEN]],
            "fouls": [press._asdict() for press in truth.events[Event.FOUL]],
            "tasks": [task._asdict() for task in truth.tasks],
            "scenery": truth.scenery.model_dump(),
        },
    }
