"""Joins the firmware's modules into one, for a hub with little room.

Each compiled module carries its own copy of every name that it uses, which is a sixth of a build. The joined
module has the same code, less the imports between its parts. Most of its global names become short ones.
Of two that stay and are the same, the later one gets a number.
"""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Set
from functools import cache
from itertools import count
from typing import Any

from posthunt.build.edits import with_imports_changed
from posthunt.build.firmware import CONFIG_MODULE, path_of
from posthunt.build.memory import remembered
from posthunt.build.module import MAIN, Module, Tree, name_of
from posthunt.build.shortening import commonest_names_first, shorten, without_type_checking

JOINED = "posthunt_firmware"

_FOR_TEAMS = ("lib.rover", "lib.mission.attachment")
_HEADING = '''"""The firmware's modules, which `posthunt build` has joined to save room."""

from micropython import const

# A built-in is found only after a search of all the globals, and here there are many.
abs, len, max, min, round = abs, len, max, min, round
'''
_SCOPES = (
    ast.FunctionDef,
    ast.Lambda,
    ast.ClassDef,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
)


def with_firmware_joined(tree: Tree) -> Tree:
    """The settings stay apart, to be read. Imports of the rest are turned to the joined module."""
    apart = (MAIN, path_of(CONFIG_MODULE))
    outside = {path: module for path, module in tree.items() if module.is_teams or path in apart}
    sources = tuple((name_of(path), module.text) for path, module in tree.items() if path not in outside)
    if not sources:
        return tree
    joined = join(sources, _names_wanted(outside, dict(sources)))

    def turn(line: ast.ImportFrom) -> ast.ImportFrom | None:
        if (part := joined.parts.get(line.module or "")) is None:
            return None
        wanted = [(alias.name, alias.asname or alias.name) for alias in line.names]
        if wanted == [("*", "*")]:
            wanted = [(name, name) for name in part if not name.startswith("_")]
        return ast.ImportFrom(JOINED, [ast.alias(part.get(name, name), alias) for name, alias in wanted], 0)

    turned = {path: with_imports_changed(module, turn) for path, module in outside.items()}
    return turned | {path_of(JOINED): joined}


@cache
def join(sources: tuple[tuple[str, str], ...], wanted: frozenset[str]) -> Module:
    """Each source is a module's name and text. `wanted` has the names that outside code may use."""
    text, parts = remembered((sources, sorted(wanted)), lambda: _Joiner(dict(sources), wanted).join())
    return Module(path_of(JOINED), text, parts=parts)


def _names_wanted(outside: Tree, sources: Mapping[str, str]) -> frozenset[str]:
    """All of `Rover`, used or not, so that nearly every program gets the same firmware."""
    names: set[str] = set()
    for node in (node for name in _FOR_TEAMS if name in sources for node in _public_nodes(sources[name])):
        names.add(getattr(node, "name", None) or getattr(node, "arg", ""))
    for path, module in outside.items():
        for node in ast.walk(module.syntax):
            match node:
                case ast.Attribute(attr=name) | ast.keyword(arg=str(name)) | ast.alias(name=name):
                    names.add(name)
                case ast.Name(id=name) if path == path_of(CONFIG_MODULE):
                    names.add(name)
                case ast.ImportFrom(module=str(name), names=[ast.alias(name="*")]) if name in sources:
                    names |= _words_in(sources[name])
    return frozenset(names & set().union(*map(_words_in, sources.values())))


@cache
def _public_nodes(source: str) -> list[ast.AST]:
    """Its classes' public methods, and their parameters."""
    classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
    methods = [node for each in classes for node in each.body if isinstance(node, ast.FunctionDef)]
    return [node for each in methods if each.name[0] != "_" for node in (each, *each.args.args)]


