"""Finds the firmware's source, and supplies the modules of it that differ from robot to robot."""

import ast
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from posthunt.errors import BadInput

if TYPE_CHECKING:
    from posthunt.inputs.settings import RobotSpec

PACKAGES = ("lib", "modes", "hw")
CONFIG_MODULE = "hw.config"
MENU_MODULE = "modes.menu"
_ON_DEMAND_MODULE = "modes.on_demand"
WORKSHOP_MODULE = "modes.workshop"


def firmware_root() -> Path:
    """The folder that holds main.py: the checkout we are in, or else the copy that came with this package."""
    package = Path(__file__).resolve().parents[1]
    for folder in (Path.cwd(), *Path.cwd().parents, package.parents[1]):
        if (folder / "main.py").is_file() and (folder / "tools" / "posthunt").is_dir():
            return folder
    return package / "_firmware"


def path_of(module: str) -> str:
    return module.replace(".", "/") + ".py"


def supplied_source(robot: "RobotSpec", module: str) -> str | None:
    """The text that `build` and `sim` supply for this module, or None if it comes from its own file."""
    if module == CONFIG_MODULE:
        return config_source(robot)
    if module == MENU_MODULE and not robot.profile.hunts:
        return (firmware_root() / path_of(WORKSHOP_MODULE)).read_text(encoding="utf-8")
    return None


def teams_file(module: str, folder: Path | None) -> Path | None:
    """The file beside a team's program that is this module. They may have their own lib/, of other names."""
    path = path_of(module)
    if folder is None or not (folder / path).is_file():
        return None
    if not (module.partition(".")[0] in PACKAGES and (firmware_root() / path).is_file()):
        return folder / path
    if (folder / path_of(CONFIG_MODULE)).is_file():
        return None  # the program lies in a checkout or a build, whose copy of the firmware may be old
    raise BadInput(f"{folder / path}: the name {module} is taken by the firmware; rename this file")


def strategies() -> tuple[str, ...]:
    """The names of the programs that are on the menu only where a hub can hunt."""
    root = firmware_root()
    names = _programs(root, _ON_DEMAND_MODULE) + _programs(root, MENU_MODULE)
    return tuple(name for name in names if name not in _programs(root, WORKSHOP_MODULE))


@cache
def _programs(root: Path, menu: str) -> list[str]:
    """Finds each `X = Program("name", ...)` that a menu imports, without running any firmware."""

    def statements(module: str) -> list[ast.stmt]:
        path = root / path_of(module)
        try:
            return ast.parse(path.read_bytes()).body
        except (OSError, SyntaxError):
            return []  # `build` and `sim` name the file and line when they come to it

    names = []
    for line in (node for statement in statements(menu) for node in ast.walk(statement)):
        if isinstance(line, ast.ImportFrom) and line.module:
            for statement in statements(line.module):
                match statement:
                    case ast.Assign(
                        targets=[ast.Name(id=target)],
                        value=ast.Call(func=ast.Name(id="Program"), args=[ast.Constant(value=str(name)), *_]),
                    ) if any(alias.name == target for alias in line.names):
                        names.append(name)
    return names


def config_source(robot: "RobotSpec") -> str:
    """The text of hw/config.py for this robot."""
    lines = [
        '"""Names the hub\'s adapter and holds the settings. `posthunt build` writes it anew."""',
        "",
        f"from hw.{robot.hub} import Hub as Hub",
        "",
        "",
        "class Settings:",
        f"    robot = {_literal(robot.extends)}",
        f"    highest_number = {robot.highest_number}",
    ]
    for table_name, table in robot.tables().items():
        lines += ["", f"    # {table_name}"]
        if table_name == "ports":
            lines.append("    ports = {")
            lines += [f'        "{part}": {_literal(port)},' for part, port in table if port]
            lines.append("    }")
            lines.append(f"    motors = {json.dumps(robot.motors)}  # type: dict[str, str]")
            lines.append("    kinds = {")
            lines += [f"        {_literal(part)}: {_literal(kind)}," for part, kind in robot.kinds().items()]
            lines.append("    }")
            continue
        for name, value in table:
            if name == "order":
                lines.append(f"    order = {[] if value == 'any' else value}  # empty for any order")
            else:
                lines.append(f"    {name} = {_literal(value)}")
    return "\n".join(lines) + "\n"


def _literal(value: Any) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)
