"""How a Prime hub lies, and how far it has turned.

Pybricks tracks the hub in three dimensions, so its heading is right in any mounting. What it gives about an
axis is right only if the program has named the mounting.
"""

from posthunt.sim.hub.pybricks.calls import require
from posthunt.sim.hub.pybricks.matrix import Matrix, cross, dot
from posthunt.sim.hub.pybricks.parameters import Axis
from posthunt.sim.world.world import World

_FACES = {
    "front": Axis.X,
    "back": -Axis.X,
    "left": Axis.Y,
    "right": -Axis.Y,
    "top": Axis.Z,
    "bottom": -Axis.Z,
}


class Attitude:
    def __init__(self, world: World):
        self.true_up = _FACES[world.robot.sensors.gyro_up]  # in the hub's own axes
        self.up = tuple(self.true_up)  # in the axes that the program has named
        self.turn_counts_deg = 360.0  # what the program says that the gyro reports for a whole turn
        self._gyro = world.gyro
        self._zero_deg = 0.0

    def mount(self, top: Matrix, front: Matrix) -> str:
        """Returns the face that is said to be up."""
        require(abs(dot(top, front)) < 1e-3)
        self.up = tuple(dot(axis, self.true_up) for axis in (front, cross(top, front), top))
        self.declare_heading(0)
        return max(_FACES, key=lambda face: dot(_FACES[face], top))

    def turned_deg(self) -> float:
        """No reset changes it."""
        return self._gyro.angle_deg() * 360 / self.turn_counts_deg

    def heading_deg(self) -> float:
        return self.turned_deg() - self._zero_deg

    def turn_deg_s(self) -> float:
        """Clockwise about what is said to be the top."""
        return self.up[2] * self._gyro.rate_deg_s()

    def declare_heading(self, deg: float) -> None:
        self._zero_deg = self.turned_deg() - deg
