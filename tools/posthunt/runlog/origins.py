"""Joins up a program's path. `reset` may name a new origin, which moves the numbers and not the robot."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# A declared pose this near to where the robot stands corrects it. Any other names a new origin.
_CORRECTION_MM = 300
_CORRECTION_DEG = 30
_ZERO_MM = 25  # but a bare `reset()` names one unless the robot is back at the last
_ZERO_DEG = 5
_START_MM = 60  # as far as a robot is ever set down off its mark
_STANDING_MM = 2


class Pose(NamedTuple):
    x_mm: float
    y_mm: float
    heading_deg: float  # not wrapped


class Origin(NamedTuple):
    x_mm: float = 0
    y_mm: float = 0
    heading_deg: float = 0

    def place(self, pose: Pose) -> Pose:
        """A pose that is given from this origin, in the outer frame."""
        cos, sin = math.cos(math.radians(self.heading_deg)), math.sin(math.radians(self.heading_deg))
        return Pose(
            round(self.x_mm + pose.x_mm * cos - pose.y_mm * sin),
            round(self.y_mm + pose.x_mm * sin + pose.y_mm * cos),
            round(self.heading_deg + pose.heading_deg, 1),
        )


def find_origins(
    believed: list[Pose],
    declared: list[int],
    true: list[Pose] | None,
    on_table: bool = False,
    launched: Sequence[int] = (),
    marks: Sequence[Pose | None] = (),
) -> list[Origin]:
    """One for each pose. `declared` and `launched` have the index of the first pose after each such event.

    A program counts from the mark of each launch, wherever the hand really put the robot.
    """
    origins = []
    mark_at = dict(zip([0, *launched], marks, strict=False))
    for first, end in pairwise(sorted({0, *launched, len(believed)})):
        own = [index - first for index in declared]
        own_true = true and [mark_at.get(first) or true[first], *true[first + 1 : end]]
        origins += _origins_in_one_launch(believed[first:end], own, own_true, on_table)
    return origins


def _origins_in_one_launch(
    believed: list[Pose], declared: list[int], true: list[Pose] | None, on_table: bool
) -> list[Origin]:
    starts = [index for index in declared if 0 < index < len(believed)]
    # What is declared before the robot has moved is its start, and so gives the frame of a hub's log.
    start = 0
    for index in starts:
        if not all(_is_near(pose, believed[start], _STANDING_MM, 1) for pose in believed[start:index]):
            break
        start = index
    stood = true[0] if true else believed[start]

    origins: list[Origin] = []
    origin = Origin()
    for index, pose in enumerate(believed):
        if index == 0 or index in starts:
            if index > start:
                stood = origin.place(believed[index - 1])
            places = [stood, true[index]] if true else [stood]
            # Only a table has an origin of its own, against which a declared start can be wrong.
            near_mm = _CORRECTION_MM if index > start or (on_table and index) else _START_MM
            is_bare = index > start and _is_near(pose, Pose(0, 0, 0), _ZERO_MM, _ZERO_DEG)
            near = (_ZERO_MM, _ZERO_DEG) if is_bare else (near_mm, _CORRECTION_DEG)
            known = [o for o in (origin, Origin()) if any(_is_near(o.place(pose), p, *near) for p in places)]
            origin = min(
                known or [_origin_that_puts(pose, stood)],
                key=lambda o: math.dist(o.place(pose)[:2], stood[:2]),
            )
        origins.append(origin)
    return origins


def _is_near(one: Pose, other: Pose, mm: float, deg: float) -> bool:
    turned_deg = math.remainder(one.heading_deg - other.heading_deg, 360)
    return math.dist(one[:2], other[:2]) <= mm and abs(turned_deg) <= deg


def _origin_that_puts(pose: Pose, at: Pose) -> Origin:
    turned_deg = at.heading_deg - pose.heading_deg
    turned = Origin(0, 0, turned_deg).place(pose)
    return Origin(at.x_mm - turned.x_mm, at.y_mm - turned.y_mm, turned_deg)
