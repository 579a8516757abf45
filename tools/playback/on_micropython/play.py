"""Plays main.py against the tape. Prints each mode that it enters, and last its heap and time as JSON."""

import gc
import sys

from micropython import const
from ujson import dumps
from utime import ticks_diff

from playback.on_micropython.deck import Deck, Eject

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from typing import Any

_COLLECT_EVERY = const(12)  # batches, which leave about as much garbage as a hub's heap has room for
_WEIGH_EVERY = const(96)


class HubsMicropython:
    """The module as a board has it. On a computer, the buffer for errors in an interrupt is built in."""

    const = const
    alloc_emergency_exception_buf = int


class Scales:
    """Collects between the firmware's turns, so that none is timed, and notes what the heap then holds."""

    def __init__(self, deck: Deck):
        self._deck = deck
        self._batches = 0
        self.own_bytes = self.peak_bytes = _held_bytes()
        self.idle_us = self.idle_calls = 0

    def between_batches(self) -> None:
        deck = self._deck
        self._batches += 1
        if deck.timing:
            gc.disable()
            self._time_a_call(deck, deck.idle)
        else:
            gc.enable()
        if self._batches % _WEIGH_EVERY == 0:
            self.peak_bytes = max(self.peak_bytes, _held_bytes())
        elif self._batches % _COLLECT_EVERY == 0:
            gc.collect()

    def _time_a_call(self, deck: Deck, idle: "Any") -> None:
        """What the way out of the deck and back in takes, in the heap as it now is."""
        idle()
        resumed_us = deck.resumed_us
        idle()
        self.idle_us += ticks_diff(deck.paused_us, resumed_us)
        self.idle_calls += 1


def play(measure: bool) -> None:
    deck = Deck(open("tape", "rb"))
    sys.modules["micropython"] = HubsMicropython  # type: ignore[assignment]
    scales = Scales(deck)
    if measure:
        deck.between_batches = scales.between_batches
    runners: "list[Any]" = []
    try:
        _watch(runners)
        __import__("main")
    except Eject:
        pass
    gc.enable()
    report = {
        "fault": runners[0].run.fault if runners else "",
        "played": deck.played,
        "difference": deck.difference,
        "own_bytes": scales.own_bytes,
        "peak_bytes": scales.peak_bytes - scales.own_bytes,
        "firmware_us": deck.firmware_us - deck.timed_calls * scales.idle_us / max(scales.idle_calls, 1),
        "timed_calls": deck.timed_calls,
        "timed_ms": deck.timed_ms,
    }
    print(dumps(report))


def _watch(runners: "list[Any]") -> None:
    __import__("hw.config")  # first, as in main.py
    try:
        from lib.runner import Runner
    except ImportError:  # a team's program has none
        return
    enter = Runner.enter

    def note_mode(runner: "Any", mode: str, reason: str) -> None:
        print("mode:", mode, reason)  # a list of them would take the heap that is being measured
        runners[:] = [runner]
        enter(runner, mode, reason)

    Runner.enter = note_mode  # type: ignore[assignment, method-assign]


def _held_bytes() -> int:
    gc.collect()
    return gc.mem_alloc()  # type: ignore[attr-defined]
