import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import click

from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec

if TYPE_CHECKING:
    from posthunt.checks.play import Finding


class Job(NamedTuple):
    menu: str
    check: str
    set_up: str
    play: Callable[[], list["Finding"]]
    why_not: str = ""

    def title(self) -> str:
        return f"{self.menu} > {self.check}" if self.menu else self.check


@click.command(context_settings={"ignore_unknown_options": True})  # for the minus of "turn -90"
@click.argument("words", metavar="[NAME]", nargs=-1)
@options.robot
@options.seed
@options.level
@options.as_json
def command(words: tuple[str, ...], robot: RobotSpec, seed: int, level: Level, as_json: bool) -> None:
    """Rehearse the checks on the robot in the simulator, through the hub's buttons.

    NAME is a line of the hub's menu, such as wiring, motions, "turn 90", 7 or approach. Without it, all run.
    """
    from posthunt.checks.operator import NotShown
    from posthunt.checks.play import Finding

    every_job = list(_jobs(robot, level, seed))
    name = " ".join(" ".join(words).lower().replace("_", " ").split())
    jobs = [job for job in every_job if name in _names(job.menu, job.check)]
    if not jobs:
        names = dict.fromkeys(job.check for job in every_job)
        raise BadInput(f"no check is called {name!r}; there are: {', '.join(names)}")

    results = []
    for job in (job for job in jobs if not job.why_not):
        try:
            findings = job.play()
        except NotShown as error:
            findings = [Finding("display", str(error), "a report", False)]
        passed = all(finding.passed for finding in findings)
        told = [finding._asdict() for finding in findings]
        results.append({"check": job.check, "set_up": job.set_up, "passed": passed, "findings": told})
        if not as_json:
            click.echo(f"{'pass' if passed else 'FAIL'}  {job.title()}: {job.set_up}")
            for what, found, wanted, ok in findings:
                click.echo(f"    {' ' if ok else '!'} {what}: {found}  (should be {wanted})")
    count = sum(bool(result["passed"]) for result in results)
    skipped = {job.title(): job for job in jobs if job.why_not}
    if as_json:
        reasons = [{"check": job.check, "reason": job.why_not} for job in skipped.values()]
        click.echo(
            json.dumps({"runs": len(results), "passed": count, "results": results, "skipped": reasons})
        )
    else:
        for title, job in skipped.items():
            click.echo(f"skip  {title}: {job.why_not}")
        click.echo(
            f"{count} of {len(results)} passed, in the simulator."
            + f" {len(skipped)} skipped." * bool(skipped)
        )
    raise SystemExit(count < len(results))


def _jobs(robot: RobotSpec, level: Level, seed: int) -> Iterator[Job]:
    from posthunt.checks.play import play_trial
    from posthunt.checks.trials import trials
    from posthunt.checks.wiring import play_wiring
    from posthunt.sim.simulation import Simulation

    yield Job("", "wiring", "room to turn", lambda: play_wiring(Simulation(robot, level, seed, Arena())))
    for trial in trials(robot):
        play = partial(play_trial, trial, robot, level, seed)
        yield Job(trial.menu, trial.check, trial.set_up, play, trial.why_not(robot))


def _names(menu: str, check: str) -> set[str]:
    """Whatever picks this check. "7 approach" also answers to "7" and "approach", and "turn 90" to "turn"."""
    first, _, rest = check.partition(" ")
    return {"", menu, check, f"{menu} {check}", first, rest if first.isdigit() else ""}
