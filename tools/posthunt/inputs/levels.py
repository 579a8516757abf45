"""How imperfect the world is. A run draws its own errors within these limits; the firmware is told none."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from pydantic_core import core_schema

from posthunt.errors import BadInput
from posthunt.inputs.settings import setting
from posthunt.inputs.toml_file import Table, base_of, read_toml, validate

Span = float | tuple[float, float]  # one value for every run, or the two ends that each run draws between


@dataclass(frozen=True)
class Within:
    """The bounds of a Span. They are named as pydantic names a number's, so the docs list both alike."""

    ge: float
    le: float

    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self._check)

    def _check(self, span: Any) -> Span:
        is_pair = isinstance(span, list | tuple) and len(span) == 2
        low, high = span if is_pair else (span, span)
        if not all(type(end) in (int, float) and self.ge <= end <= self.le for end in (low, high)):
            raise ValueError(f"should be a number from {self.ge:g} to {self.le:g}, or [low, high]")
        if low > high:
            raise ValueError(f"the lower end comes first: [{high:g}, {low:g}]")
        return (low, high) if is_pair else span


def ends(span: Span) -> tuple[float, float]:
    return span if isinstance(span, tuple) else (span, span)


def _span(default: Span, meaning: str) -> Any:
    return Field(default, description=f"{meaning} ↔")


