"""Gets the logs off a hub, and keeps them in a folder without ever replacing a file."""

import itertools
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from posthunt.errors import JobFailed
from posthunt.hubs import mpremote_link, pybricks_link
from posthunt.hubs.profile import Mpremote, Profile

_FOLDER = "/runlogs"  # as in hw/timer_hub.py
_NAME = re.compile(r"(run-\d+|unfinished)\.phlog")
_REQUEST = "L"  # as in hw/pybricks_hub.py
_LINE = re.compile(rb"phlog ((?:[0-9a-f]{2})+)")


def logs(profile: Profile, port: str | None, wait_for_run: Callable[[], None]) -> Iterator[tuple[str, bytes]]:
    """Each log's name and content, oldest first. They stay on the hub."""
    if isinstance(profile.link, Mpremote):
        with mpremote_link.connect(profile.title, profile.link, port) as hub:
            for name in sorted(filter(_NAME.fullmatch, hub.files(_FOLDER))):
                yield name, hub.read(f"{_FOLDER}/{name}")
    else:
        yield from _from_memory(profile.link.over, port, wait_for_run)


def _from_memory(
    over: str, name: str | None, wait_for_run: Callable[[], None]
) -> Iterator[tuple[str, bytes]]:
    """The last run, which the running program holds."""
    with pybricks_link.connect(over, name) as hub:
        if over == "Bluetooth" and not hub.program_is_running():
            wait_for_run()  # a hub cannot be found while it runs a program, so the connection comes first
        if not hub.program_is_running():
            raise JobFailed(
                "No program is running on the hub, and a log lasts only as long as the program. "
                "After the next run, fetch it without stopping the program."
            )
        hub.send(_REQUEST)
        deadline = time.monotonic() + pybricks_link.ANSWER_S
        while hub.read_line(pybricks_link.ANSWER_S) != b"phlog begin":
            if time.monotonic() >= deadline:
                raise JobFailed("The hub sends no log. End the run with a button, and try again.")
        # A line that is missing or garbled ends the log there, which the reader then reports.
        content = b""
        while match := _LINE.fullmatch(hub.read_line(pybricks_link.ANSWER_S) or b""):
            content += bytes.fromhex(match[1].decode())
        if content:
            yield "run.phlog", content


def keep(folder: Path, name: str, content: bytes) -> tuple[Path, bool]:
    """Where the log now is, and whether it is new. If another has that name, this one gets a number."""
    path = first = folder / name
    for count in itertools.count(2):
        if not path.exists():
            break
        if path.read_bytes() == content:
            return path, False
        path = first.with_stem(f"{first.stem}-{count}")
    path.write_bytes(content)
    return path, True
