"""The posts' IR, as the seeker or the two receivers see it."""

import math
import random

from posthunt.settings import RobotSpec
from posthunt.sim.chassis import Chassis
from posthunt.sim.levels import Level
from posthunt.sim.truth import Truth

_SLOT_MS = 50  # noise and bounces are drawn anew this often
_LOST_SPELL_MS = 100
_BEARING_STEP_DEG = 3
_SEEKER_MM_PER_UNIT = 20
_BOUNCE_DETOUR = 1.5

Sighting = tuple[float, float]  # distance_mm and bearing_rad


class Light:
    def __init__(self, robot: RobotSpec, truth: Truth, level: Level, taken: list[int], rng: random.Random):
        sensors = robot.sensors
        self._truth = truth.light
        self._lamps = {
            post.number: (thing, math.cos(facing_rad := math.radians(post.facing_deg)), math.sin(facing_rad))
            for thing in truth.things
            if (post := thing.post) and post.lit
        }
        self._shades = [
            thing for thing in truth.things if thing.kind in ("post", "box")
        ]  # the rest are outside
        self._taken = taken
        self._level = level
        self._rng = rng
        self._beam_cos = math.cos(math.radians(truth.light.beam_deg))
        self._view_rad = math.radians(sensors.ir_view_deg)
        self._most_steps = round(sensors.ir_view_deg / _BEARING_STEP_DEG)
        self._range_mm = sensors.ir_range_mm
        self._mounts = ((sensors.ir_ahead_mm, 0, sensors.ir_facing_deg), (0, sensors.side_ir_right_mm, 90))
        self._slot = self._spell = -1
        self._lost = False
        self._noise: dict[int, tuple[float, float]] = {}  # of each channel's bearing and distance
        self._bounces: dict[tuple[int, int], float] = {}  # the bearing, for a receiver and a post

    def beacon(self, chassis: Chassis, channel: int, now_ms: int) -> tuple[int, int] | tuple[None, None]:
        if now_ms // _SLOT_MS != self._slot:
            self._begin_slot(now_ms)
        if self._lost or channel not in self._lamps or channel in self._taken:
            return None, None
        sighting = self._sight(channel, 0, chassis.where_is(self._mounts[0]))
        if sighting is None:
            return None, None
        truth, level, gauss = self._truth, self._level, self._rng.gauss
        if channel not in self._noise:
            self._noise[channel] = (
                gauss(0, level.ir_bearing_noise_deg),
                gauss(1, level.seeker_distance_noise_pct / 100),
            )
        (distance_mm, bearing_rad), (noise_deg, noise_scale) = sighting, self._noise[channel]
        steps = round((math.degrees(bearing_rad) * truth.bearing_scale + noise_deg) / _BEARING_STEP_DEG)
        read_mm = 1000 * (distance_mm / 1000) ** truth.distance_power * truth.distance_scale * noise_scale
        return (
            max(0, min(100, round(read_mm / _SEEKER_MM_PER_UNIT))),
            _BEARING_STEP_DEG * max(-self._most_steps, min(self._most_steps, steps)),
        )

    def shines_on(self, chassis: Chassis, receiver: int, now_ms: int) -> bool:
        if now_ms // _SLOT_MS != self._slot:
            self._begin_slot(now_ms)
        if self._lost:
            return False
        place, blinks = None, self._truth.blinks
        for number in self._lamps:
            hz, phase = blinks[number]
            if (now_ms / 1000 * hz + phase) % 1 < 0.5 and number not in self._taken:
                place = place or chassis.where_is(self._mounts[receiver])
                if self._sight(number, receiver, place):
                    return True
        return False

    def _begin_slot(self, now_ms: int) -> None:
        rng = self._rng
        self._slot, self._noise = now_ms // _SLOT_MS, {}
        if now_ms // _LOST_SPELL_MS != self._spell:
            self._spell = now_ms // _LOST_SPELL_MS
            self._lost = 100 * rng.random() < self._level.ir_lost_pct
        if self._truth.bounced_pct:
            self._bounces = {
                (receiver, number): rng.uniform(-self._view_rad, self._view_rad)
                for receiver in range(len(self._mounts))
                for number in self._lamps
                if 100 * rng.random() < self._truth.bounced_pct
            }

    def _sight(self, number: int, receiver: int, place: tuple[float, float, float]) -> Sighting | None:
        """A lit post, seen directly or else by a bounce."""
        x_mm, y_mm, facing_rad = place
        lamp, facing_x, facing_y = self._lamps[number]
        to_x, to_y = lamp.x_mm - x_mm, lamp.y_mm - y_mm
        distance_mm = math.hypot(to_x, to_y)
        if distance_mm > self._range_mm:
            return None
        if -to_x * facing_x - to_y * facing_y >= self._beam_cos * distance_mm:
            bearing_rad = math.remainder(math.atan2(to_y, to_x) - facing_rad, math.tau)
            if abs(bearing_rad) <= self._view_rad and not any(
                thing is not lamp and thing.shades(x_mm, y_mm, to_x, to_y) for thing in self._shades
            ):
                return distance_mm, bearing_rad
        if self._bounces and (receiver, number) in self._bounces:
            return _BOUNCE_DETOUR * distance_mm, self._bounces[receiver, number]
        return None
