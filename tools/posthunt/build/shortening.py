"""Makes the joined firmware's names take less room.

A compiled module stores each distinct name whole. Its code refers to the first 128 of them in one byte, and
to the others in two.
"""

import ast
from collections import Counter
from collections.abc import Iterable
from keyword import iskeyword

_QUICK_NAMES = 127  # the file's own name is the first


def shorten_members(module: ast.Module) -> None:
    """In place. Only a member that is always reached through `self` is renamed, so its class is known."""
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    kept = {name for node in ast.walk(module) if (name := _named_without_self(node))}
    names_in: dict[str, dict[str, str]] = {}
    for each in classes:
        bases = [names_in.get(ast.unparse(base), {}) for base in each.bases]
        names = names_in[each.name] = dict(*bases)
        members = [(node, "name") for node in each.body if isinstance(node, ast.FunctionDef)]
        for node, field in members + [(n, "attr") for n in ast.walk(each) if isinstance(n, ast.Attribute)]:
            name = getattr(node, field)
            if name.startswith("_") and not name.startswith("__") and name not in kept:
                setattr(node, field, names.setdefault(name, f"_{len(names)}"))


def _named_without_self(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(value=ast.Name(id="self")):
            return None
        case ast.Attribute(attr=name) | ast.Name(id=name) | ast.Constant(value=str(name)):
            return name
    return None


def shorten_parameters(statements: Iterable[ast.stmt], keywords: set[str]) -> None:
    """In place, of these functions and classes. A name that some call gives as a keyword stays."""
    for function in statements:
        if isinstance(function, ast.ClassDef):
            shorten_parameters(function.body, keywords)
        elif isinstance(function, ast.FunctionDef):
            rebound = {getattr(node, "name", "") for line in function.body for node in ast.walk(line)}
            parameters = [
                each for each in function.args.args if each.arg not in {"self", *keywords, *rebound}
            ]
            names = {each.arg: f"_{number}" for number, each in enumerate(parameters)}
            for node in [*parameters, *(node for line in function.body for node in ast.walk(line))]:
                if isinstance(node, ast.Name):
                    node.id = names.get(node.id, node.id)
                elif isinstance(node, ast.arg):
                    node.arg = names.get(node.arg, node.arg)
                elif isinstance(node, ast.Nonlocal):
                    node.names = [names.get(name, name) for name in node.names]


def commonest_names_first(module: ast.Module) -> str:
    """A line that does nothing but mention them, for the top of the module."""
    uses = Counter[str]()
    for node in ast.walk(module):
        match node:
            case ast.Attribute(attr=name) | ast.arg(arg=name) | ast.Call(func=ast.Name(id=name)):
                uses[name] += 1
            case ast.Constant(value=str(name)) if name.isidentifier() and not iskeyword(name):
                uses[name] += 1
    names = ".".join(name for name, _ in uses.most_common(_QUICK_NAMES))
    return f"# The commonest names come first, which makes the code shorter.\n__name__ or __name__.{names}\n"
