from pathlib import Path

import click
from click.core import ParameterSource

from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.settings import RobotSpec

LISTEN_AFTER_RESTART_S = 2.0


@click.command()
@options.robot
@options.strategy
@options.program
@click.option("--port", help="The SPIKE hub's serial port, such as COM5.  [default: the one plugged in]")
@click.option(
    "--restore", is_flag=True, help="Remove the firmware from a SPIKE hub and bring LEGO's menu back."
)
def command(
    robot: RobotSpec, strategy: str | None, program: Path | None, port: str | None, restore: bool
) -> None:
    """Build the firmware and put it on the hub, over USB."""
    robot = robot.changed("contest", strategy=strategy)
    if restore:
        robot_was_named = click.get_current_context().get_parameter_source("robot") != ParameterSource.DEFAULT
        if robot_was_named and robot.profile.link != "mpremote":
            raise BadInput("--restore is for SPIKE hubs; docs/ev3.md says how to get LEGO's firmware back")
        if program or strategy:
            raise BadInput("--restore removes the firmware, so it takes no --program or --strategy")
        _restore_spike(port)
    elif robot.profile.link == "mpremote":
        _flash_spike(robot, program, port)
    elif port:
        raise BadInput("--port is for SPIKE hubs: add --robot spike, or leave it out for an EV3")
    else:
        _flash_ev3(robot, program)


def _flash_spike(robot: RobotSpec, program: Path | None, port: str | None) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from posthunt.hubs import lego_install, lego_link
    from posthunt.hubs.image import compile_tree, lego_files
    from posthunt.hubs.tree import source_tree

    tree = source_tree(robot, program)
    image = compile_tree(tree, robot.hub)  # first, so that a faulty program leaves the hub alone
    with lego_link.connect(port) as link:
        if link.mpy_version != robot.profile.mpy_version:
            image = compile_tree(tree, robot.hub, link.mpy_version)
        code_folder, files = lego_files(image)
        with Progress(console=Console(stderr=True)) as progress:
            bar = progress.add_task("Copying", total=sum(map(len, files.values())))
            notes = lego_install.install(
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
        click.echo("The hub has restarted. Unplug it; its centre button starts a run.")


def _restore_spike(port: str | None) -> None:
    from posthunt.hubs import lego_install, lego_link

    with lego_link.connect(port) as link:
        for note in lego_install.restore(link):
            click.echo(note)


def _flash_ev3(robot: RobotSpec, program: Path | None) -> None:
    from posthunt.hubs import pybricks_link
    from posthunt.hubs.image import compile_tree, pybricks_bundle
    from posthunt.hubs.tree import source_tree

    tree = source_tree(robot, program)
    compile_tree(tree, robot.hub)  # names the file and line, or the size, where the bundler would not
    pybricks_link.find_device()  # before the bundler, which is slow
    click.echo(f"Bundling {len(tree)} modules ...", err=True)
    bundle = pybricks_bundle(tree)
    with pybricks_link.connect() as link:
        link.stop_program()
        link.download(bundle)
    click.echo(
        f"Flashed {len(bundle):,} bytes. Unplug the EV3 and press its centre button to start the program.\n"
        "It saves the program when it is turned off from its menu: do that before taking the battery out."
    )
