"""Each outcome of the modes that only `planner` has, and of `capture` from afar."""

import math

import pytest

from host_tests.scenes import CRAWLING, post, wrapped

ELSEWHERE = post(2, 3700, 1500, 45)
all_robots = pytest.mark.parametrize("robot", ["ev3", "ev3-bumper", "spike"])


@pytest.fixture
def planning(stage):
    return lambda *posts, pose=(0, 0, 0), **keywords: stage(*posts, strategy="planner", **keywords).start(
        pose
    )


def mapped(scene, real, within_mm=300):
    """SPIKE's long frames give a rougher first guess, which need only lie within the doubt that it admits."""
    field = scene.run.field
    is_within_doubt = any(known.distance_mm(real) < known.spread_mm for known in field.posts)
    is_spike = scene.simulation.spec.hub == "spike"
    return field.post_near(real.x_mm, real.y_mm, within_mm) or (is_spike and is_within_doubt)


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_survey_maps_the_posts_on_both_sides_from_the_start(planning, robot):
    posts = post(1, 1100, 800, 0), post(2, 700, -700, 0)
    scene = planning(*posts, robot=robot)
    assert scene.ending() == ("done", "choose")
    assert scene.until(lambda: all(mapped(scene, real) for real in posts), 200)


def test_choose_goes_for_the_post_known_to_be_due_before_a_nearer_one(planning):
    scene = planning(due := post(1, 3000, 900), near := post(2, 900, -900))
    scene.know(near)
    known = scene.know(due, read=True)
    assert scene.ending("choose") == ("due_known", "capture")
    assert scene.run.target is known


def test_choose_inspects_the_nearest_post_that_may_be_due(planning):
    scene = planning(
        far := post(1, 3000, 900, 0), near := post(2, 1500, -900, 0), nearest := post(3, 700, 700, 0)
    )
    scene.know(far)
    scene.know(nearest, read=True)
    known = scene.know(near)
    assert scene.ending("choose") == ("may_be_due", "inspect")
    assert scene.run.target is known


def test_choose_explores_when_no_post_on_the_map_can_be_due(planning):
    scene = planning(post(1, 3000, 900), ELSEWHERE)
    scene.know(ELSEWHERE, read=True)
    assert scene.ending("choose") == ("none_known", "explore")


def test_choose_ends_the_run_when_all_are_taken(planning):
    scene = planning(real := post(1, 3000, 900))
    scene.count_as_taken(scene.know(real, read=True))
    assert scene.ending("choose") == ("all_taken", "finished")


@all_robots
@pytest.mark.parametrize("facing_deg", [180, -90, 0, 90])
def test_inspect_learns_a_posts_number_and_facing_without_touching_it(planning, robot, facing_deg):
    scene = planning(real := post(1, 1100, 0, facing_deg), ELSEWHERE, robot=robot, level="standard")
    target = scene.aim_at(real)
    assert scene.ending("inspect") == ("read", "choose")
    assert target.number == 1
    assert abs(wrapped(target.facing_deg - facing_deg)) < 75  # lit on one side of its beam so far
    assert not scene.touched


def test_inspect_leaves_a_post_that_is_dark_all_round(planning):
    scene = planning(real := post(1, 1100, 0, lit=False), ELSEWHERE)
    scene.aim_at(real)
    assert scene.ending("inspect") == ("dark", "choose")
    assert scene.pose[2] > 300
    assert (scene.touched, scene.run.score.taken) == (set(), [])


def test_inspect_goes_all_round_a_post_whose_light_was_twice_missing_at_the_switch(planning):
    scene = planning(real := post(1, 1100, 0, 180), ELSEWHERE)
    target = scene.aim_at(real, read=True)
    target.doubt_light(), target.doubt_light()
    assert scene.ending("inspect") == ("read", "choose")
    assert scene.pose[2] > 270


