"""The drive on motors that are not what the robot file says, in long frames, and across legal robot files."""

import pytest

from benchmarks.motions import STANDARD, Bench
from posthunt.inputs.arena import Post
from posthunt.inputs.robot_file import load_robot, robot_from

WORST_OF_GYM = {"motor_speed_pct": (70, 70), "motor_lag_pct": (150, 150), "friction_duty_pct": (18, 18)}
QUICK_AND_STIFF = {"motor_lag_pct": (70, 70), "friction_duty_pct": (18, 18)}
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


def test_a_wheel_learns_its_motors_speed_lag_and_friction():
    """The lag, 80 ms by the robot file, shows only while speeding up, and so is learnt the least surely."""
    lags_ms = []
    for seed in range(5):
        bench = Bench(load_robot("spike"), STANDARD.changed(**WORST_OF_GYM), seed)
        for distance_mm in (*3 * (600, -600), 10, -10, 10):
            seconds(bench, "straight", distance_mm, 100 * (distance_mm > 0))
        model = bench.robot.drive.left.model
        assert bench.robot.drive.top_speed_mm_s(100) == pytest.approx(
            bench.world.chassis.left.top_mm_s, rel=0.1
        )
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
