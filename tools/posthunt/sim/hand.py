"""The person beside a team's program: presses its buttons, and carries the robot from launch to launch."""

from collections import deque
from collections.abc import Iterator, Sequence

from posthunt.inputs.arena import Arena
from posthunt.runlog.match import Launch
from posthunt.runlog.origins import Pose
from posthunt.sim.probe import Wait
from posthunt.sim.world.world import World

REACTION_MS = 1000
_GLANCE_MS = 50
_POLL_GAP_MS = 1100  # a program that reads its buttons less often than this is not waiting for one
_BETWEEN_PRESSES_MS = 400
_CARRY_MS = (500, 2000)  # half the handling, within these
_STILL_TICKS = 3  # a motor that holds its angle may tremble this much
_DRIVEN_MM = 5

Script = Iterator[None]  # which yields until the next glance


class Hand:
    """Before a `Rover` program's own waits comes the press that starts it, which is not made here."""

    def __init__(self, world: World, arena: Arena, presses: deque[str] | None):
        """With no launches in the arena, `presses` answer the waits. With None, centre answers them all."""
        self.left_ms: int | None = None  # when the wait began that ended the run
        self._world = world
        self._arena = arena
        self._wait: Wait = "menu"
        self._asked_ms: int | None = None
        self._polled_ms: int | None = None
        self._moved_ms = 0
        self._ticks = [motor.ticks() for motor in world.motors.values()]
        self._finger: str | None = None  # on its way to this button
        self._pressed_ms = 0
        self._ended_ms: list[int] = []  # of each launch
        self._launched_ms: list[int] = []  # of each but the first
        self._script = self._play_match() if arena.launch else self._answer_waits(presses)
        world.every(_GLANCE_MS, _GLANCE_MS, self._glance)

    def note_wait(self, wait: Wait) -> None:
        """A `Rover` says when it waits."""
        world = self._world
        if world.judge.started_ms is None:
            return
        if wait == "log":  # it has ended, and the simulator has its log already
            world.at(world.now_ms + _GLANCE_MS, world.press)
        else:
            self._wait, self._asked_ms = wait, world.now_ms

    def note_read(self, is_asking: bool) -> None:
        """Of the buttons. A plain Pybricks program asks for one by reading them again and again."""
        world = self._world
        if is_asking:
            world.judge.started_ms = world.judge.started_ms or 0
            if not self._is_asking():
                self._asked_ms = world.now_ms
            self._polled_ms = world.now_ms
        if self._finger:  # only now, so that even a slow loop sees it
            world.press(self._finger)
            self._finger, self._asked_ms, self._pressed_ms = None, None, world.now_ms

    def launches(self, ended_ms: int) -> list[Launch]:
        """Those that were made."""
        judge, starts = self._world.judge, self._world.truth.starts
        spans_ms = zip([judge.started_ms or 0, *self._launched_ms], [*self._ended_ms, ended_ms], strict=False)
        launches: list[Launch] = []
        for span_ms, mark, stood in zip(spans_ms, self._arena.marks(), starts, strict=False):
            name = getattr(mark, "name", None) or f"launch {len(launches) + 1}"
            time_s, end_s = (max(judge.since_start_ms(ms), 0) / 1000 for ms in span_ms)
            launches.append(Launch(name, time_s, end_s, Pose(*mark.pose()), Pose(*stood)))
        return launches

    def _glance(self) -> None:
        ticks = [motor.ticks() for motor in self._world.motors.values()]
        if any(abs(now - then) > _STILL_TICKS for now, then in zip(ticks, self._ticks, strict=True)):
            self._ticks, self._moved_ms = ticks, self._world.now_ms
        next(self._script, None)

    def _answer_waits(self, presses: deque[str] | None) -> Script:
        has_pressed = False
        while True:
            yield from self._until_asked()
            button = "centre"
            if self._wait != "start" and presses is not None:
                if not presses and has_pressed and self._wait == "menu":
                    self.left_ms = self._waiting_since_ms()
                    return
                button, has_pressed = presses.popleft() if presses else button, True
            starts_the_clock = self._polled_ms is not None and self._world.chassis.travel_mm < _DRIVEN_MM
            yield from self._press([button])
            if starts_the_clock:
                self._world.judge.started_ms = self._pressed_ms

    def _play_match(self) -> Script:
        world, (first, *rest) = self._world, self._arena.launch
        yield from self._until_asked()
        if world.chassis.travel_mm < _DRIVEN_MM:  # or else it has made its first launch by itself
            yield from self._press(first.buttons)
            world.judge.started_ms = self._pressed_ms
            yield from self._until_asked()
        for launch, pose in zip(rest, world.truth.starts[1:], strict=True):
            self._ended_ms.append(world.now_ms)
            handling_ms = round(1000 * launch.handling_s)
            due_ms = world.now_ms + handling_ms - sum(map(self._press_ms, launch.buttons[:-1]))
            world.chassis.carry(*pose, min(max(handling_ms // 2, _CARRY_MS[0]), _CARRY_MS[1]))
            while world.chassis.in_hand_ms or world.now_ms < due_ms:
                yield
            self._launched_ms.append(world.now_ms)  # so far, in case the run ends among the presses
            yield from self._press(launch.buttons)
            self._launched_ms[-1] = self._pressed_ms
            yield from self._until_asked()
        self.left_ms = self._waiting_since_ms()

    def _press(self, buttons: Sequence[str]) -> Script:
        """Once the robot has driven off, the rest are not wanted."""
        world = self._world
        free_ms, travel_mm = world.now_ms, world.chassis.travel_mm
        for button in buttons:
            while world.now_ms < free_ms or not self._is_asking():
                if world.chassis.travel_mm > travel_mm + _DRIVEN_MM:
                    return
                yield
            self._finger = button
            while self._finger:
                yield
            free_ms = self._pressed_ms + self._press_ms(button)

    def _press_ms(self, button: str) -> int:
        return self._world.hold_ms(button) + _BETWEEN_PRESSES_MS

    def _until_asked(self) -> Script:
        while not (
            self._is_asking()
            and (self._polled_ms or self._world.now_ms) - self._waiting_since_ms() >= REACTION_MS
        ):
            yield

    def _is_asking(self) -> bool:
        polled_ms = self._polled_ms
        return self._asked_ms is not None and (
            polled_ms is None or self._world.now_ms - polled_ms <= _POLL_GAP_MS
        )

    def _waiting_since_ms(self) -> int:
        """Only a `Rover` that nobody is to pick up may wait while a motor turns."""
        must_rest = self._arena.launch or self._polled_ms is not None
        return max(self._asked_ms or 0, self._moved_ms if must_rest else 0)
