"""Walls. tools/benchmarks/motions.py has the figures of 100 runs."""

import pytest

from benchmarks.bench import GYM, STANDARD, Bench, table
from benchmarks.motions import ROWS
from posthunt.inputs.arena import Arena, Box
from posthunt.inputs.robot_file import load_robot

PRIME = load_robot("prime")


@pytest.mark.parametrize("hub", ["ev3", "spike", "prime", "xrp"])
@pytest.mark.parametrize("name", ["square_on_wall", "square_on_wall, backward"])
def test_every_hub_squares_from_30_degrees_in_a_hall(hub, name):
    assert ROWS[name].error(load_robot(hub), GYM, 2 * len(hub)) <= ROWS[name].bound


@pytest.mark.parametrize("grip_pct", [20, 100], ids=["slips", "stalls"])
@pytest.mark.parametrize("x_mm", [250, 70], ids=["from afar", "touching already"])
def test_a_wall_is_felt_and_slip_is_kept_out_of_the_pose(grip_pct, x_mm):
    start_deg = 180 if x_mm == 70 else 170
    level = STANDARD.changed(grip_duty_pct=grip_pct, start_error_mm=0, start_error_deg=0)
    slipped_mm = []
    for seed in range(3):
        bench = Bench(PRIME, level, seed, table=table((x_mm, 570, start_deg)))
        bench.rover.reset(x_mm, 570, start_deg)
        assert bench.rover.square_on_wall() == "done"
        assert bench.pose()[::2] == pytest.approx((70, 180), abs=1)
        slipped_mm.append(abs(bench.rover.pose()[0] - 70))
    assert sorted(slipped_mm)[1] < 10 and max(slipped_mm) < 30


def test_a_crease_in_the_mat_is_not_taken_for_the_wall():
    bench = Bench(PRIME, STANDARD, 0, table=table((300, 570, 180)))
    wheels, held = bench.world.wheels.values(), []

    def hold_until_pushed_firmly():
        if bench.world.chassis.x_mm < 250 and not held:
            for wheel in wheels:
                wheel.blocked = wheel.duty_pct < 30
            held.extend(wheel for wheel in wheels if not wheel.blocked)

    bench.world.every(bench.world.now_ms, 4, hold_until_pushed_firmly)
    assert bench.rover.square_on_wall() == "done"
    assert held and bench.pose()[0] == pytest.approx(70, abs=1)


def test_a_boxs_corner_is_no_wall():
    box = Box(x_mm=700, y_mm=700, length_mm=200, width_mm=200)
    bench = Bench(PRIME, STANDARD, 0, table=table((490, 490, 45)).model_copy(update={"box": [box]}))
    assert bench.rover.square_on_wall() == "lost" and bench.touched


def test_two_corners_that_hold_it_45_degrees_round_are_no_wall():
    boxes = [Box(x_mm=800 + step, y_mm=295 + step, length_mm=200, width_mm=200) for step in (0, 45)]
    bench = Bench(PRIME, STANDARD, 0, table=table((500, 450, 0)).model_copy(update={"box": boxes}))
    assert bench.rover.square_on_wall() == "lost" and bench.pose()[2] == pytest.approx(-45, abs=3)


@pytest.mark.parametrize("after_ms", [900, 2300])
def test_a_cable_that_is_pulled_while_squaring_stops_the_robot_where_it_is(after_ms):
    bench = Bench(load_robot("ev3"), STANDARD, 0, table=table((220, 570, 190)))
    world = bench.world
    world.at(world.now_ms + after_ms, lambda: world.unplug("B"))
    with pytest.raises(Exception, match="no left motor"):
        bench.rover.square_on_wall()
    assert world.now_ms < 6000 and bench.pose()[2] == pytest.approx(185, abs=10)


def test_with_no_wall_to_square_on_the_robot_is_lost():
    assert Bench(PRIME, STANDARD, 0, table=Arena()).rover.square_on_wall() == "lost"


def test_the_force_sensor_can_end_a_move():
    rover = Bench(PRIME.changed("ports", touch="A"), STANDARD, 0, table=table((200, 570, 180))).rover
    assert not rover.pressed()
    assert rover.straight(300, until=rover.pressed) == "until"
