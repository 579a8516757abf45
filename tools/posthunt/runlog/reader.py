"""Turns the bytes of a run log into a `RunLog`, as far as they are whole."""

import math
import struct
import tomllib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from posthunt.errors import BadInput
from posthunt.runlog import console, layout
from posthunt.runlog.layout import WORD_ZERO, Event, Kind
from posthunt.runlog.match import Launch, Match
from posthunt.runlog.model import (
    GyroFault,
    Health,
    LooseCable,
    MapChange,
    ModeChange,
    Move,
    Post,
    Press,
    RunLog,
    Sample,
    Score,
    Setup,
    Sighting,
    Skip,
    Truth,
)
from posthunt.runlog.origins import Pose
from posthunt.runlog.scenery import Scenery

_FASTEST_MM_S = 1500


def read_log(path: Path) -> RunLog:
    """The file may also be the text that a hub printed, copied out of a console."""
    with path.open("rb") as file:
        content = file.read(layout.MOST_BYTES + 1)
    if not content.startswith(layout.MAGIC) and len(content) <= layout.MOST_BYTES:
        content = console.copied_log(content, path)
    return parse_log(content, path)


def parse_log(content: bytes, source: object) -> RunLog:
    """`source` is named in errors."""
    if not content.startswith(layout.MAGIC):
        raise BadInput(f"{source}: not a run log; `posthunt logs` and `posthunt sim --log` write those")
    if len(content) > layout.MOST_BYTES:
        raise BadInput(f"{source}: larger than {layout.MOST_BYTES >> 20} MiB, the limit for a run log")
    version = content[len(layout.MAGIC) : len(layout.MAGIC) + 1]
    if version and version[0] not in layout.VERSIONS:
        newest = layout.VERSIONS[-1]
        raise BadInput(f"{source}: a version {version[0]} log; this posthunt reads versions 1 to {newest}")

    data, checks_hold = layout.strip_checks(content)
    reader = None
    try:
        for kind, stamp, fields in _records(data):
            if reader is None:
                reader = _Reader(kind, fields)
            else:
                reader.add(kind, stamp, fields)
    except (ValueError, struct.error, RecursionError):
        checks_hold = False
    if reader is None or not reader.log.samples:
        raise BadInput(f"{source}: cut or damaged before its first sample, so there is nothing to show")
    reader.log.damaged = not (checks_hold and reader.complete)
    reader.log.version = version[0]
    if version[0] == 1 and reader.log.is_program():
        _infer_what_version_1_lacks(reader.log)
    return reader.log


def _infer_what_version_1_lacks(log: RunLog) -> None:
    """Of a simulated program, it kept neither the sensors in use, nor the resets, nor `sim`'s own ruling."""
    signs = {
        "front_sonar": any(sample.front_mm for sample in log.samples),
        "left_sonar": any(sample.left_mm for sample in log.samples),
        "floor": any(sample.floor_pct for sample in log.samples),
        "ir": any(sample.sightings for sample in log.samples),
    }
    log.opened = [part for part in log.setup.parts if signs.get(part, True)]
    log.declared = [
        index
        for index, (before, after) in enumerate(pairwise(log.samples), 1)
        if math.dist(before.pose[:2], after.pose[:2]) > _FASTEST_MM_S * (after.time_s - before.time_s) + 2
    ]
    if log.truth and log.truth.broken_rule == "posts left" and not log.taken():
        log.truth.broken_rule = ""  # a program that leaves the posts alone
    if log.truth and log.fault:
        log.truth.broken_rule = log.truth.broken_rule or log.fault


def _records(data: bytes) -> Iterator[tuple[Kind, int, tuple[Any, ...]]]:
    at = len(layout.MAGIC) + 1
    while at < len(data):
        number, stamp = layout.HEAD.unpack_from(data, at)
        kind = Kind(number)
        fields = layout.FIELDS[kind].unpack_from(data, at + layout.HEAD.size)
        at += layout.HEAD.size + layout.FIELDS[kind].size
        if kind in layout.TEXT_KINDS:
            (text,) = struct.unpack_from(f"{fields[0]}s", data, at)
            at += len(text)
            fields = (text.decode(errors="replace"),)
        yield kind, stamp, fields


