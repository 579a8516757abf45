import math
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lib.position.odometry import Odometry, Snapshot
from lib.position.pose import Pose
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.world.world import World

paths = st.lists(st.tuples(st.integers(-400, 400), st.integers(-400, 400)), max_size=6)
poses = st.tuples(st.floats(-5000, 5000), st.floats(-5000, 5000), st.floats(-3600, 3600))


def new_pose():
    return Pose(Odometry(81.0, 80.7, 132.6, 360))


def drive(pose, path):
    for step in path:
        pose.odometry.update(*step)
    pose.refresh()
    return pose


def boot(name, level=LEVELS["ideal"], counts=(0, 0), tick_ms=None):
    """The firmware's Robot with its motors connected, and the world around it."""
    spec = load_robot(name)
    world = World(spec, Arena(), level, 0)
    for wheel, count in zip(world.wheels.values(), counts, strict=True):
        wheel.motor_mm += count / wheel.ticks_per_mm
    firmware = Firmware(spec, standins_for(world))
    if tick_ms:
        firmware.load("hw.config").Settings.tick_ms = tick_ms
    config = firmware.load("hw.config")
    robot = firmware.load("lib.robot").Robot(config.Hub(config.Settings), config.Settings)
    robot.connect(("left_motor", "right_motor"))
    return robot, world, firmware


def play(robot, world, duties, duration_ms):
    for wheel, duty_pct in zip(world.wheels.values(), duties, strict=True):
        wheel.set_duty(duty_pct)
    until_ms = world.now_ms + duration_ms
    while world.now_ms < until_ms:
        robot.play(iter(()))


@given(paths, poses, paths)
def test_after_a_reset_the_robot_goes_on_from_the_declared_pose(before, declared, after):
    pose = drive(new_pose(), before)
    pose.reset(*declared)
    assert pose.now() == pytest.approx(declared, abs=1e-6)

    ahead_mm, right_mm, turned_deg = drive(new_pose(), after).now()
    cos, sin = math.cos(math.radians(declared[2])), math.sin(math.radians(declared[2]))
    x_mm, y_mm, heading_deg = drive(pose, after).now()
    assert x_mm == pytest.approx(declared[0] + ahead_mm * cos - right_mm * sin, abs=0.2)
    assert y_mm == pytest.approx(declared[1] + ahead_mm * sin + right_mm * cos, abs=0.2)
    assert heading_deg == pytest.approx(declared[2] + turned_deg, abs=1e-6)


@given(st.lists(paths, max_size=5))
def test_resets_to_where_it_is_leave_the_pose_and_the_counters_alone(legs):
    plain, reset = new_pose(), new_pose()
    for leg in legs:
        drive(plain, leg)
        drive(reset, leg)
        reset.reset(*reset.now())
        reset.reset_distance(123)
    assert reset.now() == pytest.approx(plain.now(), abs=1e-6)
    assert vars(reset.odometry.snapshot()) == vars(plain.odometry.snapshot())


@given(paths, poses, paths)
def test_distance_and_pose_are_reset_apart(before, declared, after):
    pose = drive(new_pose(), before)
    distance_mm = pose.distance_mm()
    pose.reset(*declared)
    assert pose.distance_mm() == distance_mm
    pose.reset_distance(50)
    assert drive(pose, after).distance_mm() == pytest.approx(50 + drive(new_pose(), after).distance_mm())


def test_a_reset_can_declare_where_the_robot_was():
    pose = drive(new_pose(), [(300, 100)])
    then = pose.snapshot
    drive(pose, [(360, 360)])
    pose.reset(1000, 0, 90, then)
    assert pose.at(then) == pytest.approx((1000, 0, 90))
    assert pose.now()[:2] == pytest.approx((1000, 254), abs=1.5)


def test_a_reset_shows_at_once_though_the_pose_was_just_asked_for():
    pose = drive(new_pose(), [(300, 100)])
    pose.now()
    pose.reset(10, 20, 30)
    assert pose.now() == pose.at(pose.snapshot) == pytest.approx((10, 20, 30))


