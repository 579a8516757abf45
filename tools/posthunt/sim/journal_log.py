"""A journal as the bytes that a `Rover`'s recorder would have written. runlog/layout.py has them."""

import json
from collections.abc import Iterator

from posthunt.runlog.layout import MAGIC, VERSIONS, Kind, record, word
from posthunt.runlog.model import Setup
from posthunt.sim.journal import Began, Journal, Sample
from posthunt.sim.world.world import World

_HEALTH_MS = 4000
_STALLED, _TOUCHED = 128, 64
_NO_ECHO_CM = 255


def journal_records(journal: Journal, world: World, name: str) -> Iterator[bytes]:
    """On the judge's clock. What a program did before its first launch is put at time 0."""
    yield MAGIC + bytes(VERSIONS[-1:]) + record(Kind.SETTINGS, text=_settings(world))
    yield record(Kind.START, text=name)
    for text in ("program", "started", "finished", journal.ending):
        yield record(Kind.NAME, text=text)
    yield record(Kind.MODE, 0, 1)
    time_ms, health_ms, read = 0, 0, set[str]()
    for entry in journal.entries:
        time_ms = max(world.judge.since_start_ms(entry.time_ms), 0)
        if time_ms >= health_ms:
            health_ms = time_ms + _HEALTH_MS
            yield record(
                Kind.HEALTH, time_ms // 1000, round(1000 * world.chassis.battery_v), 0, time_ms=time_ms
            )
        if isinstance(entry, Sample):
            read |= entry.readings.keys()
            yield _sample(entry, time_ms)
        elif isinstance(entry, Began):
            yield record(Kind.MOVE, text=f"{entry.move.line}\t{entry.move.call}", time_ms=time_ms)
            if entry.move.goal:
                yield record(Kind.GOAL, *map(word, entry.move.goal), time_ms=time_ms)
        else:
            yield record(Kind.OUTCOME, text=entry.outcome, time_ms=time_ms)
    yield record(Kind.OPENED, text=" ".join(sorted(read | set(world.wheels))), time_ms=time_ms)
    if journal.skipped:
        yield record(Kind.SKIPPED, journal.skipped, time_ms=time_ms)
    yield record(Kind.MODE, 2, 3, time_ms=max(world.judge.since_start_ms(journal.ended_ms), 0))
    yield record(Kind.END, time_ms=time_ms)


def _settings(world: World) -> str:
    robot = world.robot
    values = {name: value for table in robot.tables().values() for name, value in table}
    values |= {
        "robot": robot.extends,
        "parts": sorted(part for part, port in robot.ports if port),
        "order": [],
    }
    return "\n".join(f"{name}={json.dumps(values[name])}" for name in Setup.model_fields if name in values)


def _sample(sample: Sample, time_ms: int) -> bytes:
    x_mm, y_mm, heading_deg = sample.believed
    place = word(x_mm), word(y_mm), word(10 * heading_deg), *(ticks & 0xFFFF for ticks in sample.ticks)
    sonars_cm = (sample.readings.get(part, 10 * _NO_ECHO_CM) // 10 for part in ("front_sonar", "left_sonar"))
    flags = _STALLED * sample.is_stalled | _TOUCHED * sample.is_touched
    readings = *sonars_cm, sample.readings.get("floor", 0), *map(int, sample.duties_pct), flags, 0, 0
    return record(Kind.SAMPLE, *place, *readings, time_ms=time_ms)
