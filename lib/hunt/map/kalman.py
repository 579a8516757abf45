"""A Kalman filter that takes one number at a time, in slices short enough for the spare time of a frame.

A measurement is a list of terms, (index, slope): how fast it changes with each value that it depends on.
"""

from micropython import const

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Terms, Work

_SLICE = const(100)  # multiply-adds in one slice
_LOOP = const(3)  # what starting a loop costs, in multiply-adds


class Kalman:
    def __init__(self, values: "list[float]", spreads: "list[float]"):
        self.values = values
        # The covariance is symmetric, so row i stops at column i. That halves the work.
        self._rows = [[0.0] * index + [spread * spread] for index, spread in enumerate(spreads)]

    def _add_column(self, sums: "list[float]", index: int, slope: float) -> None:
        # Plain loops, here and below: on a hub, each new list or tuple costs as much as several sums.
        rows = self._rows
        at = 0
        for entry in rows[index]:
            sums[at] += slope * entry
            at += 1  # noqa: SIM113
        for at in range(index + 1, len(rows)):
            sums[at] += slope * rows[at][index]

    def variance(self, terms: "Terms") -> float:
        """Of the measurement that the filter expects. The terms must be in rising order of index."""
        total = 0.0
        for index, slope in terms:
            row = self._rows[index]
            part = row[index] * slope / 2
            for other, other_slope in terms:
                if other == index:
                    break
                part += row[other] * other_slope
            total += part * slope
        return 2 * total if total > 0 else 0.0

    def offset_variance(self, index: int, origin: int, lever: int, slope: float) -> float:
        """`variance` of one value, less `origin`, plus `slope` times `lever`, at a fraction of the cost."""
        rows = self._rows
        levered = slope * (slope * rows[lever][lever] + 2 * (rows[index][lever] - rows[lever][origin]))
        return abs(rows[index][index] + rows[origin][origin] - 2 * rows[index][origin] + levered)

    def add_noise(self, index: int, lower_index: int, covariance: float) -> None:
        self._rows[index][lower_index] += covariance

    def couple(self, index: int, source: int, slope: float) -> None:
        """The error of one value now also holds `slope` times the error of another."""
        rows = self._rows
        change = [0.0] * len(rows)
        self._add_column(change, source, slope)
        change[index] = 2 * change[index] + slope * change[source]
        row = rows[index]
        for at in range(index + 1):
            row[at] += change[at]
        for at in range(index + 1, len(rows)):
            rows[at][index] += change[at]

    def append(self, value: float, source: int, variance: float) -> None:
        """Adds a value whose error is that of `source`, and some of its own."""
        row = [0.0] * (len(self._rows) + 1)
        self._add_column(row, source, 1.0)
        row[-1] = row[source] + variance
        self._rows.append(row)
        self.values.append(value)

    def remove(self, index: int) -> None:
        self.values.pop(index)
        self._rows.pop(index)
        for row in self._rows[index:]:
            row.pop(index)

    def update(self, terms: "Terms", surprise: float, variance: float) -> "Work":
        """`surprise` is measured less expected; `variance` is the filter's plus the sensor's."""
        yield None
        gains = [0.0] * len(self._rows)
        for index, slope in terms:
            self._add_column(gains, index, slope)
        done = _SLICE
        for index, row in enumerate(self._rows):
            done += index + _LOOP
            if done > _SLICE:
                done = 0
                yield None
            factor = gains[index] / variance
            for at in range(index + 1):
                row[at] -= factor * gains[at]
        values = self.values
        pull = surprise / variance
        for index, gain in enumerate(gains):
            values[index] += pull * gain
