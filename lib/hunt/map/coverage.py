"""Which floor the sonars have not yet looked over: the only place that a missing post can be."""

from micropython import const

from lib.compat import cos, sin

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Place

_CELL_MM = const(300)
_LOOKS = const(2)  # a cell is seen once this many rays have crossed it
_RAYS_RAD = (-0.1, 0.1)  # within even a narrow beam
_WORTH_A_TRIP = const(3)  # of unseen looks round a cell
_MM_PER_LOOK = const(250)  # how much further we would drive for one more


class Coverage:
    def __init__(self, bounds_mm: "tuple[float, float, float, float]"):
        least_x, most_x, least_y, most_y = [int(edge_mm) for edge_mm in bounds_mm]
        # The outermost cells are left out: looking over the next ones in sweeps them too.
        self._columns = max((most_x - least_x) // _CELL_MM - 2, 1)
        self._rows = max((most_y - least_y) // _CELL_MM - 2, 1)
        self._x_mm = (least_x + most_x - self._columns * _CELL_MM) // 2
        self._y_mm = (least_y + most_y - self._rows * _CELL_MM) // 2
        self.start_again()

    def start_again(self) -> None:
        self._unseen = bytearray(bytes((_LOOKS,)) * (self._columns * self._rows))
        self._patch: "tuple[int, int] | None" = None  # the last that `next_patch` gave

    def cross_off(self, place: "Place", reach_mm: float) -> None:
        """A sonar at that place heard nothing nearer than `reach_mm`."""
        x_mm, y_mm, facing_rad = place
        unseen = self._unseen
        columns = self._columns
        rows = self._rows
        for ray_rad in _RAYS_RAD:
            x = int(x_mm) - self._x_mm
            y = int(y_mm) - self._y_mm
            step_x = int(_CELL_MM * cos(facing_rad + ray_rad))
            step_y = int(_CELL_MM * sin(facing_rad + ray_rad))
            for _ in range(int(reach_mm - _CELL_MM // 2) // _CELL_MM):
                x += step_x
                y += step_y
                column = x // _CELL_MM
                row = y // _CELL_MM
                if 0 <= column < columns and 0 <= row < rows and unseen[row * columns + column]:
                    unseen[row * columns + column] -= 1

    def next_patch(self, x_mm: float, y_mm: float) -> "Generator[None, None, tuple[int, int] | None]":
        """The best to look at next, from there. The last counts as seen, so that every search ends."""
        if self._patch:
            column, row = self._patch
            for near_row in range(max(row - 1, 0), min(row + 2, self._rows)):
                for near_column in range(max(column - 1, 0), min(column + 2, self._columns)):
                    self._unseen[near_row * self._columns + near_column] = 0
        best = None
        best_worth = 0.0
        for row in range(self._rows):
            yield None
            for column in range(self._columns):
                looks = self._looks_round(column, row)
                x = self._x_mm + column * _CELL_MM + _CELL_MM // 2
                y = self._y_mm + row * _CELL_MM + _CELL_MM // 2
                worth = looks * _MM_PER_LOOK - abs(x - x_mm) - abs(y - y_mm)
                if looks >= _WORTH_A_TRIP and (best is None or worth > best_worth):
                    best = (x, y)
                    best_worth = worth
                    self._patch = (column, row)
        return best

    def _looks_round(self, column: int, row: int) -> int:
        columns = self._columns
        if not self._unseen[row * columns + column]:
            return 0
        first = column - 1 if column else 0
        last = column + 2 if column + 2 < columns else columns
        looks = 0
        for start in range((row - 1) * columns if row else 0, (row + 2) * columns, columns):
            looks += sum(self._unseen[start + first : start + last])
        return looks
