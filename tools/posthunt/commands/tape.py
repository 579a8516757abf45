import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.inputs.levels import Level
from posthunt.inputs.robot_file import load_robot

if TYPE_CHECKING:
    from posthunt.calibration.rehearsal import Rehearsal
    from posthunt.calibration.tape import Procedure, Request

_LIKELY_MM = 300  # a reading further than this from the plan is more often a typing slip
_QUESTIONS = (("ahead", "behind", "ahead of the mark"), ("right", "left", "right of the line"))

_SETTING_UP = """\
The hub must hold the firmware that `posthunt flash --robot {robot}` puts there.
1. Clear 2.3 by 1.1 m of a floor like the contest's, or a table. Make a mark 0.4 m from the middle of one end.
2. Lay a straight line from the mark down the length, to aim the robot along.
3. On the hub, step to "tape measure" and start it.
Then, for each run:
4. Set the middle of the axle over the mark, facing along the line.
5. Step to the course, start it, and let go.
6. At "measure now", mark the floor beside both wheels, and measure to the point midway between.
7. Press the button again to bring the courses back."""


@click.command()
@options.robot_name
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    help="A new robot file to write.  [default: update the --robot file, or else write robot.toml]",
)
@click.option("--rehearse", is_flag=True, help="Let the simulator drive and measure. Writes only to --out.")
@options.level
@options.seed
@options.force
def command(robot_name: str, out: Path | None, rehearse: bool, level: Level, seed: int, force: bool) -> None:
    """Calibrate with a tape measure: the robot drives, and you type where it stopped.

    If you stop halfway, the same command goes on from there.
    """
    from posthunt.calibration.readings_file import readings_path
    from posthunt.calibration.rehearsal import Rehearsal
    from posthunt.calibration.save import save_geometry
    from posthunt.calibration.summary import in_words
    from posthunt.calibration.tape import Procedure

    robot = load_robot(robot_name)
    kind = outputs.REHEARSED_ROBOT if rehearse else outputs.MEASUREMENTS
    out, kind = options.robot_file_to_write(robot_name, out, kind, force)
    notes = readings_path(out) if out and not rehearse else None
    rehearsal = None if notes else Rehearsal(robot, level, seed)
    procedure = rehearsal.procedure if rehearsal else Procedure(robot)
    if notes and notes.exists():
        _resume(procedure, notes, force)
    click.echo(_SETTING_UP.format(robot=shlex.quote(robot_name)))
    if rehearsal:
        _rehearse(rehearsal)
    elif notes:
        _measure(procedure, notes)

    result = procedure.result()
    click.echo(f"\n{in_words(result)}\n")
    if rehearsal:
        _tell_truth(rehearsal)
    if out:
        save_geometry(result.fitted, robot_name, out, result.gyro.after if result.gyro else None, kind)
        then = f" To use it: posthunt flash --robot {shlex.quote(str(out))}"
        click.echo(f"Wrote {out}.{then * (result.is_changed() and not rehearse)}")
    if notes and procedure.request() and not result.is_changed():
        again = f"posthunt tape --robot {shlex.quote(str(out))}"
        click.echo(f"The readings stay in {notes}. Mend a typing slip there, or drive another run: {again}")
    elif notes:
        notes.unlink(missing_ok=True)


def _resume(procedure: "Procedure", notes: Path, force: bool) -> None:
    from posthunt.calibration.readings_file import load_readings

    try:
        readings = load_readings(procedure, notes)
    except BadInput:
        if force:
            return
        raise
    if click.confirm(f"{notes} has the readings up to run {len(readings)}. Go on from there?", default=True):
        procedure.readings += readings


def _measure(procedure: "Procedure", notes: Path) -> None:
    from posthunt.calibration.readings_file import save_readings
    from posthunt.calibration.tape import Reading

    while request := procedure.request():
        _announce(request, len(procedure.readings) + 1, procedure)
        if request.reason and not click.confirm("  Will you drive it?", default=True):
            return
        planned = procedure.courses[request.course].end()
        ahead_mm, right_mm = (_ask(*words, mm) for words, mm in zip(_QUESTIONS, planned, strict=True))
        procedure.readings.append(Reading(request.course, ahead_mm, right_mm))
        save_readings(procedure, notes)


def _rehearse(rehearsal: "Rehearsal") -> None:
    click.echo("\nThis is a rehearsal: a simulated robot drives, and the readings are typed for you.")
    procedure = rehearsal.play()
    for number, (request, reading) in enumerate(zip(rehearsal.requests, procedure.readings, strict=True), 1):
        _announce(request, number, procedure)
        for (_, negative, where), mm in zip(_QUESTIONS, reading[1:], strict=True):
            click.echo(f"{_question(negative, where)}: {mm}")


def _tell_truth(rehearsal: "Rehearsal") -> None:
    tread_mm, left_mm, right_mm, _ = rehearsal.true_geometry()
    click.echo(
        f"The simulated robot really had a tread of {tread_mm:.3f}, "
        f"and wheels of {left_mm:.3f} and {right_mm:.3f}."
    )
    if rehearsal.procedure.robot.ports.gyro:
        click.echo(f"Its gyro_scale was {rehearsal.true_gyro_scale():.4f}.")


def _announce(request: "Request", number: int, procedure: "Procedure") -> None:
    if request.reason:
        click.echo(f'\n{request.reason} Another run would help.\nRun {number}: "{request.course}"')
    else:
        click.echo(f'\nRun {number} of {len(procedure.first_runs)}: "{request.course}"')


def _question(negative: str, where: str) -> str:
    return f"  mm {where} ({negative} is negative)"


def _ask(positive: str, negative: str, where: str, planned_mm: float) -> float:
    from posthunt.calibration.tape import parse_reading

    while True:
        try:
            reading_mm = parse_reading(click.prompt(_question(negative, where)), positive, negative)
        except ValueError as error:
            click.echo(f"  Sorry: {error}.")
            continue
        if abs(reading_mm - planned_mm) <= _LIKELY_MM or click.confirm(
            f"  The robot aimed for {planned_mm} mm. Is {reading_mm:g} mm right?"
        ):
            return reading_mm
