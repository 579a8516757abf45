"""The same match in plain Pybricks. The centre button starts each launch."""

from pybricks.hubs import PrimeHub
from pybricks.parameters import Button, Color, Direction, Port
from pybricks.pupdevices import ColorSensor, Motor
from pybricks.robotics import DriveBase
from pybricks.tools import wait

hub = PrimeHub()
base = DriveBase(Motor(Port.C, Direction.COUNTERCLOCKWISE), Motor(Port.D), wheel_diameter=56, axle_track=112)
arm = Motor(Port.E)
eye = ColorSensor(Port.B)


def quay() -> None:
    base.straight(698)
    base.straight(-698)


def crane() -> None:
    while base.distance() < 920:  # along the line's left edge
        base.drive(120, 1.2 * (eye.reflection() - 46))
        wait(10)
    base.turn(-base.angle())
    base.straight(65)
    arm.run_angle(300, 85)
    arm.run_angle(300, -85)
    base.straight(-950)


def signal() -> None:
    base.straight(260)
    side = 1 if eye.color() == Color.GREEN else -1
    base.straight(200)
    base.turn(side * 8.5)
    base.straight(448)
    base.turn(side * -4.3)
    base.straight(-905)


def crossing() -> None:
    base.straight(1360)
    base.turn(-83)
    base.straight(484)
    base.turn(83)
    base.straight(530)


def dock() -> None:
    base.straight(495)
    base.straight(-405)
    base.turn(90)
    base.use_gyro(False)
    base.drive(-100, 0)  # back into the wall, to square up
    wait(1500)
    base.stop()
    base.use_gyro(True)
    base.straight(423)


base.use_gyro(True)
hub.system.set_stop_button(Button.BLUETOOTH)
for launch in (quay, crane, signal, crossing, dock):
    while Button.CENTER not in hub.buttons.pressed():
        wait(20)
    base.reset()
    launch()
    base.stop()  # or it would fight the hand that picks it up
