"""How often the verdict or `campaign --why` names the one cause that was planted in a mission.

Each seed draws a mission of three legs, with a place to visit, a lever and a goal, on `prime` at `standard`.
Half are written in plain Pybricks. It counts if it is clean as drawn, and fails once its cause is planted.
"""

import cmath
import math
import random
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import click

from benchmarks.seeds import FIRST_SEED
from posthunt.campaign.runs import Campaign, Outcome
from posthunt.campaign.why import find_why
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot

# What the verdict must blame, and what `--why` must put first. A line must be the planted one too.
# The verdict does not tell the wheels from the gyro, so it gets no credit for either.
CAUSES = {
    "crooked start": ("askew", "start_error_deg"),
    "wrong wheel": (None, "wheel_error_pct"),
    "gyro's scale": (None, "gyro_scale_error_pct"),
    "wrong waypoint": ("number", "program"),
    "wrong correct": ("number", "program"),
    "obstacle": ("obstacle", "program"),
    "heavy arm": ("arm", "program"),
    "too little time": ("time", "program"),
}
ERRORS = {"start_error_deg": 8, "wheel_error_pct": 8, "gyro_scale_error_pct": 12}
ROBOT = 'extends = "prime"\n[motors]\narm = "E"\n'
ROVER = """from hw.config import Hub, Settings
from lib.rover import Rover
with Rover(Hub, Settings) as robot:
    arm = robot.motor("arm")"""
PYBRICKS = """from pybricks.pupdevices import Motor
from pybricks.parameters import Direction, Port
from pybricks.robotics import DriveBase
robot = DriveBase(Motor(Port.{}, Direction.COUNTERCLOCKWISE), Motor(Port.{}), {}, {})
arm = Motor(Port.E)
robot.use_gyro({})"""


@dataclass
class Mission:
    head: str
    table: dict[str, Any]
    calls: list[tuple[str, list[int]]] = field(default_factory=list)  # a form, and its numbers
    errors: dict[str, int] = field(default_factory=dict)

    def lines_with(self, *names: str) -> list[int]:
        return [index for index, (form, _) in enumerate(self.calls) if any(name in form for name in names)]

    def campaign(self, folder: Path) -> Campaign:
        indent = "    " if self.head == ROVER else ""
        lines = [self.head, *(indent + form.format(*numbers) for form, numbers in self.calls)]
        program = folder / f"mission{len(list(folder.iterdir()))}.py"
        program.write_text("\n".join(lines) + "\n")
        robot, level = load_robot(str(folder / "robot.toml")), LEVELS["standard"].changed(**self.errors)
        return Campaign(robot, level, Arena.model_validate(self.table), program)


def draw(rng: random.Random, cause: str, is_plain: bool) -> tuple[Mission, list[complex]]:
    """With its stops, as x + iy."""
    prime, stops = load_robot("prime"), [0j]
    while not all(200 < stop.real < 2160 and 200 < stop.imag < 940 for stop in stops[1:] or stops):
        stops, heading_deg = [complex(prime.body.tail_mm + 40, rng.randint(250, 900))], 0
        turns = [0, *(rng.choice((-1, 1)) * rng.randint(25, 120) for _ in range(2))]
        lengths = [rng.randint(400, 650) for _ in turns]
        for turn_deg, length_mm in zip(turns, lengths, strict=True):
            heading_deg += turn_deg
            stops.append(stops[-1] + cmath.rect(length_mm, math.radians(heading_deg)))
    start, visit, lever, goal = ({"x_mm": round(stop.real), "y_mm": round(stop.imag)} for stop in stops)
    table = {
        "floor": {"length_mm": 2362, "width_mm": 1143},
        "time_limit_s": 30,
        "start": start,
        "task": [
            {"name": "visit", "within_mm": 40, **visit},
            {"name": "lever", "within_mm": 40, "motor": "E", "motor_deg": 70, **lever},
        ],
        "goal": {"within_mm": 40, **goal},
    }
    ports, drive = prime.ports, prime.drive
    uses_gyro = cause == "gyro's scale" or rng.random() < 0.5
    head = PYBRICKS.format(
        ports.left_motor, ports.right_motor, drive.left_wheel_mm, drive.tread_mm, uses_gyro
    )
    mission = Mission(head if is_plain else ROVER, table)
    squares = not is_plain and (cause == "wrong correct" or (cause != "crooked start" and rng.random() < 0.3))
    if not is_plain:
        mission.calls.append(("robot.reset({}, {}, 0)", [*start.values()]))
    if squares:
        mission.calls.append(("robot.square_on_wall(backward=True)", []))
        mission.calls.append(("robot.correct(x_mm={}, heading_deg={})", [prime.body.tail_mm, 0]))
        lengths[0] += 40
    by_places = not is_plain and (cause == "wrong correct" or rng.random() < 0.5)
    for place, turn_deg, length_mm in zip((visit, lever, goal), turns, lengths, strict=True):
        if by_places:
            mission.calls.append(("robot.go_to({}, {})", [*place.values()]))
        else:
            mission.calls += [("robot.turn({})", [turn_deg])] if turn_deg else []
            mission.calls.append(("robot.straight({})", [length_mm]))
        if place is lever:
            mission.calls.append(("arm.run_angle(400, 90)" if is_plain else "arm.run_to(90)", []))
    return mission, stops


