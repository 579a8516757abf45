"""A match's launches, tasks, points and clock: in words, and for scripts."""

from typing import Any, NamedTuple

from posthunt.runlog.model import RunLog
from posthunt.sim.result import Result


class Miss(NamedTuple):
    """A task that was missed, by how much, and the move in which it came nearest."""

    task: str
    what: str
    time_s: float
    line: str
    call: str

    def in_move(self) -> str:
        return f" in {self.call}" * bool(self.call) + f" on line {self.line}" * bool(self.line)


def misses(result: Result, log: RunLog | None) -> list[Miss]:
    found = []
    for task in result.tasks:
        if not task.met:
            begun = [move for move in (log.moves if log else []) if move.time_s <= task.time_s]
            line, call = (begun[-1].line, begun[-1].call) if begun else ("", "")
            found.append(Miss(task.name, task.miss, task.time_s, line, call))
    return found


def scorecard_keys(result: Result, log: RunLog | None) -> dict[str, Any]:
    return {
        "points": result.points,
        "tasks": {task.name: task.met for task in result.tasks},
        "misses": [miss._asdict() for miss in misses(result, log)],
        "time_to_spare_s": round(result.time_to_spare_s, 3),
        "launches": [{"name": name, "time_s": s, "end_s": end_s} for name, s, end_s, *_ in result.launches],
    }


def scorecard(result: Result, log: RunLog | None, launches: int) -> list[str]:
    """`launches` is how many the table has."""
    lines = []
    if launches:
        lines += [f"{each.time_s:6.1f} s to {each.end_s:5.1f} s  {each.name}" for each in result.launches]
    if len(result.launches) < launches:
        lines.append(f"It made only {len(result.launches)} of the table's {launches} launches.")
    missed = {miss.task: miss for miss in misses(result, log)}
    for task in result.tasks:
        lines.append(f"{'met' if task.met else 'MISSED':>8} {task.points:4}  {task.name}")
        if miss := missed.get(task.name):
            lines[-1] += f", at {task.time_s:.1f} s{miss.in_move()}: {task.miss}"
    if result.tasks:
        most = sum(task.points for task in result.tasks)
        lines.append(f"Points: {result.points} of {most}, {on_the_clock(result.time_to_spare_s)}")
    return lines


def on_the_clock(to_spare_s: float) -> str:
    return f"with {to_spare_s:.1f} s to spare" if to_spare_s >= 0 else f"{-to_spare_s:.1f} s over time"
