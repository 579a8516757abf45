"""Walls and lines. tools/benchmarks/missions.py has the figures of 100 runs."""

import pytest

from benchmarks.missions import ROWS, table
from benchmarks.motions import GYM, STANDARD, Bench
from posthunt.inputs.arena import Arena
from posthunt.inputs.robot_file import load_robot

PRIME = load_robot("prime")
TWO_EYES = PRIME.changed("ports", second_floor="A")


@pytest.mark.parametrize("hub", ["ev3", "spike", "prime", "xrp"])
@pytest.mark.parametrize("name", ["square_on_wall", "square_on_wall, backward", "square_on_line"])
def test_every_hub_squares_in_a_hall(hub, name):
    assert ROWS[name].error(load_robot(hub), GYM, len(hub)) <= ROWS[name].bound


@pytest.mark.parametrize("grip_pct", [20, 100], ids=["slips", "stalls"])
@pytest.mark.parametrize("x_mm", [250, 70], ids=["from afar", "touching already"])
def test_a_wall_is_felt_and_slip_is_kept_out_of_the_pose(grip_pct, x_mm):
    start_deg = 180 if x_mm == 70 else 170
    level = STANDARD.changed(grip_duty_pct=grip_pct, start_error_mm=0, start_error_deg=0)
    bench = Bench(PRIME, level, 0, table=table((x_mm, 570, start_deg)))
    bench.rover.reset(x_mm, 570, start_deg)
    assert bench.rover.square_on_wall() == "done"
    assert bench.pose()[::2] == pytest.approx((70, 180), abs=1)
    assert bench.rover.pose()[::2] == pytest.approx((70, 180), abs=6)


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


@pytest.mark.parametrize("call", ["square_on_wall", "square_on_line"])
def test_with_nothing_to_square_on_the_robot_is_lost(call):
    assert getattr(Bench(TWO_EYES, STANDARD, 0, table=Arena()).rover, call)() == "lost"


@pytest.mark.parametrize(("hub", "seed"), [("prime", 0), ("prime", 3), ("ev3", 5), ("spike", 6), ("xrp", 1)])
def test_either_edge_of_a_dark_or_light_line_is_followed_round_a_bend(hub, seed):
    row = ROWS["follow_line, from the line's middle"]
    assert row.error(load_robot(hub), STANDARD, seed) <= row.bound


def test_a_line_that_is_not_there_is_lost_and_the_robot_faces_as_it_did():
    bench = Bench(PRIME, STANDARD, 0, table=table((400, 570, 0)))
    assert bench.rover.follow_line(1000) == "lost"
    assert bench.pose() == pytest.approx((400, 570, 0), abs=6)


def test_a_robot_that_is_pushed_off_its_line_is_lost():
    bench = Bench(PRIME, STANDARD, 0, table=table((400, 570, 0), lines=[[(300, 570), (2000, 570)]]))
    bench.world.at(bench.world.now_ms + 2000, lambda: bench.world.chassis.place(700, 900, 0))
    assert bench.rover.follow_line(1000) == "lost"
    assert bench.rover.distance_mm() < 400


def test_each_floor_sensor_reads_what_is_under_it():
    line = [(300, 510), (700, 510)]
    rover = Bench(TWO_EYES, STANDARD, 0, table=table((400, 570, 0), lines=[line])).rover
    assert rover.reflection_pct("second_floor") < 30 and rover.reflection_pct() > 70


def test_the_force_sensor_can_end_a_move():
    rover = Bench(PRIME.changed("ports", touch="A"), STANDARD, 0, table=table((200, 570, 180))).rover
    assert not rover.pressed()
    assert rover.straight(300, until=rover.pressed) == "until"


def test_squaring_on_a_line_names_the_sensor_that_it_lacks():
    with pytest.raises(Exception, match=r"^no second floor$"):
        Bench(PRIME, STANDARD, 0).rover.square_on_line()


@pytest.mark.parametrize("hub", ["prime", "xrp"])
def test_a_line_is_lost_at_its_end(hub):
    bench = Bench(load_robot(hub), STANDARD, 0, table=table((400, 570, 0), lines=[[(300, 570), (900, 570)]]))
    assert bench.rover.follow_line(800) == "lost"
    assert abs(bench.pose()[2]) < 170 and 750 < bench.pose()[0] < 1000


def test_squaring_on_a_line_works_from_its_edge():
    bench = Bench(TWO_EYES, STANDARD, 0, table=table((400, 570, 10), lines=[[(700, 200), (700, 900)]]))
    assert [bench.rover.square_on_line() for _ in range(4)] == ["done"] * 4
    assert bench.pose()[::2] == pytest.approx((690 - TWO_EYES.sensors.floor_ahead_mm, 0), abs=4)
