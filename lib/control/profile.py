"""The one speed profile: as fast as is allowed, until it is time to brake at a steady rate."""

from lib.compat import sqrt


def speed_for(room: float, speed: float, braking: float, frame_ms: int, end_speed: float = 0) -> float:
    """The fastest that a frame can end, which begins at `speed`, so as to be at `end_speed` after `room`.

    Lengths are all in mm, or all in degrees. Past the goal, it is the speed that leads back.
    """
    room -= speed * frame_ms / 2000  # the speed changes evenly through the frame
    step = braking * frame_ms / 1000
    speed = sqrt(step * step / 4 + end_speed * end_speed + 2 * braking * abs(room)) - step / 2
    if speed < step:
        speed = (
            1000 * abs(room) / frame_ms
        )  # the last of it takes a whole frame to lose, however little it is
    return max(speed, end_speed) if room > 0 else end_speed or -speed
