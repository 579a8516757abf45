"""The verdict on runs whose story is known."""

from dataclasses import replace
from pathlib import Path

import pytest

from posthunt.replay.verdict import judge
from posthunt.runlog.layout import Event
from posthunt.runlog.match import Touch
from posthunt.runlog.model import (
    Health,
    LooseCable,
    MapChange,
    ModeChange,
    Pose,
    Post,
    Press,
    RunLog,
    Score,
    Sighting,
    Skip,
    Truth,
)
from posthunt.runlog.reader import read_log

FOULED = read_log(Path(__file__).parents[1] / "runlog" / "simulated-v1.phlog")
SAMPLE = FOULED.samples[0]._replace(
    pose=Pose(0, 0, 0), front_mm=500, sightings=[Sighting(1, 0), Sighting(2, 0)]
)
POSTS = [Post(1, 1000, 0, 0), Post(2, 2000, 0, 0)]


def run(ending="all_taken", end_s=30, counted=(1, 2), order=(1, 2), through=(), **fields):
    """A hub's log: `approach`, then `capture` from 5 s, counting a post every 10 s."""
    changes = [(0, "approach", "pressed"), (5, "capture", "lit"), *through, (end_s, "finished", ending)]
    log = RunLog(
        FOULED.setup.model_copy(update={"order": list(order)}),
        program="classic",
        samples=[SAMPLE._replace(time_s=time_s) for time_s in range(end_s + 1)],
        changes=[ModeChange(*change) for change in changes if change[2]],
        scores=[Score(10 * count, list(counted[:count])) for count in range(1, len(counted) + 1)],
        duration_s=end_s,
    )
    return replace(log, **fields)


def with_truth(log, broken_rule="", taken=(1, 2), **events):
    truth = Truth(POSTS, [sample.pose for sample in log.samples], broken_rule=broken_rule)
    truth.events[Event.TAKEN] = [Press(10 * index + 9, number) for index, number in enumerate(taken)]
    truth.events |= {Event[name.upper()]: [Press(*press)] for name, press in events.items()}
    return replace(log, truth=truth)


@pytest.mark.parametrize(
    ("log", "headline"),
    [
        (with_truth(run()), "Clean run: took 2 of 2 posts in 19.0 s."),
        (with_truth(run("not_found", end_s=200, order=())), "Clean run: took 2 of 2 posts in 19.0 s."),
        (run(), "By its own count, it took 2 of 2 posts in 20.0 s."),
        (run("not_found", order=()), "By its own count, it took 2 posts in 20.0 s."),
        (
            run("done", counted=(), through=[(9, "wheels", "button")], program="wiring"),
            "wiring ended after 30.0 s.",
        ),
    ],
)
def test_a_good_run_has_no_trouble(log, headline):
    verdict = judge(log)
    assert (verdict.good, verdict.headline, verdict.troubles, verdict.missing) == (True, headline, [], {})


