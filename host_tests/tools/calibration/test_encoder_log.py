import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from posthunt.errors import BadInput
from posthunt.inputs import encoder_log
from posthunt.inputs.encoder_log import LIMIT_BYTES, LIMIT_LINES, read_encoder_log
from posthunt.inputs.log_columns import parse_columns
from posthunt.inputs.robot_file import load_robot

DRIVE = load_robot("ev3").drive
CLEAN = """\
time_s,left_ticks,right_ticks,x_mm,y_mm,heading_deg
0.00,100,-50,0.0,0.0,0.00
0.75,400,240,,,
3.25,1900,1700,1250.5,-12.25,3.5
"""
TICKS = [[0, 0], [300, 290], [1800, 1750]]
TRUTH = [[0, 0, 0], [np.nan] * 3, [1250.5, -12.25, 3.5]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, *columns):
    Path("log.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_encoder_log(Path("log.csv"), DRIVE, parse_columns(columns))


def each_row(change):
    return "".join(",".join(change(line.split(","))) + "\n" for line in CLEAN.splitlines())


AS_SAVED = {
    "clean": CLEAN,
    "semicolons with decimal commas": EUROPEAN,
    "semicolons with decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs with decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": each_row(lambda cells: [f'"{cell.replace(".", ",")}"' for cell in cells]),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "upper case": CLEAN.upper(),
    "units in brackets": CLEAN.replace("time_s", "Time (s)").replace("left_ticks", "Left ticks"),
    "other column order": each_row(reversed),
    "a column of notes": each_row(lambda cells: ['"wet, dusty"', *cells]),
    "empty columns": each_row(lambda cells: ["", *cells, "", ""]),
    "spaces round cells": CLEAN.replace(",", " , "),
    "short rows": CLEAN.replace(",,,", ""),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
    "a title": "Square, 3 May; Müller's robot\n\n" + CLEAN,
    "a title in Windows-1252": ("Müller\n" + CLEAN).encode("cp1252"),
    "a title that lists the columns": "Log of time_s left_ticks right_ticks\n" + CLEAN,
    "comments": CLEAN.replace("0.75", "# bumped, a, b, c, d, e, f, g\n#again\n0.75"),
    "thousands": EUROPEAN.replace("1900", "1.900").replace("1250,5", "1.250,5"),
    "a typeset minus": CLEAN.replace("-", "−"),
    "spaces": CLEAN.replace(",", " "),
    "lined up with spaces and tabs": each_row(lambda cells: [f"{c or 'nan':>12}" for c in cells]).replace(
        ",", " \t"
    ),
    "NumPy's header": "# " + CLEAN.replace(",,,", " nan nan nan\n# a bump").replace(",", " "),
    "no time": each_row(lambda cells: cells[1:]),
    "all at once": "\ufeffRun 1;;\r\n;;\r\n" + EUROPEAN.upper().replace("\n", "\r\n;;;;;\r\n"),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_log_as_a_spreadsheet_saves_it_reads_like_a_clean_one(content):
    log = read(content)
    assert log.ticks.tolist() == TICKS
    np.testing.assert_array_equal(log.truth, TRUTH)
    assert not log.warnings


def test_the_truth_columns_may_be_absent():
    log = read(each_row(lambda cells: cells[:3]))
    assert log.ticks.tolist() == TICKS
    assert np.isnan(log.truth).all()


BY_NUMBER = ("left_ticks=2", "right_ticks=3", "x_mm=4", "y_mm=5", "heading_deg=6")
BARE = CLEAN.partition("\n")[2]
DATA_LOG = """\
time / ms, L, R, x (cm), y (cm), yaw
0, -100, -50, 0, 0, 0
750, -400, 240
3250, -1900, 1700, 125.05, 1.225, 3.5
"""
MAPPED = {
    "Pybricks' DataLog": (
        DATA_LOG,
        "time_s=time / ms*0.001",
        "left_ticks=L*-1",
        "Right_Ticks = r",
        "x_mm=x (cm)*10",
        "y_mm=5 * -10",
        "heading_deg=yaw",
    ),
    "no header": (BARE, *BY_NUMBER),
    "no header, and spaces": (BARE.replace(",", "  "), *BY_NUMBER),
    "no header, and a comma with a space": (BARE.replace(",", ", "), *BY_NUMBER),
    "no header, and decimal commas": (EUROPEAN.partition("\n")[2], *BY_NUMBER),
    "no header, and a title with numbers": ("Run 3 12 May\n" + BARE, *BY_NUMBER),
    "a header that goes unused": ("t (in s) left right\n" + BARE.replace(",", " "), *BY_NUMBER),
    "a header that names the rest": (CLEAN.replace("_ticks", ""), *BY_NUMBER[:2]),
}


@pytest.mark.parametrize("case", MAPPED.values(), ids=MAPPED)
def test_columns_are_found_by_header_or_number_and_scaled(case):
    log = read(*case)
    assert log.ticks.tolist() == TICKS
    np.testing.assert_allclose(log.truth, TRUTH)
    assert not log.warnings


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        (DATA_LOG, "", "no column left_ticks, right_ticks among 'time / ms', 'L', 'R', "),
        (BARE, "", 'as in --column "left_ticks=2"'),
        (CLEAN, "x_mm=east", "line 1: no column east among"),
        (CLEAN, "x_mm=9", "no column 9 in a header of 6"),
        (CLEAN, "left_ticks=3", "column 3 is both left_ticks and right_ticks"),
        (BARE, "left_ticks=8 right_ticks=9", "has numbers in columns 8 and 9"),
        (BARE, "left_ticks=2 right_ticks=3 x_mm=9", "column 9, given for x_mm, is empty"),
        (BARE.replace("100", "1oo"), "left_ticks=2 right_ticks=3", "line 1: a reading without both"),
        ("0 0\n0.25 0.5\n", "left_ticks=1 right_ticks=2", 'radians give --column "left_ticks=1*57.29578"'),
        (CLEAN, "left=2", "the name before = is one of time_s"),
        (CLEAN, "left_ticks", "write NAME=SOURCE"),
        (CLEAN, "left_ticks=-2", "to reverse a sign, add *-1"),
        (CLEAN, "left_ticks=2*0,1", "should be a number, such as"),
        (CLEAN, "left_ticks=2*0", "a factor's size is from"),
        (CLEAN, "left_ticks=2*inf", "a factor's size is from"),
        (CLEAN, "x_mm=4 x_mm=5", "gives x_mm twice"),
    ],
)
def test_a_column_that_cannot_be_had_is_named(content, columns, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        read(content, *columns.split())


MISTAKES = [
    ("Title\n" + CLEAN.replace("right_ticks", "right"), "line 2: no column right_ticks"),
    (CLEAN.replace("x_mm", "left_ticks"), "line 1: there are two columns named left_ticks"),
    ("", "line 1: no column left_ticks, right_ticks"),
    (CLEAN.splitlines()[0], "line 1: there are no readings"),
    (CLEAN.replace("400", "4oo"), "line 3: left_ticks = '4oo' is not a number"),
    ("Title\r\n\r\n" + CLEAN.replace("\n", "\n\n").replace("400", "x"), "line 7: left_ticks = 'x' is not"),
    (CLEAN.replace("0.75", "#VALUE!"), "line 3: time_s = '#VALUE!' is not a number"),
    (CLEAN.replace("400", "NaN"), "line 3: left_ticks = 'NaN' is not a number"),
    (CLEAN.replace("400", "1e99"), "line 3: left_ticks = '1e99' is too large"),
    (CLEAN.replace("400", ""), "line 3: left_ticks is empty"),
    (CLEAN.replace("400", "400.5"), "line 3: left_ticks = 400.5 is not a whole number"),
    (CLEAN.replace("3.5", "none"), "line 4: heading_deg = 'none' is not a number; leave it empty"),
    (CLEAN.replace("3.25", "0.5"), "line 4: time runs backwards, from 0.75 to 0.5 s"),
    (CLEAN.replace("3.25", "3,25"), "line 4: 7 cells in a table of 6"),
    (CLEAN.replace("400", '"400'), "line 3: unexpected end of data; is a quotation mark"),
    (EUROPEAN.replace("3,25", "3.25"), "line 4: time_s = '3.25' does not use ',' for decimals"),
    ("time_s;left_ticks;right_ticks\n0;0;0\n1;1.250;0\n", "line 3: left_ticks = '1.250' could hold decimals"),
    (CLEAN.replace("1900", "900000000"), "line 4: the wheels pass the limit of 30 km"),
]


@pytest.mark.parametrize(("content", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named_with_its_file_and_line(content, message):
    with pytest.raises(BadInput, match=re.escape(f"log.csv, {message}")):
        read(content)


@pytest.mark.parametrize("content", [CLEAN.encode("utf-16"), b"PK\x03\x04\x14\x00"], ids=["UTF-16", "xlsx"])
def test_another_kind_of_file_is_told_how_to_be_saved(content):
    with pytest.raises(BadInput, match="save it as CSV in UTF-8"):
        read(content)


def test_an_encoder_that_was_reset_gets_a_warning():
    (warning,) = read(CLEAN + "3.30,0,0\n").warnings
    assert warning.startswith("log.csv, line 5: a wheel jumps 5.3 turns")


def test_a_log_past_a_limit_is_refused_before_any_row_is_parsed(monkeypatch):
    monkeypatch.delattr(encoder_log, "find_layout")
    with pytest.raises(BadInput, match="limit of 2,000,000 lines"):
        read(CLEAN + "4,0,0\n" * LIMIT_LINES)
    with open("log.csv", "wb") as file:
        file.truncate(LIMIT_BYTES + 1)
    with pytest.raises(BadInput, match="limit of 200 MB"):
        read_encoder_log(Path("log.csv"), DRIVE)


def test_a_long_log_is_read_whole_with_no_object_kept_for_each_row():
    rows = 10_000
    content = "time_s,left_ticks,right_ticks\n" + "".join(f"{n / 250},{n},{2 * n}\n" for n in range(rows))
    read(CLEAN)  # so that imports and caches do not count
    tracemalloc.start()
    try:
        log = read(content)
        kept_bytes = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert log.ticks[-1].tolist() == [rows - 1, 2 * rows - 2]
    assert kept_bytes < 100 * rows
