"""A simulated robot that a benchmark or a test drives call by call, and the scenes that they share."""

from collections.abc import Sequence
from typing import Any

from posthunt.checks.tape import Pose
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS, Level
from posthunt.inputs.robot_file import robot_from
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation

STANDARD = LEVELS["standard"]
GYM = LEVELS["gym"]
FLAT_BATTERY = STANDARD.model_copy(update={"lowest_battery_v": 6.5, "highest_battery_v": 6.5})
NEEDED_SHARE = 0.95
CHORE_MS = 3  # about one slice of the map's work
ARM_PORTS = {"ev3": "A", "spike": "F", "prime": "E", "xrp": "3"}
HUBS = tuple(ARM_PORTS)

Point = tuple[float, float]


class Bench:
    """A simulated robot just after its start button, driven from here through lib/rover.py."""

    def __init__(
        self,
        robot: RobotSpec,
        level: Level,
        seed: int,
        posts: Sequence[Post] = (),
        table: Arena | None = None,
    ):
        simulation = Simulation(robot, level, seed, table or Arena(post=list(posts)))
        self.world = world = simulation.world
        self.firmware = simulation.firmware
        self.touched = False
        self.chore_ms = CHORE_MS
        world.every(0, 4, self._feel)
        world.on_button_read = self._press_soon
        config = self.firmware.load("hw.config")
        self.rover: Any = self.firmware.load("lib.rover").Rover(config.Hub, config.Settings).__enter__()
        self.robot = simulation.robot

    def play(self, module: str, name: str, *args: Any, **keywords: Any) -> Any:
        """Plays a motion as a mode does, with none of the care that `Rover` adds, and with a busy hub."""
        robot = self.robot
        robot.chores.append(self._busy)
        outcome = robot.play(getattr(self.firmware.load(module), name)(robot, *args, **keywords))
        robot.chores.remove(self._busy)
        return outcome

    def _busy(self) -> bool:
        self.world.processor.wait(self.chore_ms)
        return True

    def pose(self) -> Pose:
        """The truth, once the last of the wheels' speed has died away."""
        self.world.advance(200)
        return self.world.chassis.pose()

    def _feel(self) -> None:
        self.touched |= bool(self.world.chassis.contact.touches)

    def _press_soon(self) -> None:
        if "ready" in self.world.display:
            self.world.on_button_read = None
            self.world.at(self.world.now_ms + 1, self.world.press)


def table(start: Sequence[float], floor_pct: int = 85, lines: Sequence[Sequence[Point]] = ()) -> Arena:
    """A walled table. Its lines are dark if the floor is light, and light if it is dark."""
    return Arena.model_validate(
        {
            "floor": {"length_mm": 2362, "width_mm": 1143, "edge": "wall", "reflection_pct": floor_pct},
            "start": dict(zip(("x_mm", "y_mm", "heading_deg"), start, strict=True)),
            "line": [
                {
                    "points_mm": [list(point) for point in line],
                    "width_mm": 20,
                    "reflection_pct": 93 - floor_pct,
                }
                for line in lines
            ],
        }
    )


def trace(bench: Bench, ahead_mm: float = 0, right_mm: float = 0) -> list[Point]:
    """A list that fills with the true place of a point on the robot."""
    world, places = bench.world, []
    world.every(
        world.now_ms + 1, 8, lambda: places.append(world.chassis.where_is((ahead_mm, right_mm, 0))[:2])
    )
    return places


def with_arm(hub: str, level: Level, seed: int = 0, entry: object = None, **arm: float) -> Bench:
    """`entry` is the arm's in the robot file, and the keywords are its table's."""
    robot = robot_from({"extends": hub, "motors": {"arm": entry or ARM_PORTS[hub]}}, hub)
    return Bench(robot, level, seed, table=Arena.model_validate({"motor": [{"name": "arm", **arm}]}))
