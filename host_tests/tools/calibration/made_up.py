"""Encoder logs of a robot whose true figures are known. WPILib moves it, so no sum is shared with the fit."""

import math
import random
from pathlib import Path

import numpy as np
from wpimath.geometry import Pose2d, Twist2d

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.trial import Trial
from posthunt.inputs.encoder_log import EncoderLog

NOMINAL = Geometry(132.6, 81.0, 81.0, 360.0)  # the built-in ev3
TRUE = Geometry(134.9, 80.3, 80.55, 360.0)
HEADER = "time_s,left_ticks,right_ticks,x_mm,y_mm,heading_deg"
_STEPS_A_MOVE = 10


def line(length_mm=2000):
    """A course is a list of moves, each the travel that the robot asks of its left wheel and its right."""
    return [(length_mm, length_mm)]


def spin(angle_deg):
    arc_mm = math.radians(angle_deg) * NOMINAL.tread_mm / 2
    return [(arc_mm, -arc_mm)]


def square(way, side_mm=1000):
    return (line(side_mm) + spin(90 * way)) * 4


RIGHT, LEFT = square(1), square(-1)


def drive(course, name="run", true=TRUE, ends_only=False, seed=None):
    """With a seed, the robot is set down roughly, its wheels slip, and the truth is read with an error."""
    rng = random.Random(seed)
    rough = seed is not None
    pose = Pose2d(rough * rng.gauss(0, 5), rough * rng.gauss(0, 5), rough * rng.gauss(0, math.radians(2)))
    heading = pose.rotation().radians()
    steps_mm = np.repeat(course, _STEPS_A_MOVE, axis=0) / _STEPS_A_MOVE
    ticks = np.round(np.cumsum([(0, 0), *steps_mm], axis=0) * 360 / (math.pi * 81))
    truth = [(0, 0, 0)]
    for step in np.diff(ticks, axis=0) * math.pi * np.array(true[1:3]) / 360:
        left_mm, right_mm = (mm + rough * rng.gauss(0, math.sqrt(abs(mm) / 1000)) for mm in step)
        turned = (left_mm - right_mm) / true.tread_mm
        pose = pose.exp(Twist2d((left_mm + right_mm) / 2, 0, turned))
        heading += turned
        read = [rough * rng.gauss(0, sigma) for sigma in (3, 3, 1)]
        truth.append(np.add((pose.x, pose.y, math.degrees(heading)), read))
    truth = np.array(truth, float)
    if ends_only:
        truth[:-1] = truth[:, 2] = math.nan
    return EncoderLog(name, ticks, truth)


def trials(*logs):
    return [Trial(log, NOMINAL) for log in logs]


def save(log):
    rows = [
        [row, *map(int, ticks), *("" if math.isnan(value) else f"{value:.3f}" for value in truth)]
        for row, (ticks, truth) in enumerate(zip(log.ticks, log.truth, strict=True))
    ]
    Path(log.name).write_text("\n".join([HEADER, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return log.name
