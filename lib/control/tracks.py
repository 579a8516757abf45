"""Drives along a track of lines and arcs that is fixed on the floor, and lands on its end.

A piece of track is (x_mm, y_mm, direction_deg, length_mm, bend_deg_mm): where it begins, which way it then
runs, how long it is, and how far it turns clockwise in each mm.
"""

from micropython import const

from lib.compat import cos, sin, sqrt
from lib.control.steering import FULL_SPEED, Steering
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, direction_deg, point_from, wrap_deg
from lib.motions import move

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.robot import Robot

    Stance = tuple[float, float, float]  # x_mm, y_mm and heading_deg
    Piece = tuple[float, float, float, float, float]

_LOOK_AHEAD_MM = const(60)  # it steers at the track this far on ...
_LOOK_AHEAD_S = 0.45  # ... or this long ahead, if that is further. Nearer for long, and it would weave
_LAST_LOOK_SHARE = 0.7  # of the way left, at most: the landing cannot make good a miss to one side
_LANDING_MM = const(15)  # the landing begins this far, and a frame, before it must brake ...
_LANDING_SHARE = 0.7  # ... which takes at most this share of speed² ÷ ramp
_EARLY_SHARE = 0.42  # of a change of bend, that is made before the bend: a little under half
_PATIENCE_MS = const(2000)


def seen_from(stance: "Stance", x_mm: float, y_mm: float) -> "tuple[float, float]":
    """How far ahead that place is, and how far to the right."""
    x_mm -= stance[0]
    y_mm -= stance[1]
    heading_rad = stance[2] % 360 * RAD_PER_DEG
    cosine, sine = cos(heading_rad), sin(heading_rad)
    return x_mm * cosine + y_mm * sine, y_mm * cosine - x_mm * sine


def moved(stance: "Stance", forward_mm: float, angle_deg: float) -> "Stance":
    """Where a line, an arc or a turn ends."""
    half_rad = angle_deg * RAD_PER_DEG / 2
    chord_mm = forward_mm * sin(half_rad) / half_rad if half_rad else forward_mm
    x_mm, y_mm = point_from(stance[0], stance[1], (stance[2] + angle_deg / 2) % 360, chord_mm)
    return x_mm, y_mm, stance[2] + angle_deg


class Track:
    """Its last piece is a line."""

    def __init__(self, robot: "Robot", pieces: "list[Piece]", backward: bool, speed_mm_s: float, power: int):
        self._robot = robot
        self._pieces = pieces
        self._power_pct = power
        self._steering = steering = Steering(robot, backward)
        steering.fastest_mm_s = FULL_SPEED  # nothing will make it stop at short notice
        self._index = 0
        self._along_mm = 0.0
        self._limits = [min(speed_mm_s or FULL_SPEED, self._limit_mm_s(piece)) for piece in pieces]
        # The speed at the end of each piece, from which all that follows can still be slowed for.
        self._exits = [0.0] * len(pieces)
        for index in range(len(pieces) - 1, 0, -1):
            self._exits[index - 1] = self._speed_mm_s(index, pieces[index][3])

    def drive(self) -> "Steps":
        robot = self._robot
        top_mm_s = robot.drive.top_speed_mm_s(self._power_pct)
        planned_ms = 0.0
        for index, piece in enumerate(self._pieces):
            wheel_mm = piece[3] * (1 + abs(piece[4]) * robot.drive.mm_per_deg)
            planned_ms += 1000 * wheel_mm / min(top_mm_s, self._limits[index])
        outcome = yield from self._steering.follow(self._decide, round(2 * planned_ms) + _PATIENCE_MS, 0)
        if outcome != "landing":
            return outcome
        last = self._pieces[-1]
        way = -1 if self._steering.backward else 1
        off_deg = wrap_deg(last[2] - self._steering.heading_deg + 90 - 90 * way)
        forward_mm = way * (last[3] - self._along_mm)
        turn_mm = off_deg * robot.drive.mm_per_deg
        return (yield from move(robot, forward_mm, turn_mm, self._power_pct, None, self._limits[-1]))

    def _limit_mm_s(self, piece: "Piece") -> float:
        """On an arc the tyres must grip, and the inner wheel needs time to slow down."""
        if not piece[4]:
            return FULL_SPEED
        drive = self._robot.drive
        radius_mm = DEG_PER_RAD / abs(piece[4])
        tread_mm = 2 * DEG_PER_RAD * drive.mm_per_deg
        return sqrt(drive.braking_mm_s2(self._power_pct) * radius_mm * min(piece[3] / tread_mm, 1))

    def _speed_mm_s(self, index: int, left_mm: float) -> float:
        exit_mm_s = self._exits[index]
        stoppable = sqrt(exit_mm_s * exit_mm_s + 2 * self._steering.braking_mm_s2 * max(left_mm, 0))
        return min(self._limits[index], stoppable)

    def _decide(self) -> "str | None":
        steering = self._steering
        drive = self._robot.drive
        pieces = self._pieces
        piece = pieces[self._index]
        near = moved(piece[:3], self._along_mm, self._along_mm * piece[4])
        ahead_mm, right_mm = seen_from(near, steering.x_mm, steering.y_mm)
        self._along_mm += ahead_mm
        while self._along_mm > piece[3] and piece is not pieces[-1]:
            self._along_mm -= piece[3]
            self._index += 1
            piece = pieces[self._index]
        if self._robot.in_contact():
            return "contact"

        now_mm_s = abs(drive.forward.speed_mm_s)
        left_mm = piece[3] - self._along_mm - now_mm_s * drive.frame_ms / 2000
        ramp_mm_s2 = drive.braking_mm_s2(self._power_pct)
        bend = piece[4]
        look_mm = _LOOK_AHEAD_S * now_mm_s
        if piece is pieces[-1]:
            if left_mm < _LANDING_MM + now_mm_s * (
                _LANDING_SHARE * now_mm_s / ramp_mm_s2 + drive.frame_ms / 1000
            ):
                return "landing"
            look_mm = min(look_mm, _LAST_LOOK_SHARE * left_mm)
            speed_mm_s = self._limits[-1]
        else:
            speed_mm_s = self._speed_mm_s(self._index, left_mm)
            # The wheels take time to change to the next bend, so they begin early.
            next_bend = pieces[self._index + 1][4]
            bend_mm_s = drive.top_speed_mm_s(self._power_pct) / (1 + abs(next_bend) * drive.mm_per_deg)
            exit_mm_s = min(now_mm_s, self._exits[self._index], bend_mm_s)
            change_s = 2 * exit_mm_s * abs(next_bend - bend) * drive.mm_per_deg / ramp_mm_s2
            if left_mm < _EARLY_SHARE * exit_mm_s * change_s:
                bend = next_bend
                speed_mm_s = min(speed_mm_s, self._limits[self._index + 1])
        aim_deg = piece[2] + self._along_mm * piece[4]
        aim_deg -= direction_deg(max(_LOOK_AHEAD_MM, look_mm), right_mm)
        steering.head(aim_deg, speed_mm_s, self._power_pct, bend)
        return None
