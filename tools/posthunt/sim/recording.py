"""The log of a simulated run: what the firmware's own recorder wrote, and after it what really happened."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from posthunt.runlog.layout import UNLIT, Event, Kind, add_checks, record, strip_checks, word
from posthunt.sim.simulation import Pose, Result, Simulation


class Recording:
    """Make one before the simulation runs. It only watches, so the run is the same with and without it."""

    def __init__(self, simulation: Simulation, name: str = "program"):
        self._simulation = simulation
        self._name = name  # of a user's program
        self._recorder: Any = None
        self._run: Any = None
        self._started_ms = 0
        self._poses: list[Pose] = []
        self._recorder_class = simulation.firmware.load("lib.recorder").Recorder
        self._watch_recorder()
        self._watch_robot()

    def log(self, result: Result) -> bytes | None:
        """The file's content, or None if nothing was recorded."""
        recorder = self._recorder
        if recorder is None:
            return None
        # The simulator may have stopped before the recorder did. If not, these change nothing.
        self._run.fault = result.fault
        recorder.mode_changed("finished", "fault" if result.fault else "ended")
        recorder.mode_changed("standby", "pressed")
        data, _ = strip_checks(b"".join(recorder.log.pieces()))
        return add_checks(data + b"".join(self._truth(result)))

    def _watch_recorder(self) -> None:
        """Notes the true pose at the very moment of each sample."""
        world = self._simulation.world
        begin, write_sample = self._recorder_class._begin, self._recorder_class._write_sample

        def note_start(recorder: Any, run: Any) -> None:
            self._recorder, self._run, self._started_ms, self._poses = recorder, run, world.now_ms, []
            begin(recorder, run)

        def note_pose(recorder: Any) -> bool:
            written = write_sample(recorder)
            if written:
                self._poses.append(world.chassis.pose())
            return written

        self._recorder_class._begin, self._recorder_class._write_sample = note_start, note_pose

    def _watch_robot(self) -> None:
        """A user's program has no mode runner and so no recorder. This lends it one at its first tick."""
        robot_class = self._simulation.firmware.load("lib.robot").Robot
        act = robot_class.act

        def act_and_record(robot: Any, *args: Any, **keywords: Any) -> Any:
            spare_time = act(robot, *args, **keywords)
            if self._simulation.runner is None:
                if self._recorder is None:
                    self._lend_recorder(robot)
                self._recorder.step()
            return spare_time

        robot_class.act = act_and_record

    def _lend_recorder(self, robot: Any) -> None:
        recorder = self._recorder_class(robot)
        recorder.start(
            SimpleNamespace(
                program=SimpleNamespace(name=self._name),
                posts=list,
                taken=list,
                started_ms=robot.now_ms,
                fault="",
            )
        )
        recorder.mode_changed("program", "started")

    def _truth(self, result: Result) -> Iterator[bytes]:
        for post in self._simulation.arena.post:
            number = post.number + (0 if post.lit else UNLIT)
            yield record(Kind.TRUE_POST, number, word(post.x_mm), word(post.y_mm), word(post.facing_deg))
        # The judge's clock starts when the button goes down, the recorder's when it comes up.
        # A user's program is recorded from before the button, so it keeps the recorder's clock.
        delay_ms = self._simulation.world.judge.since_start_ms(self._started_ms)
        yield record(Kind.TRUE_START, min(max(delay_ms, 0), 0xFFFF))
        events = [(ms, Event.TAKEN, n) for ms, n in zip(result.taken_ms, result.taken, strict=True)]
        events += [(ms, Event.FOUL, number) for ms, number in result.fouls]
        if result.left_arena_ms is not None:
            events.append((result.left_arena_ms, Event.LEFT_ARENA, 0))
        for time_ms, event, number in events:
            yield record(Kind.TRUE_EVENT, time_ms - min(delay_ms, 0), event, number)
        for x_mm, y_mm, heading_deg in self._poses:
            yield record(Kind.TRUE_POSE, word(x_mm), word(y_mm), word(10 * heading_deg))
        yield record(Kind.RULING, text=result.broken_rule or "")
