"""What a calibration found, by either method."""

from dataclasses import dataclass, field
from typing import NamedTuple

from posthunt.calibration.geometry import Geometry
from posthunt.calibration.trial import Trial

CHECKLIST = (
    "Check --robot and its ticks_per_turn, that lengths are in mm, that y runs to the right, "
    "and that headings are clockwise."
)


class GyroScale(NamedTuple):
    before: float
    after: float
    within: float | None  # half of its 95 % interval


@dataclass
class Calibration:
    method: str
    trials: list[Trial]
    nominal: Geometry
    fitted: Geometry
    within_mm: dict[str, float] = field(default_factory=dict)  # half of each fitted figure's 95 % interval
    kept: dict[str, str] = field(default_factory=dict)  # what stays nominal, and why
    outliers: list[Trial] = field(default_factory=list)  # the runs that disagree with the rest
    notes: list[str] = field(default_factory=list)
    gyro: GyroScale | None = None

    def is_changed(self) -> bool:
        gyro_changed = self.gyro is not None and self.gyro.after != self.gyro.before
        return gyro_changed or self.fitted.figures() != self.nominal.figures()