class Level(Table):
    """The defaults are `ideal`. An `_error` is uniform either way; a `_noise` is a standard deviation."""

    extends: str = "ideal"
    wheel_error_pct: float = setting(0, 0, 50, "Each wheel's true diameter, against the robot file's")
    tread_error_pct: float = setting(0, 0, 50, "The true tread, against the robot file's")
    slip_noise_mm: float = setting(0, 0, 50, "Each wheel's slip after one metre; it grows with the root")
    backlash_deg: float = setting(0, 0, 50, "Total play between a motor's encoder and its wheel")
    motor_gain_error_pct: float = setting(0, 0, 50, "Each motor's speed at a given duty")
    lowest_battery_v: float = setting(8, 4, 10, "The battery is drawn from this ...")
    highest_battery_v: float = setting(8, 4, 10, "... to this")
    start_error_mm: float = setting(0, 0, 50, "How far off its mark the robot starts, in x and in y")
    start_error_deg: float = setting(0, 0, 50, "How far off its heading it starts")
    sonar_noise_mm: float = setting(0, 0, 100, "On each echo")
    echoes_lost_pct: float = setting(0, 0, 100, "Readings that miss a post in the beam")
    false_echoes_pct: float = setting(0, 0, 100, "Readings that are uniform over the sonar's range")
    narrowest_sonar_deg: float = setting(15, 1, 60, "Each sonar's half-angle is drawn from this ...")
    widest_sonar_deg: float = setting(15, 1, 60, "... to this")
    ir_bearing_noise_deg: float = setting(0, 0, 50, "On the seeker's bearing, drawn every 50 ms")
    ir_lost_pct: float = setting(0, 0, 100, "Spells of 100 ms in which no IR is seen")
    blink_error_pct: float = setting(0, 0, 50, "Each post's blink rate")
    ir_distance_error_pct: float = setting(0, 0, 50, "The scale of the seeker's distance")
    floor_noise_pct: float = setting(0, 0, 50, "On the floor sensor's reading, in points")
    lighting_error_pct: float = setting(0, 0, 50, "The brightness of a colour; its tint, by half as much")
    late_calls_pct: float = setting(0, 0, 100, "Waits and timer calls that come 1 to 12 ms late")
    motors_coast: bool = Field(
        default=False, description="Whether a motor that is let go rolls further than a braked one"
    )
    work_takes_time: bool = Field(default=False, description="Whether the firmware's work uses up time")
    hub_speed_pct: float = setting(100, 10, 1000, "The hub's speed at that work, against a real one's")
    posts_within_mm: float = setting(1900, 1000, 10_000, "Of the centre, in random arenas")
    floor_pct: float = setting(10, 0, 100, "The floor's reflection")
    line_pct: float = setting(
        80, 0, 100, "The line's reflection. With `dark_line`, it is the darker of the two"
    )
    floor_spot_mm: float = setting(12, 1, 50, "The diameter of the spot that a floor sensor sees")

    gyro_scale_error_pct: float = setting(0, 0, 50, "The angle that the gyro reports, against the true one")
    gyro_direction_error_pct: float = setting(0, 0, 50, "Its scale clockwise, less its scale anticlockwise")
    gyro_drift_deg_s: float = setting(0, 0, 10, "The most that it drifts once its bias is learnt at rest")
    gyro_bias_deg_s: float = setting(0, 0, 10, "The most that it drifts without that")
    gyro_noise_deg_s: float = setting(0, 0, 10, "On each reading of its rate")

    motor_speed_pct: Annotated[Span, Within(10, 500)] = _span(100, "Both motors' speed, against the file's")
    motor_lag_pct: Annotated[Span, Within(10, 1000)] = _span(100, "Their lag, against the robot file's")
    friction_duty_pct: Annotated[Span, Within(0, 100)] = _span(8, "What friction takes, at every speed")
    grip_duty_pct: Annotated[Span, Within(0, 100)] = _span(50, "Above this a blocked wheel slips")
    grip_margin_pct: Annotated[Span, Within(0, 100)] = _span(
        0, "Unless 0, it slips this many points above `friction_duty_pct` instead"
    )
    sliding_grip_pct: Annotated[Span, Within(0, 100)] = _span(
        (70, 100), "Of a tyre's grip, how much still loads its motor while it slips"
    )
    battery_sag_pct: Annotated[Span, Within(0, 50)] = _span(0, "Voltage lost with both wheels at full duty")
    ramp_slip_pct: Annotated[Span, Within(0, 10)] = _span(
        0, "Travel lost for each m/s² while a wheel speeds up, and gained while it slows"
    )
    arc_tread_pct: Annotated[Span, Within(0, 50)] = _span(
        0, "How much wider the tread is on a wide arc than in a spin"
    )
    echo_reach_mm: Annotated[Span, Within(100, 10_000)] = _span(
        10_000, "How far a post echoes on a sonar's axis; never past the sonar's range"
    )
    echo_edge_loss_pct: float = setting(0, 0, 100, "The share of that reach that is lost at the beam's edge")
    sonar_refresh_ms: Annotated[Span, Within(10, 500)] = _span(50, "Between readings, and the age of each")
    steady_sonar_runs_pct: float = setting(
        0, 0, 100, "Runs in which the sonars' noise wanders over 2 s, in 4 mm steps, so true readings repeat"
    )
    crosstalk_pct: Annotated[Span, Within(0, 100)] = _span(
        0, "Readings that are the nearer of both sonars' echoes, ±150 mm"
    )
    held_echo_runs_pct: float = setting(0, 0, 100, "Runs in which an EV3 sonar repeats a lost echo for 3 s")
    wall_runs_pct: float = setting(0, 0, 100, "Runs with a wall all round the arena")
    wall_gap_mm: Annotated[Span, Within(50, 10_000)] = _span(1000, "From the arena's edge to that wall")
    legs: Annotated[Span, Within(0, 50)] = _span(
        0, "How many onlookers' legs there are; they echo like posts"
    )
    leg_gap_mm: Annotated[Span, Within(100, 10_000)] = _span(
        600, "From the arena's edge to each leg's middle"
    )
    ir_beam_deg: Annotated[Span, Within(0, 180)] = _span(
        0, "A post sends IR this far each side of its facing; 0 for the robot file's `beam_deg`"
    )
    seeker_bearing_pct: Annotated[Span, Within(10, 300)] = _span(100, "Its bearing, against the true one")
    seeker_distance_power: Annotated[Span, Within(0.1, 3)] = _span(
        1, "Its distance in metres is the true one to this power"
    )
    seeker_distance_noise_pct: float = setting(0, 0, 100, "On that distance, drawn every 50 ms")
    bounced_ir_pct: Annotated[Span, Within(0, 100)] = _span(
        0, "Spells of 50 ms in which a hidden post in range is seen, anywhere, at 1.5 times its distance"
    )
    tape_scraps: Annotated[Span, Within(0, 100)] = _span(
        0, "How many lie on a floor with posts, each 40 mm across and as bright as the line"
    )
    floor_echoes_pct: Annotated[Span, Within(0, 100)] = _span(
        0, "Readings in which the front sonar hears a seam in such a floor, 500 to 700 mm ahead"
    )
    deaf_sonar_ms: list[Annotated[int, Field(ge=15, le=500)]] = Field(
        default=[38],
        min_length=1,
        description="With no echo, the XRP's sonar ignores pings for one of these times",
    )

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for low, high in (
            ("lowest_battery_v", "highest_battery_v"),
            ("narrowest_sonar_deg", "widest_sonar_deg"),
        ):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} must not exceed {high}, which is {getattr(self, high):g}")
        return self

    def changed(self, **values: Any) -> "Level":
        return Level.model_validate(self.model_dump() | values)


