"""How often the verdict names the cause that was put into a run, from the log alone.

    python tools/benchmarks/verdict.py --runs 200 --first-seed 1000000 --logs FOLDER

Each seed gets the next cause, and draws its robot, level and strategy. The log is the hub's own, with no
truth in it. Logs that FOLDER already holds are judged again without being played. Exits with 1 if the right
cause is named in under 90 % of the runs, or a working part is blamed in over 2 %.
"""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from posthunt.inputs.arena import random_arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import robot_from
from posthunt.replay.verdict import judge
from posthunt.runlog.reader import parse_log
from posthunt.sim.recording import Recording
from posthunt.sim.simulation import Simulation
from posthunt.sim.world.world import World

SENSORS = ("front_sonar", "left_sonar", "floor", "ir")
CAUSES = (
    *(f"{state} {sensor}" for sensor in SENSORS for state in ("dead", "frozen")),
    *("frozen gyro", "dead post", "pulled cable", "flat battery", "slow hub", "wrong tread"),
    *("too little time", "cut log"),
)
TIME_LIMITS_S = {"planner": 150, "classic": 300}
SLOW_PCT = {"ev3": (10, 14), "spike": (25, 45)}  # of each hub's speed, so that both end up about as slow
NO_PART = ("", "time", "log")


@dataclass
class Case:
    cause: str
    robot: str
    level: str
    strategy: str
    blame: str  # what the verdict should name

    @classmethod
    def of(cls, seed: int) -> "Case":
        rng = random.Random(f"case {seed}")
        cause = CAUSES[seed % len(CAUSES)]
        robot = "spike" if cause == "frozen gyro" else rng.choice(["ev3", "spike"])  # EV3 has no port for one
        level, strategy = rng.choice(["standard", "gym"]), rng.choice(["planner"] * 3 + ["classic"])
        blames = {
            "dead post": f"post {rng.randint(1, 4)}",
            "pulled cable": rng.choice(["left_motor", "right_motor", *SENSORS]),
        }
        return cls(cause, robot, level, strategy, blames.get(cause, cause.split()[-1]))


def play(case: Case, seed: int) -> bytes:
    rng = random.Random(f"harm {seed}")
    limit_s = rng.randint(10, 20) if case.cause == "too little time" else TIME_LIMITS_S[case.strategy]
    tables = {"contest": {"strategy": case.strategy, "time_limit_s": limit_s}}
    tables |= {"ports": {"gyro": "HUB"}} if case.blame == "gyro" else {}
    robot = robot_from({"extends": case.robot, **tables}, "the benchmark")
    level = LEVELS[case.level]
    if case.cause == "flat battery":
        level = level.changed(lowest_battery_v=5.5, highest_battery_v=6.4)
    if case.cause == "slow hub":
        level = level.changed(hub_speed_pct=rng.uniform(*SLOW_PCT[case.robot]))
    arena = random_arena(seed, robot.contest, level)
    posts = [post.model_copy(update={"lit": case.blame != f"post {post.number}"}) for post in arena.post]
    simulation = Simulation(robot, level, seed, arena.model_copy(update={"post": posts}))
    world = simulation.world

    if case.cause == "wrong tread":
        told_mm = robot.drive.tread_mm * (1 + rng.choice([-1, 1]) * rng.uniform(0.08, 0.2))
        simulation.firmware.on_load["hw.config"] = lambda config: setattr(
            config.Settings, "tread_mm", told_mm
        )
    elif case.cause == "pulled cable":
        world.at(rng.randint(4000, 15_000), partial(world.unplug, getattr(robot.ports, case.blame)))
    elif case.cause.startswith("frozen"):
        world.at(rng.randint(4000, 15_000), partial(hold_reading, world, case.blame, dead=False))
    elif case.cause.startswith("dead") and case.blame in SENSORS:
        hold_reading(world, case.blame, dead=True)

    recording = Recording(simulation)
    simulation.run()
    content = recording.hubs_log()
    return content[: round(len(content) * rng.uniform(0.3, 0.8))] if case.cause == "cut log" else content


def hold_reading(world: World, part: str, dead: bool) -> None:
    """From now on, the part reads what it reads now; or, if dead, nothing."""

    def always(value: object) -> Callable[..., Any]:
        return lambda *_: value

    chassis, light, now_ms = world.chassis, world.light, world.now_ms
    if part == "gyro":
        world.gyro.freeze()
    elif part == "floor":
        vars(world.floor)["reflection_pct"] = always(0 if dead else world.floor.reflection_pct(chassis))
    elif part == "ir":
        beacons = {n: (None, None) if dead else light.beacon(chassis, n, now_ms) for n in (1, 2, 3, 4)}
        pins = [not dead and light.shines_on(chassis, receiver, now_ms) for receiver in (0, 1)]
        vars(light)["beacon"] = lambda _chassis, channel, _ms: beacons[channel]
        vars(light)["shines_on"] = lambda _chassis, receiver, _ms: pins[receiver]
    else:
        vars(world.sonars[part])["measure"] = always(None if dead else world.sonars[part].reading_mm)


@click.command(help=__doc__)
@click.option("--runs", default=200)
@click.option("--first-seed", default=0)
@click.option("--logs", type=click.Path(path_type=Path, file_okay=False), required=True)
def main(runs: int, first_seed: int, logs: Path) -> None:
    logs.mkdir(parents=True, exist_ok=True)
    played: Counter[str] = Counter()
    right: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for seed in range(first_seed, first_seed + runs):
        case, path = Case.of(seed), logs / f"{seed}.phlog"
        if not path.exists():
            path.write_bytes(play(case, seed))
        verdict = judge(parse_log(path.read_bytes(), path))
        blamed = [trouble.blames for trouble in verdict.troubles if trouble.blames]
        is_right, is_wrong = blamed[:1] == [case.blame], bool(set(blamed) - {case.blame, *NO_PART})
        played[case.cause] += 1
        right[case.cause] += is_right
        wrong[case.cause] += is_wrong
        if is_wrong or not is_right:
            print(seed, *vars(case).values(), f"-> {blamed}: {verdict.headline}", flush=True)

    print(f"\n{'cause':20} runs  named  a working part blamed")
    for cause in CAUSES:
        print(f"{cause:20} {played[cause]:4} {right[cause]:6} {wrong[cause]:6}")
    print(f"{'all':20} {runs:4} {right.total():6} {wrong.total():6}")
    raise SystemExit(right.total() < 0.9 * runs or wrong.total() > 0.02 * runs)


if __name__ == "__main__":
    main()
