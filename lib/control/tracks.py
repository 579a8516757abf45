"""Drives along a track of lines and arcs that is fixed on the floor, and lands on its end."""

from micropython import const

from lib.compat import cos, sin, sqrt
from lib.control.profile import speed_for
from lib.control.steering import FULL_SPEED, Steering
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, direction_deg, point_from, wrap_deg
from lib.motions import move, patience_ms

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

_LOOK_AHEAD_MM = const(60)  # it steers at the track this far on ...
_LOOK_AHEAD_S = 0.45  # ... or this long ahead, if that is further. Nearer for long, and it would weave
_LAST_LOOK_SHARE = 0.7  # of the way left, at most: the landing cannot make good a miss to one side
_LANDING_MM = const(15)  # the landing begins this far before it must brake
_EARLY_SHARE = 0.42  # of a change of bend, that is made before the bend: a little under half


class Stance:
    """A place, and a way to face that is not wrapped."""

    def __init__(self, x_mm: float, y_mm: float, heading_deg: float):
        self.x_mm = x_mm
        self.y_mm = y_mm
        self.heading_deg = heading_deg

    def pose(self) -> "tuple[float, float, float]":
        return self.x_mm, self.y_mm, self.heading_deg

    def sees(self, x_mm: float, y_mm: float) -> "tuple[float, float]":
        """How far ahead that place is, and how far to the right."""
        x_mm -= self.x_mm
        y_mm -= self.y_mm
        heading_rad = self.heading_deg % 360 * RAD_PER_DEG
        cosine, sine = cos(heading_rad), sin(heading_rad)
        return x_mm * cosine + y_mm * sine, y_mm * cosine - x_mm * sine

    def moved(self, forward_mm: float, angle_deg: float = 0) -> "Stance":
        """Where a line, an arc or a turn ends."""
        half_rad = angle_deg * RAD_PER_DEG / 2
        chord_mm = forward_mm * sin(half_rad) / half_rad if half_rad else forward_mm
        x_mm, y_mm = point_from(self.x_mm, self.y_mm, (self.heading_deg + angle_deg / 2) % 360, chord_mm)
        return Stance(x_mm, y_mm, self.heading_deg + angle_deg)


class Piece:
    """Of a track. It sets out as `start` faces, and turns clockwise by `bend_deg_mm` in each mm."""

    def __init__(self, start: Stance, length_mm: float, bend_deg_mm: float = 0):
        self.start = start
        self.length_mm = length_mm
        self.bend_deg_mm = bend_deg_mm

    def at(self, along_mm: float) -> Stance:
        return self.start.moved(along_mm, along_mm * self.bend_deg_mm)


