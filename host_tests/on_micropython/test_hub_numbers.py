"""The firmware with a hub's numbers: floats of 32 or 30 bits, and integers within ±2³⁰."""

import math
import random
from functools import partial
from itertools import cycle, islice, product

import numpy as np
import pytest

from host_tests.on_micropython.hub_numbers import (
    TooLarge,
    as_on_a_hub,
    as_on_spike,
    checked_code,
    use_hub_numbers,
)
from posthunt.build.tree import source_tree
from posthunt.inputs.arena import Arena, Post
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import STRATEGIES, load_robot
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.simulation import Simulation
from posthunt.sim.world.world import World

HOUR_S = 3600
FULLEST_BATTERY_MV = 10_000
GEARING = ("left_wheel_mm", "ticks_per_turn", "tread_mm", "wheel_speed_deg_s")


def evaluate(source, check=as_on_a_hub):
    names = {"as_on_a_hub": check, "big": 1 << 29}
    exec(checked_code(source, "<test>"), names)
    return names["a"]


@pytest.mark.parametrize(
    "source", ["a = big * 2 // 4", "a = big; a += big", "a = round(1e10)", "a = -big * 3"]
)
def test_the_check_finds_an_integer_that_is_too_large(source):
    with pytest.raises(TooLarge):
        evaluate(source)


@pytest.mark.parametrize("source", ["a = 0.1", "a = 1 / 10", "a = 1; a /= 10", "a = float('0.1')"])
def test_the_check_rounds_a_float_to_32_bits(source):
    assert evaluate(source) == float(np.float32(0.1)) != 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_spikes_floats_are_cut_toward_zero_to_30_bits(sign):
    assert evaluate(f"a = {sign} * (1 + 7 / 2**23)", as_on_spike) == sign * (1 + 4 / 2**23)


class LateHub:
    """An adapter whose clock gets that far on while it waits for the start, by some hours a frame."""

    def __init__(self, adapter, on_for_ms, settings):
        self.hub, self.on_for_ms, self.most_ms = adapter(settings), 0, on_for_ms

    def button(self):
        self.on_for_ms = min(self.on_for_ms + 1000 * 8 * HOUR_S, self.most_ms)
        return self.hub.button()

    def __getattr__(self, name):
        return getattr(self.hub, name)

    def start_tick(self, handler, on_lost=None):
        self.hub.start_tick(lambda now_ms: handler(now_ms + self.on_for_ms), on_lost)

    def wait_tick(self, not_before_ms=0):
        return self.hub.wait_tick(not_before_ms - self.on_for_ms) + self.on_for_ms

    def clock_ms(self):
        return self.hub.clock_ms() + self.on_for_ms


def play_with_hub_numbers(robot, arena=None, longest_s=HOUR_S):
    """On a hub that has been on for almost as long as the firmware allows."""
    simulation = Simulation(robot, LEVELS["standard"], 1, arena)
    firmware = simulation.firmware
    use_hub_numbers(firmware, robot)
    firmware.install(source_tree(simulation.spec))
    on_for_ms = firmware.load("lib.runner")._LONGEST_ON_MS - 1000 * HOUR_S
    config = firmware.load("hw.config")
    config.Hub = partial(LateHub, config.Hub, on_for_ms)
    world = simulation.world
    simulation.operator = lambda: world.at(world.now_ms + 1500, world.press)
    simulation.is_over = lambda: simulation.run_has_ended() or world.now_ms > 1000 * longest_s
    return simulation.run()


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("hub", ["spike", "ev3"])
def test_a_run_is_clean(hub, strategy):
    result = play_with_hub_numbers(load_robot(hub).changed("contest", strategy=strategy))
    assert (result.cause, result.fault) == (None, "")
    assert all(value == as_on_a_hub(value) for value in result.samples[-1].believed)


