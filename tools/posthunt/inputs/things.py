"""Posts, legs, walls, boxes and objects are one kind of thing: a shape that blocks, echoes and shades."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from posthunt.inputs.arena_tables import Post
from posthunt.inputs.settings import Body

Bounds = tuple[float, float, float, float]  # least x, most x, least y, most y
Point = tuple[float, float]
Gap = tuple[float, float]  # in mm, negative for an overlap; and the direction across it, in radians
WALL_THICKNESS_MM = 40


def turned(x_mm: float, y_mm: float, by_rad: float) -> Point:
    cos, sin = math.cos(by_rad), math.sin(by_rad)
    return x_mm * cos - y_mm * sin, x_mm * sin + y_mm * cos


@dataclass(slots=True)
class Thing:
    """A circle, or else a rectangle. Only one with a mass ever moves."""

    kind: str  # "post", "leg", "wall", "box" or "object"; or "robot", for a piece of its outline
    name: str
    x_mm: float  # of its centre
    y_mm: float
    half_x_mm: float = 0  # along its heading
    half_y_mm: float = 0
    heading_rad: float = 0
    radius_mm: float = 0
    mass_g: float = 0
    post: Post | None = None

    def pose(self) -> tuple[float, float, float]:
        return self.x_mm, self.y_mm, math.degrees(self.heading_rad)

    def corners(self) -> list[Point]:
        steps = [
            turned(along * self.half_x_mm, across * self.half_y_mm, self.heading_rad)
            for along, across in ((1, 1), (-1, 1), (-1, -1), (1, -1))
        ]
        return [(self.x_mm + to_x, self.y_mm + to_y) for to_x, to_y in steps]

    def seen_from(self, x_mm: float, y_mm: float) -> tuple[float, float, bool]:
        """The step in x and y to a circle's centre or a rectangle's nearest point, and if that is a face."""
        to_x, to_y = self.x_mm - x_mm, self.y_mm - y_mm
        if self.radius_mm:
            return to_x, to_y, False
        half_x, half_y, heading_rad = self.half_x_mm, self.half_y_mm, self.heading_rad
        if heading_rad:
            to_x, to_y = turned(to_x, to_y, -heading_rad)
        to_x = to_x - half_x if to_x > half_x else to_x + half_x if to_x < -half_x else 0.0
        to_y = to_y - half_y if to_y > half_y else to_y + half_y if to_y < -half_y else 0.0
        is_face = not (to_x and to_y)
        return (*turned(to_x, to_y, heading_rad), is_face) if heading_rad else (to_x, to_y, is_face)

    def distance_mm(self, x_mm: float, y_mm: float) -> float:
        return math.hypot(*self.seen_from(x_mm, y_mm)[:2]) - self.radius_mm

    def shades(self, x_mm: float, y_mm: float, to_x: float, to_y: float) -> bool:
        """Whether it lies across the straight way from (x, y) to (x + to_x, y + to_y)."""
        off_x, off_y = self.x_mm - x_mm, self.y_mm - y_mm
        # Its centre's distance from the way, times the way's length.
        across = abs(off_y * to_x - off_x * to_y)
        if self.radius_mm:
            squared = to_x * to_x + to_y * to_y
            return 0 < off_x * to_x + off_y * to_y < squared and across < self.radius_mm * math.sqrt(squared)
        off_x, off_y = turned(off_x, off_y, -self.heading_rad)
        to_x, to_y = turned(to_x, to_y, -self.heading_rad)
        return (
            across < self.half_x_mm * abs(to_y) + self.half_y_mm * abs(to_x)
            and abs(off_x - to_x / 2) < self.half_x_mm + abs(to_x) / 2
            and abs(off_y - to_y / 2) < self.half_y_mm + abs(to_y) / 2
        )

    def gap_to(self, other: "Thing") -> Gap:
        """Its direction is from the other to this. Between two corners the true gap may be wider."""
        if other.radius_mm:
            to_x, to_y, _ = self.seen_from(other.x_mm, other.y_mm)
            return math.hypot(to_x, to_y) - self.radius_mm - other.radius_mm, math.atan2(to_y, to_x)
        if self.radius_mm:
            gap_mm, toward_rad = other.gap_to(self)
            return gap_mm, toward_rad + math.pi
        # Two rectangles are apart if there is a gap along any one of their four axes.
        off = self.x_mm - other.x_mm, self.y_mm - other.y_mm
        cos, sin = map(abs, turned(1, 0, self.heading_rad - other.heading_rad))
        gaps = []
        for one, two in ((self, other), (other, self)):
            along, across = turned(*off, -one.heading_rad)
            along_mm = abs(along) - one.half_x_mm - two.half_x_mm * cos - two.half_y_mm * sin
            across_mm = abs(across) - one.half_y_mm - two.half_x_mm * sin - two.half_y_mm * cos
            gaps.append((along_mm, one.heading_rad + (0 if along > 0 else math.pi)))
            gaps.append((across_mm, one.heading_rad + math.copysign(math.pi / 2, across)))
        return max(gaps)


def widened(bounds: Bounds, by_mm: float) -> Bounds:
    least_x, most_x, least_y, most_y = bounds
    return least_x - by_mm, most_x + by_mm, least_y - by_mm, most_y + by_mm


def walls_round(bounds: Bounds) -> list[Thing]:
    """Four walls whose inner faces are those bounds."""
    half_mm = WALL_THICKNESS_MM / 2
    least_x, most_x, least_y, most_y = bounds
    x_mm, half_x = (least_x + most_x) / 2, (most_x - least_x) / 2 + WALL_THICKNESS_MM
    y_mm, half_y = (least_y + most_y) / 2, (most_y - least_y) / 2 + WALL_THICKNESS_MM
    return [
        Thing("wall", f"the wall at x = {least_x:.0f}", least_x - half_mm, y_mm, half_mm, half_y),
        Thing("wall", f"the wall at x = {most_x:.0f}", most_x + half_mm, y_mm, half_mm, half_y),
        Thing("wall", f"the wall at y = {least_y:.0f}", x_mm, least_y - half_mm, half_x, half_mm),
        Thing("wall", f"the wall at y = {most_y:.0f}", x_mm, most_y + half_mm, half_x, half_mm),
    ]


class Outline(NamedTuple):
    """The robot from above, round the middle of its axle: its body, then its forks and ploughs."""

    pieces: list[Thing]

    @classmethod
    def of(cls, body: Body) -> "Outline":
        half_mm = (body.nose_mm + body.tail_mm) / 2
        pieces = [Thing("robot", "body", body.nose_mm - half_mm, 0, half_mm, body.width_mm / 2)]
        for index, part in enumerate(body.parts, 1):
            size = part.length_mm / 2, part.width_mm / 2
            pieces.append(Thing("robot", f"parts[{index}]", part.ahead_mm, part.right_mm, *size))
        return cls(pieces)

    def at(self, x_mm: float, y_mm: float, heading_rad: float) -> list[Thing]:
        placed = []
        for piece in self.pieces:
            to_x, to_y = turned(piece.x_mm, piece.y_mm, heading_rad)
            size = piece.half_x_mm, piece.half_y_mm
            placed.append(Thing("robot", piece.name, x_mm + to_x, y_mm + to_y, *size, heading_rad))
        return placed

    def swing_mm(self) -> float:
        """From the axle to the furthest corner."""
        return max(math.hypot(*corner) for piece in self.pieces for corner in piece.corners())
