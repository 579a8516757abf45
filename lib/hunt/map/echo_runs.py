"""Boils a sonar's readings down to the few that tell something: where each post's echo begins and ends.

A sonar gives a range and no bearing. But when an echo begins or ends, the post is on the beam's edge.
A reading is (distance_mm, the snapshot it was taken from). One echo is nothing; two that agree are a streak.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Reading

NO_ECHO_MM = const(30000)
_AGREE_MM = const(110)  # three times the noise between two readings on a bad day, and the way driven
_LONGEST_GAP = const(2)  # echoes are lost now and then, but seldom three running
_URGENT_MM = const(700)  # nearer than this, two echoes are believed at once
_REPORT_EVERY = const(5)


class Streak:
    def __init__(self, report: "Callable[[Reading, Reading | None], None]", first: "Reading"):
        self._report = report  # given an echo and, at an edge, the reading next to it that missed the post
        self._count = self._gap = 0
        self._before = self._last = self._after = first
        self._start: "tuple[Reading, Reading] | None" = None  # the first edge, until it is reported
        self._lone: "tuple[Reading, Reading] | None" = None  # an echo that may begin the next streak

    def add(self, reading: "Reading") -> None:
        before = self._before
        self._before = reading
        distance_mm = reading[0]
        if self._count and abs(distance_mm - self._last[0]) < _AGREE_MM + 30 * self._gap:
            self._extend(reading)
            return
        if not self._gap:
            self._after = reading
        self._gap = min(self._gap + 1, 100)
        lone = self._lone
        if distance_mm == NO_ECHO_MM:
            if before[0] == NO_ECHO_MM:
                self._lone = None
        elif lone and abs(distance_mm - lone[0][0]) < _AGREE_MM:
            self._end()
            self._start = lone
            self._count = 1
            self._extend(reading)
        else:
            self._lone = (reading, before)
        if self._count and self._gap > _LONGEST_GAP:
            self._end()

    def _extend(self, reading: "Reading") -> None:
        self._count += 1
        self._gap = 0
        self._last = reading
        self._lone = None
        if self._start:
            if self._count > 2 or reading[0] < _URGENT_MM:
                self._report(*self._start)
                self._start = None
        elif self._count % _REPORT_EVERY == 0:
            self._report(reading, None)

    def _end(self) -> None:
        if self._start:
            self._report(*self._start)
            self._start = None
        if self._count:
            self._report(self._last, self._after)
        self._count = 0
