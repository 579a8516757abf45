"""`posthunt hall`: a log becomes settings and a level, and no file of the user's is lost."""

import json

import pytest
from click.testing import CliRunner
from pytest import approx

from posthunt.checks.hall.findings import findings_of
from posthunt.checks.hall.outcome import level_text, robot_changes
from posthunt.checks.hall.rehearsal import Rehearsal
from posthunt.cli import main
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS, load_level
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.world.truth import draw_truth

HALL = LEVELS["standard"].changed(
    motor_speed_pct=75, motor_lag_pct=140, grip_duty_pct=36, echo_reach_mm=2100, floor_pct=70, line_pct=12
)
OWN_FILE = '# Ours\nextends = "ev3"\n\n[drive]\nmotor_lag_ms = 80  # a guess\n'


@pytest.fixture(scope="module")
def rehearsal():
    rehearsal = Rehearsal(load_robot("ev3"), HALL, 0)
    rehearsal.log = rehearsal.play()
    rehearsal.hubs_log = b"".join(rehearsal.simulation.runner.recorder.log.pieces())
    return rehearsal


@pytest.fixture
def hall(rehearsal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours.toml").write_text(OWN_FILE)
    (tmp_path / "run.phlog").write_bytes(rehearsal.hubs_log)
    return lambda *words: CliRunner().invoke(main, ["hall", *words], catch_exceptions=False)


def test_the_two_files_together_simulate_the_robot_that_was_measured(hall, rehearsal, tmp_path):
    result = hall("run.phlog", "--robot", "ours.toml")
    assert result.exit_code == 0 and "drive.motor_lag_ms = 1" in result.output
    assert "# Ours" in (text := (tmp_path / "ours.toml").read_text()) and "# a guess" in text
    robot = load_robot("ours.toml")
    assert (robot.drive.wheel_speed_deg_s, robot.drive.motor_lag_ms) == approx((750, 112), rel=0.06)
    assert 30 < robot.speeds.gentle_pct <= 36
    assert (robot.contest.dark_line, robot.sensors.line_pct) == (True, approx(41, abs=2))

    def essentials(truth):
        drive, sonar = truth.drive, truth.sonars["front_sonar"]
        speed_deg_s = (drive.left.speed_deg_s + drive.right.speed_deg_s) / drive.battery_v
        motors = speed_deg_s, drive.lag_ms, drive.friction_duty_pct, drive.grip_duty_pct
        return *motors, sonar.reach_mm, sonar.refresh_ms, sonar.holds_echoes, truth.floor_pct, truth.line_pct

    simulated = draw_truth(robot, Arena(), load_level("hall.toml"), 5)
    assert essentials(simulated) == approx(essentials(rehearsal.world.truth), rel=0.15)


def test_a_simulated_log_changes_no_file_unasked(hall, rehearsal, tmp_path):
    (tmp_path / "run.phlog").write_bytes(rehearsal.content)
    found = json.loads(hall("run.phlog", "--robot", "ours.toml", "--json").stdout)
    assert found["figures"]["grip_duty_pct"] == approx(36, abs=2) and found["could_not_tell"] == {}
    assert (tmp_path / "ours.toml").read_text() == OWN_FILE and not (tmp_path / "hall.toml").exists()


def test_a_rehearsal_shows_the_truth_beside_each_figure(hall, tmp_path):
    result = hall("--rehearse", "--robot", "ev3-bumper", "--level", "ideal", "--out", "tried.toml")
    assert result.exit_code == 0 and result.output.count("(really ") == 9
    assert load_robot("tried.toml").drive.motor_lag_ms == approx(80, abs=4)
    assert load_level("hall.toml").sonar_refresh_ms == 50


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "either the log"),
        ("run.phlog --rehearse", "either the log"),
        ("ours.toml", "ours.toml"),
        ("run.phlog --robot spike", "the hub ran with extends = 'ev3'"),
        ("--rehearse --robot prime", "which prime does not have"),
        ("cut.phlog", "cut short"),
        ("run.phlog --out ours.toml", "ours.toml: already exists"),
        ("run.phlog --level-out ours.toml", "ours.toml: already exists"),
        ("run.phlog --robot ours.toml --level-out ours.toml --force", "already uses that file"),
        ("run.phlog --out run.phlog --force", "already uses that file"),
        ("--rehearse --level-out x.toml", "needs --out"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(hall, rehearsal, tmp_path, words, complaint):
    (tmp_path / "cut.phlog").write_bytes(rehearsal.hubs_log[:-200])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = hall(*words.split())
    assert result.exit_code == 2 and complaint in result.output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("spoilt", [None, 0, -5, 2**30])
def test_any_one_figure_may_be_missing_or_wild_and_the_files_still_load(rehearsal, tmp_path, spoilt):
    for name in rehearsal.log.measured:
        measured = {key: spoilt if key == name else value for key, value in rehearsal.log.measured.items()}
        findings = findings_of({k: v for k, v in measured.items() if v is not None}, rehearsal.log.setup)
        robot = load_robot("ev3")
        changes = robot_changes(findings, robot)
        for table, values in changes.items():
            robot = robot.changed(table, **values)
        (tmp_path / "hall.toml").write_text(level_text(findings, changes))
        assert load_level(str(tmp_path / "hall.toml")).extends == "gym"
