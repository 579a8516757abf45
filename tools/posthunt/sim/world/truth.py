"""What is really so in one run: the robot file, bent by errors drawn from the level."""

import math
import random
from dataclasses import dataclass

from posthunt.inputs.arena import Arena
from posthunt.inputs.arena_tables import Line
from posthunt.inputs.levels import Level, ends
from posthunt.inputs.settings import RobotSpec
from posthunt.inputs.things import Bounds, Thing, walls_round, widened

SONARS = ("front_sonar", "left_sonar")
_LEVELS_NOMINAL_V = 8  # a level gives voltages for such a battery; another kind is drawn in proportion
_LEG_ACROSS_MM = 150
_SCRAP_ACROSS_MM = 40


@dataclass(frozen=True)
class WheelTruth:
    diameter_mm: float
    speed_deg_s: float  # at full duty, with this run's battery
    slack_share: float  # where in its backlash it starts, from -1 to 1
    tick_share: float  # and how far into an encoder count


@dataclass(frozen=True)
class DriveTruth:
    battery_v: float
    motor_share: float  # of any motor's nominal speed, that this battery and these motors give
    left: WheelTruth
    right: WheelTruth
    tread_mm: float  # in a spin
    arc_tread_mm: float  # on a wide arc
    lag_ms: float
    friction_duty_pct: float
    grip_duty_pct: float
    coasts: bool
    sliding_share: float  # of a tyre's grip, that it keeps while it slips
    sag_share: float  # of the voltage, that is lost with both motors at full duty
    ramp_slip_pct: float  # for each m/s²


@dataclass(frozen=True)
class SonarTruth:
    half_angle_deg: float
    reach_mm: float  # of a post on its axis
    refresh_ms: int
    steady: bool
    crosstalk_pct: float
    holds_echoes: bool
    floor_echoes_pct: float
    deaf_ms: int  # after a ping that has no echo, where the hub itself pings


@dataclass(frozen=True)
class LightTruth:
    beam_deg: float
    bearing_scale: float
    distance_scale: float
    distance_power: float
    bounced_pct: float
    blinks: dict[int, tuple[float, float]]  # each number's rate in Hz, and its phase from 0 to 1


@dataclass(frozen=True)
class GyroTruth:
    clockwise_scale: float
    anticlockwise_scale: float
    bias_deg_s: float  # which can be learnt at rest
    drift_deg_s: float  # which is left after that


@dataclass(frozen=True)
class Truth:
    starts: tuple[tuple[float, float, float], ...]  # x_mm, y_mm and heading_deg, for each launch
    drive: DriveTruth
    sonars: dict[str, SonarTruth]
    light: LightTruth
    gyro: GyroTruth
    floor_pct: float
    line_pct: float
    lighting: tuple[float, ...]  # what red, green and blue are multiplied by
    bounds: Bounds
    things: tuple[Thing, ...]  # of which the objects move as the run goes on
    marks: tuple[Line, ...]

    @property
    def start(self) -> tuple[float, float, float]:
        return self.starts[0]


class Dice:
    """Each name has a stream of its own, so that a change to one setting leaves the others' draws alone."""

    def __init__(self, level: Level, seed: int):
        self.level = level
        self._seed = seed

    def stream(self, name: str) -> random.Random:
        return random.Random(f"{name} {self._seed}")

    def draw(self, span_name: str, at_most: float = math.inf) -> float:
        low, high = (min(end, at_most) for end in ends(getattr(self.level, span_name)))
        return low if low == high else self.stream(span_name).uniform(low, high)

    def happens(self, chance_name: str) -> bool:
        return bool(100 * self.stream(chance_name).random() < getattr(self.level, chance_name))


def draw_truth(robot: RobotSpec, arena: Arena, level: Level, seed: int) -> Truth:
    dice = Dice(level, seed)
    rng = dice.stream("chassis")
    drive = _drive(robot, dice, rng)
    starts = tuple(
        (
            mark.x_mm + _either_way(rng, level.start_error_mm),
            mark.y_mm + _either_way(rng, level.start_error_mm),
            mark.heading_deg + _either_way(rng, level.start_error_deg),
        )
        for mark in arena.marks()
    )
    floor_pct, line_pct = _floor_and_line_pct(robot, arena, level)
    bounds = arena.bounds_mm(robot.contest)
    hall = [] if arena.edge == "wall" else _hall(bounds, dice)  # a table's own walls hide it
    return Truth(
        starts=starts,
        drive=drive,
        sonars={part: _sonar(part, robot, arena, dice) for part in SONARS},
        light=_light(robot, dice),
        gyro=_gyro(dice),
        floor_pct=floor_pct,
        line_pct=line_pct,
        lighting=_lighting(dice),
        bounds=bounds,
        things=(*arena.things(robot.contest).values(), *hall),
        marks=(*arena.line, *(_scraps(bounds, line_pct, dice) if arena.post else ())),
    )


def _either_way(rng: random.Random, error: float) -> float:
    return rng.uniform(-error, error)


def _scale(rng: random.Random, error_pct: float) -> float:
    return 1 + _either_way(rng, error_pct) / 100


