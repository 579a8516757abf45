"""What a team's own Pybricks program did. It has no recorder, so the simulator keeps this in its place.

A log has one move at a time. So a move that is overtaken by another ends as "moving", and one that the
program still waits for is entered again once it is the only one left. The wheels come before any arm.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from posthunt.sim.call_site import CallSites
from posthunt.sim.hub.pybricks.attitude import Attitude
from posthunt.sim.hub.pybricks.base import Base
from posthunt.sim.hub.pybricks.calls import spelt
from posthunt.sim.hub.pybricks.servo import Servo
from posthunt.sim.world.world import World

Pose = tuple[float, float, float]

_RECKON_MS = 25
_SAMPLE_MS = 200
_SHORTEST_WAIT_MS = 250  # a shorter one paces a loop. Commands with no end that come sooner are one move
_MOST_MOVES = 4000  # which keeps a log under its limit
_WHEELS, _CLOCK = "wheels", "clock"


class Sample(NamedTuple):
    time_ms: int
    believed: Pose
    true: Pose
    ticks: tuple[int, int]
    duties_pct: tuple[float, float]
    readings: dict[str, int]
    is_stalled: bool
    is_touched: bool


@dataclass(eq=False)
class Move:
    line: str
    call: str
    is_done: Callable[[], bool] | None  # None: it has no end
    is_awaited: bool = False
    goal: Pose | None = None
    outcome: str = "done"


class Began(NamedTuple):
    time_ms: int
    move: Move


class Ended(NamedTuple):
    time_ms: int
    outcome: str


class Journal:
    def __init__(
        self, world: World, attitude: Attitude, bases: list[Base], readings: dict[str, int], sites: CallSites
    ):
        """The hub goes on adding to `bases` and `readings`."""
        self.entries: list[Sample | Began | Ended] = []
        self.ended_ms, self.ending = 0, ""  # as a log gives it
        self.skipped = 0  # moves that found no room
        self._world, self._attitude, self._sites = world, attitude, sites
        self._bases, self._readings = bases, readings
        self._moves: dict[str, Move] = {}  # under way, by what makes them
        self._shown: Move | None = None
        self._count = 0
        self._endless_ms: dict[str, int] = {}  # when each last had a command with no end
        self._believed: Pose = (0, 0, 0)
        self._base: Base | None = None
        self._odometers = self._read_odometers()
        self.sample()

    # For the stand-ins.

    def begin_drive(self, base: Base, call: str, is_awaited: bool) -> None:
        ahead, turn = base.now()
        mm = (base.distance.trajectory.end_deg - ahead.deg) * 1000 / base.distance.tuning.scale
        deg = (base.heading.trajectory.end_deg - turn.deg) * 1000 / base.heading.tuning.scale
        goal = _moved(self.believed(), mm, deg) if self._maker(base) == _WHEELS else None
        self._begin(self._maker(base), Move(self._sites.here(), call, base.is_done, is_awaited, goal))

    def begin_motor(self, servo: Servo, call: str, is_awaited: bool) -> None:
        move = Move(
            self._sites.here(), f"{_name(servo)}.{call}", lambda: servo.controller.is_done, is_awaited
        )
        move.outcome = "stalled" if servo.controller.until_stalled else "done"
        self._begin(self._maker(servo), move)

    def begin_endless(self, source: Base | Servo, name: str, *arguments: int) -> None:
        maker, now_ms = self._maker(source), self._world.now_ms
        last = self._moves.get(maker)
        if not last or last.is_done or now_ms - self._endless_ms[maker] >= _SHORTEST_WAIT_MS:
            owner = f"{_name(source)}." if isinstance(source, Servo) else ""
            self._begin(maker, Move(self._sites.here(), owner + spelt(name, *arguments), None))
        self._endless_ms[maker] = now_ms

    def wait(self, duration_ms: int) -> None:
        if duration_ms >= _SHORTEST_WAIT_MS and not self._shown:
            world, due_ms = self._world, self._world.now_ms + duration_ms
            self._begin(
                _CLOCK,
                Move(self._sites.here(), spelt("wait", duration_ms), lambda: world.now_ms >= due_ms, True),
            )

    def stop(self, source: Base | Servo) -> None:
        if move := self._moves.get(maker := self._maker(source)):
            self._end(maker, "stopped" if move.is_done else "done")

    def update(self) -> None:
        """After each update of the controllers."""
        for maker, move in tuple(self._moves.items()):
            if move.is_done and move.is_done():
                self._end(maker, move.outcome)
        if not (now_ms := self._world.now_ms) % _RECKON_MS:
            self.believed() if now_ms % _SAMPLE_MS else self.sample()

    # For the simulator.

    def close(self, error: BaseException | None) -> None:
        """The program has ended. A move that it was waiting for is left with no outcome."""
        shown = self._shown
        if shown and not shown.is_awaited:
            self._hide("moving")
        elif shown and shown.is_done and shown.is_done():
            self._hide(shown.outcome)
        self._moves, self._shown, self.ended_ms = {}, None, self._world.now_ms
        self.ending = "fault" if isinstance(error, Exception) else "stopped" if error else "ended"
        self.sample()

    def true_poses(self) -> list[Pose]:
        return [entry.true for entry in self.entries if isinstance(entry, Sample)]

    def believed(self) -> Pose:
        """By dead reckoning from the start, with the program's own wheels, and its gyro if in use."""
        before, now = self._odometers, self._read_odometers()
        uses_gyro = self._base and self._base.uses_gyro
        self._believed = _moved(
            self._believed, now[0] - before[0], now[2] - before[2] if uses_gyro else now[1] - before[1]
        )
        if self._bases and self._base is not self._bases[-1] and self._maker(self._bases[-1]) == _WHEELS:
            self._base = self._bases[-1]
            now = self._read_odometers()
        self._odometers = now
        return self._believed

    def sample(self) -> None:
        world, base = self._world, self._base
        left, right = world.chassis.left, world.chassis.right
        self.entries.append(
            Sample(
                world.now_ms,
                self.believed(),
                world.chassis.pose(),
                (left.ticks(), right.ticks()),
                (left.duty_pct, right.duty_pct),
                dict(self._readings),
                is_stalled=bool(base and (base.distance.is_stalled or base.heading.is_stalled)),
                is_touched=bool(world.robot.ports.touch) and world.bumper_pressed(),
            )
        )

    def _read_odometers(self) -> tuple[float, float, float]:
        """The mm driven, the degrees turned by the wheels, and those by the gyro."""
        gyro_deg, world = self._attitude.turned_deg(), self._world
        if base := self._base:
            left_deg, right_deg = base.left.turned_deg, base.right.turned_deg
            return (
                500 * (left_deg + right_deg) / base.distance.tuning.scale,
                500 * (left_deg - right_deg) / base.heading.tuning.scale,
                gyro_deg,
            )
        drive = world.robot.drive
        left = world.chassis.left.ticks() * math.pi * drive.left_wheel_mm / drive.ticks_per_turn
        right = world.chassis.right.ticks() * math.pi * drive.right_wheel_mm / drive.ticks_per_turn
        return (left + right) / 2, math.degrees((left - right) / drive.tread_mm), gyro_deg

    def _maker(self, source: Base | Servo) -> str:
        part = (source if isinstance(source, Servo) else source.left).part
        return part if part in self._world.attachments else _WHEELS

    def _begin(self, maker: str, move: Move) -> None:
        self._moves.pop(maker, None)
        self._moves[maker] = move
        self._show(move)
        self._show_foremost()

    def _end(self, maker: str, outcome: str) -> None:
        if self._moves.pop(maker) is self._shown:
            self._hide(outcome)
            self._show_foremost()

    def _show_foremost(self) -> None:
        awaited = (move for move in reversed(self._moves.values()) if move.is_awaited)
        foremost = self._moves.get(_WHEELS) or next(awaited, None)
        if foremost is not self._shown:
            self._show(foremost)

    def _show(self, move: Move | None) -> None:
        if self._shown:
            self._hide("moving")
        if move and self._count < _MOST_MOVES:
            self.entries.append(Began(self._world.now_ms, move))
            self._shown, self._count = move, self._count + 1
        elif move:
            self.skipped += 1

    def _hide(self, outcome: str) -> None:
        self.sample()
        self.entries.append(Ended(self._world.now_ms, outcome))
        self._shown = None


def _name(servo: Servo) -> str:
    """The robot file's name for it, unless that is only its port."""
    return servo.socket.name if servo.part == servo.socket.name.lower() else servo.part


def _moved(pose: Pose, mm: float, deg: float) -> Pose:
    """Along an arc."""
    half_rad = math.radians(deg) / 2
    chord_mm = mm * math.sin(half_rad) / half_rad if half_rad else mm
    along_rad = math.radians(pose[2]) + half_rad
    return pose[0] + chord_mm * math.cos(along_rad), pose[1] + chord_mm * math.sin(along_rad), pose[2] + deg
