"""The timeline's blocks: the modes of a contest, or the moves of a program."""

from typing import NamedTuple

from posthunt.replay.words import outcome_in_words
from posthunt.runlog.model import Move, RunLog
from posthunt.runlog.origins import Pose

_DECISION_S = 0.25  # a shorter mode only decides what comes next, and is too thin to click
_MOST_REASONS = 3


class Block(NamedTuple):
    time_s: float
    end_s: float
    name: str  # blocks of one name share a colour
    label: str
    why: str
    goal: Pose | None = None  # where a move was meant to end, in the frame of `RunLog.path`


def find_blocks(log: RunLog) -> list[Block]:
    return _moves(log) if log.moves else _modes(log)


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
            blocks.append(
                Block(start_s, end_s, change.mode, change.mode, "because " + ", and ".join(reasons))
            )
            reasons = []
    return blocks


def _moves(log: RunLog) -> list[Block]:
    origins = log.origins()
    blocks = []
    for move in log.moves:
        x_mm, y_mm, heading_deg = move.goal
        goal = None
        if x_mm is not None and y_mm is not None:
            goal = origins[move.last_sample].place(Pose(x_mm, y_mm, heading_deg or 0))
        label = f"{move.line}: {move.call}" if move.line else move.call
        blocks.append(Block(move.time_s, log.move_end_s(move), move.name(), label, _story(log, move), goal))
    return blocks


def _story(log: RunLog, move: Move) -> str:
    parts = [f"line {move.line}"] if move.line else []
    if goal := _pose_in_words(move.goal):
        parts.append(f"goal {goal}")
    if move.outcome:
        ended_at = _pose_in_words(log.samples[move.last_sample].pose)
        parts.append(f"ended “{move.outcome.replace('_', ' ')}”, believing itself at {ended_at}")
    else:
        parts.append("the log stops during it" if log.ending() is None else "never ended")
    return "; ".join(parts)


def _pose_in_words(pose: tuple[float | None, ...]) -> str:
    forms = ("x {:z.0f}", "y {:z.0f}", "{:z.0f}°")
    return ", ".join(form.format(value) for form, value in zip(forms, pose, strict=True) if value is not None)
