"""Everything that is true in one run, and the clock that moves it on. Only the stand-ins may hold one."""

import heapq
import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.processor import Processor
from posthunt.sim.judge import Judge
from posthunt.sim.world.chassis import Chassis
from posthunt.sim.world.floor import FloorSensor, Surface
from posthunt.sim.world.gyro import Gyro
from posthunt.sim.world.light import Light
from posthunt.sim.world.motors import Attachment, HobbyServo, Motor
from posthunt.sim.world.sonar import Sonar
from posthunt.sim.world.truth import Dice, draw_truth

_MOST_LATE_MS = 12
_REST_MS = 1000  # that a hub's own firmware needs to learn its gyro's bias
_REST_POLL_MS = 20
PRESS_MS = 80


class World:
    def __init__(self, robot: RobotSpec, arena: Arena, level: Level, seed: int):
        rng, sensors = Dice(level, seed).stream, robot.sensors
        self.robot = robot
        self.now_ms = 0
        self.random = rng("urandom")  # for the firmware's own use
        self.truth = truth = draw_truth(robot, arena, level, seed)
        self.chassis = Chassis(robot, truth, level, rng("slip"))
        self.judge = Judge(arena, robot.contest, self.chassis, truth.things, self._attachment_deg)
        self.gyro = Gyro(
            truth.gyro, self.chassis, lambda: self.now_ms, level.gyro_noise_deg_s, rng("gyro noise")
        )
        self.light = Light(robot, truth, level, self.judge.taken, rng("light noise"))

        surface = Surface(arena, truth, robot.contest.line_width_mm, level.floor_spot_mm)
        spots = {
            "floor": (sensors.floor_ahead_mm, sensors.floor_right_mm, 0),
            "second_floor": (sensors.floor_ahead_mm, sensors.second_floor_right_mm, 0),
        }
        self.floors = {
            part: FloorSensor(spot, surface, truth, level, rng(part)) for part, spot in spots.items()
        }
        self.floor = self.floors["floor"]
        mounts = {
            "front_sonar": (sensors.front_sonar_ahead_mm, 0, 0),
            "left_sonar": (0, -sensors.left_sonar_left_mm, -90),
        }
        self.sonars = {
            part: Sonar(mount, truth.sonars[part], truth.things, sensors, level, rng(f"{part} noise"))
            for part, mount in mounts.items()
        }
        self.wheels = {"left_motor": self.chassis.left, "right_motor": self.chassis.right}
        self.attachments = {
            name: (HobbyServo if robot.kinds()[name] == "servo" else Attachment)(
                arena.arm_named(name, entry.port), truth.drive, entry.ratio
            )
            for name, entry in robot.motors.items()
        }
        self.motors: dict[str, Motor] = {**self.wheels, **self.attachments}

        # How the robot is really built. Tests change these to swap, reverse and unplug things.
        self.wiring = {port: part for part, port in robot.ports if port}
        self.wiring |= {entry.port: name for name, entry in robot.motors.items()}
        self.mirrored = {"left_motor": robot.drive.left_reversed, "right_motor": robot.drive.right_reversed}
        self.mirrored |= {name: entry.reversed for name, entry in robot.motors.items()}
        self.button: str | None = None
        self.on_button_read: Callable[[], None] | None = None
        self.display = ""
        self.displays: list[tuple[int, str]] = []

        self.processor = Processor(self, level)
        self.pybricks: Any = None  # on a hub that runs it, the stand-ins' `Brick`
        self.longest_step_ms = 4
        self._late_chance = level.late_calls_pct / 100
        self._late_rng = rng("late")
        self._events: list[tuple[int, int, Callable[[], None]]] = []
        self._event_ids = itertools.count()
        fitted = [sonar for part, sonar in self.sonars.items() if part in self.wiring.values()]
        for sonar in fitted:
            sonar.overhears = [other for other in fitted if other is not sonar]
            self.every(sonar.first_ms, sonar.refresh_ms, partial(sonar.refresh, self.chassis))

    def at(self, when_ms: int, action: Callable[[], None]) -> None:
        heapq.heappush(self._events, (when_ms, next(self._event_ids), action))

    def every(self, first_ms: int, period_ms: int, action: Callable[[], None]) -> None:
        def repeat() -> None:
            self.at(self.now_ms + period_ms, repeat)
            action()

        self.at(first_ms, repeat)

    def advance(self, duration_ms: int) -> None:
        """Time passes with the firmware's main code idle. Its timer runs meanwhile."""
        self.processor.wait(duration_ms)

    def move_on(self, duration_ms: int) -> None:
        until_ms = self.now_ms + duration_ms
        events, chassis = self._events, self.chassis
        while (now_ms := self.now_ms) < until_ms:
            next_ms = events[0][0] if events and events[0][0] < until_ms else until_ms
            if next_ms > now_ms:
                moves = not chassis.stands()
                turning = self.attachments and [arm for arm in self.attachments.values() if not arm.stands()]
                if (moves or turning) and next_ms > now_ms + self.longest_step_ms:
                    next_ms = now_ms + self.longest_step_ms
                self.now_ms = next_ms
                if moves:
                    chassis.step(next_ms - now_ms)
                for motor in turning or ():
                    motor.step(next_ms - now_ms)
                if moves or turning:
                    self.judge.watch(next_ms)
            while events and events[0][0] <= self.now_ms:
                heapq.heappop(events)[2]()

    def lateness_ms(self) -> int:
        """How late this wait or timer call comes."""
        return self._late_rng.randint(1, _MOST_LATE_MS) if self._late_rng.random() < self._late_chance else 0

    def press(self, button: str = "centre") -> None:
        """A finger presses a button now, and lets go soon after."""
        self.button = button
        if button == "centre" and self.judge.started_ms is None:
            self.judge.started_ms = self.now_ms
        self.at(self.now_ms + self.hold_ms(button), lambda: setattr(self, "button", None))

    def hold_ms(self, button: str) -> int:
        """On a hub with one button, the others are a long press of it."""
        return max(PRESS_MS, 0 if button == "centre" else self.robot.profile.hold_ms)

    def read_button(self) -> str | None:
        if self.on_button_read:
            self.on_button_read()
        return self.button

    def unplug(self, port: str, duration_ms: int | None = None) -> None:
        """Pulls a cable now, and puts it back after `duration_ms`, if given."""
        part = self.wiring.pop(port)
        if part in self.motors:
            self.motors[part].coast()
        if duration_ms is not None:
            self.at(self.now_ms + duration_ms, lambda: self.wiring.update({port: part}))

    def knock(self, turn_deg: float, duration_ms: int = 120) -> None:
        """Twists the robot clockwise from now on. The wheels skid, so only a gyro can tell."""

        def twist(rad_s: float) -> None:
            self.chassis.twist_rad_s += rad_s

        rad_s = math.radians(turn_deg) * 1000 / duration_ms
        twist(rad_s)
        self.at(self.now_ms + duration_ms, partial(twist, -rad_s))

    def learn_gyro_bias_at_rest(self, only_coasting: bool = False) -> None:
        """As a hub's own firmware does: after the robot's first whole second at rest from now."""
        since_ms, travel_mm = self.now_ms, self.chassis.travel_mm

        def look() -> None:
            nonlocal since_ms, travel_mm
            driven = only_coasting and not all(motor.coasting for motor in self.motors.values())
            if driven or self.chassis.travel_mm != travel_mm:
                since_ms, travel_mm = self.now_ms, self.chassis.travel_mm
            if self.now_ms - since_ms >= _REST_MS:
                self.gyro.learn_bias()
            else:
                self.at(self.now_ms + _REST_POLL_MS, look)

        look()

    def settle_sensors(self) -> None:
        """As on a hub that has stood switched on for a while."""
        self.gyro.learn_bias()
        for sonar in 2 * list(self.sonars.values()):  # a reading is one refresh late
            sonar.refresh(self.chassis)

    def sign(self, motor: str) -> int:
        """+1 if the motor's own positive direction drives its wheel forward."""
        return -1 if self.mirrored.get(motor) else 1

    def _attachment_deg(self, name_or_port: str) -> float:
        """An empty port never turns."""
        name = name_or_port if name_or_port in self.attachments else self.wiring.get(name_or_port.upper(), "")
        return self.attachments[name].angle_deg if name in self.attachments else 0

    def bumper_pressed(self) -> bool:
        """For the touch or force sensor, whose bar lies across the whole front."""
        return any(touch.on_nose for touch in self.chassis.contact.touches)

    def show(self, text: str) -> None:
        self.display = text
        self.displays.append((self.now_ms, text))
