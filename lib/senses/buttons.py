"""The hub's buttons, read once a frame: slower than a contact bounces, and quicker than a finger."""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Hub


class Buttons:
    def __init__(self, hub: "Hub"):
        self._hub = hub
        self.down = hub.button()  # one that is held at start-up is not a press
        self._pressed: "str | None" = None  # set for the one frame in which a button goes down

    def poll(self) -> None:
        down = self._hub.button()
        self._pressed = down if down != self.down else None
        self.down = down

    def take_press(self) -> "str | None":
        """So that one press never answers two questions."""
        pressed, self._pressed = self._pressed, None
        return pressed
