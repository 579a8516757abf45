"""What the sonars, the floor sensor and both kinds of IR report."""

import math
from itertools import groupby, pairwise
from statistics import mean, pstdev

import pytest
from pytest import approx

from host_tests.tools.sim.bench import ROBOTS, Bench, at, fills, post
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.sim.world.world import World

NO_ECHO = 2550
NOTHING = (None, None)


def sonar_mm(*posts, port="S1", **changes):
    bench = Bench(*posts, **changes)
    bench.wait(101)
    return bench.device("UltrasonicSensor", port).distance()


def facing_the_robot(number, distance_mm, bearing_deg, off_deg=0, origin=(40, 0)):
    facing_deg = (bearing_deg + 180 + off_deg) % 360
    return post(number, *at(distance_mm, bearing_deg, origin), facing_deg)


def seeker(bench):
    sensor = bench.device("InfraredSensor", "S4")
    sensor.beacon(1)
    return sensor.beacon


def receivers(bench):
    port = bench.ports.F
    port.mode(bench.ports.MODE_GPIO)
    bench.wait(100)
    port.p5.direction(0)
    port.p6.direction(0)
    return port.p5.value, port.p6.value


def blink_hz(levels):
    """Of a pin that was sampled every ms."""
    falls = [index for index, pair in enumerate(pairwise(levels)) if pair == (1, 0)]
    return 1000 * (len(falls) - 1) / (falls[-1] - falls[0])


@pytest.mark.parametrize(("surface_mm", "reading"), [(1234, 1234), (2540, 2540), (2560, NO_ECHO), (51, 51)])
def test_a_sonar_gives_the_distance_to_the_surface(surface_mm, reading):
    assert sonar_mm(post(1, *at(surface_mm + 75, 0))) == reading


def test_a_sonar_never_reads_less_than_50():
    bench = Bench(post(1, *at(127, 0)), sonar_noise_mm=20)
    bench.wait(100)
    assert min(bench.sample(bench.device("UltrasonicSensor", "S1").distance, 100, 50)) == 50


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("distance_mm", [300, 2000])
def test_a_post_echoes_if_any_part_of_it_is_within_the_half_angle(distance_mm, side):
    edge_deg = 15 + math.degrees(math.asin(75 / distance_mm))
    assert sonar_mm(post(1, *at(distance_mm, side * (edge_deg - 0.1)))) == distance_mm - 75
    assert sonar_mm(post(1, *at(distance_mm, side * (edge_deg + 0.1)))) == NO_ECHO


def test_the_nearest_post_in_the_beam_is_heard():
    assert sonar_mm(post(1, *at(1500, 0)), post(2, *at(1000, 14)), post(3, *at(400, 180))) == 925


def test_the_left_sonar_faces_left():
    assert sonar_mm(post(1, 0, -1000), post(2, 0, 500), post(3, 500, 0), port="S2") == 1000 - 40 - 75


def test_a_sonar_is_refreshed_every_50_ms_one_refresh_late():
    bench = Bench(post(1, 2400, 0))
    sonar = bench.device("UltrasonicSensor", "S1")
    bench.drive(100, 100, 500)
    readings, truths = zip(
        *bench.sample(lambda: (sonar.distance(), 2285 - bench.pose()[0]), 600, 1), strict=True
    )
    changes = [ms for ms in range(51, 600) if readings[ms] != readings[ms - 1]]
    assert {later - earlier for earlier, later in pairwise(changes)} == {50}
    assert [readings[ms] for ms in changes] == approx([truths[ms - 50] for ms in changes], abs=1)


def test_sonar_noise_lost_echoes_and_false_readings():
    bench = Bench(post(1, *at(1075, 0)), level="hard", start_error_mm=0, start_error_deg=0)
    readings = bench.sample(bench.device("UltrasonicSensor", "S1").distance, 4000, 50)
    true = [reading for reading in readings if abs(reading - 1000) < 80]
    false = [reading for reading in readings if abs(reading - 1000) >= 80 and reading != NO_ECHO]
    assert (mean(true), pstdev(true)) == approx((1000, 20), abs=1.5)
    assert readings.count(NO_ECHO) / 4000 == approx(0.10, abs=0.015)
    assert len(false) / 4000 == approx(0.03, abs=0.01)
    assert fills(false, 50, 2550)


