"""The tasks and the goal that a simulated mission missed, and how near the program meant to come to each."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from posthunt.replay.drift import Drift, Gap
from posthunt.replay.route import TURNS, Route, drives
from posthunt.runlog.match import TaskResult
from posthunt.runlog.model import Move, Truth
from posthunt.runlog.origins import Pose
from posthunt.runlog.scenery import Goal, Target

_ARMS_MOVE_S = 2
_PUSHED_MM = 20  # less is a nudge, as when a fork draws back


class Miss(NamedTuple):
    name: str
    goal: Goal
    time_s: float  # when the program meant to be nearest
    meant: Pose  # of the axle or the task's object then, had the robot been where it believed
    stop: Move | None  # the move that was meant to end there
    at_stop: Pose
    is_arms: bool = False  # the robot did get there

    def off(self, pose: Pose) -> Gap:
        return off(self.goal, pose)

    def is_asked_for(self) -> bool:
        return holds(self.goal, self.meant)


def off(goal: Goal, pose: Pose) -> Gap:
    heading_deg = pose.heading_deg if goal.heading_deg is None else goal.heading_deg
    return Gap.between(pose, Pose(goal.x_mm, goal.y_mm, heading_deg))


def tolerances(goal: Goal, pose: Pose) -> float:
    """How far off it is, in multiples of what is allowed."""
    gap = off(goal, pose)
    return max(abs(gap.mm) / max(goal.within_mm, 0.1), abs(gap.deg) / (goal.within_deg or math.inf))


def holds(goal: Goal, pose: Pose) -> bool:
    return tolerances(goal, pose) <= 1


class Misses:
    def __init__(self, route: Route, truth: Truth, drift: Drift):
        self._route, self._log, self._truth, self._drift = route, route.log, truth, drift
        self.ends = {move: self._end_of(move) for move in route.log.moves if drives(move)}
        self.places: list[Goal] = [target for target in truth.scenery.targets if not target.object]

    def find(self) -> list[Miss]:
        """Earliest first."""
        truth, log = self._truth, self._log
        targets = {target.name: target for target in truth.scenery.targets}
        missed = [(task, targets[task.name]) for task in truth.tasks if not task.met and task.name in targets]
        found = [self._of_object(*each) if each[1].object else self._of_place(*each) for each in missed]
        goal = truth.scenery.goal
        if goal and (truth.broken_rule.startswith("missed the goal") or not holds(goal, truth.poses[-1])):
            stop = next(reversed(self.ends), None)
            meant = self.ends[stop] if stop else self._drift.meant[-1]
            found.append(Miss("the goal", goal, log.samples[-1].time_s, meant, stop, meant))
        return sorted(found, key=lambda miss: miss.time_s)

    def _end_of(self, move: Move) -> Pose:
        """Where it was asked to end, even if something was in its way; or else where it chose to."""
        meant, believed = self._drift.meant[move.last_sample], self._route.path[move.last_sample]
        places, has_rammed = self._route.places(move), math.dist(meant[:2], believed[:2]) > 1
        is_asked = places and not has_rammed and move.outcome in ("done", "contact", "timed_out", "")
        return Pose(*places[-1], meant.heading_deg) if is_asked else meant

    def _of_place(self, task: TaskResult, target: Target) -> Miss:
        log = self._log
        # It may cross a lever's place several times. The stop that counts is the one where it works the arm.
        at_work = [m for m in self._before_an_arm() if holds(target, self.ends[m])] if target.motor else []
        ends = [(log.move_end_s(move), self.ends[move]) for move in at_work or self.ends]
        passes = [each for each in self._passes(target) if not target.motor or self._may_work_an_arm(each[0])]
        time_s, meant = min(
            [(0, self._drift.meant[0]), *ends, *passes], key=lambda each: tolerances(target, each[1])
        )
        # A task that it only passes by has no move of its own.
        near_mm = 2 * abs(off(target, meant).mm) + target.within_mm
        stops = [
            move
            for move, pose in reversed(self.ends.items())
            if abs(off(target, pose).mm) < near_mm and not self.is_at_a_task(pose, but=target)
            if log.launch_at(move.time_s) == log.launch_at(time_s)
        ]
        stop = min(
            stops,
            key=lambda m: (round(2 * tolerances(target, self.ends[m])), m.name() in TURNS),
            default=None,
        )
        is_arms = bool(target.motor) and any(
            holds(target, self._truth.poses[m.last_sample]) for m in at_work or log.moves
        )
        return Miss(task.name, target, time_s, meant, stop, self.ends[stop] if stop else meant, is_arms)

    def _before_an_arm(self) -> Iterator[Move]:
        """The last drive before each move of an attachment."""
        moves = [move for move in self._log.moves if drives(move) or move.is_attachments()]
        return (move for move, then in pairwise(moves) if drives(move) and then.is_attachments())

    def _may_work_an_arm(self, time_s: float) -> bool:
        """As it drives on."""
        begun = (move for move in self._log.moves if move.outcome == "moving" and move.is_attachments())
        return any(0 <= time_s - move.time_s < _ARMS_MOVE_S for move in begun)

    def is_at_a_task(self, pose: Pose, but: Goal | None = None) -> bool:
        return any(holds(place, pose) for place in self.places if place is not but)

    def _passes(self, goal: Goal) -> Iterator[tuple[float, Pose]]:
        """The nearest point of each step of the path."""
        for sample, (start, end) in zip(
            self._log.samples, pairwise([*self._drift.meant, self._drift.meant[-1]]), strict=True
        ):
            if not self._log.is_in_hand(sample.time_s):
                step = Gap.between(end, start)
                share = (-off(goal, start).mm / step.mm).real if 0 < abs(step.mm) < 200 else 0
                yield sample.time_s, step.added_to(start, min(max(share, 0), 1))

    def _of_object(self, task: TaskResult, target: Target) -> Miss:
        """An object goes astray by as much as the robot that pushes it."""
        shape = next((shape for shape in self._truth.scenery.things if shape.name == target.object), None)
        gap = self._drift.whole(self._log.index_at(task.time_s))
        if shape and shape.path:
            meant = gap.added_to(Pose(*shape.pose_at(math.inf)), -1)
            spans = {move: (move.time_s, self._log.move_end_s(move)) for move in reversed(self.ends)}
            pushes = (
                m
                for m, span in spans.items()
                if math.dist(*(shape.pose_at(s)[:2] for s in span)) > _PUSHED_MM
            )
            return Miss(task.name, target, task.time_s, meant, next(pushes, None), meant)
        # It was never touched. A robot that was well off its route may have been meant to.
        meant = Pose(target.x_mm, target.y_mm, target.heading_deg or 0)
        if shape and abs(gap.mm) < shape.length_mm / 2:
            meant = Pose(*shape.pose_at(0))
        return Miss(task.name, target, task.time_s, meant, None, meant)
