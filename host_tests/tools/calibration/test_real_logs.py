"""Fourteen runs of a real robot under motion capture, from the OptiOdom data set.

It is by Ricardo Sousa, Marcelo Petry, António Moreira and Paulo Costa, under the MIT licence. These are the
squares of set 231220200029, the circles of 231220200121 and the free runs of 030120210001, as encoder logs.
They are no part of this repository, and the tests are skipped without them.
"""

import csv
import json
import math
import shlex
import statistics
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[4] / "shared" / "optiodom"
ROBOT = FOLDER / "robot.toml"

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="needs the shared OptiOdom logs")


@pytest.fixture
def as_json(posthunt):
    return lambda *words: json.loads(posthunt(shlex.join([*map(str, words), "--json"])).stdout)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def apart_mm(end, row):
    return math.dist(*([float(place[name]) for name in ("x_mm", "y_mm")] for place in (end, row)))


def test_track_agrees_with_wpilib_on_every_log(as_json):
    rows = rows_of(FOLDER / "expected.csv")
    assert len(rows) == 14
    ends = [(as_json("track", FOLDER / row["file"], "--robot", ROBOT), row) for row in rows]
    worst_mm = max(apart_mm(end, row) for end, row in ends)
    worst_deg = max(abs(end["heading_deg"] - float(row["heading_deg"])) for end, row in ends)
    print(f"track: within {worst_mm:.2f} mm and {worst_deg:.4f}°")
    assert worst_mm < 1
    assert worst_deg < 0.01


def test_umbmark_gives_the_authors_figures(as_json):
    found = as_json("calibrate", *FOLDER.glob("square-*.csv"), "--robot", ROBOT, "--method", "umbmark")
    figures = [found[name] for name in ("tread_mm", "left_wheel_mm", "right_wheel_mm")]
    assert figures == pytest.approx([201.556, 84.038, 83.962], abs=0.005)


@pytest.mark.parametrize(
    ("method", "least_mm", "most_mm"), [(None, 90, 92), ("umbmark", 38, 40), ("least-squares", 0, 26)]
)
def test_figures_from_the_squares_mend_the_other_eight_runs(as_json, method, least_mm, most_mm):
    Path("robot.toml").write_text(ROBOT.read_text())
    if method:
        squares = FOLDER.glob("square-*.csv")
        found = as_json("calibrate", *squares, "--robot", "robot.toml", "--method", method, "--write")
        assert not found["outliers"]
    others = [*FOLDER.glob("circle-*.csv"), *FOLDER.glob("free-*.csv")]
    assert len(others) == 8
    errors_mm = [apart_mm(as_json("track", log, "--robot", "robot.toml"), rows_of(log)[-1]) for log in others]
    print(f"{method or 'nominal'}: mean end error {statistics.fmean(errors_mm):.1f} mm")
    assert least_mm < statistics.fmean(errors_mm) <= most_mm
