"""A person at the simulated hub, who can only read its display and press its buttons."""

from collections.abc import Generator, Iterator

from posthunt.sim.result import Result
from posthunt.sim.simulation import Simulation
from posthunt.sim.world.world import PRESS_MS, World

Script = Iterator[None]  # what the person does; it yields whenever they wait

GLANCE_MS = PRESS_MS + 40
_LONGEST_MENU = 20
_PATIENCE_MS = 60_000


class NotShown(Exception):
    """The display never showed what the person was waiting for."""


def words_on(world: World) -> str:
    """The display as one line, the same on a screen and on a scrolling matrix."""
    return " ".join(world.display.split())


def press(world: World, button: str = "centre") -> Script:
    world.press(button)
    yield
    if world.button:  # on a hub with one button, it is a long press that steps on
        while world.button:
            yield
        yield


def choose(world: World, *path: str) -> Script:
    """Steps through the menu to each name in turn, and presses the centre button on it."""
    for name in path:
        for _ in range(_LONGEST_MENU):
            if f"{words_on(world)} ".startswith(f"{name} "):
                break
            yield from press(world, "right")
        else:
            raise NotShown(f"the menu has no {name!r}")
        yield from press(world)


def wait_for(world: World, text: str) -> Generator[None, None, str]:
    """Waits until the display has that text in it, and returns all that it says."""
    began_ms = world.now_ms
    while text not in words_on(world):
        if world.now_ms - began_ms > _PATIENCE_MS:
            raise NotShown(f"waited a minute for {text!r}, and the display says {words_on(world)!r}")
        yield
    return words_on(world)


def pause(world: World, duration_ms: int) -> Script:
    until_ms = world.now_ms + duration_ms
    while world.now_ms < until_ms:
        yield


def operate(simulation: Simulation, script: Script) -> Result:
    """Boots main.py, and plays it until the person has done."""
    world = simulation.world
    ended = False
    trouble: NotShown | None = None

    def glance() -> None:
        nonlocal ended, trouble
        try:
            next(script)
        except StopIteration:
            ended = True
        except NotShown as error:  # raised here, it would land inside the firmware
            ended, trouble = True, error

    simulation.operator = lambda: world.every(world.now_ms, GLANCE_MS, glance)
    simulation.is_over = lambda: ended
    result = simulation.run()
    if trouble or not ended:
        raise trouble or NotShown(f"the firmware stopped: {result.fault or words_on(world)}")
    return result
