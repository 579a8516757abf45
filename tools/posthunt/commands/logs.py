import shlex
from pathlib import Path

import click

from posthunt.commands import options
from posthunt.errors import BadInput, JobFailed
from posthunt.settings import RobotSpec


@click.command()
@options.robot
@click.option("--port", help="The SPIKE hub's serial port.  [default: the only hub plugged in]")
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), default="logs", help="The folder to fill."
)
def command(robot: RobotSpec, port: str | None, out: Path) -> None:
    """Fetch the logs of the last runs from a hub, over USB."""
    from posthunt.replay.verdict import judge
    from posthunt.runlog import fetch
    from posthunt.runlog.files import printable
    from posthunt.runlog.reader import parse_log

    if port and robot.profile.link == "pybricksdev":
        raise BadInput("--port is for a SPIKE hub: add --robot spike, or leave it out for an EV3")
    fetched, newest = 0, None
    for name, content in fetch.from_ev3() if robot.profile.link == "pybricksdev" else fetch.from_spike(port):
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
