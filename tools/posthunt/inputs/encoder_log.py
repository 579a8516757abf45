"""Reads an encoder log: both encoders' running totals, with the true pose on any rows that have it."""

import math
from array import array
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from posthunt.errors import BadInput
from posthunt.inputs.log_cells import Layout, find_decimal_mark, find_layout, read_number, rows
from posthunt.inputs.log_columns import NAMES, TICKS, TRUTH, Column, Columns
from posthunt.inputs.settings import Drive
from posthunt.runlog.layout import MAGIC

LIMIT_LINES = 2_000_000  # over two hours at 4 ms
LIMIT_BYTES = 200_000_000
LIMIT_TRAVEL_MM = 30_000_000  # a little further, and x or y would overflow on a hub
_MANY_STEPS = 20
_DRIVING_TURNS = 2
_JUMP_TIMES = 20  # the pace of the log's faster steps

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class EncoderLog:
    name: str
    ticks: Floats  # a row for each reading: left and right, counted from the first
    truth: Floats  # a row for each reading: x_mm, y_mm and heading_deg, each NaN where it was not measured
    warnings: tuple[str, ...] = ()
    columns: Columns = field(default_factory=dict)  # those that the user gave


def read_encoder_log(
    path: Path, drive: Drive, columns: Columns | None = None, counting: str | None = None
) -> EncoderLog:
    """Raises BadInput, naming the file and the line, for anything that it cannot be sure of."""
    columns = columns or {}
    content = _read_within_limits(path)
    if content.startswith(MAGIC):
        raise BadInput(f"{path}: a run log; make an encoder log of it with `posthunt report --csv`")
    lines, table = _read_numbers(content, find_layout(content, columns, path), path)
    _check_whole(path, lines, table, columns, drive)
    for name, column in columns.items():
        if np.isnan(table[:, NAMES.index(name)]).all():
            raise BadInput(f"{path}: column {column.source!r}, given for {name}, is empty on every row")
        table[:, NAMES.index(name)] *= column.factor or 1
    time_s, ticks = table[:, 0], table[:, 1:3]
    if counting == "each-row":
        ticks = np.cumsum(ticks, axis=0)
    elif not counting and _seem_for_each_row(time_s, ticks, drive):
        raise BadInput(
            f"{path}: the ticks seem to be for each row, and not running totals. "
            "Give --ticks each-row to add them up, or --ticks total if they are totals"
        )
    warnings = _check_motion(path, lines, time_s, ticks, drive)
    return EncoderLog(str(path), ticks - ticks[0], table[:, 3:], warnings, columns)


def _read_within_limits(path: Path) -> bytes:
    too_big = BadInput(f"{path}: larger than the limit of {LIMIT_BYTES // 1_000_000} MB; split the log")
    if path.stat().st_size > LIMIT_BYTES:
        raise too_big
    with path.open("rb") as file:
        content = file.read(LIMIT_BYTES + 1)  # a pipe has no size to ask for
    if len(content) > LIMIT_BYTES:
        raise too_big
    if max(content.count(b"\n"), content.count(b"\r")) > LIMIT_LINES:
        raise BadInput(f"{path}: longer than the limit of {LIMIT_LINES:,} lines; split the log")
    return content


def _read_numbers(content: bytes, layout: Layout, path: Path) -> tuple["array[int]", Floats]:
    """Each reading's line, and its row in the order of NAMES. What the log lacks is NaN."""
    decimal_mark = find_decimal_mark(rows(content, layout, path), layout.separator)
    lines = array("q")
    values = array("d")
    for line, cells in rows(content, layout, path):
        lines.append(line)
        for name, cell in zip(layout.places, cells, strict=True):
            unmeasured = name in TRUTH and cell.lower() in ("", "nan")  # spaces cannot part empty cells
            try:
                values.append(math.nan if unmeasured else read_number(cell, decimal_mark))
            except ValueError as error:
                hint = "; leave it empty where it was not measured" * (name in TRUTH and cell.isalpha())
                shown = f" = {cell[:30]!r}" if cell else ""
                raise BadInput(f"{path}, line {line}: {name}{shown} {error}{hint}") from error
    if not lines:
        raise BadInput(f"{path}, line {layout.lines_above}: there are no readings below this header")
    table = np.full((len(lines), len(NAMES)), math.nan)
    table[:, [NAMES.index(name) for name in layout.places]] = np.frombuffer(values).reshape(len(lines), -1)
    return lines, table


