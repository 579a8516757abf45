"""Marks each of a team's statements that may move the robot, since a hub cannot look up the line it is on.

`robot.turn(90)` on line 12 becomes `_at(12); robot.turn(90)`, and `if X:` becomes `if _at(12) or (X):`.
The mark notes the line and returns None. Nothing is put inside a team's expression.
"""

import ast
from collections import defaultdict

from posthunt.build.edits import Edit, after, before, is_simple
from posthunt.build.module import Module
from posthunt.build.reading import MOVES, TeamsCode

PLACES_MODULE = "lib.log.places"
_LOGGED = MOVES | {"set_duties", "drive", "brake", "run"}
_LOGGED |= {"reset", "correct", "confirm_dark", "wait", "wait_for_button"}
_MARK = "_posthunt_at"


def marker_code(file_name: str, depth: int) -> str:
    """What a marked file runs first. `depth` is the number of imports between the main program and it."""
    return f"from {PLACES_MODULE} import marker as {_MARK}; {_MARK} = {_MARK}({file_name!r}, {depth})"


def marks(code: TeamsCode) -> dict[Module, list[Edit]]:
    lines: dict[ast.AST, int] = {}
    for call in code.calls_that_reach(_LOGGED):
        holder: ast.AST = call
        while not isinstance(holder, ast.stmt) and not _is_heading(holder, code.parent(holder)):
            holder = code.parent(holder)
        line = call.func.end_lineno or call.lineno
        lines[holder] = min(line, lines.get(holder, line))
    edits = defaultdict(list)
    for holder, line in lines.items():
        module = code.module_of(holder)
        if is_simple(holder):
            edits[module].append(before(holder, f"{_MARK}({line}); "))
        elif isinstance(holder, ast.expr):
            edits[module] += [before(holder, f" {_MARK}({line}) or ("), after(holder, ")")]
    return edits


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
