"""The settings as the type checker sees them. tools/settings_tables.py writes it, for `spike`."""


class Settings:
    robot = "spike"
    highest_number = 6
    tick_ms = 4
    logged = (
        "robot order time_limit_s tread_mm left_wheel_mm right_wheel_mm ticks_per_turn width_mm "
        "nose_mm tail_mm front_sonar_ahead_mm left_sonar_left_mm sonar_range_mm line_pct "
        "arena_length_mm arena_width_mm start_inset_mm start_right_mm line_width_mm "
        "post_diameter_mm beam_deg ir_facing_deg ir_view_deg nominal_mv post_count "
    )

    # drive
    tread_mm = 128.0
    left_wheel_mm = 88.0
    right_wheel_mm = 88.0
    ticks_per_turn = 360.0
    left_reversed = True
    right_reversed = False
    wheel_speed_deg_s = 1000.0
    nominal_mv = 8000
    motor_lag_ms = 80

    # ports
    ports = {
        "left_motor": "A",
        "right_motor": "B",
        "front_sonar": "C",
        "left_sonar": "D",
        "floor": "E",
        "ir": "F",
    }
    motors = {}  # type: dict[str, str]
    gearing = {}  # type: dict[str, float]
    kinds = {
        "left_motor": "motor",
        "right_motor": "motor",
        "front_sonar": "sonar",
        "left_sonar": "sonar",
        "floor": "floor",
        "ir": "ir",
    }

    # body
    width_mm = 160
    nose_mm = 90
    tail_mm = 110

    # sensors
    front_sonar_ahead_mm = 40
    left_sonar_left_mm = 40
    sonar_range_mm = 2000
    sonar_delay_ms = 50
    floor_ahead_mm = 70
    floor_right_mm = 0
    second_floor_right_mm = -60
    line_pct = 45
    ir_ahead_mm = 40
    ir_facing_deg = 0
    side_ir_right_mm = 40
    ir_view_deg = 20
    ir_range_mm = 1500
    gyro_up = "top"
    gyro_scale = 1.0

    # speeds
    cruise_pct = 100
    gentle_pct = 48
    scan_deg_s = 150
    ramp_mm_s2 = 2000
    stall_ms = 100
    contact_load_pct = 5

    # contest
    strategy = "classic"
    order = [1, 2, 3, 4]  # empty for any order
    post_count = 0
    time_limit_s = 300
    arena_length_mm = 4500
    arena_width_mm = 3600
    start_inset_mm = 450
    start_right_mm = 0
    line_width_mm = 50
    dark_line = False
    post_diameter_mm = 150
    beam_deg = 35
    switch_deg = 25
    blink_hz = [10, 15, 20, 25, 30, 35]
