"""Shares out the gap between where a simulated robot was and where it believed, by what each part is owed to.

The books are kept sample by sample. A heading that is off turns every later step, so its owner goes on being
charged for that. Whatever else the gap gains in a step is charged to what the robot was then doing.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from posthunt.replay.mishaps import Mishap
from posthunt.replay.route import DECLARATIONS, Route, facing, vector
from posthunt.runlog.model import Move, Truth
from posthunt.runlog.origins import Pose

MM_PER_DEG = 2  # at the corners of a robot
_NOTICED_MM, _NOTICED_DEG = 2, 0.3


class Gap(NamedTuple):
    mm: complex = 0
    deg: float = 0

    @classmethod
    def between(cls, pose: Pose, other: Pose) -> "Gap":
        """From the other to that pose."""
        return cls(vector(pose) - vector(other), math.remainder(pose.heading_deg - other.heading_deg, 360))

    def plus(self, other: "Gap", times: float = 1) -> "Gap":
        return Gap(self.mm + times * other.mm, self.deg + times * other.deg)

    def added_to(self, pose: Pose, times: float = 1) -> Pose:
        place = vector(pose) + times * self.mm
        return Pose(place.real, place.imag, pose.heading_deg + times * self.deg)

    def size_mm(self) -> float:
        return math.sqrt(self.along(self))

    def along(self, other: "Gap") -> float:
        """How far it goes the other's way, times the other's size."""
        return (self.mm * other.mm.conjugate()).real + MM_PER_DEG**2 * self.deg * other.deg


class Source(NamedTuple):
    kind: str  # "askew", "off its mark", "wheels", "turns", "declared", "touch" or "ram"
    move: Move | None = None  # that declared a pose
    mishap: Mishap | None = None  # of a touch


Books = dict[Source, Gap]
_RAM = Source("ram")


class Drift:
    def __init__(self, route: Route, truth: Truth, mishaps: list[Mishap]):
        self._route, self._truth = route, truth
        self._touches = [(mishap.touch, mishap) for mishap in mishaps if mishap.touch]
        self._declared = set(route.log.declared)
        self._has_moved = False
        self.books: list[Books] = []  # for each sample
        # Wheels slip in a ram on a wall, and a program allows for that. So this is its own idea of its path.
        self.meant: list[Pose] = []
        log, launch = route.log, -1
        for index, sample in enumerate(log.samples):
            if launch != (launch := log.launch_at(sample.time_s)):
                gap, self._has_moved = self._gap(index), False
                books = defaultdict(
                    Gap, {Source("off its mark"): Gap(gap.mm), Source("askew"): Gap(0, gap.deg)}
                )
            else:
                self._step(books, index)
            self.books.append({source: gap for source, gap in books.items() if source != _RAM})
            self.meant.append(books[_RAM].added_to(route.path[index]))

    def whole(self, index: int) -> Gap:
        return Gap.between(self._truth.poses[index], self.meant[index])

    def _gap(self, index: int) -> Gap:
        return Gap.between(self._truth.poses[index], self._route.path[index])

    def _step(self, books: Books, index: int) -> None:
        log, path = self._route.log, self._route.path
        before = self._gap(index - 1)
        gained = self._gap(index).plus(before, -1)
        gained = Gap(gained.mm, math.remainder(gained.deg, 360))
        if index in self._declared:
            move = next((m for m in log.moves if m.last_sample == index and m.name() in DECLARATIONS), None)
            _charge(books, Source("declared", move), gained, (1, 1j) if self._has_moved else ())
            return
        step = Gap.between(path[index], path[index - 1])
        self._has_moved |= step.size_mm() > _NOTICED_MM
        mm_per_deg = step.mm * ((facing(before.deg) - 1) / before.deg if before.deg else 1j * math.radians(1))
        for source, gap in books.items():
            books[source] = gap.plus(Gap(mm_per_deg), gap.deg)
        gained = gained.plus(Gap(mm_per_deg), -before.deg)

        from_s, to_s = log.samples[index - 1].time_s, log.samples[index].time_s
        mishap = next(
            (m for touch, m in self._touches if touch.time_s <= to_s and touch.end_s >= from_s), None
        )
        is_ram = mishap and mishap.is_meant and self._route.driving_at(to_s) == mishap.trouble.move
        if mishap and mishap.across and is_ram:
            _charge(books, _RAM, gained, (mishap.across,))
        elif mishap and not (mishap.across and mishap.is_meant):
            _charge(books, Source("touch", mishap=mishap), gained)
        else:
            _charge(books, Source("wheels"), Gap(gained.mm))
            _charge(books, Source("turns"), Gap(0, gained.deg))


def _charge(books: Books, source: Source, gained: Gap, sets: tuple[complex, ...] = ()) -> None:
    """A wall or a declaration `sets` the heading, and the place along those directions. Where that changes
    the gap, it takes over all the earlier debts."""
    changed = [direction for direction in sets if abs((gained.mm / direction).real) > _NOTICED_MM]
    sets_heading = bool(sets) and abs(gained.deg) > _NOTICED_DEG
    for other, gap in books.items():
        taken = Gap(
            sum((gap.mm / direction).real * direction for direction in changed), gap.deg * sets_heading
        )
        books[other], gained = gap.plus(taken, -1), gained.plus(taken)
    books[source] = books[source].plus(gained)
