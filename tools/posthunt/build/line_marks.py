"""Marks each of a team's statements that may move the robot, since a hub cannot look up the line it is on.

`robot.turn(90)` on line 12 becomes `_at(12); robot.turn(90)`, and `if X:` becomes `if _at(12) or (X):`.
The mark notes the line and returns None. Nothing is put inside a team's expression.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from posthunt.build.edits import Edit, after, before, is_simple
from posthunt.build.module import Module
from posthunt.build.reading import MOVES, TeamsCode

PLACES_MODULE = "lib.log.places"
_LOGGED = MOVES | {"set_duties", "drive", "brake", "run"}
_LOGGED |= {"reset", "correct", "confirm_dark", "wait", "wait_for_button"}
_MARK = "_posthunt_at"
_LONG_MISSION = 16  # marks


def marker_code(file_name: str, depth: int) -> str:
    """What a marked file runs first. `depth` is the number of imports between the main program and it."""
    return f"from {PLACES_MODULE} import marker as {_MARK}; {_MARK} = {_MARK}({file_name!r}, {depth})"


def marks(code: TeamsCode) -> dict[Module, list[Edit]]:
    lines: dict[ast.AST, dict[ast.AST, int]] = defaultdict(dict)  # of each scope's statements and headings
    for call in code.calls_that_reach(_LOGGED):
        holder: ast.AST = call
        while not isinstance(holder, ast.stmt) and not _is_heading(holder, code.parent(holder)):
            holder = code.parent(holder)
        line, found = call.func.end_lineno or call.lineno, lines[code.scope_of(holder)]
        found[holder] = min(line, found.get(holder, line))
    edits: dict[Module, list[Edit]] = defaultdict(list)
    for scope, found in lines.items():
        edits[code.module_of(scope)] += _marks_in(scope, found)
    return edits


def _marks_in(scope: ast.AST, lines: dict[ast.AST, int]) -> Iterator[Edit]:
    """A long mission counts its lines from its own start, since a small number takes less room."""
    mark, start = _MARK, 0
    if isinstance(scope, ast.FunctionDef) and len(lines) >= _LONG_MISSION and is_simple(scope.body[0]):
        mark, start = "_posthunt_here", scope.lineno
        yield before(scope.body[0], f"{mark} = lambda line: {_MARK}({start} + line); ")
    for holder, line in lines.items():
        if is_simple(holder):
            yield before(holder, f"{mark}({line - start}); ")
        elif isinstance(holder, ast.expr):
            yield from (before(holder, f" {mark}({line - start}) or ("), after(holder, ")"))


def _is_heading(node: ast.AST, parent: ast.AST) -> bool:
    match parent:
        case (
            ast.If(test=first)
            | ast.While(test=first)
            | ast.For(iter=first)
            | ast.withitem(context_expr=first)
        ):
            return node is first
    return False
