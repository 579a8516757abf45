"""Finds the names that a team's code asks of the firmware, and that it does not have."""

import ast
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from posthunt.build.firmware import path_of
from posthunt.build.module import Tree, compiled_statements
from posthunt.build.reading import Mistake, TeamsCode, bound_name


class Spelling:
    """Of a module's names, of a class's members and of a method's keywords."""

    def __init__(self, code: TeamsCode, tree: Tree):
        self._code = code
        self._firmware = {path: module for path, module in tree.items() if not module.is_teams}
        # A team may add a member of their own, or ask whether there is one.
        self._excused = {
            node.attr if isinstance(node, ast.Attribute) else node.value
            for node in code.nodes
            if isinstance(node, ast.Constant) or isinstance(getattr(node, "ctx", None), ast.Store)
            if isinstance(node, ast.Constant | ast.Attribute)
        }

    def mistakes(self) -> Iterator[Mistake]:
        for node in self._code.nodes:
            if isinstance(node, ast.ImportFrom) and (path := path_of(node.module or "")) in self._firmware:
                known = self._globals(path)
                for name in (alias.name for alias in node.names if alias.name not in {"*", *known}):
                    yield node, _unknown(f"{node.module} has no {name}", name, known)
            elif isinstance(node, ast.Attribute) and (owner := self._class_of(node.value)):
                members = self._members(owner)
                if node.attr not in members and node.attr not in self._excused and node.attr[:2] != "__":
                    yield node, _unknown(f"{ast.unparse(node.value)} has no {node.attr}", node.attr, members)
            elif isinstance(node, ast.Call) and (method := self._method(node)) and not method.args.kwarg:
                taken = [each.arg for each in method.args.args[1:] + method.args.kwonlyargs]
                for name in (each.arg for each in node.keywords if each.arg and each.arg not in taken):
                    yield node, _unknown(f"{method.name} takes no {name}", name, taken)

    def _class_of(self, node: ast.AST, within: Collection[ast.AST] = ()) -> ast.ClassDef | None:
        """The firmware's class that this is, or is an instance of, if that is certain."""
        if node in within:
            return None
        found = {self._class_made_by(value, (*within, node)) for value in self._code.values(node)}
        return found.pop() if len(found) == 1 else None

    def _class_made_by(self, value: ast.AST, within: Collection[ast.AST]) -> ast.ClassDef | None:
        match value:
            case ast.alias(name=name) if isinstance(line := self._code.parent(value), ast.ImportFrom):
                return self._class(path_of(line.module or ""), name)
            case ast.Call(func=ast.Name() as maker):
                return self._class_of(maker, within)
            case ast.Call() if (method := self._method(value, within)) and method.returns:
                return self._class_named(ast.unparse(method.returns).strip("'"))
        return None

    def _method(self, call: ast.Call, within: Collection[ast.AST] = ()) -> ast.FunctionDef | None:
        if isinstance(call.func, ast.Attribute) and (owner := self._class_of(call.func.value, within)):
            member = self._members(owner).get(call.func.attr)
            return member if isinstance(member, ast.FunctionDef) else None
        return None

    def _members(self, owner: ast.ClassDef) -> dict[str, ast.AST]:
        members: dict[str, ast.AST] = {}
        for base in owner.bases:
            inherited = self._class_named(ast.unparse(base))
            members |= self._members(inherited) if inherited else {"args": base}  # an exception's
        for node in ast.walk(owner):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                members[node.attr] = node
        return members | _names_bound_in(owner.body)

    def _class_named(self, name: str) -> ast.ClassDef | None:
        homes = (path for path, module in self._firmware.items() if f"\nclass {name}" in module.text)
        return next(filter(None, (self._class(path, name) for path in homes)), None)

    def _class(self, path: str, name: str) -> ast.ClassDef | None:
        found = self._globals(path).get(name) if path in self._firmware else None
        return found if isinstance(found, ast.ClassDef) else None

    def _globals(self, path: str) -> dict[str, ast.AST]:
        return _names_bound_in(compiled_statements(self._firmware[path].syntax))


def _names_bound_in(statements: list[ast.stmt]) -> dict[str, ast.AST]:
    nodes = (node for line in statements for node in ([line] if bound_name(line) else ast.walk(line)))
    return {name: node for node in nodes if (name := bound_name(node))}


def _unknown(complaint: str, name: str, known: Collection[str]) -> str:
    public = [each for each in known if not each.startswith("_")]
    meant = [each for each in public if each.startswith(f"{name}_")] or get_close_matches(name, public, 1)
    return f"{complaint}; did you mean {meant[0]}?" if meant else complaint
