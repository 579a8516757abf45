"""Modes 5 and 6, and `face_post`: noticing a post, and stopping to face it."""

import math

import pytest
from pytest import approx

from host_tests.scenes import beside, post

AT_CENTRE = (1800, 0, 0)
HUB = post(2, 1800, 0, 180)
all_robots = pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])


def from_centre(number, direction_deg, distance_mm=1200):
    """It faces away, so only the sonar can find it."""
    x_mm, y_mm, _ = beside(HUB, direction_deg, distance_mm)
    return post(number, x_mm, y_mm, direction_deg)


@all_robots
@pytest.mark.parametrize("direction_deg", [0, 70, 180, -100])
def test_scan_in_place_spins_clockwise_and_the_robot_then_faces_the_post(stage, robot, direction_deg):
    scene = stage(real := from_centre(1, direction_deg), robot=robot, level="standard").start(AT_CENTRE)
    assert scene.ending("scan_in_place") == ("noted", "face_post")
    assert scene.pose[2] > 300
    assert scene.ending() == ("done", "approach")
    assert scene.bearing_to(real) == approx(0, abs=9 if robot == "spike" else 8)  # its frames are longer
    assert math.dist(scene.pose[:2], AT_CENTRE[:2]) < 20


@pytest.mark.parametrize("near_is", ["taken", "not due"])
def test_a_scan_passes_over_a_nearer_post_that_it_remembers(stage, near_is):
    near, far = from_centre(1, 90, 700), from_centre(2, -120, 1300)
    scene = stage(near, far, order=[1, 2] if near_is == "taken" else [2, 1]).start(AT_CENTRE)
    known = scene.know(near, read=True)
    if near_is == "taken":
        scene.count_as_taken(known)
    assert [scene.play("scan_in_place"), scene.play()] == ["noted", "done"]
    assert scene.bearing_to(far) == approx(0, abs=8)


def test_a_scan_that_offers_nothing_new_is_made_again_from_somewhere_else(stage):
    corner = post(1, 3750, 1500, 45)  # out of range from the centre
    scene = stage(corner, robot="spike").start(AT_CENTRE)
    assert scene.ending("scan_in_place") == ("move_on", "go_to_centre")
    assert scene.ending() == ("arrived", "scan_in_place")
    assert math.dist(scene.pose[:2], AT_CENTRE[:2]) > 300
    assert scene.until(lambda: scene.mode == "approach", 200_000)
    assert math.dist((scene.run.target.x_mm, scene.run.target.y_mm), (3750, 1500)) < 400


def test_the_search_for_a_post_that_is_not_there_ends(stage):
    real = post(2, 750, 0, 0)
    scene = stage(real, contest={"arena_length_mm": 2000, "arena_width_mm": 2000}).start()
    scene.run.score.order[:] = [1]
    scene.know(real, read=True)
    assert scene.until(lambda: scene.mode == "finished", 250_000)
    assert (scene.history[-1][1], scene.judge.fouls) == ("not_found", [])


@all_robots
@pytest.mark.parametrize("direction_deg", [10, 100, -110])
def test_scan_from_orbit_circles_clockwise_and_the_robot_then_faces_another_post(stage, robot, direction_deg):
    other = from_centre(1, direction_deg)
    scene = stage(HUB, other, robot=robot, level="standard").start(beside(HUB, 180, 260))
    scene.aim_at(HUB, read=True)
    poses = scene.trace()
    assert scene.ending("scan_from_orbit") == ("noted", "face_post")
    assert all(215 < math.dist(pose[:2], (1800, 0)) < 330 for pose in poses)
    # Clockwise from the near side, y being to the right, the left of the post comes first.
    assert next(pose[1] for pose in poses if abs(pose[1]) > 200) < 0
    assert scene.ending() == ("done", "approach")
    assert scene.bearing_to(other) == approx(0, abs=10)
    assert not scene.touched


def test_scan_from_orbit_moves_on_if_it_hears_no_other_post(stage):
    scene = stage(HUB, post(1, 3900, 1650, 45), robot="spike").start(beside(HUB, 180, 260))
    scene.aim_at(HUB, read=True)
    assert scene.ending("scan_from_orbit") == ("move_on", "go_to_centre")


@pytest.mark.parametrize("direction_deg", [2, 120, -120])
def test_face_post_turns_the_shorter_way(stage, direction_deg):
    scene = stage(real := from_centre(1, direction_deg)).start(AT_CENTRE)
    scene.aim_at(real)
    assert scene.ending("face_post") == ("done", "approach")
    assert scene.pose[2] == approx(direction_deg, abs=3)


def test_face_post_gives_up_if_the_turn_never_ends(stage):
    scene = stage(real := from_centre(1, 170), speeds={"stall_ms": 1000})
    for part in ("left_motor", "right_motor"):
        scene.feed(part, lambda ticks: ticks // 20)
    scene.start(AT_CENTRE).aim_at(real)
    scene.run.work = scene.robot.in_contact = lambda: False
    assert scene.ending("face_post") == ("timed_out", "go_to_centre")


@pytest.mark.parametrize("mode", ["face_post", "approach", "orbit", "identify", "capture"])
def test_a_mode_with_no_post_to_work_on_goes_back_to_the_centre(stage, mode):
    scene = stage(HUB).start()
    assert scene.ending(mode) == ("lost", "go_to_centre")
    assert scene.pose == (0, 0, 0)


@pytest.mark.parametrize("mode", ["scan_in_place", "scan_from_orbit"])
def test_every_scan_is_a_whole_turn_even_when_the_post_is_known(stage, mode):
    scene = stage(HUB, other := from_centre(1, -80)).start(beside(HUB, 180, 280, 90))
    scene.know(other)
    for _ in range(2):
        scene.aim_at(HUB, read=True) if len(scene.run.field.posts) < 2 else scene.run.aim_at(
            scene.run.field.posts[1]
        )
        before_deg = scene.pose[2]
        assert scene.play(mode) == "noted"
        assert scene.pose[2] - before_deg == approx(360, abs=15)


def test_after_a_scan_from_elsewhere_has_found_a_post_the_next_is_from_the_centre_again(stage):
    scene = stage(post(1, 3300, 1200, 45)).start((2800, 600, 0))
    scene.run.look_from((2800, 600))
    assert [scene.play("scan_in_place"), scene.play("go_to_centre")] == ["noted", "arrived"]
    assert math.dist(scene.pose[:2], AT_CENTRE[:2]) < 60