def test_each_sonar_draws_its_own_half_angle():
    edge_deg = 17.5 + math.degrees(math.asin(75 / 1000))  # midway through the range at `hard`
    posts = post(1, *at(1000, edge_deg)), post(2, *at(1000, -90 - edge_deg, (0, -40)))
    heard = [
        tuple(
            sonar_mm(*posts, port=port, seed=seed, narrowest_sonar_deg=10, widest_sonar_deg=25) < NO_ECHO
            for port in ("S1", "S2")
        )
        for seed in range(100)
    ]
    for both in ((True, True), (True, False), (False, True), (False, False)):
        assert heard.count(both) == approx(25, abs=12)


@pytest.mark.parametrize(("surface_mm", "reading"), [(1234, 123), (1990, 199), (2010, None)])
def test_spikes_sonar_reads_cm_up_to_2_m(surface_mm, reading):
    bench = Bench(post(1, *at(surface_mm + 75, 0)), robot="spike")
    assert bench.ports.C.device.get() == [reading]


@pytest.mark.parametrize(
    ("inside_mm", "reflection"), [(1000, 10), (56, 10), (50, 45), (44, 80), (6, 80), (-6, 10)]
)
@pytest.mark.parametrize(
    ("edge", "heading_deg"), [((4050, 0), 0), ((1800, 1800), 90), ((-450, 0), 180), ((1800, -1800), -90)]
)
def test_a_white_line_50_mm_wide_runs_inside_each_edge(edge, heading_deg, inside_mm, reflection):
    bench = Bench()
    bench.place(*at(-inside_mm - 70, heading_deg, edge), heading_deg)
    bench.wait(4)
    assert bench.device("ColorSensor", "S3").reflection() == reflection


def test_floor_noise():
    bench = Bench(level="standard")
    readings = bench.sample(bench.device("ColorSensor", "S3").reflection, 2000, 4)
    assert (mean(readings), pstdev(readings)) == approx((10, 3), abs=0.25)


@pytest.mark.parametrize(
    ("distance_mm", "bearing_deg", "off_deg", "reading"),
    [
        (1000, 45, 0, (50, 0)),
        (1000, 0, 0, (50, -45)),
        (600, 55, 0, (30, 9)),
        (1000, 119.5, 0, (50, 75)),
        (1000, 120.5, 0, NOTHING),
        (1000, -29.5, 0, (50, -75)),
        (1000, -30.5, 0, NOTHING),
        (1995, 45, 0, (100, 0)),
        (2005, 45, 0, NOTHING),
        (1000, 45, 34.5, (50, 0)),
        (1000, 45, -34.5, (50, 0)),
        (1000, 45, 35.5, NOTHING),
        (1000, 45, -35.5, NOTHING),
    ],
)
def test_the_seekers_view_range_and_steps_and_the_posts_beam(distance_mm, bearing_deg, off_deg, reading):
    beacon = seeker(Bench(facing_the_robot(3, distance_mm, bearing_deg, off_deg)))
    assert [beacon(channel) for channel in (1, 2, 3, 4)] == [NOTHING, NOTHING, reading, NOTHING]


@pytest.mark.parametrize(("aside_mm", "seen"), [(0, False), (74, False), (-74, False), (76, True)])
def test_another_post_blocks_the_light(aside_mm, seen):
    beacon = seeker(Bench(post(1, 1500, 0), post(2, 700, aside_mm, 0)))
    assert (beacon(1) != NOTHING) == seen


def test_a_taken_post_goes_dark_and_a_fouled_one_stays_lit():
    bench = Bench(post(1, 1000, 0), post(2, 1000, 700))
    beacon = seeker(bench)
    for y_mm in (700, 0):
        bench.place(800, y_mm, 0)
        bench.drive(30, 30, 500)
    bench.drive(0, 0, 100)
    bench.place(0, 350, 0)
    bench.wait(500)
    assert (beacon(1) != NOTHING, beacon(2) != NOTHING) == (False, True)


