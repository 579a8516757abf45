"""Plays one trial in the simulator as a person would, and holds what they measure against its bounds."""

from typing import NamedTuple

from posthunt.checks.operator import Script, choose, operate, pause, wait_for
from posthunt.checks.trials import Measure, Seen, Trial
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.sim.simulation import Simulation

END_OF_REPORT = "late frames"


class Finding(NamedTuple):
    what: str
    found: str
    wanted: str
    passed: bool


def play_trial(trial: Trial, robot: RobotSpec, level: Level, seed: int) -> list[Finding]:
    simulation = Simulation(robot, level, seed, Arena(post=list(trial.posts)))
    world = simulation.world
    x_mm, y_mm, heading_deg = world.chassis.pose()
    world.chassis.place(x_mm + trial.start_x_mm, y_mm, heading_deg)
    seen = Seen(world.chassis.pose())

    def watch() -> None:
        seen.touched |= bool(world.chassis.contact.touches)

    def script() -> Script:
        yield from choose(world, trial.menu, trial.check)
        world.every(world.now_ms, 4, watch)
        seen.display = yield from wait_for(world, END_OF_REPORT)
        yield from pause(world, 200)

    result = operate(simulation, script())
    seen.end = world.chassis.pose()
    seen.pressed = result.taken + [number for _, number in result.fouls]
    seen.crossed_line = result.left_arena_ms is not None
    shown = any(seen.display.startswith(f"{words} ") for words in trial.shows)
    return [
        Finding("display", seen.display, " or ".join(trial.shows), shown),
        *(_take(measure, seen) for measure in trial.measures),
    ]


def bound_text(measure: Measure) -> str:
    span = f"{measure.least:g}" if measure.least == measure.most else f"{measure.least:g} to {measure.most:g}"
    return _with_unit(span, measure.unit)


def _take(measure: Measure, seen: Seen) -> Finding:
    value = measure.read(seen)
    found = _with_unit(f"{value:.1f}", measure.unit) if measure.unit else f"{value:.0f}"
    return Finding(measure.what, found, bound_text(measure), measure.least <= value <= measure.most)


def _with_unit(number: str, unit: str) -> str:
    return f"{number} {unit}" if unit.isalpha() else number + unit
