"""An arm's motor, in its own degrees. However a move ends, it then holds its angle until `stop`."""

from micropython import const

from lib.control.model import PER_PCT, MotorModel
from lib.control.profile import speed_for
from lib.control.servo import Servo
from lib.device import Device, Unplugged
from lib.geometry import clamp

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_TOP_DEG_S = const(1000)  # of LEGO's motors, roughly. The model takes the difference for a load
_RAMP_DEG_S2 = const(6000)
_BRAKING_DEG_S2 = const(4000)
_STALL_MS = const(260)  # longer than a hub takes to notice a pulled cable
_SPARE_MS = const(2000)  # allowed beyond three times what a move should take
_THERE_DEG = 1.1
_STILL_DEG_S = const(45)  # a degree in a frame
_LONGEST_PUSH_MS = const(10000)
_FREE_DEG = const(6)  # an arm that is caught can still rock by less than this


class Shaft:
    def __init__(self, robot: "Robot", name: str):
        self._robot = robot
        self._name = name
        self._device = robot.devices[name] = Device(robot.hub, name, robot.settings.motors[name])
        robot.connect((name,))
        self._servo = Servo(MotorModel(_TOP_DEG_S, robot.settings.motor_lag_ms), _STALL_MS)
        self._ticks: "int | None" = self._device.read()
        self._move: "Steps | None" = None
        self._power_pct = self._rolled_deg = 0
        self._speed_deg_s = 0.0  # that was last asked of the servo
        self.angle_deg = 0
        self.goal_deg: "float | None" = None  # that it holds or makes for
        self.outcome = "done"  # of the last move, and empty during one
        robot.drive.on_pause.append(self._pause)

    def go_to(self, goal_deg: float, speed_deg_s: float, power_pct: int) -> None:
        self._begin(self._going(goal_deg, speed_deg_s), power_pct)
        self.goal_deg = goal_deg

    def spin(self, speed_deg_s: float, duration_ms: "int | None", power_pct: int) -> None:
        self._begin(self._spinning(speed_deg_s, duration_ms), power_pct)

    def push(self, power_pct: int) -> None:
        self._begin(self._finding_end(1 if power_pct > 0 else -1), abs(power_pct))

    def stop(self) -> None:
        self.outcome = self.outcome or "stopped"
        self._move = self.goal_deg = None
        self._let_go()
        self._write(0)

    def step(self, dt_ms: int) -> None:
        try:
            ticks = self._device.read()
        except Unplugged:
            self._ticks = None  # a motor that is opened again may count from anywhere
            raise
        self._rolled_deg = 0 if self._ticks is None else ticks - self._ticks
        self._ticks = ticks
        self.angle_deg += self._rolled_deg
        if self._move is None and self.goal_deg is None:
            return
        # More than it can turn in a frame comes of a pause, and would overflow the model.
        most_deg = 2 * _TOP_DEG_S * dt_ms // 1000
        self._servo.model.update(1000 * max(min(self._rolled_deg, most_deg), -most_deg), dt_ms)
        if self._move is not None:
            try:
                next(self._move)
            except StopIteration as ending:
                self._end(ending.value)
        if self._move is None and self.goal_deg is not None:
            self._approach(self.goal_deg, _TOP_DEG_S)
            if self._servo.stalled:
                self.stop()  # it is overpowered, and would only grow hot
        self._write(self._servo.duty_pct)

    def _begin(self, move: "Steps", power_pct: int) -> None:
        """At the speed and load that it has, so a move may replace another as often as it likes."""
        self._move = move
        self._power_pct = power_pct
        self.goal_deg = None
        self.outcome = ""

    def _end(self, outcome: str) -> None:
        self._move = None
        self.outcome = outcome
        if outcome != "done":
            self._let_go()  # what stopped it is no weight to bear
        if outcome != "done" or self.goal_deg is None:
            self.goal_deg = self.angle_deg

    def _let_go(self) -> None:
        self._servo.restart()
        self._speed_deg_s = 0

    def _pause(self) -> None:
        """No frames will run for a while. An arm that is held keeps just the duty that bears its weight."""
        if self._move is not None:
            self._let_go()
        self._write(round(clamp(self._servo.model.load / PER_PCT, -self._power_pct, self._power_pct)))

    def _write(self, duty_pct: int) -> None:
        try:
            self._robot.hub.set_duty(self._name, duty_pct)
        except OSError:
            pass  # unplugged, as the next read will find

    def _approach(self, goal_deg: float, speed_deg_s: float) -> None:
        short_deg = goal_deg - self.angle_deg
        wanted = speed_for(short_deg, self._speed_deg_s, _BRAKING_DEG_S2, self._robot.drive.frame_ms)
        self._turn(clamp(wanted, -speed_deg_s, speed_deg_s) if abs(short_deg) > _THERE_DEG else 0)

    def _turn(self, speed_deg_s: float) -> None:
        robot = self._robot
        frame_ms = robot.drive.frame_ms
        change = _RAMP_DEG_S2 * frame_ms / 1000
        speed_deg_s = clamp(speed_deg_s, -_TOP_DEG_S, _TOP_DEG_S)
        self._speed_deg_s = clamp(speed_deg_s, self._speed_deg_s - change, self._speed_deg_s + change)
        self._servo.power(
            self._servo.demand(round(self._speed_deg_s), frame_ms), self._power_pct, robot.dt_ms
        )

    def _is_still(self) -> bool:
        return not self._speed_deg_s and 1000 * abs(self._rolled_deg) <= _STILL_DEG_S * self._robot.dt_ms

    def _going(self, goal_deg: float, speed_deg_s: float) -> "Steps":
        likely_deg_s = min(speed_deg_s, _TOP_DEG_S * self._power_pct // 100)
        left_ms = 3000 * abs(goal_deg - self.angle_deg) / likely_deg_s + _SPARE_MS
        while abs(goal_deg - self.angle_deg) > _THERE_DEG or not self._is_still():
            self._approach(goal_deg, speed_deg_s)
            left_ms -= self._robot.dt_ms
            if self._servo.stalled or left_ms < 0:
                return "stalled" if self._servo.stalled else "timed_out"
            yield None
        return "done"

    def _spinning(self, speed_deg_s: float, left_ms: "int | None") -> "Steps":
        while left_ms is None or left_ms > 0 or self._speed_deg_s:
            self._turn(speed_deg_s if left_ms is None or left_ms > 0 else 0)
            if self._servo.stalled:
                return "stalled"
            yield None
            left_ms = None if left_ms is None else left_ms - self._robot.dt_ms
        return "done"

    def _finding_end(self, way: int) -> "Steps":
        """An arm that does not move is at its end stop only if, backed off, it then moves as far as that."""
        began_deg = self.angle_deg
        outcome = yield from self._pushing(way, None)
        if outcome == "stuck":
            yield from self._pushing(-way, began_deg - way * _FREE_DEG)
            outcome = yield from self._pushing(way, None)
        return outcome

    def _pushing(self, way: int, to_deg: "int | None") -> "Steps":
        began_deg = best_deg = self.angle_deg
        spent_ms = still_ms = 0
        while to_deg is None or way * (to_deg - self.angle_deg) > 0:
            self._servo.power(way * 100 * PER_PCT, self._power_pct, self._robot.dt_ms)
            yield None
            spent_ms += self._robot.dt_ms
            still_ms += self._robot.dt_ms
            if way * (self.angle_deg - best_deg) > 0:
                best_deg, still_ms = self.angle_deg, 0
            if still_ms > _STALL_MS + self._servo.model.lag_ms:
                return "stalled" if way * (self.angle_deg - began_deg) >= _FREE_DEG - 1 else "stuck"
            if spent_ms > _LONGEST_PUSH_MS:
                break
        return "timed_out"
