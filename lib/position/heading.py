"""Corrects the odometry's heading by a gyro, and judges each of the two against the other.

The wheels give the fine steps. The heading is moved only as far as it takes to agree with the gyro's
reading, which is as wide as one of its steps. This is pure maths: readings come in as arguments.
"""

from micropython import const

from lib.position.odometry import Snapshot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.position.odometry import Odometry

_OUT_OF_STEP_MS = const(15)  # the encoders and the gyro are not read at one instant
_QUICK_CDEG_S = const(4500)  # in a quicker turn that blurs the comparison, and once a glance is enough
_TRUSTED_MS = const(620)  # a reading that has not changed for longer may be a dead sensor's last
_NOISE_CDEG = const(10)
_RATE_NOISE_CDEG_S = const(300)
_STALLED_UDEG = const(1500000)  # the angle has stalled, as an EV3's does, when its rate has moved on this far
_FROZEN_DEG = const(25)  # of turning with no answer; that stall is 8°
_JUMP_CDEG = const(1200)  # more than that stall, too

_GLANCE_MS = const(100)
_SLIP_DEG = const(2)  # of correction in one glance
_SLIP_GLANCES = const(4)  # in a row, since a knock is over sooner
_CLEAR_TURN_DEG = const(5)

_SPELL_MS = const(1000)
_SPELLS_KEPT = const(20)
_DRIFT_SPELLS = const(3)  # alike, and in a row
# What may part sound wheels from a sound gyro, on a robot that nobody has calibrated.
_SOUND_DRIFT_DEG_S = 0.25
_WHEEL_MISMATCH = 0.025  # unequal wheels, and a second's worth of slip on a dusty floor
_TREAD_ERROR = 0.06


class Streak:
    """Corrections that went the same way, one after another."""

    def __init__(self) -> None:
        self.count = 0
        self.total_deg = self.turned_deg = 0.0

    def add(self, corrected_deg: float, turned_deg: float, allowed_deg: float) -> None:
        counts = abs(corrected_deg) > allowed_deg + _TREAD_ERROR * abs(turned_deg)
        if not counts or corrected_deg * self.total_deg < 0:
            self.count = 0
            self.total_deg = self.turned_deg = 0.0
        if counts:
            self.count += 1
            self.total_deg += corrected_deg
            self.turned_deg += turned_deg


