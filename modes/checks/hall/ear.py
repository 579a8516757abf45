"""Learns how one sonar behaves from nothing but the moments at which its reading changes."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device

_NOISE_MM = const(50)  # an echo is the post's if it is this near, plus a twentieth, to where the post is
_WAVER_MM = const(30)
_LETS_GO_MS = const(2000)  # silence sooner than this after an echo shows that lost echoes are not repeated
_SHARP_MS = const(9)  # a change is well timed if the look before it was no longer ago
_LONGEST_WAIT_MS = const(900)  # in a longer one, too many refreshes would fit
_SHORTEST_REFRESH_MS = const(20)
_MOST_WAITS = const(40)
_LEAST_WAITS = const(6)  # fewer could share a beat by chance
_OFF_BEAT_MS = const(6)


class Ear:
    def __init__(self, device: "Device", range_mm: int, ahead_mm: int, facing_deg: int):
        self.device = device
        self.ahead_mm = ahead_mm  # of the axle, the way that it faces
        self.facing_deg = facing_deg
        self.holds_echoes = True  # until it has been seen to let one go
        self.sweeps: "list[list[int]]" = []  # for each change: twice the angle turned, plus 1 for the post
        self.turned_cdeg = -1  # so far in this sweep; negative outside one
        self.expected_mm = 0
        self.wavers = 0  # small changes in the post's echo, which a held one never makes
        self._range_mm = self._reading_mm = range_mm
        self._looked_ms = self._changed_ms = 0
        self._was_sharp = False
        self._waits_ms: "list[int]" = []  # between changes

    def look(self, now_ms: int) -> None:
        reading_mm = self.device.reader()
        unseen_ms = now_ms - self._looked_ms
        self._looked_ms = now_ms
        if reading_mm == self._reading_mm:
            return
        step_mm = abs(reading_mm - self._reading_mm)
        self._reading_mm = reading_mm
        if step_mm < _WAVER_MM and self.hears_post():
            self.wavers += 1
        now_ms -= unseen_ms // 2
        waited_ms = now_ms - self._changed_ms
        self._changed_ms = now_ms
        if reading_mm >= self._range_mm and self._was_sharp and waited_ms < _LETS_GO_MS:
            self.holds_echoes = False
        sharp = unseen_ms <= _SHARP_MS
        if sharp and self._was_sharp and waited_ms <= _LONGEST_WAIT_MS and len(self._waits_ms) < _MOST_WAITS:
            self._waits_ms.append(waited_ms)
        self._was_sharp = sharp
        if self.turned_cdeg >= 0:
            self.sweeps[-1].append(2 * self.turned_cdeg + self.hears_post())

    def hears_post(self) -> bool:
        if self._reading_mm >= self._range_mm:
            return False
        return abs(self._reading_mm - self.expected_mm) < _NOISE_MM + self.expected_mm // 20

    def refresh_ms(self) -> int:
        """The longest beat on which the changes fall, or 0. A reading may repeat, so beats may be missed."""
        waits_ms = sorted(self._waits_ms)[len(self._waits_ms) // 10 :]  # a pause in a look can cut one short
        beats_in_shortest = 1
        while len(waits_ms) >= _LEAST_WAITS and waits_ms[0] >= beats_in_shortest * _SHORTEST_REFRESH_MS:
            total_ms, beats = waits_ms[0], beats_in_shortest
            for wait_ms in waits_ms[1:]:  # each sharpens the beat for the next, longer one
                beats += (wait_ms * beats + total_ms // 2) // total_ms
                total_ms += wait_ms
            slack = _OFF_BEAT_MS * beats
            off_beat = [ms for ms in waits_ms if (ms * beats + slack) % total_ms > 2 * slack]
            if 8 * len(off_beat) <= len(waits_ms):
                return (total_ms + beats // 2) // beats
            beats_in_shortest += 1
        return 0

    def echo_width_cdeg(self, sweep: "list[int]", refresh_cdeg: int) -> int:
        """The stretch in which the post's echoes most outweigh all else, so that no stray reading counts."""
        best = score = width = start = 0
        for index in range(len(sweep) - 1):
            angle = sweep[index] >> 1
            length = (sweep[index + 1] >> 1) - angle
            heard = length if sweep[index] & 1 else 0
            if self.holds_echoes:  # then only a change shows that there was an echo
                heard = min(heard, refresh_cdeg)
            if score <= 0:
                score, start = 0, angle
            score += heard
            if score > best:
                best, width = score, angle + heard - start
            score -= (length - heard) * 2 // 3  # so that one echo beyond a lost one still counts
        return width
