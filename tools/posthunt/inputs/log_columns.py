"""Where each quantity stands in an encoder log, and in what unit: the `--column` option."""

import math
import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

import click

from posthunt.errors import BadInput

TICKS = ("left_ticks", "right_ticks")
TRUTH = ("x_mm", "y_mm", "heading_deg")
NAMES = ("time_s", *TICKS, *TRUTH)

_WIDEST_FACTOR = 1e9  # nanoseconds to seconds
_MOST_COLUMNS = 1000


class Column(NamedTuple):
    name: str
    source: str | int  # a header's text, or a column's number from 1
    factor: float | None = None

    def scaled(self, factor: float) -> "Column":
        return self._replace(factor=(self.factor or 1) * factor)

    def as_option(self) -> str:
        """As it is typed. Windows knows only double quotes, so those are used wherever they are safe."""
        text = f"{self.name}={self.source}" + (f"*{self.factor:.7g}" if self.factor else "")
        return "--column " + (f'"{text}"' if re.fullmatch(r"[\w =*/().+\[\]-]*", text) else shlex.quote(text))


Columns = dict[str, Column]


def parse_columns(texts: Iterable[str]) -> Columns:
    columns: Columns = {}
    for text in texts:
        try:
            column = _parse(text)
        except ValueError as error:
            raise BadInput(f"--column {text[:60]!r}: {error}") from error
        if column.name in columns:
            raise BadInput(f"--column gives {column.name} twice")
        columns[column.name] = column
    return columns


def _parse(text: str) -> Column:
    name, _, source = (part.strip() for part in text.partition("="))
    factor = None
    if "*" in source:
        source, _, typed = (part.strip() for part in source.rpartition("*"))
        factor = _factor(typed)
    if not source:
        raise ValueError('write NAME=SOURCE or NAME=SOURCE*FACTOR, such as "time_s=time*0.001"')
    if name.lower() not in NAMES:
        raise ValueError(f"the name before = is one of {', '.join(NAMES)}")
    if not re.fullmatch(r"[-+]?[0-9]+", source):
        return Column(name.lower(), source, factor)
    if not 1 <= float(source) <= _MOST_COLUMNS:
        raise ValueError(f"columns are numbered from 1 to {_MOST_COLUMNS}; to reverse a sign, add *-1")
    return Column(name.lower(), int(source), factor)


def _factor(text: str) -> float:
    try:
        factor = float(text.replace("−", "-"))
    except ValueError:
        factor = math.nan
    if math.isnan(factor):
        raise ValueError("what follows * should be a number, such as -1 or 0.001")
    if not 1 / _WIDEST_FACTOR <= abs(factor) <= _WIDEST_FACTOR:
        raise ValueError(f"a factor's size is from {1 / _WIDEST_FACTOR:g} to {_WIDEST_FACTOR:g}")
    return factor


option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=SOURCE[*FACTOR]",
    callback=lambda _context, _flag, texts: parse_columns(texts),
    help=f"Where to find one of {', '.join(NAMES)}: a header's text, or a column's number from 1. "
    'Give it once for each, as in "time_s=time / ms*0.001".',
)
counting = click.option(
    "--ticks",
    "counting",
    type=click.Choice(["total", "each-row"], case_sensitive=False),
    help="Whether the ticks are running totals, or those since the row before.  [default: total]",
)
