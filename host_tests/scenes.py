"""The real main.py in the simulator, paused wherever a test wants to look at it or change something.

The firmware runs in a greenlet. It hands control back at each change of mode, and when a wait is over.
"""

import math

from greenlet import greenlet

from posthunt.build.tree import source_tree
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import robot_from
from posthunt.sim.simulation import Simulation

_LOOK_MS = 4
# A robot file for 40 mm/s, at which any trip times out.
CRAWLING = {"drive": {"wheel_speed_deg_s": 200}, "speeds": {"cruise_pct": 30, "stall_ms": 1000}}


def post(number, x_mm, y_mm, facing_deg=180, lit=True):
    return Post(number=number, x_mm=x_mm, y_mm=y_mm, facing_deg=facing_deg, lit=lit)


def beside(target, side_deg, distance_mm, bearing_deg=0):
    """A pose on that side of a post, from which the post lies at that bearing."""
    side_rad = math.radians(side_deg)
    x_mm, y_mm = (
        target.x_mm + distance_mm * math.cos(side_rad),
        target.y_mm + distance_mm * math.sin(side_rad),
    )
    return x_mm, y_mm, side_deg + 180 - bearing_deg


def wrapped(angle_deg):
    return (angle_deg + 180) % 360 - 180


class Scene:
    """Boots to standby. `world` changes the level, and other keywords are tables of a robot file."""

    def __init__(self, *posts, robot="ev3", strategy="classic", level="ideal", seed=0, order=None, **tables):
        level = LEVELS[level].model_copy(update=tables.pop("world", {}))
        spec = robot_from({"extends": robot, **tables}, "the test").changed("contest", strategy=strategy)
        self.simulation = simulation = Simulation(spec, level, seed, Arena(order=order, post=list(posts)))
        self.world = simulation.world
        self.judge = self.world.judge
        self.ports = spec.ports
        self.history = []  # (mode, outcome) of each mode that has ended
        self.next_mode = None  # what the table chose, while paused between two modes
        self.result = None  # once main.py has ended
        self.touched = set()  # the numbers of the posts that the body has met
        self._ends_wait = None
        self._stop_between_modes = False

        simulation.operator = simulation.is_over = lambda: False
        simulation.firmware.install(source_tree(simulation.spec))  # with its private names, for tests to use
        runner_class = simulation.firmware.load("lib.runner").Runner
        enter = runner_class.enter

        def enter_after_pause(runner, mode, reason):
            if reason != "power_on":
                self.history.append((runner.mode, reason))
            if self._stop_between_modes:
                self.next_mode, self._reason = mode, reason
                self._firmware.parent.switch()
                mode, reason, self.next_mode = self.next_mode, self._reason, None
            enter(runner, mode, reason)

        runner_class.enter = enter_after_pause
        self.world.every(_LOOK_MS, _LOOK_MS, self._look)
        self._firmware = greenlet(self._boot)
        assert self.until(lambda: simulation.runner and self.world.displays, 5000)
        self.runner, self.robot = simulation.runner, simulation.robot
        self.wait(40)

    def _boot(self):
        self.result = self.simulation.run()

    def _look(self):
        self.touched.update(touch.post.number for touch in self.world.chassis.contact.touches if touch.post)
        if self._ends_wait and self._ends_wait():
            self._firmware.parent.switch()

    def close(self):
        self._ends_wait = None
        self._firmware.throw()

    # Letting time pass.

    def until(self, condition, within_ms=60_000):
        """Plays on, through any changes of mode. False if the time ran out first."""
        deadline_ms = self.world.now_ms + within_ms
        self._ends_wait = lambda: condition() or self.world.now_ms >= deadline_ms
        self._firmware.switch()
        return bool(condition())

    def wait(self, duration_ms):
        self.until(lambda: False, duration_ms)

    def after(self, delay_ms, action):
        self.world.at(self.world.now_ms + delay_ms, action)

    def press(self, button="centre"):
        self.world.press(button)
        self.wait(200)

    def enter(self, mode, reason="test"):
        """While paused between modes, overrules the table."""
        assert self.next_mode, "a mode is still playing"
        self.next_mode, self._reason = mode, reason

    def play(self, mode=None, reason="test", within_ms=60_000):
        """Plays that mode, or else the table's next, to its end. Returns its outcome."""
        if mode:
            self.enter(mode, reason)
        ended = len(self.history)
        self._stop_between_modes = True
        self.until(lambda: False, within_ms)
        self._stop_between_modes = False
        assert len(self.history) > ended, f"{self.mode} did not end"
        return self.history[-1][1]

    def ending(self, mode=None, reason="test", within_ms=60_000):
        """As `play`, but returns the outcome with the mode that the table chose for it."""
        return self.play(mode, reason, within_ms), self.next_mode

    # Preparing a state.

    def start(self, pose=(0, 0, 0)):
        """Starts a run with the robot there, and knowing it. Pauses before the first mode."""
        if pose != (0, 0, 0):
            self.world.chassis.place(*pose)
        self.world.press()
        assert self.play() == "pressed"
        if pose != (0, 0, 0):
            self.believe(pose)
        return self

    def believe(self, pose):
        with self.world.processor.unmetered():
            self.robot.pose.reset(*pose)
        self.run.mapper.estimator._filter.values[:3] = pose[0], pose[1], math.radians(pose[2])

    def know(self, real, read=False, facing_deg=None):
        """Puts a post on the robot's map, located. With `read`, its number and facing too."""
        with self.world.processor.unmetered():
            known = self.guess(real, 25)
            list(self.run.mapper.estimator.add_post(known, 0, 18, 18))
            known.note_fix()
            if read:
                facing_deg = real.facing_deg if facing_deg is None else facing_deg
                for _ in range(6):
                    known.vote(real.number, True)
                for off_deg in range(-30, 31, 10):
                    known.note_light(facing_deg + off_deg, True, -10_000)
                known.facing_deg = wrapped(facing_deg)
        return known

    def guess(self, real, spread_mm=100):
        """Puts a post on the map as if it had been heard from afar."""
        with self.world.processor.unmetered():
            return self.run.field.add_post(real.x_mm, real.y_mm, spread_mm, 0)

    def aim_at(self, real, **knowledge):
        self.run.target = self.know(real, **knowledge)
        return self.run.target

    def count_as_taken(self, known):
        self.run.score.take(known, known.number)

    def feed(self, part, reader):
        """From now on, the firmware reads `reader(true_reading)` from that part."""
        device = self.robot.devices[part]
        read = device.reader
        device.reader = lambda: reader(read())

    def hold_wheels(self, held=True):
        for wheel in self.world.wheels.values():
            wheel.blocked = held

    # Looking.

    @property
    def run(self):
        return self.runner.run

    @property
    def mode(self):
        return self.runner.mode

    @property
    def pose(self):
        """The true one."""
        return self.world.chassis.pose()

    @property
    def powered(self):
        return any(wheel.duty_pct for wheel in self.world.wheels.values())

    @property
    def display(self):
        return " ".join(self.world.display.split())

    def distance_to(self, real):
        return math.dist(self.pose[:2], (real.x_mm, real.y_mm))

    def bearing_to(self, real):
        x_mm, y_mm, heading_deg = self.pose
        return wrapped(math.degrees(math.atan2(real.y_mm - y_mm, real.x_mm - x_mm)) - heading_deg)

    def trace(self):
        """A list that fills with the true pose from now on."""
        poses = []
        self.world.every(self.world.now_ms + 1, 20, lambda: poses.append(self.pose))
        return poses
