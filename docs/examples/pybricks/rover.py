from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    robot.set_speeds(300, 200)
    robot.straight(900)
    robot.turn(90)
    robot.straight(400)
    robot.circle(150, 90)
    robot.straight(600)
