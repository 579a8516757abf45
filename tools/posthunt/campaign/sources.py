"""The sources of error that `campaign --why` switches off, and what a team can do about each."""

from posthunt.inputs.levels import Level

Keys = tuple[str, ...]  # of a level, that make one source. The first is its name

_TAPE = "Measure it with `posthunt tape`."
_SQUARE = "Square on a wall or a line just before the move that must be exact."
_SPARE = "Leave more time and power to spare."
CURES = {
    "program": ("the program, which fails even with no errors at all", ""),
    "start_error_deg": ("set down askew", _SQUARE),
    "start_error_mm": ("set down off its mark", "Start it against a wall or a jig."),
    "wheel_error_pct": ("a wheel is not the size that the robot believes", _TAPE),
    "tread_error_pct": ("the tread is not the width that the robot believes", _TAPE),
    "arc_tread_pct": ("the tyres scrub on arcs", "Turn on the spot, or steer by a gyro."),
    "slip_noise_mm": ("the wheels slip as they roll", f"Clean the tyres. {_SQUARE}"),
    "ramp_slip_pct": ("the wheels slip as they speed up and brake", "Drive more slowly."),
    "backlash_deg": ("play in the motors' gears", "Steer by a gyro, or start by backing onto a wall."),
    "grip_duty_pct": (
        "the wheels spin when they push",
        "Push with less power, or add weight over the wheels.",
    ),
    "gyro_scale_error_pct": ("the gyro's scale is off", _TAPE),
    "gyro_direction_error_pct": ("the gyro counts one way more than the other", _SQUARE),
    "gyro_drift_deg_s": ("the gyro drifts", _SQUARE),
    "gyro_bias_deg_s": (
        "the gyro had not settled",
        "Let the robot stand still for a second before it starts.",
    ),
    "lowest_battery_v": ("a weak battery", f"Charge it. {_SPARE}"),
    "battery_sag_pct": ("the battery sags under load", f"Charge it. {_SPARE}"),
    "motor_speed_pct": ("slow motors", _SPARE),
    "motor_gain_error_pct": ("one motor is stronger than the other", _SPARE),
    "motor_lag_pct": ("the motors are slow to answer", "Drive more slowly."),
    "motors_coast": ("the robot rolls on once its motors are let go", "Brake or hold after a move."),
    "friction_duty_pct": ("stiff motors", _SPARE),
    "floor_noise_pct": ("noise in the floor sensor", "Shade it, and set it nearer to the mat."),
    "lighting_error_pct": ("the hall's lighting", "Shade the floor sensor, and set it nearer to the mat."),
    "work_takes_time": ("the hub is busy", "Work less out while the robot drives."),
}

# By a word in the key. The senses have all the rest.
_FAMILIES = (
    ("start_",),
    ("gyro_",),
    ("wheel_", "tread_", "slip_", "backlash_", "grip_"),
    ("motor", "battery_", "friction_", "late_calls_", "work_"),
)
_PAIRS = {
    "highest_battery_v": "lowest_battery_v",
    "widest_sonar_deg": "narrowest_sonar_deg",
    "grip_margin_pct": "grip_duty_pct",
    "hub_speed_pct": "work_takes_time",
}
_NO_ERRORS = ("extends", "posts_within_mm", "floor_pct", "line_pct", "floor_spot_mm")


def families(level: Level) -> list[list[Keys]]:
    """The sources in which this level differs from `ideal`, sorted by the part of the robot."""
    ideal = Level()
    differing = [key for key, value in level if value != getattr(ideal, key) and key not in _NO_ERRORS]
    found: dict[Keys, list[Keys]] = {}
    for name in dict.fromkeys(_PAIRS.get(key, key) for key in differing):
        family = next((words for words in _FAMILIES if any(word in name for word in words)), ())
        found.setdefault(family, []).append((name, *(key for key in _PAIRS if _PAIRS[key] == name)))
    return list(found.values())
