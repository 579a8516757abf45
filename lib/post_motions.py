"""The motions that need a post: square up to it, and confirm that it has gone dark."""

from micropython import const

from lib.motions import straight, turn

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.hints import Steps, Watch
    from lib.robot import Robot

_BACK_OFF_MM = const(110)  # leaves room to turn
_SEARCH_DEG = const(65)  # each way, for a post that is not heard at first
_CLEAR_DEG = const(95)  # this far round, even the widest beam has left a post that was met by a corner
_WIDEST_ECHO_DEG = const(135)
_STEP_DEG = const(4)  # between two readings, while an edge is sought
_SILENT_READINGS = const(3)  # running; fewer may be lost echoes
_ECHOES_ALIKE = const(3)  # so many among ...
_READINGS_KEPT = const(5)  # ... the last so many readings are a true echo
_SAME_ECHO_MM = const(45)
_SAME_POST_MM = const(130)
_DARK_MS = const(500)  # signals are lost in spells of 100 ms; five running are one in 100 000 on a bad day
_AFTERGLOW_MS = const(170)  # for this long, a look may still hold light from before the press
_NAMELESS_MS = const(1000)  # bounced light has no number either, but does not add up to this


def square_up(robot: "Robot") -> "Steps":
    """After touching a post: backs off, and turns to face its centre."""
    outcome = yield from straight(robot, -_BACK_OFF_MM)
    if outcome != "done":
        return outcome
    return (yield from face_echo(robot, _BACK_OFF_MM + robot.settings.nose_mm))


def face_echo(robot: "Robot", within_mm: float) -> "Steps":
    """Turns to the middle of the echo of a post about that near, or back again if it is "lost".

    Each edge is found by turning into the echo from outside. So the sonar's delay cancels, whatever it is,
    and so does its beam's width; and an echo that it holds after losing it does no harm.
    """
    finder = _EdgeFinder(robot, within_mm + _SAME_POST_MM)
    began_deg = _heading_deg(robot)
    edges_deg: "list[float]" = []
    while len(edges_deg) < 2:  # the left edge first
        outside_deg = edges_deg[0] + _WIDEST_ECHO_DEG if edges_deg else began_deg - _CLEAR_DEG
        outcome = yield from finder.sweep(outside_deg, 3 * _STEP_DEG, finder.has_left)
        if outcome in ("done", "left"):
            inside_deg = edges_deg[0] - _SEARCH_DEG if edges_deg else began_deg + _SEARCH_DEG
            outcome = yield from finder.sweep(inside_deg, _STEP_DEG, finder.has_entered)
        if outcome == "done":
            yield from turn(robot, began_deg - _heading_deg(robot))
            return "lost"
        if outcome != "entered":
            return outcome
        edges_deg.append(finder.edge_deg)
    return (yield from turn(robot, sum(edges_deg) / 2 - _heading_deg(robot)))


def _heading_deg(robot: "Robot") -> float:
    return robot.odometry.heading_deg(robot.pose.snapshot)


class _EdgeFinder:
    """Listens to the front sonar for a near echo, during a turn."""

    def __init__(self, robot: "Robot", near_mm: float):
        self._robot = robot
        self._near_mm = near_mm
        self._has_heard = False
        self._silent = 0
        self._recent: "list[tuple[int, float]]" = []  # each reading, and the heading that it was taken on
        self.edge_deg = 0.0

    def sweep(self, to_deg: float, step_deg: int, judge: "Watch") -> "Steps":
        robot = self._robot
        sonar = robot.front_sonar
        count = sonar.count
        self._silent = 0
        self._recent = []

        def watch() -> "str | None":
            nonlocal count
            if sonar.count == count:
                return None
            count = sonar.count
            return judge()

        return turn(robot, to_deg - _heading_deg(robot), 1000 * step_deg / sonar.refresh_ms, watch)

    def has_left(self) -> "str | None":
        self._silent += 1
        if self._robot.front_sonar.reading_mm < self._near_mm:
            self._has_heard = True
            self._silent = 0
        return "left" if self._has_heard and self._silent >= _SILENT_READINGS else None

    def has_entered(self) -> "str | None":
        """An echo counts once others like it follow. False ones, as from the other sonar, are scattered."""
        sonar = self._robot.front_sonar
        if sonar.is_doubtful:
            return None
        self._recent = self._recent[1 - _READINGS_KEPT :]
        self._recent.append((sonar.reading_mm, self._robot.odometry.heading_deg(sonar.taken_from)))
        alike_deg = [deg for echo_mm, deg in self._recent if abs(echo_mm - sonar.reading_mm) < _SAME_ECHO_MM]
        if sonar.reading_mm >= self._near_mm or len(alike_deg) < _ECHOES_ALIKE:
            return None
        self.edge_deg = alike_deg[0]
        return "entered"


def confirm_dark(robot: "Robot", number: int, back_off_mm: float = 0) -> "Steps":
    """Backs off, watching the post for longer than a signal stays lost: "dark" or "still_lit"."""
    ir = robot.ir
    from_ms = robot.now_ms + _AFTERGLOW_MS
    named = False
    dark_ms = nameless_ms = 0

    def watch() -> "str | None":
        nonlocal named, dark_ms, nameless_ms
        seen = ir.toward(0)
        named = named or (robot.now_ms > from_ms and number in seen)
        if robot.now_ms > from_ms and ir.eyes[0].lit_looks and not any(seen):
            nameless_ms += robot.dt_ms
        else:
            dark_ms += robot.dt_ms
        return None

    end_mm = robot.pose.distance_mm() - back_off_mm
    if back_off_mm:
        for _ in range(2):  # the jolt of the touch can pass for a second one
            back = straight(robot, end_mm - robot.pose.distance_mm(), robot.settings.cruise_pct, watch=watch)
            if (yield from back) == "done":
                break
        else:
            return "still_lit"  # from so near, darkness proves nothing
    while dark_ms < _DARK_MS + nameless_ms // 2 and nameless_ms < _NAMELESS_MS and not named:
        yield None
        watch()
    return "still_lit" if named or nameless_ms >= _NAMELESS_MS else "dark"
