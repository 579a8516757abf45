"""A first drive, with only the motors and a square metre of floor: a 500 mm square, clockwise."""

from hw.config import Hub, Settings
from lib.rover import Rover

SIDE_MM = 500

with Rover(Hub, Settings) as robot:
    for _ in range(4):
        if robot.straight(SIDE_MM) != "done" or robot.turn(90) != "done":
            robot.show("something is in the way")
            break