def test_the_bearings_noise_is_drawn_every_50_ms():
    bench = Bench(facing_the_robot(1, 1000, 45), ir_bearing_noise_deg=8)
    beacon = seeker(bench)
    bearings = bench.sample(lambda: beacon(1)[1], 5000, 10)
    assert (mean(bearings), pstdev(bearings)) == approx((0, 8), abs=0.7)
    assert {bearing % 3 for bearing in bearings} == {0}
    lengths = [len(list(same)) for _, same in groupby(bearings)][1:-1]
    assert math.gcd(*lengths) == 5


def test_ir_is_lost_in_spells_of_100_ms_on_all_channels_at_once():
    bench = Bench(facing_the_robot(1, 1000, 0), facing_the_robot(2, 1000, 60), ir_lost_pct=10)
    beacon = seeker(bench)
    lost = bench.sample(lambda: (beacon(1) == NOTHING, beacon(2) == NOTHING), 6000, 25)
    assert set(lost) == {(True, True), (False, False)}
    assert mean(first for first, _ in lost) == approx(0.10, abs=0.025)
    assert math.gcd(*[len(list(same)) for _, same in groupby(lost)][1:-1]) == 4


def test_the_seekers_distance_has_one_scale_error_a_run():
    benches = [
        Bench(facing_the_robot(1, 1000, 45), seed=seed, ir_distance_error_pct=40) for seed in range(60)
    ]
    beacons = [seeker(bench) for bench in benches]
    assert fills([beacon(1)[0] for beacon in beacons], 30, 70)
    assert len(set(benches[0].sample(lambda: beacons[0](1), 20, 50))) == 1


@pytest.mark.parametrize(("number", "hz"), list(enumerate((10, 15, 20, 25, 30, 35), 1)))
def test_a_post_blinks_its_number_and_is_on_half_the_time(number, hz):
    bench = Bench(post(number, 1000, 0), robot="spike")
    levels = bench.sample(receivers(bench)[0], 1000, 1)
    assert blink_hz(levels) == approx(hz, rel=0.003)
    assert mean(levels) == approx(0.5, abs=0.01)


def test_each_run_draws_a_blink_rates_error():
    benches = [Bench(post(4, 1000, 0), robot="spike", seed=seed, blink_error_pct=4) for seed in range(40)]
    assert fills([blink_hz(bench.sample(receivers(bench)[0], 500, 1)) for bench in benches], 23.94, 26.06)


@pytest.mark.parametrize(("pin", "origin", "axis_deg"), [(0, (40, 0), 0), (1, (0, 40), 90)])
@pytest.mark.parametrize(
    ("distance_mm", "off_deg", "seen"),
    [(1495, 0, True), (1505, 0, False), (500, 19.5, True), (500, -19.5, True), (500, 20.5, False)],
)
def test_the_receivers_view_and_range(pin, origin, axis_deg, distance_mm, off_deg, seen):
    bench = Bench(facing_the_robot(1, distance_mm, axis_deg + off_deg, origin=origin), robot="spike")
    went_low = [0 in bench.sample(read, 30, 4) for read in receivers(bench)]
    assert (went_low[pin], went_low[1 - pin]) == (seen, False)


def test_a_pin_is_low_while_it_sees_any_light():
    bench = Bench(facing_the_robot(1, 1000, 10), facing_the_robot(6, 1000, -10), robot="spike")
    assert mean(bench.sample(receivers(bench)[0], 1000, 1)) == approx(0.25, abs=0.02)


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_light_that_was_far_from_sight_is_seen_the_moment_that_it_comes_into_it(robot):
    """The world skips posts that cannot be in sight yet. A world that has just been made skips none."""
    posts = [post(1, 600, -250, 150), post(2, 300, 900, -60), post(3, 1900, 300, 180)]
    bench, seen = Bench(*posts, robot=robot), []
    bench.world.chassis.left.set_duty(90)
    bench.world.chassis.right.set_duty(55)
    for _ in range(150):
        bench.wait(28)
        fresh = World(ROBOTS[robot], Arena(post=posts), LEVELS["ideal"], 0)
        fresh.chassis.place(*bench.pose())
        now, anew = (
            [world.light.beacon(world.chassis, number, 0) for number in (1, 2, 3)]
            for world in (bench.world, fresh)
        )
        assert now == anew
        seen += [reading != NOTHING for reading in now]
    assert 0 < mean(seen) < 0.5
