"""Runs firmware source on CPython in a namespace of its own.

Firmware can import other firmware and the stand-ins that it is handed, and nothing else: not the host's
modules, and so not the world's truth. Every `Firmware` starts from fresh modules, as a hub does at boot.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from posthunt.build.firmware import PACKAGES, firmware_root, path_of, supplied_source, teams_file
from posthunt.build.line_marks import marked
from posthunt.build.tree import read_module
from posthunt.errors import BadInput, JobFailed
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.metering import METER, add_meter
from posthunt.sim.hub.micropython import common_modules, system_modules
from posthunt.sim.hub.processor import Processor

Rewrite = Callable[[ast.Module], ast.Module]


class Firmware:
    """With a processor, the work of all that it loads is charged to that."""

    def __init__(
        self,
        robot: RobotSpec,
        standins: Mapping[str, ModuleType] | None = None,
        extra_builtins: Mapping[str, Any] | None = None,
        processor: Processor | None = None,
    ) -> None:
        self.root = firmware_root()
        self.modules = common_modules(robot.hub) | system_modules() | dict(standins or {})
        self.builtins = (
            vars(builtins) | {"__import__": self._import, "exit": sys.exit} | dict(extra_builtins or {})
        )
        self.users_files: set[str] = set()  # their program, and the modules beside it that it has imported
        # These three must be set before the modules that they are meant for are loaded.
        self.on_load: dict[str, Callable[[Any], None]] = {}
        self.rewrite: Rewrite | None = None
        self.counts_by_function = False
        self._robot = robot
        self._processor = processor
        self._program_folder: Path | None = None
        if processor:
            self.builtins[METER] = processor.meter

    def load(self, name: str) -> ModuleType:
        """The firmware module of this dotted name, such as "lib.position.odometry"."""
        if name not in self.modules:
            teams_code = self._teams_code(name)
            code = teams_code or self._firmwares_code(name)
            self.modules[name] = module = ModuleType(name)
            try:
                # Booting is free, so that a run is the same whenever the host chooses to load a module.
                with self._processor.unmetered() if self._processor and not teams_code else nullcontext():
                    self._execute(code, module)
            except BaseException:
                del self.modules[name]
                raise
            if name in self.on_load:
                self.on_load[name](module)
        return self.modules[name]

    def run(self, program: Path | None = None) -> None:
        """Runs main.py, or a user's program, which may import modules that lie beside it."""
        self._program_folder = program.parent if program else None
        self.users_files = {str(program)} if program else set()
        code = self.compile(program, marked(read_module(program).text)) if program else self._main_code()
        self._execute(code, ModuleType("__main__"))

    def compile(self, path: Path, source: str | bytes) -> CodeType:
        label = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        return _compile(
            source,
            str(path),
            bool(self._processor),
            label.as_posix() if self.counts_by_function else "",
            self.rewrite,
        )

    def _main_code(self) -> CodeType:
        return self.compile(self.root / "main.py", (self.root / "main.py").read_bytes())

    def _firmwares_code(self, name: str) -> CodeType:
        path = self.root / path_of(name)
        if (text := supplied_source(self._robot, name)) is not None:
            return self.compile(path, text)
        if name.partition(".")[0] in PACKAGES and path.is_file():
            return self.compile(path, path.read_bytes())
        if name in self._robot.profile.dialect.modules:
            raise ImportError(f"'{name}' is on this hub, but is not simulated")
        raise ImportError(f"no module named '{name}' on this hub")

    def _teams_code(self, name: str) -> CodeType | None:
        if name in self._robot.profile.dialect.modules:
            return None  # the hub's own comes first
        try:
            path = teams_file(name, self._program_folder)
            text = read_module(path).text if path else ""
        except (BadInput, JobFailed) as error:
            raise ImportError(error.message) from None
        if path is None:
            return None
        self.users_files.add(str(path))
        return self.compile(path, marked(text, path_of(name)))

    def _execute(self, code: CodeType, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.builtins
        exec(code, vars(module))

    def _import(
        self, name: str, _globals: Any = None, _locals: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if level or ("." in name and not names):
            raise ImportError(f"the hubs only accept the form 'from {name or 'a.b'} import name'")
        module = self.load(name)
        if name in self._robot.profile.dialect.modules:
            for wanted in names or ():
                if wanted != "*" and not hasattr(module, wanted):
                    raise ImportError(f"'{name}.{wanted}' is not simulated, if this hub has it at all")
        return module


def check_program(path: Path) -> None:
    """Says in one line why a user's program cannot be read, before any run begins."""
    text = read_module(path).text
    try:
        _compile(marked(text), str(path), True, "", None)
    except SyntaxError as error:  # such as a `return` outside a function, which parses
        raise BadInput(f"{path}: line {error.lineno or 1}: {error.msg}") from error
    except RecursionError as error:
        raise BadInput(f"{path}: is nested too deeply to simulate") from error


@cache
def _compile(
    source: str | bytes, filename: str, metered: bool, label: str, rewrite: Rewrite | None
) -> CodeType:
    tree = ast.parse(source, filename)
    tree = add_meter(tree, label) if metered else tree
    return compile(rewrite(tree) if rewrite else tree, filename, "exec", dont_inherit=True)
