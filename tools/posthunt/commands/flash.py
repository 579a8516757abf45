from pathlib import Path

import click
from click.core import ParameterSource

from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.hubs.profile import Mpremote, Pybricksdev
from posthunt.inputs.robot_file import load_robot, robot_to_build
from posthunt.inputs.settings import RobotSpec

LISTEN_AFTER_RESTART_S = 2.0
PORT_HELP = "The hub's serial port, such as COM5, or its Bluetooth name.  [default: the only hub found]"


@click.command()
@options.robot
@options.strategy
@options.program
@click.option("--port", help=PORT_HELP)
@click.option("--restore", is_flag=True, help="Remove the firmware, and bring the hub's own main.py back.")
def command(
    robot: RobotSpec, strategy: str | None, program: Path | None, port: str | None, restore: bool
) -> None:
    """Build the firmware and put it on the hub."""
    if restore and click.get_current_context().get_parameter_source("robot") == ParameterSource.DEFAULT:
        robot = load_robot("spike")  # the default robot has nothing to restore
    link = robot.profile.link
    check_port(robot, port)
    if not restore:
        robot = robot_to_build(robot, strategy, program)
        if isinstance(link, Mpremote):
            _flash_disk(robot, link, program, port)
        else:
            _flash_slot(robot, link, program, port)
    elif not isinstance(link, Mpremote):
        raise BadInput(
            f"--restore is not for Pybricks; docs/{robot.hub}.md says how to get LEGO's firmware back"
        )
    elif program or strategy:
        raise BadInput("--restore removes the firmware, so it takes no --program or --strategy")
    else:
        _restore(robot, link, port)


def check_port(robot: RobotSpec, port: str | None) -> None:
    if port and robot.profile.link == Pybricksdev(over="USB"):
        raise BadInput(
            f"an {robot.profile.title} takes no --port: leave it out, or add --robot spike, prime or xrp"
        )


def _flash_disk(robot: RobotSpec, board: Mpremote, program: Path | None, port: str | None) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from posthunt.build.image import compile_tree, disk_files
    from posthunt.build.tree import hub_tree
    from posthunt.hubs import mpremote_install, mpremote_link

    tree = hub_tree(robot, program)
    image = compile_tree(tree, robot.hub)  # first, so that a faulty program leaves the hub alone
    with mpremote_link.connect(robot.profile.title, board, port) as link:
        if link.mpy_version != robot.profile.mpy_version:
            image = compile_tree(tree, robot.hub, link.mpy_version)
        code_folder, files = disk_files(image)
        with Progress(console=Console(stderr=True)) as progress:
            bar = progress.add_task("Copying", total=sum(map(len, files.values())))
            notes = mpremote_install.install(
                link, code_folder, files, lambda n: progress.update(bar, completed=n)
            )
        for note in notes:
            click.echo(note)
        click.echo(f"Flashed and verified {len(files)} files, {image.size_bytes:,} bytes.")
        printed = link.restart(LISTEN_AFTER_RESTART_S)
    _, crashed, traceback = printed.partition("Traceback")
    if crashed:
        traceback = traceback.partition("MicroPython ")[0].replace("\r", "").strip()
        click.echo(f"Warning: the program stopped as it started.\nTraceback {traceback}", err=True)
    elif program:
        click.echo(f"The hub has restarted into {program.name}.")
    else:
        click.echo("The hub has restarted. Unplug it; a press of its button starts a run.")


def _restore(robot: RobotSpec, board: Mpremote, port: str | None) -> None:
    from posthunt.hubs import mpremote_install, mpremote_link

    with mpremote_link.connect(robot.profile.title, board, port) as link:
        for note in mpremote_install.restore(link):
            click.echo(note)


def _flash_slot(robot: RobotSpec, way: Pybricksdev, program: Path | None, name: str | None) -> None:
    from posthunt.build.image import compile_tree, pybricks_bundle
    from posthunt.build.tree import hub_tree
    from posthunt.hubs import pybricks_link

    tree = hub_tree(robot, program)
    compile_tree(tree, robot.hub)  # names the file and line, or the size, where the bundler would not
    with pybricks_link.connect(way.over, name) as link:  # before the bundler, which is slow
        click.echo(f"Bundling {len(tree)} modules ...", err=True)
        bundle = pybricks_bundle(tree, robot.profile.mpy_version)
        link.stop_program()
        link.download(bundle)
    click.echo(
        f"Flashed {len(bundle):,} bytes to {link.name}. Press its centre button to start the program.\n"
        "It saves the program when it is turned off by its buttons: do that before taking the battery out."
    )
