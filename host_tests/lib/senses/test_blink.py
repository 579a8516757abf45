"""Numbers from blink rates."""

import random
from itertools import combinations

import pytest

from lib.senses.blink import BlinkMeter

RATES_HZ = [10, 15, 20, 25, 30, 35]


def blinking(hz, phase=0.0):
    return lambda now_ms: (now_ms / 1000 * hz + phase) % 1 < 0.5


def ticks_ms(duration_ms, late_share=0.0, seed=0):
    """Every 4 ms. Those that fall due during a late one come straight after it."""
    rng = random.Random(seed)
    now_ms = 0
    for due_ms in range(1000, 1000 + duration_ms, 4):
        if due_ms > now_ms:
            now_ms = due_ms + (rng.randint(1, 12) if rng.random() < late_share else 0)
        yield now_ms


def numbers(light, times_ms, meter=None):
    """What the meter says after each sample."""
    meter = meter or BlinkMeter(RATES_HZ)
    said = []
    for now_ms in times_ms:
        meter.sample(int(light(now_ms)), now_ms)
        said.append(meter.number())
    return said


@pytest.mark.parametrize("number", range(1, 7))
def test_each_rate_is_read_within_600_ms_though_it_is_4_percent_off(number):
    for error in (0.96, 0.98, 1, 1.02, 1.04):
        for phase in (0, 0.1, 0.3, 0.45, 0.6, 0.85):
            said = numbers(blinking(RATES_HZ[number - 1] * error, phase), ticks_ms(1000))
            assert number in said[: 600 // 4], (error, phase)
            assert set(said) == {0, number}, (error, phase)


@pytest.mark.parametrize("number", range(1, 7))
def test_late_ticks_delay_a_number_but_never_change_it(number):
    for seed in range(30):
        light = blinking(RATES_HZ[number - 1] * (0.96, 1, 1.04)[seed % 3], seed / 30)
        assert set(numbers(light, ticks_ms(3000, 0.05, seed))) == {0, number}, seed


@pytest.mark.parametrize(("first", "second"), list(combinations(range(1, 7), 2)))
def test_two_posts_at_once_are_light_with_no_number(first, second):
    rng = random.Random(f"{first} {second}")
    for seed in range(12):
        one, other = (
            blinking(RATES_HZ[n - 1] * rng.uniform(0.96, 1.04), rng.random()) for n in (first, second)
        )
        meter = BlinkMeter(RATES_HZ)
        said = numbers(
            lambda ms, a=one, b=other: a(ms) or b(ms), ticks_ms(1500, 0.05 * (seed % 2), seed), meter
        )
        assert meter.lit
        # In step at twice or three times the rate, the slower post's rhythm can show through for a moment.
        assert set(said) <= {0, first}, seed
        assert said.count(0) > 0.8 * len(said), seed


@pytest.mark.parametrize("number", range(1, 7))
def test_a_signal_lost_for_100_ms_gives_no_other_number(number):
    light = blinking(RATES_HZ[number - 1])
    for lost_ms in range(1200, 1500, 13):
        said = numbers(lambda ms, lost=lost_ms: light(ms) and not lost <= ms < lost + 100, ticks_ms(1200))
        assert (set(said), said[-1]) == ({0, number}, number)


@pytest.mark.parametrize("hz", [5, 12.5, 17.5, 22.5, 27.4, 40, 50])
def test_a_rate_that_is_no_posts_has_no_number(hz):
    assert set(numbers(blinking(hz), ticks_ms(2000))) == {0}


def test_steady_light_has_no_number_even_after_a_post():
    meter = BlinkMeter(RATES_HZ)
    said = numbers(lambda ms: ms > 1500 or blinking(20)(ms), ticks_ms(1000), meter)
    assert 3 in said
    assert (meter.lit, meter.number()) == (True, 0)


def test_the_slowest_post_is_lit_through_its_dark_half_and_dark_soon_after_it_stops():
    meter, light = BlinkMeter(RATES_HZ), blinking(9.6)
    numbers(light, range(0, 500, 4), meter)
    for now_ms in range(500, 1500, 4):
        meter.sample(int(light(now_ms)), now_ms)
        assert meter.lit
    numbers(lambda _: False, range(1500, 1600, 4), meter)
    assert (meter.lit, meter.number()) == (False, 0)


def test_the_rates_are_the_robot_files():
    assert numbers(blinking(8), ticks_ms(1000), BlinkMeter([24, 8]))[-1] == 2
