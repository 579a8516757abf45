"""What is known of posts: a number, a facing, and which is due."""

from types import SimpleNamespace

import pytest

from lib.geometry import wrap_deg
from lib.hunt.posts.field import Field
from lib.hunt.posts.post import Post
from lib.hunt.posts.score import Score
from posthunt.inputs.robot_file import load_robot

CONTEST = dict(load_robot("ev3").contest)


def new_post():
    return Post(1, 0, 0, 20, 0)


def facing_of(post):
    list(post.find_facing(35, 25))
    return post.facing_deg


@pytest.mark.parametrize("beam_deg", [30, 35, 55])
@pytest.mark.parametrize("true_deg", [0, 93, -178, 180])
def test_a_lap_gives_the_facing_whatever_the_beam_and_in_spite_of_a_lost_signal(true_deg, beam_deg):
    post = new_post()
    for side_deg in range(0, 360, 5):
        off_deg = wrap_deg(side_deg - true_deg)
        if abs(off_deg) <= beam_deg and not 5 < off_deg < 15:
            post.note_light(side_deg, True, 0)
        else:
            post.note_dark(side_deg, True)
    assert abs(wrap_deg(facing_of(post) - true_deg)) <= 10


def test_darkness_beside_a_light_pushes_the_facing_far_enough_for_any_beam():
    post = new_post()
    post.note_light(90, False, 0)
    assert facing_of(post) == 90
    post.note_dark(80, False)
    assert facing_of(post) == 120  # within the switch, whether the beam is ±30° or ±55°


def test_darkness_alone_gives_no_facing():
    post = new_post()
    post.note_dark(90, True)
    assert facing_of(post) is None


def test_a_press_that_missed_rules_its_side_out():
    post = new_post()
    post.note_light(90, True, 0)
    post.note_miss(80)
    assert abs(facing_of(post) - 80) > 25


def test_a_number_read_from_afar_is_never_sure_and_gives_way_to_one_read_close():
    post = new_post()
    for _ in range(100):
        post.vote(3, False)
    assert (post.number, post.number_is_sure()) == (3, False)
    for _ in range(6):
        post.vote(1, True)
    assert (post.number, post.number_is_sure()) == (1, True)


def test_a_number_becomes_sure_however_many_others_were_seen_before():
    post = new_post()
    for number in 20 * (2, 3, 4):
        post.vote(number, True)
    for _ in range(6):
        post.vote(1, True)
    assert (post.number, post.number_is_sure()) == (1, True)


def test_a_place_is_sure_only_from_an_edge_until_the_doubt_has_grown():
    post = new_post()
    assert not post.is_fixed
    post.note_fix()
    assert post.is_fixed
    post.set_spread(90)
    post.set_spread(20)
    assert not post.is_fixed


def score_of(*numbers, **contest):
    settings = SimpleNamespace(highest_number=4, **CONTEST | contest)
    field = Field(settings)
    for index, number in enumerate(numbers):
        post = field.add_post(1000 * index, 0, 20, 0)
        if number:
            post.vote(number, True)
    return Score(settings, field.posts), field.posts


def test_a_number_that_keeps_shining_undoes_its_take_and_every_later_one():
    score, posts = score_of(1, 2, 3)
    for post in posts:
        score.take(post, post.number)
    score.note_number(2, 0)
    assert score.taken == [1, 2, 3]
    for _ in range(10):
        score.note_number(2, 0)
    assert (score.taken, [post.taken for post in posts]) == ([1], [True, False, False])


def test_no_number_is_due_once_all_are_taken():
    score, posts = score_of(1, 2, order=[1, 2])
    for post in posts:
        score.take(post, post.number)
    assert not score.is_due(3)


def test_in_free_order_the_count_of_posts_ends_the_run():
    score, posts = score_of(3, 1, order=[], post_count=2)
    for post in posts:
        assert not score.all_taken()
        score.take(post, post.number)
    assert score.all_taken()


@pytest.mark.parametrize("numbers", [(2, 3, 3, 4), (2, 3, 3)])
def test_with_none_due_a_number_read_twice_is_doubted(numbers):
    score, posts = score_of(*numbers)
    assert score.next_post(0, 0) is None
    score.doubt_a_number()
    assert score.next_post(0, 0) is posts[1]


@pytest.mark.parametrize(
    ("knocked", "last_shone_ms", "lit_ms", "taken"),
    [(True, 500, 500, [1]), (False, 500, 500, []), (True, 1500, 500, []), (True, 500, 7000, [])],
    ids=["pressed unawares", "its beacon died", "its number shines elsewhere", "lit but unreadable"],
)
def test_a_due_post_is_counted_after_a_knock_and_two_dark_laps(knocked, last_shone_ms, lit_ms, taken):
    score, (post, _) = score_of(1, 2)
    post.knocked, post.lit_ms = knocked, lit_ms
    score.note_number(1, last_shone_ms)
    score.note_dark(post, 1000)
    assert score.taken == []
    score.note_dark(post, 6000)
    assert score.taken == taken
