"""The robot's senses and wheels, and the frame that joins them: `sense`, the caller's step, then `act`.

What is left of each frame goes to the chores. A slow hub makes the frame longer, and changes nothing else.
"""

from micropython import const

from lib.control.drive import Drive
from lib.device import Device, Fault, Unplugged
from lib.position.odometry import Odometry
from lib.position.pose import Pose
from lib.position.tick import TICK_MS, Tick
from lib.senses.infrared import Infrared
from lib.senses.sonar import Sonar
from lib.senses.switches import Buttons, Line, Threshold

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from lib.hints import Hub, Settings, Work
    from lib.position.gyro import Gyro

PARTS = ("left_motor", "right_motor", "front_sonar", "left_sonar", "floor", "ir", "touch")
EXTRAS = ("second_floor", "gyro")  # no program asks for these: they are used if the robot has them

_LATE_MS = const(10)  # beyond the hub's frame
_LEAST_SPARE_MS = const(12)  # the chores get this much, even in a frame that is already late
_LONGEST_FRAME_MS = const(250)  # a longer gap was a pause, which neither ramps nor time-outs should count
_RECONNECT_MS = const(2000)
_RETRY_MS = const(100)
_GYRO_PATIENCE_MS = const(3000)  # for the hub to learn its gyro's bias, and then for us to check it


