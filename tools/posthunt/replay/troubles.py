"""What went wrong in a hunt or a check, as the log states it outright. causes.py works out why."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from posthunt.runlog.layout import Event
from posthunt.runlog.model import Move, Press, RunLog

LOST_MM = 300  # half the least distance between posts: past this, one post can pass for another
FRUITLESS_S = 60
WRONG_NUMBER = "has a wrong number"
_CONFIRM_S = 3  # time enough to see that a post has gone dark

# By the reason that a mode ended with.
SETBACKS = {
    "line": "It ran onto the line",
    "caught": "It bumped into something that it did not expect",
    "timed_out": "It gave up waiting",
    "still_lit": "A post stayed lit after it was pressed",
    "unsure": "It gave up a press, and had to read the post again",
    "lost": "It lost track of its post",
    "time_up": "Time ran out",
    "button": "A button stopped it",
    "not_found": "It found no more posts",
}


class Trouble(NamedTuple):
    time_s: float
    text: str
    blames: str = ""  # such as "front_sonar", "post 2", "battery", "tread", "start", "number" or "time"
    move: Move | None = None  # of a program, where the trouble is that move's
    gist: str = ""  # in words that runs with the same trouble share
    cure: str = ""  # with which the text ends, where it names a line of its own
    place: tuple[float, float] | None = None  # if it is not where the robot stood
    role: Literal["cause", "follows", "note"] = "cause"  # a note spoilt nothing, as far as can be told

    def line_and_call(self) -> tuple[str, str]:
        return (self.move.line, self.move.call) if self.move else ("", "")

    def as_json(self) -> dict[str, object]:
        line, call = self.line_and_call()
        return {"line": line, "call": call, "what": self.text, "role": self.role, "time_s": self.time_s}


def find_troubles(log: RunLog, ended_well: bool) -> list[Trouble]:
    """Earliest first. Once every post is taken, it is no trouble to search on until the time runs out."""
    found = [*_from_truth(log), *_from_score(log), *_from_modes(log, ended_well)]
    found += [] if ended_well else _from_progress(log)
    return sorted(found, key=lambda trouble: trouble.time_s)


def foul_in_words(log: RunLog, foul: Press) -> str:
    taken = {press.number for press in log.taken() if press.time_s <= foul.time_s}
    due = next((number for number in log.setup.order if number not in taken), None)
    touches = [t for t in (log.truth.touches if log.truth else []) if t.thing == f"post {foul.number}"]
    part = next((touch.part for touch in reversed(touches) if touch.time_s <= foul.time_s + 0.01), "nose")
    what = "it pressed" if part == "nose" else f"its {part} brushed the switch of"
    return f"{what} post {foul.number} " + (f"while post {due} was due" if due else "before its turn")


def _from_modes(log: RunLog, ended_well: bool) -> Iterator[Trouble]:
    for before, change in zip(log.modes_before(), log.changes, strict=True):
        place = f", in {before}" if before else ""
        if change.reason == "fault":
            yield Trouble(change.time_s, f"Fault{place}: {log.fault}")
        elif change.reason in SETBACKS:
            ends_run = change.mode == "finished"
            steps_a_check = change.reason == "button" and not ends_run
            if not steps_a_check and not (ends_run and ended_well):
                yield Trouble(change.time_s, f"{SETBACKS[change.reason]}{place}.")
    if log.skips and log.full_at_s is None:
        time_s = log.skips[0].time_s
        yield Trouble(time_s, f"It went round and round its table, through {log.mode_at(time_s)}.")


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
        yield Trouble(foul.time_s, f"Foul: {foul_in_words(log, foul)}, in {log.mode_at(foul.time_s)}.")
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
