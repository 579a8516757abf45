"""A hub's stdin and stdout, and what its few lights show."""

from collections.abc import Callable
from typing import Any

from posthunt.sim.world.world import World

_MESSAGE = "hub: "  # as the adapters that have no room for text begin what they print


class Console:
    """As a computer that is connected to the hub sees it."""

    def __init__(self) -> None:
        self.typed = bytearray()
        self.listener: Callable[[bytes], None] | None = None  # None: the simulator's own stdout shows it
        self.lights: Any = None  # a letter, picture or colour, where the world's display is the console
        self.beeps: list[tuple[int, int, int]] = []  # on LEGO's firmware: when, Hz, and for how many ms
        self._written: list[str] = []

    def printed(self) -> list[str]:
        """Every line so far."""
        return "".join(self._written).splitlines()

    def print(self, *args: Any, sep: str = " ", end: str = "\n", file: Any = None) -> None:
        text = sep.join(map(str, args)) + end
        if file:
            file.write(text)
            return
        self._written.append(text)
        if self.listener:
            self.listener(text.replace("\n", "\r\n").encode())
        else:
            print(text, end="")

    def printer_to_display(self, world: World) -> Callable[..., None]:
        """A `print` that takes the hub's messages for its display, and keeps them off the real stdout."""

        def print_or_show(*args: Any, sep: str = " ", end: str = "\n", file: Any = None) -> None:
            text = sep.join(map(str, args))
            if text.startswith(_MESSAGE):
                world.show(text.removeprefix(_MESSAGE).replace(" | ", "\n"))
            if self.listener or not text.startswith(_MESSAGE):
                self.print(text, end=end, file=file)

        return print_or_show
