"""Both kinds of IR sensor, behind one face: a list of eyes, each with what it sees now.

A sighting is (number, bearing_deg, distance_mm). The bearing is clockwise from the robot's heading. The
number is 0 while it is not yet read, and the distance 0 where the sensor gives none. Light that has bounced
off a wall comes for a moment and from anywhere, so a sighting is light that has lasted; a glimpse is any.
"""

from micropython import const

from lib.geometry import clamp
from lib.senses.blink import BlinkMeter

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from typing import Any

    from lib.device import Device
    from lib.hints import Mount, Settings
    from lib.position.pose import Pose

LOOK_MS = const(50)  # at least, between two looks
_SEEKER_MM_PER_UNIT = const(20)
_SEEKER_SPREAD_DEG = const(24)  # three times its noise on a bad day
_LASTING_LOOKS = const(3)  # a meter stays lit for a while after a flash, so two looks prove nothing
_FIRST_LESSONS = const(4)  # the scale of 1 counts as this many sightings
_MOST_LESSONS = const(40)
_TELLING_RAD2 = 0.2  # 25°, squared


class Eye:
    def __init__(self, mount: "Mount", spread_deg: int):
        self.mount = mount  # mm ahead of the axle, mm to its right, and degrees clockwise
        _, _, self.facing_deg = mount
        self.spread_deg = spread_deg  # how far a sighting's bearing can be from the post's
        self.glimpses: "list[tuple[int, int, int]]" = []
        self.sightings = self.glimpses
        self.lit_looks = 0  # running, of a receiver
        self._scale = 1.0  # a seeker's bearings are only roughly degrees
        self._lessons = _FIRST_LESSONS

    def doubt_deg(self, bearing_deg: float) -> float:
        """`spread_deg`, and more while the scale is not yet learnt."""
        return self.spread_deg + abs(bearing_deg - self.facing_deg) / self._lessons

    def learn_bearing(self, seen_rad: float, true_rad: float) -> None:
        """Both from the sensor's axis. Near that, they say little of the scale."""
        if seen_rad * true_rad > _TELLING_RAD2:
            self._lessons = min(self._lessons + 1, _MOST_LESSONS)
            self._scale = clamp(self._scale * (1 + (true_rad / seen_rad - 1) / self._lessons), 0.7, 1.6)

    def see_blinks(self, meter: BlinkMeter) -> None:
        if not meter.lit and not self.lit_looks:
            return
        number = meter.number()
        self.lit_looks = min(self.lit_looks + 1, _LASTING_LOOKS) if meter.lit else 0
        self.glimpses = [(number, self.facing_deg, 0)] if meter.lit else []
        self.sightings = self.glimpses if number or self.lit_looks == _LASTING_LOOKS else []

    def see_beacons(self, channels: "Any") -> None:
        before = self.glimpses
        self.glimpses = []
        self.sightings = []
        for number, (distance, bearing_deg) in enumerate(channels, 1):
            if distance is not None:
                seen_deg = self.facing_deg + round(bearing_deg * self._scale)
                glimpse = number, seen_deg, distance * _SEEKER_MM_PER_UNIT
                self.glimpses.append(glimpse)
                for last_number, last_deg, _ in before:
                    if last_number == number and abs(last_deg - seen_deg) <= _SEEKER_SPREAD_DEG:
                        self.sightings.append(glimpse)


class Infrared:
    def __init__(self, device: "Device", pose: "Pose", settings: "Settings", blinks: bool):
        self.device = device
        self._pose = pose
        front = (settings.ir_ahead_mm, 0, settings.ir_facing_deg)
        if blinks:
            right = (0, settings.side_ir_right_mm, 90)
            self.eyes = [Eye(front, settings.ir_view_deg), Eye(right, settings.ir_view_deg)]
            self.meters = [BlinkMeter(settings.blink_hz), BlinkMeter(settings.blink_hz)]
        else:
            self.eyes = [Eye(front, _SEEKER_SPREAD_DEG)]
            self.meters = []
        self.count = 0  # goes up with each look
        self.taken_from = pose.snapshot
        self._due_ms = 0

    def sample(self, light: int, now_ms: int) -> bool:
        """The tick's share, since a blink is too quick for a frame to time. True while either is lit."""
        front, right = self.meters
        if light & 1 or front.lit:
            front.sample(light & 1, now_ms)
        if light & 2 or right.lit:
            right.sample(light & 2, now_ms)
        return front.lit or right.lit

    def poll(self, now_ms: int) -> None:
        if now_ms < self._due_ms:
            return
        self._due_ms = now_ms + LOOK_MS
        self.taken_from = self._pose.snapshot
        self.count += 1
        if self.meters:
            self.eyes[0].see_blinks(self.meters[0])
            self.eyes[1].see_blinks(self.meters[1])
        else:
            self.eyes[0].see_beacons(self.device.read())

    def toward(self, bearing_deg: float) -> "list[int]":
        """The numbers now seen from about that bearing. Empty when it is dark there."""
        return [
            number
            for eye in self.eyes
            for number, seen_deg, _ in eye.sightings
            if abs(seen_deg - bearing_deg) <= eye.spread_deg
        ]