def _check_whole(path: Path, lines: "array[int]", table: Floats, columns: Columns, drive: Drive) -> None:
    """Encoders count in whole ticks, so a fraction is of some other unit, which needs its factor."""
    given = [columns.get(name, Column(name, name)) for name in TICKS]
    unscaled = [column for column in given if column.factor is None]
    for column in unscaled:
        ticks = table[:, NAMES.index(column.name)]
        if (broken := np.flatnonzero(ticks % 1)).size:
            radians, degrees = (
                " ".join(each.scaled(drive.ticks_per_turn / turn).as_option() for each in unscaled)
                for turn in (math.tau, 360)
            )
            raise BadInput(
                f"{path}, line {lines[broken[0]]}: {column.name} = {ticks[broken[0]]} is not a whole number. "
                f"For a wheel's radians give {radians}, and for its degrees {degrees}"
            )


def _seem_for_each_row(time_s: Floats, ticks: Floats, drive: Drive) -> bool:
    """As totals, they would show a robot that never gets further than it can drive in one row, and that
    trembles there or comes back. Added up, they show one that drives."""
    turns = np.abs(ticks).max(axis=1) / drive.ticks_per_turn
    if len(turns) < _MANY_STEPS or turns.sum() < _DRIVING_TURNS:
        return False
    row_turns = np.nan_to_num(2 * np.diff(time_s).mean() * drive.wheel_speed_deg_s / 360, nan=1)
    steps = np.sign(np.diff(turns))
    reversals = np.count_nonzero(np.diff(steps[steps != 0]))
    return bool(turns.max() <= row_turns and (reversals > len(turns) / 10 or turns[-1] < turns.max() / 10))


def _check_motion(
    path: Path, lines: "array[int]", time_s: Floats, ticks: Floats, drive: Drive
) -> tuple[str, ...]:
    """Refuses what no robot can have done, and returns warnings of what this one is unlikely to have."""
    if (backwards := np.flatnonzero(np.diff(time_s) < 0) + 1).size:
        row = backwards[0]
        step = f"from {time_s[row - 1]:.12g} to {time_s[row]:.12g} s"
        raise BadInput(f"{path}, line {lines[row]}: time runs backwards, {step}")
    turns = np.abs(np.diff(ticks, axis=0)).max(axis=1) / drive.ticks_per_turn
    travel_mm = np.cumsum(turns) * math.pi * max(drive.left_wheel_mm, drive.right_wheel_mm)
    if (beyond := np.flatnonzero(travel_mm > LIMIT_TRAVEL_MM) + 1).size:
        limit_km = LIMIT_TRAVEL_MM // 1_000_000
        raise BadInput(f"{path}, line {lines[beyond[0]]}: the wheels pass the limit of {limit_km} km here")
    steps_s = np.nan_to_num(np.diff(time_s), nan=1)
    too_far = turns > 1 + 4 * np.diff(time_s) * drive.wheel_speed_deg_s / 360
    moving = (turns > 0) & (steps_s > 0)
    if moving.sum() >= _MANY_STEPS:  # the log's own pace needs no time, or none in seconds
        usual = np.percentile(turns[moving] / steps_s[moving], 90)
        too_far |= turns > 1 + _JUMP_TIMES * usual * steps_s
    return tuple(
        f"{path}, line {lines[row + 1]}: a wheel jumps {turns[row]:.1f} turns. "
        "Was its encoder reset, or did its count wrap?"
        for row in np.flatnonzero(too_far)[:1]
    )
