"""What each kind of operation costs on MicroPython, in counts: instructions of a 32-bit ARM interpreter.

Each figure was measured alone, in a loop. `tools/benchmarks/hub.py` holds their sum over a whole run against
the real count. Where the source does not tell an integer from a float, the figure lies between the two.
"""

import ast
import builtins
from collections.abc import Iterator, Set

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

IN_A_RUN = 1.18  # all costs this much more than it does alone, where the heap is empty and the tables small
LAP = 170  # of a loop
_LOCAL = 15  # or a constant
_GLOBAL = 110
_BUILTIN = 300  # found only once the globals have been searched
_ATTRIBUTE = 110
_STORE_ATTRIBUTE = 180
_METHOD = 400  # found only once the instance has been searched
_CALL = 200
_ARGUMENT = 30
_KEYWORD = 150
_ENTRY = 380  # into a function written in Python
_ALLOCATION = 400  # of one block of the heap, which holds a float or a pair
_WIDE_ALLOCATION = 2600  # the search for several free blocks in a row is slow
_MOST_SLOTS_ON_STACK = 11  # for variables, values under way and handlers. A larger frame goes on the heap
_HANDLER_SLOTS = 3
_LOOP_SLOTS = _UNWINDING_SLOTS = 4
_WHOLE_SUM = 85
_WHOLE_PRODUCT = 230
_FLOAT_OPERATION = 470
_ANY_OPERATION = 400
_COMPARISON = 120
_SEARCH = 600  # `in`
_BRANCH = 70
_ITEM = 130
_RESUME = 900  # of a generator, through the usual one or two `yield from`
_FORMAT = 10_000

_BIT_OPERATORS = (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)
_FIXED: dict[type, int] = {
    ast.Constant: _LOCAL,
    ast.UnaryOp: _BRANCH,
    ast.Slice: 2 * _ALLOCATION,
    ast.Starred: _WIDE_ALLOCATION,
    ast.Yield: _RESUME,
    ast.YieldFrom: _RESUME,
    ast.JoinedStr: _FORMAT,
    ast.If: _BRANCH,
    ast.While: _BRANCH,
    ast.Try: _BRANCH,
    ast.For: LAP,
    ast.Raise: _WIDE_ALLOCATION,
    ast.With: 2 * (_METHOD + _CALL),
}
# What a built-in function or method does, beyond being called. Those that loop are taken with a few items.
_WORK_OF = {
    **dict.fromkeys(["min", "max", "round", "float", "isinstance"], 400),
    **dict.fromkeys(["sin", "cos", "tan", "sqrt", "exp", "log", "atan", "atan2", "asin", "acos"], 400),
    **dict.fromkeys(["radians", "degrees", "pack_into", "unpack_from", "sum", "any", "all"], 800),
    **dict.fromkeys(["enumerate", "zip", "sorted", "sort", "list", "tuple", "bytes", "pack"], 3500),
    **dict.fromkeys(["str", "repr", "join"], 4000),
    "format": _FORMAT,
}


