"""The parts of the map: runs of echoes, the beam's edges, the chart of posts, and the unseen floor."""

import math
from types import SimpleNamespace

import pytest
from pytest import approx

from lib.hunt.map.beam_edges import Arc, Beam
from lib.hunt.map.chart import Chart
from lib.hunt.map.coverage import Coverage
from lib.hunt.map.echo_runs import NO_ECHO_MM, EchoRuns
from lib.hunt.map.estimator import Estimator
from lib.hunt.map.sight import point_at
from lib.hunt.posts.field import Field
from lib.hunt.posts.post import Spot
from lib.position.odometry import Odometry
from lib.position.pose import Pose
from posthunt.inputs.robot_file import load_robot

_ = NO_ECHO_MM
HELD = "held"


def reported(*distances_mm, suspect=False, brief=True):
    """(index of the echo, index of the miss beside it or None), for each report."""
    reports = []
    runs = EchoRuns(lambda echo, _run: reports.append(echo[1:]), lambda: at - 1)
    for at, distance_mm in enumerate([*distances_mm, _, _, _]):
        if distance_mm == HELD:
            runs.repeat(at, True)
        else:
            runs.add(distance_mm, at, 0, suspect, brief)
    return reports


def test_a_run_is_reported_by_its_two_edges():
    assert reported(_, 900, 905, 895, 900, _) == [(1, 0), (4, 5)]


def test_one_echo_alone_is_nothing():
    assert reported(_, 400, _, _, 1500, _) == []


def test_two_near_echoes_are_a_post_only_in_a_spin_too_fast_for_more():
    assert reported(_, 600, 620, brief=True) and not reported(_, 600, 620, brief=False)


@pytest.mark.parametrize("gap", [[_], [_, _], [60], [2000, _]])
def test_lost_and_wild_readings_do_not_break_a_run(gap):
    assert reported(_, 900, 901, 900, *gap, 900) == [(1, 0), (4 + len(gap), 5 + len(gap))]


def test_a_nearer_post_hides_the_edge_of_a_further_one():
    assert reported(1500, 1501, 1500, 600, 601, 600) == [(0, -1), (3, 2), (5, 6)]


def test_one_miss_before_a_run_may_be_a_lost_echo_and_is_no_edge():
    assert reported(900, 400, _, 900, 905)[0] == (3, None)


@pytest.mark.parametrize(
    ("echoes", "is_run"),
    [
        ([900, 901, 902], False),
        ([900, 901, _, 902, 903], False),
        ([900] * 5, False),
        ([900, 901, 902, 903], True),
    ],
)
def test_what_may_be_crosstalk_needs_four_echoes_running(echoes, is_run):
    assert bool(reported(*echoes, suspect=True)) == is_run


STRAYS = [520, _, _, 680, _, _, 610, _, _]


def test_a_distance_that_answers_by_fits_is_suspect_and_others_are_not():
    assert not reported(*STRAYS, 590, 620, 600)
    assert reported(*STRAYS, 590, 620, 600, 610) and reported(*STRAYS, 300, 310)


def test_one_stray_does_not_carry_a_run_past_its_edge():
    assert reported(*STRAYS, 590, 620, 600, 610, _, 630)[-1] == (12, 13)


def test_repeats_bear_an_echo_out_unless_the_sonar_is_known_to_be_lively():
    lively = [500, 504, 497, 509, 501, 495, 503, 499, _, _, _]
    assert reported(900, HELD, HELD)
    assert reported(*lively, 900, HELD, HELD) == reported(*lively)


def edge(side, post_mm, half_angle_deg, run=1, step_deg=6):
    """Of the echo of a post on the x axis, as a sonar at the origin turns."""
    reach_deg = half_angle_deg + math.degrees(math.asin(75 / post_mm))
    heard, missed = ((0, 0, math.radians(side * (reach_deg + off * step_deg / 2))) for off in (-1, 1))
    return heard, post_mm, missed, run


@pytest.mark.parametrize("run", [1, 2], ids=["one echo", "two swings"])
@pytest.mark.parametrize("half_angle_deg", [12, 20, 35])
def test_two_edges_give_the_bearing_and_teach_the_width_so_that_one_will_do(half_angle_deg, run):
    beam = Beam(75)
    assert beam.arcs(*edge(-1, 500, half_angle_deg))[0].noise_mm > 60
    (arc,) = beam.arcs(*edge(1, 500, half_angle_deg, run))
    assert point_at(arc.place, arc.distance_mm, 0) == approx((500, 0), abs=10)
    (arc,) = beam.arcs(*edge(-1, 500, half_angle_deg, run=9))
    assert point_at(arc.place, arc.distance_mm, 0) == approx((500, 0), abs=20)
    assert arc.noise_mm < 45 and not arc.by_both_edges


def test_the_first_two_edges_from_afar_are_too_unsure_to_locate_a_post():
    beam = Beam(75)
    noises_mm = []
    for run in (1, 9):
        beam.arcs(*edge(-1, 600, 20, run))
        noises_mm += [arc.noise_mm for arc in beam.arcs(*edge(1, 600, 20, run))]
    assert noises_mm[0] > 46 > noises_mm[1]


