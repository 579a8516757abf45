"""One thing on one port, which may be unplugged at any moment."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from typing import Any

    from lib.hints import Hub


class Fault(Exception):
    """Ends a run. Its text is shown on the hub, and names the part or the setting to look at."""


class Unplugged(Exception):
    """A device stopped answering. It is now marked as lost, and may yet come back."""


class Device:
    def __init__(self, hub: "Hub", part: str, port: "str | None"):
        self._hub = hub
        self.part = part
        self.port = port  # None if the robot has no such part
        self.name = part.replace("_", " ") + (" on " + port if port else "")
        self.connected = False
        self.wanted = False  # opened at some time, so its loss matters

    def open(self) -> bool:
        """Tries to set the device up. The first read is part of that, since it can block."""
        self.connected = False
        if self.port is None:
            return False
        try:
            self.reader = self._hub.open(self.part)
            self.reader()
        except OSError:
            return False
        self.connected = self.wanted = True
        return True

    def forget(self) -> None:
        """As if it had never been opened."""
        self.connected = self.wanted = False

    def read(self) -> "Any":
        try:
            return self.reader()
        except OSError:
            self.connected = False
        raise Unplugged(self.name)
