"""The floor with its mat, patches and lines, and what a floor sensor makes of it."""

import colorsys
import math
import random
from functools import cache
from itertools import compress, pairwise
from pathlib import Path

from PIL import Image, ImageColor

from posthunt.inputs.arena import Arena
from posthunt.inputs.arena_tables import Line, Patch
from posthunt.inputs.levels import Level
from posthunt.inputs.mat import read_mat
from posthunt.inputs.things import Point, turned
from posthunt.sim.world.chassis import Chassis, Mount
from posthunt.sim.world.truth import Truth

_CELL_MM = 100  # the patches and pieces of line that come near each square of this size are listed once
# The round spot, in 12 × 12 samples. Importing NumPy for it would slow the start of every run.
_DISC = [math.hypot(row - 5.5, column - 5.5) <= 6 for row in range(12) for column in range(12)]
_PCT_PER_LEVEL = 100 / 255 / sum(_DISC)
_HUES = ((25, "red"), (80, "yellow"), (170, "green"), (270, "blue"), (320, None), (361, "red"))  # up to each

Segment = tuple[Point, Point]
Rgb = tuple[float, float, float]  # the percentage of each that is reflected


def brightness_pct(rgb: Rgb) -> float:
    """Red and blue are given against green, so that a grey comes out exactly."""
    red, green, blue = rgb
    return green + 0.299 * (red - green) + 0.114 * (blue - green)


def paint_of(mark: Line | Patch) -> Rgb:
    return _rgb_pct(mark.colour) if mark.colour else _grey(mark.reflection_pct)  # type: ignore[union-attr]


@cache
def _rgb_pct(colour: str) -> Rgb:
    red, green, blue = (100 * level / 255 for level in ImageColor.getrgb(colour))
    return red, green, blue


def _grey(pct: float) -> Rgb:
    return pct, pct, pct


def _mixed(under: Rgb, over: Rgb, share: float) -> Rgb:
    red, green, blue = under
    return red + (over[0] - red) * share, green + (over[1] - green) * share, blue + (over[2] - blue) * share


class Surface:
    """The mean colour within a round spot, so that every edge reads as a ramp as wide as the spot."""

    def __init__(self, arena: Arena, truth: Truth, edge_line_mm: float, spot_mm: float):
        self._bounds = truth.bounds
        self._bare, self._edge = _grey(truth.floor_pct), _grey(truth.line_pct)
        self._edge_line_mm = edge_line_mm if arena.edge == "line" else 0
        self._radius_mm = spot_mm / 2
        self._patches, self._lines = arena.patch, truth.marks
        self._cells: dict[tuple[int, int], tuple[list[Patch], list[tuple[Line, list[Segment]]]]] = {}
        floor = arena.floor
        self._mat = (read_mat(Path(floor.image)), floor.mat_mm()) if floor and floor.image else None

    def rgb_pct(self, x_mm: float, y_mm: float) -> Rgb:
        least_x, most_x, least_y, most_y = self._bounds
        inside_mm = min(x_mm - least_x, most_x - x_mm, y_mm - least_y, most_y - y_mm)
        rgb = self._on_mat(*self._mat, x_mm, y_mm) if self._mat else self._bare
        if inside_mm < self._edge_line_mm + self._radius_mm:
            half_mm = self._edge_line_mm / 2
            rgb = _mixed(rgb, self._edge, self._share_on_band(inside_mm - half_mm, half_mm))
        if self._lines or self._patches:
            patches, lines = self._near(x_mm, y_mm)
            for patch in patches:
                along, across = turned(x_mm - patch.x_mm, y_mm - patch.y_mm, -math.radians(patch.heading_deg))
                share = self._share_on_band(along, patch.length_mm / 2)
                rgb = _mixed(rgb, paint_of(patch), share * self._share_on_band(across, patch.width_mm / 2))
            for line, segments in lines:
                off_mm = min(_distance_mm(x_mm, y_mm, segment) for segment in segments)
                if off_mm < line.width_mm / 2 + self._radius_mm:
                    rgb = _mixed(rgb, paint_of(line), self._share_on_band(off_mm, line.width_mm / 2))
        return rgb

    def _share_on_band(self, off_middle_mm: float, half_width_mm: float) -> float:
        return self._share_before(half_width_mm - off_middle_mm) - self._share_before(
            -half_width_mm - off_middle_mm
        )

    def _share_before(self, edge_mm: float) -> float:
        """Of the spot's area, before a straight edge that far past its middle."""
        at = max(-1, min(1, edge_mm / self._radius_mm))
        return 0.5 + (math.asin(at) + at * math.sqrt(1 - at * at)) / math.pi

    def _near(self, x_mm: float, y_mm: float) -> tuple[list[Patch], list[tuple[Line, list[Segment]]]]:
        cell = (round(x_mm / _CELL_MM), round(y_mm / _CELL_MM))
        if cell not in self._cells:
            middle, reach_mm = (cell[0] * _CELL_MM, cell[1] * _CELL_MM), _CELL_MM + self._radius_mm
            patches = [
                patch
                for patch in self._patches
                if math.dist(middle, (patch.x_mm, patch.y_mm))
                < reach_mm + math.hypot(patch.length_mm, patch.width_mm) / 2
            ]
            lines = []
            for line in self._lines:
                pieces = pairwise(line.points_mm)
                if near := [
                    each for each in pieces if _distance_mm(*middle, each) < reach_mm + line.width_mm / 2
                ]:
                    lines.append((line, near))
            self._cells[cell] = patches, lines
        return self._cells[cell]

    def _on_mat(self, mat: Image.Image, place_mm: tuple[float, ...], x_mm: float, y_mm: float) -> Rgb:
        least_x, least_y, most_x, most_y = place_mm
        if not (least_x <= x_mm <= most_x and least_y <= y_mm <= most_y):
            return self._bare
        radius_mm, length_mm, width_mm = self._radius_mm, most_x - least_x, most_y - least_y
        spot = (
            max(x_mm - least_x - radius_mm, 0) / length_mm * mat.width,
            max(y_mm - least_y - radius_mm, 0) / width_mm * mat.height,
            min(x_mm - least_x + radius_mm, length_mm) / length_mm * mat.width,
            min(y_mm - least_y + radius_mm, width_mm) / width_mm * mat.height,
        )
        samples = mat.resize((12, 12), Image.Resampling.BOX, spot).tobytes()
        red, green, blue = (_PCT_PER_LEVEL * sum(compress(samples[band::3], _DISC)) for band in range(3))
        return red, green, blue


