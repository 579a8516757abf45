"""The route that a program asked for, in the frame of `RunLog.path`."""

import cmath
import math
from itertools import pairwise

from posthunt.inputs.things import Outline, Thing, walls_round
from posthunt.runlog.match import Touch
from posthunt.runlog.model import Move, RunLog
from posthunt.runlog.origins import Pose
from posthunt.runlog.scenery import Scenery

Place = tuple[float, float]

DECLARATIONS = ("reset", "correct")
TURNS = ("turn", "turn_to")
_ARCS = ("circle", "curve", "arc")
_STEPS = 20  # in which the rest of a move is tried against a thing
_ON_THE_SPOT_MM = 10


def vector(pose: tuple[float, ...]) -> complex:
    """Places are complex numbers here: x + iy. Times `facing(angle)`, one is turned clockwise."""
    return complex(pose[0], pose[1])


def facing(heading_deg: float) -> complex:
    return cmath.rect(1, math.radians(heading_deg))


def drives(move: Move) -> bool:
    return not (move.is_attachments() or move.name().startswith("wait") or move.name() in DECLARATIONS)


class Route:
    def __init__(self, log: RunLog):
        self.log = log
        self.origins = log.origins()
        self.path = log.path()

    def driving_at(self, time_s: float) -> Move | None:
        """The last move to have set the wheels going. They may go on through a wait, or an arm's move."""
        return next(
            (move for move in reversed(self.log.moves) if move.time_s < time_s and drives(move)), None
        )

    def places(self, move: Move) -> list[Place]:
        """Those on its way, and its goal."""
        x_mm, y_mm, _ = move.goal
        if x_mm is None or y_mm is None or not drives(move):
            return []
        origin = self.origins[move.last_sample]
        return [origin.place(Pose(*place, 0))[:2] for place in [*move.via, (x_mm, y_mm)]]

    def believed(self, move: Move) -> list[Pose]:
        """From its beginning to its end."""
        log, last = self.log, move.last_sample % len(self.path)
        first = log.index_at(move.time_s)
        first += log.launch_at(log.samples[first].time_s) < log.launch_at(move.time_s)  # it has been carried
        return self.path[min(first, last) : last + 1]

    def length_mm(self, move: Move) -> float:
        return sum(math.dist(start[:2], end[:2]) for start, end in pairwise(self.believed(move)))

    def falls_short_mm(self, move: Move) -> float:
        """Of its goal, by its own belief."""
        return sum(math.dist(goal, self.path[move.last_sample][:2]) for goal in self.places(move)[-1:])

    def asked(self, move: Move) -> list[Place]:
        """Empty for a move that names no place. The belief stands in for an arc's shape."""
        places = self.places(move)
        start = self.believed(move)[: None if move.name() in _ARCS else 1]
        return [pose[:2] for pose in start] + places if places else []

    def leg_at(self, move: Move, time_s: float) -> int:
        """The index of the place that it was heading for, among `places`."""
        here = vector(self.path[self.log.index_at(time_s)])
        stops = map(vector, [self.believed(move)[0], *self.places(move)])
        detours_mm = [
            abs(here - start) + abs(end - here) - abs(end - start) for start, end in pairwise(stops)
        ]
        return detours_mm.index(min(detours_mm))

    def runs_into(self, touch: Touch, move: Move, scenery: Scenery) -> bool:
        """Whether it would also have touched that thing, had it been just where it believed."""
        index = self.log.index_at(touch.time_s)
        poses = self.path[index : self.log.index_at(touch.end_s) + 2]
        if places := self.places(move):  # it may have been stopped before its belief got there
            here = self.path[index]
            end = Pose(*places[self.leg_at(move, touch.time_s)], here.heading_deg)
            if math.dist(here[:2], end[:2]) < _ON_THE_SPOT_MM and move.goal[2] is not None:
                end = end._replace(heading_deg=self.origins[index].heading_deg + move.goal[2])
            shares = [step / _STEPS for step in range(_STEPS + 1)]
            poses += [
                Pose(*(a + share * (b - a) for a, b in zip(here, end, strict=True))) for share in shares
            ]
        thing = _thing(scenery, touch)
        outline = _outline(self.log, scenery)
        pieces = (
            piece for x, y, heading_deg in poses for piece in outline.at(x, y, math.radians(heading_deg))
        )
        return thing is None or any(piece.gap_to(thing)[0] <= 0 for piece in pieces)


def _thing(scenery: Scenery, touch: Touch) -> Thing | None:
    """As it stood before that touch. None for a post or a leg."""
    if touch.kind == "wall" and scenery.walls:
        xs_mm, ys_mm, *_ = zip(*scenery.walls, strict=True)
        walls = walls_round((min(xs_mm), max(xs_mm), min(ys_mm), max(ys_mm)))
        return min(walls, key=lambda wall: wall.distance_mm(touch.x_mm, touch.y_mm))
    for shape in scenery.things:
        if shape.name == touch.thing:
            x_mm, y_mm, heading_deg = shape.pose_at(touch.time_s)
            half_x_mm, half_y_mm = shape.length_mm / 2, shape.width_mm / 2
            if shape.round:
                return Thing(shape.kind, shape.name, x_mm, y_mm, radius_mm=half_x_mm)
            return Thing(shape.kind, shape.name, x_mm, y_mm, half_x_mm, half_y_mm, math.radians(heading_deg))
    return None


def _outline(log: RunLog, scenery: Scenery) -> Outline:
    nose_mm, tail_mm = log.setup.nose_mm, log.setup.tail_mm
    pieces = [((nose_mm - tail_mm) / 2, 0, nose_mm + tail_mm, log.setup.width_mm), *scenery.parts]
    return Outline([Thing("robot", "", x, y, length / 2, width / 2) for x, y, length, width in pieces])
