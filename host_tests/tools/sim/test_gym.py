"""The `gym` level: what each run draws, and what each row does to the robot."""

import math
from itertools import groupby, pairwise
from statistics import mean, pstdev

import pytest
from pytest import approx

from benchmarks.gym_rows import levels_of
from host_tests.tools.sim.bench import MM_PER_DEG, ROBOTS, Bench, at, fills, post
from posthunt.errors import BadInput
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import GYM_ROWS, LEVELS, load_level
from posthunt.sim.world.truth import draw_truth

NO_ECHO = 2550
NOTHING = (None, None)


def truths(level, robot="ev3", count=300):
    return [draw_truth(ROBOTS[robot], Arena(), level, seed) for seed in range(count)]


def outside_mm(thing):
    to_x, to_y = thing.seen_from(1800, 0)[:2]
    return max(abs(to_x) - 2250, abs(to_y) - 1800)


def sonar_of(bench, port="S1"):
    read = bench.device("UltrasonicSensor", port).distance
    bench.wait(1001)
    return read


def seeker_of(bench):
    sensor = bench.device("InfraredSensor", "S4")
    return lambda: sensor.beacon(1)


def test_each_run_draws_from_the_whole_of_every_range():
    runs = truths(LEVELS["gym"])
    drives, sonars = [run.drive for run in runs], [run.sonars["front_sonar"] for run in runs]
    assert fills([drive.motor_share * 8 / drive.battery_v for drive in drives], 0.7, 1)
    assert fills([drive.lag_ms for drive in drives], 56, 120)
    assert fills([drive.friction_duty_pct for drive in drives], 8, 18)
    assert fills([drive.grip_duty_pct - drive.friction_duty_pct for drive in drives], 12, 40)
    assert fills([drive.ramp_slip_pct for drive in drives], 0, 2)
    assert fills([drive.arc_tread_mm / drive.tread_mm for drive in drives], 1, 1.03)
    assert fills([sonar.half_angle_deg for sonar in sonars], 12, 35)
    assert fills([sonar.reach_mm for sonar in sonars], 1400, 2550)
    assert fills([sonar.refresh_ms for sonar in sonars], 30, 100)
    assert fills([sonar.crosstalk_pct for sonar in sonars], 0, 10)
    assert mean(sonar.steady for sonar in sonars) == approx(0.5, abs=0.08)
    assert mean(sonar.holds_echoes for sonar in sonars) == approx(0.25, abs=0.07)
    assert fills([run.light.beam_deg for run in runs], 30, 55)
    assert fills([run.light.bearing_scale for run in runs], 0.7, 1.2)
    assert fills([run.light.distance_power for run in runs], 0.7, 1.1)
    assert fills([run.light.bounced_pct for run in runs], 0, 5)
    walls, legs = ([[t for t in run.things if t.kind == kind] for run in runs] for kind in ("wall", "leg"))
    assert mean(map(len, walls)) == approx(2, abs=0.3)
    assert fills([outside_mm(wall) for some in walls for wall in some], 400, 1500)
    assert set(map(len, legs)) == set(range(9))
    assert fills([outside_mm(leg) for some in legs for leg in some], 300, 900)
    assert (LEVELS["gym"].echo_edge_loss_pct, LEVELS["gym"].seeker_distance_noise_pct) == (60, 15)


def test_only_an_ev3_holds_echoes_and_no_echo_reaches_past_the_sonars_range():
    sonars = [run.sonars["front_sonar"] for run in truths(LEVELS["gym"], "spike", 100)]
    assert not any(sonar.holds_echoes for sonar in sonars)
    assert fills([sonar.reach_mm for sonar in sonars], 1400, 2000)


def test_a_row_by_itself_draws_what_it_draws_in_gym_and_leaves_the_rest_alone():
    alone = LEVELS["standard"].changed(**GYM_ROWS["Motor lag"])
    for run, standard, gym in zip(
        *(truths(level, count=5) for level in (alone, LEVELS["standard"], LEVELS["gym"])), strict=True
    ):
        assert run.drive.lag_ms == gym.drive.lag_ms != standard.drive.lag_ms
        assert (run.start, run.drive.left, run.sonars) == (
            standard.start,
            standard.drive.left,
            standard.sonars,
        )


def test_the_motors_speed_and_lag_are_not_the_robot_files():
    bench = Bench(motor_speed_pct=70, motor_lag_pct=150)
    bench.drive(100, 100, 2000)
    assert bench.left.angle() == approx(0.7 * (2000 - 120), abs=3)


def test_the_battery_sags_by_the_duty_of_both_wheels():
    for right_pct, duty_pct in ((100, 90), (0, 95)):
        bench = Bench(battery_sag_pct=10)
        bench.drive(100, right_pct, 2000)
        assert bench.left.angle() == approx((duty_pct - 8) / 92 * (2000 - 80), abs=3)


