"""A match of five launches, on the table in table.toml. Each says where it starts, and ends at home."""

from hw.config import Hub, Settings
from lib.rover import Rover

FAST_MM_S = 300


def quay() -> None:
    robot.reset(200, 170, 0)
    robot.go_to(898, 170)  # the crate's middle is 102 mm ahead of the axle
    robot.go_to(200, 170, backward=True, speed_mm_s=FAST_MM_S)


def crane() -> None:
    robot.reset(200, 520, 0)
    robot.follow_line(920)
    robot.correct(y_mm=520)  # the edge of the line, however crookedly it was set down
    robot.go_to(1150, 520)
    arm.run_to(85)
    arm.run_to(0)
    robot.go_to(200, 520, backward=True, speed_mm_s=FAST_MM_S)


def signal() -> None:
    robot.reset(200, 940, 0)
    robot.straight(260)
    side = 1 if robot.colour() == "green" else -1
    robot.straight(200)
    robot.go_to(1103, 940 + side * 66)
    robot.go_to(200, 940, backward=True, speed_mm_s=FAST_MM_S)


def crossing() -> None:
    robot.reset(200, 730, 0)
    robot.go_to(1560, 730, speed_mm_s=FAST_MM_S)
    robot.go_to(1620, 250)
    robot.go_to(2150, 250, speed_mm_s=FAST_MM_S)


def dock() -> None:
    robot.reset(2200, 960, 180)
    robot.go_to(1705, 960)
    robot.go_to(2110, 960, backward=True, heading_deg=270)
    robot.square_on_wall(backward=True)
    robot.correct(y_mm=1143 - Settings.tail_mm, heading_deg=270)
    robot.go_to(2110, 620)


with Rover(Hub, Settings) as robot:
    arm = robot.motor("arm")
    robot.missions(
        [("quay", quay), ("crane", crane), ("signal", signal), ("crossing", crossing), ("dock", dock)]
    )
