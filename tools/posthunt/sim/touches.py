"""Each time that the robot met a thing, and with which part."""

import math
from dataclasses import dataclass
from statistics import fmean

from posthunt.inputs.things import Point, Thing, turned
from posthunt.runlog.match import Touch
from posthunt.sim.world import contact

_PRESSED_MM = 0.001  # a robot that was set down flat against a wall has not run into it
_RATTLE_MS = 500
_FLUSH_MM = 1
_CORNER_MM = 10
_MOST_REPEATS = 500  # past this, only the first touch of each thing is kept


@dataclass
class _Spell:
    first: contact.Touch
    point: Point
    began_ms: int
    ended_ms: int


class Touches:
    def __init__(self) -> None:
        self.ongoing: list[_Spell] = []
        self._spells: list[_Spell] = []
        self._latest: dict[int, _Spell] = {}  # by the thing's identity, as all legs have one name

    def watch(self, now_ms: int, touches: list[contact.Touch]) -> None:
        for ongoing in self.ongoing:
            ongoing.ended_ms = now_ms
        self.ongoing = []
        for touch in touches:
            if touch.depth_mm > _PRESSED_MM:
                spell = self._latest.get(id(touch.thing))
                if not spell or (now_ms - spell.ended_ms > _RATTLE_MS and len(self._spells) < _MOST_REPEATS):
                    spell = self._latest[id(touch.thing)] = _Spell(touch, _point_of(touch), now_ms, now_ms)
                    self._spells.append(spell)
                self.ongoing.append(spell)

    def since(self, started_ms: int) -> list[Touch]:
        return [
            Touch(
                max(spell.began_ms - started_ms, 0) / 1000,
                max(spell.ended_ms - started_ms, 0) / 1000,
                spell.first.thing.name,
                spell.first.thing.kind,
                _part_at(spell.point, spell.first.piece),
                *map(round, spell.point),
            )
            for spell in self._spells
        ]


def _point_of(touch: contact.Touch) -> Point:
    """The middle of the corners of each that lie on the other. A circle has none."""
    thing, piece = touch.thing, touch.piece
    corners = [
        corner
        for one, other in ((piece, thing), (thing, piece))
        for corner in one.corners()
        if not thing.radius_mm and other.distance_mm(*corner) < _FLUSH_MM
    ]
    if corners:
        return fmean(x_mm for x_mm, _ in corners), fmean(y_mm for _, y_mm in corners)
    to_x, to_y, _ = piece.seen_from(thing.x_mm, thing.y_mm)
    return thing.x_mm + to_x, thing.y_mm + to_y


def _part_at(point: Point, piece: Thing) -> str:
    if piece.name != "body":
        return piece.name
    ahead_mm, right_mm = turned(point[0] - piece.x_mm, point[1] - piece.y_mm, -piece.heading_rad)
    from_end_mm, from_side_mm = piece.half_x_mm - abs(ahead_mm), piece.half_y_mm - abs(right_mm)
    side = "right" if right_mm > 0 else "left"
    if math.hypot(from_end_mm, from_side_mm) < _CORNER_MM:
        return f"{'front' if ahead_mm > 0 else 'rear'} {side} corner"
    if from_side_mm < from_end_mm:
        return f"{side} side"
    return "nose" if ahead_mm > 0 else "tail"