def test_travel_is_lost_while_speeding_up_and_gained_while_slowing():
    def unseen_mm():
        return bench.pose()[0] - bench.left.angle() * MM_PER_DEG

    bench = Bench(ramp_slip_pct=2)
    bench.drive(100, 100, 1000)
    lost_mm = 0.02 / 1000 * (1000 * MM_PER_DEG) ** 2 / 2  # the integral of 2 % × acceleration × speed
    assert unseen_mm() == approx(-lost_mm, abs=1)
    bench.drive(0, 0, 1000)
    assert unseen_mm() == approx(0, abs=1)


@pytest.mark.parametrize(("duties", "wider"), [((50, -50), 1), ((100, 90), 1.0285)])
def test_the_tread_is_wider_on_a_wide_arc_than_in_a_spin(duties, wider):
    bench = Bench(arc_tread_pct=3)
    bench.drive(*duties, 8000)
    tread_mm = (bench.left.angle() - bench.right.angle()) * MM_PER_DEG / math.radians(bench.pose()[2])
    assert tread_mm == approx(132.6 * wider, rel=0.002)


@pytest.mark.parametrize(("duty_pct", "slips"), [(29, False), (31, True)])
def test_a_blocked_wheel_slips_at_its_margin_above_friction(duty_pct, slips):
    bench = Bench(post(1, 200, 0), friction_duty_pct=18, grip_margin_pct=12)
    bench.drive(duty_pct, duty_pct, 4000)
    assert (bench.left.angle() > 70) == slips


@pytest.mark.parametrize(("share", "reach_mm"), [(0, 1500), (0.5, 1275), (0.9, 771)])
def test_a_post_echoes_less_far_toward_the_beams_edge(share, reach_mm):
    for surface_mm, reading in ((reach_mm - 10, reach_mm - 10), (reach_mm + 10, NO_ECHO)):
        bearing_deg = 15 * share + math.degrees(math.asin(75 / (surface_mm + 75)))
        bench = Bench(post(1, *at(surface_mm + 75, bearing_deg)), echo_reach_mm=1500, echo_edge_loss_pct=60)
        assert sonar_of(bench)() == reading


def test_a_slow_sonar_is_as_late_as_it_is_slow():
    bench = Bench(post(1, 2400, 0), sonar_refresh_ms=90)
    read = sonar_of(bench)
    bench.drive(100, 100, 500)
    readings, truth = zip(*bench.sample(lambda: (read(), 2285 - bench.pose()[0]), 600, 1), strict=True)
    changes = [ms for ms in range(91, 600) if readings[ms] != readings[ms - 1]]
    assert {later - earlier for earlier, later in pairwise(changes)} == {90}
    assert [readings[ms] for ms in changes] == approx([truth[ms - 90] for ms in changes], abs=1)


def test_a_steady_sonar_repeats_true_readings_though_it_is_just_as_noisy():
    bench = Bench(post(1, *at(1075, 0)), sonar_noise_mm=10, steady_sonar_runs_pct=100)
    readings = bench.sample(sonar_of(bench), 6000, 50)
    assert {reading % 4 for reading in readings} == {0}
    assert (mean(readings), pstdev(readings)) == approx((1000, 10), abs=2)
    assert max(len(list(same)) for _, same in groupby(readings)) * 50 > 1000


@pytest.mark.parametrize(("robot", "share"), [("ev3", 0.1), ("ev3-bumper", 0)])
def test_crosstalk_gives_the_other_sonars_nearer_echo(robot, share):
    bench = Bench(post(1, *at(2075, 0)), post(2, 0, -615), robot=robot, crosstalk_pct=10)
    stray = [reading for reading in bench.sample(sonar_of(bench), 2000, 50) if reading != 2000]
    assert len(stray) / 2000 == approx(share, abs=0.02)
    assert not share or fills(stray, 350, 650)


def test_a_lost_echo_is_repeated_for_3_s_unless_a_new_one_comes():
    bench = Bench(post(1, *at(1075, 0)), held_echo_runs_pct=100)
    read = sonar_of(bench)
    bench.place(0, 0, 90)
    assert bench.sample(read, 2, 2000) == [1000, NO_ECHO]
    for pose, reading in (((0, 0, 0), 1000), ((0, 0, 90), 1000), ((300, 0, 0), 700)):
        bench.place(*pose)
        assert bench.sample(read, 1, 200) == [reading]


@pytest.mark.parametrize(("heading_deg", "heard"), [(0, True), (24, True), (-24, True), (26, False)])
def test_the_wall_is_heard_when_its_normal_is_within_the_half_angle_plus_10(heading_deg, heard):
    bench = Bench(wall_runs_pct=100, wall_gap_mm=400, echo_reach_mm=1400)
    bench.place(*at(-40, heading_deg, (2450, 0)), heading_deg)
    assert sonar_of(bench)() == (2000 if heard else NO_ECHO)