class _Reader:
    def __init__(self, kind: Kind, fields: tuple[Any, ...]):
        if kind is not Kind.SETTINGS:
            raise ValueError("the settings must come first")
        self.log = RunLog(Setup.model_validate(tomllib.loads(fields[0])))
        self.complete = False
        self._names: list[str] = []
        self._time_ms = 0
        self._began_ms = 0  # of this log, where the simulator has joined several
        self._ticks_before = (0, 0)
        self._truth = Truth()
        self._late_start_s = 0.0
        self._json = {Kind.SCENERY: "", Kind.MATCH: ""}

    def add(self, kind: Kind, stamp: int, fields: tuple[Any, ...]) -> None:
        if self.log.truth:
            raise ValueError("nothing follows the ruling")
        if kind >= Kind.TRUE_POST:
            self._add_truth(kind, fields)
            return
        log = self.log
        self._time_ms = _unwrap(stamp, 1000 * fields[0] if kind is Kind.HEALTH else self._time_ms)
        time_s = (self._began_ms + self._time_ms) / 1000
        earlier: Sequence[Sample | ModeChange] = log.samples if kind is Kind.SAMPLE else []
        earlier = log.changes if kind is Kind.MODE else earlier
        if time_s < (earlier[-1].time_s if earlier else 0):
            raise ValueError("time runs backwards")
        log.duration_s = max(log.duration_s, time_s)
        self.complete = kind is Kind.END
        match kind:
            case Kind.NAME:
                self._names.append(fields[0])
            case Kind.START:
                log.program = log.program or fields[0]
                log.launches.append(Launch(fields[0], time_s, time_s))
            case Kind.MODE:
                log.changes.append(ModeChange(time_s, self._name(fields[0]), self._name(fields[1])))
            case Kind.SKIPPED:
                log.skips.append(Skip(time_s, fields[0]))
            case Kind.FULL:
                if not log.samples:
                    raise ValueError("full before the first sample")
                log.full_at_s = log.samples[-1].time_s
            case Kind.SAMPLE:
                log.samples.append(self._sample(time_s, fields))
                log.launches[-1:] = [launch._replace(end_s=time_s) for launch in log.launches[-1:]]
            case Kind.POST:
                log.map_changes.append(MapChange(time_s, fields[0], _post(*fields[1:])))
            case Kind.POST_DROPPED:
                log.map_changes.append(MapChange(time_s, fields[0], None))
            case Kind.TAKEN:
                log.scores.append(Score(time_s, [number for number in fields if number]))
            case Kind.HEALTH:
                log.health.append(Health(time_s, fields[1] / 1000, fields[2]))
            case Kind.CABLE:
                log.cables.append(LooseCable(time_s, fields[0]))
            case Kind.FAULT:
                log.fault = fields[0]
            case Kind.GYRO if fields[0]:
                log.gyro_faults.append(GyroFault(time_s, fields[0]))
            case Kind.MEASURED:
                name, _, value = fields[0].rpartition("=")
                log.measured[name] = int(value)
            case Kind.OPENED:
                log.opened = fields[0].split()
            case Kind.MOVE | Kind.GOAL | Kind.OUTCOME:
                self._add_to_move(kind, time_s, fields)
            case Kind.DECLARED:
                log.declared.append(len(log.samples))

    def _add_to_move(self, kind: Kind, time_s: float, fields: tuple[Any, ...]) -> None:
        moves = self.log.moves
        if kind is Kind.MOVE:
            if moves and not moves[-1].outcome:  # it raised an error, which the program caught
                moves[-1] = moves[-1]._replace(last_sample=len(self.log.samples) - 1)
            line, _, call = fields[0].partition("\t")
            moves.append(Move(time_s, line, call))
        elif not moves:
            raise ValueError("no move has begun")
        elif kind is Kind.GOAL:
            x_mm, y_mm, heading_deg = (None if w == layout.NO_VALUE else w - WORD_ZERO for w in fields)
            via, (last_x, last_y, _) = moves[-1].via, moves[-1].goal
            if last_x is not None and last_y is not None:  # so that was a place on its way
                via += ((last_x, last_y),)
            moves[-1] = moves[-1]._replace(goal=(x_mm, y_mm, heading_deg), via=via)
        else:
            moves[-1] = moves[-1]._replace(outcome=fields[0], last_sample=len(self.log.samples) - 1)

    def _add_truth(self, kind: Kind, fields: tuple[Any, ...]) -> None:
        truth = self._truth
        self.complete = kind is Kind.RULING
        match kind:
            case Kind.TRUE_POST:
                unlit, number = divmod(fields[0], layout.UNLIT)
                truth.posts.append(Post(number, *(value - WORD_ZERO for value in fields[1:])))
                if unlit:
                    truth.unlit.append(number)
            case Kind.TRUE_EVENT:
                truth.events[Event(fields[1])].append(Press(fields[0] / 1000, fields[2]))
            case Kind.TRUE_POSE:
                truth.poses.append(_pose(fields, truth.poses[-1] if truth.poses else None))
            case Kind.TRUE_START:
                self._late_start_s = fields[0] / 1000
            case Kind.NEXT_LOG:
                self._began_ms, self._time_ms, self._names = fields[0], 0, []
                for last in self.log.samples[-1:]:
                    self._ticks_before = last.left_ticks, last.right_ticks
            case Kind.TRUE_FAULT:
                self.log.fault = fields[0]
            case Kind.SCENERY | Kind.MATCH:
                self._json[kind] += fields[0]
            case Kind.RULING:
                truth.scenery = Scenery.model_validate_json(self._json[Kind.SCENERY] or "{}")
                seen = Match.model_validate_json(self._json[Kind.MATCH] or "{}")
                truth.touches, truth.tasks, truth.time_limit_s = seen.touches, seen.tasks, seen.time_limit_s
                if len(truth.poses) != len(self.log.samples):
                    raise ValueError("each sample needs one true pose")
                truth.broken_rule = fields[0]
                self.log.truth = truth  # only when it is all there: half of it would give a wrong verdict
                _delay(self.log, self._late_start_s + seen.opened_s)
                self.log.launches = _launches(self.log, seen.launches)

    def _name(self, index: int) -> str:
        return self._names[index] if index < len(self._names) else "?"

    def _sample(self, time_s: float, fields: tuple[int, ...]) -> Sample:
        left, right, front_cm, side_cm, floor_pct, left_duty, right_duty, flags, *bearings = fields[3:]
        last = self.log.samples[-1] if self.log.samples else None
        no_echo_cm = min(self.log.setup.sonar_range_mm // 10, 255)
        seen = zip((flags & 7, flags >> 3 & 7), bearings, strict=True)
        return Sample(
            time_s=time_s,
            pose=_pose(fields, last.pose if last else None),
            left_ticks=_unwrap(left + self._ticks_before[0], last.left_ticks if last else 0),
            right_ticks=_unwrap(right + self._ticks_before[1], last.right_ticks if last else 0),
            front_mm=10 * front_cm if front_cm < no_echo_cm else None,
            left_mm=10 * side_cm if side_cm < no_echo_cm else None,
            floor_pct=floor_pct,
            left_duty_pct=left_duty,
            right_duty_pct=right_duty,
            touched=bool(flags & 64),
            stalled=bool(flags & 128),
            sightings=[Sighting(code - 1, 2 * bearing) for code, bearing in seen if code],
        )


def _launches(log: RunLog, tables: list[Launch]) -> list[Launch]:
    """The table's. Where it has only one, the menu may have played several missions from there."""
    missions = [
        each for each in log.launches if any(each.time_s <= m.time_s <= each.end_s for m in log.moves)
    ]
    if len(tables) == 1 and len(missions) > 1:
        return [missions[0]._replace(mark=tables[0].mark, stood=tables[0].stood), *missions[1:]]
    return tables or log.launches


def _delay(log: RunLog, delay_s: float) -> None:
    """Puts the recorder's times on the judge's clock, so that they are the ones `posthunt sim` printed."""

    def delayed(time_s: float) -> float:
        return max(round(time_s + delay_s, 3), 0)  # a program may set itself up before its first launch

    timed: list[Any] = [log.samples, log.changes, log.skips, log.map_changes, log.scores, log.health]
    timed += [log.cables, log.gyro_faults, log.moves]
    for items in timed:
        items[:] = [item._replace(time_s=delayed(item.time_s)) for item in items]
    log.launches = [Launch(each.name, delayed(each.time_s), delayed(each.end_s)) for each in log.launches]
    log.duration_s = delayed(log.duration_s)
    log.full_at_s = log.full_at_s and delayed(log.full_at_s)


def _unwrap(low_bits: int, last: int) -> int:
    """The number nearest to `last` that ends in these 16 bits."""
    return last + (low_bits - last + 0x8000) % 0x10000 - 0x8000


def _pose(fields: tuple[int, ...], last: Pose | None) -> Pose:
    tenths = _unwrap(fields[2] - WORD_ZERO, round(10 * last.heading_deg) if last else 0)
    return Pose(fields[0] - WORD_ZERO, fields[1] - WORD_ZERO, tenths / 10)


def _post(x: int, y: int, spread: int, facing: int, flags: int) -> Post:
    facing_deg = None if facing == layout.UNKNOWN_FACING else facing - WORD_ZERO
    return Post(flags & 127, x - WORD_ZERO, y - WORD_ZERO, facing_deg, spread - WORD_ZERO, flags > 127)
