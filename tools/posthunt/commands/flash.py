import contextlib
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.errors import BadInput, JobFailed
from posthunt.hubs import own_hubs
from posthunt.hubs.profile import Mpremote, Pybricks
from posthunt.inputs.robot_file import load_robot, robot_to_build
from posthunt.inputs.settings import RobotSpec

LISTEN_AFTER_RESTART_S = 2.0
PORT_HELP = (
    "The hub's serial port, such as COM5, or the name of a Pybricks hub.  [default: the only hub found]"
)


@click.command()
@options.robot
@options.strategy
@options.program
@click.option("--port", help=PORT_HELP)
@click.option("--restore", is_flag=True, help="Remove the firmware, and bring the hub's own main.py back.")
@click.option("--put-back", type=options.INPUT_FILE, help="Copy the files that flash saved back to the hub.")
def command(
    robot: RobotSpec,
    strategy: str | None,
    program: Path | None,
    port: str | None,
    restore: bool,
    put_back: Path | None,
) -> None:
    """Build the firmware and put it on the hub."""
    robot = options.robot_for_hub(robot, program)
    if restore and not options.has_robot():
        robot = load_robot("spike")  # the default robot has nothing to restore
    link = robot.profile.link
    flag = "--restore" if restore else "--put-back"
    if not (restore or put_back):
        robot = robot_to_build(robot, strategy, program)
        if isinstance(link, Mpremote):
            _flash_disk(robot, link, program, port)
        else:
            _flash_slot(robot, link, program, port)
    elif not isinstance(link, Mpremote):
        raise BadInput(
            f"{flag} is for --robot spike or xrp; docs/{robot.hub}.md says how to get LEGO's firmware back"
        )
    elif program or strategy or (restore and put_back):
        raise BadInput(f"{flag} takes only --robot and --port")
    else:
        _undo(robot, link, port, put_back)


def _flash_disk(robot: RobotSpec, board: Mpremote, program: Path | None, port: str | None) -> None:
    from posthunt.build.image import compile_tree, disk_files
    from posthunt.build.tree import hub_tree
    from posthunt.hubs import mpremote_install, mpremote_link, saved_files

    tree = hub_tree(robot, program)
    image = compile_tree(tree, robot.hub)  # first, so that a faulty program leaves the hub alone
    with mpremote_link.connect(robot.profile.title, board, port) as link:
        if link.problem:
            click.echo("Saving the hub's files, since new firmware can erase them ...", err=True)
            saved, _ = outputs.keep(Path(f"{robot.hub}-files.zip"), saved_files.zip_disk(link))
            raise JobFailed(
                f"{link.problem} Its files are now saved in {saved.resolve()}. {board.how_to_install} "
                f"Then `posthunt flash --robot {robot.hub} --put-back {saved}` puts them back."
            )
        if link.mpy_version != robot.profile.mpy_version:
            image = compile_tree(tree, robot.hub, link.mpy_version)
        code_folder, files = disk_files(image)
        with _progress_bar(sum(map(len, files.values()))) as on_progress:
            notes = mpremote_install.install(link, code_folder, files, on_progress)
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


def _undo(robot: RobotSpec, board: Mpremote, port: str | None, saved_zip: Path | None) -> None:
    """Puts the saved files back or, with none, removes the firmware."""
    from posthunt.hubs import mpremote_install, mpremote_link, saved_files

    saved = saved_files.read_zip(saved_zip) if saved_zip else None
    with mpremote_link.connect(robot.profile.title, board, port) as link:
        if saved is not None:
            notes = mpremote_install.put_back(link, saved)
        elif link.problem:
            raise JobFailed(link.problem)
        else:
            notes = mpremote_install.restore(link)
    click.echo("\n".join(notes))


def _flash_slot(robot: RobotSpec, link: Pybricks, program: Path | None, port: str | None) -> None:
    from posthunt.build.image import compile_tree
    from posthunt.build.tree import hub_tree
    from posthunt.hubs import pybricks_link

    bundle = compile_tree(hub_tree(robot, program), robot.hub).bundle()
    with pybricks_link.connect(link, port, _ask_whose) as hub:
        slot = hub.slot()
        with _progress_bar(len(bundle)) as on_progress:
            hub.download(bundle, on_progress)
    if hub.by_radio:
        own_hubs.add(hub.name)
    click.echo(
        f"Flashed {len(bundle):,} bytes to {hub.name!r}, in place of what {slot} held. "
        "Press its centre button to start the program.\n"
        "It saves the program when it is turned off by its buttons: do that before taking the battery out."
    )
    if hub.firmware.startswith("4.0"):
        click.echo(
            f"On Pybricks 4.0 an unplugged sensor repeats its last value. {link.how_to_install}", err=True
        )


def _ask_whose(name: str) -> None:
    if name in own_hubs.names():
        return
    doubt = f"The only hub within reach is {name!r}, which may be another team's."
    if not sys.stdin.isatty():
        raise JobFailed(f"{doubt} If it is yours, give --port {shlex.quote(name)}")
    if not click.confirm(f"{doubt} Replace its program?", err=True):
        raise JobFailed("Nothing was flashed. Turn your own hub on, and give its name with --port.")


@contextlib.contextmanager
def _progress_bar(total_bytes: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as progress:
        bar = progress.add_task("Copying", total=total_bytes)
        yield lambda done_bytes: progress.update(bar, completed=done_bytes)
