import shlex
from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.inputs.robot_file import starter_text
from posthunt.inputs.settings import RobotSpec


@click.command()
@click.argument("file", type=options.OUTPUT_FILE, default="robot.toml")
@options.robot
@options.force
def command(file: Path, robot: RobotSpec, force: bool) -> None:
    """Write a starter robot file, with every setting explained."""
    outputs.check((file, outputs.STARTER), force=force)
    outputs.write(file, outputs.STARTER, starter_text(robot))
    next_step = "sim" if robot.profile.hunts else "check"
    click.echo(f"Wrote {file}. Edit it, then try: posthunt {next_step} --robot {shlex.quote(str(file))}")
