"""What a team's code tells without being run: which calls may move the robot, and what a name holds."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Set

from posthunt.build.module import Module, Tree, name_of

# The calls that take the robot or an arm somewhere.
MOVES = {"straight", "turn", "turn_to", "circle", "go_to", "follow_line", "square_on_wall", "square_on_line"}
MOVES |= {"square_up", "run_to", "run_by", "run_for", "run_until_stalled"}
MOVES |= {"arc", "curve", "move_by", "run_angle", "run_target", "run_time"}  # Pybricks' own

Mistake = tuple[ast.expr | ast.stmt, str]  # where, and what is wrong

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SCOPES = (*_FUNCTIONS, ast.Lambda, ast.ClassDef)


class TeamsCode:
    def __init__(self, teams: Tree):
        self._files = {module.syntax: module for module in teams.values()}
        self._modules = {name_of(path): module.syntax for path, module in teams.items()}
        self.nodes = [node for syntax in self._modules.values() for node in ast.walk(syntax)]
        self._parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self._calls: dict[str, list[ast.Call]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.Call):
                self._calls[called_name(node)].append(node)
        self._bindings: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        for node in self.nodes:
            if name := bound_name(node):
                self._bindings[self._scope_binding(node, name), name].append(node)

    def calls_that_reach(self, methods: Set[str]) -> set[ast.Call]:
        """Those of these methods, of a team's functions that lead to one, and of variables, which may."""
        calls = [call for each in self._calls.values() for call in each]
        waiting = [call for call in calls if self._calls_a_variable(call) or _method_name(call) in methods]
        found: set[ast.Call] = set()
        while waiting:
            if (call := waiting.pop()) not in found:
                found.add(call)
                for scope in self._scopes_round(call):
                    waiting += self._calls.get(getattr(scope, "name", "?"), [])
        return found

    def values(self, node: ast.AST) -> list[ast.AST]:
        """All that a name may stand for, through assignments, imports and arguments. Else the node itself."""
        found, waiting, seen = [], [node], set()
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                waiting += (sources := self._sources(node))
                found += [] if sources else [node]
        return found

    def receivers(self, method: str) -> list[ast.expr]:
        """What that method is called on."""
        return [
            call.func.value for call in self._calls.get(method, []) if isinstance(call.func, ast.Attribute)
        ]

    def defines(self, name: str) -> bool:
        return any(isinstance(node, _FUNCTIONS) and node.name == name for node in self.nodes)

    def module_of(self, node: ast.AST) -> Module:
        while not isinstance(node, ast.Module):
            node = self._parents[node]
        return self._files[node]

    def scope_of(self, node: ast.AST) -> ast.AST:
        return next(self._scopes_round(node))

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def _sources(self, node: ast.AST) -> list[ast.AST]:
        match node, self._parents.get(node):
            case ast.Name(id=name, ctx=ast.Load()), _:
                return self._bindings_seen_by(node, name)
            case ast.Name(), ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return [value]
            case ast.Name(), ast.withitem(context_expr=value):
                return [value]
            case ast.alias(name=name), ast.ImportFrom(module=module) if module in self._modules:
                return self._bindings.get((self._modules[module], name), [])
            case ast.arg(), ast.arguments(args=parameters) as signature if node in parameters:
                return self._arguments(self._parents[signature], parameters.index(node))
        return []

    def _arguments(self, function: ast.AST, place: int) -> list[ast.AST]:
        if not isinstance(function, _FUNCTIONS) or isinstance(self._parents[function], ast.ClassDef):
            return []
        given: list[ast.AST] = []
        for call in self._calls.get(function.name, []):
            callee = call.func.value if isinstance(call.func, ast.Attribute) else call.func
            bindings = self._bindings_seen_by(callee, callee.id) if isinstance(callee, ast.Name) else []
            if any(each is function or isinstance(each, ast.alias) for each in bindings):
                given += call.args[place : place + 1]
                given += [each.value for each in call.keywords if each.arg == function.args.args[place].arg]
        return given

    def _calls_a_variable(self, call: ast.Call) -> bool:
        if not isinstance(call.func, ast.Name):
            return not isinstance(call.func, ast.Attribute)
        return any(
            isinstance(binding, ast.Name | ast.arg) or getattr(binding, "asname", None)
            for binding in self._bindings_seen_by(call, call.func.id)
        )

    def _bindings_seen_by(self, node: ast.AST, name: str) -> list[ast.AST]:
        scopes = (scope for scope in self._scopes_round(node) if (scope, name) in self._bindings)
        return next((self._bindings[scope, name] for scope in scopes), [])

    def _scope_binding(self, node: ast.AST, name: str) -> ast.AST:
        scopes = list(self._scopes_round(node))
        body = getattr(scopes[0], "body", [])
        declared = [each for each in body if isinstance(each, ast.Global)] if isinstance(body, list) else []
        return scopes[-1] if any(name in each.names for each in declared) else scopes[0]

    def _scopes_round(self, node: ast.AST) -> Iterator[ast.AST]:
        """From the inside out."""
        while node in self._parents:
            node = self._parents[node]
            if isinstance(node, (*_SCOPES, ast.Module)):
                yield node


def called_name(call: ast.Call) -> str:
    return call.func.id if isinstance(call.func, ast.Name) else _method_name(call)


def _method_name(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else ""


def bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.ClassDef(name=name):
            return name
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ExceptHandler(name=str(name)):
            return name
        case ast.alias(name=name, asname=other_name):
            return other_name or name
    return None
