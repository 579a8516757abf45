"""`near_mm`, with a sonar that is sometimes wrong."""

from itertools import cycle

import pytest

from benchmarks.bench import STANDARD, Bench, table
from posthunt.inputs.robot_file import load_robot

EV3 = load_robot("ev3")
WALL_MM = 2362


def facing_the_wall(gap_mm):
    start = (WALL_MM - EV3.sensors.front_sonar_ahead_mm - gap_mm, 570, 0)
    bench = Bench(EV3, STANDARD, 0, table=table(start))
    return bench, bench.world.sonars["front_sonar"]


def gap_at_stop_mm(bench, sonar):
    assert bench.rover.straight(1500, near_mm=200, speed_mm_s=150) == "near"
    return sonar.echo_mm(bench.world.chassis)


@pytest.mark.parametrize("off_mm", [-200, 200])
def test_bursts_of_three_wrong_readings_are_outvoted(off_mm):
    bench, sonar = facing_the_wall(800)
    measure, errors_mm = sonar.measure, cycle([0] * 9 + [off_mm] * 3)
    sonar.measure = lambda chassis: max((measure(chassis) or 2500) + next(errors_mm), 50)
    assert gap_at_stop_mm(bench, sonar) == pytest.approx(185, abs=20)


def test_the_wheels_measure_the_rest_when_the_sonar_freezes():
    bench, sonar = facing_the_wall(600)
    world = bench.world
    world.at(world.now_ms + 1800, lambda: setattr(sonar, "measure", lambda _: sonar.reading_mm))
    assert gap_at_stop_mm(bench, sonar) == pytest.approx(185, abs=30)


def test_a_robot_that_is_near_already_does_not_move():
    assert gap_at_stop_mm(*facing_the_wall(120)) == pytest.approx(120, abs=6)


def test_a_thing_that_is_taken_away_is_forgotten():
    bench, sonar = facing_the_wall(600)
    bench.world.at(bench.world.now_ms + 1500, lambda: setattr(sonar, "measure", lambda _: None))
    assert bench.rover.straight(500, near_mm=200, speed_mm_s=150) == "done"