@cache
def _words_in(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


class _Joiner:
    def __init__(self, sources: Mapping[str, str], wanted: Set[str]):
        self._wanted = wanted
        self._modules = modules = {name: without_type_checking(text) for name, text in sources.items()}
        self._globals: dict[str, dict[str, str]] = {}  # of each module: what each is called once joined
        self._taken = set(vars(builtins)) | {"const"}
        self._locals = {name for syntax in modules.values() for name in _all_local_names(syntax)}
        self._order: list[str] = []
        for name in modules:
            self._name_globals(name)

    def join(self) -> tuple[str, dict[str, dict[str, str]]]:
        wanted = self._wanted
        parts = {name: _Renamer(self, self._globals[name]).visit(self._modules[name]) for name in self._order}
        joined_names = {part[name] for part in self._globals.values() for name in wanted & part.keys()}
        shorten(parts, wanted | joined_names)
        texts = [f"# {name}\n{ast.unparse(part)}\n" for name, part in parts.items()]
        return "\n\n".join([_HEADING, commonest_names_first(parts), *texts]), self._globals

    def imported_by(self, node: ast.AST) -> dict[str, str] | None:
        """The names that an import between joined modules gives. None for any other node."""
        if not isinstance(node, ast.ImportFrom) or node.module not in self._modules:
            return None
        known = self._name_globals(node.module)
        if node.names[0].name == "*":
            return {name: joined for name, joined in known.items() if not name.startswith("_")}
        return {alias.asname or alias.name: known[alias.name] for alias in node.names}

    def _name_globals(self, module: str) -> dict[str, str]:
        """What a module imports is named first, and so comes before it."""
        if module not in self._globals:
            names = self._globals[module] = {}
            syntax, own = self._modules[module], set()
            for node in _in_scope(syntax):
                if (imported := self.imported_by(node)) is not None:
                    names |= imported
                    continue
                for name in _bound_by(node):
                    if name not in own:
                        own.add(name)
                        # A `const` whose name begins with an underscore is not stored.
                        hides = _is_const(node, syntax) and name[0] != "_" and name not in self._wanted
                        names[name] = self._new_name("_" * hides + name, _may_be_short(node, syntax))
            self._order.append(module)
        return self._globals[module]

    def _new_name(self, name: str, is_short: bool) -> str:
        if is_short or name in self._taken:
            choices = (f"g{number}" if is_short else f"{name}_{number}" for number in count(2))
            name = next(each for each in choices if each not in self._taken and each not in self._locals)
        self._taken.add(name)
        return name


def _may_be_short(binder: ast.AST, module: ast.Module) -> bool:
    """Not a class that a team sees in errors, nor a `const`, which the compiler treats by its name."""
    if isinstance(binder, ast.ClassDef):
        return not binder.bases and binder.name not in ("Rover", "Attachment")
    return isinstance(binder, ast.FunctionDef | ast.Name) and not _is_const(binder, module)


def _is_const(binder: ast.AST, module: ast.Module) -> bool:
    return any(
        binder in getattr(line, "targets", ()) and "const(" in ast.unparse(line) for line in module.body
    )


class _Renamer(ast.NodeTransformer):
    def __init__(self, joined: _Joiner, names: dict[str, str]):
        self._joined = joined
        self._names = self._for_functions = names  # a method does not see its class's names
        self._locals: set[str] = set()

    def visit(self, node: ast.AST) -> Any:
        if self._joined.imported_by(node) is not None:
            return ast.Pass()
        if isinstance(node, _SCOPES):
            return self._visit_scope(node)
        if isinstance(node, ast.Name):
            if node.id in self._names and self._names[node.id] in self._locals:
                raise ValueError(f"{node.id} would be hidden by a local name; import it under its own")
            node.id = self._names.get(node.id, node.id)
        elif isinstance(node, ast.alias) and (node.asname or node.name) in self._names:
            joined = self._names[node.asname or node.name]
            node.asname = None if joined == node.name else joined
        elif isinstance(node, ast.ExceptHandler) and node.name:
            node.name = self._names.get(node.name, node.name)
        elif isinstance(node, ast.Global):
            node.names = [self._names.get(name, name) for name in node.names]
        return self.generic_visit(node)

    def _visit_scope(self, node: Any) -> ast.AST:
        if hasattr(node, "name"):
            node.name = self._names.get(node.name, node.name)
        for outside in _evaluated_outside(node):
            self.visit(outside)
        before = self._names, self._for_functions, self._locals
        own = _local_names(node)
        imported: dict[str, str] = {}
        for inner in _in_scope(node):
            imported |= self._joined.imported_by(inner) or {}
        own -= imported.keys()
        self._names = {
            name: joined for name, joined in self._for_functions.items() if name not in own
        } | imported
        if not isinstance(node, ast.ClassDef):
            self._for_functions, self._locals = self._names, self._locals | own
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = [self.visit(statement) for statement in node.body]
        else:
            for inner in _evaluated_inside(node):
                self.visit(inner)
        self._names, self._for_functions, self._locals = before
        return node


def _evaluated_outside(scope: Any) -> list[ast.AST]:
    if isinstance(scope, ast.ClassDef):
        return [*scope.decorator_list, *scope.bases]
    if isinstance(scope, ast.FunctionDef | ast.Lambda):
        defaults = [*scope.args.defaults, *filter(None, scope.args.kw_defaults)]
        return [*getattr(scope, "decorator_list", ()), *defaults]
    return [scope.generators[0].iter]


def _evaluated_inside(scope: Any) -> list[ast.AST]:
    if hasattr(scope, "body"):
        return scope.body if isinstance(scope.body, list) else [scope.body]
    first = scope.generators[0]
    return [first.target, *first.ifs, *(node for node in ast.iter_child_nodes(scope) if node is not first)]


def _in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    """In the order of the source, and without entering the scopes within."""
    waiting = _evaluated_inside(scope)[::-1]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.ExceptHandler(name=str(name)):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return []


def _local_names(scope: Any) -> set[str]:
    nodes = list(_in_scope(scope))
    arguments = ast.walk(scope.args) if hasattr(scope, "args") else ()
    names = {node.arg for node in arguments if isinstance(node, ast.arg)}
    names |= {name for node in nodes for name in _bound_by(node)}
    return names - {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _all_local_names(module: ast.Module) -> set[str]:
    return {name for node in ast.walk(module) if isinstance(node, _SCOPES) for name in _local_names(node)}
