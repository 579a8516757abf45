"""An encoder log as text: where its readings begin, what parts its cells, and how its numbers are spelt."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from posthunt.errors import BadInput
from posthunt.inputs.log_columns import NAMES, TICKS, Column, Columns

LARGEST_NUMBER = 1e15  # a float holds every whole number up to here

_TITLE_LINES = 100
_LONGEST_LINE = 100_000
_SEPARATORS = ",;\t| "
_PLAIN_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?<!,)(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:([., '’\xa0\u202f])\d{3})(?:\1\d{3})*(?!\d)")
_LAST_MARK = re.compile(r"[^A-Za-z]*([.,])\d+(?:[eE][-+]?\d+)?")


class Layout(NamedTuple):
    lines_above: int  # the first reading
    separator: str
    width: int  # no reading has more cells than this
    places: dict[str, int]  # of each quantity that the log has, from 0


class _Line(NamedTuple):
    """One of the first lines, as one of the separators would split it."""

    number: int
    separator: str
    cells: list[str]

    def places_of(self, text: str) -> list[int]:
        exactly = [place for place, cell in enumerate(self.cells) if cell == text]
        plain = _plain(text)
        return exactly or [place for place, cell in enumerate(self.cells) if plain and _plain(cell) == plain]

    def numbered(self) -> set[int]:
        """The columns that hold a number, counted from 1."""
        return {number for number, cell in enumerate(self.cells, 1) if _PLAIN_NUMBER.fullmatch(cell)}


def find_layout(content: bytes, columns: Columns, path: Path) -> Layout:
    """A quantity that `columns` does not mention is looked for under its own name."""
    sources = {name: columns[name].source if name in columns else name for name in NAMES}
    needed = {name: sources[name] for name in (*TICKS, *columns)}
    numbers = [source for source in needed.values() if isinstance(source, int)]
    lines = list(_first_lines(content, path))
    if len(numbers) < len(needed):
        header = _naming_most(lines, needed, path)
        lines_above, width = header.number, len(header.cells)
        if max(numbers, default=0) > width:
            raise BadInput(f"{path}, line {header.number}: no column {max(numbers)} in a header of {width}")
    else:
        first = _first_reading(lines, {int(sources[name]) for name in TICKS}, path)
        header = _header_above(first, lines, path)
        lines_above, width = first.number - 1, max(len(first.cells), len(header.cells), *numbers)

    places: dict[str, int] = {}
    for name, source in sources.items():
        found = [source - 1] if isinstance(source, int) else header.places_of(source)
        if len(found) > 1:
            raise BadInput(f"{path}, line {header.number}: there are two columns named {source}")
        for other, place in places.items():
            if [place] == found:
                raise BadInput(f"{path}: column {place + 1} is both {other} and {name}; look at --column")
        if found:
            places[name] = found[0]
    return Layout(lines_above, header.separator, width, places)


def _text(content: bytes) -> io.TextIOWrapper:
    # Only a title or a note can hold anything but ASCII, so a byte of another encoding does no harm.
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")


def _split(lines: Iterable[str], separator: str, strict: bool) -> Any:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _plain(title: str) -> str:
    """Such that "Time (s)" is time_s."""
    return "_".join(re.findall(r"[^\W_]+", title.lower()))


def _first_lines(content: bytes, path: Path) -> Iterator[_Line]:
    text = _text(content)
    for number in range(1, _TITLE_LINES + 1):
        words = text.readline(_LONGEST_LINE)
        if "\0" in words:
            raise BadInput(f"{path}: not UTF-8 text; save it as CSV in UTF-8")
        words = re.sub(r"^[#%] +(?=[^\W\d])", "", words)  # NumPy and MATLAB write the header as a comment
        for separator in _SEPARATORS:
            cells: list[str] = next(_split([words], separator, strict=False), [])
            yield _Line(number, separator, [cell.strip() for cell in cells])


def _naming_most(lines: list[_Line], needed: dict[str, str | int], path: Path) -> _Line:
    """The first line that has the needed headers, whichever separator that takes."""

    def missing(line: _Line) -> list[str]:
        return [name for name, text in needed.items() if isinstance(text, str) and not line.places_of(text)]

    # A title may list the columns too, but spaces part its words.
    header = min(lines, key=lambda line: (len(missing(line)), line.separator == " ", len(line.cells) < 2))
    if names := missing(header):
        has = ", ".join(repr(cell[:20]) for cell in header.cells[:12] if cell)
        example = Column(names[0], NAMES.index(names[0]) + 1).as_option()
        raise BadInput(
            f"{path}, line {header.number}: no column {', '.join(str(needed[name])[:40] for name in names)}"
            f"{f' among {has}' if has else ''}. Give each one's header or number, as in {example}"
        )
    return header


def _first_reading(lines: list[_Line], tick_columns: set[int], path: Path) -> _Line:
    readings = [line for line in lines if tick_columns <= line.numbered() and _is_reading(line.cells)]
    if not readings:
        both = " and ".join(map(str, sorted(tick_columns)))
        raise BadInput(f"{path}: none of the first {_TITLE_LINES} lines has numbers in columns {both}")
    # A title may have numbers too, but then it is not parted like the lines below it.
    separator = max(
        _SEPARATORS, key=lambda one: sum(len(r.numbered()) for r in readings if r.separator == one)
    )
    return next(line for line in readings if line.separator == separator)


def _header_above(first: _Line, lines: list[_Line], path: Path) -> _Line:
    """It may name further columns. With no header, this has no cells."""
    above = [line for line in lines if line.separator == first.separator and line.number < first.number]
    header = next((line for line in reversed(above) if any(line.cells)), first._replace(cells=[]))
    if len(header.cells) >= len(first.cells) and 2 * len(header.numbered()) > len(header.cells):
        raise BadInput(f"{path}, line {header.number}: a reading without both wheels' ticks; delete it")
    lined_up = first.separator != " " or len(header.cells) == len(first.cells)
    return header if lined_up else header._replace(cells=[])


def rows(content: bytes, layout: Layout, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each reading's line number, and its cells in the order of `layout.places`."""
    text = _text(content)
    for _ in range(layout.lines_above):
        text.readline(_LONGEST_LINE)
    places = list(layout.places.values())
    reader = _split(text, layout.separator, strict=True)
    line = layout.lines_above + 1
    try:
        for cells in reader:
            if _is_reading(cells):
                if any(map(str.strip, cells[layout.width :])):
                    raise BadInput(
                        f"{path}, line {line}: {len(cells)} cells in a table of {layout.width} columns; "
                        "is the separator also inside a number, or does a further column need its --column?"
                    )
                yield line, [cells[place].strip() if place < len(cells) else "" for place in places]
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}, line {line}: {error}; is a quotation mark out of place?") from error


