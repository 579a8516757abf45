"""The drive on motors that are not what the robot file says, in long frames, and across legal robot files."""

import itertools
import math
import random

import pytest

from benchmarks.bench import STANDARD, Bench, table
from benchmarks.drive_base import TRIALS, keeps_its_bounds, play
from benchmarks.motions import overshoot_pct
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.robot_file import load_robot, robot_from

WORST_OF_GYM = {"motor_speed_pct": (70, 70), "motor_lag_pct": (150, 150), "friction_duty_pct": (18, 18)}
QUICK_AND_STIFF = {"motor_lag_pct": (70, 70), "friction_duty_pct": (18, 18)}
SLIPPERY = STANDARD.changed(grip_margin_pct=20)
DRIVES = {
    "slow": {"wheel_speed_deg_s": 400},
    "long gear train": {"wheel_speed_deg_s": 60, "ticks_per_turn": 6000},
    "fast and quick": {"wheel_speed_deg_s": 2000, "motor_lag_ms": 20},
    "sluggish": {"motor_lag_ms": 300},
    "tiny wheels": {"left_wheel_mm": 20, "right_wheel_mm": 20, "tread_mm": 50},
    "coarse encoders": {"ticks_per_turn": 60},
}


def geared(name):
    return robot_from({"extends": "ev3", "drive": DRIVES[name]}, name)


def seconds(bench, name, *args):
    began_ms = bench.world.now_ms
    assert bench.play("lib.motions", name, *args) == "done"
    return (bench.world.now_ms - began_ms) / 1000


@pytest.mark.parametrize("name", [name for name in TRIALS if TRIALS[name].theirs_s < 14])
def test_no_move_is_slower_than_pybricks_own(name):
    result = play(TRIALS[name], 0)
    assert keeps_its_bounds(TRIALS[name], result), result


@pytest.mark.parametrize("motors", [WORST_OF_GYM, QUICK_AND_STIFF, {"motor_lag_pct": 70}])
def test_the_first_move_reaches_its_speed_and_does_not_overshoot(motors):
    assert overshoot_pct(100, load_robot("prime"), STANDARD.changed(**motors), 0) <= 5


@pytest.mark.parametrize("power_pct", [40, 100])
@pytest.mark.parametrize("hub", ["ev3", "spike", "prime", "xrp"])
def test_a_wall_is_contact_on_a_slippery_floor_and_again_if_the_robot_pushes_on(hub, power_pct):
    within_mm = 70 if (hub, power_pct) == ("spike", 100) else 30  # it can be slow to feel a light load
    for seed in range(3):
        bench = Bench(load_robot(hub), SLIPPERY, seed, table=table((500, 570, 180)))
        bench.rover.reset(*bench.pose())
        assert bench.rover.straight(1000, power_pct) == "contact"
        assert math.dist(bench.rover.pose()[:2], bench.pose()[:2]) < within_mm
        assert bench.rover.straight(200, speed_mm_s=100) == "contact"
        assert bench.rover.straight(-100, 100) == "done"


def test_a_model_that_expects_far_too_much_friction_unlearns_it():
    """Or the load of a wall would only make up the difference, and go unfelt."""
    bench, models = in_long_frames(0)
    bench.rover.drive(400)
    bench.rover.wait(600)
    for model in models:
        model.friction += 32 * 18
    bench.rover.wait(2500)
    assert [model.load / 32 for model in models] == pytest.approx([0, 0], abs=8)


@pytest.mark.parametrize(
    ("mass_g", "slack_pct", "outcome"), [(40, 5, "done"), (600, 5, "contact"), (600, 40, "done")]
)
def test_a_light_crate_is_pushed_and_a_heavy_one_is_contact_unless_the_robot_file_allows(
    mass_g, slack_pct, outcome
):
    crate = {"name": "crate", "x_mm": 700, "y_mm": 570, "length_mm": 60, "width_mm": 60, "mass_g": mass_g}
    arena = Arena.model_validate(table((300, 570, 0)).model_dump(exclude_unset=True) | {"object": [crate]})
    robot = load_robot("prime").changed("speeds", contact_load_pct=slack_pct)
    bench = Bench(robot, STANDARD, 0, table=arena)
    assert bench.rover.straight(600) == outcome and bench.touched


def test_the_pose_stands_while_a_robot_that_is_left_driving_slips_on_a_wall():
    bench = Bench(load_robot("prime"), STANDARD, 0, table=table((400, 570, 180)))
    bench.rover.drive(300)
    bench.rover.wait(4000)
    assert bench.world.chassis.left.motor_mm > 700
    assert bench.rover.distance_mm() == pytest.approx(330, abs=30)


def test_duties_that_are_written_late_are_no_contact():
    bench = Bench(load_robot("ev3"), STANDARD, 0)
    assert bench.rover.straight(600, 100) == "done"  # so it is sure of its motors
    hub = bench.robot.hub
    write = hub.set_duties

    def write_after_a_pause(left_pct, right_pct):
        if left_pct - bench.world.chassis.left.duty_pct > 25:
            bench.world.processor.wait(60)
        write(left_pct, right_pct)

    hub.set_duties = write_after_a_pause
    assert bench.rover.straight(200, 100) == "done"


@pytest.mark.parametrize("frame", range(40, 46))
def test_a_pause_between_reading_the_clock_and_the_encoders_is_no_contact(frame):
    bench = Bench(load_robot("prime"), STANDARD, 0)
    drive, frames = bench.robot.drive, itertools.count()
    sense = drive.sense
    drive.sense = lambda now, dt_ms, counted_ms: sense(now, dt_ms, counted_ms - 22 * (next(frames) == frame))
    assert bench.rover.straight(600, speed_mm_s=400) == "done"


