"""The hub's ports, and how late it learns that a cable has been pulled or put back.

The times are those of Pybricks' lib/pbio/src/port_lump.c and port_dcm_ev3.c.
"""

import errno
from collections.abc import Callable
from enum import Enum

from posthunt.sim.hub.pybricks.calls import not_connected, os_error
from posthunt.sim.hub.pybricks.clock import Clock
from posthunt.sim.world.world import World

_SILENCE_MS = 300  # without a message, after which the port looks for a device again
_GARBLED_MS = 400  # a sensor that came back sooner talks at the wrong speed, which ends the link
_DETECT_MS = 200
SYNC_MS = 700  # assumed: it depends on how much the device has to say about itself

Link = Enum("Link", ["LIVE", "FROZEN", "BROKEN", "SYNCING"])


class Socket:
    def __init__(self, world: World, clock: Clock, name: str, freezes: Callable[[], bool]):
        """A port `freezes` before Pybricks 4.1: a link that has timed out still looks sound."""
        self.name = name
        self.part = ""  # the last that was found here
        self.pulled_ms: int | None = None
        self.back_ms: int | None = None
        self.mode = ""  # of the sensor here; empty for the one that it starts in
        self.zero_deg = 0.0  # of the shaft here. It outlives a Motor that is closed
        self._world, self._clock, self._freezes = world, clock, freezes

    def is_sound(self) -> bool:
        """A quick look, for a device that is open: nothing has happened to its cable."""
        return self.pulled_ms is None and self._world.wiring.get(self.name) == self.part

    def is_wired(self) -> bool:
        part = self._world.wiring.get(self.name)
        if part is None:
            if self.part and (self.pulled_ms is None or self.back_ms is not None):
                self.pulled_ms, self.back_ms = self._world.now_ms, None
            return False
        self.part = part
        if self.pulled_ms is not None and self.back_ms is None:
            self.back_ms, self.mode = self._world.now_ms, ""
        return True

    def is_known_to_be_empty(self) -> bool:
        return not self.is_wired() and (
            self.pulled_ms is None or self._world.now_ms - self.pulled_ms >= _SILENCE_MS
        )

    def link(self) -> Link:
        """Of a device that sends its values as messages."""
        wired, now_ms = self.is_wired(), self._world.now_ms
        if self.pulled_ms is None:
            return Link.LIVE if wired else Link.BROKEN
        silent = now_ms - self.pulled_ms >= _SILENCE_MS and not self._freezes()
        if self.back_ms is None:
            return Link.BROKEN if silent else Link.FROZEN
        garbled = self.back_ms - self.pulled_ms < _SILENCE_MS
        detecting_ms = now_ms - (self.pulled_ms + _GARBLED_MS if garbled else self.back_ms)
        if detecting_ms < _DETECT_MS:
            return Link.BROKEN if (detecting_ms >= 0 if garbled else silent) else Link.FROZEN
        if detecting_ms < _DETECT_MS + SYNC_MS:
            return Link.SYNCING
        self.pulled_ms = self.back_ms = None
        return Link.LIVE

    def await_link(self) -> None:
        while self.link() is Link.SYNCING:
            self._clock.pause(10)
        self.check_link()

    def check_link(self) -> Link:
        link = self.link()
        if link is Link.BROKEN:
            raise not_connected(self.name)
        if link is Link.SYNCING:
            raise os_error(errno.EAGAIN)
        return link

    def check_bare_motor(self) -> None:
        """An EV3's motor sends no messages. Its port believes a change only once that has lasted."""
        now_ms = self._world.now_ms
        if not self.is_wired():
            if self.pulled_ms is None or now_ms - self.pulled_ms >= _DETECT_MS:
                raise not_connected(self.name)
        elif self.pulled_ms is not None and self.back_ms is not None:
            if self.back_ms - self.pulled_ms >= _DETECT_MS > now_ms - self.back_ms:
                raise not_connected(self.name)
            self.pulled_ms = self.back_ms = None
