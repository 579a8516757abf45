"""Everything that is true in one run, and the clock that moves it on. Only the stand-ins may hold one."""

import heapq
import itertools
import random
from collections.abc import Callable
from functools import partial

from posthunt.arena import Arena
from posthunt.settings import RobotSpec
from posthunt.sim.chassis import Chassis
from posthunt.sim.judge import Judge
from posthunt.sim.levels import Level
from posthunt.sim.processor import Processor
from posthunt.sim.senses import SONAR_REFRESH_MS, Floor, Light, Sonar

_LONGEST_STEP_MS = 4
_MOST_LATE_MS = 12
PRESS_MS = 80


class World:
    def __init__(self, robot: RobotSpec, arena: Arena, level: Level, seed: int):
        def rng(name: str) -> random.Random:
            return random.Random(f"{name} {seed}")

        self.robot = robot
        self.now_ms = 0
        self.chassis = Chassis(robot, arena.post, level, seed)
        self.judge = Judge(arena, robot.contest)
        self.floor = Floor(robot, level, rng("floor"))
        self.light = Light(robot, arena, level, self.judge.taken, rng("light"))
        mounts = {
            "front_sonar": (robot.sensors.front_sonar_ahead_mm, 0, 0),
            "left_sonar": (0, -robot.sensors.left_sonar_left_mm, -90),
        }
        self.sonars = {part: Sonar(mount, robot, arena, level, rng(part)) for part, mount in mounts.items()}

        # How the robot is really built. Tests change these to swap, reverse and unplug things.
        self.wiring = {port: part for part, port in robot.ports if port}
        self.mirrored = {"left_motor": robot.drive.left_reversed, "right_motor": robot.drive.right_reversed}
        self.wheels = {"left_motor": self.chassis.left, "right_motor": self.chassis.right}
        self.button: str | None = None
        self.on_button_read: Callable[[], None] | None = None
        self.display = ""
        self.displays: list[tuple[int, str]] = []

        self.processor = Processor(self, level)
        self._late_chance = level.late_calls_pct / 100
        self._late_rng = rng("late")
        self._events: list[tuple[int, int, Callable[[], None]]] = []
        self._event_ids = itertools.count()
        for part, sonar in self.sonars.items():
            if part in self.wiring.values():
                self.every(sonar.first_ms, SONAR_REFRESH_MS, partial(sonar.refresh, self.chassis))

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
        events = self._events
        while self.now_ms < until_ms:
            next_ms = min(until_ms, self.now_ms + _LONGEST_STEP_MS, events[0][0] if events else until_ms)
            if next_ms > self.now_ms:
                self.chassis.step(next_ms - self.now_ms)
                self.now_ms = next_ms
                self.judge.watch(self.chassis, next_ms)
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
        self.at(self.now_ms + PRESS_MS, lambda: setattr(self, "button", None))

    def read_button(self) -> str | None:
        if self.on_button_read:
            self.on_button_read()
        return self.button

    def unplug(self, port: str, duration_ms: int | None = None) -> None:
        """Pulls a cable now, and puts it back after `duration_ms`, if given."""
        part = self.wiring.pop(port)
        if part in self.wheels:
            self.wheels[part].set_duty(0)
        if duration_ms is not None:
            self.at(self.now_ms + duration_ms, lambda: self.wiring.update({port: part}))

    def sign(self, motor: str) -> int:
        """+1 if the motor's own positive direction drives its wheel forward."""
        return -1 if self.mirrored[motor] else 1

    def bumper_pressed(self) -> bool:
        return any(touch.on_nose for touch in self.chassis.contact.touches)

    def show(self, text: str) -> None:
        self.display = text
        self.displays.append((self.now_ms, text))
