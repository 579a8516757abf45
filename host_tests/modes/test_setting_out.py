"""Modes 1 to 4: from the start button to the centre."""

import math

import pytest
from pytest import approx

from host_tests.scenes import CRAWLING, post

CENTRE = (1800, 0)
FAR = post(1, 3300, 1300)
NO_ECHO = 2550
all_robots = pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])


@all_robots
def test_standby_waits_for_the_start_button_and_for_the_finger_to_leave(stage, robot):
    scene = stage(FAR, robot=robot)
    assert not scene.until(lambda: scene.powered or scene.mode != "standby", 3000)
    scene.world.button = "centre"
    assert not scene.until(lambda: scene.powered or scene.mode != "standby", 1000)
    scene.world.button = None
    assert scene.ending() == ("pressed", "search_ahead")


@all_robots
@pytest.mark.parametrize(
    ("x_mm", "y_mm", "ending"),
    [
        (700, 0, ("too_near", "sidestep")),
        (1590, 0, ("too_near", "sidestep")),
        (1610, 0, ("post_at_centre", "approach")),
        (1750, 400, ("post_at_centre", "approach")),
        (1990, 0, ("post_at_centre", "approach")),
        (2010, 0, ("clear", "go_to_centre")),
        (1000, 900, ("clear", "go_to_centre")),
    ],
)
def test_search_ahead_branches_on_the_distance_from_the_start_to_the_posts_centre(
    stage, robot, x_mm, y_mm, ending
):
    scene = stage(post(1, x_mm, y_mm), robot=robot).start()
    assert scene.ending() == ending
    assert scene.pose == (0, 0, 0)


@pytest.mark.parametrize(("x_mm", "outcome"), [(1600, "too_near"), (2000, "clear")])
def test_search_ahead_counts_each_threshold_as_outside_the_band(stage, x_mm, outcome):
    assert stage(post(1, x_mm, 0)).start().play() == outcome


def straddle(scene, x_mm, for_ms=math.inf):
    """The front sonar puts the post 15 mm each side of `x_mm` by turns."""
    began_ms = scene.world.now_ms

    def read(true_mm):
        elapsed_ms = scene.world.now_ms - began_ms
        return x_mm - 115 + (15 if elapsed_ms // 50 % 2 else -15) if elapsed_ms < for_ms else true_mm

    scene.feed("front_sonar", read)


@pytest.mark.parametrize(("x_mm", "safer"), [(1600, "too_near"), (2000, "clear")])
def test_search_ahead_takes_the_safer_branch_at_an_unclear_distance(stage, x_mm, safer):
    scene = stage(post(1, x_mm, 0)).start()
    straddle(scene, x_mm)
    assert scene.play() == safer


@pytest.mark.parametrize(("threshold_mm", "x_mm"), [(1600, 1630), (2000, 1970)])
def test_search_ahead_first_reads_again(stage, threshold_mm, x_mm):
    scene = stage(post(1, x_mm, 0)).start()
    straddle(scene, threshold_mm, for_ms=300)
    assert scene.play() == "post_at_centre"


def test_search_ahead_gives_up_sidestepping_a_post_that_stays_in_a_wide_beam(stage):
    scene = stage(post(1, 1450, 500), world={"narrowest_sonar_deg": 25, "widest_sonar_deg": 25}).start()
    assert [scene.play() for _ in range(7)] == ["too_near", "done"] * 3 + ["still_blocked"]
    assert scene.next_mode == "go_to_centre"


@all_robots
@pytest.mark.parametrize("seed", range(3))
def test_sidestep_turns_right_drives_300_mm_and_turns_back(stage, robot, seed):
    scene = stage(post(1, 900, 0), robot=robot, level="standard", seed=seed).start()
    x_mm, y_mm, heading_deg = scene.pose
    poses = scene.trace()
    assert scene.ending("sidestep") == ("done", "search_ahead")
    on_the_leg = [pose[2] - heading_deg for pose in poses if 50 < pose[1] - y_mm < 250]
    assert on_the_leg == approx([90] * len(on_the_leg), abs=4)
    assert math.dist(scene.pose[:2], (x_mm, y_mm)) == approx(300, abs=10)
    assert scene.pose[1] - y_mm == approx(300, abs=10)
    assert scene.pose[2] == approx(heading_deg, abs=3)


@pytest.mark.parametrize(("robot", "sonar"), [("ev3", "left"), ("spike", "left"), ("ev3-bumper", "front")])
@pytest.mark.parametrize(("x_mm", "outcome"), [(1580, "too_near"), (2020, "clear")])
def test_the_next_look_is_the_left_sonars_if_there_is_one(stage, robot, sonar, x_mm, outcome):
    scene = stage(post(1, x_mm, 300), robot=robot).start()
    assert scene.play("sidestep") == "done"
    if sonar == "left":
        scene.feed("front_sonar", lambda _: NO_ECHO if outcome == "too_near" else 900)  # to mislead it
    assert scene.play() == outcome


@all_robots
def test_a_post_found_in_the_new_lane_is_approached(stage, robot):
    scene = stage(post(1, 720, -60), post(2, 1800, 300), robot=robot).start()
    assert [scene.play() for _ in range(3)] == ["too_near", "done", "post_at_centre"]
    target = scene.run.target
    assert math.dist((target.x_mm, target.y_mm), (1800, 300)) < (
        target.spread_mm if robot == "spike" else 200
    )


def test_sidestep_stops_short_of_a_post_in_its_way(stage):
    scene = stage(post(1, 900, 0), post(2, 0, 450, -90)).start()
    assert scene.ending("sidestep") == ("blocked", "go_to_centre")
    assert not scene.touched


@all_robots
@pytest.mark.parametrize("pose", [(0, 0, 0), (3400, -1200, 0), (1700, 300, 100), (1800, 0, 45)])
def test_go_to_centre_ends_near_the_centre_from_wherever_it_is(stage, robot, pose):
    scene = stage(FAR, robot=robot).start(pose)
    assert scene.ending("go_to_centre") == ("arrived", "scan_in_place")
    assert math.dist(scene.pose[:2], CENTRE) < 60


@all_robots
@pytest.mark.parametrize("known", [True, False])
def test_go_to_centre_steers_round_a_post(stage, robot, known):
    scene = stage(in_the_way := post(1, 900, 20), robot=robot).start()
    if known:
        scene.know(in_the_way)
    assert scene.play("go_to_centre") == "arrived"
    assert math.dist(scene.pose[:2], CENTRE) < 80
    assert not scene.touched


@pytest.mark.parametrize("place", [(1800, 0), (1900, 150)])
def test_go_to_centre_stops_beside_a_post_that_stands_there(stage, place):
    scene = stage(there := post(1, *place)).start()
    scene.know(there)
    assert scene.ending("go_to_centre") == ("beside_post", "scan_from_orbit")
    assert 215 < scene.distance_to(there) < 350
    assert not scene.touched


def test_go_to_centre_scans_from_where_it_is_if_it_cannot_get_there(stage):
    scene = stage(FAR, **CRAWLING).start()
    assert scene.ending("go_to_centre") == ("timed_out", "scan_in_place")


def test_standby_names_a_missing_part_for_a_strategy_that_is_not_yet_loaded(stage):
    scene = stage()
    scene.world.unplug("S1")
    scene.wait(3500)
    scene.press()  # dismisses the fault
    scene.press("right")
    assert scene.display == "planner no front sonar on S1"
