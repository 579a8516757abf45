"""The route that a program asked for, in the frame of `RunLog.path`."""

from posthunt.runlog.model import Move, RunLog
from posthunt.runlog.origins import Pose

Place = tuple[float, float]

DECLARATIONS = ("reset", "correct")
_ARCS = ("circle", "curve", "arc")


class Route:
    def __init__(self, log: RunLog):
        self.log = log
        self.origins = log.origins()
        self.path = log.path()

    def places(self, move: Move) -> list[Place]:
        """Those on its way, and its goal."""
        x_mm, y_mm, _ = move.goal
        if x_mm is None or y_mm is None or move.name() in DECLARATIONS:
            return []
        origin = self.origins[move.last_sample]
        return [origin.place(Pose(*place, 0))[:2] for place in [*move.via, (x_mm, y_mm)]]

    def believed(self, move: Move) -> list[Pose]:
        """From its beginning to its end."""
        last = move.last_sample % len(self.path)
        return self.path[min(self.log.index_at(move.time_s), last) : last + 1]

    def asked(self, move: Move) -> list[Place]:
        """Empty for a move that names no place. The belief stands in for an arc's shape."""
        places = self.places(move)
        start = self.believed(move)[: None if move.name() in _ARCS else 1]
        return [pose[:2] for pose in start] + places if places else []
