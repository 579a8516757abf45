"""One simulated run: boots the firmware over the stand-ins, presses the button, and watches until it ends."""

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
from posthunt.sim.hub.console import Console
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.processor import Stop
from posthunt.sim.hub.standins import builtins_for, standins_for
from posthunt.sim.judge import STILL_FOR_MS
from posthunt.sim.probe import Probe, Wait
from posthunt.sim.result import MISSED_THE_GOAL, Ending, Result, Sample, ruling
from posthunt.sim.world.world import World

SAMPLE_MS = 100
_READY_READS = 10  # of the buttons, after which the firmware is taken to be waiting for one
_REACTION_MS = 1000  # of the person at the robot
_GLANCE_MS = 50  # before they let an ended program go, whose log the simulator has already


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
        self._has_pressed = False
        self._left_at_menu_ms: int | None = None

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
        self.world.every(_REACTION_MS, _REACTION_MS, self._dismiss_error)

    def run(self, program: Path | None = None) -> Result:
        """Plays main.py, or a user's program."""
        world = self.world
        if not self.firmware.tree:
            self.firmware.install(hub_tree(self.spec, program))
        world.on_button_read = self._count_button_read
        world.every(SAMPLE_MS, SAMPLE_MS, self._sample)
        self.probe.on_wait = self._answer
        ending = Ending("finished")
        try:
            try:
                self.firmware.run()
            finally:
                world.processor.switch_off()
        except Stop as stop:
            ending, ended_ms = self._stopped(stop, program), self._left_at_menu_ms or self.probe.ended_ms()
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
        world, finished_ms = self.world, self._left_at_menu_ms or self.probe.finished_ms()
        if finished_ms is None:
            return False
        return world.judge.at_rest(world.now_ms) and world.now_ms - finished_ms >= STILL_FOR_MS

    # The person at the robot.

    def _count_button_read(self) -> None:
        self._button_reads += 1
        if self._button_reads == _READY_READS:
            self.world.on_button_read = None
            self.world.at(self.world.now_ms + 1, self.operator)

    def _answer(self, wait: Wait) -> None:
        world, button = self.world, "centre"
        if world.judge.started_ms is None:
            return  # the operator starts the run
        if wait == "log":
            world.at(world.now_ms + _GLANCE_MS, world.press)
            return
        if wait != "start" and self.presses_left is not None:
            if self.presses_left:
                button = self.presses_left.popleft()
            elif wait == "menu" and self._has_pressed:
                self._left_at_menu_ms = world.now_ms
                return
            self._has_pressed = True
        world.at(world.now_ms + _REACTION_MS, lambda: world.press(button))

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
        return Ending("cut off", f"cut off at {place}" if place else "cut off")

    def _exited(self, leaving: SystemExit) -> Ending:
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

    def _judges_rule(self, plays_contest: bool) -> str | None:
        """A program that leaves the posts alone has only to end safely, and at its goal."""
        judge, now_ms = self.world.judge, self.world.now_ms
        rule = judge.broken_rule(now_ms)
        if not plays_contest and rule in ("moved before the button", "posts left"):
            missed = MISSED_THE_GOAL if judge.missed_goal() else None
            rule = missed if judge.at_rest(now_ms) else "did not stop"
        if rule == MISSED_THE_GOAL and (goal := self.arena.goal):
            off_mm, off_deg = goal.miss(*self.world.chassis.pose())
            return f"{rule} by {off_mm:.0f} mm" + ("" if goal.heading_deg is None else f" and {off_deg:.1f}°")
        return rule

    def _result(self, program: Path | None, ending: Ending, ended_ms: int) -> Result:
        judge, probe = self.world.judge, self.probe
        since = judge.since_start_ms
        plays_contest = bool(self.arena.post) and (not program or bool(probe.changes or judge.taken))
        if probe.fault() and not ending.trouble and not plays_contest:
            ending = Ending("error", probe.fault())
        return Result(
            broken_rule=ruling(self._judges_rule(plays_contest), plays_contest, ending),
            plays_contest=plays_contest,
            ended=ending.how,
            duration_s=max(0, since(ended_ms)) / 1000,
            end=self.world.chassis.pose(),
            taken=judge.taken,
            taken_ms=judge.taken_ms,
            fouls=judge.fouls,
            left_arena_ms=judge.left_arena_ms,
            fault=ending.trouble if ending.how == "error" else probe.fault(),
            at_rest=judge.at_rest(self.world.now_ms),
            simulated_ms=self.world.now_ms,
            counts_per_tick=self._counts_per_tick(),
            changes=[change._replace(time_ms=max(0, since(change.time_ms))) for change in probe.changes],
            samples=[s._replace(time_ms=since(s.time_ms)) for s in self._samples if since(s.time_ms) >= 0],
        )
