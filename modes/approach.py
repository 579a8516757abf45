"""Mode 7. Drives at the post, watching the front IR. Stops short if it is lit, and otherwise touches it.

A switch is always lit, so a side that stays dark all the way in is safe to touch.
"""

from micropython import const

from lib.control.steering import FULL_SPEED
from lib.geometry import wrap_deg
from lib.hunt.driving.orbiting import find
from lib.hunt.driving.pilot import Pilot
from lib.hunt.driving.touching import Toucher
from lib.motions import stop

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps
    from lib.hunt.posts.post import Post
    from lib.hunt.run import Run
    from lib.robot import Robot

_NEAR_MM = const(200)  # beyond the orbit: from here on, straight at it
_ARRIVING_MM_S = const(200)
_AHEAD_DEG = const(15)
_SAME_SIDE_DEG = const(25)  # light seen from this near the same side may be the edge of the switch's
_STOPPED_MM = const(20)
_WATCH_MS = const(500)  # facing the post, before darkness is believed
_CLOSE_IN_MS = const(8000)


def approach(robot: "Robot", run: "Run") -> "Steps":
    post = run.target
    if not post:
        return "lost"
    pilot = Pilot(robot, run)
    light = _Light(robot, run, post)

    def drive_up() -> "str | None":
        light.watch()
        to_go_mm = pilot.here.distance_mm(post) - run.clearance.orbit_mm
        if post.dropped or (to_go_mm < _STOPPED_MM and not post.is_fixed):
            return "lost"
        if to_go_mm < _NEAR_MM and post.is_fixed:
            return "near"
        pilot.head_for(post, _ARRIVING_MM_S + pilot.stopping_speed_mm_s(to_go_mm - _NEAR_MM))
        return None

    outcome = yield from pilot.travel(drive_up)
    if outcome == "near":
        outcome = yield from _close_in(robot, run, post, light)
    if outcome == "contact":
        robot.drive.brake()
        run.mapper.note_touch(post)
        return outcome
    yield from stop(robot)
    if outcome != "lit":
        post.note_setback()
    return outcome


def _close_in(robot: "Robot", run: "Run", post: "Post", light: "_Light") -> "Steps":
    """Each echo of the front sonar corrects the gap."""
    toucher = Toucher(robot, run, post)
    short_mm = run.clearance.orbit_mm - run.clearance.nose_mm

    def decide() -> "str | None":
        light.watch()
        if toucher.has_touched():
            return "contact"
        if post.dropped or toucher.is_missing():
            run.mapper.note_absent(post)
            return "lost"
        to_go_mm = toucher.gap_mm - short_mm
        if light.is_seen() and to_go_mm < _STOPPED_MM:
            return "lit"
        is_dark = light.facing_ms >= _WATCH_MS and not light.is_seen()
        toucher.close_in(FULL_SPEED if is_dark else toucher.stopping_speed_mm_s(to_go_mm))
        return None

    run.expect_contact()
    return toucher.follow(decide, _CLOSE_IN_MS)


class _Light:
    """What the front IR has shown on the whole way in."""

    def __init__(self, robot: "Robot", run: "Run", post: "Post"):
        self._robot = robot
        self._run = run
        self._post = post
        self._lit_deg: "float | None" = None  # the heading on which it was last lit
        self._watched_ms = robot.now_ms
        self.facing_ms = 0

    def watch(self) -> None:
        robot = self._robot
        is_ahead = abs(find(robot, self._post)[1]) < _AHEAD_DEG
        self.facing_ms = self.facing_ms + robot.now_ms - self._watched_ms if is_ahead else 0
        self._watched_ms = robot.now_ms
        for number in robot.ir.toward(0) if is_ahead else ():
            # Another post's light does not count, unless the map gives this one that number too.
            owners = [post for post in self._run.field.posts if number and post.number == number]
            if not owners or self._post in owners or not owners[0].number_is_sure():
                self._lit_deg = robot.pose.now()[2]

    def is_seen(self) -> bool:
        lit_deg = self._lit_deg
        return lit_deg is not None and abs(wrap_deg(self._robot.pose.now()[2] - lit_deg)) < _SAME_SIDE_DEG
