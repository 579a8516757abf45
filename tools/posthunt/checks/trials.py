"""Every check of a motion or a mode: what to set up, what the hub should then say, and what to measure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from posthunt.checks.tape import Pose, along_mm, apart_mm, off_post_deg
from posthunt.inputs.arena import Post
from posthunt.inputs.settings import RobotSpec

_HUNT_PARTS = ("front_sonar", "floor", "ir")
_MOTION_PARTS = {"square up": ("front_sonar",), "confirm dark": ("ir",)}


@dataclass
class Seen:
    """What the person at the robot saw."""

    start: Pose
    end: Pose = (0, 0, 0)
    display: str = ""
    touched: bool = False
    pressed: list[int] = field(default_factory=list)  # the posts whose switch was pressed
    crossed_line: bool = False  # with the axle


class Measure(NamedTuple):
    what: str
    read: Callable[[Seen], float]
    least: float
    most: float
    unit: str = ""


class Trial(NamedTuple):
    menu: str
    check: str  # its name in that menu
    set_up: str
    shows: tuple[str, ...]  # the display should begin with one of these
    measures: tuple[Measure, ...] = ()
    posts: tuple[Post, ...] = ()
    start_x_mm: float = 0

    def why_not(self, robot: RobotSpec) -> str:
        """Why this robot cannot do this check. Empty if it can."""
        if self.menu == "modes" and not robot.profile.hunts:
            return f"{robot.profile.name} cannot hunt"
        needs = _HUNT_PARTS if self.menu == "modes" else _MOTION_PARTS.get(self.check, ())
        missing = [part for part in needs if not getattr(robot.ports, part)]
        return f"the robot has no {' or '.join(missing)}" if missing else ""


def _post(x_mm: float, y_mm: float = 0, facing_deg: float = 180, number: int = 1, lit: bool = True) -> Post:
    return Post(number=number, x_mm=x_mm, y_mm=y_mm, facing_deg=facing_deg, lit=lit)


def _moved(what: str, distance_mm: float, within_mm: float, bearing_deg: float = 0) -> Measure:
    def read(seen: Seen) -> float:
        return along_mm(seen.start, seen.end, bearing_deg)

    return Measure(what, read, distance_mm - within_mm, distance_mm + within_mm, "mm")


def _turned(angle_deg: float) -> Measure:
    return Measure("turned", lambda seen: seen.end[2] - seen.start[2], angle_deg - 3, angle_deg + 3, "°")


def _facing(post: Post, within_deg: float) -> Measure:
    return Measure("angle to the post", lambda s: off_post_deg(s.end, post), -within_deg, within_deg, "°")


def _gap(post: Post, robot: RobotSpec, least_mm: float, most_mm: float) -> Measure:
    touching_mm = robot.body.nose_mm + robot.contest.post_diameter_mm / 2

    def read(seen: Seen) -> float:
        return apart_mm(seen.end, (post.x_mm, post.y_mm, 0)) - touching_mm

    return Measure("nose to post", read, least_mm, most_mm, "mm")


def _presses(count: int) -> Measure:
    return Measure("switches pressed", lambda seen: len(seen.pressed), count, count)


_NO_TOUCH = Measure("posts touched", lambda seen: seen.touched, 0, 0)
_DONE = ("done",)


def trials(robot: RobotSpec) -> list[Trial]:
    """In the order of the hub's menus, less any that needs a number which this robot cannot read."""
    return [
        trial
        for trial in _motion_trials() + _mode_trials(robot)
        if trial.why_not(robot) or all(post.number <= robot.highest_number for post in trial.posts)
    ]


def _motion_trials() -> list[Trial]:
    off_centre = _post(400, 50, facing_deg=0)
    back_at_start = Measure("from the start", lambda seen: apart_mm(seen.start, seen.end), 0, 40, "mm")
    rows = [
        ("straight", "1.2 m of clear floor ahead", _DONE, (_moved("forward", 1000, 10),)),
        ("reverse", "1.2 m of clear floor behind", _DONE, (_moved("back", 1000, 10, 180),)),
        *(
            (f"turn {angle}", "room to spin", _DONE, (_turned(angle),))
            for angle in (10, -10, 90, -90, 180, -180)
        ),
    ]
    return [
        *(Trial("motions", *row, start_x_mm=1000 * (row[0] == "reverse")) for row in rows),
        Trial(
            "motions",
            "square up",
            "a post 400 mm ahead and 50 mm to the right, facing away",
            _DONE,
            (_facing(off_centre, 6),),
            (off_centre,),
        ),
        Trial(
            "motions",
            "circle",
            "a post 300 mm to the right",
            _DONE,
            (_NO_TOUCH, back_at_start),
            (_post(0, 300),),
        ),
        Trial(
            "motions",
            "confirm dark",
            "post 1, 300 mm ahead, facing the robot",
            ("still lit",),
            (),
            (_post(300),),
        ),
        Trial(
            "motions", "confirm dark", "the same, with its IR off", ("dark",), (), (_post(300, lit=False),)
        ),
    ]


