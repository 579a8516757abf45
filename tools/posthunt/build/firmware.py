"""Finds the firmware's source."""

import ast
from functools import cache
from pathlib import Path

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


def is_firmware(module: str) -> bool:
    return module.partition(".")[0] in PACKAGES and (firmware_root() / path_of(module)).is_file()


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
