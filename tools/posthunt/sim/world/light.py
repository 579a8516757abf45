"""The posts' IR, as the seeker or the two receivers see it."""

import math
import random

from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.world.chassis import Chassis
from posthunt.sim.world.truth import Truth

_SLOT_MS = 50  # noise and bounces are drawn anew this often
_LOST_SPELL_MS = 100
_BEARING_STEP_DEG = 3
_SEEKER_MM_PER_UNIT = 20
_BOUNCE_DETOUR = 1.5
_SURE_SHARE = 0.4  # a sensor may stick out, and swing further than the body does

Sighting = tuple[float, float]  # distance_mm and bearing_rad


class Light:
    def __init__(self, robot: RobotSpec, truth: Truth, level: Level, taken: list[int], rng: random.Random):
        sensors = robot.sensors
        self._truth = truth.light
        self._lamps = {
            post.number: (thing, math.radians(post.facing_deg))
            for thing in truth.things
            if (post := thing.post) and post.lit
        }
        self._shades = [thing for thing in truth.things if thing.kind not in ("wall", "leg")]  # lie outside
        self._taken = taken
        self._level = level
        self._rng = rng
        self._beam_rad = math.radians(truth.light.beam_deg)
        self._view_rad = math.radians(sensors.ir_view_deg)
        self._most_steps = round(sensors.ir_view_deg / _BEARING_STEP_DEG)
        self._range_mm = sensors.ir_range_mm
        self._mounts = ((sensors.ir_ahead_mm, 0, sensors.ir_facing_deg), (0, sensors.side_ir_right_mm, 90))
        self._hidden_until_mm = [
            dict.fromkeys(self._lamps, 0.0) for _ in self._mounts
        ]  # of the body's travel
        self._slot = self._spell = -1
        self._lost = False
        self._noise: dict[int, tuple[float, float]] = {}  # of each channel's bearing and distance
        self._bounces: dict[tuple[int, int], float] = {}  # the bearing, for a receiver and a post

    def beacon(self, chassis: Chassis, channel: int, now_ms: int) -> tuple[int, int] | tuple[None, None]:
        if now_ms // _SLOT_MS != self._slot:
            self._begin_slot(now_ms)
        if self._lost or channel not in self._lamps:
            return None, None
        sighting = self._sight(chassis, channel, 0)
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
        travel_mm, bounces = chassis.travel_mm, self._bounces
        for number, until_mm in self._hidden_until_mm[receiver].items():
            if travel_mm >= until_mm or (bounces and (receiver, number) in bounces):
                hz, phase = self._truth.blinks[number]
                if (now_ms / 1000 * hz + phase) % 1 < 0.5 and self._sight(chassis, number, receiver):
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

    def _sight(self, chassis: Chassis, number: int, receiver: int) -> Sighting | None:
        """A lit post, seen directly or else by a bounce."""
        bounce_rad = self._bounces.get((receiver, number))
        hidden_until_mm = self._hidden_until_mm[receiver]
        if number in self._taken or (chassis.travel_mm < hidden_until_mm[number] and bounce_rad is None):
            return None
        x_mm, y_mm, facing_rad = chassis.where_is(self._mounts[receiver])
        lamp, lamp_rad = self._lamps[number]
        to_x, to_y = lamp.x_mm - x_mm, lamp.y_mm - y_mm
        distance_mm, toward_rad = math.hypot(to_x, to_y), math.atan2(to_y, to_x)
        bearing_rad = math.remainder(toward_rad - facing_rad, math.tau)
        off_beam_rad = abs(math.remainder(toward_rad + math.pi - lamp_rad, math.tau)) - self._beam_rad
        # The least that the sensor must move before this post can be in sight.
        short_mm = max(
            distance_mm - self._range_mm,
            distance_mm * min(off_beam_rad, 1),
            min(distance_mm, chassis.swing_mm) * min(abs(bearing_rad) - self._view_rad, 1),
        )
        hidden_until_mm[number] = chassis.travel_mm + short_mm * _SURE_SHARE
        if short_mm <= 0 and not any(
            thing is not lamp and thing.shades(x_mm, y_mm, to_x, to_y) for thing in self._shades
        ):
            return distance_mm, bearing_rad
        if bounce_rad is not None and distance_mm <= self._range_mm:
            return _BOUNCE_DETOUR * distance_mm, bounce_rad
        return None
