"""The robot's senses and wheels, the one frame loop that joins them, and the one way to start a run.

What is left of each frame goes to the chores. A slow hub makes the frame longer, and changes nothing else.
"""

from micropython import const

from lib.control.drive import Drive
from lib.device import Device, Fault, Unplugged
from lib.position.odometry import Odometry
from lib.position.pose import Pose
from lib.position.tick import Tick
from lib.senses.buttons import Buttons
from lib.senses.infrared import Infrared
from lib.senses.sonar import Sonar
from lib.senses.threshold import Threshold

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from lib.hints import Hub, Settings, Watch, Work
    from lib.position.gyro import Gyro

MOTORS = ("left_motor", "right_motor")
PARTS = MOTORS + ("front_sonar", "left_sonar", "floor", "second_floor", "ir", "touch")
_SPARE = ("left_sonar", "second_floor", "touch")  # a run needs these only if the robot file has them

_LATE_MS = const(10)  # beyond the hub's frame
_LEAST_SPARE_MS = const(12)  # the chores get this much, even in a frame that is already late
_LONGEST_FRAME_MS = const(250)  # a longer gap was a pause, which neither ramps nor time-outs should count
_RECONNECT_MS = const(2000)
_RETRY_MS = const(100)
_FLAT_PCT = const(66)  # of nominal. There Pybricks warns of flat cells, and XRPLib takes its motors for dead
_OFF_MV = const(1000)  # a hub that runs with less is living on USB, which does not reach the motors
_GYRO_PATIENCE_MS = const(3000)  # for the hub to learn its gyro's bias, and then for us to check it


