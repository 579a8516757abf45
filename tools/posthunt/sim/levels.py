"""How imperfect the world is. A run draws its own errors within these limits; the firmware is told none."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from posthunt.errors import BadInput
from posthunt.settings import setting
from posthunt.toml_file import Table, base_of, read_toml, validate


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
    late_calls_pct: float = setting(0, 0, 100, "Waits and timer calls that come 1 to 12 ms late")
    work_takes_time: bool = Field(default=False, description="Whether the firmware's work uses up time")
    hub_speed_pct: float = setting(100, 10, 1000, "The hub's speed at that work, against a real one's")
    posts_within_mm: float = setting(1900, 1000, 10_000, "Of the centre, in random arenas")
    friction_duty_pct: float = setting(8, 0, 100, "Below this a wheel does not move")
    grip_duty_pct: float = setting(50, 0, 100, "Above this a blocked wheel slips")
    floor_pct: float = setting(10, 0, 100, "The floor's reflection")
    line_pct: float = setting(80, 0, 100, "The white line's reflection")

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for low, high in (
            ("lowest_battery_v", "highest_battery_v"),
            ("narrowest_sonar_deg", "widest_sonar_deg"),
        ):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} must not exceed {high}, which is {getattr(self, high):g}")
        return self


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
    "late_calls_pct": (1, 5),
    "work_takes_time": (True, True),
    "posts_within_mm": (1900, 10_000),
}

LEVELS = {
    "ideal": Level(),
    "standard": Level(**{name: pair[0] for name, pair in _STANDARD_AND_HARD.items()}),
    "hard": Level(**{name: pair[1] for name, pair in _STANDARD_AND_HARD.items()}),
}


def load_level(name_or_path: str) -> Level:
    """A built-in level by name, or a file that `extends` one and changes what differs."""
    if name_or_path.lower() in LEVELS:
        return LEVELS[name_or_path.lower()]
    path = Path(name_or_path)
    if not path.exists():
        raise BadInput(f"{path}: no such level file; the built-in levels are {', '.join(LEVELS)}")
    data = read_toml(path)
    base = base_of(data, LEVELS, path)
    return validate(Level, LEVELS[base].model_dump() | data | {"extends": base}, path)
