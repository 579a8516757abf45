"""Follows one edge of a line with one floor sensor, along a trail.

Where the trail ends, the axle goes to that place, and the sensor swings round until it meets the edge again.
"""

from micropython import const

from lib.compat import sqrt
from lib.control.profile import speed_for
from lib.control.tracks import Stance
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG, clamp
from lib.mission.spot import SEEK_MM_S, SPOT_MM, Spot
from lib.mission.trail import Trail
from lib.motions import move, patience_ms, stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps, Watch
    from lib.robot import Robot

_USUAL_MM_S = const(150)
_WARY_MM_S = const(100)  # while the edge is out of sight
_WARY_MM = const(15)  # with no mark for this far ...
_TIGHT = 0.65  # ... it slows toward this share of that, and turns so much more tightly
_GIVEN_UP = const(7)  # mm/s for each mm that it does so
_REGAINED = const(2)  # and for each that goes well
_REACTION_MS = const(45)  # and a frame: the sensor is brought back to the edge over this time ...
_REACTION_MM = const(8)  # ... but no less of a distance, or a slow robot would turn up every crossing
_BEND = 3.6  # an error that lasts this many of those is taken for a bend

_ASIDE_MM = const(40)  # from anywhere on a line, this far to one side is floor
_MOST_ASIDE_DEG = const(60)
_INWARD_DEG = const(140)  # toward the line's side. Further round lies the line that it came by
_OUTWARD_DEG = const(160)
_BACK_DEG = const(155)


def follow_line(robot: "Robot", distance_mm: float, side: int, speed_mm_s: float) -> "Steps":
    """Along the line's right edge if `side` is 1, or its left if -1. "lost" if the edge is not there."""
    pose = robot.pose
    speed_mm_s = min(speed_mm_s or _USUAL_MM_S, 1000 * SPOT_MM / robot.hub.frame_ms)
    due_ms = robot.now_ms + 2 * patience_ms(robot, distance_mm, 100, min(speed_mm_s, _WARY_MM_S))
    end_mm = pose.distance_mm() + distance_mm
    came_deg = pose.now()[2]  # the way that the line ran before the last corner

    # Out over the floor and back onto the line, which shows both shades.
    aside_deg = side * min(_ASIDE_MM * DEG_PER_RAD / robot.settings.floor_ahead_mm, _MOST_ASIDE_DEG)
    outcome = yield from _pivot(robot, came_deg + aside_deg)
    if outcome != "done":
        return outcome
    spot = Spot(robot, 0)
    outcome, readings_pct = yield from _swing_to_edge(robot, spot, side, came_deg - aside_deg, SEEK_MM_S)
    if outcome == "edge" and not spot.learn(readings_pct):
        outcome = "done"

    while outcome == "edge":
        trail = Trail(spot.stance(), side)
        for _ in _track(robot, spot, trail, end_mm, speed_mm_s):
            if robot.in_contact() or robot.now_ms > due_ms:
                return "contact" if robot.now_ms <= due_ms else "timed_out"
            if not trail.is_long() and abs(pose.now()[2] - came_deg) > _BACK_DEG:
                return "lost"  # it is going back the way that it came
            yield None
        yield from stop(robot)
        if not trail.has_ended():
            return (yield from move(robot, end_mm - pose.distance_mm(), 0))
        edge = trail.edge
        if trail.is_long():
            came_deg = edge.heading_deg
        outcome = yield from move(robot, Stance(*pose.now()).sees(edge.x_mm, edge.y_mm)[0], 0)
        for way in (trail.corner_way, -trail.corner_way):
            if outcome == "done":
                to_deg = edge.heading_deg + way * (_OUTWARD_DEG if way == side else _INWARD_DEG)
                outcome = (yield from _swing_to_edge(robot, spot, side, to_deg, 2 * SEEK_MM_S))[0]
    if outcome == "done":
        outcome = yield from _pivot(robot, came_deg)
    return "lost" if outcome == "done" else outcome


