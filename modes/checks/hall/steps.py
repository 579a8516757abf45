"""The steps of the hall check. Each leaves raw figures in `run.measured`; `posthunt hall` works them out.

The robot starts with its nose on a post. Once it has backed off, it calls that place the origin.
"""

from micropython import const

from lib.compat import atan2, sqrt
from lib.geometry import RAD_PER_DEG
from lib.motions import come_to_rest, straight, turn, wait

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps
    from lib.robot import Robot
    from modes.checks.hall.ear import Ear
    from modes.checks.hall.notes import HallNotes

_HAND_AWAY_MS = const(500)
_GRIP_MS_PER_PCT = const(60)
_HARDEST_PUSH_PCT = const(80)
_SLIPPED_MM = const(25)  # more than the gap, the backlash and the tyres' give together
_STANDS_MS = const(100)
_FRICTION_STEP_MS = const(180)
_MOST_FRICTION_PCT = const(40)
_SWEPT_FROM_MM = const(300)  # near enough to echo at the beam's very edge
_SWEEP_DEG = const(62)  # to each side of a sonar's axis
_SWEEP_DEG_S = const(45)  # a slow sonar still reads every few degrees
_LINE_WITHIN_MM = const(3000)
_LINE_MM_S = const(420)  # it can stop from this before its axle is over the line
_LINE_CONTRAST_PCT = const(20)
_NEAR_MM = const(200)
_FLOOR_READINGS = const(60)
_LISTEN_MS = const(600)
_HEARD_MS = const(180)  # of those; longer than a stray reading lasts
_LONGEST_HEARD_MS = const(1600)
_LIVE_WAVERS = const(2)
_NEXT_STOP_PCT = const(82)  # so that halfway between two stops is within 11 % of both
_NEAREST_STOP_MM = const(500)
_LAST_STOP_MS = const(53000)  # none is begun later, so that the check ends within a minute


def grip(robot: "Robot", run: "HallNotes") -> "Steps":
    """Pushes ever harder. The duty at which the wheels last stood is the most that they grip."""
    run.report = ["ended early"]  # unless it gets to the end
    yield from wait(robot, _HAND_AWAY_MS)
    run.measured["battery_mv"] = robot.hub.battery_mv()
    began_ms = moved_ms = robot.now_ms
    last_mm = stood_mm = robot.pose.distance_mm()
    duty_pct = stood_pct = 0
    while duty_pct < _HARDEST_PUSH_PCT:
        yield None
        travel_mm = robot.pose.distance_mm()
        if travel_mm != last_mm:
            last_mm, moved_ms = travel_mm, robot.now_ms
        elif robot.now_ms - moved_ms >= _STANDS_MS:
            stood_mm, stood_pct = travel_mm, duty_pct
        if travel_mm - stood_mm > _SLIPPED_MM:
            run.measured["grip_pct"] = stood_pct
            break
        duty_pct = (robot.now_ms - began_ms) // _GRIP_MS_PER_PCT
        robot.drive.set_duties(duty_pct, duty_pct)
    yield from come_to_rest(robot)
    settings = robot.settings
    surface_mm = _SWEPT_FROM_MM + max([ear.ahead_mm for ear in run.ears] + [0])
    run.measured["post_mm"] = surface_mm + settings.post_diameter_mm // 2
    outcome = yield from straight(robot, settings.nose_mm - surface_mm)
    robot.pose.reset()
    return outcome


def friction(robot: "Robot", run: "HallNotes") -> "Steps":
    """Raises the duty of a spin, a point at a time, until the wheels turn. The sonar listens meanwhile."""
    yield from come_to_rest(robot)
    ear, began_ms = run.ears[0], robot.now_ms
    ear.expected_mm, ear.wavers = round(_surface_mm(robot, run)) - ear.ahead_mm, 0
    turned_before = False  # one step is no proof: the last move's final creep can look the same
    for duty_pct in range(1, _MOST_FRICTION_PCT):
        before = robot.pose.snapshot
        robot.drive.set_duties(-duty_pct, duty_pct)
        yield from wait(robot, _FRICTION_STEP_MS)
        now = robot.pose.snapshot
        turned = now.left_ticks < before.left_ticks and now.right_ticks > before.right_ticks
        if turned and turned_before:
            run.measured["friction_pct"] = duty_pct - 1
            break
        turned_before = turned
    run.measured["ms_per_waver"] = (robot.now_ms - began_ms) // max(ear.wavers, 1)
    yield from come_to_rest(robot)
    return "done"


