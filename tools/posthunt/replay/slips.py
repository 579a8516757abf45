"""Finds the slips that throw a route far off: a wrong sign, a zero too many or too few, x and y swapped,
a missing `reset`, and missions that are out of order, or were never played."""

import math
import re
from collections.abc import Iterator

from posthunt.replay.misses import Miss, Misses, holds
from posthunt.replay.route import Route, facing, vector
from posthunt.replay.troubles import WRONG_NUMBER, Trouble
from posthunt.replay.words import move_in_words
from posthunt.runlog.model import Move, RunLog, Truth
from posthunt.runlog.origins import Pose
from posthunt.runlog.scenery import Target

_GROSS_MM = 150  # a nearer miss is likelier to be a number that was measured badly
_ON_MARK_MM = 30
_FACTORS = (-1, 10, 0.1)
_MOST_NAMED = 2
_JUST_AFTER_S = 0.001  # at a move's very beginning, the last one is still ending
_ONE_EACH = "Give the menu one mission for each launch, in order."
_STEP = re.compile(r"(straight|turn)\((-?\d+(?:\.\d+)?)[,)]")


def find_slip(route: Route, misses: Misses, miss: Miss) -> Trouble | None:
    found = [*_wrong_launch(route.log), *_wrong_origin(route, miss)]
    is_objects = isinstance(miss.goal, Target) and miss.goal.object  # the axle is not meant to go there
    if found or is_objects or abs(miss.off(miss.meant).mm) < _GROSS_MM:
        return next(iter(found), None)
    mistyped = list(_mistyped(route, misses, miss))
    if not 0 < len(mistyped) <= _MOST_NAMED:
        return next(_not_played(route.log, misses), None)
    move, call = mistyped[0]
    if len(mistyped) == 1:
        text = f"{move_in_words(move)} leads away from {miss.name}. Did you mean {call}?"
        return Trouble(move.time_s + _JUST_AFTER_S, text, "number", move, WRONG_NUMBER)
    choices = ", or ".join(move._replace(call=call).label() for move, call in mistyped)
    text = f"The route leads away from {miss.name}. Did you mean {choices}?"
    return Trouble(move.time_s + _JUST_AFTER_S, text, "route", gist=f"the route misses {miss.name}")


def _wrong_launch(log: RunLog) -> Iterator[Trouble]:
    """A mission whose `reset` gives the mark of another launch."""
    for move in log.moves:
        if move.name() == "reset":
            told, played = log.samples[move.last_sample].pose, log.launches[log.launch_at(move.time_s)]
            fits = [
                each
                for each in log.launches
                if each.mark and math.dist(each.mark[:2], told[:2]) < _ON_MARK_MM
            ]
            if fits and played not in fits:
                gist = f"the launch {played.name} played the mission for {fits[0].name}"
                yield _of_launch(move.time_s, gist, _ONE_EACH)


def _not_played(log: RunLog, misses: Misses) -> Iterator[Trouble]:
    """A launch that made no drive, or only those of an earlier one."""
    played: list[list[tuple[str, str]]] = []
    for index, launch in enumerate(log.launches):
        calls = [(move.line, move.call) for move in misses.ends if log.launch_at(move.time_s) == index]
        if not calls:
            gist = "the robot never moved" + f" in {launch.name}" * (len(log.launches) > 1)
            yield _of_launch(launch.time_s, gist, "Check that the mission is called, with its ().")
        elif calls in played:
            gist = f"the launch {launch.name} played the mission for {log.launches[played.index(calls)].name}"
            yield _of_launch(launch.time_s, gist, _ONE_EACH)
        played.append(calls)


def _of_launch(time_s: float, gist: str, cure: str) -> Trouble:
    return Trouble(time_s, f"{gist[0].upper()}{gist[1:]}. {cure}", "launch", gist=gist)


