"""The hunt stands on the library and not the other way, and each of its records has one owner."""

import ast

import pytest

from posthunt.build.firmware import firmware_root

ROOT = firmware_root()
HUNT = sorted((ROOT / "lib" / "hunt").rglob("*.py"))
HUNT_MODES = [path for path in sorted((ROOT / "modes").glob("*.py")) if "lib.hunt" in path.read_text("utf-8")]


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


def imports(path):
    """For types too."""
    return {node.module for node in nodes(path, ast.ImportFrom)}


def test_the_library_knows_nothing_of_the_hunt():
    library = (ROOT / "lib").glob("*.py")
    assert [path.name for path in library if any(name.startswith("lib.hunt") for name in imports(path))] == []


@pytest.mark.parametrize(
    ("folder", "above"), [("posts", ("map", "driving", "run")), ("map", ("driving", "run"))]
)
def test_no_folder_reaches_up(folder, above):
    names = {name for path in (ROOT / "lib" / "hunt" / folder).glob("*.py") for name in imports(path)}
    assert [name for name in names if name.startswith(tuple(f"lib.hunt.{each}" for each in above))] == []


def test_no_part_of_the_map_is_handed_the_mapper():
    assert [
        path.name for path in HUNT if path.parent.name == "map" and "lib.hunt.map.mapper" in imports(path)
    ] == []


def test_only_its_owner_writes_a_post_the_score_or_the_run():
    written = [
        f"{path.name}: {ast.unparse(node)}"
        for path in HUNT + HUNT_MODES
        for node in nodes(path, ast.Attribute)
        if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) not in ("self", "program")
    ]
    assert written == []
