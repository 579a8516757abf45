"""A program's moves end where they were meant to, and the ways to end them early."""

import math

import pytest

from benchmarks.bench import STANDARD, Bench, trace
from benchmarks.motions import ROWS
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot, robot_from


def bench_of(robot="spike", level=LEVELS["ideal"]):
    return Bench(load_robot(robot), level, 0)


@pytest.mark.parametrize("robot", ["spike", "prime"])
@pytest.mark.parametrize(
    ("call", "amount", "times", "end"),
    [("turn", 10, 36, (0, 0, 360)), ("turn", 2, 45, (0, 0, 90)), ("straight", 1, 100, (100, 0, 0))],
)
def test_small_moves_add_up(robot, call, amount, times, end):
    bench = bench_of(robot)
    assert {getattr(bench.rover, call)(amount) for _ in range(times)} == {"done"}
    assert bench.pose() == pytest.approx(end, abs=2)


@pytest.mark.parametrize(("duties", "distance_mm"), [((60, -60), 300), ((100, 100), 20), ((100, 40), 20)])
def test_a_move_is_measured_from_where_it_was_asked_for(duties, distance_mm):
    rover = bench_of(level=STANDARD).rover  # where the robot spins on while `reset` works
    rover.set_duties(*duties)
    rover.wait(500)
    rover.reset()
    assert rover.straight(distance_mm) == "done"
    x_mm, y_mm, heading_deg = rover.pose()
    assert (x_mm, heading_deg) == pytest.approx((distance_mm, 0), abs=2) and abs(y_mm) < 12


def test_a_move_sets_off_in_the_frame_in_which_the_last_arrived_and_time_still_passes():
    bench = bench_of("prime", STANDARD)
    rover, world = bench.rover, bench.world
    rover.turn(10)
    arrived_ms, speeds_mm_s = world.now_ms, []
    world.at(arrived_ms + 20, lambda: speeds_mm_s.append(bench.robot.drive.forward_mm_s))
    rover.straight(100)
    assert 0 < speeds_mm_s[0] < 40  # only the rest of that frame's share of the ramp
    arrived_ms = world.now_ms
    assert {rover.turn(0) for _ in range(10)} == {"done"} and world.now_ms - arrived_ms > 100


def test_a_fast_move_that_is_off_its_line_near_the_end_needs_no_hop():
    bench = bench_of("prime")
    world, pose, headings_deg, shoves = bench.world, bench.robot.pose, [], [35]

    def watch():
        x_mm, _, heading_deg = world.chassis.pose()
        headings_deg.append(abs(heading_deg))
        if x_mm > 630 and shoves:
            with world.processor.unmetered():
                pose.reset(x_mm, shoves.pop(), heading_deg)

    world.every(world.now_ms + 1, 20, watch)
    assert bench.rover.straight(900, power_pct=100) == "done"
    assert bench.pose() == pytest.approx((900, -35, 0), abs=10)
    assert max(headings_deg) < 45


def test_places_too_near_for_a_track_add_up():
    bench = bench_of("prime")
    assert {bench.rover.go_to(4 * step, 0) for step in range(1, 26)} == {"done"}
    assert bench.pose() == pytest.approx((100, 0, 0), abs=2)


def test_a_rolling_robot_goes_back_to_where_it_was_asked_to_stay():
    rover = bench_of("ev3").rover
    rover.set_duties(100, 100)
    rover.wait(600)
    rover.reset()
    assert rover.go_to(0, 0) == "done"
    assert rover.pose() == pytest.approx((0, 0, 0), abs=5)


def test_set_speeds_serves_later_moves_that_give_none():
    rover = bench_of("prime").rover

    def seconds(call, *arguments):
        began_ms = rover.clock_ms()
        assert call(*arguments) == "done"
        return (rover.clock_ms() - began_ms) / 1000

    rover.set_speeds(100, 45)
    rover.set_speeds(speed_deg_s=90)
    taken = [seconds(rover.straight, 100), seconds(rover.turn, 90), seconds(rover.turn, 90, 180)]
    assert taken == pytest.approx([1.15, 1.15, 0.7], abs=0.1)


