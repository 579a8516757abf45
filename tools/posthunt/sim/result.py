"""What came of one simulated run, and the one verdict on it that `sim`, `campaign` and the replay share."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from posthunt.runlog import origins
from posthunt.runlog.match import Launch, TaskResult, Touch, is_in_hand
from posthunt.sim.probe import ModeChange, Pose

MISSED_THE_GOAL = "missed the goal"
LATE = "late"
UNSAFE = ("foul", "left the arena")


class Sample(NamedTuple):
    time_ms: int  # from the start button
    true: Pose
    believed: Pose | None  # in the firmware's own numbers
    declarations: int = 0  # how often a team's program has set its pose so far


class Ending(NamedTuple):
    how: Literal["finished", "error", "exit", "cut off"]
    trouble: str = ""  # empty unless the ending itself fails the run


@dataclass
class Result:
    broken_rule: str | None  # None exactly when the run is clean
    plays_contest: bool  # or else it is a team's program that leaves the posts alone
    ended: str  # an Ending's `how`
    duration_s: float  # from the start button to that ending
    end: Pose  # the true one
    taken: list[int]
    taken_ms: list[int]
    fouls: list[tuple[int, int]]
    left_arena_ms: int | None
    fault: str  # what the firmware showed, or what it died of
    at_rest: bool
    time_limit_s: float
    launches: list[Launch]  # none for the hunt
    touches: list[Touch]
    tasks: list[TaskResult]
    simulated_ms: int
    counts_per_tick: int  # the firmware's work for each 4 ms, from the start button to `finished`
    changes: list[ModeChange] = field(repr=False)
    samples: list[Sample] = field(repr=False)

    @property
    def clean(self) -> bool:
        return self.broken_rule is None

    @property
    def time_s(self) -> float | None:
        """The time of the last press."""
        return self.taken_ms[-1] / 1000 if self.taken_ms else None

    @property
    def points(self) -> int:
        return sum(task.points for task in self.tasks if task.met)

    @property
    def time_to_spare_s(self) -> float:
        return self.time_limit_s - self.duration_s

    @property
    def modes(self) -> list[str]:
        return [change.mode for change in self.changes]

    @property
    def cause(self) -> str | None:
        """Why the run is not clean, in words that runs with the same trouble share."""
        rule = self.broken_rule
        if rule == "foul":
            return f"foul in {self.mode_at(self.fouls[0][0])}"
        if rule == "left the arena":
            return f"left the arena in {self.mode_at(self.left_arena_ms or 0)}"
        if rule == "posts left" and (self.fault or self.changes):
            return f"posts left: {self.fault or self.changes[-1].reason.replace('_', ' ')}"
        return next(
            (cause for cause in (MISSED_THE_GOAL, LATE) if f"{rule}".startswith(f"{cause} by ")), rule
        )

    def mode_at(self, time_ms: int) -> str:
        return next(
            (change.mode for change in reversed(self.changes) if change.time_ms <= time_ms), "the program"
        )

    def driven(self, poses: list[Pose] | None = None) -> list[tuple[float, float]]:
        """The true places, or those of a path that ends with them. NaN leaves a gap where it is carried."""
        poses = poses or [sample.true for sample in self.samples]
        return [
            (math.nan, math.nan) if is_in_hand(self.launches, sample.time_ms / 1000) else pose[:2]
            for sample, pose in zip(self.samples[-len(poses) :], poses, strict=True)
        ] or [self.end[:2]]

    def believed_path(self) -> list[Pose]:
        """In the arena's frame. A program that names a new origin moves its numbers, and not the robot."""
        samples = [sample for sample in self.samples if sample.believed]
        believed = [origins.Pose(*sample.believed) for sample in samples if sample.believed]
        if not samples or not samples[-1].declarations:
            return list(believed)
        declared = [
            i for i in range(1, len(samples)) if samples[i].declarations != samples[i - 1].declarations
        ]
        times_s = [sample.time_ms / 1000 for sample in samples]
        launched = [bisect_left(times_s, launch.time_s) for launch in self.launches[1:]]
        true = [origins.Pose(*sample.true) for sample in samples]
        found = origins.find_origins(believed, declared, true, launched=launched)
        return [origin.place(pose) for origin, pose in zip(found, believed, strict=True)]


def pose_keys(pose: Pose) -> dict[str, float]:
    """As JSON gives one."""
    return {"x_mm": round(pose[0], 1), "y_mm": round(pose[1], 1), "heading_deg": round(pose[2], 2)}


def ruling(judges_rule: str | None, plays_contest: bool, ending: Ending) -> str | None:
    """Why a run is not clean: the first thing that went wrong, as far as that can be told."""
    if plays_contest:  # whose rules ask that the robot stops, and not that its program does
        return judges_rule or (None if ending.how == "cut off" else ending.trouble or None)
    if ending.how == "error":
        return ending.trouble
    return judges_rule if judges_rule in UNSAFE else ending.trouble or judges_rule
