import shlex
from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.inputs.robot_file import starter_text
from posthunt.inputs.settings import RobotSpec


@click.command()
@click.argument("file", type=options.OUTPUT_FILE, default="robot.toml")
@options.robot
@click.option(
    "--from", "program", type=options.INPUT_FILE, help="Take the robot that a Pybricks program declares."
)
@options.force
def command(file: Path, robot: RobotSpec, program: Path | None, force: bool) -> None:
    """Write a starter robot file, with every setting explained."""
    outputs.check((file, outputs.STARTER), force=force, inputs=[program])
    next_step = "sim" if robot.profile.hunts else "check"
    if program:
        from posthunt.sim.assumed import assumed_robot, in_words

        if options.has_robot():
            raise BadInput("give --from or --robot, not both")
        robot, next_step = assumed_robot(program), f"sim --program {shlex.quote(str(program))}"
        click.echo(f"From the program: {in_words(robot)}.")
    outputs.write(file, outputs.STARTER, starter_text(robot))
    click.echo(f"Wrote {file}. Edit it, then try: posthunt {next_step} --robot {shlex.quote(str(file))}")