def _drive(robot: RobotSpec, dice: Dice, rng: random.Random) -> DriveTruth:
    level, told = dice.level, robot.drive
    charge = rng.uniform(level.lowest_battery_v, level.highest_battery_v) / _LEVELS_NOMINAL_V
    motor_share = charge * dice.draw("motor_speed_pct") / 100
    left, right = (
        WheelTruth(
            diameter_mm=diameter_mm * _scale(rng, level.wheel_error_pct),
            speed_deg_s=told.wheel_speed_deg_s * motor_share * _scale(rng, level.motor_gain_error_pct),
            slack_share=_either_way(rng, 1),
            tick_share=rng.random(),
        )
        for diameter_mm in (told.left_wheel_mm, told.right_wheel_mm)
    )
    tread_mm = told.tread_mm * _scale(rng, level.tread_error_pct)
    friction_pct, margin_pct = dice.draw("friction_duty_pct"), dice.draw("grip_margin_pct")
    return DriveTruth(
        battery_v=charge * told.nominal_mv / 1000,
        motor_share=motor_share,
        left=left,
        right=right,
        tread_mm=tread_mm,
        arc_tread_mm=tread_mm * (1 + dice.draw("arc_tread_pct") / 100),
        lag_ms=told.motor_lag_ms * dice.draw("motor_lag_pct") / 100,
        friction_duty_pct=friction_pct,
        grip_duty_pct=friction_pct + margin_pct if margin_pct else dice.draw("grip_duty_pct"),
        coasts=level.motors_coast,
        sliding_share=dice.draw("sliding_grip_pct") / 100,
        sag_share=dice.draw("battery_sag_pct") / 100,
        ramp_slip_pct=dice.draw("ramp_slip_pct"),
    )


def _sonar(part: str, robot: RobotSpec, arena: Arena, dice: Dice) -> SonarTruth:
    level = dice.level
    return SonarTruth(
        half_angle_deg=dice.stream(part).uniform(level.narrowest_sonar_deg, level.widest_sonar_deg),
        reach_mm=dice.draw("echo_reach_mm", at_most=robot.sensors.sonar_range_mm),
        refresh_ms=round(dice.draw("sonar_refresh_ms")),
        steady=dice.happens("steady_sonar_runs_pct"),
        crosstalk_pct=dice.draw("crosstalk_pct"),
        holds_echoes=robot.profile.sonar_holds_echoes and dice.happens("held_echo_runs_pct"),
        floor_echoes_pct=dice.draw("floor_echoes_pct") if arena.post and part == "front_sonar" else 0,
        deaf_ms=dice.stream("deaf_sonar_ms").choice(level.deaf_sonar_ms),
    )


def _light(robot: RobotSpec, dice: Dice) -> LightTruth:
    level, rng = dice.level, dice.stream("light")
    return LightTruth(
        beam_deg=dice.draw("ir_beam_deg") or robot.contest.beam_deg,
        bearing_scale=dice.draw("seeker_bearing_pct") / 100,
        distance_scale=_scale(rng, level.ir_distance_error_pct),
        distance_power=dice.draw("seeker_distance_power"),
        bounced_pct=dice.draw("bounced_ir_pct"),
        blinks={
            number: (hz * _scale(rng, level.blink_error_pct), rng.random())
            for number, hz in enumerate(robot.contest.blink_hz, 1)
        },
    )


def _lighting(dice: Dice) -> tuple[float, ...]:
    rng, error_pct = dice.stream("lighting"), dice.level.lighting_error_pct
    brightness = _scale(rng, error_pct)
    return tuple(brightness * _scale(rng, error_pct / 2) for _ in "rgb")


def _gyro(dice: Dice) -> GyroTruth:
    level, rng = dice.level, dice.stream("gyro")
    scale = _scale(rng, level.gyro_scale_error_pct)
    difference = _either_way(rng, level.gyro_direction_error_pct) / 100
    return GyroTruth(
        clockwise_scale=scale + difference / 2,
        anticlockwise_scale=scale - difference / 2,
        bias_deg_s=_either_way(rng, level.gyro_bias_deg_s),
        drift_deg_s=_either_way(rng, level.gyro_drift_deg_s),
    )


def _floor_and_line_pct(robot: RobotSpec, arena: Arena, level: Level) -> tuple[float, float]:
    """The bare floor's reflection, and that of the line inside its edge."""
    dark_pct, light_pct = sorted((level.floor_pct, level.line_pct))
    if arena.floor and (own_pct := arena.floor.reflection_pct) is not None:
        return own_pct, max(dark_pct, light_pct, key=lambda pct: abs(pct - own_pct))
    if robot.contest.dark_line:
        return light_pct, dark_pct
    return level.floor_pct, level.line_pct


def _scraps(bounds: Bounds, reflection_pct: float, dice: Dice) -> list[Line]:
    """Each is a line too short to have more than its round ends."""
    least_x, most_x, least_y, most_y = bounds
    rng = dice.stream("tape_scraps")
    count = rng.randint(*map(round, ends(dice.level.tape_scraps)))
    places = [(rng.uniform(least_x, most_x), rng.uniform(least_y, most_y)) for _ in range(count)]
    return [
        Line(points_mm=[(x, y), (x + 0.01, y)], width_mm=_SCRAP_ACROSS_MM, reflection_pct=reflection_pct)
        for x, y in places
    ]


def _hall(bounds: Bounds, dice: Dice) -> list[Thing]:
    """The wall and the onlookers' legs outside the arena."""
    things = walls_round(widened(bounds, dice.draw("wall_gap_mm"))) if dice.happens("wall_runs_pct") else []
    rng = dice.stream("legs")
    for _ in range(rng.randint(*map(round, ends(dice.level.legs)))):
        least_x, most_x, least_y, most_y = widened(bounds, rng.uniform(*ends(dice.level.leg_gap_mm)))
        x_mm, y_mm = rng.uniform(least_x, most_x), rng.uniform(least_y, most_y)
        sides = [(x_mm, least_y), (x_mm, most_y), (least_x, y_mm), (most_x, y_mm)]
        (place,) = rng.choices(sides, weights=2 * [most_x - least_x] + 2 * [most_y - least_y])
        things.append(Thing("leg", "a leg", *place, radius_mm=_LEG_ACROSS_MM / 2))
    return things
