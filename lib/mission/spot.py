"""The spot of floor that one sensor sees, and what that sensor reads on the floor and on a line.

Over an edge, the reading passes from one shade to the other within the width of the spot. So it says how
far past the edge the sensor is, up to a few mm either way. Either shade may be the darker.
"""

from micropython import const

from lib.control.tracks import Stance
from lib.geometry import clamp, point_from

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.robot import Robot

SPOT_MM = const(10)
SEEK_MM_S = const(120)  # of a sensor that is looking for an edge
_LEAST_CONTRAST_PCT = const(15)


class Spot:
    """It is made over bare floor. Until it learns better, it takes `line_pct` to lie half-way to a line."""

    def __init__(self, robot: "Robot", index: int):
        settings = robot.settings
        self._robot = robot
        self.sensor = robot.floors[index]
        self.right_mm = settings.second_floor_right_mm if index else settings.floor_right_mm
        self._floor_pct: float = self.sensor.value
        self._line_pct: float = 2 * settings.line_pct - self._floor_pct
        self.way = -1 if settings.dark_line or self._floor_pct > settings.line_pct else 1  # toward the line

    def share(self) -> float:
        """Of the spot that is on the line, from 0 to 1."""
        contrast_pct = max(self.way * (self._line_pct - self._floor_pct), _LEAST_CONTRAST_PCT)
        return clamp(self.way * (self.sensor.value - self._floor_pct) / contrast_pct, 0, 1)

    def learn(self, readings_pct: "list[int]") -> bool:
        """From a pass over an edge. False if it was too faint. Two of each shade halve the noise."""
        readings_pct = sorted(readings_pct, reverse=self.way < 0)
        self._floor_pct = (readings_pct[0] + readings_pct[1]) / 2
        self._line_pct = (readings_pct[-1] + readings_pct[-2]) / 2
        return abs(self._line_pct - self._floor_pct) >= _LEAST_CONTRAST_PCT

    def stance(self) -> Stance:
        """Where it is, and which way the robot faces."""
        x_mm, y_mm, heading_deg = self._robot.pose.now()
        x_mm, y_mm = point_from(x_mm, y_mm, heading_deg, self._robot.settings.floor_ahead_mm)
        x_mm, y_mm = point_from(x_mm, y_mm, heading_deg + 90, self.right_mm)
        return Stance(x_mm, y_mm, heading_deg)
