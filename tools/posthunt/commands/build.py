import json
from pathlib import Path

import click

from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.inputs.robot_file import robot_to_build
from posthunt.inputs.settings import RobotSpec


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder to write. Only an earlier build's files are replaced.",
)
@options.robot
@options.strategy
@options.program
@click.option("--flat", is_flag=True, help="A few files with no folders, for Pybricks Code in a browser.")
@options.force
@options.as_json
def command(
    out: Path,
    robot: RobotSpec,
    strategy: str | None,
    program: Path | None,
    flat: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write the source tree for one hub, and check that it compiles and fits."""
    from posthunt.build.folder import write_build
    from posthunt.build.image import compile_tree
    from posthunt.build.tree import hub_tree

    robot = options.robot_for_hub(robot, program)
    if flat and robot.profile.dialect.has_files:
        raise BadInput(
            f"--flat is for Pybricks Code, and {robot.hub} does not run Pybricks; use posthunt flash"
        )
    tree = hub_tree(robot_to_build(robot, strategy, program), program, flat)
    image = compile_tree(tree, robot.hub, by_editor=flat)
    sources = {Path(module.origin).resolve() for module in tree.values() if module.is_a_file}
    if own := next((out / path for path in tree if (out / path).resolve() in sources), None):
        raise BadInput(f"{own}: the build is made from this file; choose another --out")
    write_build(out, {path: module.text.encode() for path, module in tree.items()}, force)

    if as_json:
        summary = {"bytes": image.size_bytes, "limit_bytes": image.limit_bytes, "modules": list(tree)}
        click.echo(json.dumps(summary))
        return
    click.echo(
        f"Built {len(tree)} modules for {robot.hub} in {out}: {image.size_bytes:,} bytes compiled, "
        f"{image.size_bytes / image.limit_bytes:.0%} of the {image.limit_bytes:,} that fit."
    )
    if flat:
        click.echo(f"In Pybricks Code, import {', '.join(tree)}. Then open main.py, and run it.")
    else:
        click.echo("`posthunt flash`, with the same options less --out, puts it on the hub.")
