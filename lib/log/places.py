"""The line that a team's program is on. A hub cannot look that up, so a build marks each move."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable

_places: "list[tuple[int, str, int]]" = []  # depth, file and line of each file that is under way


def marker(file_name: str, depth: int) -> "Callable[[int], None]":
    """For one file, whose helpers all lie deeper. The main program's name is empty."""

    def at(line: int) -> None:
        while _places and _places[-1][0] >= depth:
            _places.pop()
        _places.append((depth, file_name, line))

    return at


def place() -> str:
    """Such as "13" or "crane.py:4". In a helper, the line that called it comes first: "13 via arm.py:2"."""
    return " via ".join([(name and name + ":") + str(line) for _, name, line in _places[-2:]])


def forget_places() -> None:
    _places.clear()
