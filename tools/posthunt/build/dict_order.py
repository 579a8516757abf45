"""Finds moves that are made in the order of a dict or a set. CPython keeps a dict's, and a hub does not."""

import ast
from collections.abc import Collection, Iterator

from posthunt.build.reading import MOVES, Mistake, TeamsCode, called_name

_VIEWS = ("items", "keys", "values")
_KEEP_THE_ORDER = ("enumerate", "iter", "list", "next", "reversed", "tuple", "zip")
_ORDER = (
    "the robot would move in the order of a dict or a set, and a hub does not keep that order. "
    'Use a list, such as [("dock", 300), ("crane", 500)], or sorted()'
)


def moves_in_no_order(code: TeamsCode) -> Iterator[Mistake]:
    if any(getattr(node, "id", getattr(node, "attr", "")) == "OrderedDict" for node in code.nodes):
        return  # which of its dicts are of that kind cannot be told
    moves = code.calls_that_reach(MOVES)
    for node in code.nodes:
        if isinstance(node, ast.For | ast.comprehension):
            loop = node.body if isinstance(node, ast.For) else [code.parent(node)]
            if _is_unordered(code, node.iter) and any(each in moves for it in loop for each in ast.walk(it)):
                yield node.iter, _ORDER
        elif isinstance(node, ast.Call) and called_name(node) in ("go_to", "missions"):
            given = [*node.args, *(each.value for each in node.keywords if each.arg)]
            yield from ((each, _ORDER) for each in given if _is_unordered(code, each))


def _is_unordered(code: TeamsCode, node: ast.AST, within: Collection[ast.AST] = ()) -> bool:
    def holds(value: ast.AST) -> bool:
        match value:
            case ast.Dict() | ast.Set() | ast.DictComp() | ast.SetComp():
                return True
            case ast.Call(func=ast.Name(id="dict" | "set" | "frozenset")):
                return True
            case ast.Call(func=ast.Attribute(attr=name), args=[]) if name in _VIEWS:
                return not code.defines(name)
            case ast.Call(func=ast.Name(id=name), args=parts) if name in _KEEP_THE_ORDER:
                return any(_is_unordered(code, part, (*within, node)) for part in parts)
            case ast.ListComp(generators=loops) | ast.GeneratorExp(generators=loops):
                return any(_is_unordered(code, loop.iter, (*within, node)) for loop in loops)
        return False

    if node in within:
        return False
    values = code.values(node)
    return all(map(holds, values)) and not any(code.values(each) == values for each in code.receivers("sort"))
