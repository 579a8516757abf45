"""Posts, legs, boxes and walls. All are one kind of thing: a fixed shape that blocks, echoes and shades."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from posthunt.inputs.settings import Body

if TYPE_CHECKING:
    from posthunt.inputs.arena import Post

Bounds = tuple[float, float, float, float]  # least x, most x, least y, most y
WALL_THICKNESS_MM = 40


@dataclass(frozen=True, slots=True)
class Thing:
    """A circle, or else a rectangle that lies along the axes."""

    kind: str  # "post", "leg", "box" or "wall"
    x_mm: float  # of its centre
    y_mm: float
    half_x_mm: float = 0
    half_y_mm: float = 0
    radius_mm: float = 0
    post: "Post | None" = None

    @classmethod
    def round(
        cls, kind: str, x_mm: float, y_mm: float, across_mm: float, post: "Post | None" = None
    ) -> "Thing":
        return cls(kind, x_mm, y_mm, radius_mm=across_mm / 2, post=post)

    def corners(self) -> list[tuple[float, float]]:
        return [
            (self.x_mm + along * self.half_x_mm, self.y_mm + across * self.half_y_mm)
            for along, across in ((1, 1), (-1, 1), (-1, -1), (1, -1))
        ]

    def seen_from(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        """The step in x and y from that place to a circle's centre, or to a rectangle's nearest point."""
        to_x, to_y = self.x_mm - x_mm, self.y_mm - y_mm
        half_x, half_y = self.half_x_mm, self.half_y_mm
        return (
            to_x - half_x if to_x > half_x else to_x + half_x if to_x < -half_x else 0.0,
            to_y - half_y if to_y > half_y else to_y + half_y if to_y < -half_y else 0.0,
        )

    def shades(self, x_mm: float, y_mm: float, to_x: float, to_y: float) -> bool:
        """Whether it lies across the straight way from (x, y) to (x + to_x, y + to_y)."""
        off_x, off_y = self.x_mm - x_mm, self.y_mm - y_mm
        # Its centre's distance from the way, times the way's length.
        across = abs(off_y * to_x - off_x * to_y)
        if self.radius_mm:
            squared = to_x * to_x + to_y * to_y
            return 0 < off_x * to_x + off_y * to_y < squared and across < self.radius_mm * math.sqrt(squared)
        return (
            across < self.half_x_mm * abs(to_y) + self.half_y_mm * abs(to_x)
            and abs(off_x - to_x / 2) < self.half_x_mm + abs(to_x) / 2
            and abs(off_y - to_y / 2) < self.half_y_mm + abs(to_y) / 2
        )


def widened(bounds: Bounds, by_mm: float) -> Bounds:
    least_x, most_x, least_y, most_y = bounds
    return least_x - by_mm, most_x + by_mm, least_y - by_mm, most_y + by_mm


def walls_round(bounds: Bounds) -> list[Thing]:
    """Four walls whose inner faces are those bounds."""
    half_mm = WALL_THICKNESS_MM / 2
    least_x, most_x, least_y, most_y = widened(bounds, half_mm)
    half_x, half_y = (most_x - least_x) / 2, (most_y - least_y) / 2
    return [
        *(Thing("wall", x_mm, least_y + half_y, half_mm, half_y + half_mm) for x_mm in (least_x, most_x)),
        *(Thing("wall", least_x + half_x, y_mm, half_x + half_mm, half_mm) for y_mm in (least_y, most_y)),
    ]


class Outline(NamedTuple):
    """The robot's body from above, measured from the middle of the axle."""

    nose_mm: float
    tail_mm: float
    side_mm: float

    @classmethod
    def of(cls, body: Body) -> "Outline":
        return cls(body.nose_mm, body.tail_mm, body.width_mm / 2)

    def corners(self) -> list[tuple[float, float]]:
        nose, tail, side = self
        return [(nose, side), (-tail, side), (-tail, -side), (nose, -side)]

    def gap_to(self, thing: Thing, x_mm: float, y_mm: float, heading_rad: float) -> tuple[float, float]:
        """The gap at that pose, negative for an overlap, and the direction from the thing to the body.

        Between two corners the true gap may be wider than this.
        """
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        half_length, side = (self.nose_mm + self.tail_mm) / 2, self.side_mm
        middle_mm = self.nose_mm - half_length
        off_x, off_y = x_mm + middle_mm * cos - thing.x_mm, y_mm + middle_mm * sin - thing.y_mm
        ahead, right = off_x * cos + off_y * sin, off_y * cos - off_x * sin
        if thing.radius_mm:
            ahead = math.copysign(max(abs(ahead) - half_length, 0), ahead)
            right = math.copysign(max(abs(right) - side, 0), right)
            return math.hypot(ahead, right) - thing.radius_mm, heading_rad + math.atan2(right, ahead)
        # Two rectangles are apart if there is a gap along any one of their four axes.
        cos, sin, half_x, half_y = abs(cos), abs(sin), thing.half_x_mm, thing.half_y_mm
        gap_mm, offset_mm, axis_rad = max(
            (abs(off_x) - half_x - half_length * cos - side * sin, off_x, 0.0),
            (abs(off_y) - half_y - half_length * sin - side * cos, off_y, math.pi / 2),
            (abs(ahead) - half_length - half_x * cos - half_y * sin, ahead, heading_rad),
            (abs(right) - side - half_x * sin - half_y * cos, right, heading_rad + math.pi / 2),
        )
        return gap_mm, axis_rad if offset_mm > 0 else axis_rad + math.pi