class Robot:
    def __init__(self, hub: "Hub", settings: "Settings"):
        self.hub = hub
        self.settings = settings
        devices = {part: Device(hub, part, settings.ports.get(part)) for part in PARTS + EXTRAS}
        self.devices = devices
        self.odometry = Odometry(
            settings.left_wheel_mm, settings.right_wheel_mm, settings.tread_mm, settings.ticks_per_turn
        )
        self.pose = pose = Pose(self.odometry)
        self.drive = Drive(hub, settings)
        self.front_sonar = Sonar(
            devices["front_sonar"], pose, settings, (settings.front_sonar_ahead_mm, 0, 0)
        )
        self.left_sonar = Sonar(devices["left_sonar"], pose, settings, (0, -settings.left_sonar_left_mm, -90))
        self.line = Threshold(devices["floor"], hub, settings.line_pct, settings.dark_line)
        if "second_floor" in settings.ports:
            self.line = Line(
                devices["floor"], devices["second_floor"], hub, settings.line_pct, settings.dark_line
            )
        self.gyro: "Gyro | None" = None
        if "gyro" in settings.ports:
            from lib.position.gyro import Gyro  # only here, so that a robot with none spends no heap on it

            self.gyro = Gyro(devices["gyro"], hub, self.odometry, settings.gyro_scale)
        self.touch = Threshold(devices["touch"], hub, 1)
        self.ir = Infrared(devices["ir"], pose, settings, hub.blinks)
        self.buttons = Buttons(hub)
        # Each does one short slice of work, and returns False if it had none to do.
        self.chores: "list[Callable[[], bool]]" = []

        self.now_ms = 0  # when this frame began
        self.dt_ms = hub.frame_ms  # since the one before
        self._due_ms = hub.frame_ms - TICK_MS // 2  # the first tick after this begins the next frame
        self._late_ms = hub.frame_ms + _LATE_MS
        self.late_frames = 0
        self.display_is_stale = True  # it does not show what it should
        self.loose_cable = ""  # the last device that was lost and came back, until the recorder has noted it
        self._polled: "list[Sonar | Threshold | Infrared]" = []
        self._motors = devices["left_motor"], devices["right_motor"]
        self._driving = False  # both motors were there when the devices were last opened
        self._tick = Tick(self._motors[0], self._motors[1], self.odometry, self.ir, hub.encoder_ms)
        hub.start_tick(self._tick.run, self._tick.lose)

    def sense(self) -> None:
        """Does chores until the next frame is due, and then reads the sensors."""
        self._do_chores()
        try:
            self._begin_frame(self.hub.wait_tick(self.now_ms + self._due_ms))
        except Unplugged:
            self._reconnect()

    def act(self) -> None:
        """Writes the motors."""
        try:
            self.drive.step()
        except OSError:
            self.drive.pause()  # a motor's cable: the tick's next read tells which

    def wait_tick(self) -> None:
        """For a loop that wants each new pose: lets one tick pass, and plays a frame if one is due."""
        now_ms = self.hub.wait_tick()
        if now_ms < self.now_ms + self._due_ms:
            self.pose.refresh()
            self.buttons.forget()
            return
        try:
            self._begin_frame(now_ms)
        except Unplugged:
            self._reconnect()
        self.act()
        for chore in self.chores:
            chore()
        self.pose.refresh()

    def _do_chores(self) -> None:
        clock_ms = self.hub.clock_ms
        until_ms = clock_ms() + _LEAST_SPARE_MS
        if until_ms < self.now_ms + self._due_ms:
            until_ms = self.now_ms + self._due_ms
        for chore in self.chores:
            while chore():
                if clock_ms() >= until_ms:
                    if chore is not self.chores[-1]:  # it goes last from now on, so that none starves
                        self.chores.remove(chore)
                        self.chores.append(chore)
                    return

    def _begin_frame(self, now_ms: int) -> None:
        self.dt_ms = now_ms - self.now_ms
        if self.dt_ms >= self._late_ms:
            self.late_frames += 1
            self.dt_ms = min(self.dt_ms, _LONGEST_FRAME_MS)
        self.now_ms = now_ms
        snapshot = self.odometry.snapshot()
        if self.gyro is not None and self.gyro.poll(snapshot, now_ms):
            snapshot = self.odometry.snapshot()
        self.pose.begin_frame(snapshot, now_ms)
        self.buttons.poll()
        for sensor in self._polled:
            sensor.poll(now_ms)
        if self._driving and not self._tick.counting:
            raise Unplugged
        self.drive.sense(snapshot, self.dt_ms)

    def stand_by(self) -> None:
        """Call it with the motors off, before waiting for the start: the gyro learns its bias meanwhile."""
        if self.gyro:
            self.try_to_connect(("gyro",), 0)
            self.gyro.rest()

    def get_ready(self) -> "Work":
        """Ends that wait. It takes frames only if the gyro has not yet had its second at rest."""
        if self.gyro:
            until_ms = self.now_ms + _GYRO_PATIENCE_MS
            while not self.gyro.is_ready() and self.now_ms < until_ms:
                yield None
            yield None  # for a fresh reading, whatever blocked before
            self.gyro.start(self.now_ms)

    def steers_by_gyro(self) -> bool:
        return self.gyro is not None and self.gyro.heading is not None

    def gyro_fault(self) -> str:
        """Why the gyro was dropped from this run, such as "gyro frozen". Empty if it was not."""
        return "" if self.gyro is None else self.gyro.fault

    def connect(self, parts: "Iterable[str]") -> None:
        """Opens those parts, waiting up to 2 s for any that is missing. Raises a Fault that names it."""
        missing = self.try_to_connect(parts, _RECONNECT_MS)
        if missing:
            raise Fault("no " + ", no ".join([device.name for device in missing]))

    def try_to_connect(self, parts: "Iterable[str]", patience_ms: int) -> "list[Device]":
        """Opens those parts, and returns the ones that did not answer in time."""
        asked = [self.devices[part] for part in parts]
        second_floor = self.devices["second_floor"]
        if second_floor.port and self.line.device in asked and second_floor not in asked:
            asked.append(second_floor)
        missing = [device for device in asked if not device.connected]
        if not missing:
            return missing
        self.drive.pause()
        if self._motors[0] in missing or self._motors[1] in missing:
            self._tick.stop_counting()
        began_ms = self._wait_ms(0)
        while True:
            last_try = self.now_ms - began_ms >= patience_ms
            missing = [device for device in missing if not device.open()]
            self._use_what_is_connected()
            self._wait_ms(_RETRY_MS if missing and not last_try else 0)
            if last_try or not missing:
                return missing

    def _use_what_is_connected(self) -> None:
        sensors: "list[Sonar | Threshold | Infrared]"
        sensors = [self.line, self.touch, self.front_sonar, self.left_sonar, self.ir]
        self._polled = [sensor for sensor in sensors if sensor.device.connected]
        self._driving = self._motors[0].connected and self._motors[1].connected
        if self._driving and not self._tick.counting:
            try:
                self._tick.start_counting()
            except Unplugged:
                pass  # lost again already, as the next frame will find

    def _wait_ms(self, duration_ms: int) -> int:
        """Lets at least one tick pass, outside any frame."""
        until_ms = self.now_ms + duration_ms
        self.now_ms = self.hub.wait_tick()
        while self.now_ms < until_ms:
            self.now_ms = self.hub.wait_tick()
        return self.now_ms

    def _reconnect(self) -> None:
        """A loose cable: stop, name the port, and go on if the device comes back in time."""
        self.drive.pause()
        lost = self._lost_devices()
        while lost:  # another cable can come out while the first is awaited
            self.hub.show(["Cable?"] + [device.name for device in lost], fault=True)
            self.display_is_stale = True
            try:
                self.connect([device.part for device in lost])
            finally:
                for device in lost:
                    device.wanted = device.connected
            self.loose_cable = lost[0].name
            lost = self._lost_devices()
        self.pose.refresh()
        self.drive.sense(self.pose.snapshot, self.dt_ms)

    def _lost_devices(self) -> "list[Device]":
        """Never the gyro, since the wheels can do its job."""
        devices = [self.devices[part] for part in PARTS + EXTRAS if part != "gyro"]
        return [device for device in devices if device.wanted and not device.connected]

    def in_contact(self) -> bool:
        """A driven wheel is held still, the wheels slip, or the bumper is pressed while driving at it."""
        if self.gyro is not None and self.gyro.heading is not None and self.gyro.heading.slipping:
            return True
        drive = self.drive
        return drive.left.stalled or drive.right.stalled or (self.touch.on and drive.forward.speed_mm_s > 0)
