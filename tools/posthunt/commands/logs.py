import shlex
from pathlib import Path

import click

from posthunt.commands import options
from posthunt.commands.flash import PORT_HELP, check_port
from posthunt.errors import BadInput, JobFailed
from posthunt.inputs.settings import RobotSpec


@click.command()
@options.robot
@click.option("--port", help=PORT_HELP)
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), default="logs", help="The folder to fill."
)
def command(robot: RobotSpec, port: str | None, out: Path) -> None:
    """Fetch the logs of the last runs from a hub."""
    from posthunt.replay.verdict import judge
    from posthunt.runlog import fetch
    from posthunt.runlog.files import printable
    from posthunt.runlog.reader import parse_log

    check_port(robot, port)
    fetched, newest = 0, None
    for name, content in fetch.logs(robot.profile, port, _wait_for_the_run):
        fetched += 1
        out.mkdir(parents=True, exist_ok=True)
        path, is_new = fetch.keep(out, name, content)
        label = str(path) if is_new else f"{path} (fetched before)"
        try:
            log = parse_log(content, label)
        except BadInput as error:
            click.echo(error.message)
            continue
        click.echo(printable(" ".join([f"{label}:", judge(log).headline, *log.warnings()])))
        newest = path
    if not fetched:
        raise JobFailed("The hub holds no log. Play a run to its end, and try again.")
    if newest:
        click.echo(f"To see the newest: posthunt report {shlex.quote(str(newest))}")


def _wait_for_the_run() -> None:
    question = "Connected. Start the program on the hub and play a run. When it has ended, press Enter here"
    click.prompt(question, default="", show_default=False, err=True)