def _mode_trials(robot: RobotSpec) -> list[Trial]:
    def trial(check: str, set_up: str, shows: str, measures: tuple[Measure, ...], *posts: Post) -> Trial:
        return Trial("modes", check, set_up, tuple(shows.split(" or ")), measures, posts)

    least_x_mm, most_x_mm, _, _ = robot.contest.bounds_mm()
    centre_mm = (least_x_mm + most_x_mm) / 2
    line_mm = most_x_mm - robot.contest.line_width_mm
    branches = (
        (-500, "too near"),
        (0, "post at centre"),
        (500, "clear"),
        (-200, "too near or post at centre"),
        (200, "post at centre or clear"),
    )
    lit, dark = _post(1000), _post(1000, facing_deg=0)
    right, beyond = _post(0, 1000), _post(1000, -1000, number=2)
    near, near_away, in_the_way = _post(300), _post(300, facing_deg=0), _post(500, facing_deg=0)
    at_centre = Measure("from the centre", lambda seen: apart_mm(seen.end, (centre_mm, 0, 0)), 0, 100, "mm")
    off_line = Measure(
        "floor sensor to line",
        lambda seen: line_mm - seen.end[0] - robot.sensors.floor_ahead_mm,
        50,
        200,
        "mm",
    )
    inside = Measure("times over the line", lambda seen: seen.crossed_line, 0, 0)
    on_switch_side = Measure(
        "angle from the post's facing",
        lambda seen: off_post_deg((near_away.x_mm, 0, 0), _post(seen.end[0], seen.end[1])),
        -60,
        60,
        "°",
    )
    return [
        *(
            trial(
                "2 search", f"a post {centre_mm + off_mm:.0f} mm ahead", shows, (), _post(centre_mm + off_mm)
            )
            for off_mm, shows in branches
        ),
        trial(
            "3 sidestep",
            "600 mm of clear floor to the right",
            "done",
            (_moved("to the right", 300, 10, 90), _moved("forward", 0, 20), _turned(0)),
        ),
        trial("4 centre", "the robot on its start mark, in an empty arena", "arrived", (at_centre,)),
        trial("5 scan", "a post 1000 mm to the right", "done", (_facing(right, 10),), right),
        trial(
            "6 orbit scan",
            "a post 300 mm ahead, facing away, and another 1000 mm ahead and 1000 mm to the left",
            "done",
            (_NO_TOUCH, _facing(beyond, 10)),
            near_away,
            beyond,
        ),
        trial(
            "7 approach", "a post 1000 mm ahead, facing the robot", "lit", (_gap(lit, robot, 30, 150),), lit
        ),
        trial("7 approach", "the same, facing away", "contact", (_gap(dark, robot, -5, 10),), dark),
        trial("8 orbit", "a post 300 mm ahead, facing away", "lit", (_NO_TOUCH, on_switch_side), near_away),
        *(
            trial(
                "9 identify",
                f"post {number}, 300 mm ahead, facing the robot",
                f"read post {number}",
                (),
                _post(300, number=number),
            )
            for number in range(1, robot.highest_number + 1)
        ),
        trial(
            "10 capture",
            "the post that is due first, 300 mm ahead, facing the robot",
            "taken or all taken",
            (_presses(1),),
            near,
        ),
        trial(
            "10 capture",
            "the same, with a post that is not yet due",
            "not due",
            (_NO_TOUCH,),
            _post(300, number=2),
            _post(most_x_mm, robot.contest.arena_width_mm / 2, facing_deg=45),  # the due one, out of the way
        ),
        Trial(
            "modes",
            "11 line",
            "the axle 500 mm from the white line, facing it",
            ("backed off",),
            (inside, off_line),
            start_x_mm=line_mm - 500,
        ),
        trial(
            "12 recover",
            "a post 500 mm ahead, facing away",
            "no target or freed",
            (_gap(in_the_way, robot, 80, 200),),
            in_the_way,
        ),
    ]
