"""The timeline's blocks: the modes of a contest, or the moves of a program."""

from collections.abc import Sequence
from typing import NamedTuple

from posthunt.replay.mishaps import is_cut_short
from posthunt.replay.route import Place, Route
from posthunt.replay.troubles import Trouble
from posthunt.replay.words import outcome_in_words, pose_in_words
from posthunt.runlog.model import Move, RunLog

_DECISION_S = 0.25  # a shorter mode only decides what comes next, and is too thin to click
_MOST_REASONS = 3


class Block(NamedTuple):
    time_s: float
    end_s: float
    name: str  # blocks of one name share a colour
    label: str
    why: str
    # Only a move has these. Places are in the frame of `RunLog.path`.
    failed: bool = False
    last_sample: int | None = None
    places: Sequence[Place] = ()  # that it names
    route: Sequence[Place] = ()  # that it was asked to drive


def find_blocks(log: RunLog, troubles: Sequence[Trouble] = ()) -> list[Block]:
    return _moves(log, troubles) if log.moves else _modes(log)


def _modes(log: RunLog) -> list[Block]:
    """A mode that only decides has no block. The next one gives its reason too."""
    blocks = []
    reasons: list[str] = []
    for before, (change, end_s) in zip(log.modes_before(), log.spans(), strict=True):
        if not reasons:
            start_s = change.time_s
        reasons.append(outcome_in_words(before, change.reason))
        is_last = any(change is last for last in log.changes[-2:])  # the ending is no mode's decision
        if end_s - change.time_s >= _DECISION_S or is_last or len(reasons) == _MOST_REASONS:
            why = f"since {start_s:.1f} s, because " + ", and ".join(reasons)
            blocks.append(Block(start_s, end_s, change.mode, change.mode, why))
            reasons = []
    return blocks


def _moves(log: RunLog, troubles: Sequence[Trouble]) -> list[Block]:
    route = Route(log)
    failed = {trouble.move for trouble in troubles if trouble.role == "cause"}
    return [
        Block(
            move.time_s,
            log.move_end_s(move),
            move.name(),
            f"{move.line}: {move.call}" if move.line else move.call,
            _story(log, move),
            move in failed or is_cut_short(log, move),
            move.last_sample % len(log.samples),
            route.places(move),
            route.asked(move),
        )
        for move in log.moves
    ]


def _story(log: RunLog, move: Move) -> str:
    parts = [f"from {move.time_s:.1f} to {log.move_end_s(move):.1f} s"]
    if goal := pose_in_words(move.goal):
        parts.append(f"goal {goal}")
    if move.outcome:
        ended_at = pose_in_words(log.samples[move.last_sample].pose)
        parts.append(f"ended “{move.outcome.replace('_', ' ')}”, believing itself at {ended_at}")
    else:
        parts.append("the log stops during it" if log.ending() is None else "never ended")
    return "; ".join(parts)
