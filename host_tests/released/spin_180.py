"""The ET Robocon demo: duty +30 left and -30 right until the heading passes 180°, then brake."""

from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    robot.set_duties(30, -30)
    while robot.heading_deg() <= 180:
        pass
    robot.brake()
    robot.show(round(robot.heading_deg()), "deg")  # more than 180, since the wheels take a moment to stop
