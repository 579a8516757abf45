"""Poses, and the outcomes that modes end with, in plain words."""

import re

from posthunt.runlog.model import Move

_OUTCOMES = {
    "all_taken": "it counted every post as taken",
    "arrived": "it arrived",
    "at_centre": "it had finished with the post that serves as the centre",
    "backed_off": "it had backed off the line",
    "beside_post": "a post stands where it wanted to scan",
    "better_post": "another post became more promising",
    "blocked": "its way was blocked",
    "button": "a button was pressed",
    "caught": "it bumped into something",
    "clear": "the way ahead was clear",
    "contact": "it touched the post",
    "dark": "the post showed no light",
    "dark_at_centre": "the post at the centre showed no light",
    "due_known": "it knew where the due post stands and faces",
    "ended": "the program ended",
    "fault": "a fault stopped it",
    "found": "it found a post",
    "freed": "it had freed itself",
    "hidden_post": "it heard a post hidden behind this one",
    "line": "it ran onto the line",
    "lit": "it saw the post's light",
    "lost": "it lost track of its post",
    "may_be_due": "a post that it has not fully read may be the due one",
    "move_on": "it found nothing new there",
    "no_target": "it had freed itself, with no post to go back to",
    "none_known": "no post on its map could be the due one",
    "not_due": "the post was not yet due",
    "not_found": "it had searched the whole floor",
    "noted": "it had picked a post to visit",
    "post_at_centre": "a post stands at the centre",
    "pressed": "the button was pressed",
    "read": "it had read the post's number",
    "started": "the program started",
    "still_blocked": "the way ahead stayed blocked",
    "still_lit": "the post stayed lit after the press",
    "stopped": "it was stopped from outside, or called exit",
    "taken": "it counted the post as taken",
    "time_up": "time ran out",
    "timed_out": "it gave up waiting",
    "too_near": "a post stood in its way",
    "unreadable": "it could not read the post's number",
    "unsure": "it was unsure of the post's number or facing",
}


def outcome_in_words(mode: str, outcome: str) -> str:
    """`mode` is the one that ended, or empty if the log does not say. A team's own outcome keeps its name."""
    if outcome == "done":
        return f"{mode or 'the mode before'} was done"
    return _OUTCOMES.get(outcome) or f"{mode or 'the mode before'} ended with “{outcome.replace('_', ' ')}”"


def pose_in_words(pose: tuple[float | None, ...]) -> str:
    """Or a place. What is not known is left out."""
    forms = ("x {:z.0f}", "y {:z.0f}", "{:z.0f}°")
    return ", ".join(
        form.format(value) for form, value in zip(forms, pose, strict=False) if value is not None
    )


def line_in_words(line: str) -> str:
    """A helper's is given with its file, as in "arm.py:3"."""
    return f"line {line}" if line[:1].isdigit() else line


def line_named_in(text: str, program: str) -> str:
    """The line of such as "main.py:7: ValueError", as a move gives its own. Empty if there is none."""
    place = re.search(r"(\S+\.py):(\d+)", text)
    return "" if not place else place[2] if place[1] == program else place[0]


def move_in_words(move: Move | None) -> str:
    """As the subject of a sentence."""
    if not move or not move.line:
        return move.call if move else "The program"
    return f"{line_in_words(move.line).replace('line ', 'Line ', 1)}, {move.call},"
