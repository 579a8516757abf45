"""The small matrices of `pybricks.tools`, which are also its axes and its icons."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from posthunt.sim.hub.pybricks.calls import of_kind, require


class Matrix:
    __slots__ = ("_rows",)

    def __init__(self, rows: Sequence[Sequence[float]]):
        self._rows = tuple(tuple(float(value) for value in row) for row in rows)
        require(len({len(row) for row in self._rows}) == 1 and self._rows[0])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self._rows[0])

    @property
    def T(self) -> "Matrix":
        return Matrix(list(zip(*self._rows, strict=True)))

    def __iter__(self) -> Iterator[float]:
        return (value for row in self._rows for value in row)

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __getitem__(self, index: int | tuple[int, int]) -> float:
        return self._rows[index[0]][index[1]] if isinstance(index, tuple) else list(self)[index]

    def __add__(self, other: "Matrix") -> "Matrix":
        require(self.shape == of_kind(other, Matrix).shape)
        pairs = zip(self._rows, other._rows, strict=True)
        return Matrix([[a + b for a, b in zip(*pair, strict=True)] for pair in pairs])

    def __sub__(self, other: "Matrix") -> "Matrix":
        return self + -other

    def __mul__(self, other: "Matrix | float") -> Any:
        if not isinstance(other, Matrix):
            return Matrix([[value * other for value in row] for row in self._rows])
        require(self.shape[1] == other.shape[0])
        product = Matrix([[dot(row, column) for column in other.T._rows] for row in self._rows])
        return product[0] if len(product) == 1 else product

    __rmul__ = __mul__

    def __truediv__(self, by: float) -> "Matrix":
        return self * (1 / by)

    def __neg__(self) -> "Matrix":
        return self * -1

    def __pos__(self) -> "Matrix":
        return self

    def __abs__(self) -> float:
        require(1 in self.shape)
        return math.hypot(*self)

    def __repr__(self) -> str:
        rows = (", ".join(f"{value:z8.3f}" for value in row) for row in self._rows)
        return "Matrix([\n" + "".join(f"    [{row}],\n" for row in rows) + "])"


def vector(*values: float) -> Matrix:
    return Matrix([[value] for value in values])


def dot(a: Any, b: Any) -> float:
    return sum(one * other for one, other in zip(a, b, strict=True))


def cross(a: Matrix, b: Matrix) -> Matrix:
    require(len(of_kind(a, Matrix)) == len(of_kind(b, Matrix)) == 3)
    (ax, ay, az), (bx, by, bz) = a, b
    return vector(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)
