"""The line of a team's mission that a call came from, seen through any wrappers of their own."""

import sys
from collections.abc import Mapping
from types import CodeType, FrameType

_LONGEST_WRAPPER = 6  # lines of a method that is given no number


class CallSites:
    def __init__(self, prefixes: Mapping[str, str]):
        """For each of the team's files, as tracebacks name it, what goes before the number of a line."""
        self._prefixes = prefixes
        self._wrappers: dict[CodeType, bool] = {}

    def here(self) -> str:
        """Such as "12" or "crane.py:4". Where there are only wrappers, the outermost."""
        frame: FrameType | None = sys._getframe(1)
        line = ""
        while frame:
            code = frame.f_code
            if code.co_filename in self._prefixes:
                line = f"{self._prefixes[code.co_filename]}{frame.f_lineno}"
                if code not in self._wrappers:
                    self._wrappers[code] = _is_wrapper(frame)
                if not self._wrappers[code]:
                    break
            frame = frame.f_back
        return line


def _is_wrapper(frame: FrameType) -> bool:
    """A mission chooses its own numbers. A wrapper is given them, or else is a short method."""
    code = frame.f_code
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    numbers = [value for name in names if type(value := frame.f_locals.get(name)) in (int, float)]
    if names[:1] == ("self",):
        return bool(numbers) or len({line for *_, line in code.co_lines()}) <= _LONGEST_WRAPPER
    defaults = getattr(frame.f_globals.get(code.co_name), "__defaults__", None) or ()
    return any(number not in defaults for number in numbers)