def test_drive_holds_its_speeds_and_its_heading_until_a_motion():
    bench = bench_of("prime", STANDARD)
    rover, chassis = bench.rover, bench.world.chassis
    start_deg = chassis.pose()[2]
    rover.drive(-200)
    bench.world.knock(20)
    rover.wait(1500)
    assert (chassis.left.speed_mm_s, chassis.pose()[2]) == pytest.approx((-200, start_deg), abs=8)
    rover.drive(5000, 900)  # too fast, so it keeps the curve
    rover.wait(1000)
    assert chassis.right.speed_mm_s / chassis.left.speed_mm_s == pytest.approx(0.7, abs=0.03)
    assert rover.straight(10) == "done" and not chassis.left.duty_pct


def test_done_means_there_even_with_friction_that_is_not_yet_learnt():
    rover = bench_of("ev3", STANDARD.changed(friction_duty_pct=25)).rover
    for heading_deg in (10, -20, 90, 87):
        assert rover.turn_to(heading_deg) == "done"
        rover.wait(300)
        assert rover.heading_deg() == pytest.approx(heading_deg, abs=3)


def test_after_a_move_that_was_cut_short_the_next_starts_from_where_the_robot_is():
    rover = bench_of().rover
    assert rover.straight(1000, timeout_ms=500) == "timed_out"
    x_mm = rover.pose()[0]
    assert 100 < x_mm < 220
    assert rover.straight(50) == "done"
    assert rover.pose()[0] == pytest.approx(x_mm + 50, abs=2)


def test_turn_to_takes_the_shorter_way():
    rover = bench_of().rover
    rover.reset(heading_deg=710)
    assert rover.turn_to(20) == "done"
    assert rover.heading_deg() == pytest.approx(740, abs=1.5)


def test_correct_declares_only_what_it_is_given_and_later_moves_keep_to_it():
    bench = bench_of()
    rover = bench.rover
    rover.straight(100)
    rover.correct(y_mm=500, heading_deg=90)
    assert (*rover.pose(), rover.distance_mm()) == pytest.approx((100, 500, 90, 100), abs=2)
    rover.straight(100)
    assert rover.pose() == pytest.approx((100, 600, 90), abs=2)
    assert bench.pose() == pytest.approx((200, 0, 0), abs=3)


def test_a_circle_backward_undoes_the_same_one_forward():
    bench = bench_of()
    assert bench.rover.circle(200, -90, backward=True) == "done"
    assert bench.pose() == pytest.approx((-200, -200, 90), abs=6)
    assert bench.rover.circle(200, -90) == "done"
    assert bench.pose() == pytest.approx((0, 0, 0), abs=6)


def test_go_to_reverses_and_ends_on_a_heading():
    bench = bench_of()
    path = trace(bench)
    assert (
        bench.rover.go_to(-300, 200, via=[(-300, 0)], backward=True, smooth=True, heading_deg=-45) == "done"
    )
    assert bench.pose() == pytest.approx((-300, 200, -45), abs=10)  # so much may be left to one side
    assert bench.rover.distance_mm() < -450
    assert min(math.dist(place, (-300, 0)) for place in path) < 25


@pytest.mark.parametrize("via", [[(200, 0), (200, 0), (0, 1)], [(30, 0), (30, 30), (60, 30), (60, 0)]])
def test_a_smooth_route_survives_repeats_reversals_and_short_legs(via):
    rover = bench_of().rover
    assert rover.go_to(100, -100, via=via, smooth=True) == "done"
    assert rover.pose()[:2] == pytest.approx((100, -100), abs=10)