def test_a_leg_echoes_like_a_post_and_blocks_but_is_no_foul():
    bench = Bench(legs=1)
    (leg,) = bench.world.truth.things
    bench.place(leg.x_mm - 500, leg.y_mm, 0)
    assert sonar_of(bench)() == 500 - 40 - 75
    bench.drive(40, 40, 2000)
    assert bench.pose()[0] == approx(leg.x_mm - 90 - 75, abs=2)
    assert not bench.judge.fouls


@pytest.mark.parametrize(("off_deg", "seen"), [(54, True), (56, False)])
def test_the_ir_beam_is_not_the_robot_files(off_deg, seen):
    assert (seeker_of(Bench(post(1, 1040, 0, 180 + off_deg), ir_beam_deg=55))() != NOTHING) == seen


def test_the_seekers_bearing_and_distance_are_bent():
    bench = Bench(
        post(1, 540, 0), seeker_bearing_pct=80, seeker_distance_power=0.7, seeker_distance_noise_pct=15
    )
    distances, bearings = zip(*bench.sample(seeker_of(bench), 1000, 50), strict=True)
    assert set(bearings) == {-36}
    assert (mean(distances), pstdev(distances)) == approx((50 * 0.5**0.7, 0.15 * 50 * 0.5**0.7), abs=0.5)


@pytest.mark.parametrize(("distance_mm", "share"), [(1000, 0.05), (2100, 0)])
def test_a_hidden_post_in_range_is_seen_by_bounces(distance_mm, share):
    bench = Bench(post(1, 40 + distance_mm, 0, 0), bounced_ir_pct=5)
    seen = [reading for reading in bench.sample(seeker_of(bench), 3000, 50) if reading != NOTHING]
    assert len(seen) / 3000 == approx(share, abs=0.012)
    assert not share or ({mm for mm, _ in seen} == {75} and fills([deg for _, deg in seen], -75, 75))


def test_scraps_of_tape_lie_anywhere_on_a_floor_with_posts_and_read_as_the_line_does():
    hunts = [
        draw_truth(ROBOTS["ev3"], Arena(post=[post(1, 900, 0)]), LEVELS["gym"], seed) for seed in range(99)
    ]
    assert {len(run.marks) for run in hunts} == set(range(13))
    assert fills([mark.points_mm[0][0] for run in hunts for mark in run.marks], -450, 4050)
    assert not any(run.marks for run in truths(LEVELS["gym"], count=9))
    bench = Bench(post(1, 900, 0), tape_scraps=1)
    x_mm, y_mm = bench.world.truth.marks[0].points_mm[0]
    for off_mm, pct in ((13, 80), (27, 10)):
        bench.place(x_mm - 70, y_mm + off_mm, 0)
        assert bench.device("ColorSensor", "S3").reflection() == pct


@pytest.mark.parametrize(("port", "post_mm", "share"), [("S1", 2075, 0.1), ("S1", 475, 0), ("S2", 2075, 0)])
def test_the_front_sonar_hears_a_seam_in_the_floor_unless_a_post_is_nearer(port, post_mm, share):
    bench = Bench(post(1, *at(post_mm, 0)), floor_echoes_pct=10)
    seams = [reading for reading in bench.sample(sonar_of(bench, port), 1000, 50) if 450 < reading < 1900]
    assert len(seams) / 1000 == approx(share, abs=0.025)
    assert not share or fills(seams, 500, 700)


def test_a_level_file_gives_one_value_or_a_range(tmp_path):
    path = tmp_path / "hall.toml"
    path.write_text(
        'extends = "gym"\nsonar_refresh_ms = [60, 70.5]\nfriction_duty_pct = 12\ngrip_duty_pct = 60'
    )
    runs = truths(load_level(str(path)), count=50)
    assert fills([run.sonars["left_sonar"].refresh_ms for run in runs], 60, 70)
    assert {(run.drive.friction_duty_pct, run.drive.grip_duty_pct) for run in runs} == {(12, 60)}


@pytest.mark.parametrize("value", ["[5, 2]", "[1]", "[1, 2, 3]", '"4"', "true", "nan", "-1", "[0, 51]", "{}"])
def test_a_bad_range_is_refused_with_its_key(tmp_path, value):
    path = tmp_path / "hall.toml"
    path.write_text(f'extends = "gym"\nlegs = {value}')
    with pytest.raises(BadInput, match=r"legs: (should be a number from 0 to 50|the lower end comes first)"):
        load_level(str(path))


def test_the_benchmark_of_the_rows_has_a_wider_level_for_each():
    for row in GYM_ROWS:
        alone, twice = levels_of(row)
        assert LEVELS["standard"] != alone != twice
