"""A run in words: when each mode began and why, and what the judge saw."""

import math

from posthunt.inputs.arena import Goal
from posthunt.sim.probe import Pose
from posthunt.sim.result import LATE, MISSED_THE_GOAL, Result
from posthunt.sim.simulation import Simulation


def story(result: Result) -> list[str]:
    events = [
        (change.time_ms, f"{change.mode:<16} {change.reason.replace('_', ' ')}") for change in result.changes
    ]
    events += [
        (time_ms, f"  * took post {number}")
        for time_ms, number in zip(result.taken_ms, result.taken, strict=True)
    ]
    events += [
        (time_ms, f"  * FOUL: pressed post {number} before it was due") for time_ms, number in result.fouls
    ]
    if result.left_arena_ms is not None:
        events.append((result.left_arena_ms, "  * LEFT THE ARENA"))
    if not events:
        return []
    events.sort(key=lambda event: event[0])
    return [
        f"{'time':>8}  {'mode':<16} why: how the mode before it ended",
        *(f"{time_ms / 1000:6.1f} s  {text}" for time_ms, text in events),
    ]


def verdict(result: Result, goal: Goal | None = None) -> str:
    if result.plays_contest:
        taken = ", ".join(map(str, result.taken)) or "nothing"
        if result.clean:
            return f"Clean: took {taken} in {result.time_s:.1f} s."
        return f"Not clean ({result.cause}): took {taken}."
    if not result.clean:
        return f"Failed: {result.broken_rule if result.cause in (MISSED_THE_GOAL, LATE) else result.cause}."
    if result.tasks:
        return f"Clean: every task{' and the goal' * bool(goal)} in {result.duration_s:.1f} s."
    if goal:
        off_mm, _ = goal.miss(*result.end)
        return f"Reached the goal in {result.duration_s:.1f} s, {off_mm:.0f} mm from its middle."
    return "Ended safely."


def ending(result: Result, counts_its_pose: bool) -> str:
    """Where a user's own program left the robot. A plain Pybricks program has no x and y of its own."""
    lines = [f"It stands at  {_in_words(result.end)}"]
    if path := result.believed_path():
        lines.append(f"It believes   {_in_words(path[-1])}")
        own = counts_its_pose and result.samples[-1].believed
        if own and not all(math.isclose(a, b, abs_tol=1) for a, b in zip(own, path[-1], strict=True)):
            lines[-1] += f", which it calls {_in_words(own)}"
    return "\n".join(lines)


def _in_words(pose: Pose) -> str:
    return f"x {round(pose[0])} mm, y {round(pose[1])} mm, heading {pose[2]:z.1f}°"


def displayed(simulation: Simulation) -> list[str]:
    """What a user's own program wrote on the display, and when."""
    world = simulation.world
    screens: list[tuple[int, list[str]]] = []
    for time_ms, text in world.displays:
        words = text.split()
        if screens and screens[-1] == (time_ms, words[: len(screens[-1][1])]):
            screens.pop()  # the same screen, with more on it: an EV3 draws a line at a time
        if words:
            screens.append((time_ms, words))
    return [
        f"{max(world.judge.since_start_ms(time_ms), 0) / 1000:6.1f} s  display: {' '.join(words)}"
        for time_ms, words in screens
    ]