class Heading:
    """One run's worth. Once `fault` is set, the gyro's share of the error is taken back: update no more."""

    def __init__(
        self,
        odometry: "Odometry",
        step_cdeg: int,
        scale: float,
        bias_cdeg_s: float,
        reading: "tuple[int, int]",
        now_ms: int,
    ):
        self._odometry = odometry
        self._half_step_deg = step_cdeg / 200
        # A fine gyro that lives is never still.
        self._trusted_ms = _TRUSTED_MS if step_cdeg > _NOISE_CDEG else 0
        self._deg_per_cdeg = scale / 100
        self._bias_cdeg_ms = bias_cdeg_s / 1000
        self.fault = ""
        self.slipping = False

        snapshot = odometry.snapshot()
        wheels_deg = odometry.wheels_deg(snapshot)
        self._twist_deg = self._sound_twist_deg = twist_deg = snapshot.twist_mdeg / 1000
        self._first_deg = wheels_deg + twist_deg
        self._first_cdeg = reading[0]
        self._reading = reading
        self._first_ms = self._read_ms = self._changed_ms = self._rate_changed_ms = now_ms
        self._unseen_udeg = 0  # what the rate says, since the angle last changed
        self._agreed_deg = wheels_deg  # where the wheels were, when the two were last compared
        self._has_agreed = False  # in a clear turn
        self._glance = self._spell = now_ms, twist_deg, wheels_deg, snapshot  # how each began
        self._slips = Streak()
        self._drifts = Streak()
        self._spells_deg: "list[float]" = []  # the latest spells' corrections

    def update(self, reading: "tuple[int, int]", snapshot: "Snapshot", now_ms: int) -> bool:
        """Once a frame. True when `judge` is due: the caller calls it, since the hub's stack is small."""
        rate_cdeg_s = reading[1]
        if rate_cdeg_s != self._reading[1]:
            self._changed_ms = self._rate_changed_ms = now_ms
        if reading[0] != self._reading[0]:
            self._unseen_udeg = 0
            self._changed_ms = now_ms
            if (
                -_QUICK_CDEG_S < rate_cdeg_s < _QUICK_CDEG_S
                or abs(reading[0] - self._reading[0]) > _JUMP_CDEG
            ):
                self._correct(reading, snapshot, now_ms)
        elif not -_RATE_NOISE_CDEG_S <= rate_cdeg_s <= _RATE_NOISE_CDEG_S and not self._has_stalled():
            self._unseen_udeg += 10 * rate_cdeg_s * min(now_ms - self._read_ms, _GLANCE_MS)
        self._reading = reading
        self._read_ms = now_ms
        return now_ms - self._glance[0] >= _GLANCE_MS and not self.fault

    def _has_stalled(self) -> bool:
        return not -_STALLED_UDEG < self._unseen_udeg < _STALLED_UDEG

    def _correct(self, reading: "tuple[int, int]", snapshot: "Snapshot", now_ms: int) -> None:
        self._agreed_deg = self._odometry.wheels_deg(snapshot)
        apart_deg = (
            (reading[0] - self._first_cdeg - self._bias_cdeg_ms * (now_ms - self._first_ms))
            * self._deg_per_cdeg
            + self._first_deg
            - (self._agreed_deg + self._twist_deg)
        )
        slack_deg = self._half_step_deg + abs(reading[1]) * _OUT_OF_STEP_MS / 100000
        if not -slack_deg <= apart_deg <= slack_deg:
            if 100 * abs(apart_deg) > _JUMP_CDEG and self._has_jumped(reading, now_ms):
                self._drop("jumped", 0)
                return
            self._twist_deg += apart_deg - slack_deg if apart_deg > 0 else apart_deg + slack_deg
            self._odometry.set_twist(round(self._twist_deg * 1000))
        if self._changed_ms == now_ms:
            self._sound_twist_deg = self._twist_deg

    def _has_jumped(self, reading: "tuple[int, int]", now_ms: int) -> bool:
        """A knock shows in the rate as well."""
        most_cdeg = max(abs(reading[1]), abs(self._reading[1])) / 1000 * (now_ms - self._read_ms)
        return abs(reading[0] - self._reading[0]) > most_cdeg + _JUMP_CDEG

    def judge(self, snapshot: "Snapshot", now_ms: int) -> None:
        if now_ms - self._changed_ms <= self._trusted_ms and not self._has_stalled():
            self._correct(self._reading, snapshot, now_ms)  # an angle that stands still is news too
            wheels_deg = self._agreed_deg
        else:
            wheels_deg = self._odometry.wheels_deg(snapshot)
        if abs(wheels_deg - self._agreed_deg) > _FROZEN_DEG:
            self._drop("frozen", self._twist_deg - self._sound_twist_deg)
            return
        self._look_for_slip(wheels_deg, snapshot, now_ms)
        if self.slipping:
            self.note_contact()
        elif now_ms - self._spell[0] >= _SPELL_MS and not self.fault:
            self._look_for_drift(wheels_deg, snapshot, now_ms)

    def _look_for_slip(self, wheels_deg: float, snapshot: "Snapshot", now_ms: int) -> None:
        _, twist_deg, before_deg, before = self._glance
        self._glance = now_ms, self._twist_deg, wheels_deg, snapshot
        slips = self._slips
        slips.add(self._twist_deg - twist_deg, wheels_deg - before_deg, _SLIP_DEG)
        self.slipping = False
        if not slips.count and abs(wheels_deg - before_deg) > _CLEAR_TURN_DEG:
            self._has_agreed = True
        elif slips.count >= _SLIP_GLANCES:
            opposite = abs(slips.total_deg + 2 * slips.turned_deg) < abs(slips.turned_deg) / 2
            if self._reading[1] and now_ms - self._rate_changed_ms >= (_SLIP_GLANCES - 1) * _GLANCE_MS:
                self._drop("frozen", slips.total_deg)  # at one rate, which is still being added up
            elif opposite and not self._has_agreed:
                self._drop("reversed", slips.total_deg)
            else:
                # With the wheels still, a hand is turning it.
                self.slipping = snapshot.has_rolled_since(before)

    def end_slip(self) -> None:
        """The wheels have stopped, and the next move must not be blamed for it."""
        self.slipping = False
        self._slips = Streak()

    def note_contact(self) -> None:
        """The wheels may have slipped, so what was corrected lately is no proof of drift."""
        self._drifts = Streak()
        self._spells_deg = []
        self._spell = self._glance

    def _look_for_drift(self, wheels_deg: float, snapshot: "Snapshot", now_ms: int) -> None:
        began_ms, twist_deg, before_deg, before = self._spell
        corrected_deg = self._twist_deg - twist_deg
        if abs(corrected_deg) < self._half_step_deg and not snapshot.has_rolled_since(before):
            return  # a coarse gyro takes longer than a spell to show a slow drift
        self._spell = now_ms, self._twist_deg, wheels_deg, snapshot
        one_wheel = Snapshot(snapshot.left_ticks - before.left_ticks, 0, 0, 0, 0)
        allowed_deg = _WHEEL_MISMATCH * abs(self._odometry.wheels_deg(one_wheel))
        allowed_deg += _SOUND_DRIFT_DEG_S * (now_ms - began_ms) / 1000
        drifts = self._drifts
        if drifts.count and not 1 / 3 < corrected_deg * drifts.count / drifts.total_deg < 3:
            drifts.add(0, 0, 0)  # a drift is steady, and knocks and hands are not
        drifts.add(corrected_deg, wheels_deg - before_deg, allowed_deg)
        self._spells_deg = self._spells_deg[1 - _SPELLS_KEPT :] + [corrected_deg]
        if drifts.count >= _DRIFT_SPELLS:
            self._drop("drifts", self._drifted_deg(drifts.total_deg / drifts.count))

    def _drifted_deg(self, each_deg: float) -> float:
        """Since it began, which may be long before it was noticed: turns and speed can hide it."""
        drifted_deg = 0.0
        while self._spells_deg and self._spells_deg[-1] / each_deg > 1 / 3:
            drifted_deg += self._spells_deg.pop()
        return drifted_deg

    def _drop(self, fault: str, misled_deg: float) -> None:
        self.fault = fault
        self.slipping = False
        self._twist_deg -= misled_deg
        self._odometry.set_twist(round(self._twist_deg * 1000))
