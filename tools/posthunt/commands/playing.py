"""What `sim` and `campaign` share: the flags that say what is played, and their checks."""

from collections.abc import Sequence
from pathlib import Path

import click

from posthunt.commands import options
from posthunt.errors import BadInput
from posthunt.inputs.arena import Arena, load_arena
from posthunt.inputs.arena_tables import button_called
from posthunt.inputs.levels import Level
from posthunt.inputs.robot_file import require_hunt
from posthunt.inputs.settings import RobotSpec

_SEEDS_SHOWN = 12


def _presses(_context: click.Context, _flag: click.Parameter, text: str | None) -> tuple[str, ...]:
    names = (text or "").lower().replace(",", " ").split()
    try:
        return tuple(map(button_called, names))
    except ValueError as error:
        raise BadInput(f"--buttons: {error}") from error


empty = click.option("--empty", is_flag=True, help="A floor with no posts, for trying a --program.")
buttons = click.option(
    "--buttons",
    metavar="right,centre",
    callback=_presses,
    help="The presses for a program's waits and menus, in order, after the one that starts it.",
)


def robot_and_arena(
    robot: RobotSpec, arena_file: Path | None, is_empty: bool, program: Path | None, presses: Sequence[str]
) -> tuple[RobotSpec, Arena | None]:
    """What to play, with None for a random arena. Raises BadInput if these do not go together."""
    from posthunt.build.team import is_plain, teams_modules
    from posthunt.sim.assumed import assumed_robot, in_words
    from posthunt.sim.hub.loader import check_program

    if is_empty and arena_file:
        raise BadInput("give an arena file or --empty, not both")
    if arena_file and arena_file.suffix.lower() == ".py":
        raise BadInput(f"{arena_file}: not an arena file; give a program with --program")
    if presses and not program:
        raise BadInput("--buttons is for a --program; choose a strategy with --strategy")
    if program and is_plain(teams_modules(program)):
        is_empty = True  # it has not come to hunt posts
        if not options.has_robot():
            robot = assumed_robot(program, load_arena(arena_file, None) if arena_file else None, presses)
            click.echo(f"Assumed from the program: {in_words(robot)}.", err=True)
    if program:
        check_program(robot, program)
    else:
        require_hunt(robot)
    arena = load_arena(arena_file, robot) if arena_file else Arena() if is_empty else None
    if arena and arena.floor and not arena.post and not program:
        raise BadInput(f"{arena_file}: has no post to hunt; give a mission for it with --program")
    if arena and arena.launch and presses:
        raise BadInput(f"{arena_file}: each [[launch]] has its own buttons, so leave out --buttons")
    return robot, arena


def inputs(arena_file: Path | None, arena: Arena | None, program: Path | None) -> list[Path | None]:
    """The files that no output may replace."""
    mat = arena.floor.image if arena and arena.floor else None
    return [arena_file, program, Path(mat) if mat else None, *options.settings_files().values()]


def level_name(level: Level) -> str:
    file = options.settings_files().get("--level")
    return file.name if file else level.extends


def some_seeds(seeds: Sequence[int]) -> str:
    return (
        "--seed " + ", ".join(map(str, seeds[:_SEEDS_SHOWN])) + (" ..." if len(seeds) > _SEEDS_SHOWN else "")
    )
