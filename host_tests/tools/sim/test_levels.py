"""The reference robots, contest and levels hold the figures that every result is measured with."""

import math
from itertools import combinations
from statistics import mean

import pytest

from host_tests.tools.sim.bench import ROBOTS, fills
from posthunt.inputs.arena import Arena, random_arena
from posthunt.inputs.levels import LEVELS, load_level
from posthunt.sim.world.world import World

CONTEST = ROBOTS["ev3"].contest


@pytest.mark.parametrize(
    ("name", "ideal", "standard", "hard"),
    [
        ("wheel_error_pct", 0, 0.05, 0.3),
        ("tread_error_pct", 0, 0.2, 1.5),
        ("slip_noise_mm", 0, 1, 3),
        ("backlash_deg", 0, 4, 8),
        ("motor_gain_error_pct", 0, 5, 10),
        ("lowest_battery_v", 8, 7.2, 6.5),
        ("highest_battery_v", 8, 8.2, 8.2),
        ("start_error_mm", 0, 5, 15),
        ("start_error_deg", 0, 1, 3),
        ("sonar_noise_mm", 0, 10, 20),
        ("echoes_lost_pct", 0, 3, 10),
        ("false_echoes_pct", 0, 0.5, 3),
        ("narrowest_sonar_deg", 15, 12, 10),
        ("widest_sonar_deg", 15, 18, 25),
        ("ir_bearing_noise_deg", 0, 4, 8),
        ("ir_lost_pct", 0, 3, 10),
        ("blink_error_pct", 0, 2, 4),
        ("ir_distance_error_pct", 0, 20, 40),
        ("floor_noise_pct", 0, 3, 8),
        ("late_calls_pct", 0, 1, 5),
        ("gyro_scale_error_pct", 0, 0.2, 1),
        ("gyro_direction_error_pct", 0, 0.05, 0.15),
        ("gyro_drift_deg_s", 0, 0.01, 0.03),
        ("gyro_bias_deg_s", 0, 0.3, 1),
        ("work_takes_time", False, True, True),
        ("hub_speed_pct", 100, 100, 100),
        ("friction_duty_pct", 8, 8, 8),
        ("grip_duty_pct", 50, 50, 50),
    ],
)
def test_the_levels_are_never_softened(name, ideal, standard, hard):
    assert [getattr(LEVELS[level], name) for level in ("ideal", "standard", "hard")] == [
        ideal,
        standard,
        hard,
    ]


def test_the_contest():
    assert CONTEST.bounds_mm() == (-450, 4050, -1800, 1800)
    assert (CONTEST.post_diameter_mm, CONTEST.beam_deg, CONTEST.switch_deg) == (150, 35, 25)
    assert (CONTEST.time_limit_s, CONTEST.order, CONTEST.strategy) == (300, [1, 2, 3, 4], "classic")
    assert all(robot.changed("contest", order=CONTEST.order).contest == CONTEST for robot in ROBOTS.values())


@pytest.mark.parametrize(
    ("name", "wheel_mm", "tread_mm", "ports"),
    [
        ("ev3", 81, 132.6, ["B", "C", "S1", "S2", "S3", "S4", ""]),
        ("ev3-bumper", 81, 132.6, ["B", "C", "S1", "", "S3", "S4", "S2"]),
        ("spike", 88, 128, ["A", "B", "C", "D", "E", "F", ""]),
    ],
)
def test_the_robots(name, wheel_mm, tread_mm, ports):
    robot = ROBOTS[name]
    drive = robot.drive
    assert (drive.left_wheel_mm, drive.right_wheel_mm, drive.tread_mm) == (wheel_mm, wheel_mm, tread_mm)
    assert (drive.ticks_per_turn, drive.left_reversed, drive.right_reversed) == (360, name == "spike", False)
    assert (robot.body.width_mm, robot.body.tail_mm, robot.body.nose_mm) == (160, 110, 90)
    parts = ("left_motor", "right_motor", "front_sonar", "left_sonar", "floor", "ir", "touch")
    assert [getattr(robot.ports, part) for part in parts] == ports
    assert robot.speeds.ramp_mm_s2 <= 2000


@pytest.mark.parametrize("level", LEVELS)
def test_random_arenas_keep_to_the_rules_and_use_all_the_room_they_leave(level):
    arenas = [random_arena(seed, CONTEST, LEVELS[level]) for seed in range(400)]
    assert all(arena.due_order() == [post.number for post in arena.post] == [1, 2, 3, 4] for arena in arenas)
    layouts = [[(post.x_mm, post.y_mm) for post in arena.post] for arena in arenas]
    places = [place for layout in layouts for place in layout]
    assert fills([x for x, _ in places], 0, 3600)
    assert fills([y for _, y in places], -1350, 1350)
    assert 600 <= min(math.dist(*pair) for layout in layouts for pair in combinations(layout, 2)) < 620
    assert 700 <= min(math.hypot(*place) for place in places) < 720
    furthest_mm = max(math.dist(place, (1800, 0)) for place in places)
    assert furthest_mm > 2150 if level == "hard" else 1880 < furthest_mm <= 1900
    facings = [post.facing_deg % 360 for arena in arenas for post in arena.post]
    quarters = [mean(facing // 90 == quarter for facing in facings) for quarter in range(4)]
    assert quarters == pytest.approx([0.25] * 4, abs=0.04)


def test_no_arena_is_thrown_out_for_being_difficult():
    """A post within 211 mm of the centre, where the tail swings, prevents a spin there in 6 % of arenas."""
    arenas = [random_arena(seed, CONTEST, LEVELS["standard"]) for seed in range(1500)]
    no_spin = [any(math.hypot(post.x_mm - 1800, post.y_mm) < 211 for post in arena.post) for arena in arenas]
    assert mean(no_spin) == pytest.approx(0.06, abs=0.02)


def test_an_arena_depends_on_its_seed_alone():
    first, again, other = (random_arena(seed, CONTEST, LEVELS["standard"]) for seed in (3, 3, 4))
    assert first == again != other


@pytest.mark.parametrize(
    ("changes", "numbers"),
    [
        ({"order": [5, 2, 6]}, [2, 5, 6]),
        ({"order": "any"}, [1, 2, 3, 4]),
        ({"order": "any", "post_count": 6}, [1, 2, 3, 4, 5, 6]),
        ({"order": "any", "blink_hz": [10, 20]}, [1, 2]),
    ],
)
def test_a_random_arena_has_a_post_for_each_number_that_is_due(changes, numbers):
    arena = random_arena(0, ROBOTS["spike"].changed("contest", **changes).contest, LEVELS["standard"])
    assert ([post.number for post in arena.post], arena.due_order()) == (numbers, changes["order"])


def test_a_level_file_of_version_1_draws_the_robot_that_it_always_drew(tmp_path):
    path = tmp_path / "level.toml"
    path.write_text('extends = "hard"\nlowest_battery_v = 7\nfriction_duty_pct = 12\ngrip_duty_pct = 40\n')
    world = World(ROBOTS["ev3"], Arena(), load_level(str(path)), 7)
    body = world.chassis
    drawn = [body.battery_v, body.tread_mm, body.left.top_mm_s, body.right.diameter_mm, *body.pose()]
    drawn += [sonar.half_angle_deg for sonar in world.sonars.values()]
    assert drawn == pytest.approx(
        [7.864, 133.253, 657.532, 81.119, -6.203, -10.866, 1.868, 15.757, 18.402], abs=0.001
    )
    assert (world.truth.drive.friction_duty_pct, world.truth.drive.grip_duty_pct, world.truth.things) == (
        12,
        40,
        (),
    )
