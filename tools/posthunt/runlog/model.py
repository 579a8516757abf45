"""What a run log says, in users' units. Times are seconds from the start of the run."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from posthunt.inputs.robot_file import STRATEGIES
from posthunt.runlog.layout import Event
from posthunt.runlog.match import Launch, TaskResult, Touch, is_in_hand
from posthunt.runlog.origins import Origin, Pose, find_origins
from posthunt.runlog.scenery import Scenery

_BRIEF_S = 0.05  # a shorter gap between two moves counts toward the second

Size = Annotated[float, Field(gt=0, le=1e5)]
Offset = Annotated[float, Field(ge=-1e4, le=1e4)]


class Setup(BaseModel):
    """The robot's settings that a replay needs."""

    robot: str
    parts: list[str]
    order: list[int]  # empty for any order
    time_limit_s: Size
    tread_mm: Size
    left_wheel_mm: Size
    right_wheel_mm: Size
    ticks_per_turn: Annotated[float, Field(ge=1, le=1e5)]
    width_mm: Size
    nose_mm: Size
    tail_mm: Size
    front_sonar_ahead_mm: Offset
    left_sonar_left_mm: Offset
    sonar_range_mm: Size
    line_pct: Size
    arena_length_mm: Size
    arena_width_mm: Size
    start_inset_mm: Size
    line_width_mm: Size
    post_diameter_mm: Size
    beam_deg: Size
    # Version 1 has none of these.
    nominal_mv: Size = 8000
    dark_line: bool = False
    start_right_mm: Offset = 0
    ir_facing_deg: Offset | None = None
    ir_view_deg: Size | None = None
    post_count: Annotated[int, Field(ge=0, le=100)] | None = None  # 0 if the robot was not told

    def bounds_mm(self) -> tuple[float, float, float, float]:
        """The arena's least x, most x, least y and most y."""
        least_x, least_y = -self.start_inset_mm, -self.arena_width_mm / 2 - self.start_right_mm
        return least_x, least_x + self.arena_length_mm, least_y, least_y + self.arena_width_mm


class Sighting(NamedTuple):
    number: int  # 0 while it is not yet read
    bearing_deg: int


class Sample(NamedTuple):
    time_s: float
    pose: Pose
    left_ticks: int
    right_ticks: int
    front_mm: int | None  # None: no echo
    left_mm: int | None
    floor_pct: int
    left_duty_pct: int
    right_duty_pct: int
    touched: bool
    stalled: bool
    sightings: list[Sighting]


class ModeChange(NamedTuple):
    time_s: float
    mode: str
    reason: str


class Move(NamedTuple):
    """One call of a team's program."""

    time_s: float
    line: str  # "12", or "helper.py:12"; empty where it is not known
    call: str  # "straight(300)"
    goal: tuple[float | None, float | None, float | None] = (None, None, None)  # x_mm, y_mm, heading_deg
    outcome: str = ""  # empty if it never returned
    last_sample: int = -1  # the index of the sample taken as it ended
    via: tuple[tuple[float, float], ...] = ()  # the places on its way

    def name(self) -> str:
        return self.call.partition("(")[0]

    def is_attachments(self) -> bool:
        return "." in self.name()

    def label(self) -> str:
        return f"{self.call} on line {self.line}" if self.line else self.call


class Skip(NamedTuple):
    time_s: float  # of the change of mode that was kept after them
    changes: int


class Post(NamedTuple):
    number: int  # 0 while unknown
    x_mm: float
    y_mm: float
    facing_deg: float | None
    spread_mm: float = 0
    taken: bool = False


class MapChange(NamedTuple):
    time_s: float
    id: int
    post: Post | None  # None: dropped from the map


class Press(NamedTuple):
    time_s: float
    number: int


class Score(NamedTuple):
    time_s: float
    numbers: list[int]  # believed taken. The robot takes one back when it sees that post still lit


class LooseCable(NamedTuple):
    time_s: float  # when the device was back
    device: str


class GyroFault(NamedTuple):
    time_s: float  # when the robot went on without it
    text: str


class Health(NamedTuple):
    time_s: float
    battery_v: float
    late: int  # frames so far; in version 1, ticks


class Share(NamedTuple):
    mode: str
    time_s: float
    visits: int


