"""The firmware joined into one module does just what it does in many."""

import ast
import json
from pathlib import Path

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


def joined_with_all_of(**sources):
    wanted = {"wait", "Box", "Child", "Other", "result", "late", "doubled", "total", "peek"}
    return join(tuple(sources.items()), frozenset(wanted))


def test_names_that_clash_keep_their_meaning_in_every_scope():
    joined = joined_with_all_of(second=SECOND, first=FIRST, third=THIRD)
    together = {}
    exec(joined.text.replace("from micropython import const", ""), together)

    def named(module, name):
        return together[joined.parts[module][name]]

    box = named("second", "Box")()
    assert (named("first", "wait")(), named("second", "wait")()) == (("first", 1), ("second", 2))
    assert (box.doubled, box.wait()) == (6, (2, [0, 1], ("second", 9), 7))
    assert box.late() == ((2, 1), 2, 3)


def test_private_members_keep_their_meaning():
    source = """
class Base:
    _shared = 1
    def __init__(self): self._count, self._seen = 2, 3
    def total(self): return self._shared, self._count, self._hook(), getattr(self, "_seen")
class Child(Base):
    def _own(self): return 4
    def _hook(self): return self._own() + self._count
class Other:
    def _own(self): return 5
    def peek(self, base): return self._own(), base._seen
"""
    joined = joined_with_all_of(only=source)
    text = joined.text
    names = {}
    exec(text.replace("from micropython import const", ""), names)
    child = names["Child"]()
    assert (child.total(), names[joined.parts["only"]["Other"]]().peek(child)) == ((1, 2, 6, 3), (5, 3))
    assert "_count" not in text and "_own" not in text


def test_parameters_keep_their_meaning():
    source = """
step = 10
def count(start, step, named, extra=step):
    def bump():
        nonlocal start
        start += step
    bump()
    return start, [step for step in (named,)], (lambda start: start)(extra)
result = count(1, 2, named=3)
"""
    joined = joined_with_all_of(only=source)
    names = {}
    exec(joined.text.replace("from micropython import const", ""), names)
    assert names[joined.parts["only"]["result"]] == (3, [3], 10) and "start" not in joined.text


def test_what_a_program_reaches_inside_the_firmware_is_kept(posthunt):
    mine = """
from hw.config import Hub, Settings
from lib.motions import *
from lib.robot import Robot
robot = Robot(hub=Hub(Settings), settings=Settings)
print(callable(circle), callable(robot.drive.left.feel), callable(robot.front_sonar.taken_before))
"""
    run = json.loads(posthunt("sim --empty --robot prime --program mine.py --json", mine=mine).stdout)
    assert (run["printed"], run["fault"]) == (["True True True"], None)


def test_a_call_that_needs_a_part_which_the_robot_lacks_names_that_part(posthunt):
    Path("bare.toml").write_text('extends = "prime"\n[ports]\nfront_sonar = ""\n')
    mine = """
from hw.config import Hub, Settings
from lib.rover import Rover
with Rover(Hub, Settings) as robot:
    for call in (robot.square_up, robot.square_on_line, lambda: robot.straight(9, near_mm=99)):
        try:
            call()
        except Exception as error:
            print(error)
"""
    run = json.loads(posthunt("sim --empty --robot bare.toml --program mine.py --json", mine=mine).stdout)
    assert run["printed"] == ["no front sonar", "no second floor", "no front sonar"]


def test_spike_hunts_the_same_with_fewer_names():
    robot = load_robot("spike").changed("contest", strategy="planner", time_limit_s=10)
    paths, names = [], []
    for tree in (source_tree(robot), hub_tree(robot)):
        simulation = Simulation(robot, LEVELS["ideal"], 1)
        simulation.firmware.install(tree)
        paths.append([sample.true for sample in simulation.run().samples])
        nodes = (node for module in tree.values() for node in ast.walk(module.syntax))
        names.append({getattr(node, "attr", getattr(node, "arg", None)) for node in nodes})
    assert paths[0] == paths[1] and len(set(paths[0])) > 20
    assert len(names[1]) < 0.75 * len(names[0])


def test_a_mission_drives_the_same_path_apart_joined_and_flat():
    robot, program = load_robot(MISSION / "robot.toml"), MISSION / "mission.py"
    trees = source_tree(robot, program), hub_tree(robot, program), hub_tree(robot, program, flat=True)
    assert len({tuple(tree) for tree in trees}) == 3
    paths = []
    for tree in trees:
        simulation = Simulation(robot, LEVELS["ideal"], 0, load_arena(MISSION / "table.toml", robot))
        simulation.firmware.install(tree)
        result = simulation.run(program)
        assert result.clean
        paths.append([sample.true for sample in result.samples])
    assert paths[0] == paths[1] == paths[2]


def test_ten_missions_of_forty_moves_fit_one_slot_of_prime(posthunt):
    moves = [
        "robot.straight({})",
        "robot.turn({})",
        "arm.run_to({}, wait=False)",
        "robot.go_to({0}, 1{0}, speed_mm_s=300)",
        "robot.follow_line({}, speed_mm_s=180)",
        "robot.square_on_wall(backward=True)",
        "robot.correct(y_mm={}, heading_deg=90)",
        "arm.run_by(-{})",
        "robot.square_on_line()",
        "robot.turn_to({})",
    ]
    numbers = iter(range(100, 500))
    season = "from hw.config import Hub, Settings\nfrom lib.rover import Rover\n"
    for number in range(10):
        season += f"\n\ndef mission_{number}():\n"
        season += "".join(f"    {move.format(next(numbers))}\n" for move in moves * 4)
    menu = ", ".join(f'("mission {number}", mission_{number})' for number in range(10))
    season += "with Rover(Hub, Settings) as robot:\n"
    season += f"    arm = robot.motor('arm')\n    robot.missions([{menu}])\n"
    ports = '[ports]\nsecond_floor = "A"\nfront_sonar = ""\n[motors]\narm = "E"\nlift = "F"\n'
    Path("robot.toml").write_text(f'extends = "prime"\n{ports}')
    result = posthunt("build --out out --program season.py --robot robot.toml --json", season=season)
    assert result.exit_code == 0, result.output
    built = json.loads(result.stdout)
    assert built["bytes"] <= built["limit_bytes"] == 52_300
