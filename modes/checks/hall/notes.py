"""What the hall check's steps share, and the looks that it takes at every tick between them."""

from micropython import const

from lib.mode_table import Notes
from modes.checks.hall.ear import Ear

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Work
    from lib.log.recorder import Recorder
    from lib.menu import Menu
    from lib.mode_table import ModeTable
    from lib.robot import Robot

WINDOWS = const(6)  # of a sprint: the wheels' mean travel in each shows their speed and their lag
_MEASURED = const(15)  # the kind of its records in the log
_LAST_LOOK_MS = const(5)  # before the next frame is due. A later look would make it late


class HallNotes(Notes):
    def __init__(self, robot: "Robot", menu: "Menu", program: "ModeTable"):
        Notes.__init__(self, robot, menu, program)
        self.measured: "dict[str, int]" = {}  # by name, for the log
        settings = robot.settings
        self.ears = [
            Ear(robot.devices[part], settings.sonar_range_mm, ahead_mm, facing_deg)
            for part, ahead_mm, facing_deg in (
                ("front_sonar", settings.front_sonar_ahead_mm, 0),
                ("left_sonar", settings.left_sonar_left_mm, -90),
            )
            if part in settings.ports
        ]
        self.senses = (self.sense,)
        self.window_ms = 5 * settings.motor_lag_ms // 4
        self.windows: "list[list[int]]" = []  # the number of looks, and the sums of their times and ticks
        self._sprint_ms = self._sprint_ticks = 0

    def ticks(self) -> int:
        """Of both wheels together, at this very moment."""
        devices = self._robot.devices
        return devices["left_motor"].reader() + devices["right_motor"].reader()

    def begin_sprint(self) -> None:
        self._sprint_ms = self._robot.hub.clock_ms()
        self._sprint_ticks = self.ticks()
        self.windows = [[0, 0, 0] for _ in range(WINDOWS)]

    def is_sprinting(self) -> bool:
        return bool(self.windows) and self._robot.now_ms - self._sprint_ms < WINDOWS * self.window_ms

    def sense(self) -> None:
        now_ms = self._robot.hub.clock_ms()
        try:
            for ear in self.ears:
                ear.look(now_ms)
            index = (now_ms - self._sprint_ms) // self.window_ms
            if index < len(self.windows):
                window = self.windows[index]
                window[2] += self.ticks() - self._sprint_ticks
                window[1] += now_ms - self._sprint_ms
                window[0] += 1
        except OSError:
            pass  # a loose cable, which the next frame will name

    def work(self) -> bool:
        """A frame is too coarse to time a sonar or a motor by, so the spare time goes on more looks."""
        hub = self._robot.hub
        if hub.clock_ms() - self._robot.now_ms >= hub.frame_ms - _LAST_LOOK_MS:
            return False
        hub.wait_tick()
        self.sense()
        return True

    def record_end(self, recorder: "Recorder") -> "Work":
        for name in sorted(self.measured):
            yield None
            recorder.log.write_text(_MEASURED, name + "=" + str(round(self.measured[name])), 60)
