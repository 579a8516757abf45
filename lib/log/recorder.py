"""The flight recorder: samples of the robot, from a run's start to its saved log. See docs/logs.md.

lib/log/mode_log.py adds a table's modes to it, and lib/log/move_log.py the moves of a team's program.
"""

from micropython import const

from lib.log.logbook import Logbook

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.robot import Robot

_START = const(3)
_MODE = const(4)
_SKIPPED = const(5)
_SAMPLE = const(6)
_HEALTH = const(10)
_FULL = const(11)
_CABLE = const(12)
_FAULT = const(13)
_END = const(14)
_OPENED = const(16)
_GYRO = const(21)

_SAMPLE_MS = const(192)  # a little over 5 Hz
_HEALTH_MS = const(4000)
_BYTES_PER_S = const(134)  # 300 s are then just under 40 KiB as a file
_HELD_PER_S = const(117)  # a second's samples and health, and one change of mode
_LONGEST_EVENT_BYTES = const(100)
_COAST_FRAMES = const(20)  # at most, for the wheels to stop before the last sample
_DARK = [(-1, 0, 0)] * 2  # in place of the two sightings that a sample holds


class Recorder:
    def __init__(self, robot: "Robot"):
        self.robot = robot
        settings = robot.settings
        wanted_s = min(max(settings.time_limit_s, 300), robot.hub.longest_log_s)
        lines = [name + "=" + repr(getattr(settings, name)) for name in settings.logged.split()]
        lines.append("dark_line={:d}\nparts={}".format(settings.dark_line, sorted(settings.ports)))
        self.log = Logbook(wanted_s * _BYTES_PER_S, "\n".join(lines))
        self.holds_s = self.log.size // _BYTES_PER_S
        self.recording = False
        self.at_rest: "Work | None" = None  # what is left to do with the motors off
        self.started_ms = 0

    def open(self, name: str, started_ms: int) -> None:
        """Begins a new log, in place of the last."""
        self.started_ms = started_ms
        self.skipped = 0  # events that found no room
        self._opened = self._gyro_fault = ""
        self._first = self.robot.pose.snapshot
        self.robot.loose_cable = ""
        self.log.clear()
        self._record(name, started_ms)

    def go_on(self, name: str) -> None:
        """Adds to a log that has been closed."""
        self.log.hold_reserve()
        self.stamp()
        self._write_health()  # which settles the time after the gap
        self._record(name, self.robot.now_ms)

    def _record(self, name: str, now_ms: int) -> None:
        self.recording = True
        self.at_rest = None
        self._due_ms = self._health_due_ms = now_ms
        self.log.write_text(_START, name)

    def step(self) -> bool:
        """The chore of a run: one record, if one is due."""
        if not self.recording:
            return self.rest()
        robot = self.robot
        now_ms = robot.now_ms
        if now_ms < self._due_ms:
            return False
        self.stamp()
        if now_ms >= self._health_due_ms:
            self._health_due_ms = now_ms + _HEALTH_MS
            self._write_health()
        elif robot.loose_cable and self.has_room(self.holds_s):
            self._write_cable()
        elif robot.gyro and robot.gyro.fault != self._gyro_fault:
            self._write_gyro()
        else:
            self._due_ms = max(self._due_ms + _SAMPLE_MS, now_ms + 1)
            self.write_sample(robot.pose.at(robot.pose.snapshot))
        return True

    def rest(self) -> bool:
        """The chore between runs: closes, saves or sends the log, a slice at a time."""
        hub = self.robot.hub
        if self.at_rest:
            try:
                return not next(self.at_rest)
            except StopIteration:
                self.at_rest = None
        elif hub.log_requested():
            self.at_rest = hub.write_log(self.log.pieces())
        return False

    def close(self, reason: str, fault: str) -> None:
        """Writes how the run ended. `seal` must follow."""
        log = self.log
        self.recording = False
        self.stamp()
        was_full = not log.room
        log.open_reserve()
        self._write_health()  # first, since its whole seconds settle the time after a gap
        if was_full:
            log.write(_FULL, "", ())
        if self.robot.loose_cable:
            self._write_cable()
        if self.robot.gyro_fault() != self._gyro_fault:
            self._write_gyro()
        self.write_mode("finished", reason)
        if fault:
            log.write_text(_FAULT, fault, 200)
        self.write_sample(self.robot.pose.now())

    def seal(self) -> "Work":
        """Yields once a frame until the wheels have stopped, and notes where."""
        pose = self.robot.pose
        for _ in range(_COAST_FRAMES):
            before = pose.snapshot
            yield True  # nothing more to do in this frame
            if not pose.snapshot.has_rolled_since(before):
                break
        self.stamp()
        self.write_sample(self.robot.pose.now())
        self.log.write(_END, "", ())

    def stamp(self) -> None:
        self.log.time_ms = self.robot.now_ms - self.started_ms

    def has_room(self, until_s: int) -> bool:
        """For an event. The samples from now until then have their bytes held back."""
        log = self.log
        return log.room > max(until_s - log.time_ms // 1000, 0) * _HELD_PER_S + _LONGEST_EVENT_BYTES

    def write_mode(self, mode: str, reason: str) -> None:
        log = self.log
        names = (log.name(mode), log.name(reason))
        if self.skipped:
            log.write(_SKIPPED, "<I", (self.skipped,))
            self.skipped = 0
        log.write(_MODE, "BB", names)

    def write_sample(self, pose: "tuple[float, float, float]") -> bool:
        """The caller works out the pose, and nothing here calls deep, since SPIKE's stack is short."""
        return self.log.write(_SAMPLE, "<5H8B", self._place(pose) + self._readings())

    def _place(self, pose: "tuple[float, float, float]") -> "tuple[int, ...]":
        snapshot = self.robot.pose.snapshot
        left = (snapshot.left_ticks - self._first.left_ticks) & 0xFFFF
        right = (snapshot.right_ticks - self._first.right_ticks) & 0xFFFF
        x_mm, y_mm, heading_deg = pose
        return word(x_mm), word(y_mm), word(heading_deg * 10), left, right

    def _readings(self) -> "tuple[int, ...]":
        robot = self.robot
        drive = robot.drive
        eyes = robot.ir.eyes
        seen = eyes[0].sightings + (eyes[1].sightings + _DARK if len(eyes) > 1 else _DARK)
        held = drive.contact_ms > 0
        if robot.gyro and robot.gyro.heading and robot.gyro.heading.slipping:
            held = True
        return (
            min(robot.front_sonar.raw_mm // 10, 255),
            min(robot.left_sonar.raw_mm // 10, 255),
            robot.floors[0].value,
            int(drive.left.duty_pct) & 0xFF,
            int(drive.right.duty_pct) & 0xFF,
            (128 if held else 0) | (64 if robot.touch.on else 0) | (seen[1][0] + 1) << 3 | (seen[0][0] + 1),
            (seen[0][1] >> 1) & 0xFF,
            (seen[1][1] >> 1) & 0xFF,
        )

    def _write_health(self) -> None:
        robot = self.robot
        log = self.log
        values = (log.time_ms // 1000 & 0xFFFF, robot.hub.battery_mv(), min(robot.late_frames, 0xFFFF))
        log.write(_HEALTH, "<3H", values)
        used = [part for part, device in robot.devices.items() if device.wanted]
        if len(used) > self._opened.count(" "):
            self._opened = " ".join(sorted(used)) + " "
            log.write_text(_OPENED, self._opened, 100)

    def _write_cable(self) -> None:
        self.log.write_text(_CABLE, self.robot.loose_cable)
        self.robot.loose_cable = ""

    def _write_gyro(self) -> None:
        self._gyro_fault = self.robot.gyro_fault()
        self.log.write_text(_GYRO, self._gyro_fault)


def word(value: "float | None") -> int:
    """The low 16 bits of `value` + 32768. None and NaN give 0: a broken estimate must not cost the log."""
    return (round(value) + 0x8000) & 0xFFFF if value is not None and -1e9 < value < 1e9 else 0
