"""Why a mission failed. Each failure is traced back to its first cause, and the troubles after that follow.

A hub's log can only show a move that ended badly. With the truth, inquest.py tells a wrong number from drift.
"""

import math
from collections.abc import Iterator

from posthunt.replay.inquest import Cause, Inquest, blame
from posthunt.replay.mishaps import find_mishaps
from posthunt.replay.route import Route
from posthunt.replay.troubles import Trouble
from posthunt.replay.words import line_named_in, move_in_words
from posthunt.runlog.model import Move, RunLog


def mission_troubles(log: RunLog) -> list[Trouble]:
    """The causes, in the order of their failures; then what follows from them, and then the notes."""
    route = Route(log)
    mishaps, errors = find_mishaps(route), list(_error(log))
    found: list[Cause] = []
    if not log.truth:
        found = [blame(mishap) for mishap in mishaps if not mishap.is_meant]
    elif log.truth.broken_rule:
        found = Inquest(route, log.truth, mishaps, has_died=bool(errors)).causes()

    causes: list[Cause] = []
    astray_s: dict[int, float] = {}  # by launch. Only one cause in each can take the robot off its route

    def follows(time_s: float) -> bool:
        return astray_s.get(log.launch_at(time_s), math.inf) <= time_s

    for cause in found:
        launch = log.launch_at(cause.trouble.time_s)
        if not (
            cause in causes or follows(cause.trouble.time_s) or (cause.leads_astray and launch in astray_s)
        ):
            causes.append(cause)
            if cause.leads_astray:
                astray_s[launch] = cause.trouble.time_s
    told = [cause.mishap for cause in causes]
    others = [
        mishap.trouble._replace(role="follows" if follows(mishap.trouble.time_s) else "note")
        for mishap in mishaps
        if mishap not in told
    ]
    return [*(cause.trouble for cause in causes), *errors, *sorted(others, key=lambda trouble: trouble.role)]


def _error(log: RunLog) -> Iterator[Trouble]:
    """The simulator names an error's line. On a hub, only a move that it broke off can."""
    rule = log.truth.broken_rule if log.truth else ""
    if error := log.fault or (rule if rule.startswith("gave up") else ""):
        move = log.moves[-1] if log.moves and not log.moves[-1].outcome else None
        text = f"{move_in_words(move)} ended with an error: {error.rstrip('.')}."
        if not move and (line := line_named_in(error, log.program)):
            move = Move(log.duration_s, line, "")
        yield Trouble(log.changes[-1].time_s, text, "error", move, "ended with an error")
