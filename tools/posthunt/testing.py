"""Simulated runs for a team's own tests, so that a mission is one `assert` in pytest.

    from posthunt.testing import campaign, simulate

    def test_the_crane():
        assert simulate("main.py", arena="table.toml").tasks["crane"]

Each function plays the command of its name, and so gives what that command's `--json` prints.
"""

import io
import json
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from os import PathLike, fspath
from types import SimpleNamespace
from typing import Any

from posthunt.cli import main

File = str | PathLike[str]


class Run(SimpleNamespace):
    """What came of one run. It has every key of `posthunt sim --json`; these are the ones most used."""

    clean: bool  # it ended safely and in time, with every task and the goal met
    cause: str | None  # why it is not clean
    fault: str | None  # the error that the program died of, with its file and line
    ended: str  # "finished", "error", "exit" or "cut off"
    duration_s: float
    x_mm: float  # where the robot truly ended
    y_mm: float
    heading_deg: float
    printed: list[str]  # the program's lines
    points: int
    tasks: dict[str, bool]  # whether each was met, by name
    troubles: list[dict[str, str]]  # each with "line", "call" and "what"


class Campaign(SimpleNamespace):
    """What came of many runs. It has every key of `posthunt campaign --json`."""

    runs: int
    clean: int  # how many of them
    clean_interval_pct: list[float]  # the least and most that the true share is likely to be
    median_time_s: float | None  # of the clean runs
    failed_seeds: list[int]
    failures: dict[str, list[int]]  # the seeds, by cause
    failures_begin: list[dict[str, Any]]  # each with "line", "call", "what" and "seeds"
    mean_points: float
    tasks: dict[str, int]  # how many runs met each, by name


def simulate(
    program: File | None = None,
    *,
    arena: File | None = None,
    robot: File | None = None,
    level: File = "standard",
    seed: int = 0,
    buttons: str | Sequence[str] = (),
    empty: bool = False,
) -> Run:
    """Plays one run. A run that fails is a result; a wrong file raises `posthunt.errors.BadInput`."""
    flags = _flags(program=program, robot=robot, level=level, seed=seed, buttons=buttons, empty=empty)
    return Run(**_play("sim", *flags, *(["--", fspath(arena)] if arena else [])))


def campaign(
    program: File | None = None,
    *,
    arena: File | None = None,
    robot: File | None = None,
    level: File = "standard",
    seed: int = 0,
    runs: int = 100,
    buttons: str | Sequence[str] = (),
    empty: bool = False,
    jobs: int = 1,
) -> Campaign:
    """Plays `runs` seeds, counting up from `seed`, and `jobs` of them at once."""
    flags = _flags(program=program, arena=arena, robot=robot, level=level, buttons=buttons, empty=empty)
    return Campaign(**_play("campaign", *flags, *_flags(first_seed=seed, runs=runs, jobs=jobs)))


def _flags(**values: Any) -> list[str]:
    flags = []
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            flags += [flag] if value else []
        elif isinstance(value, (list, tuple)):
            flags.append(f"{flag}={','.join(value)}")
        elif value is not None:
            flags.append(f"{flag}={fspath(value) if isinstance(value, PathLike) else value}")
    return flags


def _play(command: str, *arguments: str) -> dict[str, Any]:
    # The command exits with a status, which only repeats `clean`.
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main([command, "--json", *arguments], "posthunt", standalone_mode=False)
    return json.loads(output.getvalue())
