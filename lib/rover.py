"""The robot, for a team's own program. Every call returns when its work is done. See docs/api.md."""

from micropython import const

from lib.control.tracks import Stance
from lib.device import Fault
from lib.geometry import RAD_PER_DEG, wrap_deg
from lib.mission.arguments import (
    FURTHEST_MM,
    LONGEST_MS,
    MOST_DEG,
    check,
    check_choice,
    check_place,
    check_power,
    check_speed,
    checked_missions,
)
from lib.mission.attachment import Attachment
from lib.mission.course import Course
from lib.mission.follow_line import follow_line
from lib.mission.nearness import stop_near
from lib.mission.session import Session
from lib.mission.square_on_line import square_on_line
from lib.mission.walls import square_on_wall
from lib.post_motions import confirm_dark, square_up
from lib.waypoints import checked_places, go_through

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Self

    from lib.hints import Hub, Settings
    from lib.mission.session import Until

_SEARCH_MM = const(2000)  # for a wall or a line: most of a table's length
_LEAST_APART_MM = const(20)  # two floor sensors, to tell a direction


class Rover:
    """`with Rover(Hub, Settings) as robot:` waits for the button, and stops the motors however it is left."""

    def __init__(self, open_hub: "Callable[[Settings], Hub]", settings: "Settings"):
        self._session = Session(open_hub(settings), settings)
        self._settings = settings
        self._speed_mm_s = self._speed_deg_s = 0.0  # from `set_speeds`

    def __enter__(self) -> "Self":
        try:
            self._session.open()
        except BaseException as error:
            self._session.close(error)
            raise
        return self

    def __exit__(self, _kind: "Any", error: "BaseException | None", _trace: "Any") -> None:
        try:
            if error is None:
                self._session.finish()
        except BaseException as late_error:
            error = late_error
            raise
        finally:
            self._session.close(error)

    # Where the robot is. Each reading lets one tick pass, so a loop that only reads keeps the robot going.

    def pose(self) -> "tuple[float, float, float]":
        """x_mm forward, y_mm to the right, and heading_deg, clockwise and not wrapped."""
        return self._session.tick().pose.now()

    def heading_deg(self) -> float:
        """Clockwise, and not wrapped: two turns read 720."""
        return self._session.tick().pose.now()[2]

    def distance_mm(self) -> float:
        """The mean travel of both wheels; reversing takes from it."""
        return self._session.tick().pose.distance_mm()

    def reset(self, x_mm: float = 0, y_mm: float = 0, heading_deg: float = 0) -> None:
        """Declares where the robot now is, and counts distance from here."""
        check_place(x_mm, y_mm)
        check("heading_deg", heading_deg, -MOST_DEG, MOST_DEG)
        self._session.declare("reset", x_mm, y_mm, heading_deg)
        self._session.live().pose.reset_distance()

    def correct(
        self, x_mm: "float | None" = None, y_mm: "float | None" = None, heading_deg: "float | None" = None
    ) -> None:
        """Declares only the parts of the pose that are given."""
        check_place(0 if x_mm is None else x_mm, 0 if y_mm is None else y_mm)
        check("heading_deg", 0 if heading_deg is None else heading_deg, -MOST_DEG, MOST_DEG)
        self._session.declare("correct", x_mm, y_mm, heading_deg)

    def reset_distance(self) -> None:
        """Makes `distance_mm` count from here."""
        self._session.tick().pose.reset_distance()

    # Motions. Each ends at rest and returns why: "done", "contact", "until", "timed_out", or as it says.

    def straight(
        self,
        distance_mm: float,
        power_pct: int = 0,
        near_mm: int = 0,
        speed_mm_s: float = 0,
        timeout_ms: int = 0,
        until: "Until" = None,
    ) -> str:
        """Drives straight, back if negative. Forward with `near_mm`, stops that near to something."""
        check("distance_mm", distance_mm, -FURTHEST_MM, FURTHEST_MM)
        check("near_mm", near_mm, 0, self._settings.sonar_range_mm - 1)  # the range itself is no echo
        course = self._course(power_pct, speed_mm_s)
        call = "straight", (distance_mm,), course.end.moved(distance_mm).pose()
        steps = course.travel(distance_mm, 0)
        if near_mm and distance_mm > 0:
            steps = stop_near(self._session.use("front_sonar"), near_mm, steps)
        return self._session.move(call, steps, timeout_ms, until, course)

    def turn(
        self, angle_deg: float, speed_deg_s: float = 0, timeout_ms: int = 0, until: "Until" = None
    ) -> str:
        """Turns on the spot, clockwise if positive."""
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        course = self._turning_course(speed_deg_s)
        call = "turn", (angle_deg,), course.end.moved(0, angle_deg).pose()
        return self._session.move(call, course.travel(0, angle_deg), timeout_ms, until, course)

    def turn_to(
        self, heading_deg: float, speed_deg_s: float = 0, timeout_ms: int = 0, until: "Until" = None
    ) -> str:
        """Turns on the spot to that heading, the shorter way."""
        check("heading_deg", heading_deg, -MOST_DEG, MOST_DEG)
        course = self._turning_course(speed_deg_s)
        angle_deg = wrap_deg(heading_deg - course.end.heading_deg)
        call = "turn_to", (heading_deg,), course.end.moved(0, angle_deg).pose()
        return self._session.move(call, course.travel(0, angle_deg), timeout_ms, until, course)

    def circle(
        self,
        radius_mm: float,
        angle_deg: float = 360,
        power_pct: int = 0,
        backward: bool = False,
        speed_mm_s: float = 0,
        timeout_ms: int = 0,
        until: "Until" = None,
    ) -> str:
        """Round a point `radius_mm` to the right, or to the left if the angle is negative."""
        check("angle_deg", angle_deg, -MOST_DEG, MOST_DEG)
        check("radius_mm", radius_mm, 0, round(FURTHEST_MM / max(abs(angle_deg) * RAD_PER_DEG, 1)))
        outer_share = 1 + self._settings.tread_mm / 2 / radius_mm if radius_mm else 1
        course = self._course(power_pct, speed_mm_s, outer_share)
        way = -1 if backward else 1
        arc = way * abs(angle_deg) * RAD_PER_DEG * radius_mm, way * angle_deg
        call = "circle", (radius_mm, angle_deg), course.end.moved(*arc).pose()
        return self._session.move(call, course.travel(*arc), timeout_ms, until, course)

    def go_to(
        self,
        x_mm: float,
        y_mm: float,
        via: "Iterable[tuple[float, float]]" = (),
        power_pct: int = 0,
        heading_deg: "float | None" = None,
        backward: bool = False,
        smooth: bool = False,
        speed_mm_s: float = 0,
        timeout_ms: int = 0,
        until: "Until" = None,
    ) -> str:
        """To that place, by way of each (x_mm, y_mm) in `via`. Gives up at the first leg that is not done."""
        places = checked_places(list(via) + [(x_mm, y_mm)])
        check("heading_deg", 0 if heading_deg is None else heading_deg, -MOST_DEG, MOST_DEG)
        course = self._course(power_pct, speed_mm_s)
        call = "go_to", (x_mm, y_mm), (x_mm, y_mm, heading_deg), places[:-1]
        steps = go_through(course, places, heading_deg, backward, smooth)
        return self._session.move(call, steps, timeout_ms, until, course)

    def square_on_wall(
        self, backward: bool = False, speed_mm_s: float = 0, timeout_ms: int = 0, until: "Until" = None
    ) -> str:
        """Creeps into a wall until the robot lies flat against it. "lost" if it meets none."""
        speed_mm_s = check_speed("speed_mm_s", speed_mm_s)
        steps = square_on_wall(self._session.live(), -1 if backward else 1, _SEARCH_MM, speed_mm_s)
        return self._session.move(("square_on_wall",), steps, timeout_ms, until)

    def square_on_line(self, speed_mm_s: float = 0, timeout_ms: int = 0, until: "Until" = None) -> str:
        """Drives on until both floor sensors stand on a line's near edge. "lost" if it meets none."""
        speed_mm_s = check_speed("speed_mm_s", speed_mm_s)
        settings = self._settings
        self._session.use("second_floor")
        if abs(settings.second_floor_right_mm - settings.floor_right_mm) < _LEAST_APART_MM:
            raise Fault("second_floor_right_mm is too near floor_right_mm")
        steps = square_on_line(self._session.use("floor"), _SEARCH_MM, speed_mm_s)
        return self._session.move(("square_on_line",), steps, timeout_ms, until)

    def follow_line(
        self,
        distance_mm: float,
        edge: str = "left",
        speed_mm_s: float = 0,
        timeout_ms: int = 0,
        until: "Until" = None,
    ) -> str:
        """Along the "left" or "right" edge of the line under the floor sensor. "lost" if it is not there."""
        check("distance_mm", distance_mm, 0, FURTHEST_MM)
        check_choice("edge", edge, ("left", "right"))
        speed_mm_s = check_speed("speed_mm_s", speed_mm_s)
        steps = follow_line(self._session.use("floor"), distance_mm, -1 if edge == "left" else 1, speed_mm_s)
        return self._session.move(("follow_line", (distance_mm,)), steps, timeout_ms, until)

    def square_up(self, timeout_ms: int = 0, until: "Until" = None) -> str:
        """After touching a post: backs off and faces its centre. "lost" if the front sonar hears none."""
        return self._session.move(
            ("square_up",), square_up(self._session.use("front_sonar")), timeout_ms, until
        )

    def confirm_dark(self, number: int) -> str:
        """Watches the post ahead for that number's light: "dark" or "still_lit"."""
        check("number", number, 1, self._settings.highest_number)
        return self._session.move(("confirm_dark", (number,)), confirm_dark(self._session.use("ir"), number))

    def set_speeds(self, speed_mm_s: "float | None" = None, speed_deg_s: "float | None" = None) -> None:
        """For later moves that give none. None leaves one as it is, and 0 brings back the usual one."""
        if speed_mm_s is not None:
            self._speed_mm_s = check_speed("speed_mm_s", speed_mm_s)
        if speed_deg_s is not None:
            self._speed_deg_s = check_speed("speed_deg_s", speed_deg_s)

    def drive(self, speed_mm_s: float, turn_deg_s: float = 0) -> None:
        """Ramps to those speeds, and holds them until `brake` or a motion. Too fast, both are cut alike."""
        check("speed_mm_s", speed_mm_s, -5000, 5000)
        check("turn_deg_s", turn_deg_s, -5000, 5000)
        drive = self._session.may_move().drive
        turn_mm_s = turn_deg_s * drive.mm_per_deg
        excess = max((abs(speed_mm_s) + abs(turn_mm_s)) / drive.top_speed_mm_s(100), 1)
        drive.go(speed_mm_s / excess, turn_mm_s / excess)
        self._session.leave_rolling("drive", speed_mm_s, turn_deg_s)

    def set_duties(self, left_pct: float, right_pct: float) -> None:
        """Powers the motors, with no ramp, correction or sense of contact, until `brake` or a motion."""
        check("left_pct", left_pct, -100, 100)
        check("right_pct", right_pct, -100, 100)
        self._session.may_move().drive.set_duties(round(left_pct), round(right_pct))
        self._session.leave_rolling("set_duties", left_pct, right_pct)

    def brake(self) -> None:
        """Returns when the wheels have stopped."""
        self._session.brake()

    def motor(self, name: str) -> "Attachment":
        """An attachment, by its name under [motors] in the robot file."""
        name = str(name).lower()
        if name not in self._settings.motors:
            raise Fault("no motor named " + name + " under [motors] in the robot file")
        attachments = self._session.live().attachments
        if name not in attachments:
            attachments[name] = Attachment(self._session, name)
        return attachments[name]

    # Sensors. Each is opened when it is first used, so the others may be absent.

    def sonar_mm(self, side: str = "front") -> "int | None":
        """From the "front" or "left" sonar to the nearest surface, or None if there is no echo."""
        check_choice("side", side, ("front", "left"))
        robot = self._session.use(side + "_sonar")
        sonar = robot.front_sonar if side == "front" else robot.left_sonar
        return sonar.distance_mm if sonar.distance_mm < sonar.range_mm else None

    def on_line(self) -> bool:
        """True if a floor sensor is over a line."""
        if "second_floor" in self._settings.ports:
            self._session.use("second_floor")
        return self._session.use("floor").on_line

    def reflection_pct(self, name: str = "floor") -> int:
        """Of the "floor" or the "second_floor" sensor: 0 is black, and 100 white."""
        check_choice("name", name, ("floor", "second_floor"))
        return self._session.use(name).floors[name != "floor"].value

    def colour(self, name: str = "floor") -> "str | None":
        """Under that floor sensor: "black", "white", "red", "yellow", "green", "blue", or None."""
        check_choice("name", name, ("floor", "second_floor"))
        colour = self._session.use(name).hub.colour(name)
        return colour if colour in ("black", "white", "red", "yellow", "green", "blue") else None

    def pressed(self) -> bool:
        """The touch or force sensor."""
        return self._session.use("touch").touch.on

    def numbers_ahead(self) -> "list[int]":
        """The numbers of the posts whose IR comes from ahead."""
        return [number for number in self._session.use("ir").ir.toward(0) if number]

    # The hub.

    def show(self, *lines: object) -> None:
        """Writes on the display, one argument a line."""
        self._session.show([str(line) for line in lines])

    def beep(self) -> None:
        """A short tone, which the program does not wait for. A hub with no speaker is silent."""
        self._session.live().hub.beep()

    def light(self, colour: "str | None") -> None:
        """The hub's light. "black" or None turns it off."""
        check_choice("colour", colour or "black", ("black", "white", "red", "yellow", "green", "blue"))
        self._session.live().hub.light(colour or "black")

    def battery_mv(self) -> int:
        """The battery's voltage."""
        return self._session.tick().hub.battery_mv()

    def wait_for_button(self) -> str:
        """Brakes until a button is pressed and let go. Returns "centre", "left" or "right"."""
        return self._session.wait_for_button()

    def clock_ms(self) -> int:
        """Since the start of the program, or of this mission."""
        return self._session.tick().hub.clock_ms() - self._session.started_ms

    def wait(self, duration_ms: int) -> None:
        """Lets that time pass. An arm that is moving goes on, and so does `drive`."""
        check("duration_ms", duration_ms, 0, LONGEST_MS)
        session = self._session
        clock_ms = session.may_move().hub.clock_ms
        session.log.begin("wait", (duration_ms,))
        until_ms = clock_ms() + duration_ms
        session.tick()
        while clock_ms() < until_ms:
            session.tick()
        session.log.end("done")

    def missions(self, missions: "list[tuple[str, Callable[[], object]]]") -> None:
        """A menu of names and functions. A button during a mission stops it, and returns to the menu."""
        self._session.play_missions(checked_missions(list(missions)))

    def _course(self, power_pct: int, speed_mm_s: float, outer_share: float = 1) -> "Course":
        wheel_mm_s = (check_speed("speed_mm_s", speed_mm_s) or self._speed_mm_s) * outer_share
        return Course(
            self._session.live(), Stance(*self._session.origin()), check_power(power_pct), wheel_mm_s
        )

    def _turning_course(self, speed_deg_s: float) -> "Course":
        robot = self._session.live()
        wheel_mm_s = (check_speed("speed_deg_s", speed_deg_s) or self._speed_deg_s) * robot.drive.mm_per_deg
        return Course(robot, Stance(*self._session.origin()), 0, wheel_mm_s)
