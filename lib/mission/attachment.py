"""A motor that moves an arm. A chore steers it, so it goes on moving while the robot drives."""

from micropython import const

from lib.control.model import PER_PCT, MotorModel
from lib.control.profile import speed_for
from lib.control.servo import Servo
from lib.device import Device, Unplugged
from lib.geometry import clamp
from lib.mission.arguments import MOST_DEG, check, check_power

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.mission.session import Session

_USUAL_PCT = const(75)
_SPARE_MS = const(2000)  # allowed beyond three times what a move should take
_RAMP_DEG_S2 = const(6000)
_TOP_DEG_S = const(1000)
_LAG_MS = const(50)
_STALL_MS = const(210)  # with the lag, longer than a hub takes to notice a pulled cable
_LONGEST_SEARCH_MS = const(10000)  # for an end stop


class Attachment:
    """Its angle is 0 where it stood when the program first asked for it."""

    def __init__(self, session: "Session", name: str):
        self._session = session
        self._name = name
        self._robot = robot = session.live()
        self._device = robot.devices[name] = Device(robot.hub, name, robot.settings.motors[name])
        robot.connect((name,))
        self._servo = Servo(MotorModel(_TOP_DEG_S, _LAG_MS), _STALL_MS)
        self._ticks = self._device.read()
        self._turned_deg = self._zero_deg = 0
        self._stepped_ms = robot.now_ms
        self._goal_deg: "int | None" = None  # None to run until it stalls
        self._meant_deg = 0.0  # the same, not rounded, so that small moves add up
        self._plan_deg_s = self._speed_deg_s = self._power_pct = self._left_ms = 0
        self._outcome = "done"  # empty while it moves
        robot.chores.append(self._step)
        robot.drive.on_pause.append(self._brake)

    def run_to(
        self, angle_deg: float, wait: bool = True, speed_deg_s: float = 360, power_pct: int = 0
    ) -> str:
        """Returns "done", "stalled" or "timed_out"; or at once, with "moving", if it is not to wait."""
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        self._aim(angle_deg + self._zero_deg, speed_deg_s, power_pct)
        self._log_start("run_to", angle_deg)
        return self._log_end(self._session.play(self._moving()) if wait else "moving")

    def run_by(
        self, angle_deg: float, wait: bool = True, speed_deg_s: float = 360, power_pct: int = 0
    ) -> str:
        """From where the last move was meant to end, unless that one failed."""
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        from_deg = self._turned_deg if self._goal_deg is None else self._meant_deg
        self._aim(from_deg + angle_deg, speed_deg_s, power_pct)
        self._log_start("run_by", angle_deg)
        return self._log_end(self._session.play(self._moving()) if wait else "moving")

    def run_until_stalled(self, power_pct: float = 40, wait: bool = True) -> str:
        """Backward if the power is negative. Returns "stalled", or "timed_out" if it meets nothing."""
        check("power_pct", power_pct, -100, 100)
        check_power(abs(power_pct) or 1)
        self._start(None, 0, round(power_pct), _LONGEST_SEARCH_MS)
        self._log_start("run_until_stalled", power_pct)
        return self._log_end(self._session.play(self._moving()) if wait else "moving")

    def wait(self) -> str:
        """Until its move has ended. Returns how."""
        return self._session.play(self._moving())

    def angle_deg(self) -> int:
        self._session.tick()
        return self._turned_deg - self._zero_deg

    def reset(self, angle_deg: float = 0) -> None:
        """Declares its angle, as after running it against an end stop."""
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        self._session.tick()
        self._zero_deg = self._turned_deg - round(angle_deg)

    def stop(self) -> None:
        self._end(self._outcome or "stopped")

    def _aim(self, goal_deg: float, speed_deg_s: float, power_pct: int) -> None:
        check("speed_deg_s", speed_deg_s, 10, 2000)
        power_pct = check_power(power_pct) or _USUAL_PCT
        self._meant_deg = goal_deg
        likely_deg_s = min(speed_deg_s, _TOP_DEG_S * power_pct / 100)
        longest_ms = round(3000 * abs(goal_deg - self._turned_deg) / likely_deg_s) + _SPARE_MS
        self._start(round(goal_deg), round(speed_deg_s), power_pct, longest_ms)

    def _start(self, goal_deg: "int | None", speed_deg_s: int, power_pct: int, longest_ms: int) -> None:
        self._session.may_move()
        self._end("stopped")
        self._goal_deg = goal_deg
        self._plan_deg_s = 0
        self._speed_deg_s = speed_deg_s
        self._power_pct = power_pct
        self._left_ms = longest_ms
        self._outcome = ""

    def _log_start(self, call: str, argument: float) -> None:
        self._session.log.begin(self._name + "." + call, (argument,))

    def _log_end(self, outcome: str) -> str:
        self._session.log.end(outcome)
        return outcome

    def _moving(self) -> "Steps":
        while not self._outcome:
            yield None
        return self._outcome

    def _end(self, outcome: str) -> None:
        self._outcome = outcome
        if outcome != "done":
            self._goal_deg = None
        self._servo.restart()
        self._brake()

    def _brake(self) -> None:
        try:
            self._robot.hub.set_duty(self._name, 0)
        except OSError:
            pass  # unplugged, so unpowered

    def _step(self) -> bool:
        robot = self._robot
        if robot.now_ms == self._stepped_ms:
            return False
        dt_ms = min(robot.now_ms - self._stepped_ms, 250)
        self._stepped_ms = robot.now_ms
        try:
            ticks = self._device.read()
            turned_deg = ticks - self._ticks
            self._turned_deg += turned_deg
            self._ticks = ticks
            if not self._outcome:
                self._outcome = self._steer(turned_deg, dt_ms)
                if self._outcome:
                    self._end(self._outcome)
                robot.hub.set_duty(self._name, self._servo.duty_pct)
        except (Unplugged, OSError):
            self._device.connected = False
            robot.connect((self._name,))
            self._ticks = self._device.reader()  # a motor that has just been opened may count from anywhere
            self._servo.restart()
        return False

    def _steer(self, turned_deg: int, dt_ms: int) -> str:
        """Sets the servo's duty, or returns why the move has ended."""
        servo = self._servo
        servo.model.update(1000 * turned_deg, dt_ms)
        duty = PER_PCT * self._power_pct
        self._left_ms -= dt_ms
        if self._goal_deg is not None:
            frame_ms = self._robot.drive.frame_ms
            short_deg = self._goal_deg - self._turned_deg
            if abs(short_deg) <= 1 and abs(turned_deg) <= 2 and abs(self._plan_deg_s) < 50:
                return "done"
            step = _RAMP_DEG_S2 * frame_ms // 1000
            speed = speed_for(short_deg, self._plan_deg_s, 0.8 * _RAMP_DEG_S2, frame_ms)
            speed = clamp(speed, -self._speed_deg_s, self._speed_deg_s)
            self._plan_deg_s = round(clamp(speed, self._plan_deg_s - step, self._plan_deg_s + step))
            duty = servo.demand(self._plan_deg_s, frame_ms)
        servo.power(duty, abs(self._power_pct), dt_ms)
        return "stalled" if servo.stalled else "timed_out" if self._left_ms < 0 else ""
