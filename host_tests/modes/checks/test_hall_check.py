"""The hall check, from the hub's buttons to the figures that its log gives."""

import random
from types import SimpleNamespace

import pytest
from pytest import approx

from posthunt.checks.hall.findings import findings_of
from posthunt.checks.hall.rehearsal import Rehearsal, laid_out
from posthunt.inputs.arena import Arena, Box
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

# As far from the robot file as `gym` goes, with all that lies to a sonar.
ODD_HALL = LEVELS["gym"].changed(
    motor_speed_pct=70,
    motor_lag_pct=150,
    friction_duty_pct=17.5,
    grip_margin_pct=12,
    narrowest_sonar_deg=25,
    echo_reach_mm=1700,
    sonar_refresh_ms=90,
    crosstalk_pct=10,
    steady_sonar_runs_pct=0,
    held_echo_runs_pct=100,
    wall_runs_pct=100,
    legs=8,
)


def figures_of(rehearsal):
    log = rehearsal.play()
    assert rehearsal.result.left_arena_ms is None and rehearsal.result.at_rest and not rehearsal.result.fault
    assert rehearsal.result.changes[-1].time_ms < 60_000
    return findings_of(log.measured, log.setup).figures


def rehearsal_with(**changes):
    robot, level = load_robot("ev3-bumper"), LEVELS["standard"]
    return Rehearsal(robot, level, 0, laid_out(robot).model_copy(update=changes))


def told(figures):
    return {key: finding.value for key, finding in figures.items() if finding.value is not None}


@pytest.mark.parametrize(("name", "dark_line"), [("ev3", False), ("spike", True), ("xrp", False)])
def test_it_finds_a_hall_that_is_not_what_the_robot_file_says(name, dark_line):
    rehearsal = Rehearsal(load_robot(name).changed("contest", dark_line=dark_line), ODD_HALL, 0)
    figures, truth = figures_of(rehearsal), rehearsal.truth()
    if name == "xrp":
        assert "this hub starts each ping" in figures.pop("front_sonar_refresh_ms").why_not
    # With echoes held and a wall as far off as the post, an EV3 may be unsure of its range.
    assert told(figures) == approx(
        {key: truth[key] for key, finding in figures.items() if "held ones" not in finding.why_not}, rel=0.15
    )


def test_it_cannot_tell_the_beam_of_a_steady_sonar_that_holds_echoes_or_a_range_beyond_the_line():
    robot = load_robot("ev3").changed("contest", arena_length_mm=2000)
    rehearsal = Rehearsal(robot, ODD_HALL.changed(steady_sonar_runs_pct=100, echo_reach_mm=2500), 0)
    figures = figures_of(rehearsal)
    assert "repeats lost echoes" in figures["front_sonar_beam_deg"].why_not
    assert "at least 1" in figures["front_sonar_range_mm"].why_not
    assert told(figures) == approx({key: rehearsal.truth()[key] for key in told(figures)}, rel=0.15)


def test_with_no_post_it_invents_no_grip_beam_or_range():
    rehearsal = rehearsal_with(post=[])
    assert not [key for key in told(figures_of(rehearsal)) if key.endswith(("grip_duty_pct", "_deg", "_mm"))]


def test_something_in_the_way_ends_it_and_what_was_measured_is_kept():
    rehearsal = rehearsal_with(box=[Box(x_mm=1700, y_mm=0, length_mm=50, width_mm=900)])
    figures = figures_of(rehearsal)
    assert {"grip_duty_pct", "front_sonar_beam_deg"} <= set(told(figures))
    assert not {"wheel_speed_deg_s", "motor_lag_ms", "line_pct"} & set(told(figures))


def test_a_contest_does_not_load_it():
    simulation = Simulation(load_robot("ev3"), LEVELS["ideal"], 0, Arena())
    loaded = []
    for name in ("check", "steps", "notes", "ear"):
        simulation.firmware.on_load[f"modes.checks.hall.{name}"] = lambda _, name=name: loaded.append(name)
    simulation.firmware.on_load["modes.classic"] = lambda _: loaded.append("classic")
    simulation.is_over = lambda: simulation.world.judge.started_ms is not None
    simulation.run()
    assert loaded == ["classic"]


@pytest.mark.parametrize("refresh_ms", [30, 47.3, 100, 180, None])
def test_a_refresh_is_told_from_changes_that_miss_most_beats_and_none_from_changes_at_random(refresh_ms):
    rng = random.Random(1)
    ear_class = Simulation(load_robot("ev3"), LEVELS["ideal"], 0).firmware.load("modes.checks.hall.ear").Ear
    changes_ms = [1000]
    while len(changes_ms) < 20:
        changes_ms.append(
            changes_ms[-1] + (rng.choice([2, 3, 4]) * refresh_ms if refresh_ms else rng.uniform(60, 400))
        )
    device = SimpleNamespace(reader=lambda: 500 + sum(ms <= now_ms for ms in changes_ms))
    ear = ear_class(device, 2550, 40, 0)
    for now_ms in range(900, round(changes_ms[-1]) + 8, 4):
        ear.look(now_ms)
    assert ear.refresh_ms() == approx(refresh_ms or 0, abs=1)


def test_an_echo_that_was_already_held_at_the_start_does_not_pass_for_one_let_go():
    ear_class = Simulation(load_robot("ev3"), LEVELS["ideal"], 0).firmware.load("modes.checks.hall.ear").Ear
    ear = ear_class(SimpleNamespace(reader=lambda: 900 if now_ms < 2200 else 2550), 2550, 40, 0)
    for now_ms in range(2000, 2400, 4):
        ear.look(now_ms)
    assert ear.holds_echoes


def test_the_contests_time_limit_does_not_cut_it_short():
    rehearsal = rehearsal_with()
    on_load = rehearsal.simulation.firmware.on_load
    on_load["hw.config"] = lambda config: setattr(config.Settings, "time_limit_s", 10)
    assert told(figures_of(rehearsal)) == told(figures_of(rehearsal_with()))
