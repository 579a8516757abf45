import json
from pathlib import Path

import click

from posthunt.commands import options
from posthunt.inputs import log_columns
from posthunt.inputs.settings import RobotSpec


@click.command()
@click.argument("log_file", metavar="LOG.csv", type=options.INPUT_FILE)
@options.robot
@log_columns.option
@log_columns.counting
@options.as_json
def command(
    log_file: Path, robot: RobotSpec, columns: log_columns.Columns, counting: str | None, as_json: bool
) -> None:
    """Run the firmware's own odometry over an encoder log, and print where it ends."""
    from posthunt.calibration.geometry import Geometry
    from posthunt.calibration.misreading import find_misreading
    from posthunt.calibration.track import track
    from posthunt.inputs.encoder_log import read_encoder_log

    log = read_encoder_log(log_file, robot.drive, columns, counting)
    for warning in filter(None, (*log.warnings, find_misreading([log], Geometry.of(robot.drive)))):
        click.echo(f"Warning: {warning}", err=True)
    end = track(log, robot)
    if as_json:
        click.echo(json.dumps({name: round(value, 4) for name, value in end._asdict().items()}))
    else:
        click.echo(
            f"x        {end.x_mm:z10.1f} mm ahead of the start\n"
            f"y        {end.y_mm:z10.1f} mm to its right\n"
            f"heading  {end.heading_deg:z11.2f}° clockwise\n"
            f"distance {end.distance_mm:z10.1f} mm"
        )
