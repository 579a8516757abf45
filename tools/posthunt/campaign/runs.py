"""Many runs, each with its own seed, and what they add up to."""

import io
import math
import signal
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from itertools import pairwise, permutations
from pathlib import Path
from typing import Any, NamedTuple

from scipy.stats import binom, binomtest

from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.replay.troubles import Trouble
from posthunt.replay.verdict import judge
from posthunt.runlog.reader import parse_log
from posthunt.sim.probe import Pose
from posthunt.sim.recording import Recording
from posthunt.sim.result import pose_keys
from posthunt.sim.scorecard import Miss, misses
from posthunt.sim.simulation import Simulation


class Outcome(NamedTuple):
    seed: int
    cause: str | None  # None when clean
    time_s: float | None  # of the last press, or for a program that hunts nothing, of its end
    bound_s: float | None
    unsafe: bool  # a foul, or an exit from the arena
    simulated_s: float
    cpu_s: float
    end: Pose = (0, 0, 0)
    stops: Sequence[tuple[str, Pose]] = ()  # how each move of a program ended, and truly where
    path: Sequence[tuple[float, float]] = ()
    points: int = 0
    misses: Sequence[Miss] = ()
    to_spare_s: float = 0
    troubles: Sequence[Trouble] = ()  # of a program


@dataclass(frozen=True)
class Campaign:
    robot: RobotSpec
    level: Level
    arena: Arena | None = None  # None: each seed draws its own
    program: Path | None = None
    buttons: Sequence[str] = ()
    seeds_to_draw: range = range(0)

    def play(self, seed: int) -> Outcome:
        began_s = time.process_time()
        simulation = Simulation(self.robot, self.level, seed, self.arena)
        recording = Recording(simulation) if self.program else None
        simulation.attend(self.buttons)
        with redirect_stdout(io.StringIO()):  # a program's print(), a hundred times over
            result = simulation.run(self.program)
        content = recording.log(result) if recording else None
        log = parse_log(content, "the run's log") if content else None
        return Outcome(
            seed=seed,
            cause=result.cause,
            time_s=result.time_s if result.plays_contest else result.duration_s,
            bound_s=lower_bound_s(simulation.arena, self.robot) if result.plays_contest else None,
            unsafe=bool(result.fouls) or result.left_arena_ms is not None,
            simulated_s=result.simulated_ms / 1000,
            cpu_s=time.process_time() - began_s,
            end=result.end,
            stops=[(m.outcome, log.truth.poses[m.last_sample]) for m in log.moves]
            if log and log.truth
            else (),
            path=result.driven() if seed in self.seeds_to_draw else (),
            points=result.points,
            misses=misses(result, log),
            to_spare_s=result.time_to_spare_s,
            troubles=judge(log).troubles if log else (),
        )

    def play_all(self, seeds: Sequence[int], jobs: int | None) -> Iterator[Outcome]:
        with workers(jobs) as each:
            yield from each(self.play, seeds)


@contextmanager
def workers(jobs: int | None) -> Iterator[Callable[..., Iterator[Outcome]]]:
    """A `map` that plays that many runs at once."""
    if jobs == 1:
        yield map
        return
    ignoring = (signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for this process to deal with
    with ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=ignoring) as pool:
        yield pool.map


def play_all(robot: RobotSpec, level: Level, seeds: Sequence[int], jobs: int | None) -> Iterator[Outcome]:
    return Campaign(robot, level).play_all(seeds, jobs)


def lower_bound_s(arena: Arena, robot: RobotSpec) -> float:
    """The straight legs from the start to each switch in order, at the top speed of a full 8 V battery."""
    reach_mm = robot.contest.post_diameter_mm / 2
    switches = {
        post.number: (
            post.x_mm + reach_mm * math.cos(math.radians(post.facing_deg)),
            post.y_mm + reach_mm * math.sin(math.radians(post.facing_deg)),
        )
        for post in arena.post
    }
    start, order = (arena.start.x_mm, arena.start.y_mm), arena.due_order()
    orders = permutations(switches) if isinstance(order, str) else [tuple(order)]
    length_mm = min(
        sum(math.dist(*leg) for leg in pairwise([start, *(switches[number] for number in numbers)]))
        for numbers in orders
    )
    wheel_mm = (robot.drive.left_wheel_mm + robot.drive.right_wheel_mm) / 2
    return length_mm / (math.pi * wheel_mm * robot.drive.wheel_speed_deg_s / 360)


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    clean = [outcome for outcome in outcomes if outcome.cause is None]
    times_s = sorted(outcome.time_s for outcome in clean if outcome.time_s is not None)
    bounds_s = [outcome.bound_s for outcome in clean if outcome.bound_s is not None]
    interval = binomtest(len(clean), len(outcomes)).proportion_ci(method="wilson")
    causes = defaultdict(list)
    for outcome in outcomes:
        if outcome.cause:
            causes[outcome.cause].append(outcome.seed)
    # Under six times, even the fastest and slowest hold the median less often than 95 %. The rank is then 0.
    rank = int(binom.ppf(0.025, len(times_s), 0.5)) if times_s else 0
    return {
        "runs": len(outcomes),
        "clean": len(clean),
        "clean_interval_pct": [round(100 * interval.low, 1), round(100 * interval.high, 1)],
        "fouls_or_exits": sum(outcome.unsafe for outcome in outcomes),
        "median_time_s": round(statistics.median(times_s), 1) if times_s else None,
        "median_interval_s": [round(times_s[rank - 1], 1), round(times_s[-rank], 1)] if rank else None,
        "median_lower_bound_s": round(statistics.median(bounds_s), 1) if bounds_s else None,
        "times_real_time": round(sum(o.simulated_s for o in outcomes) / sum(o.cpu_s for o in outcomes), 1),
        "failed_seeds": [outcome.seed for outcome in outcomes if outcome.cause],
        "failures": dict(sorted(causes.items(), key=lambda cause: -len(cause[1]))),
        "results": [
            {
                "seed": o.seed,
                "clean": not o.cause,
                "cause": o.cause,
                "time_s": o.time_s,
                "points": o.points,
                "missed": [miss.task for miss in o.misses],
            }
            | pose_keys(o.end)
            for o in outcomes
        ],
    }
