"""Follows a planned route without stopping between its legs, and plans it again as the map changes.

A mode hands `travel` a function that either returns an outcome or names the goal with `head_for`.
"""

from micropython import const

from lib.compat import asin, sin
from lib.control.steering import FULL_SPEED
from lib.geometry import DEG_PER_RAD, RAD_PER_DEG
from lib.hunt.driving.driver import Driver
from lib.hunt.driving.locating import Locator
from lib.hunt.driving.route import cuts, leg_between, plan
from lib.hunt.posts.post import Post, Spot

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.hunt.driving.route import Bend
    from lib.hunt.run import Run
    from lib.robot import Robot

_TRAVEL_MS = const(30000)
_DECIDE_MS = const(75)  # deciding is much of a slow hub's work
_REPLAN_MS = const(500)
_PROGRESS_MM = const(200)  # a robot that has not got this far from where it was
_PROGRESS_MS = const(9000)  # in this time needs another plan
_INWARD_DEG_PER_MM = 0.33  # near a circle; more would weave at full speed
_FORESEEN_SHARE = 0.85  # of the bend round a circle; the rest errs outward, which is the safe side
_ON_CIRCLE_MM = const(100)
_SONAR_ROOM_MM = const(70)  # before the nose
_CREEP_MM_S = const(60)
_FAR_BEHIND = const(4)  # with more of the map's jobs than this waiting,
_THINKING_MM_S = const(300)  # the robot drives no faster
_LINE_SEEN_S = 0.06  # the line must stay under the sensor this long, in case a frame is late


class Pilot(Driver):
    def __init__(self, robot: "Robot", run: "Run"):
        super().__init__(robot, run)
        self.here = Spot(self.x_mm, self.y_mm)
        self.locator = Locator(self, run, self.here)
        self.head_for(self.here, 0)
        self._bends: "list[Bend]" = []  # still to come before the goal
        self._replan_ms = 0
        # Slow enough to see the line, and to stop before the axle has crossed it.
        self._top_mm_s = min(
            robot.settings.line_width_mm / max(_LINE_SEEN_S, robot.drive.frame_ms / 700),
            run.clearance.edge_mm / (1.5 * robot.settings.motor_lag_ms / 1000 + _LINE_SEEN_S / 2),
        )

    def head_for(self, goal: Spot, speed_mm_s: float = FULL_SPEED, radius_mm: float = 0) -> None:
        """That place, or a clockwise circle of that radius round it."""
        self._goal = goal, radius_mm
        self._speed_mm_s = speed_mm_s

    def travel(self, decide: "Watch") -> "Steps":
        """Until `decide` returns an outcome, or the robot gets nowhere: "timed_out"."""
        mark = Spot(self.x_mm, self.y_mm)
        check_ms = _PROGRESS_MS

        def step() -> "str | None":
            nonlocal check_ms
            self.here.move_to(self.x_mm, self.y_mm)
            if self.elapsed_ms > check_ms:
                if self.here.distance_mm(mark) < _PROGRESS_MM:
                    self.run.mapper.note_knock()  # the next try then begins by locating what is in the way
                    return "timed_out"
                mark.move_to(self.x_mm, self.y_mm)
                check_ms += _PROGRESS_MS
            speeds = self.locator.speeds()
            if not speeds:
                outcome = decide()
                if outcome:
                    return outcome
                speeds = self._speeds_toward(self._next_bend())
            speed_mm_s, turn_mm_s = speeds
            if not self.go(min(speed_mm_s, self._most_mm_s()), turn_mm_s, self.robot.settings.cruise_pct):
                self._replan_ms -= _REPLAN_MS // 2
            return None

        return self.follow(step, _TRAVEL_MS, _DECIDE_MS)

    def _next_bend(self) -> "Bend":
        bends = self._bends
        if self.elapsed_ms >= self._replan_ms:
            self._replan_ms = self.elapsed_ms + _REPLAN_MS
            ends: "list[Bend]" = [(self.here, 0), self._goal]
            self.run.mapper.think(plan(self.run.clearance, ends, self.heading_deg, bends))
        while bends:
            post, radius_mm = bends[0]
            if cuts(leg_between((self.here, 0), bends[1] if bends[1:] else self._goal), post, abs(radius_mm)):
                return bends[0]
            bends.pop(0)
        return self._goal

    def _speeds_toward(self, bend: "Bend") -> "tuple[float, float]":
        spot, radius_mm = bend
        distance_mm, toward_deg = self.locate(spot.x_mm, spot.y_mm)
        size_mm = abs(radius_mm)
        off_deg = bend_deg_mm = 0.0
        if size_mm:
            off_deg = 90 - max(distance_mm - size_mm, -_ON_CIRCLE_MM) * _INWARD_DEG_PER_MM
            if distance_mm > size_mm:  # close by, a true tangent bends too sharply
                off_deg = max(asin(size_mm / distance_mm) * DEG_PER_RAD, off_deg)
        aim_deg = toward_deg - off_deg if radius_mm > 0 else toward_deg + off_deg
        self.locator.look_along(bend, aim_deg)
        if size_mm and distance_mm < size_mm + _ON_CIRCLE_MM:  # the aim turns with the post's direction
            abeam = sin((toward_deg - self.heading_deg) * RAD_PER_DEG)
            bend_deg_mm = _FORESEEN_SHARE * DEG_PER_RAD * abeam**3 / distance_mm
        elif isinstance(spot, Post) and self.locator.is_awaited(spot):
            aim_deg = toward_deg  # so that the swing to its circle will show an edge of its echo
        return self.locator.speeds() or self.aim(aim_deg, self._speed_mm_s, bend_deg_mm)

    def _most_mm_s(self) -> float:
        """Whatever the map says, it must be able to stop before what the sonar hears."""
        stale_mm = self.robot.drive.forward_mm_s * self.robot.front_sonar.refresh_ms // 500  # a median is old
        room_mm = self.heard_mm() - stale_mm - _SONAR_ROOM_MM
        top_mm_s = _THINKING_MM_S if self.run.mapper.backlog() > _FAR_BEHIND else self._top_mm_s
        if room_mm > top_mm_s:
            return top_mm_s
        return min(top_mm_s, _CREEP_MM_S + self.stopping_speed_mm_s(room_mm))
