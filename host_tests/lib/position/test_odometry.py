import cmath
import json
import math
import random
import subprocess
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wpimath.geometry import Pose2d, Twist2d

from host_tests.lib.position.interval import Interval, IntervalTable
from lib.position.odometry import _CARRY_MASK, _LARGEST_SUM, Odometry
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import Drive
from posthunt.sim.hub.loader import Firmware

ROOT = Path(__file__).resolve().parents[3]
EV3 = (81.0, 81.0, 132.6, 360.0)
SPIKE = (88.0, 88.0, 128.0, 360.0)
UNEVEN = (84.038, 83.962, 201.556, 2796.8)


def allowed(setting):
    least, most = Drive.model_fields[setting].metadata
    return least.ge, most.le


SETTINGS = [allowed(name) for name in ("left_wheel_mm", "right_wheel_mm", "tread_mm", "ticks_per_turn")]
any_robot = st.tuples(*(st.floats(*ends) for ends in SETTINGS))
extreme_robots = pytest.mark.parametrize("robot", list(product(*SETTINGS)), ids=str)


def drive(robot, steps):
    odometry = Odometry(*robot)
    for left, right in steps:
        odometry.update(left, right)
    return odometry.measure(odometry.snapshot())


def wpilib(robot, steps):
    """The same along exact arcs. WPILib's frame is ours mirrored: y to the left, and anticlockwise."""
    left_wheel_mm, right_wheel_mm, tread_mm, ticks_per_turn = robot
    pose, turned_rad, distance_mm = Pose2d(), 0.0, 0.0
    for left, right in steps:
        left_mm = math.pi * left_wheel_mm * left / ticks_per_turn
        right_mm = math.pi * right_wheel_mm * right / ticks_per_turn
        twist = Twist2d((left_mm + right_mm) / 2, 0, (right_mm - left_mm) / tread_mm)
        pose = pose.exp(twist)
        turned_rad += twist.dtheta
        distance_mm += twist.dx
    return pose.x, -pose.y, -math.degrees(turned_rad), distance_mm


def test_one_turn_of_both_wheels_goes_one_circumference_ahead():
    circumference_mm = math.pi * 81
    assert drive(EV3, [(3, 3)] * 120) == pytest.approx((circumference_mm, 0, 0, circumference_mm), abs=0.05)


def test_a_faster_left_wheel_turns_clockwise_and_to_the_right():
    x_mm, y_mm, heading_deg, _ = drive(EV3, [(3, 1)] * 100)
    assert x_mm > 0
    assert y_mm > 0
    assert heading_deg == pytest.approx(360 / (math.tau * 132.6) * 200 * math.pi * 81 / 360)


@given(any_robot, st.lists(st.tuples(st.floats(-1, 1), st.floats(-1, 1), st.integers(1, 150)), max_size=12))
def test_any_robot_on_any_path_agrees_with_wpilib(robot, arcs):
    top_ticks = max(1, robot[3] * 4 / 360)  # in 4 ms at 1000°/s
    steps = [(round(left * top_ticks), round(right * top_ticks)) for left, right, n in arcs for _ in range(n)]
    got, expected = drive(robot, steps), wpilib(robot, steps)
    assert got[2:] == pytest.approx(expected[2:], abs=1e-6)

    # A step is taken as long as its arc, which is longer than its chord by angle² / 24.
    allowed_mm = 0.1
    for step in steps:
        left_mm, right_mm = (math.pi * robot[side] * step[side] / robot[3] for side in (0, 1))
        allowed_mm += abs(left_mm + right_mm) / 2 * (5e-5 + ((left_mm - right_mm) / robot[2]) ** 2 / 24)
    assert math.dist(got[:2], expected[:2]) < allowed_mm


