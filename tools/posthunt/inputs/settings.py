"""Every setting of a robot, defined once: its unit is in its name, with its bounds and its reason beside it.

The defaults are the `ev3` robot's. Names are unique across tables: the firmware sees them as one flat class.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_serializer,
    model_validator,
)

from posthunt.build.firmware import strategies
from posthunt.hubs.profile import FACES, Profile
from posthunt.hubs.profiles import ROBOT_PROFILES
from posthunt.inputs.toml_file import Table

SEEKER_CHANNELS = 4
MOST_POSTS = 6
_MOST_GEARING = 100
_LEFT_SHAFT_DEG = 123


def setting(default: Any, low: float, high: float, reason: str) -> Any:
    return Field(default, ge=low, le=high, description=reason)


def part(kind: str, port: str, reason: str) -> Any:
    return Field(port, description=reason, json_schema_extra={"kind": kind})


def check_order(order: Any) -> Any:
    if isinstance(order, str) and order.strip().lower() == "any":
        return "any"
    if not isinstance(order, list) or not order or any(type(number) is not int for number in order):
        raise ValueError('should be a list of post numbers, such as [1, 2, 3], or "any"')
    for number in order:
        if not 1 <= number <= MOST_POSTS:
            raise ValueError(f"post numbers run from 1 to {MOST_POSTS}, not {number}")
        if order.count(number) > 1:
            raise ValueError(f"number {number} is repeated")
    return order


def one_of(name: str, names: tuple[str, ...]) -> str:
    if name.strip().lower() not in names:
        raise ValueError(f"should be one of {', '.join(names)}, not {name[:40]!r}")
    return name.strip().lower()


Order = Annotated[list[int] | Literal["any"], BeforeValidator(check_order)]
Port = Annotated[
    str,
    BeforeValidator(lambda port: str(port) if type(port) is int else port),  # the XRP has motor ports 3 and 4
    AfterValidator(lambda port: port.strip().upper()),
]
Strategy = Annotated[str, AfterValidator(lambda name: one_of(name, strategies()))]
Face = Annotated[str, AfterValidator(lambda name: one_of(name, FACES))]


class Drive(Table):
    tread_mm: float = setting(132.6, 50, 400, "Between the wheels' middles. 1 % off costs 3.6° a turn")
    left_wheel_mm: float = setting(81.0, 20, 200, "Diameter; sets distance")
    right_wheel_mm: float = setting(81.0, 20, 200, "Diameter; a mismatch with the left bends straight lines")
    ticks_per_turn: float = setting(
        360.0, 60, 20000, "Encoder counts for one turn of a wheel, gears included"
    )
    left_reversed: bool = Field(
        default=False, description="True if positive duty would drive this wheel backward"
    )
    right_reversed: bool = Field(
        default=False, description="True if positive duty would drive this wheel backward"
    )
    wheel_speed_deg_s: float = setting(1000.0, 30, 2000, "A wheel's speed at full duty and nominal_mv")
    nominal_mv: int = setting(8000, 3000, 12000, "A fresh battery's voltage; duties are raised as it falls")
    motor_lag_ms: int = setting(80, 20, 300, "Time for a wheel to make 63 % of a change in speed")


class Ports(Table):
    """The table of parts. A part's kind says which of a hub's ports take it, and how the adapter reads it."""

    left_motor: Port = part("motor", "B", "Drives the left wheel")
    right_motor: Port = part("motor", "C", "Drives the right wheel")
    front_sonar: Port = part("sonar", "S1", "Faces ahead")
    left_sonar: Port = part("sonar", "S2", '"" if there is none: the front sonar then turns to look')
    floor: Port = part("floor", "S3", "The sensor that looks for the line")
    second_floor: Port = part("floor", "", "Beside the first, for squaring on a line")
    ir: Port = part("ir", "S4", "The seeker on EV3; elsewhere the two receivers")
    touch: Port = part(
        "touch", "", 'A bumper or force sensor in front; "" to feel contact by the wheels alone'
    )
    gyro: Port = part("gyro", "", '"HUB" for the one inside the hub, a sensor port on EV3, or "" for none')


PART_KINDS: dict[str, str] = {
    name: schema["kind"] for name, schema in Ports.model_json_schema()["properties"].items()
}


class Part(Table):
    """A fork or a plough."""

    ahead_mm: float = setting(..., -400, 400, "From the axle to its centre")
    right_mm: float = setting(0, -400, 400, "From the robot's middle line to its centre")
    length_mm: float = setting(..., 4, 600, "Along the robot")
    width_mm: float = setting(..., 4, 600, "Across the robot")


class MotorEntry(Table):
    """An attachment under [motors]: its port alone, or a table."""

    port: Port
    gears: list[list[int]] = Field(default=[], max_length=10)  # the teeth of each train, from the motor on
    reversed: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_a_port(cls, entry: Any) -> Any:
        return entry if isinstance(entry, dict | MotorEntry) else {"port": entry}

    @field_validator("gears", mode="before")
    @classmethod
    def _as_trains(cls, gears: Any) -> Any:
        is_nested = isinstance(gears, list) and all(isinstance(train, list) for train in gears)
        trains = gears if is_nested else [gears]
        for train in trains:
            counts = train if isinstance(train, list) else []
            if len(counts) < 2 or not all(type(teeth) is int and 1 <= teeth <= 1000 for teeth in counts):
                raise ValueError(
                    "should count the teeth from the motor's gear to the arm's, such as [12, 36]"
                )
        return trains

    @model_validator(mode="after")
    def _has_a_usable_ratio(self) -> Self:
        if not 1 / _MOST_GEARING <= self.ratio <= _MOST_GEARING:
            raise ValueError(f"gears may change the speed by at most {_MOST_GEARING} times")
        return self

    @model_serializer
    def _as_written(self) -> Any:
        is_plain = not (self.gears or self.reversed)
        return self.port if is_plain else {"port": self.port, "gears": self.gears, "reversed": self.reversed}

    @property
    def ratio(self) -> float:
        """The motor's degrees for each of the arm's."""
        return math.prod(train[-1] / train[0] for train in self.gears)


class Body(Table):
    width_mm: int = setting(160, 60, 300, "Over the wheels; sets how wide the robot steers round posts")
    nose_mm: int = setting(90, 30, 200, "From the axle to the flat front that presses switches")
    tail_mm: int = setting(110, 20, 200, "From the axle to the back, which swings out in a turn")
    parts: list[Part] = Field(
        default=[],
        max_length=20,
        description="Forks and ploughs, for the simulator: rectangles, each by its centre, such as "
        "[{ ahead_mm = 110, right_mm = 50, length_mm = 80, width_mm = 8 }]",
    )


class Sensors(Table):
    front_sonar_ahead_mm: int = setting(
        40, -100, 200, "From the axle. Set back, since sonars are blind to 50 mm"
    )
    left_sonar_left_mm: int = setting(40, -100, 150, "From the axle's middle; it faces left")
    sonar_range_mm: int = setting(2550, 1000, 4000, "A reading this long is no echo")
    sonar_delay_ms: int = setting(
        50, 0, 100, "Age of a new reading; wrong, it skews bearings taken in a spin"
    )
    floor_ahead_mm: int = setting(70, 20, 200, "From the axle; further ahead gives more room to stop")
    floor_right_mm: int = setting(0, -150, 150, "From the robot's middle line; negative is to the left")
    second_floor_right_mm: int = setting(
        -60, -150, 150, "Likewise. The two floor sensors are equally far ahead"
    )
    line_pct: int = setting(45, 5, 95, "Reflection midway between the floor's and the line's")
    ir_ahead_mm: int = setting(40, -100, 200, "From the axle to the seeker, or to the front receiver")
    ir_facing_deg: int = setting(45, 0, 60, "Clockwise. The seeker must see both ahead and to the right")
    side_ir_right_mm: int = setting(40, -100, 150, "From the axle's middle to the right-facing receiver")
    ir_view_deg: int = setting(75, 10, 90, "How far each side of its axis an IR sensor sees")
    ir_range_mm: int = setting(2000, 600, 4000, "Beyond this, darkness says nothing about a post")
    gyro_up: Face = Field(
        default="top", description="The face of the hub or gyro that points up: " + ", ".join(FACES)
    )
    gyro_scale: float = setting(1.0, 0.9, 1.1, "True degrees for each that the gyro reports")


class Speeds(Table):
    cruise_pct: int = setting(100, 30, 100, "Duty on open floor")
    gentle_pct: int = setting(
        48, 25, 50, "Of top speed, for a move that gives none; and the duty for a touch"
    )
    scan_deg_s: int = setting(150, 30, 200, "Spin rate in a scan: a post must echo several times")
    ramp_mm_s2: int = setting(2000, 300, 4000, "Most a wheel may accelerate; real tyres slip above 2000")
    stall_ms: int = setting(100, 60, 1000, "A driven wheel that stands still this long has hit something")
    contact_load_pct: int = setting(
        5, 3, 100, "More duty than this, spent on a load, is contact. Raise it to push heavy things"
    )


class Contest(Table):
    strategy: Strategy = Field(
        default="classic", description="A strategy on the hub's menu; the buttons can change it"
    )
    order: Order = Field(default=[1, 2, 3, 4], description='The posts in the order they are due, or "any"')
    post_count: int = setting(
        0, 0, MOST_POSTS, "How many posts there are in free order; 0 if that is not known"
    )
    time_limit_s: int = setting(300, 10, 1800, "From the start button; the robot then stops")
    arena_length_mm: int = setting(4500, 600, 8000, "Along the robot's heading at the start")
    arena_width_mm: int = setting(3600, 600, 8000, "Across that heading")
    start_inset_mm: int = setting(450, 50, 7900, "From the rear edge to the axle at the start")
    start_right_mm: int = setting(
        0, -3900, 3900, "From the arena's middle line to the start; negative is left"
    )
    line_width_mm: int = setting(50, 15, 150, "The line runs inside the edge")
    dark_line: bool = Field(default=False, description="True for a dark line on a light floor")
    post_diameter_mm: int = setting(150, 50, 250, "The sonar hears the surface; the map holds the centre")
    beam_deg: int = setting(35, 25, 60, "A post sends IR this far each side of its facing")
    switch_deg: int = setting(25, 15, 50, "A post's switch covers this much each side of its facing")
    blink_hz: list[Annotated[int, Field(ge=5, le=40)]] = Field(
        default=[10, 15, 20, 25, 30, 35],
        min_length=1,
        max_length=MOST_POSTS,
        description="Blink rates of posts 1, 2 and so on, from 5 to 40: the tick samples at 250 Hz",
    )

    @field_validator("blink_hz")
    @classmethod
    def _rates_can_be_told_apart(cls, rates: list[int]) -> list[int]:
        if any(fast < slow * 1.15 for slow, fast in pairwise(sorted(rates))):
            raise ValueError("rates must differ by 15 % or more")
        return rates

    @model_validator(mode="after")
    def _switch_is_lit(self) -> Self:
        if self.switch_deg > self.beam_deg:
            raise ValueError("switch_deg must not exceed beam_deg, or a dark side could be a foul")
        return self

    @model_validator(mode="after")
    def _starts_inside(self) -> Self:
        if self.start_inset_mm >= self.arena_length_mm:
            raise ValueError("start_inset_mm must be less than arena_length_mm")
        if 2 * abs(self.start_right_mm) >= self.arena_width_mm:
            raise ValueError("start_right_mm must be within half of arena_width_mm")
        return self

    def bounds_mm(self) -> tuple[float, float, float, float]:
        """The arena's edges: least x, most x, least y, most y."""
        least_x, least_y = -self.start_inset_mm, -self.arena_width_mm / 2 - self.start_right_mm
        return least_x, least_x + self.arena_length_mm, least_y, least_y + self.arena_width_mm


