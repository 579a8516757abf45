"""A table's tasks: whether each was met in time, and if not, how near it came."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from posthunt.inputs.arena_tables import Goal, Task
from posthunt.inputs.things import Thing
from posthunt.runlog.match import TaskResult, Touch
from posthunt.sim.world.chassis import Chassis

_SETTLING_MM = 2
_PATH_MS = 100  # between the points of an object's path
_COARSENESS = 0.02  # of the way that is left to a place, that may go by unwatched

Pose = tuple[float, float, float]
AngleOf = Callable[[str], float]  # an attachment, by name or port


class Moment(NamedTuple):
    time_ms: int
    pose: Pose
    motor_gap_deg: float = 0


class Visit:
    """Watches for the axle at a place, and perhaps for a motor that passes an angle meanwhile."""

    def __init__(self, place: Goal, past_deg: Callable[[], float] | None = None):
        self.place = place
        self.met = False
        self.nearest: Moment | None = None
        self.due_mm = 0.0  # of the body's travel, before which it can come no nearer
        self._past_deg = past_deg  # how far the motor is beyond its angle
        self._was_past_deg: float | None = None
        self._least_miss = math.inf  # in which a degree counts as much as a millimetre

    def watch(self, now_ms: int, chassis: Chassis) -> None:
        place, pose = self.place, chassis.pose()
        off_mm, off_deg = place.miss(*pose)
        far_mm = max(off_mm - place.within_mm, 0)
        gap_deg, passes = 0.0, True
        if self._past_deg:
            past_deg, before_deg = self._past_deg(), self._was_past_deg
            passes = before_deg is not None and before_deg != past_deg and before_deg * past_deg <= 0
            gap_deg, self._was_past_deg = 0 if passes else abs(past_deg), past_deg
        miss = far_mm + max(off_deg - (place.within_deg or 0), 0) + gap_deg
        self.met = passes and not miss
        if miss < self._least_miss or self.met:
            self._least_miss, self.nearest = miss, Moment(now_ms, pose, gap_deg)
        unwatched_mm = max(far_mm - self._least_miss, 0 if self._past_deg else _COARSENESS * far_mm)
        self.due_mm = math.inf if self.met else chassis.travel_mm + unwatched_mm
        if unwatched_mm:
            self._was_past_deg = None


class Tasks:
    def __init__(self, tasks: Sequence[Task], things: Sequence[Thing], chassis: Chassis, angle_of: AngleOf):
        self._tasks = tasks
        self._chassis = chassis
        self._started = {thing.name: thing.pose() for thing in things if thing.mass_g}
        self._visits = {task.name: self._visit_for(task, angle_of) for task in tasks if not task.avoid}
        self.paths: dict[str, list[Moment]] = {name: [] for name in self._started}  # of the objects

    def _visit_for(self, task: Task, angle_of: AngleOf) -> Visit:
        if task.object:  # if it is never moved, it is worth knowing when the robot came nearest
            x_mm, y_mm, _ = self._started[task.object]
            return Visit(Goal(x_mm=x_mm, y_mm=y_mm, within_mm=1))
        motor, motor_deg = task.motor, task.motor_deg or 0
        return Visit(task.place(), (lambda: angle_of(motor) - motor_deg) if motor else None)

    def watch(self, now_ms: int) -> None:
        travel_mm = self._chassis.travel_mm
        for visit in self._visits.values():
            if travel_mm >= visit.due_mm:
                visit.watch(now_ms, self._chassis)

    def follow_objects(self, now_ms: int) -> None:
        for thing in self._chassis.contact.sliding:
            path = self.paths[thing.name]
            if len(path) > 1 and now_ms - path[-2].time_ms < _PATH_MS:
                path.pop()
            path.append(Moment(now_ms, thing.pose()))

    def results(self, started_ms: int, limit_ms: float, touches: Sequence[Touch]) -> list[TaskResult]:
        """As things stood at the time limit, or now if that has not come."""
        results = []
        for task in self._tasks:
            if task.avoid:
                touch = next(
                    (t for t in touches if t.thing == task.avoid and t.time_s <= limit_ms / 1000), None
                )
                miss = f"the robot's {touch.part} touched {task.avoid}" if touch else ""
                results.append(
                    TaskResult(task.name, task.points, not touch, touch.time_s if touch else 0, miss)
                )
                continue
            visit, place = self._visits[task.name], task.place()
            moment = visit.nearest or Moment(started_ms, self._chassis.pose())
            met, what = visit.met, "the axle was"
            if task.object:
                path = [each for each in self.paths[task.object] if each.time_ms - started_ms <= limit_ms]
                moment = _last_push(path) if path else moment._replace(pose=self._started[task.object])
                met = place.holds(*moment.pose)
                what = f"{task.object} was left" if path else f"{task.object} was never moved, and lies"
            time_s = max(moment.time_ms - started_ms, 0) / 1000
            miss = "" if met else _miss_in_words(task, what, moment)
            off_mm = round(place.miss(*moment.pose)[0], 1)
            results.append(TaskResult(task.name, task.points, met, time_s, miss, off_mm))
        return results


def _last_push(path: Sequence[Moment]) -> Moment:
    """Where an object was left. The robot rolls a hair after its move, so the time is a little earlier."""
    last = path[-1]
    earlier = (each for each in reversed(path) if math.dist(each.pose[:2], last.pose[:2]) > _SETTLING_MM)
    return last._replace(time_ms=next(earlier, path[0]).time_ms)


def _miss_in_words(task: Task, what: str, moment: Moment) -> str:
    place = task.place()
    off_mm, off_deg = place.miss(*moment.pose)
    offs, words = [], []
    if off_mm > place.within_mm:
        offs.append(f"{math.ceil(off_mm)} mm from its place, where {place.within_mm:g} would do")
    if place.within_deg and off_deg > place.within_deg:
        offs.append(f"{off_deg:.1f}° off its heading, where {place.within_deg:g}° would do")
    if offs:
        words.append(f"{what} {', and '.join(offs)}")
    if task.motor and (moment.motor_gap_deg or not offs):
        motor = task.motor if len(task.motor) > 1 else f"motor {task.motor.upper()}"
        words.append(f"{motor} was {math.ceil(moment.motor_gap_deg)}° from passing {task.motor_deg:g}°")
    return "; ".join(words)