class Scope:
    """Prices the code of one function, or of a module's top level."""

    def __init__(
        self,
        function: Function | None = None,
        constants: Set[str] = frozenset(),
        outer: Set[str] = frozenset(),
    ):
        """`outer` has the variables of the enclosing functions."""
        nodes = list(own_nodes(function)) if function else []
        own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        self.constants, self.variables = constants, outer | own
        self.frame_slots = 0
        if function:
            borrowed = outer & {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
            body = [function.body] if isinstance(function, ast.Lambda) else function.body
            self.frame_slots = len(own | borrowed) + max(map(_stack_slots, body))
            self.frame_slots += _HANDLER_SLOTS * max(map(_handlers, body))
        is_generator = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes)
        self.entry = _ENTRY + _WIDE_ALLOCATION * (is_generator or self.frame_slots > _MOST_SLOTS_ON_STACK)
        operators = {type(node.op) for node in nodes if isinstance(node, ast.BinOp)}
        self._works_in_integers = ast.Div not in operators and not operators.isdisjoint(_BIT_OPERATORS)

    def cost(self, node: ast.AST | None) -> float:
        """Of an expression, or of a statement without the blocks, laps and functions inside it."""
        match node:
            case None:
                return 0
            case ast.Name(id=name):
                is_at_hand = name in self.variables or name in self.constants
                return _LOCAL if is_at_hand else _BUILTIN if name in vars(builtins) else _GLOBAL
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                return _ALLOCATION
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return _WIDE_ALLOCATION + self.cost(node.generators[0].iter)
            case ast.BoolOp(values=[first, *others]):  # each is taken to settle it one time in two
                return self.cost(first) + sum(
                    (_BRANCH + self.cost(v)) / 2**i for i, v in enumerate(others, 1)
                )
            case ast.IfExp():
                return _BRANCH + self.cost(node.test) + (self.cost(node.body) + self.cost(node.orelse)) / 2
            case ast.AnnAssign():
                return self.cost(node.target) + self.cost(node.value)
            case ast.Assign(targets=[ast.Tuple() as names], value=ast.Tuple() as values):  # makes no tuple
                return sum(map(self.cost, names.elts + values.elts))
        parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, (ast.expr, ast.keyword))]
        return self._own_cost(node) + sum(map(self.cost, parts))

    def _own_cost(self, node: ast.AST) -> float:
        match node:
            case ast.Attribute():
                return _STORE_ATTRIBUTE if isinstance(node.ctx, ast.Store) else _ATTRIBUTE
            case ast.Subscript():
                return _ITEM
            case ast.BinOp():
                return self._operation(node.op, node.left, node.right)
            case ast.AugAssign():
                return self._operation(node.op, node.target, node.value) + self.cost(node.target) / 2
            case ast.Compare():
                return sum(_SEARCH if isinstance(op, (ast.In, ast.NotIn)) else _COMPARISON for op in node.ops)
            case ast.Call():
                return (
                    _CALL
                    + _METHOD * isinstance(node.func, ast.Attribute)
                    + _ARGUMENT * len(node.args)
                    + _KEYWORD * len(node.keywords)
                    + _WORK_OF.get(_name(node.func), 0)
                )
            case ast.Tuple(ctx=ast.Store()):
                return _ITEM
            case ast.Tuple(elts=items) if all(isinstance(item, ast.Constant) for item in items):
                return 0
            case ast.Tuple(elts=items):
                return _ALLOCATION if len(items) <= 2 else _WIDE_ALLOCATION
            case ast.List() | ast.Dict() | ast.Set():
                return 2 * _ALLOCATION
        return _FIXED.get(type(node), 0)

    def _operation(self, operator: ast.operator, left: ast.expr, right: ast.expr) -> float:
        is_sum = isinstance(operator, (ast.Add, ast.Sub))
        if isinstance(operator, _BIT_OPERATORS):
            return _WHOLE_SUM
        if isinstance(operator, (ast.Div, ast.Pow)) or _is(float, left) or _is(float, right):
            return _FLOAT_OPERATION
        if self._works_in_integers or isinstance(operator, ast.FloorDiv):
            return _WHOLE_SUM if is_sum else _WHOLE_PRODUCT
        counts_or_times = _is(int, right) or _name(left).endswith("_ms") or _name(right).endswith("_ms")
        return _WHOLE_SUM if is_sum and counts_or_times else _ANY_OPERATION


def own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """All the nodes within one, but for those inside a function or a comprehension of its own."""
    waiting = list(ast.iter_child_nodes(parent))
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (Function, *COMPREHENSIONS)):
            waiting += ast.iter_child_nodes(node)


def _stack_slots(node: ast.AST) -> int:
    """How many values MicroPython holds at once while it works this out."""
    if isinstance(node, Function):
        return 1
    if isinstance(node, COMPREHENSIONS):
        return 1 + _stack_slots(node.generators[0].iter)
    parts = [part for part in ast.iter_child_nodes(node) if hasattr(part, "lineno")]
    slots = [_stack_slots(part) for part in parts if part is not getattr(node, "annotation", None)]
    match node:
        case ast.Call():
            held = 1 + isinstance(node.func, ast.Attribute) + len(node.keywords)
            return max(slots[0], held, *(held + place + each for place, each in enumerate(slots[1:])))
        case ast.For():
            return _LOOP_SLOTS + max(slots)
        case ast.ExceptHandler() | ast.With():
            return _UNWINDING_SLOTS + max(slots)
        case ast.AugAssign():
            return 1 + (not isinstance(node.target, ast.Name)) + slots[1]
        case ast.stmt() | ast.BoolOp() | ast.IfExp():
            return max(slots, default=1)
    return max((place + each for place, each in enumerate(slots)), default=1)


def _handlers(node: ast.AST) -> int:
    """How deep its `try` and `with` blocks are nested. `except ... as` is one more."""
    if isinstance(node, Function):
        return 0
    own = isinstance(node, (ast.Try, ast.With)) or (isinstance(node, ast.ExceptHandler) and bool(node.name))
    return own + max(map(_handlers, ast.iter_child_nodes(node)), default=0)


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _is(kind: type, node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is kind
