"""What a program has said of its robot, by opening things. It is noted even if the hub then refuses."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Device(NamedTuple):
    kind: str  # as in a robot file's table of parts
    is_reversed: bool = False
    gears: tuple[tuple[int, int], ...] = ()  # the first and last teeth of each train


class Wheels(NamedTuple):
    left_port: str
    right_port: str
    diameter_mm: float
    tread_mm: float


@dataclass
class Declared:
    devices: dict[str, Device] = field(default_factory=dict)  # by port, in the order that they were opened
    wheels: Wheels | None = None
    top_face: str = "top"  # of the hub
