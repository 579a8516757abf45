"""The source tree for one hub: a program, and every module that its imports lead to."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from posthunt.build.firmware import PACKAGES, firmware_root, path_of, supplied_source, teams_file
from posthunt.build.joining import JOINED, Joined
from posthunt.build.language import compiled_nodes, problems
from posthunt.build.line_marks import marked
from posthunt.build.unused_calls import ROVER_MODULE, trimmed_rover
from posthunt.errors import BadInput
from posthunt.inputs.settings import RobotSpec

MAIN = "main.py"
_ROVER = path_of(ROVER_MODULE)
_MOVE_LOG = "lib/log/move_log.py"
MOST_SOURCE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Module:
    origin: str  # the file that messages name
    text: str
    syntax: ast.Module
    is_a_file: bool = False  # and not text that the build supplied
    is_teams: bool = False


def source_tree(robot: RobotSpec, program: Path | None = None) -> dict[str, Module]:
    """Each module by its path on the hub. Raises BadInput at the first thing that this hub could not run."""
    main = read_module(program, is_teams=True) if program else read_module(firmware_root() / MAIN)
    folder = program.parent if program else None
    tree = _follow_imports({MAIN: main}, robot, folder)
    if _ROVER in tree and not any(
        ROVER_MODULE in _names_imported(m) for m in tree.values() if not m.is_teams
    ):
        text = trimmed_rover(tree[_ROVER].text, [module.text for module in tree.values() if module.is_teams])
        rover = replace(tree[_ROVER], text=text, syntax=ast.parse(text))
        tree = _follow_imports(tree | {_ROVER: rover}, robot, folder)
    _check_language(tree, robot.hub)
    if _MOVE_LOG in tree:
        has_files = robot.profile.dialect.has_files
        tree |= {path: _marked(path, module, has_files) for path, module in tree.items() if module.is_teams}
    return dict(sorted(tree.items()))


def hub_tree(robot: RobotSpec, program: Path | None = None) -> dict[str, Module]:
    """The source tree as it goes to the hub. Where room is short, the firmware's modules are joined."""
    tree = source_tree(robot, program)
    outside = {path: module for path, module in tree.items() if module.is_teams or path == MAIN}
    parts = {
        path.removesuffix(".py").replace("/", "."): tree[path].text for path in tree if path not in outside
    }
    if not robot.profile.joins_firmware or not parts:
        return tree
    joined = Joined(parts)
    texts = {JOINED: joined.text}
    for name in parts:
        if wanted := {each for module in outside.values() for each in _names_imported(module).get(name, ())}:
            texts[name] = joined.forwarding_text(name, wanted)
    made = {path_of(name): parse_module(text, path_of(name)) for name, text in texts.items()}
    return dict(sorted((outside | made).items()))


def _names_imported(module: Module) -> dict[str, set[str]]:
    """By the module that they come from."""
    names: dict[str, set[str]] = {}
    for node in compiled_nodes(module.syntax):
        if isinstance(node, ast.ImportFrom) and node.module:
            names.setdefault(node.module, set()).update(alias.name for alias in node.names)
    return names


def _follow_imports(known: dict[str, Module], robot: RobotSpec, folder: Path | None) -> dict[str, Module]:
    """From main.py on. A module that is `known` is not read again."""
    dialect = robot.profile.dialect
    tree = {MAIN: known[MAIN]}
    waiting = [tree[MAIN]]
    while waiting:
        module = waiting.pop()
        for name, line, optional in _imports(module.syntax):
            path = path_of(name)
            if path == MAIN:
                raise BadInput(f"{module.origin}: line {line}: main is the program's own name on the hub")
            if path in tree or name in dialect.modules:
                continue
            if found := known.get(path) or _find(name, robot, folder):
                tree[path] = found
                waiting.append(found)
            elif not optional:
                raise BadInput(f"{module.origin}: line {line}: {_why_missing(name, folder, dialect.name)}")
    return tree


def _find(name: str, robot: RobotSpec, folder: Path | None) -> Module | None:
    if file := teams_file(name, folder):
        return read_module(file, is_teams=True)
    if (supplied := supplied_source(robot, name)) is not None:
        return parse_module(supplied, path_of(name))
    file = firmware_root() / path_of(name)
    return read_module(file) if name.partition(".")[0] in PACKAGES and file.is_file() else None


def _marked(path: str, module: Module, has_files: bool) -> Module:
    """With the line of each move, for the log."""
    text = str(marked(module.text, "" if path == MAIN else path, keeps_log=path == MAIN and not has_files))
    return replace(module, text=text, syntax=ast.parse(text))


def read_module(path: Path, is_teams: bool = False) -> Module:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_SOURCE_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from error
    if len(text) > MOST_SOURCE_CHARACTERS:
        raise BadInput(f"{path} will not fit on a hub: it has over {MOST_SOURCE_CHARACTERS:,} characters.")
    return replace(parse_module(text, str(path)), is_a_file=True, is_teams=is_teams)


def parse_module(text: str, origin: str) -> Module:
    try:
        return Module(origin, text, ast.parse(text))
    except SyntaxError as error:
        raise BadInput(f"{origin}: line {error.lineno or 1}: {error.msg}") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise BadInput(f"{origin}: cannot be read as Python: {error}") from error


def _imports(syntax: ast.Module) -> Iterator[tuple[str, int, bool]]:
    """Name, line and whether the module copes without it. Relative imports are left to the language check."""
    optional = {
        inner
        for node in ast.walk(syntax)
        if isinstance(node, ast.Try)
        and any(handler.type and "ImportError" in ast.unparse(handler.type) for handler in node.handlers)
        for inner in ast.walk(node)
    }
    for node in compiled_nodes(syntax):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno, node in optional) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node.lineno, node in optional


def _why_missing(name: str, folder: Path | None, dialect: str) -> str:
    folder = folder or firmware_root()
    if any((place / name.replace(".", "/")).is_dir() for place in (folder, firmware_root())):
        return f"{name} is a folder; the hubs only accept the form 'from {name}.module import name'"
    hint = ""
    if name in ("typing", "collections.abc"):
        hint = "; import it under 'if TYPE_CHECKING:', after 'TYPE_CHECKING = const(0)'"
    elif name in ("math", "umath"):
        hint = "; lib.compat has the maths for every hub"
    return f"no module {name} in {dialect} or in {folder.resolve()}{hint}"


def _check_language(tree: dict[str, Module], hub: str) -> None:
    own_methods = {
        node.name
        for module in tree.values()
        for node in ast.walk(module.syntax)
        if isinstance(node, ast.FunctionDef)
    }
    for module in tree.values():
        if found := problems(module.syntax, hub, own_methods):
            line, problem = found[0]
            more = f" (and {len(found) - 1} more in this file)" if len(found) > 1 else ""
            raise BadInput(f"{module.origin}: line {line}: {problem}{more}")
