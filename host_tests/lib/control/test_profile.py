"""The speed profile, followed a frame at a time by a motor that does just as it is told."""

from itertools import pairwise, product

import pytest

from lib.control.profile import speed_for


def follow(room, top, braking, frame_ms):
    speeds, frame_s = [0.0], frame_ms / 1000
    while abs(room) > 1e-6 or abs(speeds[-1]) > 1e-3:
        most = min(top, abs(speeds[-1]) + braking * frame_s)
        speeds.append(min(max(speed_for(room, speeds[-1], braking, frame_ms), -most), most))
        room -= (speeds[-2] + speeds[-1]) / 2 * frame_s
    return speeds


def test_a_long_move_takes_as_long_as_a_trapezium():
    assert 0.024 * (len(follow(500, 200, 2000, 24)) - 1) == pytest.approx(500 / 200 + 200 / 2000, abs=0.048)


def test_every_move_lands_within_its_ramp_and_never_turns_back():
    for room, top, braking, frame_ms in product([0.01, -1, 700], [20, 5000], [300, 4000], [4, 24, 80]):
        speeds = follow(room, top, braking, frame_ms)
        assert max(abs(a - b) for a, b in pairwise(speeds)) <= 1.13 * braking * frame_ms / 1000
        assert min(speed * room / abs(room) for speed in speeds) > -0.07 * braking * frame_ms / 1000


def test_it_slows_only_to_the_speed_at_the_end():
    assert [round(speed_for(room, 300, 2000, 1, 300)) for room in (40, 0.1, -5)] == [498, 300, 300]
