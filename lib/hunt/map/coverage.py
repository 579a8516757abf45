"""Which floor the sonars have not yet looked over: the only place that a missing post can be."""

from micropython import const

from lib.compat import cos, sin
from lib.hunt.posts.post import Spot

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
        self._patch: "list[int]" = []  # the cells round the last that `next_patch` gave

    def cross_off(self, place: "Place", reach_mm: float) -> None:
        """A sonar at that place heard nothing nearer than `reach_mm`."""
        x_mm, y_mm, facing_rad = place
        unseen, columns, rows = self._unseen, self._columns, self._rows
        for ray_rad in _RAYS_RAD:
            x, y = int(x_mm) - self._x_mm, int(y_mm) - self._y_mm
            ray_rad += facing_rad
            step_x, step_y = int(_CELL_MM * cos(ray_rad)), int(_CELL_MM * sin(ray_rad))
            for _ in range(int(reach_mm - _CELL_MM // 2) // _CELL_MM):
                x += step_x
                y += step_y
                column, row = x // _CELL_MM, y // _CELL_MM
                if 0 <= column < columns and 0 <= row < rows and unseen[row * columns + column]:
                    unseen[row * columns + column] -= 1

    def next_patch(self, here: Spot) -> "Generator[None, None, Spot | None]":
        """The best to look at next, from there. The last counts as seen, so that every search ends."""
        for cell in self._patch:
            self._unseen[cell] = 0
        best, best_worth = None, -99999.0
        for row in range(self._rows):
            yield None
            for column in range(self._columns):
                cells = self._cells_round(column, row) if self._unseen[row * self._columns + column] else []
                looks = sum([self._unseen[cell] for cell in cells])
                x_mm, y_mm = self._x_mm + (column + 0.5) * _CELL_MM, self._y_mm + (row + 0.5) * _CELL_MM
                worth = looks * _MM_PER_LOOK - abs(x_mm - here.x_mm) - abs(y_mm - here.y_mm)
                if looks >= _WORTH_A_TRIP and worth > best_worth:
                    best, best_worth, self._patch = Spot(x_mm, y_mm), worth, cells
        return best

    def _cells_round(self, column: int, row: int) -> "list[int]":
        columns = range(max(column - 1, 0), min(column + 2, self._columns))
        rows = range(max(row - 1, 0), min(row + 2, self._rows))
        return [near_row * self._columns + near_column for near_row in rows for near_column in columns]
