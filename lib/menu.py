"""A menu on the hub's buttons, for the hunt and its checks as for a team's missions."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

    from lib.hints import Hub, Steps
    from lib.robot import Robot


class Line:
    def __init__(
        self,
        name: str,
        action: "Callable[[], Any]",
        parts: "tuple[str, ...]" = (),
        hint: str = "",
        load_first: "tuple[str, ...]" = (),
    ):
        self.name = name
        self.action = action
        self.parts = parts  # any of these that is missing is shown under the name
        self.hint = hint
        self._load_first = load_first  # modules that the action would import too deep for SPIKE's stack

    def open_on(self, hub: "Hub") -> "Any":
        if not (self._load_first and hub.has_files):
            return self.action()
        hub.pack_heap(True)
        for name in self._load_first:
            __import__(name, None, None, ("*",))
        opened = self.action()
        hub.pack_heap(False)
        return opened


class Menu:
    def __init__(self, lines: "list[Line]", index: int = 0):
        self.lines = lines
        self.index = index

    def choose(self, robot: "Robot") -> "Generator[Any, None, Line]":
        """Left and right step through the lines, and centre chooses."""
        while True:
            self.show(robot)
            pressed = yield from next_press(robot)
            if pressed == "centre":
                return self.lines[self.index]
            self.step(1 if pressed == "right" else -1)

    def step(self, by: int) -> None:
        self.index = (self.index + by) % len(self.lines)

    def show(self, robot: "Robot") -> None:
        line = self.lines[self.index]
        devices = [robot.devices[part] for part in line.parts]
        missing = ["no " + device.name for device in devices if device.port and not device.connected]
        words = [line.name, line.hint] if line.hint else [line.name]
        robot.show(words + missing, self.index + 1, bool(missing))


def next_press(robot: "Robot") -> "Steps":
    while True:
        pressed = robot.buttons.take_press()
        if pressed:
            return pressed
        yield None
