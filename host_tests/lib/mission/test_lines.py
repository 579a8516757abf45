"""Following a line, and squaring on one. tools/benchmarks/lines.py has the figures of 100 runs."""

import math

import pytest

from benchmarks.bench import HUBS, STANDARD, Bench
from benchmarks.lines import ROWS, START, blob, mat, stroke, toward, with_two_floors
from posthunt.inputs.robot_file import load_robot

PRIME = with_two_floors(load_robot("prime"))
AHEAD_MM = PRIME.sensors.floor_ahead_mm


def at(x_mm, y_mm=0):
    return START[0] + x_mm, START[1] + y_mm


def line(*places, width_mm=20):
    return stroke([at(*place) for place in places], 8, width_mm)


def on_mat(*strokes, heading_deg=0):
    return Bench(PRIME, STANDARD, 0, table=mat(START, heading_deg, 85, strokes))


def place_of(bench):
    x_mm, y_mm, heading_deg = bench.pose()
    return x_mm - START[0], y_mm - START[1], heading_deg


@pytest.mark.parametrize("hub", HUBS)
@pytest.mark.parametrize("name", ["course at 180 mm/s", "square, one sensor 30 % weaker"])
def test_every_hub_gets_there_in_a_hall(hub, name):
    assert ROWS[name](load_robot(hub), HUBS.index(hub))[:2] == ("done", True)


@pytest.mark.parametrize("hub", HUBS)
def test_it_rounds_a_bend(hub):
    assert ROWS["bend at 200 mm/s"](load_robot(hub), HUBS.index(hub))[:2] == ("done", True)


@pytest.mark.parametrize("edge", ["left", "right"])
@pytest.mark.parametrize("corner_deg", [40, 120])
def test_it_rounds_a_corner_on_either_edge(edge, corner_deg):
    bench = on_mat(line((0, 0), (250, 0), toward((250, 0), corner_deg, 500)))
    assert bench.rover.follow_line(450, edge) == "done"
    assert math.dist(place_of(bench)[:2], toward((250, 0), corner_deg, 200)) < 40


@pytest.mark.parametrize(
    ("strokes", "speed_mm_s"),
    [
        ([line((0, 0), (900, 0)), line((250, -300), (250, 300))], 40),
        ([line((0, 0), (900, 0)), line((250, -300), (250, 300))], 5000),
        ([line((0, 0), (220, 0)), line((300, 0), (900, 0))], 180),
        ([blob(at(280, -30), 8, 150), line((0, 0), (900, 0))], 180),
        ([blob(at(280, -30), 25, 150), line((0, 0), (900, 0))], 180),
    ],
    ids=["a crossing, slowly", "a crossing, flat out", "a gap", "black artwork", "grey artwork"],
)
def test_it_goes_straight_over(strokes, speed_mm_s):
    bench = on_mat(*strokes)
    assert bench.rover.follow_line(500, speed_mm_s=speed_mm_s) == "done"
    assert place_of(bench)[:2] == pytest.approx((500, -10), abs=15)


@pytest.mark.parametrize("width_mm", [20, 50])
def test_a_line_is_lost_at_its_end(width_mm):
    bench = on_mat(line((0, 0), (300, 0), width_mm=width_mm))
    assert bench.rover.follow_line(700) == "lost"
    assert place_of(bench)[0] == pytest.approx(300, abs=80)


@pytest.mark.parametrize("way", [1, -1])
def test_a_sensor_off_the_middle_rounds_a_sharp_corner_too(way):
    strokes = [line((0, 40), (250, 40), toward((250, 40), way * 120, 600))]
    bench = Bench(PRIME.changed("sensors", floor_right_mm=40), STANDARD, 0, table=mat(START, 0, 85, strokes))
    assert bench.rover.follow_line(550) == "done"
    assert place_of(bench)[2] == pytest.approx(way * 120, abs=5)


def test_it_follows_a_thin_line_round_a_tight_bend():
    arc = [toward((200, 100), angle_deg, 100) for angle_deg in range(-90, 91, 5)]
    bench = on_mat(line((0, 0), *arc, (-300, 200), width_mm=12))
    assert bench.rover.follow_line(650) == "done"
    assert place_of(bench)[1:] == pytest.approx((206, 180), abs=8)


def test_a_distance_that_ends_just_past_a_corner_ends_on_the_line():
    bench = on_mat(line((0, 0), (250, 0), (250, -400), width_mm=50))
    assert bench.rover.follow_line(260) == "done"
    assert place_of(bench)[:2] == pytest.approx((225, -60), abs=20)


def test_a_line_that_is_not_there_is_lost_and_the_robot_faces_as_it_did():
    bench = on_mat()
    assert bench.rover.follow_line(1000) == "lost"
    assert place_of(bench) == pytest.approx((0, 0, 0), abs=6)


def test_a_robot_that_is_pushed_off_its_line_is_lost():
    bench = on_mat(line((0, 0), (2000, 0)))
    bench.world.at(bench.world.now_ms + 2000, lambda: bench.world.chassis.place(*at(300, 300), 0))
    assert bench.rover.follow_line(1000) == "lost"
    assert bench.rover.distance_mm() < 400


def test_a_grey_that_reads_like_an_edge_is_not_followed():
    bench = on_mat(line((0, 0), (2000, 0)))
    sensor = bench.world.floors["floor"]
    bench.world.at(bench.world.now_ms + 2000, lambda: setattr(sensor, "reflection_pct", lambda _: 46))
    assert bench.rover.follow_line(1000) == "lost"


@pytest.mark.parametrize(
    "artwork",
    [
        [blob(at(300, -20), 8, 200)],
        [blob(at(250, 0), 8, 50), blob(at(275, -60), 8, 50)],
        [blob(at(300), 40, 200)],
    ],
    ids=["round", "a blot under each sensor", "pale"],
)
def test_it_drives_over_artwork_to_square_on_the_line(artwork):
    bench = on_mat(*artwork, line((500, -500), (500, 500)), heading_deg=5)
    assert bench.rover.square_on_line() == "done"
    assert place_of(bench)[::2] == pytest.approx((490 - AHEAD_MM, 0), abs=2)


def test_it_squares_again_from_the_edge_and_on_a_line_that_ends_beside_it():
    bench = on_mat(line((200, -300), (200, 22)), heading_deg=-3)
    assert [bench.rover.square_on_line() for _ in range(2)] == ["done"] * 2
    assert place_of(bench)[::2] == pytest.approx((190 - AHEAD_MM, 0), abs=2)


def test_with_no_line_to_square_on_it_is_lost():
    assert on_mat().rover.square_on_line(speed_mm_s=400) == "lost"


def test_each_floor_sensor_reads_what_is_under_it():
    rover = on_mat(line((0, -60), (300, -60))).rover
    assert rover.reflection_pct("second_floor") < 30 and rover.reflection_pct() > 70


def test_squaring_names_the_sensor_that_it_lacks():
    with pytest.raises(Exception, match=r"^no second floor$"):
        Bench(load_robot("prime"), STANDARD, 0).rover.square_on_line()
