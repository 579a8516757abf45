"""The tree that `sim`, `build` and `flash` share: a program, and every module that its imports lead to."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from posthunt.build.config import supplied_source
from posthunt.build.dict_order import moves_in_no_order
from posthunt.build.edits import at_the_start, edited
from posthunt.build.firmware import firmware_root, is_firmware, path_of
from posthunt.build.flat import flattened
from posthunt.build.joining import JOINED, with_firmware_joined
from posthunt.build.language import check_language
from posthunt.build.line_marks import PLACES_MODULE, marker_code, marks
from posthunt.build.log_keeping import with_log_kept
from posthunt.build.module import MAIN, Module, Tree, name_of, read_module
from posthunt.build.reading import TeamsCode
from posthunt.build.shortening import with_private_names_shortened
from posthunt.build.spelling import Spelling
from posthunt.build.team import is_plain, refuse_hidden_imports, teams_modules
from posthunt.errors import BadInput
from posthunt.inputs.settings import RobotSpec

_FIRST = "posthunt_first"


def hub_tree(robot: RobotSpec, program: Path | None = None, flat: bool = False) -> Tree:
    """What goes to the hub. Raises BadInput at the first thing in a team's code that it could not run."""
    tree = source_tree(robot, program)
    if flat or robot.profile.joins_firmware:  # flat files each have to be brought into the editor
        tree = with_firmware_joined(tree)
    elif robot.profile.shortens_names and program is None:
        tree = with_private_names_shortened(tree)
    if robot.profile.runs_first and path_of("hw.config") in tree:
        main, first = tree[MAIN], read_module(firmware_root() / robot.profile.runs_first)
        opening = at_the_start(main.syntax, f"import {_FIRST}")
        tree = tree | {MAIN: replace(main, text=edited(main.text, [opening])), path_of(_FIRST): first}
    return flattened(tree) if flat else tree


def source_tree(robot: RobotSpec, program: Path | None = None) -> Tree:
    """The same, with the firmware still in its own modules."""
    if program is None:
        return _with_imports({MAIN: read_module(firmware_root() / MAIN)}, robot, firmware_root())
    dialect = robot.profile.dialect
    teams = {
        path: each for path, each in teams_modules(program).items() if name_of(path) not in dialect.modules
    }
    refuse_hidden_imports(teams, program.parent)
    tree = _with_imports(teams, robot, program.parent)
    return dict(_checked_and_marked(tuple(tree.items()), robot.hub, dialect.has_files))


def firmware_module(robot: RobotSpec, name: str) -> Module | None:
    if (supplied := supplied_source(robot, name)) is not None:
        return Module(path_of(name), supplied)
    return read_module(firmware_root() / path_of(name)) if is_firmware(name) else None


def _with_imports(own: Tree, robot: RobotSpec, folder: Path) -> Tree:
    dialect = robot.profile.dialect
    is_lenient = is_plain(own)  # as Pybricks' own tools are, with an import that may never run
    for path, module in own.items():
        if name_of(path) in (JOINED, _FIRST) or (is_firmware(name_of(path)) and not is_lenient):
            raise BadInput(
                f"{module.origin}: the name {name_of(path)} is taken by the firmware; rename this file"
            )
        if Path(module.origin).name == "__init__.py" and not is_lenient:  # which only pybricksdev bundles
            raise BadInput(f"{module.origin}: {_why_missing(name_of(path), folder, dialect.name)}")
    tree, waiting = dict(own), list(own.values())
    while waiting:
        module = waiting.pop()
        for name, _, line, is_optional, is_certain in module.imports:
            path = path_of(name)
            if path == MAIN:
                raise module.refusal(line, "main is the program's own name on the hub")
            if path in tree or name in dialect.modules:
                continue
            if found := firmware_module(robot, name):
                tree[path] = found
                waiting.append(found)
            elif is_certain if is_lenient else not is_optional:
                raise module.refusal(line, _why_missing(name, folder, dialect.name))
    return dict(sorted(tree.items()))


def _why_missing(name: str, folder: Path, dialect: str) -> str:
    if any((place / name.replace(".", "/")).is_dir() for place in (folder, firmware_root())):
        return f"{name} is a folder; the hubs only accept the form 'from {name}.module import name'"
    hint = ""
    if name in ("typing", "collections.abc"):
        hint = "; import it under 'if TYPE_CHECKING:', after 'TYPE_CHECKING = const(0)'"
    elif name in ("math", "umath"):
        hint = "; lib.compat has the maths for every hub"
    return f"no module {name} in {dialect} or in {folder.resolve()}{hint}"


@lru_cache(maxsize=4)  # a campaign asks for every run
def _checked_and_marked(modules: tuple[tuple[str, Module], ...], hub: str, has_files: bool) -> Tree:
    """A program that uses no `Rover` stays as it is, but for its name where a launcher imports it."""
    tree = dict(modules)
    teams = {path: module for path, module in tree.items() if module.is_teams}
    if not is_plain(teams):
        check_language(teams.values(), hub)
    code = TeamsCode(teams)
    for node, reason in [*Spelling(code, tree).mistakes(), *moves_in_no_order(code)]:
        raise code.module_of(node).refusal(node.lineno, reason)
    is_logged = path_of(PLACES_MODULE) in tree
    all_marks = marks(code) if is_logged else {}
    for path, depth in _import_depths(teams).items():
        module = tree[path]
        edits = all_marks.get(module, [])
        opening = [marker_code("" if path == MAIN else path, depth)] if edits else []
        if path == MAIN and has_files and "__name__" in module.text:
            opening.append('__name__ = "__main__"')
        if opening:
            edits = [at_the_start(module.syntax, "; ".join(opening)), *edits]
        text = edited(module.text, edits)
        must_keep_log = path == MAIN and is_logged and not has_files
        tree[path] = replace(module, text=with_log_kept(text) if must_keep_log else text)
    return tree


def _import_depths(tree: Tree) -> dict[str, int]:
    """By the longest way from the main file, so that a helper lies below all the files that use it."""
    depths: dict[str, int] = {}

    def visit(path: str, importers: tuple[str, ...]) -> None:
        if path in tree and path not in importers and len(importers) > depths.get(path, -1):
            depths[path] = len(importers)
            for each in tree[path].imports:
                visit(path_of(each.module), (*importers, path))

    visit(MAIN, ())
    return depths