class Shaft(Table):
    """What Pybricks finds on a motor's port. It matters only to a team's own Pybricks program."""

    motor: Literal["small", "medium", "large"] | None = Field(
        default=None, description="Sets Pybricks' limits and gains"
    )
    start_deg: float | None = setting(None, -180, 180, "From the mark on the motor, as the program starts")


class RobotSpec(Table):
    """A whole robot: a built-in one, with a robot file's changes laid over it."""

    extends: str
    drive: Drive = Drive()
    ports: Ports = Ports()
    body: Body = Body()
    sensors: Sensors = Sensors()
    speeds: Speeds = Speeds()
    contest: Contest = Contest()
    motors: dict[str, MotorEntry] = Field(default={})  # attachments, such as an arm, by name
    shafts: dict[Port, Shaft] = Field(default={})

    @field_validator("extends")
    @classmethod
    def _is_built_in(cls, name: str) -> str:
        return one_of(name, tuple(ROBOT_PROFILES))

    @field_validator("motors", mode="before")
    @classmethod
    def _has_plain_names(cls, motors: Any) -> Any:
        if not isinstance(motors, dict):
            raise ValueError('should be a table, [motors], of lines such as arm = "E"')
        for name in motors:
            if name in PART_KINDS:
                raise ValueError(f"{name} belongs under [ports]")
            if not re.fullmatch(r"[a-z0-9_ -]{1,20}", name):
                raise ValueError(f"{name[:40]!r}: a name is at most 20 of a to z, digits, _, - and spaces")
        return motors

    @property
    def profile(self) -> Profile:
        return ROBOT_PROFILES[self.extends]

    @property
    def hub(self) -> str:
        """The adapter's name."""
        return self.profile.name

    @property
    def highest_number(self) -> int:
        """The highest post number that this robot can read."""
        return SEEKER_CHANNELS if self.profile.ir == "seeker" else len(self.contest.blink_hz)

    def kinds(self) -> dict[str, str]:
        """The kind of each part that is plugged in, attachments too."""
        return {key.partition(".")[2]: kind for key, kind, _port in self._plugs()}

    def shaft_start_deg(self, port: str) -> float:
        """A wheel may stand anywhere. So one is set off its mark, to show up a program that counts on 0."""
        given = self.shafts[port].start_deg if port in self.shafts else None
        return given if given is not None else _LEFT_SHAFT_DEG if port == self.ports.left_motor else 0

    def tables(self) -> dict[str, Table]:
        return {name: table for name, table in self if isinstance(table, Table)}

    def changed(self, table: str, **values: Any) -> "RobotSpec":
        """A copy with some settings of one table replaced. None leaves a setting as it is."""
        data = self.model_dump()
        data[table] |= {name: value for name, value in values.items() if value is not None}
        return RobotSpec.model_validate(data)

    @model_validator(mode="after")
    def _fits_the_hub(self) -> Self:
        used: dict[str, str] = {}
        for key, kind, port in self._plugs():
            allowed = self.profile.ports.get(kind)
            if not allowed:
                raise ValueError(f"{key}: {self.hub} has no port that takes this; leave it out")
            if port not in allowed:
                raise ValueError(f"{key} = {port[:40]!r}: should be one of {', '.join(allowed)}")
            if port in used:
                raise ValueError(f"{key}: port {port} already holds {used[port]}; give one of them another")
            used[port] = key.partition(".")[2]
        for port in self.shafts.keys() - set(self.profile.ports["motor"]):
            raise ValueError(
                f"shafts: {port[:40]!r} should be one of {', '.join(self.profile.ports['motor'])}"
            )
        if self.sensors.gyro_up not in self.profile.gyro_faces:
            raise ValueError(f"sensors.gyro_up: on {self.hub}, one of {', '.join(self.profile.gyro_faces)}")
        if self.contest.post_count > self.highest_number:
            raise ValueError(f"contest.post_count: this robot tells {self.highest_number} posts apart")
        if self.contest.order != "any" and max(self.contest.order) > self.highest_number:
            raise ValueError(f"contest.order: this robot reads numbers up to {self.highest_number}")
        return self

    def _plugs(self) -> Iterator[tuple[str, str, str]]:
        """The key, kind and port of all that is plugged in. Only a sensor may be left out."""
        for name, port in self.ports:
            if port or PART_KINDS[name] == "motor":
                yield f"ports.{name}", PART_KINDS[name], port
        for name, entry in self.motors.items():
            is_servo = entry.port.startswith("SERVO")
            yield f"motors.{name}", "servo" if is_servo else "motor", entry.port