class Track(Steering):
    """Its last piece is a line. It looks ahead only as far as it must to brake."""

    def __init__(
        self, robot: "Robot", pieces: "list[Piece]", backward: bool, power_pct: int, speed_mm_s: float
    ):
        super().__init__(robot, backward)
        self.fastest_mm_s = FULL_SPEED  # nothing will make it stop at short notice
        self._pieces = pieces
        self._power_pct, self._speed_mm_s = robot.drive.pace(power_pct, speed_mm_s)
        self._along_mm = 0.0
        self._enter(0)

    def drive(self) -> "Steps":
        outcome = yield from self.follow(self._decide, 1 << 29, 0)
        if outcome != "landing":
            return outcome
        last = self._pieces[-1]
        way = -1 if self.backward else 1
        turn_mm = (
            wrap_deg(last.start.heading_deg - self.heading_deg + 90 - 90 * way) * self.robot.drive.mm_per_deg
        )
        forward_mm = way * (last.length_mm - self._along_mm)
        return (yield from move(self.robot, forward_mm, turn_mm, self._power_pct, None, self._speed_mm_s))

    def _limit_mm_s(self, piece: Piece) -> float:
        """On an arc the tyres must grip, the outer wheel keep up, and the inner have time to slow down."""
        if not piece.bend_deg_mm:
            return self._speed_mm_s
        drive = self.robot.drive
        bend = abs(piece.bend_deg_mm)
        share = min(piece.length_mm / self.robot.settings.tread_mm, 1)
        return min(
            self._speed_mm_s,
            sqrt(drive.braking_mm_s2(self._power_pct) * DEG_PER_RAD / bend * share),
            drive.top_speed_mm_s(self._power_pct) / (1 + bend * drive.mm_per_deg),
        )

    def _enter(self, index: int) -> None:
        """Finds that piece's limit, and the speed at its end from which the rest can be slowed for."""
        pieces = self._pieces
        piece = pieces[index]
        self._index = index
        self._limit = exit_mm_s = self._limit_mm_s(piece)
        wheel_mm = piece.length_mm * (1 + abs(piece.bend_deg_mm) * self.robot.drive.mm_per_deg)
        self._until_ms = self.elapsed_ms + patience_ms(self.robot, wheel_mm, self._power_pct, exit_mm_s)
        exit_mm_s = min(exit_mm_s, self.robot.drive.top_speed_mm_s(self._power_pct))
        room_mm = 0.0
        while speed_for(room_mm, 0, self.braking_mm_s2, 1) < exit_mm_s:
            index += 1
            limit_mm_s = self._limit_mm_s(pieces[index]) if index < len(pieces) else 0
            exit_mm_s = min(exit_mm_s, speed_for(room_mm, 0, self.braking_mm_s2, 1, limit_mm_s))
            if index < len(pieces):
                room_mm += pieces[index].length_mm
        self._exit_mm_s = exit_mm_s

    def _decide(self) -> "str | None":
        drive = self.robot.drive
        pieces = self._pieces
        piece = pieces[self._index]
        ahead_mm, right_mm = piece.at(self._along_mm).sees(self.x_mm, self.y_mm)
        self._along_mm += ahead_mm
        while self._along_mm > piece.length_mm and piece is not pieces[-1]:
            self._along_mm -= piece.length_mm
            self._enter(self._index + 1)
            piece = pieces[self._index]
        if self.robot.in_contact():
            return "contact"
        if self.elapsed_ms > self._until_ms:
            return "timed_out"

        now_mm_s = abs(drive.forward_mm_s)
        left_mm = piece.length_mm - self._along_mm
        speed_mm_s = self._limit
        bend = piece.bend_deg_mm
        look_mm = _LOOK_AHEAD_S * now_mm_s
        if piece is pieces[-1]:
            if speed_for(left_mm - _LANDING_MM, now_mm_s, self.braking_mm_s2, drive.frame_ms) <= now_mm_s:
                return "landing"
            look_mm = min(look_mm, _LAST_LOOK_SHARE * left_mm)
        else:
            exit_mm_s = self._exit_mm_s
            speed_mm_s = min(
                speed_mm_s, speed_for(left_mm, now_mm_s, self.braking_mm_s2, drive.frame_ms, exit_mm_s)
            )
            # The wheels take time to change to the next bend, so they begin early.
            next_bend = pieces[self._index + 1].bend_deg_mm
            exit_mm_s = min(now_mm_s, exit_mm_s)
            change_s = (
                2
                * exit_mm_s
                * abs(next_bend - bend)
                * drive.mm_per_deg
                / drive.braking_mm_s2(self._power_pct)
            )
            if left_mm < exit_mm_s * (_EARLY_SHARE * change_s + drive.frame_ms / 2000):
                bend = next_bend
                speed_mm_s = min(speed_mm_s, self._exit_mm_s)
        aim_deg = piece.start.heading_deg + self._along_mm * piece.bend_deg_mm
        aim_deg -= direction_deg(max(_LOOK_AHEAD_MM, look_mm), right_mm)
        self.head(aim_deg, speed_mm_s, self._power_pct, bend)
        return None