class Robot:
    def __init__(self, hub: "Hub", settings: "Settings"):
        self.hub = hub
        self.settings = settings
        devices = {part: Device(hub, part, settings.ports.get(part)) for part in PARTS + ("gyro",)}
        self.devices = devices
        self.odometry = Odometry(
            settings.left_wheel_mm, settings.right_wheel_mm, settings.tread_mm, settings.ticks_per_turn
        )
        self.pose = pose = Pose(self.odometry)
        self.drive = Drive(hub, settings, self.odometry)
        self.front_sonar = Sonar(
            devices["front_sonar"], pose, settings, (settings.front_sonar_ahead_mm, 0, 0)
        )
        self.left_sonar = Sonar(devices["left_sonar"], pose, settings, (0, -settings.left_sonar_left_mm, -90))
        self.floors = [
            Threshold(devices[part], settings.line_pct, settings.dark_line)
            for part in ("floor", "second_floor")
        ]
        self.on_line = False  # a floor sensor is over one
        self.gyro: "Gyro | None" = None
        if "gyro" in settings.ports:
            from lib.position.gyro import Gyro  # only here, so that a robot with none spends no heap on it

            self.gyro = Gyro(devices["gyro"], hub, self.odometry, settings.gyro_scale)
        self.touch = Threshold(devices["touch"], 1)
        self.ir = Infrared(devices["ir"], pose, settings, hub.blinks)
        self.buttons = Buttons(hub)
        self.attachments: "dict[str, Any]" = {}  # the other motors, by name
        self.stopped_by: "BaseException | None" = None  # a fault, a button or Ctrl-C, until the next start
        # Each does one short slice of work, and returns False if it had none to do.
        self.chores: "list[Callable[[], bool]]" = []

        self.now_ms = 0  # when this frame began
        self.dt_ms = hub.frame_ms  # since the one before
        self.set_frame(hub.frame_ms)
        self.late_frames = 0
        self.forget_display()
        self.loose_cable = ""  # the last device that was lost and came back, until the recorder has noted it
        self._polled: "list[Sonar | Infrared]" = []
        self._switches: "list[Threshold]" = []
        self._motors = devices["left_motor"], devices["right_motor"]
        self._taken_back_ms = 0
        self._driving = False  # both motors were there when the devices were last opened
        slow_encoders = hub.encoder_ms >= 2 * settings.tick_ms
        self._tick = Tick(self._motors[0], self._motors[1], self.odometry, self.ir, slow_encoders)
        hub.start_tick(self._tick.run, self._tick.lose)

    # The frame.

    def set_frame(self, frame_ms: int) -> None:
        self._due_ms = frame_ms - self.settings.tick_ms // 2  # the first tick after this begins a frame
        self._late_ms = frame_ms + _LATE_MS

    def play(
        self,
        steps: "Iterator[Any]",
        guards: "tuple[Watch, ...]" = (),
        driving: bool = True,
        at_once: bool = False,
    ) -> "Any":
        """Once a frame: senses, asks each guard, takes one step, and writes the motors.

        Returns a guard's outcome or that of the steps. Whatever goes wrong, the wheels stop.
        """
        try:
            if at_once and self.drive.take_as_still():  # the first step can use what this frame has sensed
                next(steps)
                self.drive.set_off_late()
                self.write_motors()
            while True:
                self._do_chores()
                self._begin_frame()
                for guard in guards:
                    outcome = guard()
                    if outcome:
                        return outcome
                next(steps)
                if driving:
                    self.write_motors()
        except StopIteration as ending:
            self.write_motors()
            return ending.value
        except BaseException as ending:
            self._halt(ending)
            raise

    def wait_tick(self, guards: "tuple[Watch, ...]") -> None:
        """For a loop that wants each new pose: lets one tick pass, as a frame if one is due."""
        try:
            is_due = self.hub.clock_ms() + self.settings.tick_ms >= self.now_ms + self._due_ms
            if not is_due:
                self.hub.wait_tick()
        except BaseException as error:
            self._halt(error)
            raise
        if is_due:
            self.play(iter(()), guards)
        self.pose.refresh()

    def write_motors(self) -> None:
        try:
            self.drive.step()
        except OSError:
            self.drive.pause()  # a motor's cable: the tick's next read tells which

    def stop_motors(self) -> None:
        self.drive.brake()
        for attachment in self.attachments.values():
            attachment.stop()

    def _halt(self, error: BaseException) -> None:
        self.drive.brake()
        if isinstance(error, Fault) or not isinstance(error, Exception):
            if not self.stopped_by or isinstance(self.stopped_by, Fault):  # nothing lifts a Ctrl-C
                self.stopped_by = error
            self.stop_motors()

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

    def _begin_frame(self) -> None:
        try:
            self._sense(self.hub.wait_tick(self.now_ms + self._due_ms))
        except Unplugged:
            self._reconnect()

    def _sense(self, now_ms: int) -> None:
        for switch in self._switches:
            if switch.poll():  # in a whole frame more, a fast robot could cross a narrow line
                now_ms = self.hub.wait_tick()
                switch.poll()
        self.on_line = self.floors[0].on or self.floors[1].on
        self.dt_ms = now_ms - self.now_ms
        if self.dt_ms >= self._late_ms:
            self.late_frames += 1
            self.dt_ms = min(self.dt_ms, _LONGEST_FRAME_MS)
        self.now_ms = now_ms
        counted_ms = self._tick.counted_ms
        snapshot = self.odometry.snapshot()
        if self.gyro is not None and self.gyro.poll(snapshot, now_ms):
            counted_ms = self._tick.counted_ms
            snapshot = self.odometry.snapshot()
        self.pose.begin_frame(snapshot, now_ms)
        self.buttons.poll()
        for sensor in self._polled:
            sensor.poll(now_ms)
        if self._driving and not self._tick.counting:
            raise Unplugged
        if self.attachments:
            for attachment in self.attachments.values():
                attachment.shaft.step(self.dt_ms)
        if self.drive.contact_ms:
            self._take_back_slip()
        self.drive.sense(snapshot, self.dt_ms, counted_ms)

    def _take_back_slip(self) -> None:
        since_ms = max(self.now_ms - self.drive.contact_ms, self._taken_back_ms)
        self.pose.take_back(self.pose.snapshot_at(since_ms), self.steers_by_gyro())
        self._taken_back_ms = self.now_ms
        if self.gyro and self.gyro.heading:
            self.gyro.heading.note_contact()

    # The start.

    def stand_by(self) -> None:
        """Call it with the motors off, before waiting for the start: the gyro learns its bias meanwhile."""
        if self.gyro:
            self.try_to_connect(("gyro",), 0)
            self.gyro.rest()

    def start(self, parts: "tuple[str, ...]") -> "Work":
        """From the start button to the first move, of a run that needs those parts."""
        yield from self.take_over(parts)
        battery_mv = self.hub.battery_mv()
        if parts and 100 * battery_mv < _FLAT_PCT * self.settings.nominal_mv:
            raise Fault("battery flat" if battery_mv > _OFF_MV else "power switch off")
        if self.gyro and parts:  # a run that needs no motors may be in someone's hand
            until_ms = self.now_ms + _GYRO_PATIENCE_MS
            while not self.gyro.is_ready() and self.now_ms < until_ms:
                yield None
            yield None  # for a fresh reading, whatever blocked before
            self.gyro.start(self.now_ms)
        self.drive.set_battery(battery_mv)
        self.pose.reset()
        self.pose.reset_distance()
        self.late_frames = 0

    def take_over(self, parts: "tuple[str, ...]") -> "Work":
        """After a press of a button, which ends any stop."""
        while self.buttons.down:  # or the finger would push the robot off its mark
            yield None
        self.connect([part for part in parts if part in self.settings.ports or part not in _SPARE])
        self.stopped_by = None

    def steers_by_gyro(self) -> bool:
        return self.gyro is not None and self.gyro.heading is not None

    def gyro_fault(self) -> str:
        """Why the gyro was dropped from this run, such as "gyro frozen". Empty if it was not."""
        return "" if self.gyro is None else self.gyro.fault

    # The display.

    def show(self, lines: "list[str]", choice: int = 0, fault: bool = False) -> None:
        """As the hub's `show`, and shown again after a loose cable has been named."""
        self._shown: "tuple[list[str], int, bool] | None" = lines, choice, fault
        self.display_is_stale = False
        self.hub.show(lines, choice, fault)

    def forget_display(self) -> None:
        self._shown = None
        self.display_is_stale = True

    # Cables.

    def connect(self, parts: "Iterable[str]") -> None:
        """Opens those parts, waiting up to 2 s for any that is missing. Raises a Fault that names it."""
        missing = self.try_to_connect(parts, _RECONNECT_MS)
        if missing:
            raise Fault("no " + ", no ".join([device.name for device in missing]))

    def try_to_connect(self, parts: "Iterable[str]", patience_ms: int) -> "list[Device]":
        """Opens those parts, and returns the ones that did not answer in time."""
        missing = [self.devices[part] for part in parts if not self.devices[part].connected]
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
        sensors: "list[Sonar | Infrared]" = [self.front_sonar, self.left_sonar, self.ir]
        self._polled = [sensor for sensor in sensors if sensor.device.connected]
        self._switches = [switch for switch in self.floors + [self.touch] if switch.device.connected]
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
        self.pose.refresh()
        self.drive.sense(self.pose.snapshot, self.dt_ms, self.now_ms)  # or its coasting would pass for speed
        return self.now_ms

    def _reconnect(self) -> None:
        """A loose cable: stop, name the port, and go on if the device comes back in time."""
        self.drive.pause()
        lost = self._lost_devices()
        while lost:  # another cable can come out while the first is awaited
            self.hub.show(["Cable?"] + [device.name for device in lost], fault=True)
            try:
                self.connect([device.part for device in lost])
            finally:
                for device in lost:
                    device.wanted = device.connected
            self.loose_cable = lost[0].name
            lost = self._lost_devices()
            self.display_is_stale = True
            if self._shown:
                self.show(*self._shown)

    def _lost_devices(self) -> "list[Device]":
        """Never the gyro, since the wheels can do its job."""
        devices = [device for device in self.devices.values() if device.part != "gyro"]
        return [device for device in devices if device.wanted and not device.connected]

    def in_contact(self) -> bool:
        """A wheel bears a load, the gyro shows slip, or the bumper is pressed while driving at it."""
        if self.gyro is not None and self.gyro.heading is not None and self.gyro.heading.slipping:
            return True
        return self.drive.contact_ms > 0 or (self.touch.on and self.drive.asked_mm_s > 0)
