"""`track` and `calibrate` as users and scripts see them."""

import errno
import json
import os
import shlex
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest

from host_tests.tools.calibration.made_up import LEFT, NOMINAL, RIGHT, TRUE, drive, line, save, spin
from posthunt.calibration.geometry import Geometry
from posthunt.calibration.save import save_geometry
from posthunt.errors import JobFailed
from posthunt.inputs.robot_file import load_robot

RELEASED_LOG = Path(__file__).with_name("encoder-log-v1.csv")
RELEASED_END = [-1.8438, -1.4688, 360.1018, 1999.3488]
OURS = """\
# Team 7, Müller's build
extends = "ev3"

[drive]  # measured in May
# between the tyres' middles
tread_mm = 132.6  # by ruler
left_wheel_mm = 81

[contest]
time_limit_s = 120 # our league
"""


@pytest.fixture
def logs():
    Path("ours.toml").write_bytes(OURS.encode())
    return " ".join(save(drive(course, name)) for name, course in (("r.csv", RIGHT), ("l.csv", LEFT)))


def test_track_ends_where_a_true_robot_does(posthunt):
    log = drive(line(1000) + spin(90) + line(500), "log.csv", true=NOMINAL)
    end = json.loads(posthunt(f"track {save(log)} --json").stdout)
    assert list(end) == ["x_mm", "y_mm", "heading_deg", "distance_mm"]
    assert list(end.values()) == pytest.approx([*log.truth[-1], 1500], abs=0.5)
    assert f"{end['y_mm']:.1f} mm to its right" in posthunt("track log.csv").stdout


def test_a_log_from_the_first_release_ends_where_it_did(posthunt):
    end = json.loads(posthunt(f"track {shlex.quote(str(RELEASED_LOG))} --json").stdout)
    assert list(end.values())[:2] == pytest.approx(RELEASED_END[:2], abs=0.032)  # x and y count in 1/32 mm
    assert list(end.values())[2:] == pytest.approx(RELEASED_END[2:], abs=0.001)


def test_no_fraction_of_a_scaled_tick_is_lost(posthunt):
    Path("log.txt").write_text("".join(f"{n / 100} {n / 100}\n" for n in range(629)))  # one turn, in radians
    end = posthunt("track log.txt --column left_ticks=1*57.29578 --column right_ticks=2*57.29578 --json")
    assert json.loads(end.stdout)["x_mm"] == pytest.approx(81 * np.pi, abs=0.5)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("steps", [[27, 28, 29] * 30, [10, 20, *[28] * 90, 20, 10, 0]], ids=["cut", "even"])
def test_ticks_for_each_row_are_named_with_the_cure(posthunt, steps, timed):
    rows = [f"{n},{n},{row / 20}" for row, n in enumerate([0, *steps])]
    Path("log.csv").write_text("\n".join(["left_ticks,right_ticks," + ("time_s" if timed else "t"), *rows]))
    refused = posthunt("track log.csv")
    assert refused.exit_code == 2 and "--ticks each-row" in refused.stderr
    for flag, ticks in (("each-row", sum(steps)), ("total", steps[-1])):
        end = json.loads(posthunt(f"track log.csv --ticks {flag} --json").stdout)
        assert end["x_mm"] == pytest.approx(ticks * 81 * np.pi / 360, abs=0.5)


def test_the_totals_of_a_small_turn_and_a_long_rest_are_read_as_totals(posthunt):
    rows = [f"{row / 5},{min(row, 7) * 21},{min(row, 7) * -21}" for row in range(60)]
    Path("log.csv").write_text("\n".join(["time_s,left_ticks,right_ticks", *rows]))
    assert json.loads(posthunt("track log.csv --json").stdout)["heading_deg"] == pytest.approx(90, abs=1)


def test_a_warning_stays_out_of_the_json(posthunt):
    Path("log.csv").write_text("time_s,left_ticks,right_ticks\n0,9000,9000\n0.004,0,0\n")
    result = posthunt("track log.csv --json")
    assert json.loads(result.stdout)["x_mm"] < 0
    assert "Was its encoder reset" in result.stderr


def test_json_has_the_figures_and_writes_no_file(posthunt, logs):
    files = sorted(os.listdir())
    found = json.loads(posthunt(f"calibrate {logs} --robot ours.toml --json").stdout)
    assert {name: found[name] for name in TRUE.figures()} == pytest.approx(TRUE.figures(), abs=0.001)
    assert all(mm > 0 for mm in found["uncertainty_mm"].values())
    assert found["mean_end_error_after_mm"] < 1 < found["mean_end_error_before_mm"]
    assert sorted(os.listdir()) == files
    assert Path("ours.toml").read_bytes() == OURS.encode()


