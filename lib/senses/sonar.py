"""A sonar's readings: each once, with the pose it was taken from, and a median that ignores a wild one.

The sensor says neither when it has refreshed nor whether it still hears anything: some repeat their last
echo for seconds after losing it. So its pace is learnt from its changes, and a repeat is doubted.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device
    from lib.hints import Mount, Settings
    from lib.position.odometry import Snapshot
    from lib.position.pose import Pose

REFRESH_MS = const(50)  # what the makers give, and what `sonar_delay_ms` goes with
_SLOWEST_MS = const(220)  # a longer wait between changes was a repeat, and no refresh
_TOO_SLOW_MS = const(320)  # for two refreshes: the edges of an echo can then no longer be placed
_MM_PER_MS = const(171)  # sound, there and back
_CHANGES_TIMED = const(6)  # together, so that the frame's own step counts for little
_SHORTEST_MM = const(30)  # no sonar reads this short: it is a stray zero
BLIND_MM = const(60)  # up to here a sonar reads much the same, however near the thing is
_ALMOST_BLIND_MM = const(110)
_LETS_GO_MS = const(2000)  # silence this soon after a new echo shows that echoes are not held
_MUST_CHANGE_MM = const(12)  # driving this far at an echo changes it, by a step of any sonar
_MUST_CHANGE_DEG = const(40)  # and so, nearly always, does turning this far
_SURELY_HELD_MM = const(150)


class Sonar:
    def __init__(self, device: "Device", pose: "Pose", settings: "Settings", mount: "Mount"):
        self.device = device
        self.mount = mount  # mm ahead of the axle, mm to its right, and degrees clockwise
        _, _, facing_deg = mount
        self._looks_ahead = not facing_deg
        self.range_mm = settings.sonar_range_mm
        self._delay_ms = settings.sonar_delay_ms
        self._pose = pose
        self._before_mm = self.range_mm
        self._polled_ms = self._refreshed_ms = self._timed_from_ms = self._changes = 0
        self._waited_ms = 0  # between the last two changes
        self._unseen_ms = 0  # between the two polls that the last change came between
        self._changed_ms = -_LETS_GO_MS
        self._changed_from = pose.snapshot
        self._repeated_from: "Snapshot | None" = None  # where the first repeat since then was taken
        self._fastest_ms = _SLOWEST_MS

        self.refresh_ms = REFRESH_MS  # as learnt so far
        self.silent_ms = 0  # between readings with no echo, for a sonar that waits long for each
        self.step_ms = REFRESH_MS  # from this reading to the next
        self.is_quick = False  # it has shown that it refreshes often enough for a map
        self.slow_changes = 0  # that came late before then, while driving
        self.may_hold = True  # until it has been seen to let an echo go
        self.raw_mm = self.range_mm  # as the sensor gives it, held or not
        self.is_blinded = False  # something has come so near that its echo can change no more
        self.count = 0  # goes up with each reading
        self.reading_mm = self.range_mm  # to a post's surface; `range_mm` for no echo
        self.is_doubtful = False  # it repeats an echo that may have been lost
        self.taken_from = pose.snapshot
        self.distance_mm = self.range_mm  # the median of the last three readings

    def poll(self, now_ms: int) -> None:
        raw = self.device.read()
        unseen_ms = now_ms - self._polled_ms
        self._polled_ms = now_ms
        if raw > self.range_mm:
            self.silent_ms = (raw // _MM_PER_MS // REFRESH_MS + 1) * REFRESH_MS
            raw = self.range_mm
        if raw != self.raw_mm and raw >= _SHORTEST_MM:
            self._unseen_ms = unseen_ms
            self._take_change(
                raw, now_ms - ((unseen_ms if unseen_ms < self.refresh_ms else self.refresh_ms) >> 1)
            )
        elif now_ms - self._refreshed_ms >= self.step_ms + unseen_ms:
            self._refreshed_ms += self.step_ms
            if self._refreshed_ms < now_ms - 2 * unseen_ms:  # refreshes went by unseen
                self._refreshed_ms = now_ms - unseen_ms
            if self._before_mm == self.reading_mm == self.range_mm:  # a long silence is the usual case
                self.distance_mm = self.range_mm
                self.count += 1
            else:
                self._take_repeat()

    def date_reading(self) -> None:
        """Sets `taken_from`. That is done unasked, but for the readings of a long silence."""
        self.taken_from = self._pose.snapshot_at(self._refreshed_ms - self._delay_ms)

    def taken_before(self) -> "Snapshot":
        """Where the reading before this one was taken. A late frame may have missed some in between."""
        return self._pose.snapshot_at(
            self._refreshed_ms - self._delay_ms - max(self.refresh_ms, self.silent_ms, self._unseen_ms)
        )

    def _take_change(self, raw: int, when_ms: int) -> None:
        waited_ms = when_ms - self._changed_ms
        if raw == self.range_mm and waited_ms < _LETS_GO_MS:
            self.may_hold = False
        if abs(waited_ms - self._waited_ms) < REFRESH_MS:  # false echoes seldom come so evenly
            self.is_quick = self.is_quick or waited_ms + self._waited_ms < _TOO_SLOW_MS
            if self.is_quick:
                self.slow_changes = 0
            elif self._driven_mm(self._pose.snapshot) > 2 * _MUST_CHANGE_MM:
                self.slow_changes += 1
        self._waited_ms = waited_ms
        # Repeats only ever lengthen a run of changes, so the fastest run shows the refresh.
        self._changes += 1
        if waited_ms > _SLOWEST_MS or self._changes == _CHANGES_TIMED:
            if waited_ms <= _SLOWEST_MS:
                self._fastest_ms = min(
                    self._fastest_ms + 1, (when_ms - self._timed_from_ms) // _CHANGES_TIMED
                )
                self._delay_ms += self._fastest_ms - self.refresh_ms  # a slower sonar is later too
                self.refresh_ms = self._fastest_ms
            self._changes = 0
            self._timed_from_ms = when_ms
        self.step_ms = max(self.refresh_ms, self.silent_ms) if raw == self.range_mm else self.refresh_ms
        self.is_blinded = raw <= BLIND_MM and self.distance_mm <= _ALMOST_BLIND_MM
        self.raw_mm = raw
        self._changed_ms = when_ms
        self.is_doubtful = False
        self._refreshed_ms = when_ms
        self.date_reading()
        self._changed_from = self.taken_from
        self._repeated_from = None
        self._take(raw)

    def _take_repeat(self) -> None:
        self.date_reading()
        is_echo = self.reading_mm < self.range_mm and not self.is_blinded
        self._take(self.range_mm if is_echo and self._was_lost() else self.reading_mm)

    def _driven_mm(self, now: "Snapshot") -> float:
        """Along its axis, since the last change."""
        distance_mm = self._pose.odometry.distance_mm
        return abs(distance_mm(now) - distance_mm(self._changed_from)) if self._looks_ahead else 0

    def _was_lost(self) -> bool:
        """Of a repeated echo: should it have changed by now? Sets `is_doubtful` if it is too soon to say."""
        now, then = self.taken_from, self._changed_from
        if not now.has_rolled_since(then):
            return False
        odometry = self._pose.odometry
        closer_mm = self._driven_mm(now)
        self.is_doubtful = self.may_hold = self.may_hold or closer_mm > _SURELY_HELD_MM
        if not self.may_hold or not self._repeated_from:  # one repeat may be chance
            self._repeated_from = now
        elif closer_mm > _MUST_CHANGE_MM:
            self.taken_from = self._repeated_from
            self.is_doubtful = False
        elif abs(odometry.heading_deg(now) - odometry.heading_deg(then)) > _MUST_CHANGE_DEG:
            self.is_doubtful = False
        return self.may_hold and not self.is_doubtful

    def _take(self, reading_mm: int) -> None:
        low = self._before_mm
        high = self._before_mm = self.reading_mm
        if low > high:
            low, high = high, low
        self.distance_mm = low if reading_mm < low else high if reading_mm > high else reading_mm
        self.reading_mm = reading_mm
        self.count += 1
