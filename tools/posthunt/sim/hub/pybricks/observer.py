"""A model of the motor that runs beside it, and is pulled after it. Motor degrees and µNm.

Its speed is smooth and prompt, where the encoder's is coarse or late. The pull that it needs is the load.
"""

import math

from posthunt.sim.hub.pybricks.control import PERIOD_MS
from posthunt.sim.hub.pybricks.tuning import MotorModel

_GENTLE_WITHIN_DEG = 20
_FIRM_TIMES = 7  # the pull for each degree beyond that
_STALL_FRICTIONS = 2.5  # a motor that is driven more weakly than this is never said to be stalled
_STALL_SHARE = 0.75  # of its torque, that the load must take


class Observer:
    def __init__(self, model: MotorModel, deg: float, deg_s: float):
        self.deg_s = deg_s
        self.load = 0.0
        self.stalled_ms = 0
        self._deg = deg
        self._model = model
        self._pull_per_deg = model.pull_mv_per_deg * model.torque_per_mv
        self._follow = 1 - math.exp(-PERIOD_MS / 1000 * model.torque_per_deg_s / model.torque_per_deg_s2)

    def update(self, deg: float, torque: float, stall_deg_s: float) -> None:
        """With the angle that was measured, and the torque of the voltage that was applied."""
        model, before = self._model, self.deg_s
        off_deg = deg - self._deg
        if not -_GENTLE_WITHIN_DEG < off_deg < _GENTLE_WITHIN_DEG:
            off_deg += (_FIRM_TIMES - 1) * (off_deg - math.copysign(_GENTLE_WITHIN_DEG, off_deg))
        self.load = load = off_deg * self._pull_per_deg
        share = self._follow / model.torque_per_deg_s
        free, held = before + (torque + load) * share - before * self._follow, model.friction * share
        self.deg_s = deg_s = free - held if free > held else free + held if free < -held else 0.0
        self._deg += (before + deg_s) * (PERIOD_MS / 2000)

        is_pushing = abs(torque) > _STALL_FRICTIONS * model.friction and -load / torque > _STALL_SHARE
        is_stalled = is_pushing and (deg_s if torque > 0 else -deg_s) < stall_deg_s
        self.stalled_ms = self.stalled_ms + PERIOD_MS if is_stalled else 0
