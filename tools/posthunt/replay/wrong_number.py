"""Finds the one wrong number in a program whose moves would miss a task even with perfect driving.

Each move before the miss is given the number that mends it best. The right one mends the later misses too.
"""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

from posthunt.replay.drift import MM_PER_DEG
from posthunt.replay.misses import Miss, Misses, holds
from posthunt.replay.route import TURNS, Route, facing, vector
from posthunt.replay.troubles import WRONG_NUMBER, Trouble
from posthunt.replay.words import move_in_words
from posthunt.runlog.model import Move
from posthunt.runlog.origins import Pose

_NEVER_NEAR_MM = 400  # no slip of the finger explains more
_AS_GOOD_MM = 5  # two numbers that mend the misses this nearly alike cannot be told apart
_SHORTEST_LEVER_MM = 100
_MOST_NAMED = 3


class Fix(NamedTuple):
    move: Move
    words: str
    left_mm: float  # of the misses, once it is made


def wrong_number(route: Route, misses: Misses, miss: Miss, later: list[Miss]) -> Trouble:
    fixes = [fix for move in _suspects(route, misses, miss) for fix in _fix(route, move, miss, later)]
    best_mm = min((fix.left_mm for fix in fixes), default=0)
    fixes = [fix for fix in reversed(fixes) if fix.left_mm < best_mm + _AS_GOOD_MM]
    if len(fixes) == 1:
        move, words, _ = fixes[0]
        return Trouble(
            route.log.move_end_s(move), f"{move_in_words(move)} {words}.", "number", move, WRONG_NUMBER
        )
    advice = "No one line explains it: check the route, and the table's start"
    if 1 < len(fixes) <= _MOST_NAMED:
        advice = "Check " + ", or ".join(fix.move.label() for fix in fixes)
    text = f"Even with perfect driving, the moves would miss {miss.name}. {advice}."
    return Trouble(miss.time_s, text, "route", gist=f"the route misses {miss.name}")


def _suspects(route: Route, misses: Misses, miss: Miss) -> Iterator[Move]:
    """Latest first, as far back as a move that set the place afresh, or that is known to be right."""
    log = route.log
    if not miss.stop or abs(miss.off(miss.at_stop).mm) > _NEVER_NEAR_MM:
        return
    moves = list(misses.ends)
    for move in reversed(moves[: moves.index(miss.stop) + 1]):
        is_right = (
            move is not miss.stop and move.name() not in TURNS and misses.is_at_a_task(misses.ends[move])
        )
        if is_right or move.goal[0] is None or log.launch_at(move.time_s) != log.launch_at(miss.stop.time_s):
            return
        yield move
        if move.name() == "go_to":
            return


def _fix(route: Route, move: Move, miss: Miss, later: list[Miss]) -> Iterator[Fix]:
    """The change to this move's number that mends the miss, if one does."""
    goal, off, end = miss.goal, miss.off(miss.at_stop), route.path[move.last_sample]
    pivot, shift, turn_deg = vector(end), 0j, 0.0
    if move.name() == "go_to":
        pivot, shift, turn_deg = vector(miss.at_stop), -off.mm, -off.deg
        own = vector((move.goal[0] or 0, move.goal[1] or 0)) + shift / facing(
            route.origins[move.last_sample][2]
        )
        words = f"aims {abs(off.mm):.0f} mm wide of {miss.name}. Try go_to({own.real:z.0f}, {own.imag:z.0f})"
        if abs(off.mm) <= goal.within_mm:
            words = _too_far_round(off.deg, miss)
    elif move.name() == "straight":
        way = facing(end.heading_deg)
        way *= math.copysign(1, ((vector(end) - vector(route.believed(move)[0])) / way).real)
        over_mm = (off.mm / way).real
        shift = -over_mm * way
        words = f"is about {abs(over_mm):.0f} mm too {'long' if over_mm > 0 else 'short'} for {miss.name}"
    elif move.name() in TURNS:
        lever = vector(miss.at_stop) - pivot
        swung_deg = math.degrees(cmath.phase((lever - off.mm) * lever.conjugate()))
        turn_deg = -off.deg if abs(lever) < _SHORTEST_LEVER_MM else swung_deg
        words = _too_far_round(-turn_deg, miss)
    else:
        return

    def mended(pose: Pose) -> Pose:
        place = pivot + (vector(pose) - pivot) * facing(turn_deg) + shift
        return Pose(place.real, place.imag, pose.heading_deg + turn_deg)

    if holds(goal, mended(miss.at_stop)):
        left = [each.off(mended(each.at_stop)) for each in (miss, *later)]
        yield Fix(move, words, sum(abs(gap.mm) + MM_PER_DEG * abs(gap.deg) for gap in left))


def _too_far_round(angle_deg: float, miss: Miss) -> str:
    return f"ends about {abs(angle_deg):.0f}° too far {'right' if angle_deg > 0 else 'left'} for {miss.name}"
