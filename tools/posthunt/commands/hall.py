import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.errors import BadInput, JobFailed
from posthunt.inputs.levels import Level
from posthunt.inputs.robot_file import load_robot
from posthunt.inputs.settings import RobotSpec

if TYPE_CHECKING:
    from posthunt.checks.hall.findings import Findings
    from posthunt.runlog.model import RunLog


@click.command()
@click.argument("log_file", metavar="[RUN_LOG]", type=options.INPUT_FILE, required=False)
@options.robot_name
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    help="A new robot file to write.  [default: update the --robot file, or else write robot.toml]",
)
@click.option(
    "--level-out",
    type=options.OUTPUT_FILE,
    help="The level file to write.  [default: hall.toml, beside the robot file]",
)
@click.option("--rehearse", is_flag=True, help="Let the simulator do the check. Writes only with --out.")
@options.level
@options.seed
@options.force
@options.as_json
def command(
    log_file: Path | None,
    robot_name: str,
    out: Path | None,
    level_out: Path | None,
    rehearse: bool,
    level: Level,
    seed: int,
    force: bool,
    as_json: bool,
) -> None:
    """Turn the log of the hub's hall check into settings, and into a level of your own."""
    from posthunt.calibration.save import save_settings
    from posthunt.checks.hall.findings import findings_of
    from posthunt.checks.hall.outcome import level_text, robot_changes
    from posthunt.checks.hall.rehearsal import Rehearsal

    if rehearse == bool(log_file):
        raise BadInput("give either the log of a hall check, which `posthunt logs` fetches, or --rehearse")
    robot = load_robot(robot_name)
    if not robot.profile.hunts:
        raise BadInput(f"{robot_name}: the hall check is on the hunt's menu, which {robot.hub} does not have")
    log = _read(log_file, robot, robot_name) if log_file else None
    kind = outputs.HALL_ROBOT if log and log.truth is None else outputs.REHEARSED_ROBOT
    out, kind = options.robot_file_to_write(robot_name, out, kind, force, log_file)
    if level_out and not out:
        raise BadInput("--level-out needs --out: the level holds only for the robot file that goes with it")
    level_out = out and (level_out or out.with_name("hall.toml"))
    inputs = [log_file, out, *options.settings_files().values()]
    outputs.check((level_out, outputs.HALL_LEVEL), force=force, inputs=inputs)

    truth: dict[str, float] = {}
    if log is None:
        rehearsal = Rehearsal(robot, level, seed)
        log, truth = rehearsal.play(), rehearsal.truth()
    findings = findings_of(log.measured, log.setup)
    changes = robot_changes(findings, robot)
    figures = {key: finding.value and round(finding.value, 1) for key, finding in findings.figures.items()}
    if as_json:
        untold = {key: finding.why_not for key, finding in findings.figures.items() if finding.value is None}
        click.echo(json.dumps({"figures": figures, "could_not_tell": untold, "settings": changes}))
    else:
        click.echo(_in_words(findings, truth) + "\n")
        for table, values in changes.items():
            for key, value in values.items():
                was = getattr(robot.tables()[table], key)
                click.echo(f"{table}.{key} = {json.dumps(value)}  (was {json.dumps(was).removesuffix('.0')})")
    if not changes:
        raise JobFailed("The check found nothing that a robot file takes. Do it again.")
    if out and level_out:
        save_settings(changes, robot_name, out, kind)
        outputs.write(level_out, outputs.HALL_LEVEL, level_text(findings, changes))
        flags = f"--robot {shlex.quote(str(out))} --level {shlex.quote(str(level_out))}"
        click.echo(f"\nWrote {out} and {level_out}. To try them: posthunt sim {flags}", err=as_json)


def _read(path: Path, robot: RobotSpec, robot_name: str) -> "RunLog":
    from posthunt.checks.hall.findings import PROGRAM
    from posthunt.runlog.reader import read_log

    log = read_log(path)
    if log.program != PROGRAM:
        raise BadInput(f"{path}: a log of {log.program[:40]!r}, not of {PROGRAM!r}")
    if not log.measured or log.damaged:
        raise BadInput(f"{path}: cut short or damaged, so its figures are not whole; do the check again")
    for name, logged, given in (
        ("extends", log.setup.robot, robot.extends),
        ("drive.ticks_per_turn", f"{log.setup.ticks_per_turn:.4g}", f"{robot.drive.ticks_per_turn:.4g}"),
        ("drive.nominal_mv", round(log.setup.nominal_mv), robot.drive.nominal_mv),
    ):
        if logged != given:
            raise BadInput(
                f"{path}: the hub ran with {name} = {logged!r}, and {robot_name} has {given!r};"
                " give --robot the file that was flashed"
            )
    return log


def _in_words(findings: "Findings", truth: dict[str, float]) -> str:
    def amount(value: float, unit: str) -> str:
        return f"{value:.{1 if value < 100 else 0}f}{'' if unit == '°' else ' '}{unit}"

    lines = []
    for key, finding in findings.figures.items():
        said = (
            f"could not tell: {finding.why_not}"
            if finding.value is None
            else amount(finding.value, finding.unit)
        )
        really = f"  (really {amount(truth[key], finding.unit)})" if truth else ""
        lines.append(f"{finding.label:25}{said:13}{really}".rstrip())
    return "\n".join(lines)