@given(st.lists(st.integers(18, 60), min_size=20, max_size=40), st.integers(0, 300))
def test_a_recent_moment_is_found_however_late_the_frames_came(gaps_ms, age_ms):
    pose = new_pose()
    now_ms = 0
    for gap_ms in gaps_ms:
        now_ms += gap_ms
        pose.odometry.update(gap_ms, gap_ms)  # so that the count of ticks tells the time
        pose.odometry.set_twist(100 * now_ms)
        pose.begin_frame(pose.odometry.snapshot(), now_ms)
    found = pose.snapshot_at(now_ms - age_ms)
    assert [found.left_ticks, found.twist_mdeg / 100] == pytest.approx(
        [now_ms - age_ms] * 2, abs=max(gaps_ms) / 16 + 0.5
    )


@pytest.mark.parametrize("name", ["ev3", "spike"])
@pytest.mark.parametrize("counts", [(1, -1), (12_345, -777), (-(2**29), 2**29)])
def test_any_starting_count_leaves_the_pose_where_it_was(name, counts):
    found = []
    for start in ((0, 0), counts):
        robot, world, _ = boot(name, counts=start)
        play(robot, world, (0, 0), 100)
        assert robot.pose.now() == (0, 0, 0)
        play(robot, world, (60, 40), 1000)
        found.append(robot.pose.now())
    assert found[0][0] > 100
    assert found[1] == pytest.approx(found[0], abs=0.01)


@pytest.mark.parametrize("tick_ms", [4, 10, 20])
def test_the_pose_follows_the_truth_with_a_late_timer_and_across_a_clock_wrap(tick_ms):
    level = LEVELS["ideal"].model_copy(update={"late_calls_pct": 30})
    robot, world, firmware = boot("spike", level, tick_ms=tick_ms)
    clock = firmware.modules["utime"].ticks_ms
    clock_ms, behind_ms = clock(), world.now_ms - robot.now_ms
    for duties in [(70, 70), (70, 30), (-40, 40), (30, 80), (90, 90), (0, 0)]:
        play(robot, world, duties, 1500)
    assert clock() < clock_ms
    assert world.now_ms - robot.now_ms == pytest.approx(behind_ms, abs=12)  # a wait can be that late
    assert math.dist(robot.pose.now()[:2], world.chassis.pose()[:2]) < 8  # a tick of one wheel is 0.34°
    assert robot.pose.now()[2] == pytest.approx(world.chassis.pose()[2], abs=0.7)


def read_with_interrupt(read, interrupt, at_bytecode):
    """What `read` returns if `interrupt` runs before that bytecode of it, and whether it has that many."""
    count = 0

    def trace(frame, event, _argument):
        nonlocal count
        frame.f_trace_opcodes = True
        if event == "opcode":
            if count == at_bytecode:
                interrupt()
            count += 1
        return trace

    earlier = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 must be asked before tracing starts
    sys.settrace(trace)
    try:
        return read(), count > at_bytecode
    finally:
        sys.settrace(earlier)


def torn_reads(robot, world):
    """Fires the real timer at each bytecode of a pose read in turn. Returns those tried, and those torn."""

    def read():
        robot.pose.refresh()
        return robot.pose.now(), robot.pose.distance_mm()

    tried, torn = 0, 0
    while True:
        before = read()
        during, fired = read_with_interrupt(read, lambda: world.advance(12), tried)
        if not fired:
            return tried, torn
        after = read()
        assert before != after
        tried += 1
        torn += during not in (before, after)


@pytest.mark.parametrize("duties", [(90, 60), (90, 0), (0, -90), (70, -70)])
def test_a_pose_read_is_whole_wherever_the_timer_fires(duties):
    robot, world, _ = boot("spike")
    play(robot, world, duties, 500)
    tried, torn = torn_reads(robot, world)
    assert tried > 100
    assert torn == 0


def test_a_read_that_does_not_look_twice_would_be_torn():
    robot, world, _ = boot("spike")
    odometry = robot.odometry
    odometry.snapshot = lambda: Snapshot(
        odometry.left_ticks, odometry.right_ticks, odometry._x, odometry._y, 0
    )
    play(robot, world, (90, 60), 500)
    assert torn_reads(robot, world)[1] > 0
