"""The firmware joined into one module does just what it does in many."""

from types import ModuleType

import pytest

from posthunt.build.firmware import firmware_root
from posthunt.build.image import bundled_name, compile_tree
from posthunt.build.joining import JOINED, Joined
from posthunt.build.tree import MAIN, hub_tree, source_tree
from posthunt.checks.operator import choose, operate, wait_for
from posthunt.inputs.arena import Arena, load_arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

MISSION = firmware_root() / "docs" / "examples" / "mission"
FIRST = """
from math import floor
SIZE = 1
def wait(): return "first", SIZE
def only_here(): return floor(2.5)
"""
SECOND = """
from math import ceil as floor
from first import only_here as borrowed
SIZE = 2
def wait(SIZE=SIZE): return "second", SIZE
def len(thing): return 0
class Box:
    SIZE = 3
    doubled = 2 * SIZE
    def wait(self): return SIZE, [SIZE for SIZE in range(SIZE)], wait(SIZE=9), (lambda wait: wait)(7)
    def late(self):
        from third import wait
        return wait(), borrowed(), floor(2.5)
"""
THIRD = """
from first import *
def wait(): return len("ab"), SIZE
"""


def test_names_that_clash_keep_their_meaning_in_every_scope():
    joined = Joined({"second": SECOND, "first": FIRST, "third": THIRD})
    together = {}
    exec(joined.text.replace("from micropython import const", ""), together)

    def named(module, name):
        return together[joined.forwarding_text(module, {name}).split()[3]]

    box = named("second", "Box")()
    assert (named("first", "wait")(), named("second", "wait")()) == (("first", 1), ("second", 2))
    assert (box.doubled, box.wait()) == (6, (2, [0, 1], ("second", 9), 7))
    assert box.late() == ((2, 1), 2, 3)


def simulation_of(robot, arena, tree=None):
    simulation = Simulation(robot, LEVELS["ideal"], 0, arena)
    if tree:
        firmware = simulation.firmware
        for path in sorted(tree.keys() - {MAIN}, key=lambda path: bundled_name(path) != JOINED):
            module = firmware.modules[bundled_name(path)] = ModuleType(bundled_name(path))
            vars(module)["__builtins__"] = firmware.builtins
            exec(tree[path].text, vars(module))
    return simulation


def test_a_mission_with_every_call_drives_the_same_path_and_fits():
    robot, program = load_robot(MISSION / "robot.toml"), MISSION / "mission.py"
    table = load_arena(MISSION / "table.toml", robot)
    tree = hub_tree(robot, program)
    apart, joined = simulation_of(robot, table).run(program), simulation_of(robot, table, tree).run(program)
    assert apart.clean and joined.clean
    assert [sample.true for sample in joined.samples][:100] == [sample.true for sample in apart.samples][:100]
    assert joined.samples[-1].true == pytest.approx(apart.samples[-1].true)
    image = compile_tree(tree, "prime")
    assert image.size_bytes < image.limit_bytes - 3000, "a team's own code needs room too"


def test_the_joined_menu_plays_a_check():
    simulation = simulation_of(load_robot("prime"), Arena(), hub_tree(load_robot("prime")))

    def script():
        yield from choose(simulation.world, "motions", "turn 90")
        yield from wait_for(simulation.world, "done")

    operate(simulation, script())
    assert simulation.world.chassis.pose()[2] == pytest.approx(90, abs=3)


def test_a_program_pays_only_for_the_calls_that_it_names():
    robot = load_robot("prime")
    square = source_tree(robot, firmware_root() / "docs" / "examples" / "square.py")
    assert "lib/mission/lines.py" in source_tree(robot, MISSION / "mission.py").keys() - square.keys()
