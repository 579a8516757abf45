"""The log of a simulated run: what the firmware's own recorder wrote, and after it what really happened."""

from collections.abc import Iterator
from typing import Any

from posthunt.runlog.layout import (
    MAGIC,
    MOST_TEXT_BYTES,
    UNLIT,
    Event,
    Kind,
    add_checks,
    record,
    strip_checks,
    word,
)
from posthunt.runlog.match import Match
from posthunt.sim.journal_log import journal_records
from posthunt.sim.result import Result
from posthunt.sim.scenery import scenery_of
from posthunt.sim.simulation import Simulation

Pose = tuple[float, float, float]


class Recording:
    """Make one before the simulation runs. It only watches, so the run is the same with and without it."""

    def __init__(self, simulation: Simulation, name: str = "program"):
        self._simulation = simulation
        self._name = name  # of a user's program
        self._recorder: Any = None
        self._opened_ms = 0
        self._earlier = b""  # logs of the same program, which the hub has since replaced
        self._poses: list[Pose] = []
        self._sealed = False
        simulation.firmware.on_load["lib.log.recorder"] = self._watch_recorder

    def log(self, result: Result) -> bytes | None:
        """The file's content, or None if nothing was recorded."""
        if not (self._recorder or self._simulation.probe.journal):
            return None
        recorded = self._joined()  # which may add a sample
        return add_checks(
            recorded + b"".join(true_records(self._simulation, result, self._poses, self._opened_ms))
        )

    def hubs_log(self) -> bytes:
        """What a real hub would have saved, with no truth."""
        return add_checks(self._recorded())

    def _joined(self) -> bytes:
        if journal := self._simulation.probe.journal:
            world = self._simulation.world
            self._poses, self._opened_ms = journal.true_poses(), world.judge.started_ms or 0
            return b"".join(journal_records(journal, world, self._name))
        return self._earlier + self._recorded()[len(MAGIC) + 1 :] if self._earlier else self._recorded()

    def _recorded(self) -> bytes:
        """The simulator may have stopped before the recorder did."""
        recorder = self._recorder
        with self._simulation.world.processor.unmetered():
            if recorder.recording:
                recorder.close("stopped", "")
            while recorder.at_rest and not self._sealed:
                recorder.rest()
            if not self._sealed:
                list(recorder.seal())
            return strip_checks(b"".join(recorder.log.pieces()))[0]

    def _watch_recorder(self, module: Any) -> None:
        """Notes the true pose at the very moment of each sample."""
        world = self._simulation.world
        recorder_class = module.Recorder
        open_log, write_sample, seal = recorder_class.open, recorder_class.write_sample, recorder_class.seal

        def note_start(recorder: Any, name: str, started_ms: int) -> None:
            if self._recorder and self._simulation.runner is None:
                self._earlier = self._joined() + record(Kind.NEXT_LOG, world.now_ms - self._opened_ms)
            else:
                self._opened_ms, self._poses = world.now_ms, []
            self._recorder = recorder
            open_log(recorder, self._name if name == "program" else name, started_ms)

        def note_pose(recorder: Any, believed: Pose) -> bool:
            pose = world.chassis.pose()
            written = write_sample(recorder, believed)
            if written:
                self._poses.append(pose)
            self._sealed = False
            return written

        def note_end(recorder: Any) -> Iterator[None]:
            yield from seal(recorder)
            self._sealed = True

        recorder_class.open, recorder_class.write_sample, recorder_class.seal = (
            note_start,
            note_pose,
            note_end,
        )


def true_records(
    simulation: Simulation, result: Result, poses: list[Pose], opened_ms: int
) -> Iterator[bytes]:
    """All that follows a log's end. `poses` has one for each sample; `opened_ms` is the world's time at 0."""
    for post in simulation.arena.post:
        number = post.number + (0 if post.lit else UNLIT)
        yield record(Kind.TRUE_POST, number, word(post.x_mm), word(post.y_mm), word(post.facing_deg))
    events = [(ms, Event.TAKEN, n) for ms, n in zip(result.taken_ms, result.taken, strict=True)]
    events += [(ms, Event.FOUL, number) for ms, number in result.fouls]
    if result.left_arena_ms is not None:
        events.append((result.left_arena_ms, Event.LEFT_ARENA, 0))
    for event in events:
        yield record(Kind.TRUE_EVENT, *event)
    for x_mm, y_mm, heading_deg in poses:
        yield record(Kind.TRUE_POSE, word(x_mm), word(y_mm), word(10 * heading_deg))
    match = Match(
        # The judge's clock starts when the button goes down, the recorder's when it comes up.
        opened_s=simulation.world.judge.since_start_ms(opened_ms) / 1000,
        time_limit_s=result.time_limit_s,
        launches=result.launches,
        touches=result.touches,
        tasks=result.tasks,
    )
    for kind, content in ((Kind.SCENERY, scenery_of(simulation)), (Kind.MATCH, match)):
        text = content.model_dump_json(exclude_defaults=True, ensure_ascii=True)
        for start in range(0, len(text), MOST_TEXT_BYTES):
            yield record(kind, text=text[start : start + MOST_TEXT_BYTES])
    if result.fault:
        yield record(Kind.TRUE_FAULT, text=result.fault)
    yield record(Kind.RULING, text=result.broken_rule or "")
