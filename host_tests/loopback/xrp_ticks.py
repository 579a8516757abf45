"""Calls the XRP's whole tick with the heap locked, as a hard interrupt has it. Run in a build's folder."""

import json
import sys

import bench
import xrp_devices
from xrp_devices import state, wheels

sys.path.insert(0, "")
sys.modules.update(xrp_devices.MODULES)
timers = []


class Timer:
    PERIODIC = 2

    def __init__(self, number, mode, period, callback, hard=False):
        self.period_ms, self.callback, self.hard = period, callback, hard
        timers.append(self)


xrp_devices.MODULES["machine"].Timer = Timer
bench.utime.sleep_ms = lambda duration_ms: bench.call_timer(timers[0]) if timers else None

from hw.config import Hub, Settings  # noqa: E402
from lib.robot import Robot  # noqa: E402


def error_after(ticks):
    """The tick keeps whatever it raised, a MemoryError too, for the main loop."""
    for _ in range(ticks):
        bench.call_timer(timers[0])
    try:
        hub.wait_tick()
    except BaseException as error:
        return type(error).__name__
    return None


def outcome_of(read):
    try:
        return read()
    except OSError:
        return "OSError"


def fail(error):
    def reader():
        raise error

    return reader


hub = Hub(Settings)
robot = Robot(hub, Settings)
robot.connect(["left_motor", "right_motor", "ir"])
gyro = hub.open("gyro")
found = {"hard": timers[0].hard}

state.blink_ms, state.gyro_count = 25, -1000
errors = []
for duties in ((100, 100), (-100, 100), (30, -70), (-100, -100), (0, 1)):
    hub.set_duties(*duties)
    errors.append(error_after(500))
robot.pose.refresh()
found["driving"] = [errors, robot.pose.distance_mm() != 0, robot.ir.meters[0].number(), gyro()[0] // 100]

state.gyro_answers = False
found["gyro fails"] = [error_after(20), outcome_of(gyro)]

motor = robot.devices["left_motor"]
for name, reader in (
    ("allocates", lambda: [0][0]),
    ("ctrl-c", fail(KeyboardInterrupt)),
    ("motor fails", fail(OSError)),
):
    hub.set_duties(50, 50)
    hub.set_duty("arm", 50)
    motor.reader = reader
    found[name] = [error_after(1), [wheels[port].duty for port in "LR3"], motor.connected]
print(json.dumps(found))