def beams(robot: "Robot", run: "HallNotes") -> "Steps":
    """Sweeps each sonar across the post, there and back."""

    def note_angle() -> None:
        for ear in run.ears:
            ear.turned_cdeg = round(100 * abs(robot.pose.now()[2] - from_deg))

    outcome = yield from _face(robot, -_SWEEP_DEG)
    for way in (1, -1):
        if outcome != "done":
            break
        from_deg = robot.pose.now()[2]
        for ear in run.ears:
            ear.expected_mm = round(_surface_mm(robot, run)) - ear.ahead_mm
            ear.sweeps.append([])
        span_deg = 2 * _SWEEP_DEG - run.ears[-1].facing_deg
        outcome = yield from turn(robot, way * span_deg, _SWEEP_DEG_S, note_angle)
        for ear in run.ears:
            ear.sweeps[-1].append(2 * ear.turned_cdeg)
            ear.turned_cdeg = -1
    return outcome


def sprint(robot: "Robot", run: "HallNotes") -> "Steps":
    """Full duty from rest, away from the post. The floor is read first, so that the line can end it."""
    outcome = yield from _face(robot, -180)
    if outcome != "done":
        return outcome
    yield from come_to_rest(robot)
    run.measured["floor_cpct"] = yield from _read_floor(robot)
    robot.drive.set_duties(100, 100)
    robot.write_motors()
    run.begin_sprint()
    changed_at_mm: "list[float]" = []
    near_mm: "dict[int, bool]" = {}  # what is really there comes nearer, and a false echo does not
    while run.is_sprinting():
        yield None
        if robot.front_sonar.distance_mm < _NEAR_MM:
            near_mm[robot.front_sonar.distance_mm] = True
        if _sees_line(robot, run, changed_at_mm) or len(near_mm) > 1:
            return "no_room"
    run.measured["window_ms"] = run.window_ms
    for index, (looks, total_ms, ticks) in enumerate(run.windows):
        if looks:
            run.measured["sprint_us_" + str(index)] = 1000 * total_ms // looks
            run.measured["sprint_dticks_" + str(index)] = 5 * ticks // looks  # tenths, of one wheel
    yield from come_to_rest(robot)
    return "done"


def line(robot: "Robot", run: "HallNotes") -> "Steps":
    """Drives on until the floor changes, and reads the middle of the line at rest."""
    changed_at_mm: "list[float]" = []

    def sees_line() -> "str | None":
        return "line" if _sees_line(robot, run, changed_at_mm) else None

    outcome = yield from _face(robot, -180)
    if outcome == "done":
        left_mm = _LINE_WITHIN_MM + robot.settings.floor_ahead_mm - _surface_mm(robot, run)
        outcome = yield from straight(robot, left_mm, _power_pct(robot), _NEAR_MM, sees_line)
    if outcome != "line":
        return outcome
    yield from come_to_rest(robot)
    middle_mm = changed_at_mm[0] + robot.settings.line_width_mm // 3  # it was seen a little way in
    yield from straight(robot, middle_mm - robot.pose.distance_mm())
    run.measured["line_cpct"] = yield from _read_floor(robot)
    return "done"


