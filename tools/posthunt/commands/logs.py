import shlex
from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options
from posthunt.commands.flash import PORT_HELP
from posthunt.errors import BadInput, JobFailed
from posthunt.hubs.profile import Mpremote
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

    link = robot.profile.link
    if isinstance(link, Mpremote):
        logs = fetch.from_disk(robot.profile.title, link, port, lambda text: click.echo(text, err=True))
    else:
        logs = fetch.from_memory(link, port, _wait_for_the_run)
    fetched, newest = 0, None
    for name, content in logs:
        fetched += 1
        out.mkdir(parents=True, exist_ok=True)
        path, is_new = outputs.keep(out / name, content)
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


def _wait_for_the_run(name: str) -> None:
    question = f"Connected to {name!r}. Start its program and play a run. When it has ended, press Enter here"
    click.prompt(question, default="", show_default=False, err=True)
