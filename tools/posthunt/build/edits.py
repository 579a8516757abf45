"""Changes to a team's source that keep every line's number, so that a hub's errors name the right one."""

import ast
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from posthunt.build.module import Module


class Edit(NamedTuple):
    start: tuple[int, int]  # a line, and a column in bytes, as the parser counts
    end: tuple[int, int]
    text: str


def before(node: Any, text: str) -> Edit:
    return Edit((node.lineno, node.col_offset), (node.lineno, node.col_offset), text)


def after(node: Any, text: str) -> Edit:
    return Edit((node.end_lineno, node.end_col_offset), (node.end_lineno, node.end_col_offset), text)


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
    return Edit((free_line, 0), (free_line, 0), code if is_free else f"{code}\n")


def edited(text: str, edits: list[Edit]) -> str:
    """Edits at the same place appear in their order."""
    data = text.encode() + b"\n"
    line_starts = [0, 0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    for (line, column), (end_line, end_column), added in sorted(edits, key=lambda edit: edit.start)[::-1]:
        data = (
            data[: line_starts[line] + column] + added.encode() + data[line_starts[end_line] + end_column :]
        )
    return data.removesuffix(b"\n").decode()


def with_imports_changed(module: Module, change: Callable[[ast.ImportFrom], ast.ImportFrom | None]) -> Module:
    """`change` gives the import that takes the place of one, or None to leave it."""
    edits = []
    for node in ast.walk(module.syntax):
        if isinstance(node, ast.ImportFrom) and (changed := change(node)):
            lost_lines = " \\\n" * ((node.end_lineno or node.lineno) - node.lineno)
            text = ast.unparse(changed).replace(" import ", f"{lost_lines} import ", 1)
            edits.append(Edit(before(node, "").start, after(node, "").end, text))
    return replace(module, text=edited(module.text, edits))


def _runs_code(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return bool(node.decorator_list) or any(isinstance(each, ast.Call) for each in ast.walk(node.args))
    if isinstance(node, ast.ClassDef):
        return bool(node.decorator_list) or any(map(_runs_code, node.body))
    return not is_simple(node) or any(isinstance(each, ast.Call) for each in ast.walk(node))