def plant(
    rng: random.Random, cause: str, mission: Mission, stops: list[complex], took_s: float
) -> int | None:
    """Returns the index of the call that is then to blame, if any is."""
    way, guilty = rng.choice((-1, 1)), None
    if (source := CAUSES[cause][1]) in ERRORS:
        mission.errors[source] = ERRORS[source]
    elif cause.startswith("wrong"):
        names = ("correct",) if cause == "wrong correct" else ("go_to", "straight", "turn")
        guilty = rng.choice(mission.lines_with(*names))
        form, numbers = mission.calls[guilty]
        which = rng.randrange(len(numbers))
        is_angle = "turn" in form or ("correct" in form and which == 1)
        numbers[which] += way * (rng.randint(8, 30) if is_angle else rng.randint(60, 200))
    elif cause == "obstacle":
        leg = rng.randrange(3)
        start, end = list(pairwise(stops))[leg]
        place = (start + end) / 2 + 1j * rng.uniform(-70, 70) * (end - start) / abs(end - start)
        mission.table["box"] = [{"x_mm": place.real, "y_mm": place.imag, "length_mm": 50, "width_mm": 50}]
        guilty = mission.lines_with("go_to", "straight")[leg]
    elif cause == "heavy arm":
        mission.table["motor"] = [{"name": "E", "load_pct": rng.randint(85, 100)}]
        (guilty,) = mission.lines_with("arm.")
    else:
        mission.table["time_limit_s"] = round(took_s * rng.uniform(0.5, 0.9), 1)
    return guilty


def marks(cause: str, line: str, campaign: Campaign, outcome: Outcome) -> dict[str, bool]:
    blames, source = CAUSES[cause]
    causes = [trouble for trouble in outcome.troubles if trouble.role == "cause"]
    top = (find_why(campaign, [outcome], jobs=1).causes() or [{"source": ""}])[0]
    by_verdict = causes[0].blames == blames and causes[0].line_and_call()[0] == line
    by_why = top["source"] == source and (source != "program" or bool(line and top.get("line") == line))
    # Every line that either names counts, also among several. A cure's "before line 13" blames nothing.
    said = " ".join([*(trouble.text for trouble in causes), top.get("cure", "")])
    innocent = set(re.findall(r"(?<!before )[Ll]ine (\d+)", said)) - {line}
    if innocent or not (by_verdict or by_why):
        click.echo(f"seed {outcome.seed}, {cause} {line}: {said} [{top['source']}]", err=True)
    return {
        "verdict": by_verdict,
        "--why": by_why,
        "either": by_verdict or by_why,
        "innocent line": bool(innocent),
    }


@click.command(help=__doc__)
@click.option("--runs", default=200)
@click.option("--first-seed", default=FIRST_SEED)
def main(runs: int, first_seed: int) -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    seeds = count(first_seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "robot.toml").write_text(ROBOT)
        while (done := totals["all"]["missions"]) < runs:
            seed, cause = next(seeds), list(CAUSES)[done % len(CAUSES)]
            is_plain = done // len(CAUSES) % 2 == 1 and cause != "wrong correct"  # Pybricks has no such call
            rng = random.Random(seed)
            mission, stops = draw(rng, cause, is_plain)
            if (sound := mission.campaign(folder).play(seed)).cause:
                continue
            guilty = plant(rng, cause, mission, stops, sound.time_s or 0)
            campaign = mission.campaign(folder)
            if (outcome := campaign.play(seed)).cause:
                line = "" if guilty is None else str(mission.head.count("\n") + 2 + guilty)
                scored = {"missions": True} | marks(cause, line, campaign, outcome)
                for row in (cause, "Pybricks" if is_plain else "Rover", "all"):
                    totals[row].update({key: int(value) for key, value in scored.items()})
    for row in (*CAUSES, "Rover", "Pybricks", "all"):
        click.echo(f"{row:16}" + "".join(f"  {key} {value:3}" for key, value in totals[row].items()))
    click.echo(f"Seeds {first_seed} to {seed}")


if __name__ == "__main__":
    main()
