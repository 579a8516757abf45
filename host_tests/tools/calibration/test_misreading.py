"""Logs in another convention: the command names it, and the options that it gives do mend them."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

from host_tests.tools.calibration.made_up import LEFT, NOMINAL, RIGHT, TRUE, drive, line, save, spin
from posthunt.calibration.misreading import find_misreading
from posthunt.inputs.log_columns import Column

BEND = line(1200) + spin(90) + line(700)


def logged(ticks=(1, 1), truth=(1, 1, 1), courses=(RIGHT, LEFT), **how):
    logs = [drive(course, f"{seed}.csv", seed=seed, **how) for seed, course in enumerate(courses)]
    return [replace(log, ticks=log.ticks * ticks, truth=log.truth * truth) for log in logs]


@pytest.mark.parametrize(
    ("ticks", "truth", "words"),
    [
        ((-1, -1), (1, 1, 1), "the ticks fall going forward"),
        ((-1, 1), (1, 1, 1), "the left wheel's ticks fall going forward"),
        ((1, 1), (0.1, 0.1, 1), "x and y are in cm"),
        ((1, 1), (1, 1, -1), "headings are anticlockwise"),
        ((math.pi / 180,) * 2, (1, 1, 1), "the wheels are counted in radians"),
    ],
)
def test_one_wrong_sign_or_unit_is_named(ticks, truth, words):
    assert f"agree if {words}. Give" in find_misreading(logged(ticks, truth), NOMINAL)


def test_ends_measured_by_hand_are_enough():
    logs = logged(truth=(0.1, -0.1, 1), courses=(BEND, line()), ends_only=True)
    assert "y runs to the left, and x and y are in cm." in find_misreading(logs, NOMINAL)


def test_the_options_given_mend_several_at_once(posthunt):
    names = " ".join(map(save, logged((-1, -1), (0.001, -0.001, -math.pi / 180))))
    refusal = posthunt(f"calibrate {names} --column x_mm=4 --json")
    assert refusal.exit_code == 1
    options = " ".join(re.findall(r'--column "[^"]*"', refusal.stderr))
    assert '"x_mm=4*1000"' in options
    found = json.loads(posthunt(f"calibrate {names} {options} --json").stdout)
    assert found["tread_mm"] == pytest.approx(TRUE.tread_mm, rel=0.01)


def test_track_warns_and_still_answers(posthunt):
    result = posthunt(f"track {save(logged(truth=(1, -1, -1))[0])}")
    assert result.exit_code == 0
    assert "Or are the left and right columns swapped?" in result.stderr


@pytest.mark.parametrize("ends_only", [False, True])
def test_sound_logs_of_a_badly_described_robot_are_not_blamed(ends_only):
    for courses in ((RIGHT, LEFT), (line(),), (RIGHT,), (BEND,)):
        logs = logged(courses=courses, ends_only=ends_only, true=TRUE._replace(tread_mm=146))
        assert not find_misreading(logs, NOMINAL)


def test_logs_that_nothing_mends_get_no_advice():
    assert not find_misreading(logged(truth=(3, 0.2, 0.4)), NOMINAL)


def test_a_header_stays_text_in_the_advice():
    assert Column("x_mm", "$(x)", 10).as_option() == "--column 'x_mm=$(x)*10'"


def test_one_log_in_another_unit_is_named():
    sound, in_cm = logged()[0], logged(truth=(0.1, 0.1, 1))[1]
    assert re.match(r"1\.csv: .* x and y are in cm", find_misreading([sound, in_cm], NOMINAL))


def test_a_count_that_wraps_is_refused_even_with_no_time(posthunt):
    rows = [f"{(50 * row + 32768) % 65536 - 32768},{50 * row},{35.3 * row:.0f}" for row in range(800)]
    Path("wraps.csv").write_text("\n".join(["left_ticks,right_ticks,x_mm", *rows]))
    result = posthunt("calibrate wraps.csv")
    assert result.exit_code == 2 and "line 658: a wheel jumps" in result.stderr
