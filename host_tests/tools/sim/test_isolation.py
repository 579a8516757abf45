"""Firmware cannot reach the world's truth, and its imports run one way."""

import ast

import pytest

from host_tests.tools.sim.bench import ROBOTS, post
from posthunt.build.config import config_source
from posthunt.build.firmware import firmware_root
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.sim.simulation import Simulation

ROOT = firmware_root()
VENDORS = {"pybricks", "hub", "machine", "utime", "uos", "rp2", "neopixel", "array"}
LANGUAGE = {"micropython", "math", "umath", "ustruct", "gc"}
MAY_IMPORT = {
    "main.py": {"hw", "lib", "modes"},
    "modes": {"modes", "lib"} | LANGUAGE,
    "lib": {"lib"} | LANGUAGE,
    "hw": {"hw"} | VENDORS | LANGUAGE,
}


def imports(node):
    """The top-level names that code imports when it runs."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return set()
    if isinstance(node, ast.Import):
        return {name.name.partition(".")[0] for name in node.names}
    if isinstance(node, ast.ImportFrom):
        return {"." * node.level or node.module.partition(".")[0]}
    return set().union(*map(imports, ast.iter_child_nodes(node)))


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way_and_only_the_adapters_know_a_vendor(layer):
    files = [ROOT / layer] if layer == "main.py" else list((ROOT / layer).rglob("*.py"))
    files = [file for file in files if file != ROOT / "hw" / "config.py"]  # a build writes its own
    found = {file.name: imports(ast.parse(file.read_bytes())) for file in files}
    assert any(found.values())
    assert {
        name: names - MAY_IMPORT[layer] for name, names in found.items() if names - MAY_IMPORT[layer]
    } == {}


@pytest.mark.parametrize("robot", ["ev3", "spike"])
@pytest.mark.parametrize("module", ["posthunt.sim.world.world", "tools.posthunt.arena", "inspect", "pymunk"])
def test_simulated_firmware_cannot_import_the_hosts_modules(tmp_path, robot, module):
    program = tmp_path / "program.py"
    program.write_text(f"__import__({module!r}, None, None, ['x'])")
    result = Simulation(ROBOTS[robot], LEVELS["ideal"], 0).run(program)
    assert f"no module named '{module}'" in result.fault


def held_by(thing, seen):
    """All that firmware can get at through attributes and containers. The hubs have no `__closure__`."""
    if id(thing) in seen or isinstance(thing, (str, bytes, bytearray, int, float)):
        return
    seen[id(thing)] = thing
    if isinstance(thing, dict):
        parts = thing.values()
    elif isinstance(thing, (list, tuple, set)):
        parts = thing
    else:
        parts = [value for name, value in getattr(thing, "__dict__", {}).items() if not name.startswith("__")]
        parts.append(getattr(thing, "__self__", None) if hasattr(thing, "__func__") else None)
    for part in list(parts):
        held_by(part, seen)


@pytest.mark.parametrize("robot", ROBOTS)
def test_nothing_that_running_firmware_holds_is_part_of_the_world(robot):
    simulation = Simulation(ROBOTS[robot], LEVELS["standard"], 0)
    simulation.is_over = lambda: simulation.world.now_ms > 4000
    simulation.run()
    seen = {}
    held_by([simulation.runner, *simulation.firmware.modules.values()], seen)
    assert id(simulation.robot.hub) in seen
    homes = {type(thing).__module__ for thing in seen.values()}
    assert [home for home in homes if home.startswith("posthunt.") and ".sim.hub." not in home] == []


def test_the_robot_is_told_an_arenas_order_and_nothing_else_of_the_run():
    arena = Arena(order=[2, 1], post=[post(1, 1234, 567), post(2, 2345, -678)])
    simulation = Simulation(ROBOTS["ev3"], LEVELS["hard"], 9, arena)
    expected = {}
    exec(config_source(ROBOTS["ev3"]).replace("from hw", "# from hw"), expected)

    def public(settings):
        return {name: value for name, value in vars(settings).items() if not name.startswith("_")}

    told = public(simulation.firmware.load("hw.config").Settings)
    assert told == public(expected["Settings"]) | {"order": [2, 1]}
