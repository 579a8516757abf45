"""Mode 2. Looks straight ahead by sonar, and branches on how far from the start the post there is."""

from micropython import const

from lib.motions import next_readings

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Generator

    from lib.hints import Steps
    from lib.hunt.run import Run
    from lib.robot import Robot

_READINGS = const(5)
_BAND_MM = const(200)  # each side of the arena's centre: 1600 to 2000 mm in the usual arena
_MOST_SIDESTEPS = const(3)  # a wide beam can keep one post in view through all of them
_IN_BEAM_MM = const(700)


def search_ahead(robot: "Robot", run: "Run") -> "Steps":
    readings_mm = run.lane_mm
    run.note_lane([])
    if not readings_mm:
        readings_mm = yield from _look(robot, run)
    branches = [_branch(run, reading_mm) for reading_mm in readings_mm]
    branch = _agreed(branches)
    if not branch:  # they straddle a threshold: read again, and then take the safer branch
        readings_mm = yield from _look(robot, run)
        again = [_branch(run, reading_mm) for reading_mm in readings_mm]
        branch = _agreed(again) or ("too_near" if (branches + again).count("too_near") > 1 else "clear")

    if branch == "too_near" and run.sidesteps >= _MOST_SIDESTEPS:
        return "still_blocked"
    if branch == "post_at_centre":
        for _ in range(_READINGS):  # the map may need another echo or two
            post = run.field.post_near(run.field.centre.x_mm, robot.pose.now()[1], _IN_BEAM_MM)
            if post:
                run.aim_at(post, as_centre=True)
                return "post_at_centre"
            yield from next_readings(robot.front_sonar, 1)
        return "clear"
    return branch


def _look(robot: "Robot", run: "Run") -> "Generator[None, None, list[float]]":
    """Distances from the start to the centre of whatever is ahead."""
    offset_mm = robot.pose.now()[0] + robot.settings.front_sonar_ahead_mm + run.field.post_radius_mm
    return next_readings(robot.front_sonar, _READINGS, offset_mm)


def _branch(run: "Run", distance_mm: float) -> str:
    if distance_mm <= run.field.centre.x_mm - _BAND_MM:
        return "too_near"
    return "post_at_centre" if distance_mm < run.field.centre.x_mm + _BAND_MM else "clear"


def _agreed(branches: "list[str]") -> "str | None":
    """The branch that all readings but one point to, since one may be wild."""
    for branch in branches:
        if branches.count(branch) >= len(branches) - 1:
            return branch
    return None
