"""Boils a sonar's readings down to the few that tell something: where each post's echo begins and ends.

One echo is nothing; a few that agree are a run.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.position.odometry import Snapshot

    # distance_mm, where it was taken from, and at an edge, where the miss beside it was
    Echo = tuple[int, Snapshot, Snapshot | None]
    Report = Callable[[Echo, int], None]  # with the number of its run

NO_ECHO_MM = const(30000)
_AGREE_MM = const(65)  # more than twice the noise between two readings on a bad day
_BEYOND_MM = const(160)  # a reading this much further has missed the post; a nearer one may only hide it
_LONGEST_GAP = const(2)  # echoes are lost now and then, but seldom three running
_BELIEVED = const(12)  # the weight of a run's first echoes, together
_SUSPECT = const(3)  # of one that may be the other sonar's, or the floor's
_SOUND = const(4)
_BRIEF = const(6)  # of one from a post that cannot echo for long: it is far off, or the robot spins fast
_FAR_MM = const(1000)
_STRAYS_KEPT = const(6)
_STRAY_MM = const(150)  # two strays this near in distance show that something there answers by fits
_UNPAIRED = const(9)
_LIVELY = const(6)  # changes within one run, standing still
_REPORT_EVERY = const(6)  # echoes between a run's edges, if they are near
_NEAR_MM = const(500)
_REPORT_FAR_EVERY = const(15)


class EchoRuns:
    def __init__(self, report: "Report", before: "Callable[[], Snapshot]"):
        """`before` tells where the reading before the newest was taken."""
        self._report = report
        self._before = before
        self.is_silent = True  # another miss would change nothing
        self.run_mm = NO_ECHO_MM  # the latest echo of the run, while there is one
        self.gap = self._run = self._count = self._still_echoes = 0  # the gap is the readings since then
        self._missed_from: "Snapshot | None" = None  # the first of those that missed the post
        self._is_lively = False  # its echoes change even in a spin, so a repeat is always a held one
        self._last_mm = self._clear_mm = NO_ECHO_MM  # the last reading, and the nearer of the last two
        self._new: "Echo | None" = None  # the first of some that may begin the next run
        self._new_mm = self._new_weight = self._new_gap = self._first_weight = 0
        self._strays_mm: "list[int]" = []  # the last echoes that came to nothing

    def add(self, distance_mm: int, taken_from: "Snapshot", step_mm: int, suspect: bool, brief: bool) -> None:
        """`step_mm` is the way driven since the last reading. A suspect echo may be crosstalk."""
        is_echo = distance_mm != NO_ECHO_MM
        agrees = is_echo and abs(distance_mm - self.run_mm) < _AGREE_MM + step_mm * (self.gap + 1)
        if is_echo and distance_mm < _FAR_MM and (self.gap or not agrees):
            suspect = suspect or sum([abs(distance_mm - mm) < _STRAY_MM for mm in self._strays_mm]) > 1
        if not agrees:
            if not self._missed_from and distance_mm > self.run_mm + _BEYOND_MM:
                self._missed_from = taken_from
            self.miss()
            weight = _SUSPECT if suspect else _BRIEF if brief or distance_mm > _FAR_MM else _SOUND
            self._consider(distance_mm, taken_from, step_mm, weight)
        elif not (suspect and self.gap) or abs(distance_mm - self._last_mm) < _AGREE_MM + step_mm:
            self._extend(distance_mm, taken_from)  # but a suspect echo alone takes no run past its edge
            self._still_echoes = 0 if step_mm else self._still_echoes + (distance_mm != self._last_mm)
            self._is_lively = self._is_lively or self._still_echoes >= _LIVELY
            if self._count % (_REPORT_EVERY if distance_mm < _NEAR_MM else _REPORT_FAR_EVERY) == 0:
                self._report((distance_mm, taken_from, None), self._run)
        self._clear_mm = distance_mm if distance_mm < self._last_mm else self._last_mm
        self._last_mm = distance_mm
        self.is_silent = self.run_mm == self._clear_mm == NO_ECHO_MM and not self._new

    def miss(self) -> None:
        self.gap += 1
        if self.gap == _LONGEST_GAP + 1:
            self._end()

    def repeat(self, taken_from: "Snapshot", is_spinning: bool) -> None:
        """The last reading again, which may be held. In a spin, a steady sonar has no more to offer."""
        if self._new and is_spinning and self._first_weight > _SUSPECT and not self._is_lively:
            self._weigh(self._new, _SUSPECT, taken_from)
            self._run += _UNPAIRED  # a false echo that is held looks just the same, so this locates nothing
        else:
            self._consider(NO_ECHO_MM, taken_from, 0, 0)

    def _consider(self, distance_mm: int, taken_from: "Snapshot", step_mm: int, weight: int) -> None:
        self._new_gap += 1
        if self._new and abs(distance_mm - self._new_mm) < _AGREE_MM + step_mm * self._new_gap:
            if distance_mm == self._new_mm and not step_mm:  # it may be one reading twice, or a held one
                weight = _SUSPECT if self._first_weight > _SUSPECT else 1
        elif distance_mm == NO_ECHO_MM and self._new_gap == 1 and self._first_weight > _SUSPECT:
            return  # a sound echo may be lost once
        else:
            if self._new and self._new_mm < _FAR_MM:
                self._strays_mm = self._strays_mm[1 - _STRAYS_KEPT :] + [self._new_mm]
            self._new = None
            if distance_mm == NO_ECHO_MM:
                return
            is_edge = self._clear_mm > distance_mm + _BEYOND_MM
            self._new = distance_mm, taken_from, self._before() if is_edge else None
            self._first_weight, self._new_weight = weight, 0
        self._new_mm, self._new_gap = distance_mm, 0
        self._weigh(self._new, weight, taken_from)

    def _weigh(self, first: "Echo", weight: int, taken_from: "Snapshot") -> None:
        self._new_weight += weight
        if self._new_weight >= _BELIEVED:
            self._end()
            self._run += 1
            self._report(first, self._run)
            self._extend(self._new_mm, taken_from)

    def _extend(self, distance_mm: int, taken_from: "Snapshot") -> None:
        self.run_mm, self._run_from = distance_mm, taken_from
        self._count += 1
        self.gap = 0
        self._new = self._missed_from = None

    def _end(self) -> None:
        if self._missed_from:
            self._report((self.run_mm, self._run_from, self._missed_from), self._run)
        self.run_mm, self._missed_from = NO_ECHO_MM, None
        self._count = self._still_echoes = 0
