"""A simulated world with no firmware in it, reached through the vendor's calls as firmware would."""

import math

from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.world.world import World

MM_PER_DEG = math.pi * 81 / 360  # of an `ev3` wheel
ROBOTS = {name: load_robot(name) for name in ("ev3", "ev3-bumper", "spike", "prime", "xrp")}


def post(number, x_mm, y_mm, facing_deg=180):
    return Post(number=number, x_mm=x_mm, y_mm=y_mm, facing_deg=facing_deg)


def at(distance_mm, bearing_deg, origin=(40, 0)):
    """The place at that range and bearing from a sensor: by default, from the front ones."""
    bearing_rad = math.radians(bearing_deg)
    return origin[0] + distance_mm * math.cos(bearing_rad), origin[1] + distance_mm * math.sin(bearing_rad)


class Bench:
    """Keywords change the level, which is `ideal` unless named."""

    def __init__(self, *posts, robot="ev3", level="ideal", seed=0, order=None, **changes):
        level = LEVELS[level].model_copy(update=changes)
        self.world = World(ROBOTS[robot], Arena(order=order, post=list(posts)), level, seed)
        self.modules = standins_for(self.world)
        self.judge = self.world.judge
        self.place = self.world.chassis.place
        self.pose = self.world.chassis.pose
        self.wait = self.world.advance
        if robot == "spike":
            self.ports = self.modules["hub"].port
            self.wait(1100)
        else:
            self.left, self.right = self.device("Motor", "B"), self.device("Motor", "C")

    def device(self, kind, port):
        port = self.modules["pybricks.parameters"].Port[port]
        return getattr(self.modules["pybricks.ev3devices"], kind)(port)

    def drive(self, left_pct, right_pct, duration_ms):
        self.left.dc(left_pct)
        self.right.dc(right_pct)
        self.wait(duration_ms)

    def sample(self, read, count, period_ms):
        values = []
        for _ in range(count):
            self.wait(period_ms)
            values.append(read())
        return values


def fills(values, low, high):
    """The values lie within the range, and reach toward both its ends."""
    margin = (high - low) / 8
    return low - 1e-9 <= min(values) < low + margin and high - margin < max(values) <= high + 1e-9