def ranges(robot: "Robot", run: "HallNotes") -> "Steps":
    """Comes back to the post in stages, and listens at each stop with the sonars that have yet to hear it."""
    deaf = run.ears[:]
    stop_mm = min(_surface_mm(robot, run), 0.95 * robot.settings.sonar_range_mm)
    while deaf and stop_mm > _NEAREST_STOP_MM and robot.now_ms - run.started_ms < _LAST_STOP_MS:
        outcome = yield from _face(robot, _bearing_deg(robot, run))
        if outcome == "done":
            outcome = yield from straight(robot, _surface_mm(robot, run) - stop_mm, _power_pct(robot))
        for ear in deaf[:]:
            if outcome == "done":
                outcome = yield from _face(robot, _bearing_deg(robot, run) - ear.facing_deg)
            if outcome != "done":
                return outcome
            ear.expected_mm = round(_surface_mm(robot, run)) - ear.ahead_mm
            verdict = yield from _try_for_echo(robot, ear)
            run.measured[ear.device.part + "_" + verdict + "_mm"] = ear.expected_mm
            if verdict == "heard":
                deaf.remove(ear)
        stop_mm = stop_mm * _NEXT_STOP_PCT / 100
    run.report = ["measured"]
    return "done"


def sum_up(robot: "Robot", run: "HallNotes") -> "Steps":
    """Works through the sonars' notes, a piece a frame."""
    robot.drive.brake()
    run.report.append("fetch the log")
    for ear in run.ears:
        yield None
        part = ear.device.part
        run.measured[part + "_refresh_ms"] = refresh_ms = ear.refresh_ms()
        run.measured[part + "_holds"] = int(ear.holds_echoes)
        for index, sweep in enumerate(ear.sweeps):
            yield None
            width_cdeg = ear.echo_width_cdeg(sweep, refresh_ms * _SWEEP_DEG_S // 10)
            run.measured[part + "_echo_cdeg_" + str(index)] = width_cdeg
    return "done"


def _try_for_echo(robot: "Robot", ear: "Ear") -> "Steps":
    """Returns "heard", "unheard" or "unsure": a held echo of some wall may be as far off as the post."""
    began_ms, heard_ms, ear.wavers = robot.now_ms, 0, 0
    while robot.now_ms - began_ms < _LISTEN_MS + heard_ms and heard_ms < _LONGEST_HEARD_MS:
        yield None
        heard_ms += robot.dt_ms * ear.hears_post()
        if heard_ms >= _HEARD_MS and (ear.wavers >= _LIVE_WAVERS or not ear.holds_echoes):
            return "heard"
    return "unsure" if heard_ms >= _HEARD_MS else "unheard"


def _read_floor(robot: "Robot") -> "Generator[None, None, int]":
    total = 0
    for _ in range(_FLOOR_READINGS):
        yield None
        total += robot.floors[0].value
    return 100 * total // _FLOOR_READINGS


def _sees_line(robot: "Robot", run: "HallNotes", changed_at_mm: "list[float]") -> bool:
    """The floor has read lighter or darker for two frames. `line_pct` is no help: it is yet to be found."""
    if abs(robot.floors[0].value - run.measured["floor_cpct"] // 100) < _LINE_CONTRAST_PCT:
        changed_at_mm.clear()
    else:
        changed_at_mm.append(robot.pose.distance_mm())
    return len(changed_at_mm) > 1


def _power_pct(robot: "Robot") -> int:
    return min(100, 100 * _LINE_MM_S // robot.drive.top_speed_mm_s(100))


def _face(robot: "Robot", heading_deg: float) -> "Steps":
    return turn(robot, heading_deg - robot.pose.now()[2])


def _surface_mm(robot: "Robot", run: "HallNotes") -> float:
    """From the axle to the post's surface."""
    x_mm, y_mm, _ = robot.pose.now()
    x_mm -= run.measured["post_mm"]
    return sqrt(x_mm * x_mm + y_mm * y_mm) - robot.settings.post_diameter_mm / 2


def _bearing_deg(robot: "Robot", run: "HallNotes") -> float:
    x_mm, y_mm, _ = robot.pose.now()
    return atan2(-y_mm, run.measured["post_mm"] - x_mm) / RAD_PER_DEG
