"""The hubs that this user has flashed over Bluetooth. By name, since their addresses keep changing."""

import contextlib
from pathlib import Path

import click

from posthunt import outputs
from posthunt.errors import BadInput

_EVERYONES_NAME = "Pybricks Hub"  # of a hub that was never given its own


def names() -> list[str]:
    try:
        return _file().read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return []


def add(name: str) -> None:
    if name != _EVERYONES_NAME and name not in names():
        with contextlib.suppress(OSError, BadInput):  # then the user is just asked again
            _file().parent.mkdir(parents=True, exist_ok=True)
            outputs.replace(_file(), "".join(f"{known}\n" for known in [*names(), name]).encode())


def _file() -> Path:
    return Path(click.get_app_dir("posthunt"), "hubs.txt")
