"""The floor with its lines or its mat, and what a floor sensor makes of it."""

import math
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from posthunt.inputs.arena import Arena, Line
from posthunt.inputs.levels import Level
from posthunt.inputs.mat import read_mat
from posthunt.sim.world.chassis import Chassis, Mount
from posthunt.sim.world.truth import Truth

_CELL_MM = 100  # the pieces of line that pass near each square of this size are listed once
_DISC = np.hypot(*np.meshgrid(*2 * [np.arange(12) - 5.5])) <= 6  # the round spot, in a square of samples

Point = tuple[float, float]
Segment = tuple[Point, Point]


class Surface:
    """The mean reflection within a round spot, so that every edge reads as a ramp as wide as the spot."""

    def __init__(self, arena: Arena, truth: Truth, edge_line_mm: float, spot_mm: float):
        self._bounds = truth.bounds
        self._floor_pct, self._edge_pct = truth.floor_pct, truth.line_pct
        self._edge_line_mm = edge_line_mm if arena.edge == "line" else 0
        self._radius_mm = spot_mm / 2
        self._lines = arena.line
        self._cells: dict[tuple[int, int], list[tuple[Line, list[Segment]]]] = {}
        image = arena.floor and arena.floor.image
        self._mat = read_mat(Path(image)).convert("L") if image else None

    def reflection_pct(self, x_mm: float, y_mm: float) -> float:
        least_x, most_x, least_y, most_y = self._bounds
        inside_mm = min(x_mm - least_x, most_x - x_mm, y_mm - least_y, most_y - y_mm)
        value = self._mat_pct(self._mat, x_mm, y_mm) if self._mat and inside_mm >= 0 else self._floor_pct
        if inside_mm < self._edge_line_mm + self._radius_mm:
            half_mm = self._edge_line_mm / 2
            value += (self._edge_pct - value) * self._share_on_band(inside_mm - half_mm, half_mm)
        if self._lines:
            for line, segments in self._lines_near(x_mm, y_mm):
                off_mm = min(_distance_mm(x_mm, y_mm, segment) for segment in segments)
                value += (line.reflection_pct - value) * self._share_on_band(off_mm, line.width_mm / 2)
        return value

    def _share_on_band(self, off_middle_mm: float, half_width_mm: float) -> float:
        return self._share_before(half_width_mm - off_middle_mm) - self._share_before(
            -half_width_mm - off_middle_mm
        )

    def _share_before(self, edge_mm: float) -> float:
        """Of the spot's area, before a straight edge that far past its middle."""
        at = max(-1, min(1, edge_mm / self._radius_mm))
        return 0.5 + (math.asin(at) + at * math.sqrt(1 - at * at)) / math.pi

    def _lines_near(self, x_mm: float, y_mm: float) -> list[tuple[Line, list[Segment]]]:
        cell = (round(x_mm / _CELL_MM), round(y_mm / _CELL_MM))
        if cell not in self._cells:
            self._cells[cell] = []
            for line in self._lines:
                reach_mm = _CELL_MM + line.width_mm / 2 + self._radius_mm
                segments = [
                    segment
                    for segment in pairwise(line.points_mm)
                    if _distance_mm(cell[0] * _CELL_MM, cell[1] * _CELL_MM, segment) < reach_mm
                ]
                if segments:
                    self._cells[cell].append((line, segments))
        return self._cells[cell]

    def _mat_pct(self, mat: Image.Image, x_mm: float, y_mm: float) -> float:
        _, length_mm, _, width_mm = self._bounds
        radius_mm = self._radius_mm
        spot = (
            max(x_mm - radius_mm, 0) / length_mm * mat.width,
            max(y_mm - radius_mm, 0) / width_mm * mat.height,
            min(x_mm + radius_mm, length_mm) / length_mm * mat.width,
            min(y_mm + radius_mm, width_mm) / width_mm * mat.height,
        )
        greys = mat.resize(_DISC.shape, Image.Resampling.BOX, spot)
        return float(np.asarray(greys)[_DISC].mean()) * 100 / 255


def _distance_mm(x_mm: float, y_mm: float, segment: Segment) -> float:
    (from_x, from_y), (to_x, to_y) = segment
    along_x, along_y, off_x, off_y = to_x - from_x, to_y - from_y, x_mm - from_x, y_mm - from_y
    share = max(0, min(1, (off_x * along_x + off_y * along_y) / (along_x**2 + along_y**2 or 1)))
    return math.hypot(off_x - share * along_x, off_y - share * along_y)


class FloorSensor:
    def __init__(self, mount: Mount, surface: Surface, level: Level, rng: random.Random):
        self._mount = mount
        self._surface = surface
        self._noise_pct = level.floor_noise_pct
        self._gauss = rng.gauss

    def reflection_pct(self, chassis: Chassis) -> int:
        x_mm, y_mm, _ = chassis.where_is(self._mount)
        value = self._gauss(self._surface.reflection_pct(x_mm, y_mm), self._noise_pct)
        return 0 if value < 0 else 100 if value > 100 else round(value)
