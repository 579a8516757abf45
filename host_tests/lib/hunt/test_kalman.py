"""The sliced filter, held against the textbook's matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lib.hunt.map.kalman import Kalman

seeds = st.integers(0, 10_000)


def covariance(kalman):
    """Read back through `variance` alone."""
    size = len(kalman.values)
    own = [kalman.variance([(index, 1.0)]) for index in range(size)]
    matrix = np.diag(own)
    for high in range(size):
        for low in range(high):
            both = kalman.variance([(low, 1.0), (high, 1.0)])
            matrix[low, high] = matrix[high, low] = (both - own[low] - own[high]) / 2
    return matrix


def coupled_filter(rng):
    size = int(rng.integers(6, 20))
    spreads = rng.uniform(0.5, 3, size)
    kalman = Kalman(rng.normal(size=size).tolist(), spreads.tolist())
    matrix = np.diag(spreads**2)
    for _ in range(2 * size):
        index, source = rng.choice(size, 2, replace=False).tolist()
        step = np.eye(size)
        step[index, source] = slope = rng.uniform(-1, 1)
        kalman.couple(index, source, slope)
        matrix = step @ matrix @ step.T
    return kalman, matrix


@given(seeds)
def test_coupling_is_a_linear_step(seed):
    kalman, matrix = coupled_filter(np.random.default_rng(seed))
    assert covariance(kalman) == pytest.approx(matrix, abs=1e-6)


@given(seeds)
def test_the_variance_of_an_offset_is_that_of_its_terms(seed):
    kalman, matrix = coupled_filter(np.random.default_rng(seed))
    last = len(matrix) - 1
    assert kalman.offset_variance(last, 0, 2, 1.7) == pytest.approx(
        kalman.variance([(0, -1), (2, 1.7), (last, 1)])
    )


@given(seeds)
def test_an_update_is_the_textbooks(seed):
    rng = np.random.default_rng(seed)
    kalman, matrix = coupled_filter(rng)
    size, before = len(matrix), np.array(kalman.values)
    slopes = np.zeros(size)
    slopes[rng.choice(size, 5, replace=False)] = rng.normal(size=5)
    terms = [(index, slope) for index, slope in enumerate(slopes.tolist()) if slope]
    variance = kalman.variance(terms) + 2.0

    list(kalman.update(terms, 3.0, variance))

    gain = matrix @ slopes / (slopes @ matrix @ slopes + 2.0)
    keep = np.eye(size) - np.outer(gain, slopes)
    assert kalman.values == pytest.approx(before + 3.0 * gain)
    assert covariance(kalman) == pytest.approx(keep @ matrix @ keep.T + 2.0 * np.outer(gain, gain), abs=1e-6)


@given(seeds)
def test_a_value_is_added_with_its_sources_error_and_another_removed(seed):
    kalman, matrix = coupled_filter(np.random.default_rng(seed))
    kalman.append(7.0, 2, 5.0)
    kalman.remove(1)
    kept = [0, *range(2, len(matrix)), 2]
    expected = matrix[np.ix_(kept, kept)]
    expected[-1, -1] += 5.0
    assert (kalman.values[-1], covariance(kalman)) == (7.0, pytest.approx(expected, abs=1e-6))
