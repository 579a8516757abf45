"""The gyro's maths, on made-up readings."""

import random

import pytest

from lib.position.gyro import Bias
from lib.position.heading import Heading
from lib.position.odometry import Odometry

FRAME_MS = 20
TICKS_PER_DEG = 2  # of each wheel in a spin, with 56 mm wheels 112 mm apart
COARSE, FINE = 100, 1
either_gyro = pytest.mark.parametrize("step_cdeg", [COARSE, FINE], ids=["coarse", "fine"])


class Bench:
    def __init__(self, step_cdeg, scale=1.0, bias_cdeg_s=0.0, seed=0):
        self.odometry = Odometry(56, 56, 112, 360)
        self.step_cdeg = step_cdeg
        self.rng = random.Random(seed)
        self.now_ms = 0
        self.true_deg = self.left = self.right = 0.0
        self.sensed = lambda angle_deg, rate_deg_s: (angle_deg, rate_deg_s)  # a fault goes here
        self.reading = (0, 0)
        self.heading = Heading(self.odometry, step_cdeg, scale, bias_cdeg_s, self.reading, 0)
        self.slipped = False
        self.errors_deg = []

    def move(self, duration_ms, turn_deg_s=0.0, ticks_s=0.0, body_deg_s=None):
        """The wheels say `turn_deg_s`. The body does the same, unless told otherwise."""
        body_deg_s = turn_deg_s if body_deg_s is None else body_deg_s
        for _ in range(duration_ms // FRAME_MS):
            self.now_ms += FRAME_MS
            self.true_deg += body_deg_s * FRAME_MS / 1000
            self.left += (ticks_s + turn_deg_s * TICKS_PER_DEG) * FRAME_MS / 1000
            self.right += (ticks_s - turn_deg_s * TICKS_PER_DEG) * FRAME_MS / 1000
            odometry = self.odometry
            odometry.update(round(self.left) - odometry.left_ticks, round(self.right) - odometry.right_ticks)
            sensed = self.sensed(self.true_deg, body_deg_s + self.rng.gauss(0, 0.05))
            self.reading = tuple(self.step_cdeg * round(100 * value / self.step_cdeg) for value in sensed)
            is_read = self.step_cdeg == FINE or self.now_ms % 60 == 0  # a coarse one is read less often
            if (
                is_read
                and not self.heading.fault
                and self.heading.update(self.reading, odometry.snapshot(), self.now_ms)
            ):
                self.heading.judge(odometry.snapshot(), self.now_ms)
            self.slipped |= self.heading.slipping
            self.errors_deg.append(abs(self.error_deg()))
        return self

    def error_deg(self):
        return self.odometry.heading_deg(self.odometry.snapshot()) - self.true_deg

    def freeze(self):
        last = tuple(value / 100 for value in self.reading)
        self.sensed = lambda *_: last


@either_gyro
def test_a_badly_built_robot_keeps_its_heading_and_its_gyro(step_cdeg):
    for seed in range(5):
        bench = Bench(step_cdeg, seed=seed)
        for _ in range(20):
            bench.move(bench.rng.randrange(200, 4000), ticks_s=800, body_deg_s=1.5)  # unequal wheels
            turn_deg_s = bench.rng.uniform(-200, 200)
            bench.move(600, turn_deg_s, body_deg_s=1.04 * turn_deg_s).move(100)  # and a wrong tread
        assert (bench.heading.fault, bench.slipped) == ("", False)
        assert abs(bench.odometry.wheels_deg(bench.odometry.snapshot()) - bench.true_deg) > 20
        assert max(bench.errors_deg) < 5  # at 200 °/s, where 15 ms is 3°
        assert sum(bench.errors_deg) / len(bench.errors_deg) < 1


def test_a_few_seconds_of_slip_one_way_are_not_blamed_on_the_gyro():
    bench = Bench(FINE).move(5000, ticks_s=450, body_deg_s=2.3)  # 220 mm/s
    assert not bench.heading.fault


def test_the_wheels_give_the_steps_between_a_coarse_gyros():
    bench = Bench(COARSE).move(4000, 2.5)
    assert max(bench.errors_deg) < 0.3  # half a tick of each wheel


def test_scale_and_bias_are_allowed_for():
    bench = Bench(FINE, scale=1 / 1.01, bias_cdeg_s=80)
    bench.sensed = lambda angle, rate: (1.01 * angle + 0.8 * bench.now_ms / 1000, 1.01 * rate + 0.8)
    assert bench.move(10_000, 100).move(5000).error_deg() == pytest.approx(0, abs=0.05)


@either_gyro
@pytest.mark.parametrize("duration_ms", [60, 120, 200])
def test_a_knock_is_followed_and_is_neither_fault_nor_contact(step_cdeg, duration_ms):
    for late_ms in range(0, 100, FRAME_MS):
        bench = Bench(step_cdeg).move(1000 + late_ms, ticks_s=500)
        bench.move(duration_ms, ticks_s=500, body_deg_s=30_000 / duration_ms).move(5000, ticks_s=500)
        assert (bench.heading.fault, bench.slipped) == ("", False)
        assert abs(bench.error_deg()) < 0.6


@either_gyro
@pytest.mark.parametrize(("turn_deg_s", "body_deg_s"), [(150, 0), (0, 40)], ids=["pinned", "skidding"])
def test_wheels_that_keep_disagreeing_are_slipping(step_cdeg, turn_deg_s, body_deg_s):
    bench = Bench(step_cdeg).move(300, 150)
    for wobble in (1, 1.1, 0.9, 1, 1.1, 1):
        bench.move(100, turn_deg_s, 300, body_deg_s * wobble)
    assert (bench.heading.slipping, bench.heading.fault) == (True, "")
    bench.move(200)
    assert (bench.heading.slipping, bench.heading.fault) == (False, "")
    assert abs(bench.error_deg()) < 3.1


@either_gyro
def test_a_hand_that_turns_the_standing_robot_is_followed(step_cdeg):
    bench = Bench(step_cdeg)
    for body_deg_s in (30, 60, 90, 70, 40):
        bench.move(200, body_deg_s=body_deg_s)
    assert abs(bench.move(3000).error_deg()) < 0.6
    assert (bench.heading.fault, bench.slipped) == ("", False)


def test_an_ev3s_angle_may_stall_and_catch_up():
    bench = Bench(COARSE)
    bench.sensed = lambda angle, rate: (-20 if -28 < angle < -20 else angle, rate)
    bench.move(2000, -30)
    assert (bench.heading.fault, bench.slipped) == ("", False)
    assert max(bench.errors_deg) < 1


@either_gyro
@pytest.mark.parametrize("when", ["in a turn", "just before one", "long before one"])
def test_a_frozen_gyro_is_dropped_and_leaves_no_error(step_cdeg, when):
    bench = Bench(step_cdeg).move(400, 120)
    if when != "in a turn":
        bench.move(40)
    bench.freeze()
    bench.move({"in a turn": 0, "just before one": 260, "long before one": 2000}[when]).move(1000, 120)
    assert (bench.heading.fault, bench.slipped) == ("frozen", False)
    assert abs(bench.error_deg()) < 1


def test_a_fine_gyro_that_falls_silent_in_a_turn_is_not_taken_for_a_pinned_robot():
    bench = Bench(FINE).move(400, 120)
    bench.sensed = lambda *_: (48, 0)
    assert (bench.move(1000, 120).heading.fault, bench.slipped) == ("frozen", False)
    assert max(bench.errors_deg) < 3


def test_a_frozen_angle_is_found_while_its_rate_lives_on():
    bench = Bench(COARSE)
    bench.sensed = lambda _, rate: (0, rate)
    for _ in range(4):
        bench.move(200, 50).move(200)
    assert bench.heading.fault == "frozen"
    assert abs(bench.error_deg()) < 1


def test_a_frozen_rate_that_is_still_added_up_is_dropped():
    bench = Bench(FINE).move(400, 120)
    bench.sensed = lambda *_: (120 * bench.now_ms / 1000, 120)
    bench.move(1000, ticks_s=400)
    assert (bench.heading.fault, bench.slipped) == ("frozen", False)
    assert abs(bench.error_deg()) < 1


@either_gyro
def test_a_jump_is_dropped_before_it_counts(step_cdeg):
    bench = Bench(step_cdeg).move(500, 20, 400)
    bench.sensed = lambda angle, rate: (angle + 20, rate)
    bench.move(500, 20, 400)
    assert bench.heading.fault == "jumped"
    assert max(bench.errors_deg) < 1


@either_gyro
@pytest.mark.parametrize(("ticks_s", "drift_deg_s"), [(0, 0.6), (0, -5), (600, 6)])
def test_a_drift_is_dropped_and_taken_back(step_cdeg, ticks_s, drift_deg_s):
    bench = Bench(step_cdeg)
    bench.sensed = lambda angle, rate: (angle + drift_deg_s * bench.now_ms / 1000, rate + drift_deg_s)
    bench.move(10_000, ticks_s=ticks_s)
    assert (bench.heading.fault, bench.slipped) == ("drifts", False)
    assert abs(bench.error_deg()) < 1


def test_a_drift_that_speed_hid_is_taken_back_too():
    bench = Bench(FINE)
    bench.sensed = lambda angle, rate: (angle + 3 * bench.now_ms / 1000, rate + 3)
    assert not bench.move(6000, ticks_s=900).heading.fault
    assert bench.move(4000).heading.fault == "drifts"
    assert abs(bench.error_deg()) < 1


@either_gyro
def test_a_gyro_that_is_upside_down_is_named_in_the_first_turn(step_cdeg):
    bench = Bench(step_cdeg)
    bench.sensed = lambda angle, rate: (-angle, -rate)
    for turn_deg_s in range(40, 200, 20):
        bench.move(100, turn_deg_s)
    assert (bench.heading.fault, bench.slipped) == ("reversed", False)
    assert abs(bench.error_deg()) < 1


def learn(step_cdeg, duration_ms, angle_deg_at):
    bias = Bias(step_cdeg)
    for now_ms in range(0, duration_ms, FRAME_MS):
        bias.update((step_cdeg * round(100 * angle_deg_at(now_ms / 1000) / step_cdeg), 0), now_ms)
    return bias.cdeg_s


def test_the_bias_takes_a_second_at_rest():
    assert learn(FINE, 900, lambda s: -0.8 * s) is None
    assert learn(FINE, 1100, lambda s: -0.8 * s) == pytest.approx(-80, abs=1)


def test_a_coarse_gyros_bias_shows_in_time_and_one_step_is_none():
    assert learn(COARSE, 20_000, lambda s: 0.7 * s) == pytest.approx(70, abs=5)
    assert learn(COARSE, 3000, lambda s: s > 1.2) == 0


def test_aiming_the_robot_is_not_taken_for_bias():
    def nudged(s):
        return 0.3 * s + 2 * min(max(s - 2, 0), 0.4)

    for duration_ms in (2600, 3600, 6000):
        assert learn(FINE, duration_ms, nudged) == pytest.approx(30, abs=1)
