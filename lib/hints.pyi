"""Names that only the type checker knows. This file never reaches a hub."""

from collections.abc import Callable, Generator, Iterator
from typing import Any, Protocol, TypeAlias

from lib.robot_settings import Settings as _Settings

Settings: TypeAlias = type[_Settings]

# A mode or a motion. It yields once a frame, and returns its outcome.
Steps: TypeAlias = Generator[bool | None, None, str]
# Work that is spread over frames and has no outcome.
Work: TypeAlias = Generator[bool | None, None, None]
# Asked in every frame of a motion. An outcome ends the motion; None lets it go on.
Watch: TypeAlias = Callable[[], str | None]
Mount: TypeAlias = tuple[int, int, int]  # mm ahead of the axle, mm to its right, degrees clockwise
Place: TypeAlias = tuple[float, float, float]  # of a sensor: x_mm, y_mm and facing_rad
Terms: TypeAlias = list[tuple[int, float]]
Table: TypeAlias = dict[tuple[str, str], str | None]

class Hub(Protocol):
    """What an adapter in hw/ offers. Positive duty and rising ticks are forward, on both wheels."""

    blinks: bool  # True: IR is light on two pins. False: IR is a seeker with channels.
    has_files: bool  # True: every log is written when its run ends. False: only on request.
    longest_log_s: int  # the most of a run to record, if the heap has room
    servos: dict[str, Any]  # the attachments that are hobby servos, by name
    frame_ms: int  # a whole number of ticks; longer on a slower hub
    hunt_frame_ms: int  # the same, while it keeps a map
    encoder_ms: int  # how often the encoders are refreshed; 0 for at once
    gyro_step_cdeg: int  # the gyro's angle moves in steps of this many hundredths of a degree

    def open(self, part: str) -> Callable[[], Any]:
        """Sets a part up and returns its reader. Both raise OSError when the device is not there.

        `part` is a key of `Settings.ports`, or of `Settings.motors` for an attachment.

        A wheel's motor reads its ticks, and an attachment the degrees of its shaft; either may start
        anywhere. A sonar reads mm (its range or more for no echo), a floor sensor percent (100 is white),
        the touch sensor a bool. A seeker reads (distance 0 to 100, bearing) or (None, None) for each
        channel. Receivers read 1 for light in front, plus 2 for light on the right.

        The gyro reads (angle_cdeg, rate_cdeg_s): whole hundredths of a degree, clockwise as seen from
        above, from anywhere and never wrapped. Its mounting is allowed for; its scale and drift are not.
        """
    def colour(self, part: str) -> str:
        """What an open floor sensor calls the floor, in lower case. Raises if it cannot tell colours."""
    def start_tick(self, handler: Callable[[int], None], on_lost: Callable[[], None] | None = None) -> None:
        """From now on, calls `handler(now_ms)` every 4 ms, and `on_lost()` when that raises OSError."""
    def wait_tick(self, not_before_ms: int = 0) -> int:
        """Waits for the first new tick not before then; returns its time. Raises what the handler did."""
    def clock_ms(self) -> int:
        """The time now, on the tick's clock. A hub with no timer runs the tick here, if one is due."""
    def set_duties(self, left_pct: int, right_pct: int) -> None: ...
    def set_duty(self, attachment: str, duty_pct: int) -> None:
        """Positive makes its degrees rise, and 0 brakes. Raises OSError when it is not there."""
    def brake(self) -> None:
        """Brakes the wheels. Never raises."""
    def pack_heap(self, is_loading: bool) -> None:
        """For a hub that is short of heap: code is about to be loaded, or has been."""
    def rest(self) -> bool:
        """Lets the gyro learn its bias, which may need every motor to coast. True once it has."""
    def stop(self) -> None:
        """Brakes every motor, attachments too, and ends the tick."""
    def button(self) -> str | None:
        """The button that is down: "centre", "left", "right" or None."""
    def battery_mv(self) -> int: ...
    def beep(self) -> None:
        """Starts a short tone, if it has a speaker, and returns at once."""
    def light(self, colour: str) -> None:
        """One of the colours of `Rover.light`; "black" is off."""
    def show(self, lines: list[str], choice: int = 0, fault: bool = False) -> None:
        """For a hub with no room for text: `choice` is the place in a menu, from 1, and `fault` is red."""
    def keep_showing(self) -> None:
        """Where the display is wiped as the program ends, waits for a button. For after `stop`."""
    def show_progress(self, mode: str, mode_number: int, taken: list[int]) -> None: ...
    def show_gauges(self, lines: list[str], levels: list[int]) -> None:
        """Values that keep changing: the lines on a screen, or five bars of 0 to 5 where text is too slow."""
    def log_requested(self) -> bool:
        """True, once, when a computer has asked for the last run's log."""
    def write_log(self, pieces: Iterator[bytes]) -> Work:
        """Saves or sends a log, a piece at a time, with the motors off."""
