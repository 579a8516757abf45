"""Feeds an encoder log to the odometry that runs on the hub."""

from typing import NamedTuple

import numpy as np

from posthunt.inputs.encoder_log import EncoderLog
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.loader import Firmware


class End(NamedTuple):
    x_mm: float
    y_mm: float
    heading_deg: float
    distance_mm: float


def track(log: EncoderLog, robot: RobotSpec) -> End:
    """Where the firmware believes it is on the log's last row, having started at the origin on its first."""
    drive = robot.drive
    odometry = (
        Firmware(robot)
        .load("lib.position.odometry")
        .Odometry(drive.left_wheel_mm, drive.right_wheel_mm, drive.tread_mm, drive.ticks_per_turn)
    )
    for left, right in np.diff(np.rint(log.ticks), axis=0):  # totals are rounded, so no fraction is lost
        odometry.update(int(left), int(right))
    return End(*odometry.measure(odometry.snapshot()))
