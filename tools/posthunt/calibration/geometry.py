"""The three figures that calibration measures, and the path that they make of a log's ticks.

This is the firmware's odometry again in floats, whole arrays at a time: a fit needs it smooth and quick.
A pose here is x_mm, y_mm and a heading in radians.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from posthunt.inputs.encoder_log import Floats
from posthunt.inputs.settings import Drive


class Geometry(NamedTuple):
    tread_mm: float
    left_wheel_mm: float
    right_wheel_mm: float
    ticks_per_turn: float

    @classmethod
    def of(cls, drive: Drive) -> Self:
        return cls(drive.tread_mm, drive.left_wheel_mm, drive.right_wheel_mm, drive.ticks_per_turn)

    def figures(self) -> dict[str, float]:
        """As they go into a robot file. A µm of mismatch is already 0.05° after 10 m, hence four decimals."""
        return {name: round(float(mm), 4) for name, mm in zip(self._fields[:3], self[:3], strict=True)}

    def mm_per_tick(self) -> Floats:
        return np.array([self.left_wheel_mm, self.right_wheel_mm]) * math.pi / self.ticks_per_turn

    def path(self, ticks: Floats) -> Floats:
        """The pose on every row, from the origin on the first, along exact arcs."""
        left_mm, right_mm = (np.diff(ticks, axis=0, prepend=ticks[:1]) * self.mm_per_tick()).T
        turned = (left_mm - right_mm) / self.tread_mm
        heading = np.cumsum(turned)
        chord_mm = (left_mm + right_mm) / 2 * np.sinc(turned / math.tau)
        midway = heading - turned / 2
        return np.column_stack(
            [np.cumsum(chord_mm * np.cos(midway)), np.cumsum(chord_mm * np.sin(midway)), heading]
        )


def rotation(heading: float) -> Floats:
    """Turns a move in the robot's frame into a move on the floor."""
    cos, sin = math.cos(heading), math.sin(heading)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
