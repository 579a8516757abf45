"""The hub's processor: turns the firmware's work into time, pauses to collect, and delivers interrupts.

It keeps the hub's own time, in fractions of a millisecond, and moves the world on to match: each millisecond,
or at each of the timer's calls where one is running. Stand-ins need know nothing of it, but see `catch_up`.
"""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.metering import Meter

_SOFT_QUEUE = 8  # calls that can wait; more are dropped
_HARD_QUEUE = 1
_MOST_AHEAD_MS = 4  # of the world, where something says when to catch up
_UNMETERED = 1e15  # counts that are never used up
# Where work is free, a loop that never sleeps would stop the clock. After this much, it is charged anyway.
_MOST_FREE_COUNTS = 20e6


class Stop(BaseException):
    """Ends the firmware from outside, as the power switch would: none of its code runs afterwards."""


@dataclass(eq=False)
class Alarm:
    """A running timer."""

    handler: Callable[[], None]
    period_ms: int
    hard: bool
    due_ms: int
    rings_ms: int  # when it is due, or a little late


class Surroundings(Protocol):
    """What a processor needs of the world."""

    robot: RobotSpec
    now_ms: int

    def move_on(self, duration_ms: int) -> None: ...

    def lateness_ms(self) -> int: ...


class Processor:
    def __init__(self, world: Surroundings, level: Level):
        self._world = world
        self._profile = profile = world.robot.profile
        self._hubs_ms_per_count = profile.ns_per_count / 1e6 * 100 / level.hub_speed_pct
        self._levels_ms_per_count = self._hubs_ms_per_count if level.work_takes_time else 0.0
        self._ms_per_count = self._levels_ms_per_count
        self._collection_ms = round(profile.collection_ms * 100 / level.hub_speed_pct)
        self._collects_at = profile.counts_per_collection if level.work_takes_time else math.inf

        self.meter = Meter(self._settle, self._caught)
        self.counts = 0.0  # of all the work so far
        self.halted_by: BaseException | None = None
        self._granted = 0.0  # what the meter held when its work was last booked
        self._time_ms = 0.0
        self._alarms: list[Alarm] = []
        self._next_ring_ms: float = math.inf
        self._queue: deque[Alarm] = deque()
        self._masked = False  # no queued call may run: one is running, or a collection is
        self._metered = True
        self._is_told_when = False  # to catch up
        self._grant()

    # For the stand-ins.

    def now_ms(self) -> float:
        """The hub's own clock."""
        if not self._metered:
            return self._world.now_ms
        return self._time_ms + (self._granted - self.meter.left) * self._ms_per_count

    def wait(self, duration_ms: int) -> None:
        """The main code is idle until the clock has moved on by that much. Interrupts run meanwhile."""
        self._book()
        self._ms_per_count = self._levels_ms_per_count
        until_ms = max(int(self._time_ms), self._world.now_ms) + duration_ms
        if self._queue:
            self._serve()
        while self._time_ms < until_ms:
            if self._masked or not self._queue:
                self._time_ms = max(self._time_ms, min(until_ms, self._next_ring_ms))
            self._move_world()
            if self._queue:
                self._serve()
        self._grant()

    def doze(self) -> None:
        """Waits 1 ms. A loop that polls for the timer's call so moves the world only once."""
        self._book()
        until_ms = int(self._time_ms) + 1
        if until_ms < self._next_ring_ms <= self._world.now_ms + _MOST_AHEAD_MS and not self._queue:
            self._time_ms = until_ms
            self._grant()
        else:
            self.wait(1 if self._alarms else 1 + self._world.lateness_ms())

    def catch_up(self) -> None:
        """For a hub with no timer, as a motor is read or written. The world then needs fewer steps."""
        self._is_told_when = True
        if self._ms_per_count and self.now_ms() >= self._world.now_ms + 1:
            self._settle()

    def start_timer(self, handler: Callable[[], None], period_ms: int, hard: bool = False) -> Alarm:
        self._book()
        due_ms = int(self._time_ms) + period_ms
        alarm = Alarm(handler, period_ms, hard, due_ms, due_ms + self._world.lateness_ms())
        self._alarms.append(alarm)
        self._next_ring_ms = min(self._next_ring_ms, alarm.rings_ms)
        self._grant()
        return alarm

    def stop_timer(self, alarm: Alarm) -> None:
        self._alarms = [other for other in self._alarms if other is not alarm]
        self._queue = deque(other for other in self._queue if other is not alarm)
        self._next_ring_ms = min((other.rings_ms for other in self._alarms), default=math.inf)

    def collect(self) -> None:
        """A garbage collection. A hard timer goes on meanwhile, and a soft one's calls wait."""
        if self._collects_at == math.inf:
            return
        self._collects_at = self.counts + self._profile.counts_per_collection
        was_masked = self._masked
        self._masked = was_masked or not all(alarm.hard for alarm in self._alarms)
        try:
            self.wait(self._collection_ms)
        finally:
            self._masked = was_masked

    # For the simulator.

    @contextmanager
    def unmetered(self) -> Iterator[None]:
        """Firmware code that is called within this takes no time, and nothing interrupts it."""
        before = self._metered, self._granted, self.meter.left
        self._metered, self._granted, self.meter.left = False, _UNMETERED, _UNMETERED
        try:
            yield
        finally:
            self._metered, self._granted, self.meter.left = before

    def halt(self, cause: BaseException) -> None:
        """Raises `cause`, and again from any firmware code that would go on in spite of it."""
        self.halted_by = cause
        self._grant()
        raise cause

    def switch_off(self) -> None:
        """The firmware has ended. The host may still call its functions, free of charge."""
        self._metered, self.halted_by = False, None
        self._grant()

    # Time for work.

    def _settle(self) -> None:
        self._book()
        self._ms_per_count = self._hubs_ms_per_count
        self._move_world()
        if self.counts >= self._collects_at and not self._masked:
            self.collect()
        if self._queue:
            self._serve()
        self._grant()

    def _caught(self) -> None:
        """Firmware cannot catch what ends the simulation, the Ctrl-C of the person running it included."""
        error = sys.exc_info()[1]
        is_for_the_hub = isinstance(error, KeyboardInterrupt) and error.args
        if error and not is_for_the_hub and not isinstance(error, (Exception, SystemExit, GeneratorExit)):
            self.halt(error)

    def _book(self) -> None:
        if self.halted_by:
            self.halt(self.halted_by)
        if self._metered:
            counts = self._granted - self.meter.left
            self._granted -= counts
            self.counts += counts
            self._time_ms += counts * self._ms_per_count

    def _grant(self) -> None:
        """Lets the firmware run until something else is due."""
        if self.halted_by:
            counts = -1.0
        elif not self._metered:
            counts = _UNMETERED
        elif not self._ms_per_count:
            counts = _MOST_FREE_COUNTS
        elif self._masked:
            counts = (self._world.now_ms + _MOST_AHEAD_MS - self._time_ms) / self._ms_per_count
        elif self._queue or self.counts >= self._collects_at:
            counts = 0.0
        else:
            until_ms = self._world.now_ms + (_MOST_AHEAD_MS if self._alarms or self._is_told_when else 1)
            if self._next_ring_ms < until_ms:
                until_ms = int(self._next_ring_ms)
            counts = (until_ms - self._time_ms) / self._ms_per_count
        self._granted = self.meter.left = counts

    def _move_world(self) -> None:
        """Moves the world on to the hub's time, and queues the timer's calls that have fallen due."""
        world, meter = self._world, self.meter
        now_ms = int(self._time_ms)
        if now_ms > world.now_ms:
            # As `unmetered` does, but this is the simulator's busiest path.
            before = self._metered, self._granted, meter.left
            self._metered, self._granted, meter.left = False, _UNMETERED, _UNMETERED
            try:
                world.move_on(now_ms - world.now_ms)
            finally:
                self._metered, self._granted, meter.left = before
                if self.halted_by:
                    self._grant()
        if self._next_ring_ms <= now_ms:
            self._next_ring_ms = math.inf
            for alarm in self._alarms:
                while alarm.rings_ms <= now_ms:
                    if len(self._queue) < (_HARD_QUEUE if alarm.hard else _SOFT_QUEUE):
                        self._queue.append(alarm)
                    alarm.due_ms += alarm.period_ms
                    if alarm.due_ms > alarm.rings_ms:  # or else it comes straight after the late one
                        alarm.rings_ms = alarm.due_ms + world.lateness_ms()
                if alarm.rings_ms < self._next_ring_ms:
                    self._next_ring_ms = alarm.rings_ms

    def _serve(self) -> None:
        """Runs the calls that are waiting now. On a saturated hub the main code then gets one block."""
        calls = len(self._queue)
        if self._masked:
            return
        self._masked = True
        try:
            while calls and self._queue:
                calls -= 1
                self._grant()
                self._queue.popleft().handler()
                self._book()
        finally:
            self._masked = False
