"""Our missions. Distances are in mm, and angles in degrees, clockwise. The places are those of table.toml."""

from hw.config import Hub, Settings
from lib.rover import Rover


def patch() -> None:
    """Drives onto the red patch, and backs home."""
    robot.reset(250, 300, 0)
    robot.go_to(800, 170)
    robot.go_to(250, 300, backward=True)


def tower() -> None:
    """Drives to the spot beside the tower, and back home."""
    robot.reset(250, 850, 0)
    robot.straight(600)
    robot.turn(-90)
    robot.straight(200)
    robot.go_to(250, 850)


with Rover(Hub, Settings) as robot:
    robot.missions([("patch", patch), ("tower", tower)])
