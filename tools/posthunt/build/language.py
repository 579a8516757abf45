"""Finds what runs on CPython, and so in the simulator, but would fail on a hub.

mpy-cross refuses bad syntax by itself. This is for what compiles and then fails on the field. It reads names
only, so it cannot tell a bytearray from a list, or see a sum that overflows.
"""

import ast
import operator
from collections.abc import Collection, Iterator

from posthunt.build.module import Module, compiled_statements
from posthunt.build.reading import bound_name
from posthunt.hubs.dialects import Dialect
from posthunt.hubs.profiles import profile_of

SMALL_INT = 2**30
_FOLDED = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


def check_language(modules: Collection[Module], hub: str) -> None:
    nodes = (node for module in modules for node in ast.walk(module.syntax))
    own_methods = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    for module in modules:
        if found := problems(module.syntax, hub, own_methods):
            line, problem = found[0]
            more = f" (and {len(found) - 1} more in this file)" if len(found) > 1 else ""
            raise module.refusal(line, problem + more)


def problems(syntax: ast.Module, hub: str, own_methods: Collection[str] = ()) -> list[tuple[int, str]]:
    """Line and description of each. `own_methods` are the program's own, whatever else has those names."""
    dialect = profile_of(hub).dialect
    nodes = list(_compiled_nodes(syntax))
    own_names = {name for node in nodes if (name := bound_name(node))}
    found = set()
    for node in nodes:
        line = getattr(node, "lineno", 0)
        if lack := _lack(node, dialect, own_names, own_methods):
            found.add((line, f"{dialect.name} has no {lack}"))
        elif _is_bad_import(node, dialect):
            found.add((line, "the hubs only accept the form 'from a.b import name'"))
    return sorted(found)


def _compiled_nodes(syntax: ast.Module) -> Iterator[ast.AST]:
    """Every node but those that mpy-cross drops, such as annotations."""
    waiting: list[ast.AST] = list(compiled_statements(syntax))
    while waiting:
        node = waiting.pop()
        yield node
        ignored = (getattr(node, "annotation", None), getattr(node, "returns", None))
        waiting += [child for child in ast.iter_child_nodes(node) if child not in ignored]


def _lack(
    node: ast.AST, dialect: Dialect, own_names: Collection[str], own_methods: Collection[str]
) -> str | None:
    match node:
        case ast.JoinedStr() if not dialect.has_f_strings:
            return "f-strings; use str.format"
        case ast.ClassDef(bases=[_, _, *_]) if not dialect.has_multiple_inheritance:
            return "multiple inheritance"
        case ast.Name(id=name) if name in dialect.missing_builtins and name not in own_names:
            return f"{name}; use raise SystemExit(1)" if name in ("exit", "quit") else name
        case ast.Call(func=ast.Name(id="open")) if not dialect.has_files and "open" not in own_names:
            return "files to open"
        case ast.Call(func=ast.Name(id="next"), args=[_, _]) if "next" not in own_names:
            return "default for next()"
        case ast.Call(func=ast.Name(id="zip"), keywords=[_, *_]):
            return "keywords for zip()"
        case ast.Call(func=ast.Attribute(attr=name)) if name in dialect.missing_methods:
            return None if name in own_methods else f"method {name}()"
        case ast.Attribute(attr=name) if name in dialect.missing_attributes:
            return f"attribute {name}"
        case ast.Attribute(value=ast.Name(id="math" | "umath"), attr=name) if name in dialect.missing_math:
            return f"math.{name}"
        case ast.ImportFrom(module="math" | "umath", names=names):
            return next((f"math.{alias.name}" for alias in names if alias.name in dialect.missing_math), None)
        case ast.FunctionDef(decorator_list=decorators):
            emitters = {ast.unparse(decorator).removeprefix("micropython.") for decorator in decorators}
            return "native or viper code here" if emitters & {"native", "viper", "asm_thumb"} else None
    if abs(_constant_integer(node) or 0) >= SMALL_INT:
        return "room for integers of 2**30 and more"
    return None


def _is_bad_import(node: ast.AST, dialect: Dialect) -> bool:
    if isinstance(node, ast.Import):
        return any("." in alias.name and alias.name not in dialect.modules for alias in node.names)
    return isinstance(node, ast.ImportFrom) and node.level > 0


def _constant_integer(node: ast.AST, depth: int = 4) -> int | None:
    """The value of a short sum of literals such as 1 << 31. Powers are capped: only "too large" matters."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, int) else None
    if not isinstance(node, ast.BinOp) or not depth:
        return None
    left, right = _constant_integer(node.left, depth - 1), _constant_integer(node.right, depth - 1)
    if left is None or right is None:
        return None
    if type(node.op) in _FOLDED:
        return _FOLDED[type(node.op)](left, right)
    if right >= 0 and isinstance(node.op, ast.LShift | ast.Pow):
        return left << min(right, 31) if isinstance(node.op, ast.LShift) else left ** min(right, 31)
    return None
