"""A team's own files: their program, and the modules beside it that its imports lead to."""

import ast
import os
from pathlib import Path

from posthunt.build.firmware import CONFIG_MODULE, is_firmware, path_of
from posthunt.build.module import MAIN, Tree, name_of, read_module


def teams_modules(program: Path) -> Tree:
    folder = program.parent
    # In a checkout or a build, the firmware that lies beside the program may be old.
    is_in_a_copy = (folder / path_of(CONFIG_MODULE)).is_file()
    tree = {MAIN: read_module(program, is_teams=True)}
    waiting = [tree[MAIN]]
    while waiting:
        for each in waiting.pop().imports:
            path = path_of(each.module)
            files = [folder / path, (folder / path).with_suffix("") / "__init__.py"]
            file = next(filter(Path.is_file, files), None)
            if file and path not in tree and not (is_in_a_copy and is_firmware(each.module)):
                tree[path] = read_module(file, is_teams=True)
                waiting.append(tree[path])
    return tree


def is_plain(teams: Tree) -> bool:
    """A Pybricks program that uses none of the firmware. It is sent as it is."""
    outside = {each.module for module in teams.values() for each in module.imports} - set(map(name_of, teams))
    return any(name.partition(".")[0] == "pybricks" for name in outside) and not any(
        map(is_firmware, outside)
    )


def refuse_hidden_imports(teams: Tree, folder: Path) -> None:
    """`__import__("m1")` finds only a file that some import statement has brought to the hub."""
    for module in (module for module in teams.values() if "__import__" in module.text):
        for node in ast.walk(module.syntax):
            if isinstance(node, ast.Constant) and isinstance(name := node.value, str):
                is_a_name = all(map(str.isidentifier, name.split(".")))
                if is_a_name and path_of(name) not in teams and os.path.isfile(folder / path_of(name)):
                    cure = f"from {name} import ..." if "." in name else f"import {name}"
                    raise module.refusal(
                        node.lineno, f"__import__ does not bring {path_of(name)} to the hub; write '{cure}'"
                    )


def pybricks_hub(teams: Tree) -> str | None:
    """The built-in robot with the hub that a plain program is written for. None for any other program."""
    imports = [each for module in teams.values() for each in module.imports]
    is_for_ev3 = any(each.module == "pybricks.ev3devices" or "EV3Brick" in each.names for each in imports)
    return ("ev3" if is_for_ev3 else "prime") if is_plain(teams) else None