def test_a_long_route_is_laid_without_starving_the_motors():
    bench = Bench(
        robot_from({"extends": "spike", "ports": {"ir": ""}, "motors": {"arm": "F"}}, "arm"), STANDARD, 0
    )
    arm, angles_deg = bench.world.attachments["arm"], []
    bench.world.every(bench.world.now_ms + 1, 20, lambda: angles_deg.append(arm.angle_deg))
    via = [
        (400 * math.sin(at * math.pi / 100), 400 - 400 * math.cos(at * math.pi / 100)) for at in range(100)
    ]
    bench.rover.motor("arm").run_to(40, wait=False)
    assert bench.rover.go_to(0, 800, via=via, smooth=True) == "done"
    assert max(angles_deg) == pytest.approx(40, abs=4)


@pytest.mark.parametrize("name", [name for name in ROWS if "slalom" in name or "waypoints" in name])
def test_a_smooth_route_keeps_its_bound(name):
    if "WPILib" in name:
        pytest.importorskip("wpimath")
    assert ROWS[name].error(load_robot("prime"), STANDARD, 0) <= ROWS[name].bound


@pytest.mark.parametrize(
    ("move", "seconds"),
    [
        (lambda rover: rover.straight(200, speed_mm_s=100), 2),
        (lambda rover: rover.straight(1200, speed_mm_s=600), 2.3),  # more than the gentle power gives
        (lambda rover: rover.turn(90, speed_deg_s=45), 2),
        (lambda rover: rover.circle(100, 90, speed_mm_s=80), 2),
        (lambda rover: rover.go_to(200, 0, speed_mm_s=100), 2),
    ],
)
def test_a_motion_keeps_to_its_speed(move, seconds):
    rover = bench_of().rover
    began_ms = rover.clock_ms()
    assert move(rover) == "done"
    assert 0 < (rover.clock_ms() - began_ms) / 1000 - seconds + 0.05 < 0.4


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        ("straight", [900]),
        ("turn", [900]),
        ("turn_to", [179]),
        ("circle", [200]),
        ("go_to", [0, 900]),
        ("square_on_wall", []),
    ],
)
def test_until_and_a_timeout_end_any_motion_at_rest(call, arguments):
    bench = bench_of()
    rover = bench.rover
    for ending, outcome in (
        ({"until": lambda: rover.clock_ms() > 300}, "until"),
        ({"timeout_ms": 100}, "timed_out"),
    ):
        began_ms = rover.clock_ms()
        assert getattr(rover, call)(*arguments, **ending) == outcome
        assert rover.clock_ms() - began_ms < 900
        assert max(abs(wheel.speed_mm_s) for wheel in bench.world.wheels.values()) < 15


def test_until_may_open_a_sensor_on_the_way_and_the_move_goes_on():
    rover = bench_of().rover
    assert rover.straight(300, until=lambda: rover.pose()[0] > 100 and rover.sonar_mm()) == "done"
    assert rover.pose()[0] == pytest.approx(300, abs=2)


def test_an_until_that_is_true_already_moves_nothing():
    bench = bench_of()
    assert bench.rover.straight(300, until=lambda: True) == "until"
    assert bench.world.judge.moving_ms == 0


def test_an_until_that_drives_is_refused_and_the_wheels_stop():
    bench = bench_of()
    rover = bench.rover
    with pytest.raises(RuntimeError, match="until may read"):
        rover.straight(300, until=lambda: rover.pose()[0] > 50 and rover.turn(10))
    rover.wait(100)
    assert not any(wheel.duty_pct for wheel in bench.world.wheels.values())


def test_a_loop_reads_a_pose_that_is_at_most_a_tick_old():
    bench = bench_of("ev3")
    bench.rover.set_duties(100, 100)
    behind_mm = [-bench.rover.pose()[0] + bench.world.chassis.x_mm for _ in range(200)]
    assert bench.world.chassis.x_mm > 400
    assert max(behind_mm) < 0.004 * 707 + 1  # a tick at full speed, and one of the encoder's