def extreme_robot(hub, end_of):
    """Each number at the end of its range that `end_of(name)` picks: 0 for the least, 1 for the most."""
    robot = load_robot(hub)
    data = robot.model_dump()
    for table_name, table in robot.tables().items():
        for name, field in type(table).model_fields.items():
            if field.annotation in (int, float):
                least, most = field.metadata
                data[table_name][name] = (least.ge, most.le)[end_of(name)]
    contest = data["contest"]
    contest["switch_deg"] = min(contest["switch_deg"], contest["beam_deg"])
    contest["start_inset_mm"] = min(contest["start_inset_mm"], contest["arena_length_mm"] // 2)
    most_right_mm = contest["arena_width_mm"] // 4
    contest["start_right_mm"] = min(max(contest["start_right_mm"], -most_right_mm), most_right_mm)
    contest["post_count"] = min(contest["post_count"], 4)
    contest["blink_hz"] = [5, 10, 20, 40]
    return RobotSpec.model_validate(data)


def two_opposite_robots(hub, seed):
    """Between them they have both ends of every setting. Each one's wheels match, so that it gets about."""

    def end_of(name):
        return random.Random(f"{seed} {name.replace('right_wheel', 'left_wheel')}").randrange(2)

    return extreme_robot(hub, end_of), extreme_robot(hub, lambda name: 1 - end_of(name))


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize(
    ("seed", "hub", "strategy"), [(n, *each) for n, each in enumerate(product(["spike", "ev3"], STRATEGIES))]
)
def test_an_extreme_robot_file_stays_in_small_integers(seed, hub, strategy, which):
    robot = two_opposite_robots(hub, seed)[which].changed("contest", strategy=strategy)
    robot = robot.changed("sensors", line_pct=45)  # at either end, the run would be over at once
    posts = [
        Post(number=1, x_mm=0, y_mm=500, facing_deg=-90),
        Post(number=2, x_mm=-50, y_mm=-500, facing_deg=0),
    ]
    result = play_with_hub_numbers(robot, Arena(post=posts), longest_s=20)
    assert "Error" not in result.fault  # such a robot may well give up, but only with a cause in words
    assert len(result.modes) > 1


class StridingHub:
    """A tick lasts a second, and the wheels turn as fast as any could, whatever their duty."""

    blinks = True
    encoder_ms = 0
    frame_ms = 24

    def __init__(self, settings):
        turns_per_s = settings.wheel_speed_deg_s / 360 * FULLEST_BATTERY_MV / 8000
        self.stride = math.ceil(turns_per_s * settings.ticks_per_turn)
        self.right_way = 1
        self.now_ms = 0

    def open(self, part):
        way = self.right_way if part == "right_motor" else 1
        return lambda: way * self.stride * self.now_ms // 1000

    def start_tick(self, handler, on_lost=None):
        self.handler = handler

    def wait_tick(self, not_before_ms=0):
        self.now_ms += 1000
        self.handler(self.now_ms)
        return self.now_ms

    def clock_ms(self):
        return self.now_ms

    def button(self):
        return None

    def brake(self):
        pass

    def set_duties(self, left_pct, right_pct):
        assert max(abs(left_pct), abs(right_pct)) <= 100


def drive_for_an_hour(robot_file, right_way, longest_move_mm=None):
    """The longest moves that a program may ask for, one after another. Returns the robot."""
    firmware = Firmware(robot_file, standins_for(World(robot_file, Arena(), LEVELS["ideal"], 0)))
    use_hub_numbers(firmware, robot_file)
    settings = firmware.load("hw.config").Settings
    motions, arguments = firmware.load("lib.motions"), firmware.load("lib.mission.arguments")
    hub = StridingHub(settings)
    hub.right_way = right_way

    def count_ticks(odometry, left, right):
        """The rest of the update has a proof of its own, and would take a minute to follow an hour."""
        odometry.left_ticks += left
        odometry.right_ticks += right

    firmware.load("lib.position.odometry").Odometry.update = count_ticks
    robot = firmware.load("lib.robot").Robot(hub, settings)
    robot.connect(("left_motor", "right_motor"))
    robot.drive.set_battery(FULLEST_BATTERY_MV)

    move_mm = longest_move_mm or arguments.FURTHEST_MM
    stride_mm = (
        hub.stride / settings.ticks_per_turn * math.pi * max(settings.left_wheel_mm, settings.right_wheel_mm)
    )
    moves = cycle(
        [
            lambda: motions.straight(robot, move_mm, 100),
            lambda: motions.turn(robot, -arguments.MOST_DEG),
            lambda: motions.circle(
                robot, move_mm / math.radians(arguments.MOST_DEG), arguments.MOST_DEG, arguments.WEAKEST_PCT
            ),
        ]
    )
    while robot.now_ms < 1000 * HOUR_S:
        robot.play(
            islice(next(moves)(), min(math.ceil(move_mm / stride_mm), HOUR_S // 3)),
            (lambda: robot.pose.now() and None,),
        )
    return robot


@pytest.mark.parametrize("ends", list(product([0, 1], repeat=len(GEARING))), ids=str)
def test_an_hour_at_full_speed_stays_in_small_integers(ends):
    end_of = dict(zip(GEARING, ends, strict=True), right_wheel_mm=ends[0])
    right_way = (-1) ** sum(ends)
    robot = drive_for_an_hour(extreme_robot("spike", lambda name: end_of.get(name, ends[-1])), right_way)
    assert (
        robot.pose.snapshot.left_ticks
        == right_way * robot.pose.snapshot.right_ticks
        >= (HOUR_S - 3) * robot.hub.stride
    )


def test_an_hour_in_one_move_would_not():
    with pytest.raises(TooLarge):
        drive_for_an_hour(extreme_robot("spike", lambda name: 1), 1, longest_move_mm=1_070_000)