def _pivot(robot: "Robot", to_deg: float, rate_deg_s: float = 0, watch: "Watch | None" = None) -> "Steps":
    """About the point of the axle that is straight behind the sensor."""
    angle_deg = to_deg - robot.pose.now()[2]
    forward_mm, turn_mm = robot.settings.floor_right_mm * RAD_PER_DEG, robot.drive.mm_per_deg  # for a degree
    speed_mm_s = rate_deg_s * (abs(forward_mm) + turn_mm)
    return move(robot, angle_deg * forward_mm, angle_deg * turn_mm, 0, watch, speed_mm_s)


def _swing_to_edge(
    robot: "Robot", spot: Spot, side: int, to_deg: float, speed_mm_s: float
) -> "Generator[bool | None, None, tuple[str, list[int]]]":
    """Turns toward that heading: "edge" with the sensor on it, or else "done". Also returns all it read."""
    deg_per_mm = DEG_PER_RAD / robot.settings.floor_ahead_mm
    before_deg = robot.pose.now()[2]
    is_inward = (to_deg - before_deg) * side < 0
    was_short = False
    edge_deg: "float | None" = None
    readings_pct = []

    def watch() -> "str | None":
        nonlocal before_deg, was_short, edge_deg
        heading_deg = robot.pose.now()[2]
        readings_pct.append(spot.sensor.value)
        is_short = (spot.share() < 0.5) == is_inward
        if edge_deg is None and was_short and not is_short:
            edge_deg = (before_deg + heading_deg) / 2
        before_deg, was_short = heading_deg, is_short
        is_over = edge_deg is not None and abs(heading_deg - edge_deg) > 0.8 * SPOT_MM * deg_per_mm
        return "done" if is_over else None

    outcome = yield from _pivot(robot, to_deg, speed_mm_s * deg_per_mm, watch)
    if outcome == "done" and edge_deg is not None:
        outcome = yield from _pivot(robot, edge_deg)
        outcome = "edge" if outcome == "done" else outcome
    return outcome, readings_pct


def _track(
    robot: "Robot", spot: Spot, trail: Trail, end_mm: float, top_mm_s: float
) -> "Generator[None, None, None]":
    """Until the trail ends, or the axle has come to `end_mm` and is known to be on the line."""
    drive = robot.drive
    ahead_mm = robot.settings.floor_ahead_mm
    bend = 0.0
    pace_mm_s: float = _WARY_MM_S
    while True:
        here = spot.stance()
        aside_mm = trail.see(here, spot.share())
        left_mm = end_mm - robot.pose.distance_mm() if trail.gone_mm < ahead_mm + _WARY_MM else ahead_mm
        if left_mm < 1 or trail.has_ended():
            return
        pace_mm_s = min(pace_mm_s + _REGAINED * trail.step_mm, top_mm_s)
        reaction_mm: float = _REACTION_MM
        if trail.is_blind:
            pace_mm_s = min(_WARY_MM_S, top_mm_s)
            bend = (trail.edge.heading_deg - here.heading_deg) * RAD_PER_DEG
        elif trail.gone_mm > _WARY_MM:  # in sight, but it is not keeping up: a tight bend
            pace_mm_s = min(max(pace_mm_s - _GIVEN_UP * trail.step_mm, _TIGHT * _WARY_MM_S), top_mm_s)
            reaction_mm *= _TIGHT
        stoppable_mm_s = speed_for(left_mm, drive.forward_mm_s, drive.braking_mm_s2(100) / 2, drive.frame_ms)

        reaction_mm = max(drive.forward_mm_s * (_REACTION_MS + drive.frame_ms) / 1000, reaction_mm)
        bend += aside_mm * trail.step_mm / (_BEND * reaction_mm * reaction_mm)
        slope = clamp(bend + aside_mm / reaction_mm, -2, 2)  # of the sensor's path, as the robot sees it
        forward_mm_s = min(pace_mm_s, stoppable_mm_s, drive.top_speed_mm_s(100)) / sqrt(1 + slope * slope)
        turn_rad_s = forward_mm_s * slope / ahead_mm
        drive.go(forward_mm_s + turn_rad_s * spot.right_mm, turn_rad_s * DEG_PER_RAD * drive.mm_per_deg)
        yield None
