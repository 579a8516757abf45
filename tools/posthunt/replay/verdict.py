"""A run in plain words: what was taken, where the time went, and what went wrong. The page and the commands
all say what `judge` says, and it says only what the log supports."""

import math
from dataclasses import dataclass

from posthunt.replay.causes import find_causes
from posthunt.replay.mission import mission_troubles
from posthunt.replay.troubles import LOST_MM, SETBACKS, Trouble, find_troubles, foul_in_words
from posthunt.replay.words import move_in_words
from posthunt.runlog.layout import Event
from posthunt.runlog.model import Post, Press, RunLog, Share

_ROLES = {"cause": "CAUSE", "follows": "so", "note": "also"}
# By the rule that the simulator's judge saw broken.
_BREACHES = {
    "left the arena": "it left the arena",
    "moved before the button": "it moved before the button was pressed",
    "did not stop": "it did not come to rest",
}


@dataclass
class Verdict:
    headline: str
    good: bool
    taken: list[Press]
    missing: dict[int, str]  # each post that was not taken, and what the robot knew of it
    unknown: list[int]  # the posts that a cut log cannot speak for
    shares: list[Share]  # longest first
    troubles: list[Trouble]  # the causes, likeliest first, and then the rest, earliest first

    def told(self) -> list[str]:
        """For a terminal, with a trouble that repeats given once."""
        times_s: dict[tuple[str, str], list[float]] = {}
        for trouble in self.troubles:
            times_s.setdefault((trouble.role, trouble.text), []).append(trouble.time_s)
        return [
            f"{_ROLES[role]:>9} {first_s:5.1f} s  {text}" + f" ({1 + len(more)} times)" * bool(more)
            for (role, text), (first_s, *more) in times_s.items()
        ]

    def cause(self) -> Trouble | None:
        """What to mend first, if the log supports blaming anything."""
        return self.troubles[0] if self.troubles and self.troubles[0].blames else None


def judge(log: RunLog) -> Verdict:
    """From the truth where the log has it, and otherwise from what the robot believed."""
    taken = log.taken()
    wanted = [post.number for post in log.truth.posts] if log.truth else log.setup.order
    wanted = wanted if log.is_contest() or taken else []
    left = sorted(set(wanted) - {press.number for press in taken})
    good, headline = _headline(log, taken, len(wanted) or log.is_contest() * (log.setup.post_count or 0))
    troubles = mission_troubles(log) if log.is_program() else find_troubles(log, good)
    troubles = _causes_first(find_causes(log, good), troubles, log)
    if (
        good
        and not log.truth
        and (first := next((t for t in troubles if t.move and t.role == "cause"), None))
    ):
        good, headline = False, f"{move_in_words(first.move)} {first.gist}, at {first.time_s:.1f} s."
    elif good:
        troubles = [trouble._replace(role="note") for trouble in troubles]
    if log.ending() is None:
        return Verdict(headline, good, taken, {}, left, log.shares(), troubles)
    return Verdict(headline, good, taken, {n: _knowledge(log, n) for n in left}, [], log.shares(), troubles)


def _causes_first(causes: list[Trouble], others: list[Trouble], log: RunLog) -> list[Trouble]:
    """A cause that explains the run's ending takes that ending's place. Lack of time explains no foul."""
    if log.truth and log.truth.broken_rule != "posts left":
        causes = [cause for cause in causes if cause.blames != "time"]
    ended_s = log.changes[-1].time_s if log.ending() else None
    if any(cause.time_s == ended_s for cause in causes):
        others = [trouble for trouble in others if trouble.time_s != ended_s]
    return causes + others


def _headline(log: RunLog, taken: list[Press], wanted: int) -> tuple[bool, str]:
    score = f"{len(taken)} of {wanted}" if wanted else str(len(taken))
    score += " post" if (wanted or len(taken)) == 1 else " posts"
    took = f" Took {score}." if log.is_contest() or taken else ""
    ending = log.ending()
    if ending is None:
        took = f" Took at least {score}; the rest is unknown." if taken else " The rest is unknown."
        return False, f"The log stops at {log.duration_s:.1f} s, before the run's end.{took}"
    end_s = log.changes[-1].time_s
    stopped = f"A fault stopped it at {end_s:.1f} s: {log.fault.rstrip('.')}.{took}"

    if log.truth and (log.is_contest() or log.is_program()):  # the ruling is the one that `sim` gave
        rule = log.truth.broken_rule
        if not rule and taken:
            return True, f"Clean run: took {score} in {taken[-1].time_s:.1f} s."
        if not rule:
            reached = ", with every task met" * bool(log.truth.tasks) + ", at its goal" * bool(
                log.truth.scenery.goal
            )
            return True, f"{log.program} ended after {end_s:.1f} s{reached}."
        if fouls := log.truth.events[Event.FOUL]:
            return False, f"Not clean: {foul_in_words(log, fouls[0])}.{took}"
        if log.fault and rule != "left the arena":
            return False, stopped
        if "cut off" in rule:
            return False, f"Not clean: its time ran out, and it was {rule.removeprefix('late: ')}.{took}"
        if rule != "posts left":
            return False, f"Not clean: {_BREACHES.get(rule, rule).rstrip('.')}.{took}"
        if ending == "all_taken":
            return False, f"Not clean: it believed that it was done, but took {score}."
        if ending not in SETBACKS:
            return False, f"Not clean: it ended with posts left. Took {score}."
    if ending == "fault":
        return False, stopped
    # The firmware of version 1 was never told how many posts a free order has, and ended by finding no more.
    found_no_more = ending == "not_found" and taken and not wanted and log.setup.post_count is None
    if ending == "all_taken" or found_no_more:
        return True, f"By its own count, it took {score} in {taken[-1].time_s if taken else end_s:.1f} s."
    if ending in SETBACKS:
        return False, f"{SETBACKS[ending]} at {end_s:.1f} s.{took}"
    if ending == "stopped":
        return False, f"{log.program} was stopped, or called exit, after {end_s:.1f} s.{took}"
    return not log.is_contest(), f"{log.program} ended after {end_s:.1f} s.{took}"


def _knowledge(log: RunLog, number: int) -> str:
    """What the map held of a post at the end, or else when it last held it."""
    if not log.is_contest():
        return ""
    true = next((post for post in log.truth.posts if post.number == number), None) if log.truth else None

    def is_near(post: Post) -> bool:
        return true is not None and math.hypot(post.x_mm - true.x_mm, post.y_mm - true.y_mm) < LOST_MM

    mapped: dict[int, Post | None] = {}
    lost_s, held = None, False
    for change in log.map_changes:
        mapped[change.id] = change.post
        holds = any(post and (post.number == number or is_near(post)) for post in mapped.values())
        if held and not holds:
            lost_s = change.time_s
        held = holds
    if not held:
        never = "never on its map" if true else "never identified"
        return never if lost_s is None else f"mapped, then lost at {lost_s:.1f} s"
    posts = [post for post in mapped.values() if post]
    near = [post for post in posts if is_near(post)]
    if true is None or any(post.number == number for post in near):
        return "on its map"
    if near:
        return f"mistaken for post {near[0].number}" if near[0].number else "mapped with no number"
    return "mapped elsewhere"
