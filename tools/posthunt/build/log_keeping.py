"""On a hub with no files, a log lasts only as long as the program. So it waits at its end, however it ends.

A `Rover` sees to whatever goes wrong inside its `with` block. For the rest, the program is put in a `try`.
That takes the place of a blank line or a comment, so that every line keeps its number.
"""

import ast
from itertools import pairwise

_KEEP = "from lib.log.move_log import keep_log as _posthunt_keep_log; _posthunt_keep_log({})\n"
_ON_ERROR = f"except (Exception, SystemExit) as _posthunt_error:\n {_KEEP.format('_posthunt_error')} raise\n"


def with_log_kept(text: str) -> str:
    syntax = ast.parse(text)
    free_line = _first_free_line(syntax)
    if not free_line:
        return f"{text}\n{_KEEP.format(None)}"
    within_strings = {
        number
        for node in ast.walk(syntax)
        if isinstance(node, ast.Constant | ast.JoinedStr)
        for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    lines = [
        line if number < free_line or number in within_strings else f" {line}"
        for number, line in enumerate(text.split("\n"), 1)
    ]
    lines[free_line - 1] = "try:" + lines[free_line - 1]
    return "\n".join([*lines, _ON_ERROR + _KEEP.format(None)])


def _first_free_line(syntax: ast.Module) -> int:
    """Between two statements, and after the imports. 0 if there is none, or no need of one."""
    blocks = [node for node in ast.walk(syntax) if isinstance(node, ast.With)]
    if blocks and blocks == syntax.body[-1:]:
        return 0
    for above, below in pairwise(syntax.body):
        first_line = min(node.lineno for node in [below, *getattr(below, "decorator_list", ())])
        if (above.end_lineno or 0) + 1 < first_line and not isinstance(below, ast.Import | ast.ImportFrom):
            return (above.end_lineno or 0) + 1
    return 0
