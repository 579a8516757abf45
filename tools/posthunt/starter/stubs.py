"""Stub files that let any editor complete `robot.` and show each call's help, with nothing to set up."""

import ast
import builtins
import re
from typing import Any, TypeGuard

from posthunt.build.config import config_source
from posthunt.build.firmware import firmware_root, path_of
from posthunt.inputs.settings import RobotSpec

HEADING = "# For your editor. `posthunt new .` writes it anew, and no hub needs it.\n"
_FOR_TEAMS = ("lib.rover", "lib.geometry", "lib.device")
_TYPES = {
    "Any": "from typing import Any",
    "Self": "from typing import Self",
    "Callable": "from collections.abc import Callable",
    "Iterable": "from collections.abc import Iterable",
}


def stub_files(robot: RobotSpec) -> dict[str, str]:
    stubs = {f"{path_of(name)}i": _stub(name) for name in _FOR_TEAMS}
    maths = next(node for node in ast.walk(_syntax("lib.compat")) if isinstance(node, ast.ImportFrom))
    stubs["lib/compat.pyi"] = "".join(
        f"from math import {each.name} as {each.name}\n" for each in maths.names
    )
    return {path: HEADING + text for path, text in (stubs | {"hw/config.pyi": _settings(robot)}).items()}


def _stub(module: str) -> str:
    """Its public classes and functions, and the classes that those return. Any other type is left open."""
    source = _syntax(module)
    public = [_outline(node) for node in source.body if _is_public(node)]
    returned = _names_in([node.returns for each in public for node in ast.walk(each) if _is_function(node)])
    for line in source.body:
        if isinstance(line, ast.ImportFrom) and (wanted := returned & {alias.name for alias in line.names}):
            home = _syntax(line.module or "").body
            public += [
                _outline(node) for node in home if isinstance(node, ast.ClassDef) and node.name in wanted
            ]
    annotations = [
        getattr(node, "annotation", getattr(node, "returns", None))
        for each in public
        for node in ast.walk(each)
    ]
    unknown = _names_in(annotations) - {each.name for each in public} - vars(builtins).keys() - _TYPES.keys()
    lines = [*_TYPES.values(), "", *(f"{name} = Any" for name in sorted(unknown))]
    return "\n".join([*lines, *(f"\n{ast.unparse(each)}" for each in public), ""])


def _outline(node: Any) -> Any:
    """With its help, and without its workings or its defaults' names."""
    body: list[ast.stmt] = node.body[:1] if ast.get_docstring(node) else []
    if isinstance(node, ast.ClassDef):
        node.bases = [base for base in node.bases if ast.unparse(base) in vars(builtins)]
        body += [_outline(each) for each in node.body if _is_public(each)]
    else:
        node.args.defaults = [
            ast.Constant(...) if isinstance(each, ast.Name) else each for each in node.args.defaults
        ]
    node.body = body or [ast.Expr(ast.Constant(...))]
    return node


def _settings(robot: RobotSpec) -> str:
    """Names and types alone, so that it stays true when the robot file changes."""
    fields = [field for table in robot.tables().values() for field in type(table).model_fields.items()]
    reasons = {name: field.description for name, field in fields}
    lines = [
        "from typing import Any",
        "",
        "Hub: Any",
        "",
        "class Settings:",
        '    """The values of the robot file."""',
    ]
    settings = next(node for node in ast.parse(config_source(robot)).body if isinstance(node, ast.ClassDef))
    for line in settings.body:
        if isinstance(line, ast.Assign):
            name = ast.unparse(line.targets[0])
            lines.append(f"    {name}: {type(ast.literal_eval(line.value)).__name__}")
            lines += [f"    {reasons[name]!r}"] if reasons.get(name) else []
    return "\n".join([*lines, ""])


def _syntax(module: str) -> ast.Module:
    return ast.parse((firmware_root() / path_of(module)).read_bytes())


def _is_function(node: ast.AST) -> TypeGuard[ast.FunctionDef]:
    return isinstance(node, ast.FunctionDef)


def _is_public(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef | ast.FunctionDef) and (node.name[0] != "_" or node.name[:2] == "__")


def _names_in(annotations: list[ast.expr | None]) -> set[str]:
    """The firmware quotes most of them."""
    return {name for each in annotations if each for name in re.findall(r"\w+", ast.unparse(each))}