def test_a_wheel_that_is_nudged_to_and_fro_does_not_unlearn_its_friction():
    bench = Bench(load_robot("prime"), STANDARD.changed(friction_duty_pct=(17, 17)), 0)
    bench.rover.straight(200, speed_mm_s=120)
    for nudge in range(30):
        bench.rover.drive(12 * (-1) ** nudge)
        bench.rover.wait(70 + 3 * nudge)
    assert min(bench.robot.drive.left.model.friction, bench.robot.drive.right.model.friction) > 32 * 11


def in_long_frames(seed, **world):
    bench = Bench(load_robot("spike"), STANDARD.changed(**world), seed)
    bench.robot.set_frame(44)
    return bench, (bench.robot.drive.left.model, bench.robot.drive.right.model)


@pytest.mark.parametrize("seed", range(3))
def test_a_wheel_that_turns_round_within_a_lesson_keeps_its_friction(seed):
    (bench, models), rng = in_long_frames(seed, friction_duty_pct=(16, 16)), random.Random(seed)
    bench.rover.drive(600)
    bench.rover.wait(1200)
    for swing in range(40):
        bench.rover.drive(60 * (-1) ** swing + rng.uniform(-30, 60))
        bench.rover.wait(rng.choice((44, 88, 132)))
        assert [model.friction / 32 for model in models] == pytest.approx([16, 16], abs=7)


def test_a_steady_cruise_does_not_wear_the_learnt_lag_away():
    lags_ms = []
    for bench, models in (in_long_frames(seed, motor_speed_pct=(75, 75)) for seed in range(4)):
        bench.rover.drive(480)
        bench.rover.wait(5000)
        lags_ms += [model.lag_ms for model in models]
    assert sum(lags_ms) / len(lags_ms) == pytest.approx(80, abs=12)


def test_jerky_steering_in_long_frames_teaches_the_true_lag():
    (bench, models), rng = in_long_frames(0), random.Random(0)
    for _ in range(150):
        bench.rover.drive(rng.uniform(150, 500), rng.uniform(-90, 90))
        bench.rover.wait(44)
    assert [model.lag_ms for model in models] == pytest.approx([80, 80], abs=8)


def test_a_wheel_learns_its_motors_speed_lag_and_friction():
    """The lag, 80 ms by the robot file, shows only while speeding up, and so is learnt the least surely."""
    lags_ms = []
    for seed in range(5):
        bench = Bench(load_robot("spike"), STANDARD.changed(**WORST_OF_GYM), seed)
        for distance_mm in (*3 * (600, -600), 10, -10, 10):
            seconds(bench, "straight", distance_mm, 100 * (distance_mm > 0))
        model = bench.robot.drive.left.model
        top_mm_s = min(wheel.top_mm_s for wheel in bench.world.wheels.values())
        assert bench.robot.drive.top_speed_mm_s(100) == pytest.approx(0.97 * top_mm_s, rel=0.05)
        assert model.friction / 32 == pytest.approx(18, abs=4)
        lags_ms.append(model.lag_ms)
    assert sorted(lags_ms)[2] == pytest.approx(120, rel=0.2)


@pytest.mark.parametrize("motors", [{}, WORST_OF_GYM, QUICK_AND_STIFF], ids=["standard", "weak", "stiff"])
@pytest.mark.parametrize(("chore_ms", "within_mm"), [(3, 4), (55, 10)], ids=["usual", "60 ms"])
def test_moves_settle_quickly_however_long_a_frame_is(motors, chore_ms, within_mm):
    bench = Bench(load_robot("spike"), STANDARD.changed(**motors), 1)
    bench.chore_ms = chore_ms
    assert seconds(bench, "straight", 500, 100) < 2.2
    assert seconds(bench, "turn", 90) < 1.1
    assert seconds(bench, "straight", -110) < 1.1
    assert bench.robot.drive.frame_ms > chore_ms - 5
    bench.rover.brake()
    assert bench.rover.distance_mm() == pytest.approx(390, abs=2 * within_mm)
    assert bench.rover.heading_deg() == pytest.approx(90, abs=2 * within_mm)


@pytest.mark.parametrize("name", DRIVES)
def test_any_legal_drive_moves_as_told_and_feels_no_contact_on_a_free_floor(name):
    rover = Bench(geared(name), STANDARD, 0).rover
    assert [rover.straight(80), rover.turn(-45), rover.circle(100, 45), rover.straight(-30)] == 4 * ["done"]
    assert rover.pose()[::2] == pytest.approx((120.7, 0), abs=7)
    assert rover.pose()[1] == pytest.approx(-29.3, abs=11)  # so much to one side is left to the next move


@pytest.mark.parametrize("name", DRIVES)
def test_any_legal_drive_feels_a_post(name):
    bench = Bench(geared(name), STANDARD, 0, [Post(number=1, x_mm=200, y_mm=0, facing_deg=0)])
    assert bench.play("lib.motions", "straight", 200) == "contact"
    assert bench.touched


def test_the_drive_steers_back_from_a_knock_that_only_the_gyro_feels():
    bench = Bench(load_robot("prime"), STANDARD, 0)
    start_deg = bench.pose()[2]
    bench.world.at(bench.world.now_ms + 500, lambda: bench.world.knock(30))
    assert bench.play("lib.motions", "straight", 500) == "done"
    assert bench.pose()[2] == pytest.approx(start_deg, abs=2)
