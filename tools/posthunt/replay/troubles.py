"""What went wrong in a run, as the log states it outright. causes.py works out why."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from posthunt.runlog.layout import Event
from posthunt.runlog.model import Move, Press, RunLog

LOST_MM = 300  # half the least distance between posts: past this, one post can pass for another
FRUITLESS_S = 60
_CONFIRM_S = 3  # time enough to see that a post has gone dark

# By the reason that a mode ended with.
SETBACKS = {
    "line": "It ran onto the line",
    "caught": "It bumped into something that it did not expect",
    "timed_out": "It gave up waiting",
    "still_lit": "A post stayed lit after it was pressed",
    "lost": "It lost track of its post",
    "time_up": "Time ran out",
    "button": "A button stopped it",
    "not_found": "It found no more posts",
}
_MOVE_SETBACKS = {
    "contact": "was stopped by contact",
    "timed_out": "timed out",
    "lost": "lost what it was following",
    "still_lit": "found the post still lit",
}


class Trouble(NamedTuple):
    time_s: float
    text: str
    blames: str = ""  # such as "front_sonar", "post 2", "battery", "tread", "start", "number" or "time"
    move: Move | None = None  # of a program, where the trouble is that move's
    gist: str = ""  # in words that runs with the same trouble share
    place: tuple[float, float] | None = None  # if it is not where the robot stood
    role: Literal["cause", "follows", "note"] = "cause"  # a note spoilt nothing, as far as can be told


def find_troubles(log: RunLog, ended_well: bool) -> list[Trouble]:
    """Earliest first. Once every post is taken, it is no trouble to search on until the time runs out."""
    found = [*_from_truth(log), *_from_score(log), *_from_modes(log, ended_well), *_from_moves(log)]
    found += [] if ended_well else [*_from_progress(log), *_from_ruling(log)]
    return sorted(found, key=lambda trouble: trouble.time_s)


def foul_in_words(log: RunLog, foul: Press) -> str:
    taken = {press.number for press in log.taken() if press.time_s <= foul.time_s}
    due = next((number for number in log.setup.order if number not in taken), None)
    return f"pressed post {foul.number} " + (f"while post {due} was due" if due else "before its turn")


def _from_modes(log: RunLog, ended_well: bool) -> Iterator[Trouble]:
    for before, change in zip(log.modes_before(), log.changes, strict=True):
        place = f", in {before}" if before else ""
        if change.reason == "fault":
            if log.moves and not log.moves[-1].outcome:
                place = f", in {log.moves[-1].label()}"
            yield Trouble(change.time_s, f"Fault{place}: {log.fault}")
        elif change.reason in SETBACKS:
            ends_run = change.mode == "finished"
            steps_a_check = change.reason == "button" and not ends_run
            if not steps_a_check and not (ends_run and ended_well):
                yield Trouble(change.time_s, f"{SETBACKS[change.reason]}{place}.")
    if log.skips and log.full_at_s is None and not log.is_program():
        time_s = log.skips[0].time_s
        yield Trouble(time_s, f"It went round and round its table, through {log.mode_at(time_s)}.")


def _from_moves(log: RunLog) -> Iterator[Trouble]:
    for move in log.moves:
        if move.outcome in _MOVE_SETBACKS:
            yield Trouble(log.move_end_s(move), f"{move.label()} {_MOVE_SETBACKS[move.outcome]}.", "", move)


def _from_ruling(log: RunLog) -> Iterator[Trouble]:
    """How a simulated program failed, where no event says so."""
    if not (log.truth and log.is_program()) or log.fault:
        return
    end_s = log.changes[-1].time_s
    if not (log.truth.events[Event.FOUL] or log.truth.events[Event.LEFT_ARENA]):
        place = f"In {log.moves[-1].label()}" if log.moves and not log.moves[-1].outcome else "At its end"
        yield Trouble(end_s, f"{place}: {log.truth.broken_rule.rstrip('.')}.")
    if goal := log.truth.scenery.goal:
        errors_mm = log.pose_errors_mm()
        # An error that squaring up has since put right is not the one that missed the goal.
        right = [index for index, error_mm in enumerate(errors_mm) if error_mm <= goal.within_mm]
        if (index := max(right, default=-1) + 1) < len(errors_mm):
            time_s = log.samples[index].time_s
            text = f"From {log.mode_at(time_s)} on, its believed place was over {goal.within_mm:g} mm off."
            yield Trouble(time_s, text)


def _from_score(log: RunLog) -> Iterator[Trouble]:
    standing = log.believed_taken()
    for claim in [] if log.truth else log.claims():
        if claim not in standing:
            yield Trouble(claim.time_s, f"It counted post {claim.number} as taken, then saw it still lit.")


def _from_progress(log: RunLog) -> Iterator[Trouble]:
    taken = log.taken()
    since_s = taken[-1].time_s if taken else 0
    shares = log.shares(since_s)
    if log.is_contest() and shares and (log.full_at_s or log.duration_s) > since_s + FRUITLESS_S:
        text = f"No post for {FRUITLESS_S} s, and none later in the log. It was mostly in {shares[0].mode}."
        yield Trouble(since_s + FRUITLESS_S, text)


def _from_truth(log: RunLog) -> Iterator[Trouble]:
    if log.truth is None:
        return
    events = log.truth.events
    for foul in events[Event.FOUL]:
        yield Trouble(foul.time_s, f"Foul: it {foul_in_words(log, foul)}, in {log.mode_at(foul.time_s)}.")
    for time_s, _ in events[Event.LEFT_ARENA]:
        yield Trouble(time_s, f"It left the arena, in {log.mode_at(time_s)}.")
    if not log.is_contest():
        return  # a program keeps no map and no score
    for sample, error_mm in zip(log.samples, log.pose_errors_mm(), strict=True):
        if error_mm > LOST_MM:
            where = log.mode_at(sample.time_s)
            yield Trouble(sample.time_s, f"Its believed place was over {LOST_MM} mm off, in {where}.")
            break
    taken_s = {number: time_s for time_s, number in events[Event.TAKEN]}
    claims = log.claims()
    for time_s, number in claims:
        if taken_s.get(number, math.inf) > time_s:
            yield Trouble(time_s, f"It counted post {number} as taken, which it was not.")
    for number in sorted(taken_s.keys() - {claim.number for claim in claims}):
        if taken_s[number] + _CONFIRM_S < log.duration_s:
            yield Trouble(taken_s[number], f"It took post {number} and never noticed.")