@pytest.mark.parametrize(
    ("log", "headline", "first_trouble"),
    [
        (
            run("fault", counted=(1,), fault="no floor on S3"),
            "A fault stopped it at 30.0 s: no floor on S3. Took 1 of 2 posts.",
            (30, "A cable ended the run: no floor on S3. Check both of its ends."),
        ),
        (
            run("button", counted=(), through=[(8, "white_line", "line")]),
            "A button stopped it at 30.0 s. Took 0 of 2 posts.",
            (8, "It ran onto the line, in capture."),
        ),
        (
            run("button", end_s=300, counted=(2,), order=(2, 1), through=[(40, "orbit", "contact")]),
            "A button stopped it at 300.0 s. Took 1 of 2 posts.",
            (70, "No post for 60 s, and none later in the log. It was mostly in orbit."),
        ),
        (
            run("time_up", end_s=50, counted=(1,)),
            "Time ran out at 50.0 s. Took 1 of 2 posts.",
            (50, "Time ran out, at the limit of 50 s. The log shows no other cause."),
        ),
        (
            run("not_found", scores=[Score(10, [1]), Score(15, [])]),
            "It found no more posts at 30.0 s. Took 0 of 2 posts.",
            (10, "It counted post 1 as taken, then saw it still lit."),
        ),
        (
            with_truth(run(), "posts left", taken=(1,)),
            "Not clean: it believed that it was done, but took 1 of 2 posts.",
            (20, "It counted post 2 as taken, which it was not."),
        ),
        (
            with_truth(run("not_found", counted=()), "posts left", taken=(1,)),
            "It found no more posts at 30.0 s. Took 1 of 2 posts.",
            (9, "It took post 1 and never noticed."),
        ),
        (
            with_truth(run(), "foul", foul=(3, 2)),
            "Not clean: it pressed post 2 while post 1 was due. Took 2 of 2 posts.",
            (3, "Foul: it pressed post 2 while post 1 was due, in approach."),
        ),
        (
            with_truth(run(), "left the arena", left_arena=(7, 0)),
            "Not clean: it left the arena. Took 2 of 2 posts.",
            (7, "It left the arena, in capture."),
        ),
    ],
)
def test_a_failed_run_names_what_went_wrong_first(log, headline, first_trouble):
    verdict = judge(log)
    assert (verdict.good, verdict.headline, verdict.troubles[0][:2]) == (False, headline, first_trouble)


def test_a_foul_by_a_corner_is_not_told_as_a_press():
    log = with_truth(run(), "foul", foul=(3, 2))
    log.truth.touches = [Touch(3, 3.2, "post 2", "post", "rear left corner", 0, 0)]
    assert "its rear left corner brushed the switch of post 2 while post 1 was due" in judge(log).headline


def test_a_log_that_stops_early_claims_neither_success_nor_an_ending():
    verdict = judge(run(ending=None))
    assert not verdict.good and verdict.headline.startswith("The log stops at 30.0 s, before the run's end.")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"health": [Health(0, 7, 0), Health(4, 6.2, 0)]}, "battery was down to 6.20 V"),
        ({"health": [Health(4, 7, 101)], "version": 1}, "101 late ticks"),
        ({"health": [Health(4, 7, 41)]}, "41 late frames"),
        ({"cables": [LooseCable(3, "ir on S4")]}, "came loose for a moment: ir on S4"),
        ({"skips": [Skip(5, 900)]}, "round and round its table"),
    ],
)
def test_trouble_with_the_hardware_is_named(fields, words):
    assert words in judge(run("not_found", counted=(1,), **fields)).troubles[0].text


@pytest.mark.parametrize(
    ("mapped", "knowledge"),
    [
        (None, "mapped, then lost at 2.0 s"),
        (Post(2, 2050, 0, None), "on its map"),
        (Post(0, 2050, 0, None), "mapped with no number"),
        (Post(3, 2050, 0, None), "mistaken for post 3"),
        (Post(2, 3000, 0, None), "mapped elsewhere"),
    ],
)
def test_a_missed_post_comes_with_what_the_robot_knew_of_it(mapped, knowledge):
    log = run("time_up", counted=(1,), map_changes=[MapChange(1, 7, POSTS[1]), MapChange(2, 7, mapped)])
    assert judge(with_truth(log, "posts left", taken=(1,))).missing == {2: knowledge}


def test_the_time_is_shared_out_by_mode_longest_first():
    log = run(through=[(8, "approach", "hidden_post"), (12, "capture", "lit")])
    assert judge(log).shares == [("capture", 21, 2), ("approach", 9, 2)]


def test_a_real_run_that_fouled_because_it_was_lost():
    verdict = judge(FOULED)
    assert [trouble.text.partition(",")[0] for trouble in verdict.troubles] == [
        "Foul: it pressed post 3 while post 1 was due",
        "It bumped into something that it did not expect",
        "Its believed place was over 300 mm off",
        "Time ran out",
    ]
    assert sum(share.time_s for share in verdict.shares) == pytest.approx(50, abs=0.01)