def test_the_plot_shows_errors_before_and_none_after(posthunt, logs):
    assert "134.900   ± " in posthunt(f"calibrate {logs}").stdout
    pixels = matplotlib.image.imread("calibration.png")[:-50, :, :3]  # without the legend
    bars = pixels[:, pixels.shape[1] * 2 // 3 :]
    before, after = (
        np.isclose(bars, np.divide(rgb, 255)).all(axis=2) for rgb in ((224, 123, 0), (31, 95, 168))
    )
    assert before.mean() > 0.1
    assert not after.any()


def test_a_log_name_is_drawn_as_text(posthunt):
    save(drive(RIGHT, "$x^$.csv"))
    assert posthunt("calibrate '$x^$.csv' --plot out.svg").exit_code == 0
    assert "Dead reckoning on 1: $x^$.csv" in Path("out.svg").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_long_name_in_letters_that_the_font_lacks_is_drawn_quietly(posthunt):
    name = save(drive(RIGHT, "W" * 150 + "正方形.csv"))
    assert posthunt(f"calibrate {name}").stderr == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a." * 20_000 + "b = 1", "line 2: more than the limit of 100 dots"),
        ("[" + '"a" . ' * 10_000 + "b]", "line 2: more than the limit of 100 dots"),
        ("drive.tread_mm = " + "9" * 5000, "a number has too many digits"),
        ("drive.tread_mm = 0x" + "F" * 5000, "a number has too many digits"),
        ("drive.motor_lag_ms = " + "9" * 400, "a number has too many digits"),
    ],
    ids=["dotted key", "dotted table", "decimal", "hexadecimal", "whole"],
)
def test_an_outsize_key_or_number_gets_one_line(posthunt, line, message):
    Path("big.toml").write_text(f'extends = "ev3"\n{line}\n')
    result = posthunt("calibrate r.csv --robot big.toml")
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")], ids=["plain", "Windows", "CR"]
)
def test_write_changes_the_figures_and_nothing_else(posthunt, logs, mark, line_end):
    Path("ours.toml").write_bytes((mark + OURS.replace("\n", line_end)).encode())
    assert posthunt(f"calibrate {logs} --robot ours.toml --write --json").exit_code == 0
    expected = OURS.replace("132.6", "134.9").replace("= 81\n", "= 80.3\nright_wheel_mm = 80.55\n")
    assert Path("ours.toml").read_bytes().decode() == mark + expected.replace("\n", line_end)


@pytest.mark.parametrize(
    "text",
    [
        'extends = "spike"',
        'extends = "ev3"\ndrive.tread_mm = 130\n[contest]\ntime_limit_s = 99\n',
        'extends = "ev3"\ndrive = { tread_mm = 130 }\n',
        'extends = "ev3"\n[Drive]\nTread_mm = 130\n',
    ],
    ids=["no table", "dotted", "inline", "capitals"],
)
def test_any_layout_of_a_robot_file_is_updated(text):
    Path("ours.toml").write_text(text)
    before = load_robot("ours.toml")
    save_geometry(TRUE, "ours.toml", Path("ours.toml"))
    assert load_robot("ours.toml") == before.changed("drive", **TRUE.figures())


def test_a_full_disk_leaves_the_robot_file_as_it_was(posthunt, logs, monkeypatch):
    def no_space(_file):
        raise OSError(errno.ENOSPC, "No space left on device")

    files = sorted(os.listdir())
    monkeypatch.setattr(os, "fsync", no_space)
    result = posthunt(f"calibrate {logs} --robot ours.toml --write")
    assert (result.exit_code, result.stderr) == (1, "Error: No space left on device\n")
    assert Path("ours.toml").read_bytes() == OURS.encode()
    assert sorted(os.listdir()) == files


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither such links nor such modes")
def test_a_link_stays_a_link_and_the_file_keeps_its_mode(logs):
    Path("ours.toml").chmod(0o640)
    Path("link.toml").symlink_to("ours.toml")
    save_geometry(TRUE, "link.toml", Path("link.toml"))
    assert Geometry.of(load_robot("ours.toml").drive) == TRUE
    assert Path("ours.toml").stat().st_mode & 0o777 == 0o640


def test_figures_that_a_robot_file_cannot_hold_are_not_written(logs):
    with pytest.raises(JobFailed, match="tread_mm comes out as 9000"):
        save_geometry(TRUE._replace(tread_mm=9000), "ours.toml", Path("ours.toml"))
    assert Path("ours.toml").read_bytes() == OURS.encode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("track gone.csv", "gone.csv: No such file"),
        ("track ours.toml", "ours.toml, line 1: no column left_ticks"),
        ("calibrate r.csv gone.csv", "gone.csv: No such file"),
        ("calibrate r.csv --write", "--write needs a robot file"),
        ("calibrate r.csv --side-mm 1000", "--side-mm is for --method umbmark"),
        ("calibrate r.csv --plot r.csv", "r.csv: a picture's name should end in .png"),
        ("calibrate r.csv --plot gone/a.png", "gone/a.png: No such file"),
        ("calibrate r.csv --method umbmark", "umbmark needs squares both ways"),
        pytest.param("calibrate" + " r.csv" * 51, "51 logs are more than the limit of 50", id="51 logs"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(posthunt, logs, arguments, message):
    result = posthunt(arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert result.output.count("\n") == 1
