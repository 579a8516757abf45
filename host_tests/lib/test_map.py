"""The parts of the map: streaks of echoes, a post's number and facing, the unseen floor, and what is due."""

import math
from types import SimpleNamespace

import pytest

from lib.geometry import wrap_deg
from lib.hunt.map.coverage import Coverage
from lib.hunt.map.echo_runs import NO_ECHO_MM, Streak
from lib.hunt.posts.field import Field
from lib.hunt.posts.post import Post
from posthunt.robot_file import load_robot

_ = NO_ECHO_MM
SETTINGS = SimpleNamespace(highest_number=4, **dict(load_robot("ev3").contest))


def edges(*distances_mm):
    """(index of the echo, index of the reading beside it), for each edge reported."""
    reports = []
    streak = Streak(lambda echo, beside: beside and reports.append((echo[1], beside[1])), (_, -1))
    for index, distance_mm in enumerate([*distances_mm, _, _, _]):
        streak.add((distance_mm, index))
    return reports


def test_a_streak_is_reported_by_its_two_edges():
    assert edges(_, 900, 905, 895, 900, _) == [(1, 0), (4, 5)]


def test_one_echo_alone_is_nothing():
    assert edges(_, 400, _, _, 1500, _) == []


@pytest.mark.parametrize("gap", [[_], [_, _], [60], [2000, _]])
def test_lost_and_wild_readings_do_not_break_a_streak(gap):
    assert edges(_, 900, 900, 900, *gap, 900) == [(1, 0), (4 + len(gap), 5 + len(gap))]


def test_a_jump_in_range_is_the_end_of_one_post_and_the_start_of_another():
    assert edges(1500, 1500, 1500, 600, 600, 600) == [(0, -1), (2, 3), (3, 2), (5, 6)]


def facing_of(post):
    post.choose_facing(post.score_facings(35), 25)
    return post.facing_deg


@pytest.mark.parametrize("true_deg", [0, 93, -178, 180])
def test_a_lap_gives_the_facing_in_spite_of_a_lost_signal(true_deg):
    post = Post(0, 0)
    for side_deg in range(0, 360, 5):
        off_deg = wrap_deg(side_deg - true_deg)
        post.note_light(side_deg, abs(off_deg) <= 35 and not 5 < off_deg < 15, True)
    assert abs(wrap_deg(facing_of(post) - true_deg)) <= 10


def test_darkness_beside_a_light_pushes_the_facing_the_other_way():
    post = Post(0, 0)
    post.note_light(90, True, False)
    assert facing_of(post) == 90
    post.note_light(80, False, False)
    assert facing_of(post) == 120


def test_darkness_alone_gives_no_facing():
    post = Post(0, 0)
    post.note_light(90, False, True)
    assert facing_of(post) is None


def test_a_press_that_missed_rules_its_side_out():
    post = Post(0, 0)
    post.note_light(90, True, True)
    post.note_miss(80)
    assert facing_of(post) > 100


def test_a_number_read_from_afar_is_never_sure_and_gives_way_to_one_read_close():
    post = Post(0, 0)
    for _ in range(100):
        post.vote(3, False)
    assert (post.number, post.number_is_sure()) == (3, False)
    for _ in range(4):
        post.vote(1, True)
    assert (post.number, post.number_is_sure()) == (1, True)


def outcome(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def test_the_place_to_search_is_the_shadow_of_what_the_sonar_heard():
    coverage = Coverage((-450, 4050, -1800, 1800))
    for facing_deg in range(0, 360, 2):
        list(coverage.sweep((1800, 0, math.radians(facing_deg)), 500 if 15 < facing_deg < 65 else 2500))
    x_mm, y_mm = outcome(coverage.least_seen(1800, 0))
    assert 15 < math.degrees(math.atan2(y_mm, x_mm - 1800)) < 65
    assert coverage.passes == 0


def field_with(*numbers):
    field = Field(SETTINGS)
    for index, number in enumerate(numbers):
        post = Post(1000 * index, 0)
        post.id = index
        if number:
            post.vote(number, True)
        field.posts.append(post)
    return field


def test_a_take_is_undone_with_every_later_one():
    field = field_with(1, 2, 3)
    for post in field.posts:
        field.take(post)
    field.untake(2)
    assert (field.taken, [post.taken for post in field.posts]) == ([1], [True, False, False])


def test_with_none_due_a_number_read_twice_is_doubted():
    field = field_with(2, 3, 3, 4)
    assert field.next_post(0, 0) is None
    field.doubt_a_number()
    assert field.next_post(0, 0) is field.posts[1]


@pytest.mark.parametrize(
    ("knocked", "last_shone_ms", "lit_ms", "taken"),
    [(True, 500, 500, [1]), (False, 500, 500, []), (True, 1500, 500, []), (True, 500, 7000, [])],
    ids=["pressed unawares", "its beacon died", "its number shines elsewhere", "lit but unreadable"],
)
def test_a_due_post_is_counted_after_a_knock_and_two_dark_laps(knocked, last_shone_ms, lit_ms, taken):
    field = field_with(1, 2)
    field.posts[0].knocked, field.posts[0].lit_ms = knocked, lit_ms
    field.seen_ms[1] = last_shone_ms
    field.note_dark_all_round(field.posts[0], 1000)
    assert field.taken == []
    field.note_dark_all_round(field.posts[0], 6000)
    assert field.taken == taken
