"""A tree with no folders, for Pybricks Code in a browser, which takes no file name with a slash."""

import ast
import re

from posthunt.build.edits import with_imports_changed
from posthunt.build.module import Tree, name_of
from posthunt.errors import BadInput

_FILE_NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*\.py")  # its validateFileName


def flattened(tree: Tree) -> Tree:
    """`hw/config.py` becomes `hw_config.py`, and the imports follow."""
    names = {name_of(path): name_of(path).replace(".", "_") for path in tree if "/" in path}

    def follow(line: ast.ImportFrom) -> ast.ImportFrom | None:
        return ast.ImportFrom(names[line.module], line.names, 0) if line.module in names else None

    flat: Tree = {}
    for path, module in tree.items():
        name = path.replace("/", "_")
        if not _FILE_NAME.fullmatch(name):
            raise BadInput(
                f"{module.origin}: Pybricks Code takes only a to z, digits and _; rename this file"
            )
        if name in flat:
            raise BadInput(f"{flat[name].origin} and {module.origin} would both be {name}; rename one")
        flat[name] = with_imports_changed(module, follow)
    return flat
