"""Runs the tree that `flash` would send, on CPython, in a namespace of its own.

Firmware can import what is in that tree and the stand-ins that it is handed, and nothing else: not the host's
modules, and so not the world's truth. Every `Firmware` starts from fresh modules, as a hub does at boot.
"""

import __future__

import ast
import builtins
import linecache
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from posthunt.build.firmware import path_of
from posthunt.build.image import compile_module
from posthunt.build.joining import JOINED
from posthunt.build.memory import remembered
from posthunt.build.module import MAIN, Module, Tree
from posthunt.build.tree import firmware_module, hub_tree
from posthunt.errors import BadInput
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.hub.metering import METER, add_meter
from posthunt.sim.hub.micropython import common_modules, system_modules
from posthunt.sim.hub.processor import Processor

Rewrite = Callable[[ast.Module], ast.Module]
_IDLE_ANNOTATIONS = __future__.annotations.compiler_flag  # MicroPython never evaluates one


class Firmware:
    """With a processor, the work of all that it loads is charged to that."""

    def __init__(
        self,
        robot: RobotSpec,
        standins: Mapping[str, ModuleType] | None = None,
        extra_builtins: Mapping[str, Any] | None = None,
        processor: Processor | None = None,
    ) -> None:
        self.modules = common_modules(robot.hub) | system_modules() | dict(standins or {})
        missing = robot.profile.dialect.missing_builtins
        self.builtins = {name: value for name, value in vars(builtins).items() if name not in missing}
        self.builtins["const"] = lambda value: value  # the hub's compiler knows it with no import
        self.builtins |= {"__import__": self._import, **(extra_builtins or {})}
        self.tree: Tree = {}  # once one is installed
        self.users_files: set[str] = set()  # in that tree, as tracebacks name them
        # These three must be set before the modules that they are meant for are loaded.
        self.on_load: dict[str, Callable[[Any], None]] = {}
        self.rewrite: Rewrite | None = None
        self.counts_by_function = False
        self._has_loaded_source = False
        self._robot = robot
        self._processor = processor
        if processor:
            self.builtins[METER] = processor.meter

    def install(self, tree: Tree) -> None:
        if self._has_loaded_source:
            raise RuntimeError("a build may differ from the source: install the tree before loading a module")
        self.tree = tree
        self.users_files = {module.origin for module in tree.values() if module.is_teams}

    def run(self, program: Path | None = None) -> None:
        """Runs the tree that is installed, or else that of main.py or of a team's program."""
        if not self.tree:
            self.install(hub_tree(self._robot, program))
        self._execute(MAIN, self.tree[MAIN], ModuleType("__main__"))

    def load(self, name: str) -> Any:
        """For the host: a module such as "lib.rover". With no tree, it comes from the firmware's source."""
        joined = self.tree.get(path_of(JOINED))
        if joined and name in joined.parts:
            return _Part(self._module(JOINED), joined.parts[name])
        return self._module(name)

    def _module(self, name: str) -> ModuleType:
        if name in self.modules:
            return self.modules[name]
        if name in self._robot.profile.dialect.modules:
            raise ImportError(f"'{name}' is on this hub, but is not simulated")
        source = self.tree.get(path_of(name)) if self.tree else firmware_module(self._robot, name)
        if source is None:
            raise ImportError(f"no module named '{name}' on this hub")
        self._has_loaded_source |= not self.tree
        self.modules[name] = module = ModuleType(name)
        try:
            # Booting is free, so that a run is the same whenever the host chooses to load a module.
            with self._processor.unmetered() if self._processor and not source.is_teams else nullcontext():
                self._execute(path_of(name), source, module)
        except BaseException:
            del self.modules[name]
            raise
        for loaded in source.parts or [name]:
            if loaded in self.on_load:
                self.on_load[loaded](self.load(loaded))
        return module

    def _execute(self, path: str, source: Module, module: ModuleType) -> None:
        label = path if self.counts_by_function else ""
        code = _compile(source.origin, source.text, bool(self._processor), label, self.rewrite)
        if not source.is_a_file:  # so that a traceback can show its lines
            linecache.cache[source.origin] = (0, None, source.text.splitlines(keepends=True), source.origin)
        vars(module)["__builtins__"] = self.builtins
        exec(code, vars(module))

    def _import(
        self, name: str, _globals: Any = None, _locals: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        is_the_hubs_own = name in self._robot.profile.dialect.modules
        if level or ("." in name and not names and not is_the_hubs_own):
            raise ImportError(f"the hubs only accept the form 'from {name or 'a.b'} import name'")
        module = self._module(name)
        if "." in name and not names:  # `import pybricks.tools`
            package, _, child = name.partition(".")
            setattr(self.modules.setdefault(package, ModuleType(package)), child, module)
            return self.modules[package]
        return module


class _Part:
    """One of the modules in the joined one, with its globals under their usual names."""

    def __init__(self, joined: ModuleType, names: Mapping[str, str]):
        vars(self).update(_joined=joined, _names=names)

    def __getattr__(self, name: str) -> Any:
        if name not in self._names:
            raise AttributeError(name)
        return getattr(self._joined, self._names[name])

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._joined, self._names[name], value)


def check_program(robot: RobotSpec, program: Path) -> None:
    """Says in one line why `build` would refuse a team's code, before any run begins."""
    for path, module in hub_tree(robot, program).items():
        if module.is_teams:
            _compile(module.origin, module.text, True, "", None)
            compile_module(path, module, robot.hub)


@lru_cache(maxsize=1000)
def _compile(origin: str, text: str, metered: bool, label: str, rewrite: Rewrite | None) -> CodeType:
    module = Module(origin, text)

    def work() -> CodeType:
        tree = add_meter(module.syntax, label) if metered else module.syntax
        return compile(rewrite(tree) if rewrite else tree, origin, "exec", _IDLE_ANNOTATIONS, True)

    try:
        return work() if rewrite else remembered((origin, text, metered, label), work)
    except SyntaxError as error:  # such as a `return` outside a function, which parses
        raise module.refusal(error.lineno or 1, error.msg) from error
    except RecursionError as error:
        raise BadInput(f"{origin}: is nested too deeply to simulate") from error
