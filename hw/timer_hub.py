"""What the adapters share whose MicroPython has a timer interrupt and files."""

from micropython import const
from uos import ilistdir, mkdir, remove, rename
from utime import sleep_ms, ticks_ms

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import Any

    from lib.hints import Work

_CLOCK_MASK = const(0x3FFFFFFF)  # ticks_ms wraps here. Masking is quicker than a call of ticks_diff
_ENOSPC = const(28)
_LOG_FOLDER = "runlogs"
_LOGS_KEPT = const(5)


class TimerHub:
    blinks = True
    has_files = True
    servos: "dict[str, Any]" = {}

    def __init__(self, period_ms: int):
        self._period_ms = period_ms
        self._timer: "Any" = None
        self._error: "BaseException | None" = None
        self._began_ms = ticks_ms()
        self._tick_ms = self._seen_ms = 0
        self._lines: "list[str]" = []

    def _timer_callback(
        self, handler: "Callable[[int], None]", on_lost: "Callable[[], None] | None"
    ) -> "Callable[[Any], None]":
        """A generator's `send`. A function with a `try` would take a new frame from the heap on each call."""
        self._on_lost = on_lost
        self._tick_ms = self._seen_ms = self.clock_ms()
        ticks = self._ticks(handler, self._began_ms, ticks_ms)
        next(ticks)
        return ticks.send

    def _ticks(
        self, handler: "Callable[[int], None]", began_ms: int, clock: "Callable[[], int]"
    ) -> "Generator[None, Any, None]":
        while True:
            try:
                while True:
                    yield None
                    self._tick_ms = now_ms = (clock() - began_ms) & _CLOCK_MASK
                    handler(now_ms)
            except GeneratorExit:
                return
            except BaseException as error:
                self._catch(error)

    def _catch(self, error: BaseException) -> None:
        """The timer would print it and drop it, Ctrl-C included, while the main loop drove on."""
        if self._on_lost and isinstance(error, OSError):
            try:
                self._on_lost()
                return
            except BaseException as worse:
                error = worse
        if not isinstance(self._error, KeyboardInterrupt):
            self._error = error
        self._brake_all()

    def _brake_all(self) -> None:
        raise NotImplementedError

    def wait_tick(self, not_before_ms: int = 0) -> int:
        spare_ms = not_before_ms - self._tick_ms - self._period_ms
        if spare_ms > 0:
            sleep_ms(spare_ms)  # the timer goes on meanwhile
        while (self._tick_ms == self._seen_ms or self._tick_ms < not_before_ms) and self._error is None:
            sleep_ms(1)  # LEGO's firmware has no machine.idle
        error = self._error
        if error is not None:
            self._error = None
            raise error
        self._seen_ms = self._tick_ms
        return self._seen_ms

    def clock_ms(self) -> int:
        return (ticks_ms() - self._began_ms) & _CLOCK_MASK

    def pack_heap(self, is_loading: bool) -> None:
        pass  # only for a hub that is short of heap

    def rest(self) -> bool:
        return True

    def stop(self) -> None:
        self._brake_all()
        if self._timer is not None:
            self._timer.deinit()

    def show(self, lines: "list[str]", choice: int = 0, fault: bool = False) -> None:
        raise NotImplementedError

    def keep_showing(self) -> None:
        pass  # what is shown outlives the program

    def log_requested(self) -> bool:
        return False  # mpremote fetches the files by itself

    def write_log(self, pieces: "Iterator[bytes]") -> "Work":
        """An old log goes only once the new one is whole, so a full disk or a power cut harms none."""
        unfinished = _LOG_FOLDER + "/unfinished.phlog"
        try:
            numbers = _log_numbers()
            with open(unfinished, "wb") as file:
                for piece in pieces:
                    if file.write(piece) != len(piece):
                        raise OSError(_ENOSPC)
                    yield None
            rename(unfinished, _log_path(numbers[-1] + 1 if numbers else 1))
            for number in numbers[: 1 - _LOGS_KEPT]:
                remove(_log_path(number))
        except OSError:
            self.show(self._lines + ["log not saved: disk full?"], fault=True)


def _log_numbers() -> "list[int]":
    try:
        names = [entry[0] for entry in ilistdir(_LOG_FOLDER)]
    except OSError:
        mkdir(_LOG_FOLDER)
        return []
    numbers = [int(name[4:-6]) for name in names if name[4:-6].isdigit()]
    return sorted([number for number in numbers if _log_path(number)[len(_LOG_FOLDER) + 1 :] in names])


def _log_path(number: int) -> str:
    return "{}/run-{:04}.phlog".format(_LOG_FOLDER, number)
