"""Gets the logs off a hub."""

import re
import time
from collections.abc import Callable, Iterator

from posthunt.errors import JobFailed
from posthunt.hubs.profile import Mpremote, Pybricks
from posthunt.runlog import console

_FOLDER = "/runlogs"  # as in hw/timer_hub.py
_NAME = re.compile(r"(run-\d+|unfinished)\.phlog")


def from_disk(
    title: str, board: Mpremote, port: str | None, warn: Callable[[str], None]
) -> Iterator[tuple[str, bytes]]:
    """Each log's name and content, oldest first. They stay on the hub."""
    from posthunt.hubs import mpremote_install, mpremote_link

    with mpremote_link.connect(title, board, port) as hub:
        if hub.problem:
            warn(hub.problem)
        elif mpremote_install.is_displaced(hub):
            warn(
                f"The hub no longer starts posthunt: {board.app} may have replaced its main.py. Flash again."
            )
        for name in sorted(filter(_NAME.fullmatch, hub.files(_FOLDER))):
            yield name, hub.read(f"{_FOLDER}/{name}")


def from_memory(
    link: Pybricks, port: str | None, wait_for_run: Callable[[str], None]
) -> Iterator[tuple[str, bytes]]:
    """The last run, which the running program holds. If only a part arrives, that comes before the error."""
    from posthunt.hubs import pybricks_link

    with pybricks_link.connect(link, port) as hub:
        if hub.by_radio and not hub.program_is_running():
            wait_for_run(hub.name)  # a hub cannot be heard while it runs a program, so we connect first
        hub.send(console.REQUEST)  # first, since only a live link tells whether a program runs
        if not hub.program_is_running():
            raise JobFailed(
                "No program is running on the hub, and a log lasts only as long as the program. "
                "After the next run, fetch it without stopping the program."
            )
        printed, deadline = b"", time.monotonic() + pybricks_link.ANSWER_S
        while (line := hub.read_line()) and time.monotonic() < deadline:
            if printed or console.BEGIN in line:
                printed += line
                deadline = time.monotonic() + pybricks_link.ANSWER_S
                if console.END in line:
                    break
    if content := console.last_log(printed):
        yield "run.phlog", content
    if not printed:
        raise JobFailed("The hub sends no log. End the run with a button, and try again.")
    if console.END not in printed:
        raise JobFailed(
            "Lost the connection half-way. The hub keeps the log while its program runs: "
            "connect a cable, and repeat the command."
        )
