"""Traces each way in which a simulated mission failed back to what a team should change."""

from collections.abc import Iterator
from typing import NamedTuple

from posthunt.replay.drift import MM_PER_DEG, Drift
from posthunt.replay.mishaps import Mishap
from posthunt.replay.misses import Miss, Misses, holds
from posthunt.replay.route import Route, drives
from posthunt.replay.slips import find_slip
from posthunt.replay.troubles import WRONG_NUMBER, Trouble, foul_in_words
from posthunt.replay.words import line_in_words, line_named_in, move_in_words
from posthunt.replay.wrong_number import wrong_number
from posthunt.runlog.layout import Event
from posthunt.runlog.model import Move, Truth

_TRIED_MM = 250  # a task that was missed by more may simply not have been come to
_ASTRAY_MM = 15  # enough for a floor sensor to miss its line
_PAST_WEAR_MM = 400  # no worn tyre explains so much on a table
_SPUN_DEG = 90  # further round, the shares of a gap no longer add up
_ENDLESS_S = 10  # on one line, by the time limit
_CURES = {
    "obstacle": "Steer round it, or stop sooner.",
    "arm": "Something is in its way, or its load is too heavy for its gears.",
    "askew": "Square on a wall or a line.",
    "off its mark": "Start it against a wall or a jig.",
    "wheels": "Clean the tyres, and measure them with `posthunt tape`.",
    "turns": "Measure its wheels, tread and gyro with `posthunt tape`.",
    "past wear": "Check each motor's direction, the wheels and the tread, in the program and the robot file.",
}
_DRIFTS = {
    "askew": "was set down askew",
    "off its mark": "was set down off its mark",
    "wheels": "rolled more or less than it counted",
    "turns": "turned more or less than it counted",
}


class Cause(NamedTuple):
    trouble: Trouble
    leads_astray: bool = True  # so that the later troubles of its launch follow from it
    mishap: Mishap | None = None  # that it tells better


def blame(mishap: Mishap) -> Cause:
    trouble, move = mishap.trouble, mishap.trouble.move
    is_bump = mishap.touch or (move and move.outcome == "contact")
    blames = "obstacle" if is_bump else "arm" if move and move.is_attachments() else "move"
    text = f"{trouble.text} {_CURES.get(blames, '')}".strip()
    return Cause(trouble._replace(text=text, blames=blames), blames != "arm", mishap)


