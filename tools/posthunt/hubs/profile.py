"""All that the host tools know of a hub. Each hub fills one in, under `profiles/`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from posthunt.hubs.dialects import Dialect

BUILT_IN_PORT = "HUB"  # stands for the port of a part that is inside the hub
FACES = ("top", "bottom", "front", "back", "left", "right")


@dataclass(frozen=True, kw_only=True)
class Link:
    usb_ids: tuple[tuple[int, int], ...]  # of its serial port
    app: str  # the maker's, which may be holding the hub
    how_to_install: str  # the firmware that posthunt needs


@dataclass(frozen=True, kw_only=True)
class Pybricks(Link):
    """The program goes into a slot, as one bundle."""

    kind: int  # the number that Pybricks gives this kind of hub
    oldest: tuple[int, int]  # version that will do
    bluetooth: bool


@dataclass(frozen=True, kw_only=True)
class Mpremote(Link):
    """The program goes onto a disk, over a serial port."""

    inspect: str  # run on the hub, it defines `_problem()`: a key of `problems`, or "" if all is well
    problems: Mapping[str, str]  # what is wrong with its firmware
    how_to_rescue: str  # when its program cannot be interrupted
    own_menu: tuple[str, bytes] | None = None  # the file of the maker's menu, and a main.py that starts it


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str  # of its adapter, hw/NAME.py, and of its page, docs/NAME.md
    title: str  # as messages call it
    robots: Mapping[str, Mapping[str, Any]]  # its built-in robots, each as the tables of a robot file

    # What plugs in
    ports: Mapping[str, tuple[str, ...]]  # for each kind of part that it takes, where that may go
    ir: Literal["seeker", "receivers"] | None  # None: it cannot read the posts, and so cannot hunt
    gyro_faces: tuple[str, ...] = FACES  # those that may point up
    sonar_holds_echoes: bool = False  # some of its sonars repeat an echo that they have lost
    pings_sonar: bool = False  # the adapter triggers each ping, so a sonar has no refresh of its own
    hold_ms: int = 0  # where there is only a centre button, how long a finger holds it for another

    # How a program gets there
    dialect: Dialect
    mpy_version: int
    limit_bytes: int  # of compiled code
    shortens_names: bool = False  # in the modules of main.py, so that a hunt has the heap
    joins_firmware: bool = False  # into one module, which is smaller but harder to read
    runs_first: str = ""  # a file of the firmware, to run before that module is loaded
    link: Pybricks | Mpremote

    # How the simulator plays it. A count is the unit of docs/architecture.md.
    standins: str  # a module in sim/hub/, with `modules()` and `builtins()`
    stops_motors_at_exit: bool
    ns_per_count: int
    collection_ms: int
    counts_per_collection: int
    timer_runs_in_collection: bool = False
    heap_bytes: int  # that the firmware may use, on a 32-bit interpreter

    @property
    def hunts(self) -> bool:
        return self.ir is not None
