"""`hub.imu`. The floor is level, and only gravity is felt."""

import math
from typing import Any

from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import require, strict
from posthunt.sim.hub.pybricks.matrix import Matrix, cross, dot, vector
from posthunt.sim.hub.pybricks.parameters import Axis, Side

_GRAVITY_MM_S2 = 9806.65


def unit(axis: Any) -> Matrix:
    if not isinstance(axis, Matrix):
        raise TypeError("Axis must be Matrix.")
    require(len(axis) == 3 and abs(axis))
    return vector(*axis) / abs(axis)


def imu_object(brick: Brick) -> Any:
    world, attitude = brick.world, brick.attitude
    kept: list[Any] = [2.0, 2500.0, (0.0,) * 3, (360.0,) * 3, (_GRAVITY_MM_S2, -_GRAVITY_MM_S2) * 3]

    def about(axis: Any, amount_upward: float) -> Any:
        if brick.journal:
            brick.clock.pace("imu")
        if axis is None:
            return vector(*attitude.up) * amount_upward
        return amount_upward * (attitude.up[2] if axis is Axis.Z else dot(unit(axis), attitude.up))

    @strict
    class IMU:
        def ready(self) -> bool:
            brick.clock.pace("ready")
            return world.gyro.bias_is_learnt

        def stationary(self) -> bool:
            brick.clock.pace("stationary")
            return all(motor.coasting for motor in world.motors.values()) and world.judge.at_rest(
                world.now_ms
            )

        def heading(self) -> float:
            if brick.journal:
                brick.clock.pace("heading")
                world.processor.catch_up()
            return attitude.heading_deg()

        def reset_heading(self, angle: float) -> None:
            if any(base.uses_gyro and base.heading.is_active for base in brick.bases):
                raise OSError("Can't reset heading while gyro in use. Stop driving first.")
            attitude.declare_heading(angle)

        def angular_velocity(self, axis: Any = None, calibrated: bool = True) -> Any:
            return about(axis, -world.gyro.rate_deg_s())

        def rotation(self, axis: Any, calibrated: bool = True) -> float:
            return about(unit(axis), -world.gyro.angle_deg())

        def acceleration(self, axis: Any = None, calibrated: bool = True) -> Any:
            return about(axis, _GRAVITY_MM_S2)

        def up(self, calibrated: bool = True) -> Any:
            return Side[world.robot.sensors.gyro_up.upper()]

        def tilt(self, calibrated: bool = True) -> tuple[float, float]:
            x, y, z = attitude.up
            return math.degrees(math.atan2(0 - x, math.hypot(y, z))), math.degrees(math.atan2(y, z))

        def orientation(self) -> Matrix:
            """From the hub's own axes to the floor's."""
            up, turned_rad = attitude.true_up, math.radians(world.gyro.angle_deg())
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
                attitude.turn_counts_deg = float(heading_correction)
            elif all(value is None for value in given):
                return (*kept, attitude.turn_counts_deg)
            kept[:] = [old if new is None else new for old, new in zip(kept, given, strict=True)]
            return None

    return IMU()
