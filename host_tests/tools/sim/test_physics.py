"""Motors, backlash, slip and contact."""

import csv
import math
from pathlib import Path
from statistics import mean, pstdev

import pytest
from pytest import approx

from host_tests.tools.sim.bench import MM_PER_DEG, Bench, fills, post
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import load_level
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.world.world import World

TRACES = Path(__file__).parents[2] / "pybricks"
NOSE_ON_POST_MM = 90 + 75


def speed_deg_s(bench, motor):
    before = motor.angle()
    bench.wait(1000)
    return motor.angle() - before


@pytest.mark.parametrize(
    ("duty_pct", "volts", "expected_deg_s"),
    [(100, 8, 1000), (-54, 8, -500), (100, 6.5, 812.5), (9, 8, 11), (8, 8, 0), (-8, 8, 0), (150, 8, 1000)],
)
def test_a_wheels_speed_follows_the_battery_and_the_duty_that_friction_leaves(
    duty_pct, volts, expected_deg_s
):
    bench = Bench(lowest_battery_v=volts, highest_battery_v=volts)
    bench.drive(duty_pct, duty_pct, 1000)
    assert speed_deg_s(bench, bench.left) == approx(expected_deg_s, abs=1)


def test_a_motor_turns_as_pybricks_own_model_does_through_steps_of_duty():
    level = load_level(str(TRACES / "level.toml"))
    world = World(load_robot(str(TRACES / "robot.toml")), Arena(), level, 0)
    wheel, angles_deg = world.chassis.right, [0]
    for duty_pct in (5, 10, 15, 20, 30, 50, 75, 100, -100, 0):
        wheel.set_duty(duty_pct)
        for _ in range(30):
            world.move_on(20)
            angles_deg.append(wheel.ticks())
    with (TRACES / "30_duty_steps.csv").open() as file:
        traced_deg = [float(row["right_deg"]) for row in csv.DictReader(file)]
    assert angles_deg == approx(traced_deg, abs=12)  # of 1,358°; its lag is a little under the file's 45 ms


def test_a_motor_that_coasts_is_slowed_by_friction_alone():
    bench = Bench(motors_coast=True)
    bench.drive(100, 100, 1000)
    before_deg = bench.left.angle()
    bench.left.stop()
    bench.right.brake()
    bench.wait(1500)
    assert bench.left.angle() - before_deg == approx(1000 * 0.080 * 92 / 8 / 2, rel=0.04)
    assert bench.right.angle() - before_deg == approx(62, abs=3)


def test_a_motor_lags_by_80_ms_both_ways():
    bench = Bench(friction_duty_pct=0)
    bench.drive(100, 100, 80)
    assert bench.left.angle() == approx(80 / math.e, abs=2.5)
    bench.wait(920)
    assert bench.left.angle() == approx(1000 - 80, abs=3)
    bench.drive(0, 0, 1000)
    assert bench.left.angle() == approx(1000, abs=1)


def test_x_is_forward_y_is_right_and_clockwise_is_positive():
    bench = Bench()
    bench.drive(50, 50, 1000)
    assert bench.pose() == approx((bench.left.angle() * MM_PER_DEG, 0, 0), abs=1)

    bench = Bench()
    bench.drive(68, 38, 1500)
    heading_rad = (bench.left.angle() - bench.right.angle()) * MM_PER_DEG / 132.6
    radius_mm = 1.5 * 132.6
    arc = (
        radius_mm * math.sin(heading_rad),
        radius_mm * (1 - math.cos(heading_rad)),
        math.degrees(heading_rad),
    )
    assert bench.pose() == approx(arc, abs=2)
    assert min(arc) > 100


def test_the_encoder_is_on_the_motors_side_of_the_backlash():
    bench = Bench(backlash_deg=8)
    bench.drive(20, 20, 500)
    bench.drive(0, 0, 1000)
    angle_deg, x_mm = bench.left.angle(), bench.pose()[0]
    while bench.left.angle() > angle_deg - 6:
        bench.drive(-10, -10, 4)
    assert bench.pose()[0] == approx(x_mm, abs=0.01)
    bench.wait(1000)
    assert (angle_deg - bench.left.angle()) - (x_mm - bench.pose()[0]) / MM_PER_DEG == approx(8, abs=1)


@pytest.mark.parametrize("metres", [1, 4])
def test_slip_grows_with_the_root_of_the_distance(metres):
    differences_mm = []
    for seed in range(120):
        bench = Bench(seed=seed, slip_noise_mm=3)
        bench.drive(100, 100, round(1000 * metres / MM_PER_DEG) + 80)
        differences_mm.append(math.radians(bench.pose()[2]) * 132.6)
    assert pstdev(differences_mm) == approx(3 * math.sqrt(2 * metres), rel=0.2)
    assert abs(mean(differences_mm)) < math.sqrt(2 * metres)


def test_each_run_draws_its_own_errors_within_the_levels():
    benches = [Bench(level="hard", seed=seed) for seed in range(100)]
    bodies = [bench.world.chassis for bench in benches]
    assert fills([body.left.diameter_mm / 81 for body in bodies], 0.997, 1.003)
    assert fills([body.right.diameter_mm / 81 for body in bodies], 0.997, 1.003)
    assert all(body.left.diameter_mm != body.right.diameter_mm for body in bodies)
    assert fills([body.tread_mm / 132.6 for body in bodies], 0.985, 1.015)
    assert fills([body.battery_v for body in bodies], 6.5, 8.2)
    for axis, limit in enumerate((15, 15, 3)):
        assert fills([bench.pose()[axis] for bench in benches], -limit, limit)
    gains = []
    for bench in benches[:50]:
        bench.drive(100, -100, 600)
        gains.append(speed_deg_s(bench, bench.left) / (125 * bench.world.chassis.battery_v))
    assert fills(gains, 0.898, 1.102)


