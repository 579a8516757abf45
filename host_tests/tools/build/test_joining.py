"""The firmware joined into one module does just what it does in many."""

from posthunt.build.firmware import firmware_root
from posthunt.build.joining import join
from posthunt.build.tree import hub_tree, source_tree
from posthunt.inputs.arena import load_arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

MISSION = firmware_root() / "host_tests" / "released" / "mission"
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
    joined = join((("second", SECOND), ("first", FIRST), ("third", THIRD)))
    together = {}
    exec(joined.text.replace("from micropython import const", ""), together)

    def named(module, name):
        return together[joined.parts[module][name]]

    box = named("second", "Box")()
    assert (named("first", "wait")(), named("second", "wait")()) == (("first", 1), ("second", 2))
    assert (box.doubled, box.wait()) == (6, (2, [0, 1], ("second", 9), 7))
    assert box.late() == ((2, 1), 2, 3)


def test_a_mission_drives_the_same_path_joined_as_apart():
    robot, program = load_robot(MISSION / "robot.toml"), MISSION / "mission.py"
    paths = []
    for tree in (source_tree, hub_tree):
        simulation = Simulation(robot, LEVELS["ideal"], 0, load_arena(MISSION / "table.toml", robot))
        simulation.firmware.install(tree(robot, program))
        result = simulation.run(program)
        assert result.clean and ("posthunt_firmware" in simulation.firmware.modules) == (tree is hub_tree)
        paths.append([sample.true for sample in result.samples])
    assert paths[0] == paths[1]
