"""Runs firmware source on CPython in a namespace of its own.

Firmware can import other firmware and the stand-ins that it is handed, and nothing else: not the host's
modules, and so not the world's truth. Every `Firmware` starts from fresh modules, as a hub does at boot.
"""

import ast
import builtins
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from posthunt.firmware import PACKAGES, firmware_root, supplied_source
from posthunt.runlog.line_marks import marked
from posthunt.settings import RobotSpec
from posthunt.sim.metering import METER, add_meter
from posthunt.sim.processor import Processor
from posthunt.sim.standins.micropython import common_modules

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
        self.modules = dict(common_modules(robot.hub)) | dict(standins or {})
        self.builtins = vars(builtins) | {"__import__": self._import} | dict(extra_builtins or {})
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
        """The firmware module of this dotted name, such as "lib.odometry"."""
        if name not in self.modules:
            is_firmware = name.partition(".")[0] in PACKAGES
            code = self._firmwares_code(name) if is_firmware else self._users_code(name)
            self.modules[name] = module = ModuleType(name)
            try:
                # Booting is free, so that a run is the same whenever the host chooses to load a module.
                with self._processor.unmetered() if self._processor and is_firmware else nullcontext():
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
        code = (
            self.compile(program, marked(program.read_bytes(), ""))
            if program
            else self._firmwares_code("main")
        )
        self._execute(code, ModuleType("__main__"))

    def compile(self, path: Path, source: bytes | None = None) -> CodeType:
        label = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        return _compile(
            path.read_bytes() if source is None else source,
            str(path),
            bool(self._processor),
            label.as_posix() if self.counts_by_function else "",
            self.rewrite,
        )

    def _firmwares_code(self, name: str) -> CodeType:
        path = self.root / f"{name.replace('.', '/')}.py"
        if (text := supplied_source(self._robot, name)) is not None:
            return self.compile(path, text.encode())
        if not path.is_file():
            raise ImportError(f"no module named '{name}' on this hub")
        return self.compile(path)

    def _users_code(self, name: str) -> CodeType:
        path = self._program_folder and self._program_folder / f"{name.replace('.', '/')}.py"
        if not path or not path.is_file():
            raise ImportError(f"no module named '{name}' on this hub")
        self.users_files.add(str(path))
        return self.compile(path, marked(path.read_bytes(), path.name))

    def _execute(self, code: CodeType, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.builtins
        exec(code, vars(module))

    def _import(
        self, name: str, _globals: Any = None, _locals: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if level or ("." in name and not names):
            raise ImportError(f"the hubs only accept the form 'from {name or 'a.b'} import name'")
        return self.load(name)


@cache
def _compile(source: bytes, filename: str, metered: bool, label: str, rewrite: Rewrite | None) -> CodeType:
    tree = ast.parse(source, filename)
    tree = add_meter(tree, label) if metered else tree
    return compile(rewrite(tree) if rewrite else tree, filename, "exec", dont_inherit=True)
