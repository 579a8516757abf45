"""The gyro through a run: it learns its bias at rest, then steers the heading until it is found at fault."""

from micropython import const

from lib.position.heading import Heading

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device
    from lib.hints import Hub
    from lib.position.odometry import Odometry, Snapshot

_COARSE_CDEG = const(100)
_COARSE_PERIOD_MS = const(40)  # whole degrees seldom change sooner, and the hubs that read them are slow
_BLOCK_MS = const(500)
_LEAST_REST_MS = const(1000)
_LONGEST_REST_MS = const(60000)  # the bias changes as the hub warms up, so it is then measured afresh
_MOST_BIAS_CDEG_S = const(400)  # any faster is a hand, or a gyro past mending
_HARMLESS_CDEG_S = const(10)
_STEADY_CDEG = const(5)  # a block that differs from the others by more was disturbed


class Bias:
    """How fast the angle creeps while the robot stands: the slope of the latest steady stretch."""

    def __init__(self, step_cdeg: int):
        self._step_cdeg = step_cdeg
        self.cdeg_s: "float | None" = None
        self.is_sure = False  # or else more rest would be worth waiting for
        self.is_past_mending = False
        self.disturb()

    def disturb(self) -> None:
        self._first: "tuple[int, int] | None" = None

    def update(self, reading: "tuple[int, int]", now_ms: int) -> None:
        angle_cdeg, rate_cdeg_s = reading
        if self._first is None or abs(rate_cdeg_s) > _MOST_BIAS_CDEG_S:
            self._first = self._last = angle_cdeg, now_ms
            return
        first_cdeg, first_ms = self._first
        last_cdeg, last_ms = self._last
        if now_ms - last_ms < _BLOCK_MS:
            return
        self._last = angle_cdeg, now_ms
        if last_ms == first_ms:
            return
        expected_cdeg = (last_cdeg - first_cdeg) / (last_ms - first_ms) * (now_ms - last_ms)
        if abs(angle_cdeg - last_cdeg - expected_cdeg) > 1.2 * self._step_cdeg + _STEADY_CDEG:
            self.disturb()
        elif now_ms - first_ms >= _LEAST_REST_MS:
            cdeg_s = (angle_cdeg - first_cdeg) / (now_ms - first_ms) * 1000
            # One step may be rounding. A second may be the press of the button, unless the rate shows it too.
            shows_rate = abs(rate_cdeg_s) >= _COARSE_CDEG
            is_clear = abs(angle_cdeg - first_cdeg) > (1 if shows_rate else 2) * self._step_cdeg
            is_harmless = abs(cdeg_s) < _HARMLESS_CDEG_S
            self.cdeg_s = cdeg_s if is_clear else 0
            self.is_sure = is_clear or (is_harmless and not shows_rate)
            # Whole degrees give the slope only to within 1 °/s in a second, and the rest would be believed.
            self.is_past_mending = is_clear and not is_harmless and self._step_cdeg >= _COARSE_CDEG
            if now_ms - first_ms > _LONGEST_REST_MS:
                self.disturb()


class Gyro:
    def __init__(self, device: "Device", hub: "Hub", odometry: "Odometry", scale: float):
        self.device = device
        self._hub = hub
        self._odometry = odometry
        self._scale = scale
        self._bias = Bias(hub.gyro_step_cdeg)
        self._period_ms = _COARSE_PERIOD_MS if hub.gyro_step_cdeg >= _COARSE_CDEG else 0
        self._due_ms = 0
        self._resting = False
        self._before = odometry.snapshot()  # at the last reading
        self.reading = (0, 0)  # angle_cdeg and rate_cdeg_s, as they come
        self.heading: "Heading | None" = None  # while it steers
        self.fault = ""  # why it was dropped from this run

    def rest(self) -> None:
        """Until `start`. A gyro that was dropped gets a new chance."""
        self.heading = None
        self.fault = ""
        self._resting = True
        self._bias.disturb()

    def is_ready(self) -> bool:
        return self._bias.is_sure or not self.device.connected

    def start(self, now_ms: int) -> None:
        self._resting = False
        if not self.device.connected:
            self.fault = "no " + self.device.name
        elif self._bias.cdeg_s is None:
            self.fault = "gyro unsteady"
        elif self._bias.is_past_mending:
            self.fault = "gyro drifts"
        else:
            step_cdeg = self._hub.gyro_step_cdeg
            self.heading = Heading(
                self._odometry, step_cdeg, self._scale, self._bias.cdeg_s, self.reading, now_ms
            )

    def stand_aside(self) -> None:
        """For the rest of this run, the wheels alone give the heading."""
        self._resting = False
        self.heading = None

    def poll(self, snapshot: "Snapshot", now_ms: int) -> bool:
        """True if it has moved the heading since that snapshot."""
        if now_ms < self._due_ms or not (self.device.connected and self._read()):
            return False
        self._due_ms = now_ms + self._period_ms
        before = self._before
        self._before = snapshot
        heading = self.heading
        if heading is not None:
            if heading.update(self.reading, snapshot, now_ms):
                heading.judge(snapshot, now_ms)
            if heading.slipping and not snapshot.has_rolled_since(before):
                heading.end_slip()
            if heading.fault:
                self._drop("gyro " + heading.fault)
        elif self._resting:
            if not self._hub.rest() or snapshot.has_rolled_since(before):
                self._bias.disturb()
            self._bias.update(self.reading, now_ms)
        return self._odometry.twist_mdeg != snapshot.twist_mdeg

    def _read(self) -> bool:
        try:
            self.reading = self.device.reader()
        except OSError:  # no reason to stop, as it is for other cables
            self.device.connected = False
            self._drop("no " + self.device.name)
            return False
        return True

    def _drop(self, fault: str) -> None:
        self.heading = None
        self.fault = fault
