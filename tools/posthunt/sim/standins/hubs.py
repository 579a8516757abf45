"""The stand-ins that each hub's firmware is given."""

import errno
from types import ModuleType
from typing import Any, NoReturn

from posthunt.sim.standins import pybricks
from posthunt.sim.standins.lego_files import Disk, open_function, uos_module
from posthunt.sim.standins.lego_hub import hub_module
from posthunt.sim.standins.lego_machine import timing_modules
from posthunt.sim.standins.micropython import module
from posthunt.sim.standins.pybricks import Console
from posthunt.sim.world import World


def standins_for(
    world: World, disk: Disk | None = None, console: Console | None = None
) -> dict[str, ModuleType]:
    gc = module("gc", collect=lambda: None, threshold=lambda amount: None)  # no heap is simulated
    if world.robot.profile.standins == "pybricks":
        return {"gc": gc, **pybricks.modules(world, console or Console())}
    return {"gc": gc, "hub": hub_module(world), "uos": uos_module(disk or Disk()), **timing_modules(world)}


def builtins_for(world: World, disk: Disk, console: Console) -> dict[str, Any]:
    """In place of the built-in functions that would reach the computer's own files and terminal."""
    if world.robot.profile.standins == "pybricks":
        return {"open": _no_files, "print": console.print}
    return {"open": open_function(disk)}


def _no_files(*_args: Any, **_keywords: Any) -> NoReturn:
    raise OSError(errno.ENOENT)
