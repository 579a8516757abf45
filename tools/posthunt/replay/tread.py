"""Finds a wrong tread with no truth. Posts stand still, so under the right tread the echoes of one post land
in one place, however far the robot has turned in between."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from posthunt.replay.troubles import Trouble
from posthunt.runlog.model import RunLog

_RATIOS = np.linspace(0.66, 1.4, 38)  # of the true tread to the robot file's
_WITHIN_S = 20  # over longer, slip blurs the path
_LEAST_TURN_DEG = 150  # between two echoes, for the tread to matter
_PLACE_MM = 60  # how well an echo places a post, close up ...
_PLACE_SHARE = 0.1  # ... and, since a beam is wide, for each mm of its range
_FURTHEST_MM = 1500
_MOST_ECHOES = 2000  # every pair is compared
_WRONG_SHARE = 0.05
_BEYOND_CHANCE = 4.5  # roots of the count of pairs, which is about how far chance alone moves it


def wrong(log: RunLog) -> Iterator[Trouble]:
    scores = agreement(log)
    ratio = _RATIOS[scores.argmax()]
    as_told = scores[np.abs(_RATIOS - 1) < 0.03].max()
    is_peak = _RATIOS[0] < ratio < _RATIOS[-1]  # and not a slope that the range cuts off
    if (
        is_peak
        and abs(ratio - 1) > _WRONG_SHARE
        and scores.max() - as_told > _BEYOND_CHANCE * math.sqrt(scores.max() + 1)
    ):
        text = (
            f"Its echoes fit a tread of about {ratio * log.setup.tread_mm:.0f} mm, and the robot file has "
            f"{log.setup.tread_mm:.0f}; or else wheels of about {log.setup.left_wheel_mm / ratio:.0f} mm, "
            f"where it has {log.setup.left_wheel_mm:.0f}. Use a ruler, and then `posthunt tape`."
        )
        yield Trouble(0, text, "tread")


def agreement(log: RunLog) -> NDArray[np.float64]:
    """For each ratio, about how many pairs of echoes land on each other."""
    setup, samples = log.setup, log.unbroken_samples()
    ticks = np.array([(sample.left_ticks, sample.right_ticks) for sample in samples], float).reshape(-1, 2)
    left_mm, right_mm = (
        ticks * (setup.left_wheel_mm, setup.right_wheel_mm) * math.pi / setup.ticks_per_turn
    ).T
    turned_rad, steps_mm = (left_mm - right_mm) / setup.tread_mm, np.diff(left_mm + right_mm) / 2

    # Each echo is the middle of a post, as a complex number: ahead of the axle, and to its right.
    indices, echoes = [], []
    for index, sample in enumerate(samples):
        for echo_mm, mount_mm, facing in (
            (sample.front_mm, setup.front_sonar_ahead_mm, 1),
            (sample.left_mm, setup.left_sonar_left_mm, -1j),
        ):
            if echo_mm and echo_mm < _FURTHEST_MM:
                indices.append(index)
                echoes.append(facing * (mount_mm + echo_mm + setup.post_diameter_mm / 2))
    at, seen = np.array(indices, int), np.array(echoes, complex)
    at, seen = at[:_MOST_ECHOES], seen[:_MOST_ECHOES]
    times_s = np.array([sample.time_s for sample in samples])[at]
    apart_s = times_s[:, None] - times_s
    apart_deg = np.degrees(np.abs(turned_rad[at, None] - turned_rad[at]))
    one, other = np.nonzero((apart_s > 0) & (apart_s < _WITHIN_S) & (apart_deg > _LEAST_TURN_DEG))
    spreads_mm = np.hypot(_PLACE_MM, _PLACE_SHARE * np.hypot(abs(seen[one]), abs(seen[other])))

    scores = []
    for ratio in _RATIOS:
        heading_rad = turned_rad / ratio
        path = np.cumsum(np.append(0, steps_mm * np.exp(0.5j * (heading_rad[1:] + heading_rad[:-1]))))
        places = path[at] + seen * np.exp(1j * heading_rad[at])
        scores.append(np.exp(-0.5 * (abs(places[one] - places[other]) / spreads_mm) ** 2).sum())
    return np.array(scores)
