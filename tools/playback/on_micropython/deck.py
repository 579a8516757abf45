"""Answers the firmware's calls into a vendor's modules from a tape. This folder runs on MicroPython.

A tape is a row of records, each five digits of length and then JSON: the things' numbers and which of them
are modules; each thing's attributes; then batches of entries. An entry is [thing, integer arguments, result]
for a call, or [-1, handler, argument] for an interrupt. A fourth item holds whatever else happened.
"""

import builtins
import sys

from micropython import const
from ujson import loads
from utime import ticks_diff, ticks_us

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_INTERRUPT = const(-1)
_MOST_OUT_OF_ORDER = const(6)  # calls: MicroPython goes through a dictionary in an order of its own
_LONGEST_RECORD_BYTES = const(4096)
_NO_CALL = const(-2)


class Eject(BaseException):
    """Ends the firmware: the tape is over, or the firmware has left it."""


class Thing:
    def __init__(self, deck: "Deck", number: int):
        self._deck = deck
        self._number = number

    def __call__(self, *args: "Any", **keywords: "Any") -> "Any":
        deck = self._deck
        deck.paused_us = ticks_us()
        deck.answer(self._number, args, keywords)
        deck.resumed_us = ticks_us()
        return deck.result

    def __setitem__(self, key: "Any", value: "Any") -> None:
        self.do_setitem(key, value)  # type: ignore[attr-defined]

    def __neg__(self) -> "Any":
        return self.do_neg()  # type: ignore[attr-defined]


class Deck:
    def __init__(self, tape: "Any"):
        self._tape = tape
        self._buffer = memoryview(bytearray(_LONGEST_RECORD_BYTES))  # a full heap has no gap so wide
        self._batch: "list[Any]" = []
        self._passed: "list[Any]" = []  # calls that have been read, and not yet made
        self._handlers: "dict[int, Any]" = {}
        self.result: "Any" = None
        self.played = 0  # entries
        self.ejected = False
        self.difference: "list[Any]" = []  # the call that was made, and the one that was due
        self.between_batches: "Callable[[], None]" = lambda: None

        # The time outside the deck, from the start button to the run's end.
        self.timing = False
        self.paused_us = self.resumed_us = self.firmware_us = self.timed_calls = self.timed_ms = 0

        numbers, modules = self._record()
        self.things = {number: Thing(self, number) for number in numbers}
        self.idle = Thing(self, _NO_CALL)  # to call it costs only what any call into the deck does
        for number in numbers:
            for name, value in self._record().items():
                setattr(self.things[number], name, self._decoded(value))
        for name, number in modules.items():
            sys.modules[name] = self.things[number]  # type: ignore[assignment]
            if "." in name:
                sys.modules[name.split(".")[0]] = package = Thing(self, _NO_CALL)  # type: ignore[assignment]
                package.__path__ = ""  # type: ignore[attr-defined]

    def answer(self, number: int, args: "Any", keywords: "Any") -> None:
        if number == _NO_CALL:
            return
        if self.ejected:
            raise Eject
        self._book()
        entry = self._entry_for(number, args)
        for place in range(len(entry[1])):
            if entry[1][place] is not None and entry[1][place] != args[place]:
                self._leave(number, args, entry)
        self.result = self._decoded(entry[2])
        if len(entry) > 3:
            self._apply(entry[3], args, keywords)

    def _book(self) -> None:
        if self.timing:
            self.firmware_us += ticks_diff(self.paused_us, self.resumed_us)
            self.timed_calls += 1

    def _entry_for(self, number: int, args: "Any") -> "Any":
        for entry in self._passed:
            if entry[0] == number:
                self._passed.remove(entry)
                return entry
        while True:
            entry = self._batch.pop() if self._batch else self._next_batch()
            self.played += 1
            if entry[0] == number:
                return entry
            if entry[0] == _INTERRUPT:
                self._interrupt(entry)
                continue
            self._passed.append(entry)
            if len(self._passed) > _MOST_OUT_OF_ORDER:
                self._leave(number, args, self._passed[0])

    def _interrupt(self, entry: "Any") -> None:
        if len(entry) > 3:
            self._apply(entry[3], (), {})
        handler, argument = self._handlers[entry[1]], self._decoded(entry[2])
        self.resumed_us = ticks_us()
        handler(argument)
        self.paused_us = ticks_us()
        self._book()
        self.timed_calls -= self.timing
        if self.ejected:
            raise Eject

    def _apply(self, extras: "Any", args: "Any", keywords: "Any") -> None:
        for number, name, value in extras.get("sets", ()):
            setattr(self.things[number], name, self._decoded(value))
        for place, number in extras.get("handlers", ()):
            self._handlers[number] = args[place] if isinstance(place, int) else keywords[place]
        for place, values in extras.get("fills", ()):
            for index, value in enumerate(values):
                args[place][index] = value
        if "timing" in extras:
            self.timing, now_ms = extras["timing"]
            self.timed_ms += -now_ms if self.timing else now_ms
        if "raises" in extras:
            kind, error_args = extras["raises"]
            self.resumed_us = ticks_us()
            raise getattr(builtins, kind, OSError)(*error_args)

    def _decoded(self, value: "Any") -> "Any":
        if type(value) is not dict:
            return value
        kind, content = value.popitem()
        if kind == "thing":
            return self.things[content] if content in self.things else Thing(self, content)
        return getattr(builtins, kind)([self._decoded(item) for item in content])

    def _next_batch(self) -> "Any":
        self.between_batches()
        self._batch = self._record()
        self._batch.reverse()
        return self._batch.pop()

    def _record(self) -> "Any":
        size = self._tape.read(5)
        if not size:
            self.ejected = True
            raise Eject
        text = self._buffer[: int(size)]
        self._tape.readinto(text)
        return loads(text)

    def _leave(self, number: int, args: "Any", due: "Any") -> None:
        self.difference = [[number, [repr(arg) for arg in args]], due[:2]]
        self.ejected = True
        raise Eject