def _distance_mm(x_mm: float, y_mm: float, segment: Segment) -> float:
    (from_x, from_y), (to_x, to_y) = segment
    along_x, along_y, off_x, off_y = to_x - from_x, to_y - from_y, x_mm - from_x, y_mm - from_y
    share = max(0, min(1, (off_x * along_x + off_y * along_y) / (along_x**2 + along_y**2 or 1)))
    return math.hypot(off_x - share * along_x, off_y - share * along_y)


class FloorSensor:
    def __init__(self, mount: Mount, surface: Surface, truth: Truth, level: Level, rng: random.Random):
        self._mount = mount
        self._surface = surface
        self._lighting = truth.lighting
        self._noise_pct = level.floor_noise_pct
        self._gauss = rng.gauss

    def reflection_pct(self, chassis: Chassis) -> int:
        x_mm, y_mm, _ = chassis.where_is(self._mount)
        value = self._gauss(brightness_pct(self._surface.rgb_pct(x_mm, y_mm)), self._noise_pct)
        return 0 if value < 0 else 100 if value > 100 else round(value)

    def rgb_pct(self, chassis: Chassis) -> Rgb:
        """Its brightness is as noisy as a reflection. Each colour has a little noise of its own besides."""
        x_mm, y_mm, _ = chassis.where_is(self._mount)
        rgb = self._surface.rgb_pct(x_mm, y_mm)
        flicker = self._gauss(1, self._noise_pct / max(brightness_pct(rgb), 1))
        red, green, blue = (
            min(max(pct * light * flicker * self._gauss(1, self._noise_pct / 100), 0), 100)
            for pct, light in zip(rgb, self._lighting, strict=True)
        )
        return red, green, blue

    def hsv(self, chassis: Chassis) -> tuple[int, int, int]:
        """The hue in degrees; the saturation and the value in percent."""
        hue, saturation, value_pct = colorsys.rgb_to_hsv(*self.rgb_pct(chassis))
        return round(360 * hue) % 360, round(100 * saturation), round(value_pct)

    def colour(self, chassis: Chassis) -> str | None:
        """For a sensor that names colours itself. Grey and purple have no name."""
        hue_deg, saturation_pct, value_pct = self.hsv(chassis)
        if value_pct < 30:
            return "black"
        if saturation_pct < 45:
            return "white" if value_pct > 55 else None
        return next(name for below_deg, name in _HUES if hue_deg < below_deg)
