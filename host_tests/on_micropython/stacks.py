"""Follows a simulated run, and works out what each of its calls would take of SPIKE's two stacks.

The sizes were counted on LEGO's own interpreter. The timer can interrupt anywhere, so the deepest handler is
added to the deepest place in the main code, whether or not they met in this run.
"""

import ast
import inspect
import sys
from functools import cache
from operator import add
from pathlib import Path
from typing import NamedTuple

C_STACK_BYTES, PYTHON_STACK_BYTES = 7168, 1536
_IMPORT_BYTES, _CALL_BYTES, _RESUME_BYTES = 700, 270, 250
_BENEATH_MAIN_BYTES = 430
_FRAME_BYTES, _SLOT_BYTES, _TRY_BYTES = 20, 4, 12
# Slots are estimated from CPython's code. Where LEGO's interpreter took 1,272 B, that gave 980.
_FRAME_SCALE = 1.3
_LOOP_SLOTS = 3  # that MicroPython needs for a `for`, beyond CPython's one


class Depth(NamedTuple):
    c_bytes: int = 0
    python_bytes: int = 0
    imports: int = 0
    path: tuple = ()  # of code objects


_BENEATH_MAIN, _BENEATH_HANDLER = Depth(imports=-1), Depth()


def _nesting(node, kinds):
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.FunctionDef))
    return isinstance(node, kinds) + max((_nesting(each, kinds) for each in inner), default=0)


@cache
def _functions_of(filename):
    path = Path(filename)
    tree = ast.parse(path.read_bytes() if path.is_file() else "")
    return {
        (node.name, node.lineno): node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)
    } | {("<module>", 1): tree}


@cache
def _sizes(code, filename):
    """What one frame of that code adds to each stack, and to the depth of imports."""
    if code.co_flags & inspect.CO_GENERATOR:
        return _RESUME_BYTES, 0, 0  # its frame is on the heap
    node = _functions_of(filename).get((code.co_name, code.co_firstlineno), ast.Pass())
    slots = (
        code.co_nlocals + len(code.co_freevars) + code.co_stacksize + _LOOP_SLOTS * _nesting(node, ast.For)
    )
    frame_bytes = _FRAME_BYTES + _SLOT_BYTES * slots + _TRY_BYTES * _nesting(node, (ast.Try, ast.With))
    is_import = code.co_name == "<module>"
    return _IMPORT_BYTES if is_import else _CALL_BYTES, round(_FRAME_SCALE * frame_bytes), is_import


class Stacks:
    """`run` plays the simulation. The firmware's frames are known by its built-ins."""

    def __init__(self, simulation):
        self._simulation = simulation
        self._builtins = simulation.firmware.builtins
        self._open = []  # (frame, where it runs, depth), innermost last
        self.seen = {"boot": [], "main": [], "handler": []}
        self._depths = {}  # each path is worked out once

    def run(self, program=None):
        return self.follow(lambda: self._simulation.run(program))

    def follow(self, play):
        tracer = sys.gettrace()
        sys.settrace(self._entered)
        try:
            return play()
        finally:
            sys.settrace(tracer)

    def _entered(self, frame, _event, _argument):
        if frame.f_builtins is not self._builtins:
            return
        caller, through = frame.f_back, ()
        while caller and caller.f_builtins is not self._builtins:
            through += (caller.f_code.co_name,)
            caller = caller.f_back
        while self._open and self._open[-1][0] is not caller:
            self._open.pop()
        _, where, below = self._open[-1] if self._open else (None, "main", _BENEATH_MAIN)
        if "ring" in through:  # the timer's stand-in
            where, below = "handler", _BENEATH_HANDLER
        elif "move_on" in through or "_sample" in through:  # the simulator is only looking
            where = None
        elif where:  # the timer starts as the robot is made
            where = "handler" if where == "handler" else "main" if self._simulation.robot else "boot"
        key = id(below), id(frame.f_code), where
        if key not in self._depths:
            code = frame.f_code
            sizes = _sizes(code, code.co_filename)
            self._depths[key] = depth = Depth(*map(add, below, sizes), (*below.path, code))
            if where:
                self.seen[where].append(depth)
        self._open.append((frame, where, self._depths[key]))

    def deepest(self, field):
        """The most of that field of a Depth, and the calls that lead there."""

        def most(where):
            return max(self.seen[where], key=lambda depth: getattr(depth, field), default=Depth())

        boot, main, handler = most("boot"), most("main"), most("handler")
        beneath = _BENEATH_MAIN_BYTES if field == "c_bytes" else 0
        booting = beneath + getattr(boot, field)
        running = beneath + getattr(main, field) + getattr(handler, field)
        path = boot.path if booting >= running else main.path + handler.path
        return max(booting, running), " > ".join(
            f"{_name(code)} {_sizes(code, code.co_filename)[Depth._fields.index(field)]}" for code in path
        )


def _name(code):
    return "/".join(Path(code.co_filename).parts[-2:]) if code.co_name == "<module>" else code.co_qualname
