"""One simulated run: boots the firmware over the stand-ins, presses the button, and watches until it ends."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from posthunt.arena import Arena, random_arena
from posthunt.settings import RobotSpec
from posthunt.sim.judge import STILL_FOR_MS
from posthunt.sim.levels import Level
from posthunt.sim.loader import Firmware
from posthunt.sim.probe import ModeChange, Pose, Probe
from posthunt.sim.processor import Stop
from posthunt.sim.standins.hubs import builtins_for, standins_for
from posthunt.sim.standins.lego_files import Disk
from posthunt.sim.standins.pybricks import Console
from posthunt.sim.world import World

SAMPLE_MS = 100
TICK_MS = 4
_READY_READS = 10  # of the buttons, after which the firmware is taken to be waiting for one


class Sample(NamedTuple):
    time_ms: int  # from the start button
    true: Pose
    believed: Pose | None


@dataclass
class Result:
    broken_rule: str | None
    taken: list[int]
    taken_ms: list[int]
    fouls: list[tuple[int, int]]
    left_arena_ms: int | None
    fault: str  # what the firmware showed, or what it died of
    at_rest: bool
    simulated_ms: int
    counts_per_tick: int  # the firmware's work for each 4 ms, from the start button to `finished`
    changes: list[ModeChange] = field(repr=False)
    samples: list[Sample] = field(repr=False)

    @property
    def clean(self) -> bool:
        return self.broken_rule is None

    @property
    def time_s(self) -> float | None:
        """The time of the last press."""
        return self.taken_ms[-1] / 1000 if self.taken_ms else None

    @property
    def modes(self) -> list[str]:
        return [change.mode for change in self.changes]

    @property
    def cause(self) -> str | None:
        """Why the run is not clean, in words that runs with the same trouble share."""
        if self.broken_rule == "foul":
            return f"foul in {self.mode_at(self.fouls[0][0])}"
        if self.left_arena_ms is not None:
            return f"left the arena in {self.mode_at(self.left_arena_ms)}"
        if self.broken_rule == "posts left" and (self.fault or self.changes):
            return f"posts left: {self.fault or self.changes[-1].reason.replace('_', ' ')}"
        return self.broken_rule

    def mode_at(self, time_ms: int) -> str:
        return next(
            (change.mode for change in reversed(self.changes) if change.time_ms <= time_ms), "the program"
        )


class Simulation:
    def __init__(self, robot: RobotSpec, level: Level, seed: int, arena: Arena | None = None):
        self.arena = arena or random_arena(seed, robot.contest, level)
        self.spec = robot.changed("contest", order=self.arena.due_order()) if self.arena.post else robot
        self.world = World(self.spec, self.arena, level, seed)
        self.disk, self.console = Disk(), Console()  # a SPIKE hub's files, and an EV3's stdin and stdout
        hub = (self.world, self.disk, self.console)
        self.firmware = Firmware(self.spec, standins_for(*hub), builtins_for(*hub), self.world.processor)
        self.probe = Probe(self.firmware, self.world)
        # What the person at the robot does once it is ready, and when the simulation is over.
        self.operator: Callable[[], None] = self.world.press
        self.is_over: Callable[[], bool] = self.run_has_ended
        self.counts_by_function: Counter[str] = Counter()  # once it has run, if the firmware was asked to
        self._samples: list[Sample] = []
        self._work: list[tuple[int, float]] = []  # the time and the counts so far, at each sample of the run
        self._button_reads = 0

    @property
    def robot(self) -> Any:
        """The firmware's own object, once it has made it."""
        return self.probe.robot

    @property
    def runner(self) -> Any:
        return self.probe.runner

    def run(self, program: Path | None = None) -> Result:
        """Plays main.py, or a user's program."""
        world = self.world
        world.on_button_read = self._count_button_read
        world.every(SAMPLE_MS, SAMPLE_MS, self._sample)
        self.probe.on_wait_for_button = self._press_again
        crash = ""
        try:
            try:
                self.firmware.run(program)
            finally:
                world.processor.switch_off()
        except (Stop, SystemExit, KeyboardInterrupt) as stop:
            if isinstance(stop, Stop):
                return self._result(self.probe.error_on_display, stop.args[0])
            if isinstance(stop, KeyboardInterrupt) and not stop.args:
                raise  # the user's own Ctrl-C, not one that a test sent to the hub
        except Exception as error:
            crash = self.probe.describe(error)
        self.is_over = lambda: False
        if self.spec.profile.stops_motors_at_exit:
            for wheel in world.wheels.values():
                wheel.set_duty(0)
        try:
            world.advance(2 * STILL_FOR_MS)
        except Stop as stop:
            world.processor.switch_off()
            return self._result(crash, stop.args[0])
        return self._result(crash, world.judge.broken_rule(world.now_ms))

    def is_under_way(self) -> bool:
        return self.world.judge.started_ms is not None and self.probe.finished_ms() is None

    def run_has_ended(self) -> bool:
        world, finished_ms = self.world, self.probe.finished_ms()
        if finished_ms is None:
            return False
        return world.judge.at_rest(world.now_ms) and world.now_ms - finished_ms >= STILL_FOR_MS

    def _press_again(self) -> None:
        """A user's program may wait for the button again after the start."""
        world = self.world
        if world.judge.started_ms is not None:
            world.at(world.now_ms + STILL_FOR_MS, world.press)

    def _count_button_read(self) -> None:
        self._button_reads += 1
        if self._button_reads == _READY_READS:
            self.world.on_button_read = None
            self.world.at(self.world.now_ms + 1, self.operator)

    def _sample(self) -> None:
        world = self.world
        self._samples.append(Sample(world.now_ms, world.chassis.pose(), self.probe.pose()))
        if self.is_under_way():
            self._note_work()
        if self.is_over() or world.now_ms >= world.judge.deadline_ms():
            world.processor.halt(Stop(world.judge.broken_rule(world.now_ms)))

    def _note_work(self) -> None:
        processor = self.world.processor
        if self.firmware.counts_by_function:
            if self._work:
                self.counts_by_function += processor.meter.by_function
            processor.meter.by_function.clear()
        self._work.append((self.world.now_ms, processor.counts))

    def _counts_per_tick(self) -> int:
        if len(self._work) < 2:
            return 0
        (first_ms, first_counts), (last_ms, last_counts) = self._work[0], self._work[-1]
        return round(TICK_MS * (last_counts - first_counts) / (last_ms - first_ms))

    def _result(self, crash: str, broken_rule: str | None) -> Result:
        judge = self.world.judge
        since = judge.since_start_ms
        return Result(
            broken_rule=broken_rule,
            taken=judge.taken,
            taken_ms=judge.taken_ms,
            fouls=judge.fouls,
            left_arena_ms=judge.left_arena_ms,
            fault=crash or self.probe.fault(),
            at_rest=judge.at_rest(self.world.now_ms),
            simulated_ms=self.world.now_ms,
            counts_per_tick=self._counts_per_tick(),
            changes=[c._replace(time_ms=max(0, since(c.time_ms))) for c in self.probe.changes],
            samples=[s._replace(time_ms=since(s.time_ms)) for s in self._samples if since(s.time_ms) >= 0],
        )
