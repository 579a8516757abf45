"""The gyro and accelerometer in a Prime hub.

Pybricks tracks the hub in three dimensions, so its heading is right in any mounting. What it gives about an
axis is right only if the program has named the mounting. The floor is level, and only gravity is felt.
"""

import math
from typing import TYPE_CHECKING, Any

from posthunt.sim.hub.pybricks.calls import require, strict
from posthunt.sim.hub.pybricks.matrix import Matrix, cross, dot, vector
from posthunt.sim.hub.pybricks.parameters import Axis, Side
from posthunt.sim.world.world import World

if TYPE_CHECKING:
    from posthunt.sim.hub.pybricks.brick import Brick

_GRAVITY_MM_S2 = 9806.65
_FACES = {
    "front": Axis.X,
    "back": -Axis.X,
    "left": Axis.Y,
    "right": -Axis.Y,
    "top": Axis.Z,
    "bottom": -Axis.Z,
}


class Imu:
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


def unit(axis: Any) -> Matrix:
    if not isinstance(axis, Matrix):
        raise TypeError("Axis must be Matrix.")
    require(len(axis) == 3 and abs(axis))
    return vector(*axis) / abs(axis)


def imu_object(brick: "Brick") -> Any:
    world, imu = brick.world, brick.imu
    kept: list[Any] = [2.0, 2500.0, (0.0,) * 3, (360.0,) * 3, (_GRAVITY_MM_S2, -_GRAVITY_MM_S2) * 3]
    share_up = {Axis.Z: lambda: imu.up[2]}  # spares the usual axis the arithmetic

    def about(axis: Any, amount_upward: float) -> Any:
        if brick.journal:
            brick.pace("imu")
        if axis is None:
            return vector(*imu.up) * amount_upward
        return amount_upward * (share_up[axis]() if axis in share_up else dot(unit(axis), imu.up))

    @strict
    class IMU:
        def ready(self) -> bool:
            brick.pace("ready")
            return world.gyro.bias_is_learnt

        def stationary(self) -> bool:
            brick.pace("stationary")
            return all(motor.coasting for motor in world.motors.values()) and world.judge.at_rest(
                world.now_ms
            )

        def heading(self) -> float:
            if brick.journal:
                brick.pace("heading")
                world.processor.catch_up()
            return imu.heading_deg()

        def reset_heading(self, angle: float) -> None:
            if any(base.uses_gyro and base.heading.is_active for base in brick.bases):
                raise OSError("Can't reset heading while gyro in use. Stop driving first.")
            imu.declare_heading(angle)

        def angular_velocity(self, axis: Any = None, calibrated: bool = True) -> Any:
            return about(axis, -world.gyro.rate_deg_s())

        def rotation(self, axis: Any, calibrated: bool = True) -> float:
            return about(unit(axis), -world.gyro.angle_deg())

        def acceleration(self, axis: Any = None, calibrated: bool = True) -> Any:
            return about(axis, _GRAVITY_MM_S2)

        def up(self, calibrated: bool = True) -> Any:
            return Side[world.robot.sensors.gyro_up.upper()]

        def tilt(self, calibrated: bool = True) -> tuple[float, float]:
            x, y, z = imu.up
            return math.degrees(math.atan2(0 - x, math.hypot(y, z))), math.degrees(math.atan2(y, z))

        def orientation(self) -> Matrix:
            """From the hub's own axes to the floor's."""
            up, turned_rad = imu.true_up, math.radians(world.gyro.angle_deg())
            ahead = Axis.X if not up[0] else Axis.Z * -up[0]
            left, cos, sin = cross(up, ahead), math.cos(turned_rad), math.sin(turned_rad)
            return Matrix([list(ahead * cos + left * sin), list(left * cos - ahead * sin), list(up)])

        def settings(
            self,
            angular_velocity_threshold: Any = None,
            acceleration_threshold: Any = None,
            heading_correction: Any = None,
            angular_velocity_bias: Any = None,
            angular_velocity_scale: Any = None,
            acceleration_correction: Any = None,
        ) -> Any:
            """Only the heading's correction has an effect."""
            given = [angular_velocity_threshold, acceleration_threshold, angular_velocity_bias]
            given += [angular_velocity_scale, acceleration_correction]
            if heading_correction is not None:
                require(abs(heading_correction - 360) < 15)
                imu.turn_counts_deg = float(heading_correction)
            elif all(value is None for value in given):
                return (*kept, imu.turn_counts_deg)
            kept[:] = [old if new is None else new for old, new in zip(kept, given, strict=True)]
            return None

    return IMU()
