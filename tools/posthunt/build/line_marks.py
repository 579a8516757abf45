"""Marks each move in a team's source with its line, since a hub has no frames to look that up in.

`robot.turn(90)` on line 12 becomes `robot.turn(90, **_at(12))`. `_at` notes the line and returns no
keywords, so the call is the same whatever `robot` is. It runs after the other arguments, just before the
move. Every line keeps its number.
"""

import ast

MOVES = {
    *(
        "straight",
        "turn",
        "turn_to",
        "circle",
        "go_to",
        "square_up",
        "confirm_dark",
        "wait",
        "wait_for_button",
    ),
    *("square_on_wall", "square_on_line", "follow_line", "run_to", "run_by", "run_until_stalled"),
}
_IMPORT = b"from lib.log.move_log import at as _posthunt_at"
_KEEP_LOG = b"\nfrom lib.log.move_log import keep_log as _posthunt_keep_log; _posthunt_keep_log()\n"
_BYTE_ORDER_MARK = "\ufeff"


def marked(source: str | bytes, file_name: str = "", keeps_log: bool = False) -> str | bytes:
    """`file_name` is empty for the main program. With `keeps_log`, it waits for a button at its very end.

    Source that cannot be read comes back as it is, for the compiler to report.
    """
    try:
        text = source.decode() if isinstance(source, bytes) else source
        text = text.removeprefix(_BYTE_ORDER_MARK)
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
    lines = [*text.encode().splitlines(keepends=True), b"\n"]  # the parser counts columns in bytes
    insertions = [_mark(node, file_name, lines) for node in ast.walk(module) if _is_move(node)]
    if insertions and (place := _place_for_import(module, len(lines))):
        for line, column, added in sorted([*insertions, place], reverse=True):
            lines[line - 1] = lines[line - 1][:column] + added + lines[line - 1][column:]
    return (b"".join(lines) + _KEEP_LOG * keeps_log).decode()


def _is_move(node: ast.AST) -> bool:
    """LEGO's MicroPython takes one `**` in a call, so a call that has one goes without its line."""
    return (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in MOVES
        and all(keyword.arg for keyword in node.keywords)
        and not any(isinstance(argument, ast.GeneratorExp) for argument in node.args)
    )


def _mark(call: ast.AST, file_name: str, lines: list[bytes]) -> tuple[int, int, bytes]:
    """What to put before the call's closing bracket."""
    assert isinstance(call, ast.Call) and call.end_lineno and call.end_col_offset
    line = call.func.end_lineno
    where = f"{file_name}:{line}" if file_name else line
    comma = ", " if _needs_comma(call, lines) else ""
    return call.end_lineno, call.end_col_offset - 1, f"{comma}**_posthunt_at({where!r})".encode()


def _needs_comma(call: ast.Call, lines: list[bytes]) -> bool:
    parts: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    ends = [(part.end_lineno or 0, part.end_col_offset or 0) for part in parts]
    if not ends:
        return False
    line, column = max(ends)
    after = lines[line - 1 : call.end_lineno]
    after[-1] = after[-1][: call.end_col_offset]
    after[0] = after[0][column:]
    return not any(b"," in text.partition(b"#")[0] for text in after)  # only brackets and comments are here


def _place_for_import(module: ast.Module, last_line: int) -> tuple[int, int, bytes] | None:
    """On a line that is there already, ahead of anything that runs. None if there is no such line."""
    for statement in module.body:
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
            is_simple = not hasattr(statement, "body") and not isinstance(statement, ast.Match)
            return (statement.lineno, 0, _IMPORT + b"; ") if is_simple else None
    return last_line, 0, b"\n" + _IMPORT
