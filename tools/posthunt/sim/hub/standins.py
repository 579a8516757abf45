"""The stand-ins that a hub's firmware is given. Its profile names the module that makes them."""

from importlib import import_module
from types import ModuleType
from typing import Any

from posthunt.sim.hub.console import Console
from posthunt.sim.hub.lego_files import Disk
from posthunt.sim.hub.micropython import module
from posthunt.sim.world.world import World

_RANDOM = ("choice", "getrandbits", "randint", "random", "randrange", "seed", "uniform")


def standins_for(
    world: World, disk: Disk | None = None, console: Console | None = None
) -> dict[str, ModuleType]:
    modules = {"gc": module("gc", collect=lambda: world.processor.collect(), threshold=lambda amount: None)}
    for name in world.robot.profile.dialect.modules & {"random", "urandom"}:
        modules[name] = module(name, **{each: getattr(world.random, each) for each in _RANDOM})
    return modules | _vendor(world).modules(world, disk or Disk(), console or Console())


def builtins_for(world: World, disk: Disk, console: Console) -> dict[str, Any]:
    """In place of the built-in functions that would reach the computer's own files and terminal."""
    return _vendor(world).builtins(world, disk, console)


def _vendor(world: World) -> Any:
    return import_module(f"posthunt.sim.hub.{world.robot.profile.standins}")
