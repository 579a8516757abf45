"""One file of a build, and what it imports."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from posthunt.errors import BadInput

MAIN = "main.py"
MOST_SOURCE_CHARACTERS = 1_000_000


class Import(NamedTuple):
    module: str
    names: tuple[str, ...]
    line: int
    is_optional: bool  # the importer copes without it
    is_certain: bool  # it runs whenever its module is loaded


@dataclass(frozen=True)
class Module:
    origin: str  # the file that messages name
    text: str
    is_a_file: bool = False  # and not text that the build supplied
    is_teams: bool = False
    # Of the joined module: for each module in it, what each of its global names is now called.
    parts: Mapping[str, Mapping[str, str]] = field(default_factory=dict, compare=False)

    @cached_property
    def syntax(self) -> ast.Module:
        try:
            return ast.parse(self.text)
        except SyntaxError as error:
            raise self.refusal(error.lineno or 1, error.msg) from error
        except (ValueError, RecursionError, MemoryError) as error:
            raise BadInput(f"{self.origin}: cannot be read as Python: {error}") from error

    @property
    def imports(self) -> list[Import]:
        """Those that the hub would run. Relative ones are left to the language check."""
        return _imports_of(self.origin, self.text)

    def refusal(self, line: int, reason: str) -> BadInput:
        return BadInput(f"{self.origin}: line {line}: {reason}")


Tree = dict[str, Module]  # by the path on the hub


def read_module(path: Path, is_teams: bool = False) -> Module:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_SOURCE_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from error
    if len(text) > MOST_SOURCE_CHARACTERS:
        raise BadInput(f"{path} will not fit on a hub: it has over {MOST_SOURCE_CHARACTERS:,} characters.")
    return Module(str(path), text, is_a_file=True, is_teams=is_teams)


def name_of(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")


def compiled_statements(syntax: ast.Module) -> list[ast.stmt]:
    """Without what `TYPE_CHECKING = const(0)` guards, which mpy-cross drops."""
    kept: list[ast.stmt] = []
    is_guarded = False
    for statement in syntax.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="TYPE_CHECKING")], value=value):
                is_guarded = ast.unparse(value) == "const(0)"
                kept += [] if is_guarded else [statement]
            case ast.If(test=ast.Name(id="TYPE_CHECKING")) if is_guarded:
                kept += statement.orelse
            case _:
                kept.append(statement)
    return kept


@cache  # a campaign asks for every run
def _imports_of(origin: str, text: str) -> list[Import]:
    statements = compiled_statements(Module(origin, text).syntax)
    return list(_imports_in(statements, is_optional=False, is_certain=True))


def _imports_in(statements: list[ast.stmt], is_optional: bool, is_certain: bool) -> Iterator[Import]:
    for node in statements:
        where = node.lineno, is_optional, is_certain
        if isinstance(node, ast.Import):
            yield from (Import(alias.name, (), *where) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield Import(node.module, tuple(alias.name for alias in node.names), *where)
        copes = isinstance(node, ast.Try) and any(map(_catches_import_error, node.handlers))
        for block in ("body", "handlers", "orelse", "finalbody"):
            yield from _imports_in(getattr(node, block, []), is_optional or copes, False)


def _catches_import_error(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or any(
        isinstance(node, ast.Name) and node.id in ("ImportError", "Exception")
        for node in ast.walk(handler.type)
    )
