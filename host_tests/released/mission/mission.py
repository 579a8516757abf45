"""Along a line, round a model, and backward into a dock. docs/missions.md tells the story."""

from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    arm = robot.motor("arm")
    robot.reset(200, 300, 0)
    robot.straight(150)
    robot.follow_line(600, speed_mm_s=200)

    arm.run_to(90, wait=False)
    robot.go_to(2220, 250, via=[(1150, 800), (1550, 800), (1750, 250)], smooth=True, speed_mm_s=300)
    arm.run_to(0)

    robot.square_on_wall()
    robot.correct(x_mm=2362 - Settings.nose_mm, heading_deg=0)
    robot.go_to(2040, 250, backward=True)
    robot.go_to(2040, 140)
    robot.square_on_wall()
    robot.correct(y_mm=Settings.nose_mm, heading_deg=-90)

    robot.go_to(2040, 580, backward=True, heading_deg=-90)
