"""Leaves the calls that a team's program never names out of lib/rover.py, which makes it smaller."""

import ast
from collections.abc import Iterable

ROVER_MODULE = "lib.rover"
_BY_COMPUTED_NAME = {"getattr", "eval", "exec"}


def trimmed_rover(source: str, team_sources: Iterable[str | bytes]) -> str:
    """Blanks each method that nothing reaches, and each import that only those used."""
    try:
        named = {name for text in team_sources for name in _names(ast.parse(text))}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source  # the build goes on to name the line
    if named & _BY_COMPUTED_NAME:
        return source
    module = ast.parse(source)
    rover = next(node for node in module.body if isinstance(node, ast.ClassDef))
    unused = {node.name: node for node in rover.body if isinstance(node, ast.FunctionDef)}
    needed: set[str] = set()
    reached = named & unused.keys()
    while reached:
        method = unused.pop(reached.pop())
        needed |= {node.id for node in ast.walk(method) if isinstance(node, ast.Name)}
        reached |= unused.keys() & {
            node.attr
            for node in ast.walk(method)
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
        }
    for statement in [*rover.bases, *(node for node in module.body if isinstance(node, ast.Assign))]:
        needed |= _names(statement)
    idle_imports = [
        node
        for node in module.body
        if isinstance(node, ast.ImportFrom) and not needed & {alias.name for alias in node.names}
    ]
    lines = source.splitlines()
    for node in [*unused.values(), *idle_imports]:
        for number in range(node.lineno, (node.end_lineno or node.lineno) + 1):
            lines[number - 1] = ""
    return "\n".join(lines) + "\n"


def _names(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return attributes | {node.id for node in nodes if isinstance(node, ast.Name)}