@pytest.mark.parametrize("robot", [EV3, SPIKE, UNEVEN])
def test_no_error_builds_up_over_five_minutes_of_driving(robot):
    rng = random.Random(1)
    top = round(robot[3] / 90)
    arcs = [(rng.randint(-top // 2, top), rng.randint(-top // 2, top)) for _ in range(300)]
    steps = [arc for arc in arcs for _ in range(250)]
    assert math.dist(drive(robot, steps)[:2], wpilib(robot, steps)[:2]) < 0.5


@pytest.mark.parametrize("robot", [EV3, SPIKE, UNEVEN])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("number", [float, np.float32], ids=["double", "hub's floats"])
def test_after_100_spins_the_heading_matches_the_formula(robot, way, number):
    left_wheel_mm, right_wheel_mm, tread_mm, ticks_per_turn = robot
    step = round(ticks_per_turn / 120) * way
    deg_per_step = (
        360 / (math.tau * tread_mm) * math.pi * (left_wheel_mm + right_wheel_mm) * step / ticks_per_turn
    )
    count = round(36_000 / abs(deg_per_step))
    odometry = Odometry(*map(number, robot))  # NumPy keeps 32 bits through every sum that these enter
    for _ in range(count):
        odometry.update(step, -step)
    x_mm, y_mm, heading_deg, _ = odometry.measure(odometry.snapshot())
    assert type(heading_deg) is number
    assert float(heading_deg) == pytest.approx(count * deg_per_step, abs=0.01)

    # The angle that steers x and y is a sum of its own, and must have kept up too.
    for _ in range(1000):
        odometry.update(abs(step), abs(step))
    far_x_mm, far_y_mm, far_deg, _ = odometry.measure(odometry.snapshot())
    course_deg = math.degrees(math.atan2(far_y_mm - y_mm, far_x_mm - x_mm))
    bent_deg = float(far_deg - heading_deg) / 2
    assert math.remainder(course_deg - bent_deg - count * deg_per_step, 360) == pytest.approx(0, abs=0.01)


def test_the_same_path_gives_the_same_pose_at_any_period():
    def ticks_at(time_ms):
        return (
            math.floor(0.5 * time_ms + 300 * math.sin(time_ms / 900)),
            math.floor(0.5 * time_ms + 400 * math.sin(time_ms / 1300)),
        )

    def pose_when_read_every(period_ms, jitter_ms):
        rng = random.Random(period_ms)
        times_ms = sorted(ms + rng.uniform(0, jitter_ms) for ms in range(0, 29_980, period_ms))
        ticks = [ticks_at(ms) for ms in [0, *times_ms, 30_000]]
        return drive(EV3, [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(ticks)])

    steady = pose_when_read_every(1, 0)
    assert steady[3] > 10_000
    for period_ms in (4, 10, 20):
        pose = pose_when_read_every(period_ms, jitter_ms=12)
        assert pose[2:] == steady[2:]
        assert math.dist(pose[:2], steady[:2]) < 1.5


@given(st.integers(-20_000, 20_000), st.integers(-20_000, 20_000))
def test_one_long_gap_is_followed_as_an_arc(left, right):
    got, expected = drive(UNEVEN, [(left, right)]), wpilib(UNEVEN, [(left, right)])
    assert got == pytest.approx(expected, abs=0.5)


@given(any_robot, st.integers(-3000, 3000), st.integers(-3000, 3000))
def test_a_long_gap_is_cut_into_steps_that_need_no_cutting(robot, left, right):
    odometry = Odometry(*robot)
    steps = []
    odometry.update = lambda *step: steps.append(step)
    most = odometry._limit - 1
    odometry._update_in_parts(left, right)
    assert np.abs(steps).max() <= most
    assert np.sum(steps, axis=0).tolist() == [left, right]


def prove_small_integers(module):
    """Raises OverflowError unless every integer stays within ±2³⁰ for an hour, for every allowed robot.

    By induction: from any state within bounds, any step stays small and ends within those bounds again.
    The totals have no bound but the hour, so theirs comes from how fast a step can make them grow.
    """
    module._SINES = IntervalTable(module._SINES)
    (least_wheel_mm, most_wheel_mm), _, (least_tread_mm, _), (least_ticks, most_ticks) = SETTINGS
    hour_turns = 3600 * allowed("wheel_speed_deg_s")[1] / 360 * 10 / 8  # on a 10 V battery
    hour_mm = hour_turns * math.pi * most_wheel_mm
    carries = {
        "_angle": Interval(0, module._TURN - 1),
        "_twist": Interval(0, module._TURN),
        "_angle_carry": Interval(0, module._CARRY_MASK),
        "_travel_carry": Interval(0, module._CARRY_MASK),
        "_x_carry": Interval(0, module._PLACE_MASK),
        "_y_carry": Interval(0, module._PLACE_MASK),
    }

    def with_tick_of(mm):
        return module.Odometry(mm / math.pi, mm / math.pi, least_tread_mm, 1)

    # Robots differ only in their tread and in the length of each wheel's tick. Each band of lengths stands
    # for every robot whose longer tick lies in it; a shorter tick or a wider tread makes each factor smaller.
    bands = np.geomspace(math.pi * least_wheel_mm / most_ticks, math.pi * most_wheel_mm / least_ticks, 80)
    for short_mm, long_mm in pairwise(bands.tolist()):
        odometry = with_tick_of(long_mm)
        finest = with_tick_of(short_mm)
        most, fewest = finest._limit, odometry._limit - 1
        assert fewest >= 1
        # The angle's two factors are scaled to a bound on their sum, which the next test holds them to.
        odometry._left_angle, odometry._right_angle = Interval(0, module._LARGEST_SUM // most + 1), 0
        odometry._angle_mask = module._CARRY_MASK
        odometry._left_travel = odometry._right_travel = Interval(0, odometry._left_travel)
        odometry._limit, odometry._high_bits = most, finest._high_bits

        def step(ticks, total_ticks, place, odometry=odometry):
            vars(odometry).update(
                carries, left_ticks=total_ticks, right_ticks=total_ticks, _x=place, _y=place
            )
            either = Interval(-ticks, min(ticks, odometry._limit - 1))
            odometry.update(either, either)
            assert all(getattr(odometry, name) in bounds for name, bounds in carries.items())
            odometry.measure(module.Snapshot(total_ticks, total_ticks, odometry._x, odometry._y, 0))
            return max(odometry._x.size, odometry._y.size)

        rounding = 2  # the most that the carries add to x or y in one step
        sizes = sorted({0, most, *np.geomspace(1, most, 40).astype(int).tolist()})
        per_tick = max(
            (step(n, Interval(0, 0), Interval(0, 0)) - rounding) / (m + 1) for m, n in pairwise(sizes)
        )
        hour_ticks = math.ceil(min(hour_mm / short_mm, hour_turns * most_ticks))
        hour_steps = 900_000 + hour_ticks // fewest
        place = Interval.around_zero(math.ceil(hour_ticks * per_tick) + hour_steps * rounding)
        step(most, Interval.around_zero(hour_ticks), place)
        Interval.around_zero(hour_ticks + hour_steps)  # what a wheel can be owed, were the hour one gap


@given(any_robot | st.sampled_from(list(product(*SETTINGS))))
def test_the_angles_factors_keep_to_the_bound_that_the_proof_takes(robot):
    odometry = Odometry(*robot)
    assert odometry._left_angle + odometry._right_angle <= _LARGEST_SUM // odometry._limit + 1
    assert odometry._angle_mask <= _CARRY_MASK


def test_no_integer_passes_2_to_the_30_in_an_hour_at_full_speed():
    prove_small_integers(Firmware(load_robot("ev3")).load("lib.position.odometry"))


@pytest.mark.parametrize(
    ("constant", "value"), [("_LONGEST_STEP_MM", 33), ("_PLACE_BITS", 18), ("_LARGEST_SUM", 1 << 30)]
)
def test_the_proof_finds_an_overflow_where_there_is_one(constant, value):
    module = Firmware(load_robot("ev3")).load("lib.position.odometry")
    setattr(module, constant, value)
    with pytest.raises(OverflowError):
        prove_small_integers(module)


@pytest.mark.parametrize("twist_deg", [30, -100, 7230])
def test_a_twist_turns_the_heading_and_the_way_that_follows(twist_deg):
    odometry = Odometry(*EV3)
    odometry.set_twist(1000 * twist_deg)
    odometry.update(1000, 1000)
    x_mm, y_mm, heading_deg, distance_mm = odometry.measure(odometry.snapshot())
    assert heading_deg == pytest.approx(twist_deg)
    assert complex(x_mm, y_mm) == pytest.approx(cmath.rect(distance_mm, math.radians(twist_deg)), abs=0.1)
    assert odometry.wheels_deg(odometry.snapshot()) == 0


@extreme_robots
def test_the_most_extreme_robots_keep_their_scale(robot):
    ticks = round(robot[3])
    x_mm, y_mm, _, _ = drive((robot[0], robot[0], *robot[2:]), [(ticks, ticks)])
    assert (x_mm, y_mm) == pytest.approx((math.pi * robot[0], 0), abs=0.06)
    assert drive(robot, [(ticks, -ticks)])[2] == pytest.approx(180 * (robot[0] + robot[1]) / robot[2])


UNDER_HEAP_LOCK = """
import micropython
from lib.position.odometry import Odometry, Snapshot

def run(odometry, steps):
    allocated = None
    micropython.heap_lock()
    for index in range(len(steps)):
        odometry.update(steps[index][0], steps[index][1])
    try:
        allocated = [index]
    except MemoryError:
        pass
    micropython.heap_unlock()
    assert allocated is None, "the heap was not locked"

odometry = Odometry(*{robot})
run(odometry, {steps})
now = odometry.snapshot()
print([now.left_ticks, now.right_ticks, now.x, now.y, now.twist_mdeg])
"""


def test_the_update_runs_with_the_heap_locked_and_agrees_with_cpython(micropython):
    rng = random.Random(2)
    steps = [(rng.randint(-4, 9), rng.randint(-9, 9)) for _ in range(1000)] + [(0, 0), (5000, -300)]
    script = UNDER_HEAP_LOCK.format(robot=EV3, steps=steps)
    done = subprocess.run([micropython, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    odometry = Odometry(*EV3)
    for step in steps:
        odometry.update(*step)
    assert json.loads(done.stdout) == list(vars(odometry.snapshot()).values())
