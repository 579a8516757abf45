"""What a line follower remembers of its edge: where it last was for certain, and which way it ran.

A gap, a crossing, artwork and a corner all look alike at first: the edge is gone. The trail then leads
straight on. Only if the edge does not come back was it a corner. This is pure maths.
"""

from micropython import const

from lib.control.tracks import Stance
from lib.geometry import clamp, direction_deg, length
from lib.mission.spot import SPOT_MM

# Shares of the spot that are on the line. It is steered to a half.
_BLIND = 0.12  # this near to 0 or 1, a share tells only the side
_PROOF = 0.75  # grey artwork can read as a half, so the aim creeps inward until this much is seen ...
_PROOF_MM = const(200)  # ... which takes this far

_SURE_MM = 1.3  # the edge is marked where the sensor is this near to it ...
_CLEAR_MM = const(20)  # ... and has not been blind for this far: an edge that is only crossed passes sooner
_STRAY_MM = const(12)  # an error that outlasts this much of a swerve is artwork, and no bend
_MARK_MM = const(10)
_MARKS = const(7)

_GAP_MM = const(75)  # straight on, before it gives up
_REJOIN_MM = const(50)  # and this much after the line's shade was last seen ...
_ARTWORK_MM = const(300)  # ... up to this far in all


class Trail:
    """It begins on the line's right edge if `side` is 1, or on its left if -1."""

    def __init__(self, start: Stance, side: int):
        self._side = side
        self._here = self.edge = start  # `edge` faces along the line
        self._marks: "list[Stance]" = []
        self._clear_mm: float = _CLEAR_MM
        self._look_mm: float = _GAP_MM
        self._unproven_mm = 0.0
        self.corner_way = 0  # 1 if the edge seemed to leave to the right, or -1

    def see(self, here: Stance, share: float) -> float:
        """Takes the sensor's place and reading. Returns how far it should move to the right."""
        self.step_mm = length(here.x_mm - self._here.x_mm, here.y_mm - self._here.y_mm)
        self._here = here
        self._unproven_mm = 0 if share > _PROOF else min(self._unproven_mm + self.step_mm, 2 * _PROOF_MM)
        aside_mm = self._side * SPOT_MM * (share - 0.5 - (_PROOF - 0.5) * self._unproven_mm / _PROOF_MM)
        ahead_mm, right_mm = self.edge.sees(here.x_mm, here.y_mm)
        self.gone_mm = gone_mm = length(ahead_mm, right_mm)  # from `edge`
        is_near = abs(aside_mm) < _SURE_MM
        is_misled = not is_near and aside_mm * right_mm > 0 and abs(right_mm) > _STRAY_MM
        self.is_blind = is_misled or not _BLIND < share < 1 - _BLIND
        self._clear_mm = 0 if self.is_blind else self._clear_mm + self.step_mm
        if self._clear_mm > _CLEAR_MM:
            self.corner_way = 0
            if is_near:
                self._mark(here)
                return aside_mm
        if share > 0.5:
            self._look_mm = clamp(gone_mm + _REJOIN_MM, self._look_mm, _ARTWORK_MM)
        way = 1 if aside_mm > 0 else -1
        if not self.corner_way and (self.is_blind or self.has_ended()):
            self.corner_way = way
            self._look_mm = max(self._look_mm, _GAP_MM + min(gone_mm, _REJOIN_MM))
        if not self.is_blind:
            return aside_mm
        # It looks for the edge only within a wedge, which is narrow once three marks have shown the way.
        wedge_mm = 3 + (min(0.1 * gone_mm, 5) if self._marks[2:] else min(0.4 * gone_mm, 15))
        return clamp(way * wedge_mm - right_mm, -3, 3)

    def has_ended(self) -> bool:
        return self.gone_mm > self._look_mm

    def is_long(self) -> bool:
        """Enough to be sure that it is a line's."""
        return len(self._marks) == _MARKS

    def _mark(self, here: Stance) -> None:
        marks = self._marks
        way_deg = self.edge.heading_deg
        if not marks or length(*marks[-1].sees(here.x_mm, here.y_mm)) > _MARK_MM:
            way_deg = here.heading_deg
            if marks[1:]:  # this place may be on a corner already, so only the earlier ones tell the way
                way_deg = marks[0].heading_deg + direction_deg(*marks[0].sees(marks[-1].x_mm, marks[-1].y_mm))
            self._marks = marks[1 - _MARKS :] + [here]
        self.edge = Stance(here.x_mm, here.y_mm, way_deg)
        self.gone_mm = 0
        self._look_mm = _GAP_MM
