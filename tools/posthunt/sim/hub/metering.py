"""Adds a counter to each block of the firmware as it is loaded, so that its work can be charged as time.

Each run of statements first takes its cost from `meter.left`. Each function and each lap of a loop then calls
`meter.settle()` if nothing is left: those are the places where time passes and the timer can interrupt.
"""

import ast
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from posthunt.sim.hub.costs import COMPREHENSIONS, IN_A_RUN, LAP, Function, Scope, own_nodes

METER = "<meter>"  # its name among the built-ins, which no program can spell

_ENDS_A_RUN = (ast.Return, ast.Break, ast.Continue, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await)
Node = TypeVar("Node", bound=ast.AST)


class Meter:
    __slots__ = ("by_function", "caught", "left", "settle")

    def __init__(self, settle: Callable[[], None], caught: Callable[[], None]):
        self.left = 0.0  # counts
        self.settle = settle
        self.caught = caught  # called as an `except` block begins
        self.by_function: Counter[str] = Counter()  # filled only by code that was metered with a file's name

    def charge(self, counts: float, function: str) -> bool:
        """The counter as an expression, for comprehensions and lambdas."""
        self.left -= counts
        if function:
            self.by_function[function] += round(counts)
        if self.left < 0:
            self.settle()
        return True


def add_meter(tree: ast.Module, file_name: str = "") -> ast.Module:
    """Changes the tree in place. With a file's name, it also files the counts by function, which is slow."""
    constants = {
        target.id
        for node in tree.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
        if isinstance(node.value.func, ast.Name) and node.value.func.id == "const"
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    tree.body = _Meterer(Scope(None, constants), file_name and f"{file_name}:").block(tree.body)
    return tree


class _Meterer:
    def __init__(self, scope: Scope, label: str):
        self._scope = scope
        self._label = label

    def block(self, statements: list[ast.stmt], opening: float = 0) -> list[ast.stmt]:
        """With an `opening` cost, it is the body of a function or a loop, and so settles."""
        metered: list[ast.stmt] = []
        run: list[ast.stmt] = []
        counts, settles = opening, bool(opening)
        for statement in statements:
            run.append(statement)
            counts += self._scope.cost(statement)
            nodes = [] if isinstance(statement, Function) else [statement, *own_nodes(statement)]
            self._descend(statement)
            if statement is statements[-1] or any(isinstance(node, _ENDS_A_RUN) for node in nodes):
                metered += self._counter(counts, settles, run[0]) + run
                run, counts, settles = [], 0, False
        return metered

    def _descend(self, node: Any) -> None:
        if isinstance(node, Function):
            self._function(node)
            return
        if isinstance(node, ast.ClassDef):
            inner = _Meterer(self._scope, self._label and f"{self._label}{node.name}.")
            for statement in node.body:
                inner._descend(statement)
            return
        laps = self._lap_costs(node) if isinstance(node, COMPREHENSIONS) else []
        lap = 0.0
        if isinstance(node, (ast.While, ast.For)):
            lap = LAP + self._scope.cost(node.test if isinstance(node, ast.While) else node.target)
        for name, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self.block(value, lap if name == "body" else 0))
                continue
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    self._descend(child)
        for loop, counts in laps:
            loop.ifs.insert(0, self._charge(counts, node))
        if isinstance(node, ast.ExceptHandler):
            node.body.insert(0, _placed(ast.Expr(ast.Call(_meter("caught"), [], [])), node))

    def _function(self, node: Function) -> None:
        scope = Scope(node, self._scope.constants, self._scope.variables)
        inner = _Meterer(scope, self._label and f"{self._label}{getattr(node, 'name', 'lambda')}.")
        if isinstance(node, ast.Lambda):
            charge = inner._charge(scope.entry + scope.cost(node.body), node)
            inner._descend(node.body)
            node.body = ast.copy_location(ast.BoolOp(ast.And(), [charge, node.body]), node)
            return
        docstring = node.body[:1] if ast.get_docstring(node, clean=False) is not None else []
        node.body = docstring + inner.block(node.body[len(docstring) :], scope.entry)

    def _lap_costs(self, node: Any) -> list[tuple[ast.comprehension, float]]:
        """For each `for` of a comprehension, the cost of one lap. A filter is taken to pass one in two."""
        targets = {n.id for loop in node.generators for n in ast.walk(loop.target) if isinstance(n, ast.Name)}
        cost = Scope(None, self._scope.constants, self._scope.variables | targets).cost
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        afterwards = [cost(loop.iter) for loop in node.generators[1:]] + [LAP + sum(map(cost, results))]
        return [
            (loop, LAP + sum(map(cost, loop.ifs)) + then / (2 if loop.ifs else 1))
            for loop, then in zip(node.generators, afterwards, strict=True)
        ]

    def _counter(self, counts: float, settles: bool, place: ast.stmt) -> list[ast.stmt]:
        if not counts:
            return []
        if self._label:
            return [_placed(ast.Expr(self._charge(counts, place)), place)]
        counter: list[ast.stmt] = [ast.AugAssign(_meter("left", ast.Store()), ast.Sub(), _amount(counts))]
        if settles:
            is_spent = ast.Compare(_meter("left"), [ast.Lt()], [ast.Constant(0.0)])
            counter.append(ast.If(is_spent, [ast.Expr(ast.Call(_meter("settle"), [], []))], []))
        return [_placed(statement, place) for statement in counter]

    def _charge(self, counts: float, place: ast.AST) -> ast.expr:
        arguments: list[ast.expr] = [
            _amount(counts),
            ast.Constant(self._label.rstrip(".")),
        ]
        return _placed(ast.Call(_meter("charge"), arguments, []), place)


def _amount(counts: float) -> ast.Constant:
    """As a float, which CPython subtracts faster than a large integer."""
    return ast.Constant(float(round(IN_A_RUN * counts)))


def _meter(name: str, context: ast.expr_context | None = None) -> ast.Attribute:
    return ast.Attribute(ast.Name(METER, ast.Load()), name, context or ast.Load())


def _placed(node: Node, place: Any) -> Node:
    """Gives added code the line of the code that it counts, so that tracebacks stay true."""
    node.lineno = node.end_lineno = place.lineno  # type: ignore[attr-defined]
    node.col_offset = node.end_col_offset = place.col_offset  # type: ignore[attr-defined]
    return ast.fix_missing_locations(node)
