"""Both kinds of IR sensor give the same answer: which numbers shine from which way."""

import pytest

from host_tests.scenes import beside, post


def looking(stage, *posts, pose=(0, 0, 0), **keywords):
    scene = stage(*posts, **keywords)
    scene.world.chassis.place(*pose)
    scene.wait(500)
    return scene.robot.ir


@pytest.mark.parametrize(
    ("robot", "number"),
    [("ev3", number) for number in range(1, 5)] + [("spike", number) for number in range(1, 7)],
)
def test_the_number_is_the_channel_or_the_blink_rate(stage, robot, number):
    ir = looking(stage, post(number, 600, 0), robot=robot)
    assert (ir.toward(0), ir.toward(90), ir.toward(-90)) == ([number], [], [])


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_a_post_ahead_and_one_on_the_right_are_told_apart(stage, robot):
    ir = looking(stage, post(1, 900, 0), post(4, 0, 500, -90), robot=robot)
    assert (ir.toward(0), ir.toward(90)) == ([1], [4])


@pytest.mark.parametrize("robot", ["ev3", "spike"])
def test_a_post_seen_from_behind_is_dark(stage, robot):
    target = post(1, 1000, 0)
    ir = looking(stage, target, pose=beside(target, 0, 400), robot=robot)
    assert [eye.sightings for eye in ir.eyes if eye.sightings] == []


def test_the_seekers_bearing_is_turned_into_one_from_the_robots_heading(stage):
    ir = looking(stage, post(2, 40 + 866, 500, -150))
    assert ir.eyes[0].sightings == [(2, 30, 1000)]


@pytest.mark.parametrize(("robot", "seen"), [("ev3", [1, 3]), ("spike", [0])])
def test_two_posts_at_once_are_two_channels_or_light_with_no_number(stage, robot, seen):
    assert looking(stage, post(1, 900, 150), post(3, 900, -150), robot=robot).toward(0) == seen
