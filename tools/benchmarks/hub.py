"""Counts the firmware's instructions and heap on 32-bit ARM MicroPython. docs/architecture.md has the method.

python tools/benchmarks/hub.py                                    every hub that hunts, with each strategy
python tools/benchmarks/hub.py --robot spike --strategy planner   one of them, with --help for more
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from playback.player import Player
from playback.tape import record
from posthunt.build.config import TICK_MS
from posthunt.hubs.profile import BUILT_IN_PORT
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.robot_file import STRATEGIES, load_robot
from posthunt.inputs.settings import RobotSpec

INTERPRETERS = Path(__file__).resolve().parents[2] / ".interpreters"
ARM_FOLDER = INTERPRETERS / "arm"
# An older one stores 88.0 as 88.00000000000001, which sooner or later rounds a duty the other way.
COMPILER = INTERPRETERS / "micropython-1.29" / "bin" / "mpy-cross"
KIB = 1024
MOST_COUNTS = {"spike": 80_000}  # for each tick; the other hubs are faster, and have no budget of their own
MOST_DISAGREEMENT_PCT = 20
_COUNTS_PER_US = 1000
_CALL_COUNTS = 250  # into a function written in C, which the playback leaves out with its own work
_HEAP_STEP_BYTES = 2 * KIB
_HEADING = """\
| Robot, strategy | Counts for each 4 ms | Of the processor | The simulator's count | Heap held | Plays in |
|---|---|---|---|---|---|"""


def smallest_heap_bytes(player: Player, too_small: int, enough: int) -> int:
    """It exceeds what is held by the allocator's tables and by fragmentation."""
    while enough - too_small > _HEAP_STEP_BYTES:
        middle = (too_small + enough) // 2
        too_small, enough = (too_small, middle) if player.fits(middle) else (middle, enough)
    return enough


def with_every_part(name: str) -> RobotSpec:
    """A built-in robot must fit its budget with the hub's own gyro on. A robot file is taken as it is."""
    robot = load_robot(name)
    has_gyro = BUILT_IN_PORT in robot.profile.ports.get("gyro", ())
    return robot.changed("ports", gyro=BUILT_IN_PORT) if name in PROFILES and has_gyro else robot


def measure(robot: RobotSpec, seed: int, interpreter: Path, heap: str) -> tuple[list[str], list[str]]:
    """The cells of one row, and each budget that it is over."""
    tape = record(robot, seed)
    profile, over = robot.profile, []
    with tempfile.TemporaryDirectory() as folder:
        player = Player(interpreter, tape, Path(folder), COMPILER)
        # Room beyond the hub's is used only by a frame that would otherwise have set off a collection.
        playback = player.play(min(profile.heap_bytes, 512 * KIB) + 300 * KIB, measure=True)
        if playback.difference:
            raise click.ClickException(f"MicroPython left the tape at {playback.difference} {playback.fault}")
        plays_in = ""
        if heap != "skip" and not player.fits(profile.heap_bytes):
            plays_in = f"over {profile.heap_bytes // KIB} KiB"
            over.append(f"it needs {plays_in} of heap")
        elif heap == "smallest":
            enough = min(profile.heap_bytes, playback.peak_bytes + 64 * KIB)
            plays_in = f"{smallest_heap_bytes(player, playback.peak_bytes, enough) // KIB} KiB"
        elif heap == "budget":
            plays_in = f"{profile.heap_bytes // KIB} KiB"

    all_counts = playback.firmware_us * _COUNTS_PER_US + playback.timed_calls * _CALL_COUNTS
    counts = all_counts * TICK_MS / playback.timed_ms
    disagreement_pct = 100 * (tape.result.counts_per_tick / counts - 1)
    if counts > MOST_COUNTS.get(profile.name, counts):
        over.append(f"it takes more than {MOST_COUNTS[profile.name]:,} counts")
    if abs(disagreement_pct) > MOST_DISAGREEMENT_PCT:
        over.append(f"the simulator's count is more than {MOST_DISAGREEMENT_PCT} % off")
    cells = [
        f"{round(counts, -2):,.0f}",
        f"{counts * profile.ns_per_count / (TICK_MS * 1e6) * 100:.0f} %",
        f"{round(tape.result.counts_per_tick, -2):,} ({disagreement_pct:+.0f} %)",
        f"{playback.peak_bytes / KIB:.0f} KiB",
        plays_in,
    ]
    return cells, over


def arm_interpreter(folder: Path) -> Path:
    if not COMPILER.is_file():
        raise click.UsageError("needs MicroPython 1.29's compiler: run `python tools/interpreters.py` first")
    interpreter = folder / "bin" / "micropython"
    if not interpreter.is_file():
        click.echo(f"Setting up MicroPython for ARM in {folder} ...", err=True)
        script = Path(__file__).with_name("arm_clock") / "set_up.sh"
        if subprocess.run(["sh", script, folder]).returncode:
            raise click.UsageError("that failed. It needs Debian, with the packages qemu-user and gcc")
    return interpreter


@click.command(help=__doc__.partition("\n")[0], context_settings={"show_default": True})
@click.option(
    "--robot",
    "robots",
    multiple=True,
    default=[name for name, profile in PROFILES.items() if profile.hunts],
    help="Built-in name or file.",
)
@click.option("--strategy", "strategies", multiple=True, default=STRATEGIES, type=click.Choice(STRATEGIES))
@click.option("--seed", default=1, help="Of the arena, at the standard level.")
@click.option(
    "--heap",
    default="budget",
    type=click.Choice(["budget", "smallest", "skip"]),
    help="Play the run again in the hub's budget, or search for the smallest heap that it fits.",
)
@click.option("--arm", "folder", default=ARM_FOLDER, type=Path, help="Where the interpreter is, or is put.")
def main(robots: list[str], strategies: list[str], seed: int, heap: str, folder: Path) -> None:
    interpreter = arm_interpreter(folder.resolve())
    click.echo(_HEADING)
    complaints = []
    for robot in robots:
        for strategy in strategies:
            spec = with_every_part(robot).changed("contest", strategy=strategy)
            cells, over = measure(spec, seed, interpreter, heap)
            click.echo(f"| `{robot}`, `{strategy}` | {' | '.join(cells)} |")
            complaints += [f"{robot}, {strategy}: {complaint}" for complaint in over]
    for complaint in complaints:
        click.echo(complaint, err=True)
    sys.exit(1 if complaints else 0)


if __name__ == "__main__":
    main()