_STANDARD_AND_HARD: dict[str, tuple[Any, Any]] = {
    "extends": ("standard", "hard"),
    "wheel_error_pct": (0.05, 0.3),
    "tread_error_pct": (0.2, 1.5),
    "slip_noise_mm": (1, 3),
    "backlash_deg": (4, 8),
    "motor_gain_error_pct": (5, 10),
    "lowest_battery_v": (7.2, 6.5),
    "highest_battery_v": (8.2, 8.2),
    "start_error_mm": (5, 15),
    "start_error_deg": (1, 3),
    "sonar_noise_mm": (10, 20),
    "echoes_lost_pct": (3, 10),
    "false_echoes_pct": (0.5, 3),
    "narrowest_sonar_deg": (12, 10),
    "widest_sonar_deg": (18, 25),
    "ir_bearing_noise_deg": (4, 8),
    "ir_lost_pct": (3, 10),
    "blink_error_pct": (2, 4),
    "ir_distance_error_pct": (20, 40),
    "floor_noise_pct": (3, 8),
    "lighting_error_pct": (10, 20),
    "late_calls_pct": (1, 5),
    "gyro_scale_error_pct": (0.2, 1),
    "gyro_direction_error_pct": (0.05, 0.15),
    "gyro_drift_deg_s": (0.01, 0.03),
    "gyro_bias_deg_s": (0.3, 1),
    "gyro_noise_deg_s": (0.05, 0.05),
    "motors_coast": (True, True),
    "work_takes_time": (True, True),
    "posts_within_mm": (1900, 10_000),
}

# What a real hall adds to `standard`. Each row can be laid over a level by itself.
GYM_ROWS: dict[str, dict[str, Span | list[int]]] = {
    "Motor speed": {"motor_speed_pct": (70, 100)},
    "Motor lag": {"motor_lag_pct": (70, 150)},
    "Friction": {"friction_duty_pct": (8, 18)},
    "Grip": {"grip_margin_pct": (12, 40)},
    "Battery sag": {"battery_sag_pct": (5, 15)},
    "Slip in ramps": {"ramp_slip_pct": (0, 2)},
    "Tread on arcs": {"arc_tread_pct": (0, 3)},
    "Sonar beam": {"narrowest_sonar_deg": 12, "widest_sonar_deg": 35},
    "Echo reach": {"echo_reach_mm": (1400, 10_000), "echo_edge_loss_pct": 60},
    "Sonar refresh": {"sonar_refresh_ms": (30, 100)},
    "Steady sonar": {"steady_sonar_runs_pct": 50},
    "Crosstalk": {"crosstalk_pct": (0, 10)},
    "Held echo": {"held_echo_runs_pct": 25},
    "Wall": {"wall_runs_pct": 50, "wall_gap_mm": (400, 1500)},
    "Legs": {"legs": (0, 8), "leg_gap_mm": (300, 900)},
    "IR beam": {"ir_beam_deg": (30, 55)},
    "Seeker bearing": {"seeker_bearing_pct": (70, 120)},
    "Seeker distance": {"seeker_distance_power": (0.7, 1.1), "seeker_distance_noise_pct": 15},
    "Bounced IR": {"bounced_ir_pct": (0, 5)},
    "Scraps of tape": {"tape_scraps": (0, 12)},
    "Floor echoes": {"floor_echoes_pct": (0, 10)},
    "Deaf sonar": {"deaf_sonar_ms": [38, 70, 150]},
}

LEVELS = {
    "ideal": Level(),
    "standard": Level(**{name: pair[0] for name, pair in _STANDARD_AND_HARD.items()}),
    "hard": Level(**{name: pair[1] for name, pair in _STANDARD_AND_HARD.items()}),
}
LEVELS["gym"] = LEVELS["standard"].changed(
    extends="gym", **{name: value for row in GYM_ROWS.values() for name, value in row.items()}
)


def load_level(name_or_path: str) -> Level:
    """A built-in level by name, or a file that `extends` one and changes what differs."""
    if name_or_path.lower() in LEVELS:
        return LEVELS[name_or_path.lower()]
    path = Path(name_or_path)
    if not path.exists():
        raise BadInput(f"{path}: no such level file; the built-in levels are {', '.join(LEVELS)}")
    data = read_toml(path)
    base = base_of(data, LEVELS, path)
    if "grip_duty_pct" in data:
        data.setdefault("grip_margin_pct", 0)  # or the margin that it inherits would overrule the file
    return validate(Level, LEVELS[base].model_dump() | data | {"extends": base}, path)
