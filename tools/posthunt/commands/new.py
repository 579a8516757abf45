import shlex
from importlib.resources import files
from pathlib import Path

import click

from posthunt import outputs
from posthunt.inputs.robot_file import load_robot, starter_text
from posthunt.starter.stubs import HEADING, stub_files

_COPIED = ("main.py", "table.toml", "test_missions.py", "pyrightconfig.json")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
@click.option("--robot", default="prime", metavar="NAME|FILE", help="The robot to start from.")
def command(folder: Path, robot: str) -> None:
    """Make a team's folder: a robot, a table, two missions, their tests, and help for the editor.

    A file that is there already is kept.
    """
    spec = load_robot(robot)
    texts = {"robot.toml": starter_text(spec), **stub_files(spec)}
    texts |= {name: (files("posthunt.starter") / "files" / name).read_text("utf-8") for name in _COPIED}
    for name, text in sorted(texts.items()):
        path = folder / name
        if path.exists() and not path.read_bytes().startswith(HEADING.strip().encode()):
            click.echo(f"Kept  {path}")
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        outputs.replace(path, text.encode())
        click.echo(f"Wrote {path}")
    click.echo("\nNext:")
    if not folder.samefile("."):
        click.echo(f"  cd {shlex.quote(str(folder))}")
    click.echo("  posthunt sim table.toml --robot robot.toml --program main.py --watch")
