"""A part is blamed when the log shows it broken, and not when the same readings have an innocent cause."""

import math
from dataclasses import replace
from pathlib import Path

import pytest

from posthunt.replay.blocks import find_blocks
from posthunt.replay.verdict import judge
from posthunt.runlog.model import GyroFault, MapChange, ModeChange, Post, RunLog, Sample, Score, Sighting
from posthunt.runlog.origins import Pose
from posthunt.runlog.reader import parse_log, read_log

LOGS = Path(__file__).parents[1] / "runlog"
FOULED = read_log(LOGS / "simulated-v1.phlog")
SETUP = FOULED.setup
MM_PER_TICK = math.pi * SETUP.left_wheel_mm / SETUP.ticks_per_turn
POST = Post(0, 1000, 0, None, 20)


def driven(poses, posts=(), ending="not_found", counted=(), **readings):
    """A hub's log along these poses. Each keyword gives a field of the samples from the index and pose."""
    samples, travel_mm = [], 0
    for index, pose in enumerate(poses):
        travel_mm += math.dist(pose[:2], poses[max(index - 1, 0)][:2])
        turn_mm = math.radians(pose.heading_deg) * SETUP.tread_mm / 2
        ticks = [round((travel_mm + side * turn_mm) / MM_PER_TICK) for side in (1, -1)]
        sample = Sample(index / 5, pose, *ticks, None, None, 9 + index % 3, 30, 30, False, False, [])
        samples.append(sample._replace(**{name: read(index, pose) for name, read in readings.items()}))
    if "front_mm" not in readings and posts:  # both sonars work, unless a test is about them
        samples = [
            s._replace(front_mm=700 + 10 * (i % 9), left_mm=700 + 10 * (i % 7)) for i, s in enumerate(samples)
        ]
    end_s = samples[-1].time_s
    return RunLog(
        SETUP,
        "planner",
        samples=samples,
        changes=[ModeChange(0, "explore", "pressed"), ModeChange(end_s, "finished", ending)],
        map_changes=[MapChange(0, id, post) for id, post in enumerate(posts)],
        scores=[Score(end_s, list(counted))],
        duration_s=end_s,
    )


def spin(turns, x_mm=400):
    return [Pose(x_mm, 0, 17 * step) for step in range(round(turns * 360 / 17))]


def orbit(post, degrees=400):
    """Clockwise, with the post on the right."""
    sides = [math.radians(side) for side in range(0, degrees, 10)]
    return [
        Pose(post.x_mm + 260 * math.cos(side), post.y_mm + 260 * math.sin(side), math.degrees(side) + 90)
        for side in sides
    ]


def echo_of(*posts):
    def echo_mm(_index, pose):
        for post in posts:
            to_x, to_y = post.x_mm - pose.x_mm, post.y_mm - pose.y_mm
            if abs(math.remainder(math.degrees(math.atan2(to_y, to_x)) - pose.heading_deg, 360)) < 15:
                return round(math.hypot(to_x, to_y)) - 115
        return None

    return echo_mm


def light(number, first, last):
    return lambda index, _: [Sighting(number, 90)] * (first <= index <= last)


def blamed(log):
    return [trouble.blames for trouble in judge(log).troubles if trouble.blames]


STANDING = [Pose(0, 0, 0)] * 100
ALONG_A_WALL = [Pose(20 * step, 0, 0) for step in range(100)]
OTHER = POST._replace(x_mm=2000)