def _wrong_origin(route: Route, miss: Miss) -> Iterator[Trouble]:
    """A `go_to` has the table's numbers for the task, but the robot counts from somewhere else."""
    log = route.log
    resets: dict[int, Move] = {}  # the latest of each launch
    for move in log.moves:
        launch, (x_mm, y_mm, _) = log.launch_at(move.time_s), move.goal
        if move.name() == "reset":
            resets[launch] = move
        if move.name() != "go_to" or x_mm is None or y_mm is None or not any(route.origins[move.last_sample]):
            continue
        if abs(miss.off(Pose(x_mm, y_mm, 0)).mm) > miss.goal.within_mm:
            continue
        if reset := resets.get(launch):
            text = f"{move_in_words(reset)} told the robot a wrong place, so it missed {miss.name}."
            yield Trouble(log.move_end_s(reset), text, "number", reset, WRONG_NUMBER)
        elif mark := log.launches[launch].mark:
            gist = "has the table's numbers, but the robot was not told where it starts"
            cure = "Begin with reset({:g}, {:g}, {:g}).".format(*mark)
            yield Trouble(move.time_s, f"{move_in_words(move)} {gist}. {cure}", "origin", move, gist)


def _mistyped(route: Route, misses: Misses, miss: Miss) -> Iterator[tuple[Move, str]]:
    """Each move that would have brought the robot to a stop at the task, had it been this call."""
    for moves in _fruitless(route, misses):
        for index, move in enumerate(moves):
            for call, end in _retyped(route, move):
                stops = {move: end}
                for later in moves[index + 1 :]:
                    if not (typed := _STEP.match(later.call)):
                        break
                    stops[later] = end = _step(end, typed[1], float(typed[2]))
                reached = [each for each, stop in stops.items() if holds(miss.goal, stop)]
                if reached and (isinstance(miss.goal, Target) or next(reversed(misses.ends)) in reached):
                    yield move, call


def _fruitless(route: Route, misses: Misses) -> list[list[Move]]:
    """The drives of each launch that met no task. If all met one, then the drives after each one's last.

    Among all the moves of a match, some slip would fit by chance.
    """
    log = route.log
    last_met_s = {log.launch_at(time_s): time_s for time_s in sorted(_times_met_s(log.truth or Truth()))}
    drives: dict[int, list[Move]] = {}
    for move in misses.ends:
        if move.time_s > last_met_s.get(launch := log.launch_at(move.time_s), -math.inf):
            drives.setdefault(launch, []).append(move)
    return [moves for launch, moves in drives.items() if launch not in last_met_s] or list(drives.values())


def _times_met_s(truth: Truth) -> Iterator[float]:
    """An object counts from its first touch, since a robot that has gone astray may nudge it again."""
    objects = {target.name: target.object for target in truth.scenery.targets}
    for task in truth.tasks:
        if task.met and task.name in objects:
            yield next(
                (each.time_s for each in truth.touches if each.thing == objects[task.name]), task.time_s
            )


def _retyped(route: Route, move: Move) -> Iterator[tuple[str, Pose]]:
    """Each call that may have been meant, and where that would have ended."""
    start, (x_mm, y_mm, _) = route.believed(move)[0], move.goal
    if move.name() == "go_to" and x_mm is not None and y_mm is not None:
        places = {(y_mm, x_mm), (10 * x_mm, 10 * y_mm)}
        places |= {place for by in _FACTORS for place in ((by * x_mm, y_mm), (x_mm, by * y_mm))}
        for x, y in sorted(places):
            end = route.origins[move.last_sample].place(Pose(x, y, 0))
            heading_deg = math.degrees(math.atan2(end.y_mm - start.y_mm, end.x_mm - start.x_mm))
            yield f"go_to({x:g}, {y:g})", end._replace(heading_deg=heading_deg)
    elif typed := _STEP.match(move.call):
        for number in (by * float(typed[2]) for by in _FACTORS):
            if typed[1] == "straight" or abs(number) <= 360:
                yield f"{typed[1]}({number:g})", _step(start, typed[1], number)


def _step(start: Pose, name: str, number: float) -> Pose:
    if name == "turn":
        return start._replace(heading_deg=start.heading_deg + number)
    place = vector(start) + number * facing(start.heading_deg)
    return Pose(place.real, place.imag, start.heading_deg)
