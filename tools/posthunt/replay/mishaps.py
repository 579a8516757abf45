"""What a mission's log states outright: each move that ended otherwise than asked, each touch, and a belief
far from the truth. Whether any of it did harm is for mission.py to say."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from posthunt.replay.route import DECLARATIONS, Route, drives, facing
from posthunt.replay.troubles import Trouble
from posthunt.replay.words import move_in_words, pose_in_words
from posthunt.runlog.match import Touch
from posthunt.runlog.model import Move, RunLog, Truth

_FAR_MM, _FAR_DEG = 50, 10
_STUCK_S = 3
_LONGEST_RAM_MM = 1000  # that a team would drive on against a wall, to be sure of it
_JUST_S = 1  # between a touch and what comes of it
_STRAIGHT_DEG = 5  # in one sample
_SQUARE_ON = 0.87  # the cosine of 30°
_SETBACKS = {
    "contact": "was stopped by something in its way",
    "timed_out": "ran out of time before it got there",
    "lost": "could not find or keep to its line",
    "stalled": "stalled before it got there",
    "stuck": "could not move at all",
    "still_lit": "found the post still lit",
    "": "got stuck, and never ended",
}


class Mishap(NamedTuple):
    trouble: Trouble
    touch: Touch | None = None
    cuts_short: bool = False  # its move
    is_meant: bool = False  # teams square on walls and push things on purpose
    across: complex | None = None  # the direction across a wall that it rammed squarely


def find_mishaps(route: Route) -> list[Mishap]:
    """Earliest first."""
    log = route.log
    found = list(_touches(route, log.truth)) if log.truth else []
    told = {mishap.trouble.move for mishap in found if mishap.cuts_short}
    for move in log.moves:
        if is_cut_short(log, move) and move not in told:
            gist = _setback(log, move)
            time_s = log.move_end_s(move) if move.outcome else move.time_s + _STUCK_S
            trouble = Trouble(time_s, f"{move_in_words(move)} {gist}.", move=move, gist=gist)
            found.append(Mishap(trouble, None, True, move.outcome == "contact" and _is_measured(log, move)))
    found += _far_beliefs(route) if log.truth else []  # last, since a move that has just failed leads to one
    return sorted(found, key=lambda mishap: mishap.trouble.time_s)


def _setback(log: RunLog, move: Move) -> str:
    if move.outcome == "lost" and "line" not in move.name():
        return "found no flat face to square on"
    # It may have begun against a thing that an earlier move had touched.
    touches = log.truth.touches if log.truth and move.outcome == "contact" else []
    held = [touch.thing for touch in touches if touch.time_s < move.time_s < touch.end_s]
    return f"was stopped by {held[0]}" if held else _SETBACKS[move.outcome]


def is_cut_short(log: RunLog, move: Move) -> bool:
    if move.outcome:
        return move.outcome in _SETBACKS and not (
            move.outcome == "stalled" and "until_stalled" in move.name()
        )
    is_held = move.is_attachments() or (drives(move) and log.samples[move.last_sample].stalled)
    return is_held and log.move_end_s(move) - move.time_s > _STUCK_S


def _across(log: RunLog, truth: Truth, touch: Touch) -> complex | None:
    """The direction across the wall, if it drove straight at one with its front or its back."""
    index = log.index_at(touch.time_s)
    heading_deg, before_deg = truth.poses[index].heading_deg, truth.poses[max(index - 1, 0)].heading_deg
    if touch.kind != "wall" or not truth.scenery.walls or abs(heading_deg - before_deg) > _STRAIGHT_DEG:
        return None
    gaps = [
        (abs(touch.x_mm - x1), 1 + 0j) if x1 == x2 else (abs(touch.y_mm - y1), 1j)
        for x1, y1, x2, _ in truth.scenery.walls
    ]
    _, across = min(gaps, key=lambda gap: gap[0])
    return across if abs((facing(heading_deg) / across).real) > _SQUARE_ON else None


def _is_measured(log: RunLog, move: Move) -> bool:
    """Whether the program takes its place from where that move ends."""
    following = log.moves[log.moves.index(move) + 1 :][:1]
    return move.name() == "square_on_wall" or any(
        each.name() in DECLARATIONS and log.launch_at(each.time_s) == log.launch_at(move.time_s)
        for each in following
    )


def _touches(route: Route, truth: Truth) -> Iterator[Mishap]:
    """A move that meets one thing again and again makes one mishap."""
    log = route.log
    delivered = {target.object for target in truth.scenery.targets}
    touches: dict[tuple[Move | None, str], Touch] = {}
    for touch in truth.touches:
        key = route.driving_at(touch.time_s), touch.thing
        touches[key] = touches.get(key, touch)._replace(end_s=touch.end_s)
    for (move, _), touch in touches.items():
        is_stopped = move and move.outcome in ("contact", "") and is_cut_short(log, move)
        cuts_short = bool(move and is_stopped and touch.end_s > log.move_end_s(move) - _JUST_S)
        across = _across(log, truth, touch)
        is_meant = bool(across) or (touch.thing in delivered and not cuts_short)
        if move:
            is_meant |= _is_measured(log, move) or _meets_a_task(log, truth, move, touch)
            is_meant &= bool(move.outcome) or not cuts_short  # nobody means to get stuck
            if across and _slipped_mm(route, move, touch) > _LONGEST_RAM_MM:
                is_meant, cuts_short = False, cuts_short or not move.outcome
        gist = f"{'pushed on' if is_meant else 'hit'} {touch.thing}"
        text = (
            f"{move_in_words(move)} {gist} with its {touch.part.replace('parts[', 'fork or plough, parts[')}"
        )
        if move and move.via:
            text += f", {_leg_in_words(move, route.leg_at(move, touch.time_s))}"
        if move and cuts_short:
            text += ", and stopped there" if move.outcome else ", and got stuck"
        elif move and not is_meant and move.outcome == "done" and route.falls_short_mm(move) > _FAR_MM / 2:
            text, cuts_short = f"{text}, and was knocked off its route", True
        trouble = Trouble(touch.time_s, f"{text}.", move=move, gist=gist, place=(touch.x_mm, touch.y_mm))
        yield Mishap(trouble, touch, cuts_short, is_meant, across)


def _leg_in_words(move: Move, leg: int) -> str:
    places = [pose_in_words(place) for place in (*move.via, move.goal[:2])]
    if leg == 0:
        return f"on its way to its waypoint {places[0]}"
    return f"between its waypoints {places[leg - 1]} and {places[leg]}"


def _slipped_mm(route: Route, move: Move, touch: Touch) -> float:
    """How far it believed that it went on, against a wall."""
    return math.dist(route.path[route.log.index_at(touch.time_s)][:2], route.path[move.last_sample][:2])


def _meets_a_task(log: RunLog, truth: Truth, move: Move, touch: Touch) -> bool:
    """As when it pushes a model's lever."""
    end_s = min(log.move_end_s(move), touch.end_s)
    return any(
        task.met and task.time_s > move.time_s and abs(task.time_s - end_s) < _JUST_S for task in truth.tasks
    )


def _far_beliefs(route: Route) -> Iterator[Mishap]:
    """The first of each launch."""
    log, told = route.log, set()
    errors = zip(log.samples, log.pose_errors_mm(), log.heading_errors_deg(), strict=True)
    for index, (sample, off_mm, off_deg) in enumerate(errors):
        if (off_mm > _FAR_MM or abs(off_deg) > _FAR_DEG) and log.launch_at(sample.time_s) not in told:
            told.add(log.launch_at(sample.time_s))
            move = next((move for move in log.moves if move.last_sample == index), log.move_at(sample.time_s))
            gist = "the robot was not where it believed"
            by = f"{off_mm:.0f} mm from where" if off_mm > _FAR_MM else f"turned {abs(off_deg):.0f}° from how"
            text = f"The robot was {by} it believed" + (f", in {move.label()}." if move else ".")
            yield Mishap(Trouble(sample.time_s, text, move=move, gist=gist))
