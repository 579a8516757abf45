"""The log of a simulated run: what the firmware's own recorder wrote, and after it what really happened."""

from collections.abc import Iterator

from posthunt.runlog.layout import MOST_TEXT_BYTES, UNLIT, Event, Kind, add_checks, record, word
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
        self._tap = simulation.probe.tap_log(name)

    def log(self, result: Result) -> bytes | None:
        """The file's content, or None if nothing was recorded."""
        simulation, tap = self._simulation, self._tap
        if journal := simulation.probe.journal:
            poses, opened_ms = journal.true_poses(), simulation.world.judge.started_ms or 0
            recorded = b"".join(journal_records(journal, simulation.world, self._name))
        elif tap.has_begun:
            recorded, poses, opened_ms = tap.all_records(), tap.true_poses, tap.opened_ms
        else:
            return None
        return add_checks(recorded + b"".join(true_records(simulation, result, poses, opened_ms)))

    def hubs_log(self) -> bytes:
        """What a real hub would have saved, with no truth."""
        return add_checks(self._tap.last_records())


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
