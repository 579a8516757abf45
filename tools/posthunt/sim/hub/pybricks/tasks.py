"""Calls that take time. Each blocks, unless `run_task` is running: then it returns something to await."""

import inspect
from collections.abc import Callable, Generator, Iterator
from typing import Any

from posthunt.sim.hub.pybricks.calls import type_name
from posthunt.sim.hub.pybricks.clock import Clock

# Yields when to look at it again, in the hub's ms, or None for after the controllers' next update.
Steps = Generator[int | None, None, Any]


class Awaitable:
    def __init__(self, steps: Steps, on_close: Callable[[], None] | None):
        self._steps, self._on_close = steps, on_close

    def __iter__(self) -> "Awaitable":
        return self

    __await__ = __iter__

    def __next__(self) -> None:
        next(self._steps)

    def close(self) -> None:
        """It has lost a race."""
        if self._on_close and inspect.getgeneratorstate(self._steps) != inspect.GEN_CLOSED:
            self._on_close()
        self._steps.close()


class Tasks:
    def __init__(self, clock: Clock):
        self.is_running = False
        self._clock = clock
        self._wake_ms = 0
        self._latest: dict[object, Steps] = {}

    def require_blocking(self) -> None:
        if self.is_running:
            raise RuntimeError("This can only be called before multitasking starts.")

    def sleep(self, duration_ms: int) -> Steps:
        """From now, and not from when it is first awaited."""
        due_ms = self._clock.now_ms() + duration_ms

        def steps() -> Steps:
            while self._clock.now_ms() < due_ms:
                yield due_ms

        return steps()

    def perform(self, steps: Steps, owner: object = None, on_close: Callable[[], None] | None = None) -> Any:
        """An owner does one thing at a time, so this ends the `await` of its last."""
        if not self.is_running:
            return self.block(steps)
        self.cancel(owner)
        awaited = self._waking(steps)
        if owner:
            self._latest[owner] = awaited
        return Awaitable(awaited, on_close)

    def cancel(self, owner: object) -> None:
        if (steps := self._latest.pop(owner, None)) and inspect.getgeneratorstate(
            steps
        ) != inspect.GEN_CLOSED:
            steps.close()
            self._wake_ms = 0

    def result(self, value: Any) -> Any:
        """Of a call that could have had to wait, and did not."""
        return self.perform(_at_once(value)) if self.is_running else value

    def run(self, task: Any) -> None:
        if self.is_running:
            raise RuntimeError("Run loop already active.")
        steps = _iterator(task)
        self.is_running = True
        try:
            self._wake_ms = self._clock.next_update_ms()
            for _ in steps:
                self._clock.pause(self._wake_ms - self._clock.now_ms())
                self._wake_ms = self._clock.next_update_ms()
        finally:
            _close(steps)
            self.is_running = False

    def block(self, steps: Steps) -> Any:
        clock = self._clock
        while True:
            try:
                due_ms = next(steps)
            except StopIteration as end:
                return end.value
            clock.pause((due_ms or clock.next_update_ms()) - self._clock.now_ms())

    def _waking(self, steps: Steps) -> Steps:
        while True:
            try:
                due_ms = next(steps)
            except StopIteration as end:
                return end.value
            if due_ms and due_ms < self._wake_ms:
                self._wake_ms = due_ms
            yield None


def together(tasks: tuple[Any, ...], race: bool) -> Awaitable:
    pending = dict(enumerate(map(_iterator, tasks)))
    results: list[Any] = [None] * len(tasks)

    def close() -> None:
        while pending:
            _close(pending.pop(min(pending)))

    def take_turns() -> Steps:
        try:
            while True:
                for index, task in list(pending.items()):
                    try:
                        next(task)
                    except StopIteration as end:
                        results[index] = end.value
                        del pending[index]
                        if race:
                            return tuple(results)
                if not pending:
                    return tuple(results)
                yield None
        finally:
            close()

    return Awaitable(take_turns(), close)


def _at_once(value: Any) -> Steps:
    yield from ()
    return value


def _iterator(task: Any) -> Iterator[Any]:
    if inspect.iscoroutine(task):
        return task.__await__()
    if not hasattr(task, "__iter__"):
        raise TypeError(f"'{type_name(task)}' object isn't iterable")
    return iter(task)


def _close(task: Iterator[Any]) -> None:
    if close := getattr(task, "close", None):
        close()
