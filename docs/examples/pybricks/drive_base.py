from pybricks.parameters import Direction, Port
from pybricks.pupdevices import Motor
from pybricks.robotics import DriveBase

base = DriveBase(Motor(Port.C, Direction.COUNTERCLOCKWISE), Motor(Port.D), 56, 112)
base.use_gyro(True)
base.settings(straight_speed=300, turn_rate=200)
base.straight(900)
base.turn(90)
base.straight(400)
base.arc(150, 90)
base.straight(600)
