"""`Motor`: the program's side of a servo."""

import errno
import math
from collections.abc import Callable, Mapping
from typing import Any

from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import (
    NotSimulated,
    not_connected,
    of_kind,
    os_error,
    percent,
    require,
    spelt,
    strict,
    whole,
)
from posthunt.sim.hub.pybricks.declared import Device
from posthunt.sim.hub.pybricks.parameters import Direction, Stop
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.hub.pybricks.settings import control_object
from posthunt.sim.hub.pybricks.sockets import Socket
from posthunt.sim.hub.pybricks.tasks import Steps
from posthunt.sim.hub.pybricks.trajectory import FOREVER_S
from posthunt.sim.hub.pybricks.tuning import MotorModel, motor_tuning

_FINEST_PROFILE_DEG = 5


def _trains(gears: Any) -> tuple[tuple[int, int], ...]:
    """The teeth of the first and last gear of each."""
    given = [] if gears is None else [gears] if isinstance(gears[0], int) else gears
    trains = tuple((of_kind(train[0], int), of_kind(train[-1], int)) for train in given)
    if any(min(train) < 1 for train in trains):
        raise ZeroDivisionError("Gears must be positive integers.")
    return trains


def motor_class(
    brick: Brick,
    servo_of: dict[Any, Servo],
    models: Mapping[str, MotorModel],
    check: Callable[[Socket], object],
    knows_its_mark: bool,
) -> type:
    """`check` raises once the hub knows that a motor is gone; `dc` and `brake` never do. Fills `servo_of`."""
    world, tasks, catch_up = brick.world, brick.tasks, brick.world.processor.catch_up

    def command(motor: Any) -> Servo:
        catch_up()
        return servo_of[motor]

    def begun(servo: Servo, name: str, *arguments: int) -> None:
        """Of a command that has no end."""
        tasks.cancel(servo)
        if brick.journal:
            brick.journal.begin_endless(servo, name, *arguments)

    def ended(servo: Servo) -> None:
        if brick.journal:
            brick.journal.stop(servo)

    def finish(
        motor: Any, name: str, arguments: tuple[int, ...], wait: bool, gives_angle: bool = False
    ) -> Any:
        servo = servo_of[motor]

        def steps() -> Steps:
            while not servo.controller.is_done:
                yield None
            deg = servo.angle_deg()
            return round(deg * servo.units_per_deg) if gives_angle else None

        if brick.journal:
            brick.journal.begin_motor(servo, spelt(name, *arguments), wait)
        return tasks.perform(steps(), servo, lambda: Motor.stop(motor)) if wait else None

    def hold_still(servo: Servo) -> None:
        now = servo.take_over()
        servo.controller.hold(now.time_s, servo.controller.reference(now).deg)

    @strict
    class Motor:
        control: Any = None
        model = NotSimulated("Motor.model")
        log = NotSimulated("Motor.log")

        def __init__(
            self,
            port: Any,
            positive_direction: Direction = Direction.CLOCKWISE,
            gears: Any = None,
            reset_angle: bool = True,
            profile: Any = None,
        ):
            tasks.require_blocking()
            socket, direction = brick.socket(port), of_kind(positive_direction, Direction).value
            trains = _trains(gears)
            scale = 1000 * math.prod(last for _, last in trains) // math.prod(first for first, _ in trains)
            brick.declared.devices.setdefault(socket.name, Device("motor", direction < 0, trains))
            check(socket)
            if socket.part not in world.motors:
                raise not_connected(socket.name)
            if rival := brick.servos.get(socket.name):
                rival.is_lost = True  # as on the hub, the first Motor is then of no use either
                raise os_error(errno.EBUSY)
            named = world.robot.shafts.get(socket.name)
            model = models[
                (named and named.motor) or ("wheel" if socket.part in world.wheels else "attachment")
            ]
            tolerance_deg = abs(whole(profile or 0)) or model.tolerance_deg
            require(scale and tolerance_deg >= _FINEST_PROFILE_DEG)
            servo = Servo(
                world,
                brick.start_control,
                socket,
                check,
                direction,
                model,
                motor_tuning(model, scale, tolerance_deg),
            )
            if reset_angle:
                servo.declare(servo.shaft_deg() if knows_its_mark else 0)
            servo_of[self] = brick.servos[socket.name] = servo
            self.control = control_object(servo.controller)

        def __repr__(self) -> str:
            servo = servo_of[self]
            return f"Motor(Port.{servo.socket.name}, {Direction(servo.direction)})"

        def close(self) -> None:
            servo = servo_of[self]
            servo.close()
            if servo.base:
                servo.base.disband()
            if brick.servos.get(servo.socket.name) is servo:
                del brick.servos[servo.socket.name]

        # Measuring.

        def angle(self) -> int:
            servo = servo_of[self]
            if brick.journal:
                brick.clock.pace(servo)
            catch_up()
            return round(servo.angle_deg() * servo.units_per_deg)

        def speed(self, window: int = 100) -> int:
            servo = command(self)
            brick.clock.pace(servo)
            return servo.tuning.to_user(servo.speed_deg_s(whole(window)))

        def load(self) -> int:
            brick.clock.pace(servo_of[self])
            return int(command(self).load() / 1000)

        def stalled(self) -> bool:
            brick.clock.pace((self, "stalled"))
            return command(self).is_stalled()

        def done(self) -> bool:
            brick.clock.pace((self, "done"))
            return command(self).controller.is_done

        def reset_angle(self, angle: Any = None) -> None:
            servo = command(self)
            if angle is None and not knows_its_mark:
                raise os_error(errno.EOPNOTSUPP)
            controller = servo.controller
            then = controller.then if controller.is_active else None
            duty_pct = servo.duty_pct()
            servo.take_over()
            servo.release()
            servo.declare(servo.shaft_deg() if angle is None else servo.tuning.to_motor(whole(angle)))
            tasks.cancel(servo)
            if then in (Stop.HOLD, Stop.NONE):
                hold_still(servo)
            elif then:
                servo.let_go(then)
            elif duty_pct is not None:
                servo.set_duty(duty_pct)

        def settings(self, max_voltage: Any = None) -> Any:
            servo = servo_of[self]
            if max_voltage is None:
                return (servo.most_mv,)
            require(0 <= whole(max_voltage) <= servo.model.most_mv)
            servo.most_mv = whole(max_voltage)
            return None

        # With no end.

        def dc(self, duty: float) -> None:
            catch_up()
            servo = servo_of[self]
            servo.release()
            servo.set_duty(duty if type(duty) is int else whole(duty))
            if brick.journal:
                brick.journal.begin_endless(servo, "dc", whole(duty))

        def run(self, speed: float) -> None:
            servo, speed = command(self), whole(speed)
            servo.controller.run_for(servo.take_over(), FOREVER_S, servo.tuning.to_motor(speed), Stop.NONE)
            begun(servo, "run", speed)

        def track_target(self, target_angle: float) -> None:
            servo, target = command(self), whole(target_angle)
            servo.controller.hold(servo.take_over().time_s, servo.tuning.to_motor(target))
            begun(servo, "track_target", target)

        def stop(self) -> None:
            servo = command(self)
            servo.release()
            servo.let_go(Stop.COAST)
            ended(servo)

        def brake(self) -> None:
            servo = command(self)
            servo.release()
            servo.set_duty(0)
            ended(servo)

        def hold(self) -> None:
            servo = command(self)
            hold_still(servo)
            tasks.cancel(servo)
            ended(servo)

        # With an end.

        def run_time(self, speed: float, time: float, then: Stop = Stop.HOLD, wait: bool = True) -> Any:
            servo, speed, time, then = command(self), whole(speed), whole(time), of_kind(then, Stop)
            servo.controller.run_for(
                servo.take_over(), max(time, 0) / 1000, servo.tuning.to_motor(speed), then
            )
            return finish(self, "run_time", (speed, time), wait)

        def run_angle(
            self, speed: float, rotation_angle: float, then: Stop = Stop.HOLD, wait: bool = True
        ) -> Any:
            servo, speed, angle, then = (
                command(self),
                whole(speed),
                whole(rotation_angle),
                of_kind(then, Stop),
            )
            by_deg = servo.tuning.to_motor(angle if speed > 0 else -angle if speed else 0)
            servo.controller.move_by(servo.take_over(), by_deg, servo.tuning.to_motor(speed), then)
            return finish(self, "run_angle", (speed, angle), wait)

        def run_target(
            self, speed: float, target_angle: float, then: Stop = Stop.HOLD, wait: bool = True
        ) -> Any:
            servo, speed, target, then = command(self), whole(speed), whole(target_angle), of_kind(then, Stop)
            now, to_motor = servo.take_over(), servo.tuning.to_motor
            target_deg = to_motor(target) if speed else servo.controller.reference(now).deg
            servo.controller.move_to(now, target_deg, to_motor(speed), then)
            return finish(self, "run_target", (speed, target), wait)

        def run_until_stalled(self, speed: float, then: Stop = Stop.COAST, duty_limit: Any = None) -> Any:
            servo, speed, controller = command(self), whole(speed), servo_of[self].controller
            require(of_kind(then, Stop) is not Stop.NONE)
            if brick.is_dry_run:
                return tasks.result(0)
            if speed and not servo.can_stall(speed):
                port = servo.socket.name
                raise RuntimeError(
                    f"the motor on port {port} would never stall, since it has no end stop that way. "
                    f'Give a table file that has a [[motor]] with name = "{port}", least_deg and most_deg'
                )
            controller.run_for(servo.take_over(), FOREVER_S, servo.tuning.to_motor(speed), Stop.NONE)
            controller.then, controller.until_stalled = then, True
            if duty_limit is not None:
                controller.most_torque = servo.torque_of(percent(duty_limit))
            return finish(self, "run_until_stalled", (speed,), wait=True, gives_angle=True)

    return Motor
