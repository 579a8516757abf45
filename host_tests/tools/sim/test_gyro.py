"""The true gyro: its errors, its learning at rest, and the faults that tests can stage."""

from statistics import pstdev

import pytest
from pytest import approx

from host_tests.tools.sim.bench import Bench, fills


def drift_deg_s(bench):
    before_deg = bench.world.gyro.angle_deg()
    bench.wait(10_000)
    return (bench.world.gyro.angle_deg() - before_deg) / 10


def test_its_angle_is_the_bodys_turn_and_the_sum_of_its_rates():
    bench = Bench(slip_noise_mm=3)
    gyro, summed_deg = bench.world.gyro, 0
    for duties in [(80, -80)] * 400 + [(20, 60)] * 100 + [(0, 0)] * 300:
        bench.drive(*duties, 4)
        summed_deg += gyro.rate_deg_s() * 0.004
    assert bench.pose()[2] > 600
    assert (gyro.angle_deg(), summed_deg) == approx((bench.pose()[2],) * 2, abs=0.5)
    assert gyro.rate_deg_s() == 0


def test_each_run_draws_a_scale_and_a_difference_between_the_directions():
    scales = []
    for seed in range(60):
        bench = Bench(seed=seed, gyro_scale_error_pct=1, gyro_direction_error_pct=0.15)
        for duty_pct in (50, -50):
            before = bench.world.gyro.angle_deg(), bench.pose()[2]
            bench.drive(duty_pct, -duty_pct, 200)
            bench.drive(0, 0, 1000)
            scales.append((bench.world.gyro.angle_deg() - before[0]) / (bench.pose()[2] - before[1]))
    both = list(zip(scales[::2], scales[1::2], strict=True))
    assert fills([(right + left) / 2 for right, left in both], 0.99, 1.01)
    assert fills([right - left for right, left in both], -0.0015, 0.0015)


def test_it_drifts_less_once_it_has_rested_for_a_second():
    benches = [Bench(level="hard", seed=seed) for seed in range(40)]
    assert fills([drift_deg_s(bench) for bench in benches], -1, 1)
    for bench in benches:
        bench.world.learn_gyro_bias_at_rest()
        bench.wait(1000)
    assert fills([drift_deg_s(bench) for bench in benches], -0.03, 0.03)


def test_firmware_that_learns_the_bias_itself_is_left_with_the_same_drift():
    bench = Bench(level="hard")
    learnt_deg_s = drift_deg_s(bench)
    bench.drive(30, 30, 100)
    bench.drive(0, 0, 2000)
    assert drift_deg_s(bench) - learnt_deg_s == approx(bench.world.truth.gyro.drift_deg_s)
    assert pstdev(bench.sample(bench.world.gyro.rate_deg_s, 500, 1)) == approx(0.05, rel=0.15)


@pytest.mark.parametrize(
    ("duty_pct", "only_coasting", "learnt"),
    [(None, True, True), (0, True, False), (0, False, True), (30, False, False)],
)
def test_a_hub_may_learn_only_while_every_motor_coasts(duty_pct, only_coasting, learnt):
    bench = Bench()
    if duty_pct is not None:
        bench.world.chassis.left.set_duty(duty_pct)
    bench.world.learn_gyro_bias_at_rest(only_coasting)
    assert bench.sample(lambda: bench.world.gyro.bias_is_learnt, 2, 900) == [False, learnt]


def test_a_knock_twists_the_body_unseen_by_the_encoders():
    bench = Bench()
    bench.world.knock(30)
    assert bench.sample(bench.world.gyro.angle_deg, 3, 60) == approx([15, 30, 30])
    assert (bench.pose(), bench.left.angle(), bench.right.angle()) == (approx((0, 0, 30)), 0, 0)


def test_it_can_be_made_to_jump_drift_and_freeze():
    bench = Bench()
    gyro = bench.world.gyro
    bench.wait(1000)
    gyro.jump(8)
    gyro.drift(2)
    bench.wait(1000)
    assert (gyro.angle_deg(), gyro.rate_deg_s()) == approx((10, 2))
    gyro.freeze()
    bench.drive(50, -50, 500)
    assert (gyro.angle_deg(), gyro.rate_deg_s()) == approx((10, 2))
