"""`DriveBase`: the program's side of a base."""

import math
from typing import Any

from posthunt.sim.hub.pybricks.base import Base
from posthunt.sim.hub.pybricks.brick import Brick
from posthunt.sim.hub.pybricks.calls import of_kind, require, spelt, strict, whole
from posthunt.sim.hub.pybricks.declared import Wheels
from posthunt.sim.hub.pybricks.parameters import Stop
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.hub.pybricks.settings import checked_ramps, checked_speed, control_object, told_ramps
from posthunt.sim.hub.pybricks.tasks import Steps

_DEG_PER_RAD = 57.3  # as the hub rounds it
_TIGHTEST_ARC_MM = 10
_FURTHEST_MM = 32767  # for `move_by`


def drive_base_class(brick: Brick, motor: type, servo_of: dict[Any, Servo], has_gyro: bool) -> type:
    base_of: dict[Any, Base] = {}
    tasks = brick.tasks

    def command(drive_base: Any, reading: str = "") -> Base:
        if reading:
            brick.clock.pace((drive_base, reading))
        brick.world.processor.catch_up()
        return base_of[drive_base]

    def begin(base: Base, call: str, mm: float, deg: float, then: Any, wait: bool, absolute: bool) -> None:
        base.move(int(mm), int(deg), of_kind(then, Stop), absolute)
        if brick.journal:
            brick.journal.begin_drive(base, call, wait)

    def until_done(base: Base) -> Steps:
        while not base.is_done():
            yield None
        base.now()  # raises if it ended by losing a motor

    def finish(base: Base, steps: Steps) -> Any:
        return tasks.perform(steps, base, lambda: halt(base, Stop.COAST))

    def move(
        base: Base, call: str, mm: float, deg: float, then: Any, wait: bool, absolute: bool = False
    ) -> Any:
        begin(base, call, mm, deg, then, wait, absolute)
        return finish(base, until_done(base)) if wait else None

    def halt(base: Base, then: Stop) -> None:
        if then is Stop.HOLD:
            base.move(0, 0, then)
        else:
            base.stop(then)
        if brick.journal:
            brick.journal.stop(base)

    def end(drive_base: Any, then: Stop) -> None:
        base = command(drive_base)
        tasks.cancel(base)
        halt(base, then)

    @strict
    class DriveBase:
        distance_control: Any = None
        heading_control: Any = None

        def __init__(self, left_motor: Any, right_motor: Any, wheel_diameter: float, axle_track: float):
            left, right = (servo_of[of_kind(each, motor)] for each in (left_motor, right_motor))
            wheel_mm, tread_mm = (whole(1000 * size) / 1000 for size in (wheel_diameter, axle_track))
            base_of[self] = base = Base(brick.attitude, left, right, wheel_mm, tread_mm)
            brick.bases.append(base)
            wheels = Wheels(left.socket.name, right.socket.name, wheel_mm, tread_mm)
            brick.declared.wheels = brick.declared.wheels or wheels
            self.distance_control, self.heading_control = map(control_object, (base.distance, base.heading))

        # With an end.

        def straight(self, distance: float, then: Stop = Stop.HOLD, wait: bool = True) -> Any:
            base, mm = command(self), whole(distance)
            return move(base, spelt("straight", mm), mm, 0, then, wait)

        def turn(
            self, angle: float, then: Stop = Stop.HOLD, wait: bool = True, absolute: bool = False
        ) -> Any:
            base, deg = command(self), whole(angle)
            return move(
                base,
                spelt("turn", deg, *(["absolute=True"] if absolute else [])),
                0,
                deg,
                then,
                wait,
                absolute,
            )

        def curve(self, radius: float, angle: float, then: Stop = Stop.HOLD, wait: bool = True) -> Any:
            """A negative radius goes backward, and a negative angle to the left."""
            base, mm, deg = command(self), whole(radius), whole(angle)
            return move(
                base,
                spelt("curve", mm, deg),
                abs(deg) * mm / _DEG_PER_RAD,
                -deg if mm < 0 else deg,
                then,
                wait,
            )

        def arc(
            self,
            radius: float,
            angle: Any = None,
            distance: Any = None,
            then: Stop = Stop.HOLD,
            wait: bool = True,
        ) -> Any:
            """A negative radius goes to the left, and a negative angle or distance backward."""
            base, radius_mm = command(self), whole(radius)
            if (angle is None) == (distance is None):
                raise ValueError("Please specify distance or angle but not both.")
            require(abs(radius_mm) >= _TIGHTEST_ARC_MM)
            if distance is None:
                deg = whole(angle)
                mm = deg * abs(radius_mm) / _DEG_PER_RAD
                return move(
                    base, spelt("arc", radius_mm, deg), mm, deg if radius_mm > 0 else -deg, then, wait
                )
            mm = whole(distance)
            return move(
                base,
                spelt("arc", radius_mm, f"distance={mm}"),
                mm,
                mm * _DEG_PER_RAD / radius_mm,
                then,
                wait,
            )

        def move_by(self, dx: float, dy: float, then: Stop = Stop.HOLD) -> Any:
            """Along the axes of heading 0: x ahead, and y to the left."""
            base, x_mm, y_mm = command(self), whole(dx), whole(dy)
            require(max(abs(x_mm), abs(y_mm)) <= _FURTHEST_MM)
            call = spelt("move_by", x_mm, y_mm)
            begin(base, call, 0, -math.degrees(math.atan2(y_mm, x_mm)), Stop.HOLD, wait=True, absolute=True)

            def steps() -> Steps:
                yield from until_done(base)
                begin(base, call, math.hypot(x_mm, y_mm), 0, then, wait=True, absolute=False)
                yield from until_done(base)

            return finish(base, steps())

        # With no end.

        def drive(self, speed: float, turn_rate: float) -> None:
            base, speeds = command(self, "drive"), (whole(speed), whole(turn_rate))
            tasks.cancel(base)
            base.drive(*speeds)
            if brick.journal:
                brick.journal.begin_endless(base, "drive", *speeds)

        def stop(self) -> None:
            end(self, Stop.COAST)

        def brake(self) -> None:
            end(self, Stop.BRAKE)

        def hold(self) -> None:
            end(self, Stop.HOLD)

        # Measuring.

        def distance(self) -> int:
            base = command(self, "distance")
            return base.distance.tuning.to_user(base.now()[0].deg)

        def angle(self) -> float:
            base = command(self, "angle")
            return round(1000 * base.now()[1].deg / base.heading.tuning.scale, 4) + 0.0

        def state(self) -> tuple[int, int, int, int]:
            base = command(self, "state")
            (ahead, turn), in_mm, in_deg = (
                base.now(),
                base.distance.tuning.to_user,
                base.heading.tuning.to_user,
            )
            return in_mm(ahead.deg), in_mm(ahead.deg_s), in_deg(turn.deg), in_deg(turn.deg_s)

        def done(self) -> bool:
            return command(self, "done").is_done()

        def stalled(self) -> bool:
            return command(self, "stalled").is_stalled()

        # Settings.

        def reset(self, distance: float = 0, angle: float = 0) -> None:
            base = command(self)
            base.reset(whole(distance), whole(angle))
            halt(base, Stop.COAST)

        def settings(
            self,
            straight_speed: Any = None,
            straight_acceleration: Any = None,
            turn_rate: Any = None,
            turn_acceleration: Any = None,
        ) -> Any:
            ahead, turn = base_of[self].distance.tuning, base_of[self].heading.tuning
            if straight_speed is straight_acceleration is turn_rate is turn_acceleration is None:
                speeds = ahead.to_user(ahead.usual_deg_s), turn.to_user(turn.usual_deg_s)
                return speeds[0], told_ramps(ahead), speeds[1], told_ramps(turn)
            checked = [
                (tuning, checked_speed(tuning, speed, tuning.usual_deg_s), checked_ramps(tuning, ramps))
                for tuning, speed, ramps in (
                    (ahead, straight_speed, straight_acceleration),
                    (turn, turn_rate, turn_acceleration),
                )
            ]
            for tuning, deg_s, ramps in checked:
                tuning.usual_deg_s, tuning.ramps = min(deg_s, tuning.most_deg_s), ramps
            return None

        if has_gyro:

            def use_gyro(self, use_gyro: bool) -> None:
                base = command(self)
                if base.uses_gyro != bool(use_gyro):
                    halt(base, Stop.COAST)
                    base.uses_gyro = bool(use_gyro)

    return DriveBase
