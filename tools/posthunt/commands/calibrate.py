import json
from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.errors import BadInput, JobFailed
from posthunt.inputs import log_columns
from posthunt.inputs.robot_file import BUILT_IN, load_robot

MOST_LOGS = 50


@click.command()
@click.argument("log_files", metavar="LOG.csv...", type=options.INPUT_FILE, nargs=-1, required=True)
@options.robot_name
@log_columns.option
@log_columns.counting
@click.option(
    "--method",
    type=click.Choice(["least-squares", "umbmark"], case_sensitive=False),
    default="least-squares",
    help="umbmark is the square test, and takes squares driven both ways.",
)
@click.option(
    "--side-mm",
    type=click.IntRange(100, 100_000),
    help="The side that umbmark's squares were meant to have.  [default: from the logs]",
)
@click.option("--write", is_flag=True, help="Put the figures into the robot file.")
@click.option(
    "--plot",
    type=options.PICTURE_FILE,
    help="Where to save the errors before and after.  [default: calibration.png; none with --json]",
)
@options.force
@options.as_json
def command(
    log_files: tuple[Path, ...],
    robot_name: str,
    columns: log_columns.Columns,
    counting: str | None,
    method: str,
    side_mm: int | None,
    write: bool,
    plot: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Fit the tread and both wheels to encoder logs that hold some true poses."""
    from posthunt.calibration import summary
    from posthunt.calibration.geometry import Geometry
    from posthunt.calibration.least_squares import fit_least_squares
    from posthunt.calibration.misreading import find_misreading
    from posthunt.calibration.save import save_geometry
    from posthunt.calibration.trial import Trial
    from posthunt.calibration.umbmark import fit_umbmark
    from posthunt.inputs.encoder_log import read_encoder_log

    robot = load_robot(robot_name)
    if write and robot_name.lower() in BUILT_IN:
        raise BadInput("--write needs a robot file: make one with `posthunt init`, and give it as --robot")
    if side_mm and method != "umbmark":
        raise BadInput("--side-mm is for --method umbmark")
    if len(log_files) > MOST_LOGS:
        raise BadInput(f"{len(log_files)} logs are more than the limit of {MOST_LOGS}")
    plot = plot or (None if as_json else Path("calibration.png"))
    outputs.check((plot, outputs.PICTURE), force=force, inputs=[*log_files, Path(robot_name)])

    nominal = Geometry.of(robot.drive)
    paths = {path.resolve(): path for path in log_files}.values()  # one named twice counts once
    logs = [read_encoder_log(path, robot.drive, columns, counting) for path in paths]
    for warning in (warning for log in logs for warning in log.warnings):
        raise BadInput(f"{warning} That would spoil the fit: split the log there")
    trials = [Trial(log, nominal) for log in logs]
    if misreading := find_misreading(logs, nominal):
        raise JobFailed(misreading)
    result = (
        fit_umbmark(trials, nominal, side_mm) if method == "umbmark" else fit_least_squares(trials, nominal)
    )
    click.echo(json.dumps(summary.as_json(result)) if as_json else summary.in_words(result) + "\n")

    if write:
        save_geometry(result.fitted, robot_name, Path(robot_name))
        click.echo(f"Updated {robot_name}. Flash the robot again to use it.", err=as_json)
    if plot:
        from posthunt.calibration.plot import save_plot

        save_plot(result, plot)
        click.echo(f"Plot: {plot}", err=as_json)
