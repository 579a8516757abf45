"""Drives up to 2 m, stops short of whatever the front sonar hears, and says how far away it is."""

from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    if robot.straight(2000, near_mm=300) == "near":
        robot.wait(200)  # for readings taken at rest
        robot.show("post at", robot.sonar_mm(), "mm")
    else:
        robot.show("nothing heard")