def test_a_width_that_was_learnt_wrong_is_unlearnt():
    beam = Beam(75)
    for run, half_angle_deg in enumerate([12, 12, 30, 30, 30]):
        beam.arcs(*edge(-1, 400, half_angle_deg, 9 * run)), beam.arcs(*edge(1, 400, half_angle_deg, 9 * run))
    assert math.degrees(beam.half_rad) == approx(30, abs=3)


def test_edges_heard_from_very_different_distances_are_not_joined():
    beam = Beam(75)
    beam.arcs(*edge(-1, 1200, 15))
    assert not beam.arcs(*edge(1, 500, 15))[0].by_both_edges


def test_an_echo_far_narrower_than_any_beam_is_no_post():
    beam = Beam(75)
    beam.arcs(*edge(-1, 500, -5))
    assert beam.arcs(*edge(1, 500, -5)) == []


def test_an_edge_met_while_driving_all_but_straight_may_be_on_either_side():
    assert len(Beam(75).arcs((0, 0, 0), 740, (30, 0, -0.012), 1)) == 2


class Map:
    def __init__(self):
        settings = SimpleNamespace(**dict(load_robot("ev3").contest))
        self.field = Field(settings)
        self.estimator = Estimator(Pose(Odometry(81, 81, 132.6, 360)), 132.6)
        self.chart = Chart(self.field, self.estimator, 4)

    def hear(self, distance_mm, bearing_deg=0, half_deg=0, noise_deg=2, both=True, sensor=(0, 0)):
        place = (*sensor, math.radians(bearing_deg))
        arc = Arc(place, distance_mm, 0, math.radians(half_deg), math.radians(noise_deg) ** 2)
        arc.by_both_edges = both and not half_deg
        list(self.chart.note(arc, 0))
        return self.field.posts


def test_one_edge_makes_only_a_guess_and_a_second_locates_it():
    world = Map()
    (post,) = world.hear(600, both=False)
    assert not post.located
    assert (world.hear(600, both=False), post.is_fixed) == ([post], True)


def test_one_edge_far_from_a_located_post_moves_nothing():
    world = Map()
    (post,) = world.hear(300)
    world.estimator.loosen(post, 35)
    world.hear(300, 26, both=False)
    assert (post.y_mm, post.is_fixed) == (approx(0, abs=1), False)


def test_an_edge_that_finds_a_post_elsewhere_widens_a_doubt_that_was_small():
    world = Map()
    (post,) = world.hear(300)
    post.is_fixed = False  # as when ranges alone have narrowed its doubt
    world.hear(300, 35, both=False)
    assert post.spread_mm > 55


def test_a_wild_measurement_moves_the_pose_less_than_a_likely_one():
    def moved_mm(surprise_mm):
        estimator = Map().estimator
        list(estimator.measure_robot(0, Spot(0, 0), surprise_mm, 20))
        return estimator._pose.now()[0]

    assert moved_mm(90) < moved_mm(45)


def test_ranges_alone_never_make_a_place_sure():
    world = Map()
    (post,) = world.hear(600)
    world.estimator.loosen(post, 100)
    for bearing_deg in (0, 40, -40, 20, -20) * 4:
        sensor = point_at((600, 0, math.radians(bearing_deg)), -500, 0)
        world.hear(500 + 250 * (bearing_deg == 0), bearing_deg, half_deg=25, sensor=sensor)
    assert not post.is_fixed


@pytest.mark.parametrize(
    ("bearing_deg", "distance_mm", "half_deg", "is_mapped"),
    [(90, 2200, 0, False), (45, 2300, 30, False), (45, 1500, 30, True), (45, 2300, 0, True)],
    ids=["a wall", "perhaps a leg", "surely inside", "near the edge, by its edges"],
)
def test_an_echo_that_could_come_from_outside_the_arena_makes_no_post(
    bearing_deg, distance_mm, half_deg, is_mapped
):
    assert bool(Map().hear(distance_mm, bearing_deg, half_deg)) == is_mapped


def test_the_post_whose_place_is_least_sure_does_not_claim_its_neighbours_echo():
    world = Map()
    unsure = world.field.add_post(800, 420, 400, 0)
    near = world.field.add_post(900, -90, 70, 0)
    world.hear(900, both=False)
    assert (near.located, unsure.located) == (True, False)


def outcome(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def test_the_place_to_search_is_the_shadow_of_what_the_sonar_heard_and_the_search_ends():
    coverage = Coverage((-450, 4050, -1800, 1800))
    for facing_deg in range(0, 360, 2):
        coverage.cross_off((1800, 0, math.radians(facing_deg)), 500 if 15 < facing_deg < 65 else 2500)
    patch = outcome(coverage.next_patch(Spot(1800, 0)))
    assert 15 < math.degrees(math.atan2(patch.y_mm, patch.x_mm - 1800)) < 65
    assert None in [outcome(coverage.next_patch(Spot(1800, 0))) for _ in range(10)]


def test_one_false_reading_that_is_read_twice_is_nothing():
    assert reported(_, 400, 400, _) == []


def test_a_sure_post_is_not_moved_by_edges_that_two_posts_may_have_given():
    world = Map()
    (post,) = world.hear(600)
    assert world.hear(750, 20) == [post]
    assert (post.x_mm, post.y_mm, post.is_fixed) == (approx(600, abs=1), approx(0, abs=1), False)
