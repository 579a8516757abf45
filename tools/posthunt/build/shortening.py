"""Gives short names to the private members of the joined firmware, since a hub stores every name whole."""

import ast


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
