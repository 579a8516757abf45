"""Flags that several commands share."""

import errno
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from posthunt import outputs
from posthunt.errors import BadInput
from posthunt.inputs.levels import LEVELS, load_level
from posthunt.inputs.robot_file import BUILT_IN, STRATEGIES, load_robot
from posthunt.inputs.settings import RobotSpec


class OutputFile(click.Path):
    """Refuses a file whose folder is missing before the work is done, not after."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not Path(value).parent.is_dir():
            raise BadInput(f"{value}: {os.strerror(errno.ENOENT)}")
        return super().convert(value, param, ctx)


class PictureFile(OutputFile):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise BadInput(f"{value}: a picture's name should end in .png, .svg or .pdf")
        return super().convert(value, param, ctx)


def _noting_file(load: Callable[[str], Any], names: Collection[str]) -> Callable[..., Any]:
    """For a flag that takes a built-in name or a file, which no output may then replace."""

    def callback(context: click.Context, flag: click.Parameter, value: str) -> Any:
        if value.lower() not in names:
            context.meta.setdefault(__name__, {})[flag.opts[0]] = Path(value)
        return load(value)

    return callback


def settings_files() -> dict[str, Path]:
    """Those that `--robot` and `--level` name, by flag."""
    return click.get_current_context().meta.get(__name__, {})


def robot_file_to_write(
    robot_name: str, out: Path | None, kind: outputs.Kind, force: bool, *inputs: Path | None
) -> tuple[Path | None, outputs.Kind]:
    """Where figures go, and as what kind. Only the robot's own file is replaced, and not by a rehearsal."""
    is_real = kind is not outputs.REHEARSED_ROBOT
    own = Path(robot_name) if is_real and robot_name.lower() not in BUILT_IN else None
    out = out or own or (Path("robot.toml") if is_real else None)
    is_own = bool(own and out and out.exists() and out.samefile(own))
    read = [file for file in settings_files().values() if not (is_own and file == own)]
    kind = outputs.MEASUREMENTS if is_own else kind
    outputs.check((out, kind), force=force or is_own, inputs=[*inputs, *read])
    return out, kind


def has_robot() -> bool:
    """Whether `--robot` was given."""
    return click.get_current_context().get_parameter_source("robot") != ParameterSource.DEFAULT


def robot_for_hub(robot: RobotSpec, program: Path | None) -> RobotSpec:
    """With no `--robot`, a plain Pybricks program goes to the hub that it is written for."""
    from posthunt.build.team import pybricks_hub, teams_modules

    hub = program and not has_robot() and pybricks_hub(teams_modules(program))
    return load_robot(hub) if hub else robot


INPUT_FILE = click.Path(path_type=Path)
OUTPUT_FILE = OutputFile(path_type=Path, dir_okay=False)
PICTURE_FILE = PictureFile(path_type=Path, dir_okay=False)

robot = click.option(
    "--robot",
    default="ev3",
    metavar="NAME|FILE",
    callback=_noting_file(load_robot, BUILT_IN),
    help=f"A robot file, or one of: {', '.join(BUILT_IN)}.",
)
robot_name = click.option(  # for the commands that write to the robot's file
    "--robot",
    "robot_name",
    default="ev3",
    metavar="NAME|FILE",
    callback=_noting_file(str, BUILT_IN),
    help=f"A robot file, or one of: {', '.join(BUILT_IN)}.",
)
level = click.option(
    "--level",
    default="standard",
    metavar="NAME|FILE",
    callback=_noting_file(load_level, LEVELS),
    help=f"How imperfect the world is: a level file, or one of: {', '.join(LEVELS)}.",
)
strategy = click.option(
    "--strategy",
    type=click.Choice(STRATEGIES, case_sensitive=False),
    help="The mode table to play.  [default: the robot file's, or classic]",
)
program = click.option("--program", type=INPUT_FILE, help="Your own program, in place of main.py.")
seed = click.option("--seed", type=click.IntRange(min=0), default=0, help="The same seed gives the same run.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")
force = click.option("--force", is_flag=True, help="Replace a file even if it holds your own data or edits.")
