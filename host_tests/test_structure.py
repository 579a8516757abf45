"""Imports run one way and make no circle, on the host and in the firmware. Those for types count too."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# From the bottom up. A module may import its own room and those before it, and belongs to the longest match.
HOST = """
    errors build.firmware hubs.dialects hubs.profile hubs.profiles runlog.layout
    inputs build runlog outputs hubs runlog.fetch replay
    sim checks calibration campaign starter commands cli testing starter.files __main__
"""
FIRMWARE = "lib lib.hunt modes hw main"


def parsed(root, *patterns):
    files = sorted(file for pattern in patterns for file in root.glob(pattern))
    names = (
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__") for file in files
    )
    return {
        name: list(ast.walk(ast.parse(file.read_bytes()))) for name, file in zip(names, files, strict=True)
    }


def imports(modules):
    def named(node):
        if isinstance(node, ast.ImportFrom):
            return [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []

    found = {name: {each for node in nodes for each in named(node)} for name, nodes in modules.items()}
    return {name: (names & modules.keys()) - {name} for name, names in found.items()}


@pytest.fixture(scope="module")
def host():
    return parsed(ROOT / "tools", "posthunt/**/*.py")


@pytest.fixture(scope="module")
def firmware():
    return parsed(ROOT, "main.py", "lib/**/*.py", "lib/*.pyi", "modes/**/*.py", "hw/*.py")


def upward(graph, rooms):
    def height(module):
        return rooms.index(max((room for room in rooms if f"{module}.".startswith(f"{room}.")), key=len))

    edges = [(name, other) for name, others in graph.items() for other in others if other != "posthunt"]
    return [f"{name} imports {other}" for name, other in edges if height(other) > height(name)]


def test_the_hosts_imports_run_one_way(host):
    assert upward(imports(host), [f"posthunt.{room}" for room in HOST.split()]) == []


def test_the_firmwares_imports_run_one_way(firmware):
    graph = imports(firmware)
    assert upward(graph, FIRMWARE.split()) == []
    adapters = {other for name in graph if name.startswith("hw.") for other in graph[name]}
    assert {name for name in adapters if not name.startswith("hw.")} <= {"lib.hints", "lib.robot_settings"}


@pytest.mark.parametrize("side", ["host", "firmware"])
def test_there_is_no_circle(side, request):
    graph = imports(request.getfixturevalue(side))
    assert (
        len(list(TopologicalSorter(graph).static_order())) == len(graph) > 50
    )  # or it raises, and names one


def test_only_the_probe_looks_inside_running_firmware(host):
    def looks(node):
        return isinstance(node, ast.Attribute) and re.search(
            r"\.on_load$|simulation\.(robot|runner)$|probe\.(robot|runner)\.", ast.unparse(node)
        )

    lookers = {name for name, nodes in host.items() if any(map(looks, nodes))}
    assert lookers == {"posthunt.sim.probe", "posthunt.sim.hub.loader"}