def test_inspect_breaks_off_for_the_post_that_is_due(planning):
    scene = planning(due := post(1, 1200, 900, -135), other := post(2, 3200, 0, 0))
    scene.aim_at(other)
    scene.know(due, read=True)
    assert scene.ending("inspect") == ("better_post", "choose")


def test_inspect_gives_up_on_a_post_that_is_not_there(planning):
    scene = planning(post(1, 3800, -1500, 0), ELSEWHERE)
    scene.run.aim_at(scene.guess(post(1, 1500, 0)))
    scene.run.mapper.front.heard_ms = 1  # or the silence would be blamed on the sonar
    assert scene.ending("inspect") == ("lost", "choose")


def test_inspect_times_out(planning):
    scene = planning(real := post(1, 2500, 0, 0), **CRAWLING)
    scene.aim_at(real)
    assert scene.ending("inspect") == ("timed_out", "choose")


@all_robots
@pytest.mark.parametrize("facing_deg", [180, -90, 10])
def test_capture_comes_from_afar_round_another_post_and_straight_in_on_the_switch(
    planning, robot, facing_deg
):
    due, in_the_way = post(1, 1800, 0, facing_deg), post(2, 800, 30, 180)
    scene = planning(due, in_the_way, robot=robot, level="standard")
    scene.know(in_the_way, read=True)
    scene.aim_at(due, read=True)
    assert scene.ending("capture") == ("taken", "choose")
    assert (scene.judge.taken, scene.touched) == ([1], {1})


@all_robots
def test_explore_ends_as_soon_as_a_post_turns_up(planning, robot):
    scene = planning(real := post(1, 2500, 900, 45), robot=robot, pose=(1800, 0, 0))
    assert scene.ending("explore") == ("found", "choose")
    assert mapped(scene, real, 400)


def test_explore_moves_on_when_there_is_nothing_to_hear(planning):
    scene = planning(post(1, 3900, 1650, 45), robot="spike")
    assert scene.ending("explore") == ("move_on", "choose")
    assert math.hypot(*scene.pose[:2]) > 300


def test_the_search_for_a_post_that_is_not_there_ends(planning):
    scene = planning(real := post(2, 750, 0, 0), contest={"arena_length_mm": 2000, "arena_width_mm": 2000})
    scene.run.score.order[:] = [1]
    scene.know(real, read=True)
    assert scene.until(lambda: scene.mode == "finished", 250_000)
    assert (scene.history[-1], scene.judge.fouls) == (("explore", "not_found"), [])


def test_capture_holds_back_from_a_post_that_stops_being_due_on_the_way_in(planning):
    first, second = post(1, 3000, 1200, 45), post(2, 900, 0, 180)
    scene = planning(first, second)
    scene.count_as_taken(scene.know(first, read=True))
    scene.aim_at(second, read=True)
    scene.enter("capture")
    assert scene.until(lambda: scene.run.expects_contact)
    scene.run.score.taken.clear()
    assert (scene.play(), scene.touched) == ("unsure", set())


def test_a_run_in_that_is_given_up_close_by_backs_off_before_it_turns(planning):
    scene = planning(real := post(1, 900, 0, 120, lit=False))
    known = scene.aim_at(real, read=True, facing_deg=180)
    scene.enter("capture")
    assert scene.until(lambda: scene.distance_to(real) < 260)
    known.forget_light()
    for side_deg in range(90, 151, 10):
        known.note_light(side_deg, True, 0)
    assert scene.until(lambda: abs(scene.bearing_to(real)) > 30)
    assert scene.distance_to(real) > 260


def test_a_post_that_echoes_too_fitfully_for_the_map_is_not_dropped_from_it(planning):
    scene = planning(real := post(1, 380, 0, 90))
    scene.run.mapper.front.take_reading = lambda *_: None
    scene.run.mapper.front.note_silence = lambda *_: iter(())
    scene.run.aim_at(guessed := scene.guess(real, 70))
    scene.play("inspect")
    assert not guessed.dropped
