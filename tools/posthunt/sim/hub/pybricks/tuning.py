"""What Pybricks knows of each motor, and the settings that it derives. Torques are in µNm.

The figures are those of its lib/pbio/src/motor/servo_settings.c, in plainer units.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from posthunt.sim.hub.pybricks.trajectory import Ramps

_NOMINAL_MV = 7500


class MotorModel(NamedTuple):
    torque_per_mv: float
    torque_per_deg_s: float  # that its own speed takes away
    torque_per_deg_s2: float
    friction: float
    top_deg_s: int
    tolerance_deg: int
    slow_deg_s: int  # a slower move is steered more softly
    pull_mv_per_deg: int = 45  # of the observer
    most_mv: int = 9000
    pid_shares: tuple[float, float, float] = (1, 1, 1)


PRIME_MOTORS = {
    "small": MotorModel(10.4026, 69.86, 2.42, 9182, 620, 11, 150, pull_mv_per_deg=30, most_mv=6000),
    "medium": MotorModel(22.1727, 145.35, 5.26, 21413, 1000, 11, 150),
    "large": MotorModel(62.3106, 447.11, 21.27, 23239, 1000, 11, 150),
}
PRIME_MOTORS |= {"wheel": PRIME_MOTORS["medium"], "attachment": PRIME_MOTORS["large"]}  # unless a file says
EV3_MOTORS = {
    "medium": MotorModel(22.9254, 116.50, 9.09, 24593, 1200, 10, 0, pid_shares=(1 / 3, 1 / 2, 1 / 10)),
    "large": MotorModel(49.8902, 411.91, 43.26, 16476, 800, 10, 100, 30, pid_shares=(2 / 3, 2 / 3, 1 / 6)),
}
EV3_MOTORS |= {"wheel": EV3_MOTORS["large"]} | dict.fromkeys(("attachment", "small"), EV3_MOTORS["medium"])


@dataclass(slots=True)
class Tuning:
    """In the motor's own degrees. `scale` is the thousandths of one in each of the program's units."""

    scale: int
    most_deg_s: float
    usual_deg_s: float
    most_torque: float
    kp: int
    ki: int
    kd: int
    tolerance_deg: float
    slow_deg_s: float
    ramps: Ramps = Ramps(2000, 2000)  # noqa: RUF009
    tolerance_deg_s: float = 50
    stall_deg_s: float = 20
    stall_ms: int = 200
    integral_deadzone_deg: float = 8
    integral_most_deg: float = 15  # of an error, that counts

    def to_motor(self, units: float) -> float:
        return units * self.scale / 1000

    def to_user(self, deg: float) -> int:
        return int(round(1000 * deg) / self.scale)


def motor_tuning(model: MotorModel, scale: int, tolerance_deg: int) -> Tuning:
    torque = int(min(model.most_mv, _NOMINAL_MV) * model.torque_per_mv)
    gains = torque // tolerance_deg, torque // tolerance_deg // 2, torque // model.tolerance_deg // 8
    kp, ki, kd = (int(gain * share) for gain, share in zip(gains, model.pid_shares, strict=True))
    most_torque = model.most_mv * model.torque_per_mv
    top = model.top_deg_s
    return Tuning(scale, top, top, most_torque, kp, ki, kd, tolerance_deg, model.slow_deg_s)


def base_tunings(left: Tuning, right: Tuning, mm_scale: int, deg_scale: int) -> tuple[Tuning, Tuning]:
    """For its distance and for its heading: softer than the weaker motor's, and with no integral."""
    weaker = min(left, right, key=lambda tuning: tuning.most_torque)
    kp, most_deg_s = min(left.kp, right.kp) // 2, min(left.most_deg_s, right.most_deg_s)
    distance = replace(
        weaker,
        scale=mm_scale,
        most_deg_s=most_deg_s,
        usual_deg_s=0.4 * most_deg_s,
        ramps=Ramps(*(0.75 * min(pair) for pair in zip(left.ramps, right.ramps, strict=True))),
        kp=kp,
        ki=0,
        tolerance_deg=weaker.most_torque / kp if kp else 0,
        slow_deg_s=0,
    )
    heading = replace(distance, scale=deg_scale, usual_deg_s=most_deg_s / 3)
    heading.most_torque *= 2
    return distance, heading
