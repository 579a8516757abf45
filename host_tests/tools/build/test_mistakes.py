"""What `build` and `sim` both refuse in a team's code, and what only looks like it."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from posthunt.build.tree import hub_tree
from posthunt.errors import BadInput
from posthunt.inputs.robot_file import load_robot

OPENING = "from hw.config import Hub, Settings\nfrom lib.rover import Rover\n"
OPENING += "with Rover(Hub, Settings) as robot:\n"
HELPER = """\
PLACES = {"dock": 1, "crane": 2}
def hop(bot): bot.straight(1)
def tour(bot, route):
    for name in route: bot.turn(1)
"""


def program(lines):
    return OPENING + "".join(f"    {line}\n" for line in lines.split("\n"))


def tree_of(lines, helper=HELPER):
    Path("mine.py").write_text(program(lines))
    Path("helper.py").write_text(helper)
    return hub_tree(load_robot("ev3"), Path("mine.py"))


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("robot.stright(300)", "mine.py: line 4: robot has no stright; did you mean straight?"),
        ("robot.straight(300, speed=9)", "line 4: straight takes no speed; did you mean speed_mm_s?"),
        ("arm = robot.motor('arm')\narm.runto(9)", "line 5: arm has no runto; did you mean run_to?"),
        ("def later(): print(Settings.nose_m)", "line 4: Settings has no nose_m; did you mean nose_mm?"),
        ("from lib.geometry import wrapdeg", "lib.geometry has no wrapdeg; did you mean wrap_deg?"),
        ("def go(bot): bot.trun(9)\ngo(robot)", "line 4: bot has no trun; did you mean turn?"),
        ("route = {'a': 1}\nfor a, b in route.items(): robot.turn(b)", "line 5: the robot would move in"),
        ("for a in {10, 20}: robot.turn(a)", "line 4: the robot would move in the order of a dict or a set"),
        ("from helper import PLACES, hop\nfor _ in enumerate(PLACES): hop(robot)", "line 5: the robot"),
        ("import helper\nhelper.tour(robot, dict(a=1))", "helper.py: line 4: the robot"),
        ("angles = [a for a in set([1])]\n[robot.turn(a) for a in angles]", "line 5: the robot"),
        ("robot.go_to(0, 0, via={(1, 2), (3, 4)})", "line 4: the robot"),
        ("robot.missions(list({'a': print}.items()))", "line 4: the robot"),
        ("for name in ['helper']: __import__(name)", "line 4: __import__ does not bring helper.py"),
    ],
)
def test_it_is_refused_with_its_line_and_the_cure(lines, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        tree_of(lines)


@pytest.mark.parametrize(
    "lines",
    [
        "robot.laps = 0\nrobot.laps += 1",
        "if hasattr(robot, 'fly'): robot.fly()",
        "def other(robot): robot.fly()\nother([])",
        "class Mine(Rover):\n    def fly(self): ...\nMine(Hub, Settings).fly()",
        "route = {'a': 1}\nfor name in sorted(route): robot.turn(route[name])",
        "names = list({'a': 1})\nnames.sort()\nfor name in names: robot.turn(1)",
        "for name, value in {'a': 1}.items(): print(name, robot.pose())",
        "route = {'a': 1}\nroute = sorted(route)\nfor name in route: robot.turn(1)",
        "from helper import tour\nroute = {}\ntour(robot, [1])",
        "import helper\n__import__('helper')",
    ],
)
def test_a_look_alike_passes(lines):
    assert "main.py" in tree_of(lines)


def test_a_hub_does_lose_a_dicts_order(micropython):
    code = "print(*{'dock': 1, 'crane': 2, 'tower': 3, 'home': 4})"
    assert subprocess.check_output([micropython, "-c", code], text=True) != "dock crane tower home\n"


@pytest.mark.parametrize(
    ("lines", "robot"),
    [("robot.stright(3)", "prime"), ("print(f'{1}')", "spike"), ("match 1:\n  case 1: pass", "ev3")],
)
def test_sim_and_build_refuse_alike(posthunt, lines, robot):
    built = posthunt(f"build --out out --robot {robot} --program mine.py", mine=program(lines))
    played = posthunt(f"sim --empty --robot {robot} --program mine.py")
    assert (built.exit_code, built.stderr) == (2, played.stderr) and played.exit_code == 2


def test_a_move_in_an_f_string_a_lib_of_their_own_and_hasattr_work_as_built(posthunt):
    Path("lib").mkdir()
    Path("lib/joined.py").write_text("def hop(robot):\n    print(f'hop: {robot.straight(100)}')\n")
    mine = program("from lib.joined import (\n  hop,\n)\nhop(robot)\nprint(hasattr(robot, 'circle'))\n1 / 0")
    assert posthunt("build --out out --robot prime --program mine.py", mine=mine).exit_code == 0
    assert "def hop" in Path("out/lib/joined.py").read_text()
    run = json.loads(posthunt("sim --empty --robot prime --program mine.py --json").stdout)
    assert run["printed"] == ["hop: done", "True"] and run["fault"].startswith("mine.py:9: ZeroDivision")


def test_a_plain_pybricks_program_is_sent_as_it_is(posthunt):
    Path("lib").mkdir()
    Path("lib/robot.py").write_text("import umath\nasync def go(base):\n    await base.straight(1)\n")
    mine = "from pybricks.tools import wait\nfrom lib.robot import go\ndef unused():\n    import numpy\n"
    assert posthunt("build --out out --robot prime --program mine.py", mine=mine).exit_code == 0
    assert {path.name: path.read_text() for path in Path("out").rglob("*.py")} == {
        "main.py": mine,
        "robot.py": Path("lib/robot.py").read_text(),
    }


def test_only_a_plain_program_may_import_a_folder(posthunt):
    Path("runs").mkdir()
    Path("runs/__init__.py").write_text("print('in runs')\n")
    plain = "from pybricks.tools import wait\nfrom runs import *\n"
    assert posthunt("build --out out --robot prime --program mine.py", mine=plain).exit_code == 0
    assert "in runs" in Path("out/runs.py").read_text()
    with pytest.raises(BadInput, match="runs is a folder"):
        tree_of("from runs import *")


def test_a_flat_build_has_only_names_that_pybricks_code_takes(posthunt):
    Path("moves").mkdir()
    Path("moves/arm.py").write_text("UP = 90\n")
    flat = "build --flat --out out --robot prime --program mine.py"
    assert posthunt(flat, mine=program("from moves.arm import (\n  UP)\nprint(UP)")).exit_code == 0
    names = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.py")}
    assert names == {"main.py", "hw_config.py", "moves_arm.py", "posthunt_firmware.py", "posthunt_first.py"}
    assert Path("out/main.py").read_text().splitlines()[5] == "    print(UP)"

    clash = posthunt(flat, mine=program("import moves_arm\nfrom moves.arm import UP"), moves_arm="")
    assert clash.exit_code == 2 and "would both be moves_arm.py" in clash.stderr
    Path("größe.py").write_text("")
    assert "größe.py: Pybricks Code takes only" in posthunt(flat, mine=program("import größe")).stderr
    assert "does not run Pybricks" in posthunt("build --flat --out out --robot xrp").stderr
