"""`sim --watch`: the same command line, played again in a process of its own after each save."""

import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path

import click

from posthunt.replay.watch import Page, Played, play_on_each_save
from posthunt.runlog.reader import read_log

Sim = Callable[[list[str]], None]


def watch(sim: Sim, arguments: list[str], files: Iterable[Path | None], title: str) -> None:
    folders = {file.resolve(strict=True).parent for file in files if file}
    page = Page()
    with page.served() as address, tempfile.TemporaryDirectory() as scratch, suppress(KeyboardInterrupt):
        click.echo(f"The replay is at {address}\nEach save plays the run again. Ctrl-C stops.")
        if sys.stdout.isatty():
            click.launch(address)
        play_on_each_save(folders, partial(_play, sim, arguments, Path(scratch, "run.phlog"), title), page)


def _play(sim: Sim, arguments: list[str], log: Path, title: str) -> Played:
    log.unlink(missing_ok=True)
    refusal = ""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()), suppress(SystemExit):
        try:
            sim(["--json", "--log", str(log), *arguments])
        except click.ClickException as refused:
            refusal = refused.format_message()
        except OSError as unread:  # such as a file that has been renamed
            refusal = f"{unread.filename}: {unread.strerror}"
    run = json.loads(output.getvalue() or "{}")
    error = (run["cause"] if run.get("ended") in ("error", "cut off") else "") or refusal
    click.echo("\n".join(["", *run.get("printed", ()), error or run["cause"] or "Clean."]))
    is_good = log.exists() and run["ended"] != "error"
    return Played(read_log(log), title) if is_good else Played(error=error)