def test_spikes_left_motor_is_mirrored_and_its_encoders_refresh_every_10_ms():
    bench = Bench(robot="spike")
    left, right = bench.ports.A.motor, bench.ports.B.motor
    for motor, duty_pct in ((left, -100), (right, 100)):
        motor.mode([(1, 0), (2, 0), (3, 0), (0, 0)])
        motor.pwm(duty_pct)
    bench.wait(1000)
    assert bench.pose() == approx((920 * math.pi * 88 / 360, 0, 0), abs=3)
    assert -left.get()[1] == approx(right.get()[1], abs=1)
    assert len(set(bench.sample(lambda: right.get()[1], 100, 1))) in (10, 11)


def test_ev3s_encoders_refresh_at_once():
    bench = Bench()
    bench.drive(100, 100, 1000)
    assert len(set(bench.sample(bench.left.angle, 50, 2))) == 50


@pytest.mark.parametrize("duty_pct", [24, 50])
def test_against_a_post_the_wheels_stall_up_to_half_duty(duty_pct):
    bench = Bench(post(1, 300, 0))
    bench.drive(duty_pct, duty_pct, 1500)
    assert speed_deg_s(bench, bench.left) == approx(0, abs=1)
    assert bench.pose() == approx((300 - NOSE_ON_POST_MM, 0, 0), abs=2)


@pytest.mark.parametrize("duty_pct", [51, 100])
def test_above_half_duty_they_slip_and_turn_on_under_the_tyres_load(duty_pct):
    bench = Bench(post(1, 300, 0), sliding_grip_pct=80)
    bench.drive(duty_pct, duty_pct, 1500)
    assert speed_deg_s(bench, bench.left) == approx((duty_pct - 8 - 0.8 * 42) / 0.092, abs=2)
    assert bench.pose() == approx((300 - NOSE_ON_POST_MM, 0, 0), abs=3)


def test_the_tail_is_110_mm_behind_the_axle_and_the_robot_can_leave_a_post():
    bench = Bench(post(1, -300, 0))
    bench.drive(-40, -40, 1500)
    assert bench.pose()[0] == approx(-300 + 75 + 110, abs=2)
    bench.drive(40, 40, 1000)
    assert bench.pose()[0] > 100


def test_the_body_is_160_mm_wide():
    bench = Bench(post(1, 400, 156), post(2, 400, -156))
    bench.drive(50, 50, 2500)
    assert bench.pose() == approx((bench.left.angle() * MM_PER_DEG, 0, 0), abs=1)


def test_a_glancing_touch_skids_the_body_aside_unseen_by_the_encoders():
    bench = Bench(post(1, 400, 148))
    bench.drive(100, 100, 1200)
    x_mm, y_mm, _ = bench.pose()
    assert x_mm > 550
    assert y_mm < -5
    assert bench.left.angle() == approx(bench.right.angle(), abs=5)


def test_a_corner_catches_on_a_post_and_the_body_pivots_toward_it():
    bench = Bench(post(1, 400, 100))
    bench.drive(45, 45, 3000)
    x_mm, _, heading_deg = bench.pose()
    assert x_mm < 400
    assert heading_deg > 3


@pytest.mark.parametrize(("distance_mm", "caught"), [(195, True), (213, False)])
def test_the_tail_swings_into_a_near_post_in_a_spin(distance_mm, caught):
    bench = Bench(post(1, 0, -distance_mm))
    bench.drive(30, -30, 2500)
    assert (bench.pose()[2] < 90) == caught


@pytest.mark.parametrize(("x_mm", "duty_pct", "pressed"), [(300, 30, True), (-300, -30, False)])
def test_the_bumper_lies_across_the_front(x_mm, duty_pct, pressed):
    bench = Bench(post(1, x_mm, 50), robot="ev3-bumper")
    bumper = bench.device("TouchSensor", "S2")
    assert not bumper.pressed()
    bench.drive(duty_pct, duty_pct, 1000)
    assert bumper.pressed() == pressed


def test_waits_come_1_to_12_ms_late_at_the_levels_rate():
    bench = Bench(level="hard")
    tools = bench.modules["pybricks.tools"]
    watch = tools.StopWatch()
    late_ms = []
    for _ in range(4000):
        watch.reset()
        tools.wait(4)
        late_ms.append(watch.time() - 4)
    assert set(late_ms) == set(range(13))
    assert mean(map(bool, late_ms)) == approx(0.05, abs=0.012)


def test_timer_calls_come_late_too_but_none_is_lost():
    bench = Bench(robot="spike", level="hard")
    timer = bench.modules["machine"].Timer
    began_ms, calls_ms = bench.world.now_ms, []
    timer(-1, mode=timer.PERIODIC, period=20, callback=lambda _: calls_ms.append(bench.world.now_ms))
    bench.wait(60_015)
    late_ms = [call_ms - began_ms - 20 * count for count, call_ms in enumerate(calls_ms, 1)]
    assert (len(calls_ms), set(late_ms)) == (3000, set(range(13)))
    assert mean(map(bool, late_ms)) == approx(0.05, abs=0.012)
