"""A marked program does what it did, and each of its moves knows its line."""

import subprocess
from pathlib import Path

import pytest

from posthunt.build.team import teams_modules
from posthunt.build.tree import source_tree
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.hub.loader import Firmware

ROBOT = """\
from lib.log.places import place
class Robot:
    def turn(self, *args, **keywords):
        print(place(), "|", args, keywords)
        return "done"
robot = Robot()
"""
USE = "from fake import robot\n"
CASES = {
    "loop": (USE + "robot.turn(1)\nfor _ in 'ab':\n    robot.turn(2)", ["2", "4", "4"]),
    "as saved": ('\ufeff"""é"""\r\n' + USE + 'x = "走"; robot.turn(1); robot.turn((2),)\r\n', ["3", "3"]),
    "over lines": (USE + "x = (\n    robot.turn(  # a comment, (\n1))", ["3"]),
    "stars": (USE + "robot.turn(**{'a': 1})\nrobot.turn(*[1])", ["2", "3"]),
    "headings": (
        USE + "if(robot.turn(1) != 'done'): pass\nelif robot.turn(2) if 1 else 0: robot.turn(3)\n"
        "while robot.turn(4) != 'done': pass\nfor x in robot.turn(5), 1: print(x)",
        ["2", "3", "3", "4", "5"],
    ),
    "by another name": (USE + "go = robot.turn\nspin = lambda: go(1)\ngo(2)\nspin()", ["4", "5"]),
    "a still helper": (USE + "def angle():\n    return abs(-9)\nrobot.turn(angle())", ["4"]),
    "a compound first": ("# start\ntry:\n    " + USE + "    robot.turn(1)\nfinally:\n    pass", ["4"]),
    "no line to share": ("try:\n    " + USE + "    robot.turn(1)\nfinally:\n    pass", ["3"]),
    "a long mission": (
        USE + "def go():\n" + "    robot.turn(1)\n" * 20 + "    if robot.turn(2): pass\ngo()",
        [str(line) for line in range(3, 24)],
    ),
    "a helper": (
        USE + "from helper import hop\nhop(robot)\nrobot.turn(2)\nhop(robot)",
        ["3 via helper.py:2", "4", "5 via helper.py:2"],
    ),
    "a mission's helper": ("import helper, crane\ncrane.go()", ["crane.py:4 via helper.py:2"]),
}


@pytest.fixture(autouse=True)
def _a_teams_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fake.py").write_text(ROBOT)
    Path("helper.py").write_text("def hop(robot):\n    return robot.turn(1)  # no line end")
    Path("crane.py").write_text(USE + "from helper import hop\ndef go():\n    hop(robot)\n")


def played(tree, capsys):
    firmware = Firmware(load_robot("spike"))
    firmware.install(tree)
    firmware.run()
    return capsys.readouterr().out


@pytest.mark.parametrize("case", CASES)
def test_it_makes_the_same_calls_and_each_knows_its_line(case, capsys):
    source, places = CASES[case]
    Path("mine.py").write_bytes(source.encode())
    tree = source_tree(load_robot("spike"), Path("mine.py"))
    marked = played(tree, capsys).splitlines()
    assert [line.partition(" | ")[0] for line in marked if " | " in line] == places
    added_lines = tree["main.py"].text.count("\n") - source.count("\n")
    assert added_lines == (case == "no line to share")

    bare = tree | teams_modules(Path("mine.py"))
    assert [line.rpartition("|")[2] for line in played(bare, capsys).splitlines()] == [
        line.rpartition("|")[2] for line in marked
    ]


def test_real_micropython_agrees(micropython, capsys):
    Path("mine.py").write_text(CASES["headings"][0] + "\nimport crane\ncrane.go()")
    tree = source_tree(load_robot("spike"), Path("mine.py"))
    for path, module in tree.items():
        Path("out", path).parent.mkdir(parents=True, exist_ok=True)
        Path("out", path).write_text(module.text)
    assert subprocess.check_output([micropython, "main.py"], cwd="out", text=True) == played(tree, capsys)