@pytest.mark.parametrize(
    ("log", "parts"),
    [
        pytest.param(driven(spin(3), front_mm=lambda *_: 800), ["front_sonar"], id="one echo all round"),
        pytest.param(driven(STANDING, front_mm=lambda *_: 800), [], id="one echo, standing"),
        pytest.param(driven(ALONG_A_WALL, left_mm=lambda *_: 400), [], id="one echo, along a wall"),
        pytest.param(driven(spin(3), front_mm=lambda i, _: 800 if i > 48 else None), [], id="held for 3 s"),
        pytest.param(driven(spin(4), [POST], front_mm=echo_of(POST)), ["left_sonar"], id="deaf to a post"),
        pytest.param(driven(spin(4)), [], id="silence, with nothing to hear"),
        pytest.param(driven(spin(4), floor_pct=lambda *_: 0), ["floor"], id="no reflection"),
        pytest.param(
            driven(spin(4), floor_pct=lambda i, _: 9 + i % 3 * (i < 30)), ["floor"], id="floor stops"
        ),
        pytest.param(driven(spin(4), floor_pct=lambda *_: 10), [], id="an even floor"),
        pytest.param(driven(spin(3), sightings=light(1, 5, 999)), ["ir"], id="light all round"),
        pytest.param(driven(orbit(POST) + orbit(OTHER), [POST, OTHER]), ["ir"], id="two posts dark"),
        pytest.param(
            driven(orbit(POST) + orbit(OTHER), [POST, OTHER], sightings=light(2, 50, 55)),
            ["post 1"],
            id="one post dark",
        ),
        pytest.param(
            driven(orbit(POST, 150) + orbit(OTHER), [POST, OTHER], "time_up", sightings=light(2, 25, 30)),
            ["time"],
            id="time ran out before it had been all round",
        ),
        pytest.param(
            driven(orbit(OTHER) + orbit(POST), [POST, OTHER._replace(number=2)], sightings=light(2, 35, 39)),
            [],
            id="the post or the sensor",
        ),
        pytest.param(driven(ALONG_A_WALL, counted=[1], sightings=light(2, 5, 9)), ["post 1"], id="never lit"),
        pytest.param(
            driven(ALONG_A_WALL, counted=[1], sightings=light(1, 85, 95)), [], id="lit until pressed"
        ),
        pytest.param(
            replace(driven(STANDING), gyro_faults=[GyroFault(3, "gyro frozen")]), ["gyro"], id="gyro"
        ),
        pytest.param(
            driven(orbit(POST) + orbit(OTHER), [POST, OTHER], front_mm=lambda *_: 800),
            ["front_sonar"],
            id="a frozen sonar's ghosts are dark",
        ),
    ],
)
def test_what_is_blamed(log, parts):
    assert blamed(log) == parts


def test_a_post_that_was_read_in_the_end_is_not_blamed():
    log = driven(orbit(POST) + orbit(OTHER, 90), [POST, OTHER], "time_up", sightings=light(2, 39, 41))
    assert blamed(log) == ["post 1"]
    log.map_changes.append(MapChange(8.4, 0, POST._replace(number=2)))
    assert blamed(log) == ["time"]


def test_a_sonar_that_never_heard_anything_comes_before_the_tread():
    echo_mm = echo_of(POST, POST._replace(x_mm=0, y_mm=700))
    log = driven(spin(12), [POST], front_mm=echo_mm)
    log.setup = SETUP.model_copy(update={"tread_mm": 0.85 * SETUP.tread_mm})
    assert blamed(log) == ["left_sonar"]


@pytest.mark.parametrize("told_share", [0.85, 0.98, 1, 1.15])
def test_a_wrong_tread_is_found_from_the_echoes(told_share):
    log = driven(spin(12), front_mm=echo_of(POST, POST._replace(x_mm=0, y_mm=700)))
    log.setup = SETUP.model_copy(update={"tread_mm": told_share * SETUP.tread_mm})
    cause = judge(log).cause()
    if abs(told_share - 1) < 0.05:
        assert cause is None
    else:
        fitted_mm = float(cause.text.split("about ")[1].split()[0])
        assert cause.blames == "tread" and fitted_mm == pytest.approx(SETUP.tread_mm, rel=0.02)


def test_the_cable_that_ended_a_run_comes_before_what_happened_earlier():
    troubles = judge(read_log(LOGS / "hub-v1.phlog")).troubles
    assert troubles[0].text.startswith("A cable ended the run: no front sonar on C")
    assert [trouble.blames for trouble in troubles] == ["front_sonar", "left_sonar", ""]


def test_a_cut_log_calls_no_post_missed():
    verdict = judge(parse_log((LOGS / "simulated-v1.phlog").read_bytes()[:6500], "cut"))
    assert verdict.headline.endswith("Took at least 1 of 4 posts; the rest is unknown.")
    assert (verdict.missing, verdict.unknown, verdict.cause().blames) == ({}, [2, 3, 4], "log")


def test_a_mode_that_only_chooses_lends_its_reason_to_the_next_block():
    blocks = find_blocks(FOULED)
    assert "choose" not in [block.name for block in blocks]
    assert (blocks[1].name, blocks[1].why) == (
        "inspect",
        "since 0.7 s, because survey was done, and a post that it has not fully read may be the due one",
    )


def test_a_free_order_that_ends_with_a_post_not_found_has_failed():
    log = driven(orbit(POST) + orbit(OTHER), [POST, OTHER], counted=[2], sightings=light(2, 50, 55))
    log.setup = SETUP.model_copy(update={"order": [], "post_count": 2})
    verdict = judge(log)
    assert not verdict.good and "Took 1 of 2 posts" in verdict.headline
    assert "x 1000, y 0 was dark" in verdict.cause().text
