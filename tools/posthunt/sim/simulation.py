"""One simulated run: boots the firmware over the stand-ins, presses the button, and watches until it ends."""

import math
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from posthunt.build.config import TICK_MS
from posthunt.build.tree import hub_tree
from posthunt.inputs.arena import Arena, random_arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hand import REACTION_MS, Hand
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.processor import Stop
from posthunt.sim.hub.pybricks.clock import StopButton
from posthunt.sim.hub.standins import builtins_for, standins_for
from posthunt.sim.judge import STILL_FOR_MS
from posthunt.sim.probe import Probe
from posthunt.sim.result import LATE, MISSED_THE_GOAL, UNSAFE, Ending, Result, Sample, ruling
from posthunt.sim.world.world import World

SAMPLE_MS = 100
_STAND_MS = 2000  # as docs/gyro.md asks, so that a program's time has none of the gyro's wait in it
_READY_READS = 10  # of the buttons, after which the firmware is taken to be waiting for one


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
        self.presses_left: deque[str] | None = None  # see `attend`
        self.counts_by_function: Counter[str] = Counter()  # once it has run, if the firmware was asked to
        self._samples: list[Sample] = []
        self._work: list[tuple[int, float]] = []  # the time and the counts so far, at each sample of the run
        self._button_reads = 0
        self._hand: Hand | None = None  # beside a team's program

    @property
    def robot(self) -> Any:
        """The firmware's own object, once it has made it."""
        return self.probe.robot

    @property
    def runner(self) -> Any:
        return self.probe.runner

    def attend(self, presses: Iterable[str] = ()) -> None:
        """Someone stays by a team's program: makes these presses after the start, and dismisses an error.

        With none left, a wait gets the centre button and a menu ends the run. With none at all, a menu gets
        the centre button once.
        """
        self.presses_left = deque(presses)
        self.world.every(REACTION_MS, REACTION_MS, self._dismiss_error)

    def run(self, program: Path | None = None) -> Result:
        """Plays main.py, or a user's program."""
        world = self.world
        if not self.firmware.tree:
            self.firmware.install(hub_tree(self.spec, program))
        world.on_button_read = self._note_button_read
        world.every(SAMPLE_MS, SAMPLE_MS, self._sample)
        if program:
            self._hand = Hand(world, self.arena, self.presses_left)
            self.probe.on_wait = self._hand.note_wait
            self.probe.keep_journal()
        ending = Ending("finished")
        try:
            try:
                self.firmware.run()
            finally:
                world.processor.switch_off()
                if world.pybricks:
                    world.pybricks.end_program(sys.exception())
        except Stop as stop:
            ending, ended_ms = self._stopped(stop, program), self._left_ms() or self.probe.ended_ms()
            return self._result(program, ending, world.now_ms if ending.how == "cut off" else ended_ms)
        except SystemExit as leaving:
            ending = self._exited(leaving)
        except KeyboardInterrupt as interrupt:
            if not interrupt.args:
                raise  # the user's own Ctrl-C, not one that a test sent to the hub
            ending = Ending("exit")
        except Exception as error:
            ending = Ending("error", self.probe.describe(error))
        ended_ms = self.probe.ended_ms()
        self._come_to_rest()
        return self._result(program, ending, ended_ms)

    def is_under_way(self) -> bool:
        return self.world.judge.started_ms is not None and not self.probe.has_ended()

    def run_has_ended(self) -> bool:
        world, finished_ms = self.world, self.probe.finished_ms()
        if finished_ms is None:
            return self._left_ms() is not None
        return world.judge.at_rest(world.now_ms) and world.now_ms - finished_ms >= STILL_FOR_MS

    # The person at the robot.

    def _note_button_read(self) -> None:
        if self._hand:
            self._hand.note_read(is_asking=self.probe.is_plain)
        if not self.probe.is_plain:
            self._button_reads += 1
            if self._button_reads == _READY_READS:
                lets_it_stand = self._hand and self.presses_left is not None and self.spec.ports.gyro
                self.world.at(self.world.now_ms + (_STAND_MS if lets_it_stand else 1), self.operator)
                self.world.on_button_read = self._note_button_read if self._hand else None

    def _left_ms(self) -> int | None:
        """When the program began a wait for a button that nobody is going to press."""
        return self._hand.left_ms if self._hand else None

    def _dismiss_error(self) -> None:
        if self.probe.error_on_display:
            self.world.press()

    # Watching.

    def _sample(self) -> None:
        world, probe = self.world, self.probe
        self._samples.append(Sample(world.now_ms, world.chassis.pose(), probe.pose(), probe.declarations))
        if self.is_under_way():
            self._note_work()
        if self.is_over() or world.now_ms >= world.judge.deadline_ms():
            world.processor.halt(Stop())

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

    # The end.

    def _stopped(self, stop: Stop, program: Path | None) -> Ending:
        if self.probe.error_on_display:
            return Ending("error", self.probe.error_on_display)
        if not program and isinstance(stop.__context__, Exception) and not self.is_over():
            return Ending("error", self.probe.describe(stop.__context__))  # main.py was still showing it
        if self.is_over() or self.probe.finished_ms() is not None:
            return Ending("finished")
        place = self.probe.place_of(stop)
        trouble = f"cut off at {place}" if place else "cut off"
        return Ending("cut off", f"{LATE}: {trouble}" if self.arena.time_limit_s else trouble)

    def _exited(self, leaving: SystemExit) -> Ending:
        if isinstance(leaving, StopButton):
            return Ending("exit", f"ended by its stop button at {self.probe.place_of(leaving)}")
        if not leaving.code:
            return Ending("exit")
        return Ending("exit", f"gave up at {self.probe.place_of(leaving)}, with exit({leaving.code!r})")

    def _come_to_rest(self) -> None:
        world = self.world
        self.is_over = lambda: False
        if self.spec.profile.stops_motors_at_exit:
            for motor in world.motors.values():
                motor.set_duty(0)
        with suppress(Stop):
            world.advance(2 * STILL_FOR_MS)
        world.processor.switch_off()

    def _is_at_rest(self) -> bool:
        """A program that has been left waiting may be holding its wheels still, under power."""
        return self._left_ms() is not None or self.world.judge.at_rest(self.world.now_ms)

    def _judges_rule(self, plays_contest: bool, late_ms: int) -> str | None:
        """A program that leaves the posts alone must end safely and in time, with tasks and goal met."""
        judge, goal = self.world.judge, self.arena.goal
        rule = judge.broken_rule(self.world.now_ms)
        if rule in UNSAFE or (plays_contest and rule not in (None, MISSED_THE_GOAL)):
            return rule
        if not self._is_at_rest():
            return "did not stop"
        if late_ms > 0 and self._hand and not plays_contest:
            return f"{LATE} by {math.ceil(late_ms / 100) / 10} s"
        if missed := [task.name for task in judge.tasks() if not task.met]:
            return f"missed {', '.join(missed)}"
        if goal and judge.missed_goal():
            off_mm, off_deg = goal.miss(*self.world.chassis.pose())
            turned = "" if goal.heading_deg is None else f" and {off_deg:.1f}°"
            return f"{MISSED_THE_GOAL} by {off_mm:.0f} mm{turned}"
        return None

    def _result(self, program: Path | None, ending: Ending, ended_ms: int) -> Result:
        judge, probe = self.world.judge, self.probe
        since = judge.since_start_ms
        plays_contest = bool(self.arena.post) and (not program or bool(probe.changes or judge.taken))
        if probe.fault() and not ending.trouble and not plays_contest:
            ending = Ending("error", probe.fault())
        rule = self._judges_rule(plays_contest, since(ended_ms) - judge.limit_ms)
        return Result(
            broken_rule=ruling(rule, plays_contest, ending),
            plays_contest=plays_contest,
            ended=ending.how,
            duration_s=max(0, since(ended_ms)) / 1000,
            end=self.world.chassis.pose(),
            taken=judge.taken,
            taken_ms=judge.taken_ms,
            fouls=judge.fouls,
            left_arena_ms=judge.left_arena_ms,
            fault=ending.trouble if ending.how == "error" else probe.fault(),
            at_rest=self._is_at_rest(),
            time_limit_s=judge.limit_ms / 1000,
            launches=self._hand.launches(ended_ms) if self._hand else [],
            touches=judge.touches(),
            tasks=judge.tasks(),
            simulated_ms=self.world.now_ms,
            counts_per_tick=self._counts_per_tick(),
            changes=[change._replace(time_ms=max(0, since(change.time_ms))) for change in probe.changes],
            samples=[s._replace(time_ms=since(s.time_ms)) for s in self._samples if since(s.time_ms) >= 0],
        )
