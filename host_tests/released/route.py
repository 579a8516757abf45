"""Out along a zigzag of waypoints, straight back to the start, and round to face as it began."""

from hw.config import Hub, Settings
from lib.geometry import wrap_deg
from lib.rover import Rover

ZIGZAG = [(500, 300), (1000, -300), (1500, 0)]  # mm forward, mm to the right

with Rover(Hub, Settings) as robot:
    outcome = robot.go_to(0, 0, via=ZIGZAG)
    if outcome == "done":
        robot.turn(wrap_deg(-robot.heading_deg()))
    x_mm, y_mm, _ = robot.pose()
    robot.show(outcome, "x " + str(round(x_mm)), "y " + str(round(y_mm)))