class Inquest:
    def __init__(self, route: Route, truth: Truth, mishaps: list[Mishap], has_died: bool):
        self._log, self._route, self._truth, self._mishaps = route.log, route, truth, mishaps
        self._drift = Drift(route, truth, mishaps)
        self._misses = Misses(route, truth, self._drift)
        self._limit_s = truth.time_limit_s or route.log.setup.time_limit_s
        self._has_died = has_died
        self._is_late = truth.broken_rule.startswith(("late", "cut off"))

    def causes(self) -> list[Cause]:
        """In the order of the failures."""
        found = [cause for _, cause in sorted(self._failures(), key=lambda each: each[0])]
        if not found and not self._has_died:
            rule = self._truth.broken_rule.rstrip(".")
            return [Cause(Trouble(self._log.duration_s, f"At its end: {rule}.", gist=rule), False)]
        return found

    def _failures(self) -> Iterator[tuple[float, Cause]]:
        truth = self._truth
        misses = [miss for miss in self._misses.find() if self._was_tried(miss)]
        for index, miss in enumerate(misses):
            yield (
                miss.time_s,
                self._of_arm(miss) if miss.is_arms else self._of_miss(miss, misses[index + 1 :]),
            )
        forbidden_s = [task.time_s for task in truth.tasks if not task.met]
        for mishap in self._mishaps:
            if mishap.touch and mishap.touch.time_s in forbidden_s:
                yield mishap.touch.time_s, self._of_mishap(mishap)
        for foul in truth.events[Event.FOUL]:
            move, gist = self._route.driving_at(foul.time_s), "made a foul"
            text = f"{move_in_words(move)} {gist}: {foul_in_words(self._log, foul)}."
            yield foul.time_s, Cause(Trouble(foul.time_s, text, "foul", move, gist), False)
        for time_s, _ in truth.events[Event.LEFT_ARENA]:
            move, gist = self._route.driving_at(time_s), "drove off the edge of the floor"
            yield time_s, Cause(Trouble(time_s, f"{move_in_words(move)} {gist}.", "edge", move, gist))
        if self._is_late:
            yield self._log.duration_s, self._of_lateness()

    def _was_tried(self, miss: Miss) -> bool:
        """A run that died or ran out of time misses all that it had not yet come to."""
        log = self._log
        if not (self._is_late or self._has_died):
            return True
        went_on = any(task.met and task.time_s > miss.time_s for task in self._truth.tasks)
        went_on |= log.launch_at(miss.time_s) < log.launch_at(min(log.duration_s, self._limit_s))
        return went_on and abs(miss.off(miss.meant).mm) < _TRIED_MM

    def _of_miss(self, miss: Miss, later: list[Miss]) -> Cause:
        log = self._log
        crash = self._crash_before(miss)
        if miss.is_asked_for():
            is_first = crash and crash.trouble.time_s <= miss.time_s
            return self._of_mishap(crash) if crash and is_first else self._of_drift(miss.time_s, miss)
        slip = find_slip(self._route, self._misses, miss)
        if slip and not (crash and crash.trouble.time_s < slip.time_s):
            return Cause(slip)
        later = [each for each in later if log.launch_at(each.time_s) == log.launch_at(miss.time_s)]
        number = wrong_number(self._route, self._misses, miss, later)
        if not crash:
            return Cause(number)
        # A route into a wall has a wrong number in it. One into anything else may only lack a detour.
        into_wall = crash.touch and crash.touch.kind == "wall"
        came_first = miss.time_s < crash.trouble.time_s and abs(miss.off(miss.meant).mm) < _TRIED_MM
        aims_wide = number.move and number.move == crash.trouble.move and number.move.name() == "go_to"
        is_numbers = came_first or aims_wide or (into_wall and number.move)
        return Cause(number) if is_numbers else self._of_mishap(crash)

    def _crash_before(self, miss: Miss) -> Mishap | None:
        """The first drive of its launch to be cut short, unless a task met in between shows a recovery."""
        log = self._log
        for mishap in self._mishaps:
            time_s, move = mishap.trouble.time_s, mishap.trouble.move
            is_crash = (
                mishap.cuts_short and move and drives(move) and (move == miss.stop or not mishap.is_meant)
            )
            recovered = any(task.met and time_s < task.time_s < miss.time_s for task in self._truth.tasks)
            if is_crash and not recovered and log.launch_at(time_s) == log.launch_at(miss.time_s):
                return mishap
        return None

    def _of_arm(self, miss: Miss) -> Cause:
        """The robot was in place for a task, and its arm did not do the rest."""
        log, poses = self._log, self._truth.poses
        there = [m for m in log.moves if m.is_attachments() and holds(miss.goal, poses[m.last_sample])]
        for mishap in self._mishaps:
            if mishap.cuts_short and mishap.trouble.move in there:
                return blame(mishap)
        move = next((m for m in there if log.move_end_s(m) >= miss.time_s), there[-1] if there else None)
        gist = f"did not move the arm far enough for {miss.name}"
        text = f"{move_in_words(move)} {gist}, though the robot was in place."
        return Cause(Trouble(miss.time_s, text, "arm", move, gist), False)

    def _of_mishap(self, mishap: Mishap) -> Cause:
        """It is the move's own doing, unless a robot that was where it believed would have got through."""
        move, before_s = mishap.trouble.move, mishap.trouble.time_s - 0.001
        books = self._drift.books[self._log.index_at(before_s)]
        if any(source.kind == "declared" and gap.size_mm() > _ASTRAY_MM for source, gap in books.items()):
            is_own = False
        elif move and mishap.touch:
            is_own = self._route.runs_into(mishap.touch, move, self._truth.scenery)
        else:
            is_lost = move and move.outcome == "lost" and "line" in move.name()
            is_own = not is_lost or abs(self._drift.whole(self._log.index_at(before_s)).mm) < _ASTRAY_MM
        return blame(mishap) if is_own else self._of_drift(before_s)

    def _of_drift(self, time_s: float, miss: Miss | None = None) -> Cause:
        """Whatever had by then moved the robot furthest the way that it was off."""
        log = self._log
        index = log.index_at(time_s)
        whole = self._drift.whole(index)
        if miss and abs(whole.mm) > miss.goal.within_mm / 2:
            whole = whole._replace(deg=0)
        books = self._drift.books[index]
        largest = max(books.values(), key=lambda gap: gap.size_mm())
        whole = largest if abs(largest.deg) > _SPUN_DEG else whole
        (kind, move, mishap), gap = max(books.items(), key=lambda entry: entry[1].along(whole))
        if mishap:
            return self._of_mishap(mishap)
        off = f"{abs(gap.mm):.0f} mm" if abs(gap.mm) > MM_PER_DEG * abs(gap.deg) else f"{abs(gap.deg):.1f}°"
        if kind == "declared":
            text = f"{move_in_words(move)} told the robot a wrong place, which put it {off} off."
            return Cause(
                Trouble(log.move_end_s(move) if move else time_s, text, "number", move, WRONG_NUMBER)
            )
        what, cure = _DRIFTS[kind], _CURES[kind]
        if kind in ("wheels", "turns") and gap.size_mm() > _PAST_WEAR_MM:
            cure = _CURES["past wear"]
        name, launched_s, _, mark, stood = log.launches[log.launch_at(time_s)]
        if kind == "askew" and mark and stood:
            what = f"was set down {abs(stood.heading_deg - mark.heading_deg):.1f}° askew"
            moves = [move for move in log.moves if drives(move) and launched_s <= move.time_s < time_s]
            if (longest := max(moves, key=self._route.length_mm, default=None)) and longest.line:
                cure = f"Square on a wall or a line before {line_in_words(longest.line)}."
        launch = f" in {name}" if len(log.launches) > 1 else ""
        text = f"The robot {what}{launch}, which put it {off} off. {cure}"
        return Cause(Trouble(time_s, text, kind, gist=f"the robot {_DRIFTS[kind]}{launch}", cure=cure))

    def _of_lateness(self) -> Cause:
        """A move that got stuck, or that lost more time than was lacking; or else there is too much to do."""
        log = self._log
        ended_s = log.changes[-1].time_s
        for mishap in self._mishaps:
            if mishap.cuts_short and (move := mishap.trouble.move):
                has_cost = log.move_end_s(move) - move.time_s > ended_s - self._limit_s
                if not move.outcome or (move.outcome in ("timed_out", "lost") and has_cost):
                    return self._of_mishap(mishap)
        is_cut_off = "cut off" in self._truth.broken_rule
        if is_cut_off and (endless := self._of_endless_line()):
            return endless
        ended = "was still going" if is_cut_off else "ended"
        text = f"There is too little time: it has {self._limit_s:g} s, and {ended} at {ended_s:.1f} s."
        text += "".join(f" Most went on {most.mode}: {most.time_s:.1f} s." for most in log.shares()[:1])
        return Cause(
            Trouble(min(self._limit_s, ended_s), text, "time", gist="there is too little time"), False
        )

    def _of_endless_line(self) -> Cause | None:
        """The line that it was cut off on, if it had long done nothing else than repeat that."""
        log = self._log
        line = line_named_in(self._truth.broken_rule, log.program)
        moves = list(log.moves)
        last = moves[-1] if moves else None
        if last and last.line.rpartition(" via ")[2] != line and last.outcome != "moving":
            last = None  # the loop makes no move of its own
        while last and moves and (moves[-1].line, moves[-1].call) == (last.line, last.call):
            moves.pop()
        since_s = log.move_end_s(moves[-1]) if moves else 0
        if not line or since_s > self._limit_s - _ENDLESS_S:
            return None
        text = f"The program never got past {line_in_words(line)}. Look for a loop or a wait that never ends."
        return Cause(Trouble(since_s, text, "endless", Move(since_s, line, ""), "never ends"), False)
