"""Changes to a team's source that keep every line's number, so that a hub's errors name the right one."""

import ast
from typing import Any, NamedTuple


class Edit(NamedTuple):
    line: int
    column: int  # in bytes, as the parser counts
    text: str
    replaces: int = 0  # bytes


def before(node: Any, text: str) -> Edit:
    return Edit(node.lineno, node.col_offset, text)


def after(node: Any, text: str) -> Edit:
    return Edit(node.end_lineno, node.end_col_offset, text)


def is_simple(statement: ast.AST) -> bool:
    """Another statement can stand before it on its line."""
    return (
        isinstance(statement, ast.stmt) and not hasattr(statement, "body") and not hasattr(statement, "cases")
    )


def at_the_start(syntax: ast.Module, code: str) -> Edit:
    """Ahead of anything that runs. It adds a line only where there is none to share."""
    free_line = 1
    for statement in syntax.body:
        if is_simple(statement):
            return before(statement, f"{code}; ")
        if _runs_code(statement):
            first_line = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
            is_free = free_line < first_line  # blank, or a comment
            break
        free_line = (statement.end_lineno or 0) + 1
    else:
        is_free = True
    return Edit(free_line, 0, code if is_free else f"{code}\n")


def edited(text: str, edits: list[Edit]) -> str:
    """Edits at the same place appear in their order."""
    lines = [*text.encode().split(b"\n"), b""]
    for line, column, added, replaces in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        lines[line - 1] = lines[line - 1][:column] + added.encode() + lines[line - 1][column + replaces :]
    return b"\n".join(lines).removesuffix(b"\n").decode()


def _runs_code(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return bool(node.decorator_list) or any(isinstance(each, ast.Call) for each in ast.walk(node.args))
    if isinstance(node, ast.ClassDef):
        return bool(node.decorator_list) or any(map(_runs_code, node.body))
    return not is_simple(node) or any(isinstance(each, ast.Call) for each in ast.walk(node))
