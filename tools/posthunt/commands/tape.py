import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.robot_file import BUILT_IN, load_robot
from posthunt.sim.levels import Level

_LIKELY_MM = 300  # a reading further than this from the plan is more often a typing slip

_SETTING_UP = """\
The hub must hold the firmware that `posthunt flash --robot {robot}` puts there.
1. Clear a floor like the contest's: 2.5 m ahead of a mark, 0.5 m behind it and 1.5 m to each side.
2. Lay a straight line from the mark, to aim the robot along.
3. On the hub, step to "tape measure" with the right button, and press the centre one.
Then, for each run:
4. Set the middle of the axle over the mark, facing along the line.
5. Choose the course with the side buttons. Press the centre button, and let go.
6. At "measure now", mark the floor beside both wheels, and measure to the point midway between.
7. Press the centre button to bring the courses back."""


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
    """Calibrate with a tape measure: the robot drives, and you type where it stopped."""
    from posthunt.calibration.rehearsal import Rehearsal
    from posthunt.calibration.save import save_geometry
    from posthunt.calibration.summary import in_words
    from posthunt.calibration.tape import RUNS, calibrate_by_tape, courses

    robot = load_robot(robot_name)
    out = _file_to_write(robot_name, out, rehearse, force)
    click.echo(_SETTING_UP.format(robot=shlex.quote(robot_name)))
    if rehearse:
        click.echo("\nThis is a rehearsal: a simulated robot drives, and the readings are typed for you.")
    rehearsal = Rehearsal(robot, level, seed) if rehearse else None
    simulated = rehearsal.play() if rehearsal else None

    ends = []
    for index, name in enumerate(RUNS):
        click.echo(f'\nRun {index + 1} of {len(RUNS)}: "{name}"')
        ends.append(_ask_end(courses(robot)[name][-1], simulated[index] if simulated else None))
    result = calibrate_by_tape(robot, ends)
    click.echo(f"\n{in_words(result)}\n")

    if rehearsal:
        chassis = rehearsal.world.chassis
        click.echo(
            f"The simulated robot really had a tread of {chassis.tread_mm:.3f}, "
            f"and wheels of {chassis.left.diameter_mm:.3f} and {chassis.right.diameter_mm:.3f}."
        )
    if out:
        save_geometry(result.fitted, robot_name, out)
        then = "" if rehearse else f" To use it: posthunt flash --robot {shlex.quote(str(out))}"
        click.echo(f"Wrote {out}.{then}")


def _file_to_write(robot_name: str, out: Path | None, rehearse: bool, force: bool) -> Path | None:
    """Decided before anything is measured. Only the robot's own file is replaced, and not by a rehearsal."""
    own = None if robot_name.lower() in BUILT_IN or rehearse else Path(robot_name)
    out = out or own or (None if rehearse else Path("robot.toml"))
    is_own = bool(own and out and out.exists() and out.samefile(own))
    outputs.check((out, outputs.MEASUREMENTS), force=force or is_own)
    return out


def _ask_end(planned: Sequence[float], simulated: Sequence[float] | None) -> tuple[float, float]:
    questions = (("ahead", "behind", "ahead of the mark"), ("right", "left", "right of the line"))
    readings = []
    for axis, (positive, negative, where) in enumerate(questions):
        question = f"  mm {where} ({negative} is negative)"
        if simulated:
            click.echo(f"{question}: {simulated[axis]}")
        readings.append(simulated[axis] if simulated else _ask(question, positive, negative, planned[axis]))
    return readings[0], readings[1]


def _ask(question: str, positive: str, negative: str, planned_mm: float) -> float:
    from posthunt.calibration.tape import parse_reading

    while True:
        try:
            reading_mm = parse_reading(click.prompt(question), positive, negative)
        except ValueError as error:
            click.echo(f"  Sorry: {error}.")
            continue
        if abs(reading_mm - planned_mm) <= _LIKELY_MM or click.confirm(
            f"  The robot aimed for {planned_mm} mm. Is {reading_mm:g} mm right?"
        ):
            return reading_mm
