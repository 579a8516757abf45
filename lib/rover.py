"""The robot, for a team's own program. Every call returns when its work is done. See docs/api.md."""

from micropython import const

from lib.device import Fault
from lib.geometry import RAD_PER_DEG
from lib.motions import circle, come_to_rest, straight, turn, wait
from lib.post_motions import confirm_dark, square_up
from lib.robot import Robot
from lib.waypoints import go_to

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable
    from typing import Any, TypeVar

    from lib.hints import Hub, Settings

    Result = TypeVar("Result")

_WEAKEST_PCT = const(20)
_FURTHEST_MM = const(100000)  # keeps every move within the hubs' small integers
_MOST_DEG = const(36000)
_LONGEST_WAIT_MS = const(3600000)
_SHOW_CAUSE_MS = const(30000)  # Pybricks takes its screen back when a program ends
_WARM_UP_MS = const(500)  # of a sensor: two windows of the blink meter
_OUTSIDE = "use the robot only inside: with Rover(Hub, Settings) as robot"


class Rover:
    """`with Rover(Hub, Settings) as robot:` waits for the button, and stops the motors however it is left."""

    def __init__(self, open_hub: "Callable[[Settings], Hub]", settings: "Settings"):
        self._hub = open_hub(settings)
        self._settings = settings
        self._lines: "list[str]" = []
        self._robot: "Robot | None" = None

    def __enter__(self) -> "Rover":
        try:
            self._robot = robot = Robot(self._hub, self._settings)
            robot.connect(("left_motor", "right_motor"))
            if "touch" in self._settings.ports:
                robot.try_to_connect(("touch",), 0)  # without it, the wheels still feel contact
            self.show("ready")
            self.wait_for_button()
            self.show()
            robot.drive.set_battery(self._hub.battery_mv())
            self.reset()
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        return self

    def __exit__(self, _kind: "Any", error: "BaseException | None", _trace: "Any") -> None:
        try:
            self._hub.brake()
            if error is None:
                self._hub.show(self._lines + ["done"])
                return
            self._hub.show(["Stopped:", str(error) if isinstance(error, Fault) else repr(error)])
            if isinstance(error, Exception):  # Ctrl-C and the hub's stop button are never kept waiting
                self._hold_display()
        finally:
            self._robot = None
            self._hub.stop()

    # Where the robot is. Each reading lets one tick pass, so a loop that only reads keeps the robot going.

    def pose(self) -> "tuple[float, float, float]":
        """x_mm forward, y_mm to the right, and heading_deg, clockwise and not wrapped."""
        self._tick()
        return self._live().pose.now()

    def heading_deg(self) -> float:
        return self.pose()[2]

    def distance_mm(self) -> float:
        """The mean travel of both wheels; reversing takes from it."""
        self._tick()
        return self._live().pose.distance_mm()

    def reset(self, x_mm: float = 0, y_mm: float = 0, heading_deg: float = 0) -> None:
        """Declares where the robot now is, and counts distance from here."""
        _check_place(x_mm, y_mm)
        _check("heading_deg", heading_deg, -_MOST_DEG, _MOST_DEG)
        self._tick()
        self._live().pose.reset(x_mm, y_mm, heading_deg)
        self._live().pose.reset_distance()

    def reset_distance(self) -> None:
        self._tick()
        self._live().pose.reset_distance()

    # Motions. Each ends at rest and returns why: "done", "contact", "near" or "timed_out".

    def straight(self, distance_mm: float, power_pct: int = 0, near_mm: int = 0) -> str:
        """Back if negative. With `near_mm`, stops early when the front sonar reads that or less."""
        _check("distance_mm", distance_mm, -_FURTHEST_MM, _FURTHEST_MM)
        _check("near_mm", near_mm, 0, self._settings.sonar_range_mm - 1)  # the range itself is no echo
        if near_mm:
            self._use("front_sonar")
        return self._move(straight(self._live(), distance_mm, _power(power_pct), near_mm))

    def turn(self, angle_deg: float) -> str:
        """On the spot, clockwise if positive."""
        _check("angle_deg", angle_deg, -_MOST_DEG, _MOST_DEG)
        return self._move(turn(self._live(), angle_deg))

    def circle(self, radius_mm: float, angle_deg: float = 360, power_pct: int = 0) -> str:
        """Forward round a point `radius_mm` to the right, or to the left if the angle is negative."""
        _check("angle_deg", angle_deg, -_MOST_DEG, _MOST_DEG)
        _check("radius_mm", radius_mm, 0, round(_FURTHEST_MM / max(abs(angle_deg) * RAD_PER_DEG, 1)))
        return self._move(circle(self._live(), radius_mm, angle_deg, _power(power_pct)))

    def go_to(
        self, x_mm: float, y_mm: float, via: "Iterable[tuple[float, float]]" = (), power_pct: int = 0
    ) -> str:
        """To that place, by way of each (x_mm, y_mm) in `via`. Gives up at the first leg that is not done."""
        places = list(via) + [(x_mm, y_mm)]
        for place in places:
            if not isinstance(place, (tuple, list)) or len(place) != 2:
                raise ValueError("via should be a list of places, such as [(300, 0)]")
            _check_place(place[0], place[1])
        for x_mm, y_mm in places:
            outcome = self._move(go_to(self._live(), x_mm, y_mm, _power(power_pct)))
            if outcome != "done":
                break
        return outcome

    def square_up(self) -> str:
        """After touching a post: backs off and faces its centre. "lost" if the front sonar hears none."""
        self._use("front_sonar")
        return self._move(square_up(self._live()))

    def confirm_dark(self, number: int) -> str:
        """Watches the post ahead for that number's light: "dark" or "still_lit"."""
        _check("number", number, 1, self._settings.highest_number)
        self._use("ir")
        return self._move(confirm_dark(self._live(), number))

    def set_duties(self, left_pct: float, right_pct: float) -> None:
        """Powers the motors, with no ramp, correction or sense of contact, until `brake` or a motion."""
        _check("left_pct", left_pct, -100, 100)
        _check("right_pct", right_pct, -100, 100)
        self._live().drive.set_duties(round(left_pct), round(right_pct))
        self._live().act()
        self._tick()

    def brake(self) -> None:
        """Returns when the wheels have stopped."""
        self._play(come_to_rest(self._live()))

    # Sensors. Each is opened when it is first used, so the others may be absent.

    def sonar_mm(self, side: str = "front") -> "int | None":
        """From the "front" or "left" sonar to the nearest surface, or None if there is no echo."""
        if side not in ("front", "left"):
            raise ValueError("side should be front or left")
        self._use(side + "_sonar")
        robot = self._live()
        sonar = robot.front_sonar if side == "front" else robot.left_sonar
        return sonar.distance_mm if sonar.distance_mm < sonar.range_mm else None

    def on_line(self) -> bool:
        self._use("floor")
        return self._live().line.on

    def numbers_ahead(self) -> "list[int]":
        """The numbers of the posts whose IR comes from ahead."""
        self._use("ir")
        return [number for number in self._live().ir.toward(0) if number]

    # The hub.

    def wait(self, duration_ms: int) -> None:
        _check("duration_ms", duration_ms, 0, _LONGEST_WAIT_MS)
        self._play(wait(self._live(), duration_ms))

    def wait_for_button(self) -> str:
        """Brakes until a button is pressed and let go. Returns "centre", "left" or "right"."""
        robot = self._live()
        robot.drive.brake()
        pressed = None
        while not pressed or robot.buttons.down:
            robot.sense()
            robot.act()
            pressed = pressed or robot.buttons.pressed
        return pressed

    def show(self, *lines: object) -> None:
        self._lines = [str(line) for line in lines]
        self._hub.show(self._lines)

    def _live(self) -> Robot:
        """Outside the `with` block the tick does not run, and nothing would stop the motors."""
        if self._robot is None:
            self._hub.show(["Stopped:", _OUTSIDE])
            raise RuntimeError(_OUTSIDE)
        return self._robot

    def _tick(self) -> None:
        self._live().wait_tick()
        self._stop_on_button()

    def _stop_on_button(self) -> None:
        robot = self._live()
        if robot.buttons.pressed:
            robot.drive.brake()
            raise Fault("button pressed")

    def _play(self, steps: "Generator[Any, None, Result]") -> "Result":
        robot = self._live()
        while True:
            try:
                next(steps)
            except StopIteration as stop:
                return stop.value
            robot.act()
            robot.sense()
            self._stop_on_button()

    def _move(self, steps: "Generator[Any, None, str]") -> str:
        self.brake()
        outcome = self._play(steps)
        self.brake()
        return outcome

    def _use(self, part: str) -> None:
        """Opens a sensor if need be, and lets its filter fill before the motors go on."""
        robot = self._live()
        if not robot.devices[part].connected:
            robot.connect((part,))
            left_pct, right_pct = robot.drive.left.duty_pct, robot.drive.right.duty_pct
            robot.drive.brake()
            self.wait(_WARM_UP_MS)
            if left_pct or right_pct:
                robot.drive.set_duties(left_pct, right_pct)
        self._tick()

    def _hold_display(self) -> None:
        """Until a button is pressed. No sensor is read, since one may be the cause."""
        hub = self._hub
        was_down = hub.button()
        for _ in range(_SHOW_CAUSE_MS // 4):
            hub.wait_tick()
            down = hub.button()
            if down and not was_down:
                return
            was_down = down


def _check(name: str, value: float, least: int, most: int) -> None:
    if not (isinstance(value, (int, float)) and least <= value <= most):
        raise ValueError("{} should be a number from {} to {}, not {}".format(name, least, most, repr(value)))


def _check_place(x_mm: float, y_mm: float) -> None:
    _check("x_mm", x_mm, -_FURTHEST_MM, _FURTHEST_MM)
    _check("y_mm", y_mm, -_FURTHEST_MM, _FURTHEST_MM)


def _power(power_pct: float) -> int:
    """0 stands for the robot file's gentle power."""
    if power_pct:
        _check("power_pct", power_pct, _WEAKEST_PCT, 100)
    return round(power_pct)
