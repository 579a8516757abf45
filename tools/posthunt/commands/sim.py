import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import shorten

import click

from posthunt import outputs
from posthunt.commands import options, playing
from posthunt.errors import BadInput, JobFailed
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec


class Replayable(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = [each for each in args if each != "--watch"]
        return super().parse_args(ctx, args)


@click.command(cls=Replayable)
@click.argument("arena_file", metavar="[ARENA.toml]", type=options.INPUT_FILE, required=False)
@options.robot
@options.seed
@options.level
@options.strategy
@options.program
@playing.empty
@playing.buttons
@click.option(
    "--picture", type=options.PICTURE_FILE, help="Where to save it.  [default: run.png; none with --json]"
)
@click.option("--log", type=options.OUTPUT_FILE, help="Save the run's log, as a hub would, with the truth.")
@click.option("--report", type=options.OUTPUT_FILE, help="Save a replay page, to open in a browser.")
@click.option("--watch", is_flag=True, help="Show the replay in a browser, and play again at each save.")
@options.force
@options.as_json
def command(
    arena_file: Path | None,
    robot: RobotSpec,
    seed: int,
    level: Level,
    strategy: str | None,
    program: Path | None,
    empty: bool,
    buttons: tuple[str, ...],
    picture: Path | None,
    log: Path | None,
    report: Path | None,
    watch: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Play one run with the real firmware, in a random arena or the one in a file."""
    title = f"Seed {seed} at {level.extends}"
    if watch:
        if as_json or picture or log or report:
            raise BadInput(
                "--watch writes no file and no JSON; leave out --picture, --log, --report and --json"
            )
        _watch([arena_file, program, *options.settings_files().values()], title)
        return

    from posthunt.replay.verdict import judge
    from posthunt.runlog.reader import parse_log
    from posthunt.sim.recording import Recording
    from posthunt.sim.result import pose_keys
    from posthunt.sim.scorecard import scorecard, scorecard_keys
    from posthunt.sim.simulation import Simulation
    from posthunt.sim.story import displayed, ending, story, verdict

    robot, arena = playing.robot_and_arena(robot, arena_file, empty, program, buttons)
    picture = picture or (None if as_json else Path("run.png"))
    outputs.check(
        (picture, outputs.PICTURE),
        (log, outputs.SIMULATED_LOG),
        (report, outputs.PAGE),
        force=force,
        inputs=playing.inputs(arena_file, arena, program),
    )
    simulation = Simulation(robot.changed("contest", strategy=strategy), level, seed, arena)
    simulation.attend(buttons)
    name = program.name if program else simulation.spec.contest.strategy
    recording = Recording(simulation, name) if log or report or program else None
    # A program's print() must not spoil the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = simulation.run(program)

    content = recording.log(result) if recording else None
    run_log = parse_log(content, "the run's log") if content else None
    why = judge(run_log) if run_log and program else None
    summary = verdict(result, simulation.arena.goal)
    if simulation.presses_left:
        click.echo(f"It never waited for these --buttons: {','.join(simulation.presses_left)}", err=True)
    if as_json:
        keys = {
            "clean": result.clean,
            "taken": result.taken,
            "fouls": len(result.fouls),
            "time_s": result.time_s,
            "modes": result.modes,
            "cause": result.cause,
            "fault": result.fault or None,
            **pose_keys(result.end),
            "duration_s": result.duration_s,
            "ended": result.ended,
            "counts_per_tick": result.counts_per_tick,
            **scorecard_keys(result, run_log),
            "troubles": [trouble.as_json() for trouble in why.troubles] if why else [],
            "printed": simulation.console.printed(),
        }
        click.echo(json.dumps(keys))
    else:
        told = story(result) if result.changes else displayed(simulation) + story(result)
        told += [] if result.plays_contest else [ending(result, not simulation.probe.journal)]
        told += scorecard(result, run_log, len(simulation.arena.launch))
        click.echo("\n".join([*told, *(why.told() if why else []), summary]))
    if picture:
        from posthunt.sim.picture import save_picture

        save_picture(
            simulation,
            result,
            f"{name} on {robot.extends}, {playing.level_name(level)}, seed {seed}\n{shorten(summary, 70)}",
            picture,
        )
        click.echo(f"Picture: {picture}", err=as_json)
    if log or report:
        _save_log(content, log, report, title, as_json)
    raise SystemExit(0 if result.clean else 1)


def _watch(files: list[Path | None], title: str) -> None:
    from posthunt.commands.watching import watch

    if not any(files):
        raise BadInput("--watch has no file to follow; give it a --program, a table or a robot file")
    watch(_play_again, click.get_current_context().meta[__name__], files, title)


def _play_again(arguments: list[str]) -> None:
    command.main(arguments, standalone_mode=False)


def _save_log(content: bytes | None, log: Path | None, report: Path | None, title: str, quiet: bool) -> None:
    if content is None:
        raise JobFailed("There is no log to save: the robot never began a run.")
    if log:
        outputs.write(log, outputs.SIMULATED_LOG, content)
        click.echo(f"Log: {log}", err=quiet)
    if report:
        from posthunt.replay.page import replay_page
        from posthunt.runlog.reader import parse_log

        outputs.write(report, outputs.PAGE, replay_page(parse_log(content, "the run's log"), title))
        click.echo(f"Replay: {report}", err=quiet)
