"""Makes the firmware smaller, by changes that no code outside it can notice.

A compiled module stores each distinct name whole. Its code refers to the first 128 of them in one byte, and
to the others in two.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cache
from itertools import count
from keyword import iskeyword
from typing import Any

from posthunt.build.firmware import CONFIG_MODULE, path_of
from posthunt.build.memory import remembered
from posthunt.build.module import MAIN, Module, Tree, compiled_statements

_QUICK_NAMES = 127  # the file's own name is the first
_STRIDE = 7  # names that count up by one have hashes in a row, which makes a hub's look-ups 2 % slower
_BUILT_IN_MEMBERS = {name for kind in (list, dict, set, str, bytearray, OSError) for name in dir(kind)}
_GENERATORS_MEMBERS = {"send", "throw", "close", "value"}
# Nothing outside holds an object of these modules. Those of the others are seen by a vendor or by the probe.
_INNER = re.compile(r"lib\.(control|mission|senses)\.\w+|lib\.position\.(gyro|heading|odometry|tick)")


def shorten(parts: Mapping[str, ast.Module], kept: Set[str]) -> None:
    """In place. `kept` has every global, member and keyword that outside code may use."""
    kept |= _named_in_text(parts)
    _drop_unused_functions(parts, kept)
    _shorten_private_names(parts, kept)
    _shorten_inner_members(parts, kept)


def with_private_names_shortened(tree: Tree) -> Tree:
    """For modules that stay apart. A hub keeps each distinct name in its heap, and now there are fewer."""
    sources = tuple((path, module.text) for path, module in tree.items() if path != path_of(CONFIG_MODULE))
    return tree | _shortened(sources)


@cache
def _shortened(sources: tuple[tuple[str, str], ...]) -> Tree:
    def work() -> dict[str, str]:
        parts = {path: without_type_checking(text) for path, text in sources}
        for part in parts.values():
            _shorten_private_globals(part)
        _shorten_private_names(parts, _named_in_text(parts))
        return {path: ast.unparse(part) + "\n" for path, part in parts.items() if path != MAIN}

    return {path: Module(path, text) for path, text in remembered(("apart", sources), work).items()}


def without_type_checking(source: str) -> ast.Module:
    """And without annotations, which name what only the type checker knows."""
    body = [
        line
        for line in compiled_statements(ast.parse(source))
        if not (isinstance(line, ast.ImportFrom) and ast.unparse(line) == "from micropython import const")
    ]
    for node in (node for line in body for node in ast.walk(line)):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.Module(body, [])


def commonest_names_first(parts: Mapping[str, ast.Module]) -> str:
    """A line that does nothing but mention them, for the top of the module."""
    uses = Counter[str]()
    for node in _nodes(parts):
        match node:
            case ast.Attribute(attr=name) | ast.arg(arg=name) | ast.Call(func=ast.Name(id=name)):
                uses[name] += 1
            case ast.Constant(value=str(name)) if name.isidentifier() and not iskeyword(name):
                uses[name] += 1
    names = ".".join(name for name, _ in uses.most_common(_QUICK_NAMES))
    return f"# The commonest names come first, which makes the code shorter.\n__name__ or __name__.{names}\n"


def _named_in_text(parts: Mapping[str, ast.Module]) -> set[str]:
    """The members that `getattr` may ask for: by a whole name, or by a piece such as `side + "_ticks"`."""
    members = {getattr(node, field) for part in parts.values() for node, field in _members_named_in(part)}
    named = {node.value for node in _nodes(parts) if isinstance(node, ast.Constant)}
    for node in _nodes(parts):
        match node:
            case ast.Call(
                func=ast.Name(id="getattr" | "hasattr" | "setattr"), args=[_, ast.BinOp() as text, *_]
            ):
                pieces = [str(each.value) for each in ast.walk(text) if isinstance(each, ast.Constant)]
                named |= {name for name in members if any(piece in name for piece in pieces)}
    return members & named


def _drop_unused_functions(parts: Mapping[str, ast.Module], kept: Set[str]) -> None:
    """Such as those that only the hunt calls. What only they called goes too."""
    owners: list[Any] = [*parts.values(), *(node for node in _nodes(parts) if isinstance(node, ast.ClassDef))]
    while True:
        used = kept | {name for node in _nodes(parts) if (name := _mentioned(node))}
        unused = [
            (owner, line)
            for owner in owners
            for line in owner.body
            if isinstance(line, ast.FunctionDef) and line.name not in used and not line.name.startswith("__")
        ]
        if not unused:
            return
        for owner, line in unused:
            owner.body[owner.body.index(line)] = ast.Pass()


def _shorten_private_names(parts: Mapping[str, ast.Module], kept: Set[str]) -> None:
    whole = ast.Module([line for part in parts.values() for line in part.body], [])
    keywords = {node.arg for node in ast.walk(whole) if isinstance(node, ast.keyword) and node.arg}
    _shorten_parameters(whole.body, keywords | kept)
    _shorten_private_members(whole, kept)


def _shorten_private_globals(module: ast.Module) -> None:
    defined = [line for line in module.body if isinstance(line, ast.FunctionDef | ast.ClassDef)]
    stored = [
        node for line in module.body if isinstance(line, ast.Assign) for node in ast.walk(line.targets[0])
    ]
    own = [each.name for each in defined] + [each.id for each in stored if isinstance(each, ast.Name)]
    names = {name: f"_g{number}" for number, name in enumerate(name for name in own if name[0] == "_")}
    for each in defined:
        each.name = names.get(each.name, each.name)
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)


def _shorten_parameters(statements: list[ast.stmt], keywords: Set[str]) -> None:
    for function in statements:
        if isinstance(function, ast.ClassDef):
            _shorten_parameters(function.body, keywords)
        elif isinstance(function, ast.FunctionDef):
            inside = [node for line in function.body for node in ast.walk(line)]
            staying = {"self", *keywords, *(getattr(node, "name", "") for node in inside)}
            parameters = [each for each in function.args.args if each.arg not in staying]
            names = {each.arg: f"_{number}" for number, each in enumerate(parameters)}
            for node in [*parameters, *inside]:
                if isinstance(node, ast.Name):
                    node.id = names.get(node.id, node.id)
                elif isinstance(node, ast.arg):
                    node.arg = names.get(node.arg, node.arg)
                elif isinstance(node, ast.Nonlocal):
                    node.names = [names.get(name, name) for name in node.names]


def _shorten_private_members(whole: ast.Module, kept: Set[str]) -> None:
    """Every class uses the same few names. So only a member that is always reached by `self` can take one."""
    staying = kept | {_mentioned(node) for node in ast.walk(whole) if not _is_on_self(node)}
    classes = [node for node in whole.body if isinstance(node, ast.ClassDef)]
    family = {each.name: each.name for each in classes}  # classes that inherit from one another share names
    for each in classes:
        for base in map(ast.unparse, each.bases):
            kin, head = family[each.name], family.get(base, base)
            family = {name: head if other == kin else other for name, other in family.items()}
    names_in: dict[str, dict[str, str]] = defaultdict(dict)
    for each in classes:
        names = names_in[family[each.name]]
        for node, field in _members_named_in(each):
            name = getattr(node, field)
            if name.startswith("_") and not name.startswith("__") and name not in staying:
                setattr(node, field, names.setdefault(name, f"_{_STRIDE * len(names)}"))


def _shorten_inner_members(parts: Mapping[str, ast.Module], kept: Set[str]) -> None:
    """They borrow the short names of the globals, which are stored already."""
    inner: set[str] = set()
    staying = {*kept, *_BUILT_IN_MEMBERS, *_GENERATORS_MEMBERS}
    for module, part in parts.items():
        for node, field in _members_named_in(part):
            is_defined = field == "name" or (_is_on_self(node) and isinstance(node.ctx, ast.Store))
            if is_defined or module.startswith("hw."):
                (inner if _INNER.fullmatch(module) else staying).add(getattr(node, field))
    classes = [node for node in _nodes(parts) if isinstance(node, ast.ClassDef)]
    in_class_bodies = {node.id for each in classes for node in _outside_methods(each)}
    staying |= in_class_bodies
    choices = (name for number in count(2) if (name := f"g{number}") not in in_class_bodies)
    names: dict[str, str] = defaultdict(lambda: next(choices))
    for part in parts.values():
        for node, field in _members_named_in(part):
            if (name := getattr(node, field)) in inner and name not in staying and not name.startswith("_"):
                setattr(node, field, names[name])


def _nodes(parts: Mapping[str, ast.Module]) -> Iterator[Any]:
    return (node for part in parts.values() for node in ast.walk(part))


def _members_named_in(parent: ast.AST) -> Iterator[tuple[Any, str]]:
    """Each method and attribute, with the field that holds its name."""
    for node in ast.walk(parent):
        if isinstance(node, ast.ClassDef):
            yield from ((each, "name") for each in node.body if isinstance(each, ast.FunctionDef))
        elif isinstance(node, ast.Attribute):
            yield node, "attr"


def _outside_methods(owner: ast.ClassDef) -> Iterator[ast.Name]:
    """The names that a class's own body uses, where a member would hide a global."""
    pieces = (line.args if isinstance(line, ast.FunctionDef) else line for line in owner.body)
    return (node for piece in pieces for node in ast.walk(piece) if isinstance(node, ast.Name))


def _mentioned(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(attr=name) | ast.Name(id=name):
            return name
    return None


def _is_on_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self"
