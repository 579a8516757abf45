"""The planned route, the test of clearance, and what a hall puts in their way."""

import math
from itertools import pairwise

import pytest
from pytest import approx

from host_tests.scenes import beside, post

FIRST = post(1, 600, -1200, 180)  # due, and out of the way: touching any other switch is a foul


def planning(stage, *posts, pose=(0, 0, 0), **keywords):
    scene = stage(*posts, strategy="planner", **keywords).start(pose)
    scene.known = [scene.know(real, read=True) for real in posts]
    return scene


def bends_to(scene, x_mm, y_mm):
    """(number, "left" or "right") for each post that the way there goes round: the side that it passes on."""
    load = scene.simulation.firmware.load
    spot, bends = load("lib.hunt.posts.post").Spot, [None]
    with scene.world.processor.unmetered():
        ends = [(spot(*scene.pose[:2]), 0), (spot(x_mm, y_mm), 0)]
        list(load("lib.hunt.driving.route").plan(scene.run.clearance, ends, scene.pose[2], bends))
    return None if bends == [None] else [(at.number, "left" if mm > 0 else "right") for at, mm in bends]


@pytest.mark.parametrize(
    ("places", "bends"),
    [
        ([(1500, 400)], []),
        ([(1500, 50)], [(1, "left")]),
        ([(1000, 120), (2000, -120)], [(1, "left"), (2, "right")]),
        ([(1500, 220), (1500, -260)], [(1, "left")]),
        ([(1500, 140), (1500, -190)], [(1, "right")]),
    ],
    ids=["clear", "one post", "a slalom", "a gap that the body fits", "one that it does not"],
)
def test_the_whole_way_is_planned_before_setting_out(stage, places, bends):
    scene = planning(stage, *(post(number, *place) for number, place in enumerate(places, 1)))
    assert bends_to(scene, 3000, 0) == bends


def test_the_way_round_a_post_by_the_line_is_on_its_inner_side(stage):
    scene = planning(stage, post(1, 1500, 1550), pose=(500, 1600, 0))
    assert bends_to(scene, 2500, 1600) == [(1, "left")]


@pytest.mark.parametrize(
    ("bearing_deg", "forward_mm", "turn_deg", "is_free"),
    [(90, 300, 0, True), (90, 0, 10, True), (90, 0, -60, False), (0, 100, 0, False), (0, -100, 0, True)],
    ids=["alongside", "a small turn", "the tail swings in", "at it", "away from it"],
)
def test_clearance_is_that_of_the_true_outline(stage, bearing_deg, forward_mm, turn_deg, is_free):
    real = post(1, 2000, 0)
    scene = planning(stage, real, pose=beside(real, 180, 200, bearing_deg))
    with scene.world.processor.unmetered():
        assert (scene.run.clearance.free_share(forward_mm, turn_deg) == 1) == is_free


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_setting_off_from_beside_a_switch_swings_no_corner_into_it(stage, robot):
    lit = post(2, 2000, 0, 180)
    scene = planning(stage, FIRST, lit, robot=robot, pose=beside(lit, 180, 190, 90))
    scene.run.aim_at(scene.known[0])
    assert (scene.play("capture"), scene.touched) == ("taken", {1})


def test_the_robot_does_not_stop_between_the_legs_of_its_route(stage):
    scene = planning(stage, post(1, 3200, 0, 180), post(2, 1000, 120), post(3, 2000, -120))
    scene.run.aim_at(scene.known[0])
    poses = scene.trace()
    assert (scene.play("capture"), scene.touched) == ("taken", {1})
    steps_mm = [math.dist(a[:2], b[:2]) for a, b in pairwise(poses) if 400 < a[0] < 2500]
    assert min(steps_mm) / 0.02 > 250


def test_a_post_on_the_map_that_cannot_be_pressed_is_named(stage):
    small = {"arena_length_mm": 2000, "arena_width_mm": 2000}
    scene = planning(stage, post(1, 750, 0, 180), contest=small)
    scene.known[0].setbacks = 99
    assert scene.until(lambda: scene.mode == "finished", 250_000)
    assert scene.run.fault == "post 1 was found, but could not be pressed"


def strew(scene, *places):
    """Scraps of tape, 40 mm across."""

    def reading(pct):
        x_mm, y_mm, _ = scene.world.chassis.where_is((70, 0, 0))
        return 80 if any(math.dist((x_mm, y_mm), place) < 20 for place in places) else pct

    scene.feed("floor", reading)


@pytest.mark.parametrize("x_mm", [70, 900, 1850], ids=["at the start", "on the way", "at the switch"])
def test_a_scrap_of_tape_is_not_the_edge(stage, x_mm):
    scene = planning(stage, post(1, 2000, 0, 180))
    bounds_mm = scene.run.field.bounds_mm
    strew(scene, (x_mm, 0))
    scene.enter("choose")
    assert scene.until(lambda: scene.mode == "finished", 15_000)
    assert (scene.judge.taken, scene.run.fault, scene.run.field.bounds_mm) == ([1], "", bounds_mm)
    assert scene.robot.pose.now()[:2] == approx(scene.pose[:2], abs=30)


def test_a_sonar_that_is_far_too_slow_is_named_before_any_harm(stage):
    scene = stage(FIRST, post(2, 1500, 0, 180), strategy="planner", world={"sonar_refresh_ms": 250}).start()
    assert scene.until(lambda: scene.mode == "finished", 20_000)
    assert (scene.run.fault, scene.touched) == ("front sonar on S1 is too slow", set())