@dataclass
class Truth:
    """What really happened, which only the simulator knows."""

    posts: list[Post] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)  # one for each sample
    unlit: list[int] = field(default_factory=list)  # the numbers of posts whose IR is broken
    events: dict[Event, list[Press]] = field(default_factory=lambda: {event: [] for event in Event})
    broken_rule: str = ""  # empty for a clean run
    scenery: Scenery = field(default_factory=Scenery)
    # Versions 1 and 2 have none of these.
    touches: list[Touch] = field(default_factory=list)
    tasks: list[TaskResult] = field(default_factory=list)
    time_limit_s: float | None = None


@dataclass
class RunLog:
    setup: Setup
    program: str = ""
    version: int = 3
    launches: list[Launch] = field(default_factory=list)  # the table's, or else the menu's missions
    samples: list[Sample] = field(default_factory=list)
    changes: list[ModeChange] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    map_changes: list[MapChange] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    health: list[Health] = field(default_factory=list)
    cables: list[LooseCable] = field(default_factory=list)
    gyro_faults: list[GyroFault] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    declared: list[int] = field(default_factory=list)  # the first sample after each `reset` or `correct`
    opened: list[str] | None = None  # the parts that were ever opened, where the log says
    measured: dict[str, int] = field(default_factory=dict)  # by a check
    fault: str = ""
    truth: Truth | None = None
    duration_s: float = 0
    full_at_s: float | None = None  # from here to the ending, nothing was recorded
    damaged: bool = False

    def unbroken_samples(self) -> list[Sample]:
        """The samples before any gap. Across one, the encoders' totals are lost."""
        return [s for s in self.samples if self.full_at_s is None or s.time_s <= self.full_at_s]

    def claims(self) -> list[Press]:
        """Each time that the robot came to believe a post taken."""
        scores = [Score(0, []), *self.scores]
        return [Press(b.time_s, n) for a, b in pairwise(scores) for n in b.numbers if n not in a.numbers]

    def believed_taken(self) -> list[Press]:
        """The claims that still stood at the end."""
        latest = {claim.number: claim for claim in self.claims()}
        return [latest[number] for number in self.scores[-1].numbers] if self.scores else []

    def taken(self) -> list[Press]:
        """The truth where there is one, and otherwise the robot's own count."""
        return self.truth.events[Event.TAKEN] if self.truth else self.believed_taken()

    def is_contest(self) -> bool:
        """False for an on-robot check, or a user's own program."""
        return self.program in STRATEGIES and not self.is_program()

    def is_program(self) -> bool:
        """A team's own, which has moves in place of modes."""
        return bool(self.changes) and self.changes[0].mode == "program"

    def late_unit(self) -> str:
        return "ticks" if self.version == 1 else "frames"

    def uses(self, part: str) -> bool:
        """A program opens a sensor only when it first reads it."""
        return part in (self.setup.parts if self.opened is None else self.opened)

    def is_in_hand(self, time_s: float) -> bool:
        """Between two launches, where the robot can know nothing of its place."""
        return is_in_hand(self.launches, time_s)

    def index_at(self, time_s: float) -> int:
        """Of the last sample at or before then, or else the first."""
        return max(bisect_right(self.samples, time_s, key=lambda sample: sample.time_s) - 1, 0)

    def launch_at(self, time_s: float) -> int:
        """The index of the last launch that had begun, or else of the first."""
        return max(bisect_right(self.launches, time_s, key=lambda launch: launch.time_s) - 1, 0)

    def move_at(self, time_s: float) -> Move | None:
        """The last that had begun before then."""
        begun = bisect_left(self.moves, time_s, key=lambda move: move.time_s)
        return self.moves[begun - 1] if begun else None

    def move_end_s(self, move: Move) -> float:
        return self.samples[move.last_sample].time_s

    def ending(self) -> str | None:
        """The reason that the run ended with, or None if the log stops before that."""
        return self.changes[-1].reason if self.changes and self.changes[-1].mode == "finished" else None

    def mode_at(self, time_s: float) -> str:
        """Or a program's move."""
        for move in self.moves:
            if move.time_s <= time_s <= self.move_end_s(move):
                return move.label()
        begun = bisect_right(self.changes, time_s, key=lambda change: change.time_s)
        return self.changes[begun - 1].mode if begun else self.program

    def modes_before(self) -> list[str]:
        """For each change, the mode that it left. Empty for the first, and where that was not recorded."""
        after_skip = {skip.time_s for skip in self.skips}
        return [
            self.changes[index - 1].mode if index and change.time_s not in after_skip else ""
            for index, change in enumerate(self.changes)
        ]

    def spans(self) -> list[tuple[ModeChange, float]]:
        """Each change of mode, and when that mode was last known to hold."""
        ends = [min(change.time_s, self.full_at_s or math.inf) for change in self.changes[1:]]
        return list(zip(self.changes, [*ends, self.duration_s], strict=False))

    def shares(self, since_s: float = 0) -> list[Share]:
        """The time spent in each mode, longest first."""
        times: dict[str, float] = {}
        visits: Counter[str] = Counter()
        spans = [(change.time_s, change.mode, end_s) for change, end_s in self.spans()]
        for start_s, mode, end_s in self._move_spans() if self.moves else spans:
            if mode != "finished" and end_s >= since_s:
                times[mode] = times.get(mode, 0) + max(end_s - max(start_s, since_s), 0)
                visits[mode] += 1
        return sorted((Share(mode, s, visits[mode]) for mode, s in times.items()), key=lambda s: -s.time_s)

    def _move_spans(self) -> Iterator[tuple[float, str, float]]:
        """With the time between the moves, and after the last."""
        reached_s = 0.0
        for move in [
            *self.moves,
            Move(self.changes[-1].time_s if self.ending() else self.duration_s, "", ""),
        ]:
            if move.time_s > reached_s + _BRIEF_S:
                in_hand = self.is_in_hand((reached_s + move.time_s) / 2)
                yield reached_s, "between launches" if in_hand else "between moves", move.time_s
                reached_s = move.time_s
            if move.call:
                yield reached_s, move.name(), self.move_end_s(move)
                reached_s = self.move_end_s(move)

    def pose_errors_mm(self) -> list[float]:
        """How far each sample's belief is from the truth. Empty without truth."""
        poses = self.truth.poses if self.truth else []
        return [
            0 if self.is_in_hand(sample.time_s) else math.dist(true[:2], pose[:2])
            for sample, true, pose in zip(self.samples, poses, self.path(), strict=False)
        ]

    def heading_errors_deg(self) -> list[float]:
        """How far clockwise of each sample's belief the truth is. Empty without truth."""
        poses = self.truth.poses if self.truth else []
        return [
            0 if self.is_in_hand(sample.time_s) else math.remainder(true.heading_deg - pose.heading_deg, 360)
            for sample, true, pose in zip(self.samples, poses, self.path(), strict=False)
        ]

    def path(self) -> list[Pose]:
        """The believed poses in one frame, though a program may declare another origin on its way."""
        return [
            origin.place(sample.pose) for origin, sample in zip(self.origins(), self.samples, strict=True)
        ]

    def origins(self) -> list[Origin]:
        """For each sample, where the origin of its pose lies in the frame of `path`."""
        believed = [sample.pose for sample in self.samples]
        if not self.is_program():
            return [Origin()] * len(believed)
        times_s = [sample.time_s for sample in self.samples]
        launched = [bisect_left(times_s, launch.time_s) for launch in self.launches[1:]]
        true, on_table = (self.truth.poses, bool(self.truth.scenery.table)) if self.truth else (None, False)
        corrected = {move.last_sample for move in self.moves if move.name() == "correct"}
        resets = [index for index in self.declared if not corrected & {index, index + 1}]
        marks = [launch.mark for launch in self.launches]
        return find_origins(believed, resets, true, on_table, launched, marks)

    def warnings(self) -> list[str]:
        found = []
        if self.damaged:
            found.append(f"The log is cut or damaged. It is whole as far as {self.duration_s:.1f} s.")
        if self.full_at_s is not None:
            found.append(
                f"The recorder was full at {self.full_at_s:.1f} s, and kept only the ending after that."
            )
        elif self.skips:
            skipped = sum(skip.changes for skip in self.skips)
            what, unit = ("Moves came", "moves") if self.is_program() else ("Modes changed", "changes")
            found.append(f"{what} faster than the log has room for: {skipped} {unit} are left out.")
        return found
