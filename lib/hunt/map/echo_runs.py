"""Boils a sonar's readings down to the few that tell something: where each post's echo begins and ends.

A reading is (distance_mm, the snapshot it was taken from). One echo is nothing; a few that agree are a run.
An edge is (an echo, the reading next to it that missed the post).
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

    from lib.hints import Reading
    from lib.position.odometry import Snapshot

    Edge = tuple[Reading, Reading | None]

NO_ECHO_MM = const(30000)
_AGREE_MM = const(65)  # more than twice the noise between two readings on a bad day
_BEYOND_MM = const(160)  # a reading this much further has missed the post; a nearer one may only hide it
_LONGEST_GAP = const(2)  # echoes are lost now and then, but seldom three running
_BELIEVED = const(4)  # two echoes, or four that may be the other sonar's
_LIVELY = const(6)  # changes within one run, standing still
_REPORT_EVERY = const(5)  # echoes between a run's edges, if they are near
_NEAR_MM = const(500)
_REPORT_FAR_EVERY = const(15)


class EchoRuns:
    def __init__(self, report: "Callable[[Edge, Edge | None], None]", before: "Callable[[], Snapshot]"):
        """`report` gets an edge, or an echo with None beside it. With a run's last edge it gets the first.

        `before` gives the place of the reading that came before the newest.
        """
        self._report = report
        self._before = before
        self._is_lively = False  # its echoes change even in a spin, so a repeat is always a held one
        self.is_silent = True  # another miss would change nothing
        self.last: "Reading | None" = None  # the latest echo of the run, while there is one
        self._first: "Edge | None" = None
        self._miss: "Reading | None" = None  # the first since that echo
        self._gap = self._count = self._still_echoes = 0
        self._last_mm = self._clear_mm = NO_ECHO_MM  # the last reading, and the nearer of the last two
        self._new: "Edge | None" = None  # echoes that may begin the next run
        self._new_mm = self._new_weight = self._new_gap = 0

    def add(self, reading: "Reading", step_mm: int, suspect: bool) -> None:
        """`step_mm` is the way driven since the last reading. A suspect echo may be crosstalk."""
        distance_mm = reading[0]
        last = self.last
        if last and abs(distance_mm - last[0]) < _AGREE_MM + step_mm * (self._gap + 1):
            self._extend(reading)
            self._still_echoes = 0 if step_mm else self._still_echoes + (distance_mm != last[0])
            self._is_lively = self._is_lively or self._still_echoes >= _LIVELY
            if self._count % (_REPORT_EVERY if distance_mm < _NEAR_MM else _REPORT_FAR_EVERY) == 0:
                self._report((reading, None), None)
        else:
            if last:
                self._gap += 1
                if not self._miss and distance_mm > last[0] + _BEYOND_MM:
                    self._miss = reading
                if self._gap > _LONGEST_GAP:
                    self._end()
            self._consider(reading, step_mm, 1 if suspect else 2)
            self._begin_if_believed(reading)
        self._clear_mm = distance_mm if distance_mm < self._last_mm else self._last_mm
        self._last_mm = distance_mm
        self.is_silent = not self.last and not self._new and self._clear_mm == NO_ECHO_MM

    def _consider(self, reading: "Reading", step_mm: int, weight: int) -> None:
        distance_mm = reading[0]
        if self._new and abs(distance_mm - self._new_mm) < _AGREE_MM + step_mm * (self._new_gap + 1):
            self._new_weight += 1 if distance_mm == self._new_mm else weight  # it may be one reading twice
        elif distance_mm != NO_ECHO_MM:
            self._new = (
                reading,
                (NO_ECHO_MM, self._before()) if self._clear_mm > distance_mm + _BEYOND_MM else None,
            )
            self._new_weight = weight
        else:
            self._pass_over()
            return
        self._new_mm = distance_mm
        self._new_gap = 0

    def repeat(self, is_spinning: bool) -> None:
        """The last reading again, which may be held. In a spin, a steady sonar has no more to offer."""
        if self._new and is_spinning and self._new_weight > 1 and not self._is_lively:
            self._new_weight += 1
            self._begin_if_believed(self._new[0])
            self._first = None  # a false echo that is held looks just the same, so this locates nothing
        else:
            self._pass_over()

    def _pass_over(self) -> None:
        """A reading that does not bear the new echo out. A sound one may be lost once."""
        self._new_gap += 1
        if self._new_gap > 1 or self._new_weight <= 1:
            self._new = None

    def _begin_if_believed(self, reading: "Reading") -> None:
        if self._new and self._new_weight >= _BELIEVED:
            self._end()
            self._first = self._new
            self._report(self._new, None)
            self._extend(reading)

    def _extend(self, reading: "Reading") -> None:
        self.last = reading
        self._count += 1
        self._gap = 0
        self._miss = self._new = None

    def _end(self) -> None:
        if self.last and self._miss:
            self._report((self.last, self._miss), self._first)
        self.last = None
        self._count = self._still_echoes = 0