def _is_reading(cells: list[str]) -> bool:
    """Not an empty row or a comment. A spreadsheet's #REF! beside other values is a spoilt reading."""
    if cells and cells[0].startswith("#"):
        return cells[0] != "#" and not cells[0].startswith("# ") and any(map(str.strip, cells[1:]))
    return any(map(str.strip, cells))


def find_decimal_mark(readings: Iterable[tuple[int, list[str]]], separator: str) -> str | None:
    """The mark of the first number that can be read only one way: 0,05 can, but 1,250 cannot."""
    for _, cells in readings:
        for cell in cells:
            found = _LAST_MARK.fullmatch(cell)
            if found and not _THOUSANDS.fullmatch(cell):
                return found[1]
    return "." if separator == "," else None


def read_number(cell: str, decimal_mark: str | None) -> float:
    if not cell:
        raise ValueError("is empty")
    cell = cell.replace("−", "-")
    grouped = _THOUSANDS.match(cell)
    if grouped and grouped[1] != decimal_mark:
        if decimal_mark is None and grouped[1] in ".,":
            raise ValueError("could hold decimals or thousands; save it with no thousands separator")
        cell = grouped[0].replace(grouped[1], "") + cell[grouped.end() :]
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if math.isnan(value) or "_" in cell:
        raise ValueError("is not a number")
    if ("." if decimal_mark == "," else ",") in cell:
        raise ValueError(f"does not use {decimal_mark or '.'!r} for decimals, as this file does")
    if abs(value) > LARGEST_NUMBER:
        raise ValueError("is too large")
    return value
