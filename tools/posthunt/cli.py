"""The `posthunt` command. Every module in `posthunt.commands` that has a `command` is a subcommand."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import Any

import click

from posthunt import commands
from posthunt.errors import BadInput, JobFailed

_MODULES = [found.name for found in pkgutil.iter_modules(commands.__path__)]


class _OnDemand(Mapping[str, click.Command]):
    """Imports only the command that is asked for, so that it starts quickly."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in _MODULES:
            raise KeyError(name)
        return vars(importlib.import_module(f"{commands.__name__}.{name}"))["command"]

    def __iter__(self) -> Iterator[str]:
        return (name for name in _MODULES if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise  # click ends quietly on this one
            if error.filename is None:  # such as a full disk
                raise JobFailed(error.strerror or str(error)) from error
            raise BadInput(f"{error.filename}: {error.strerror}") from error


@click.group(
    cls=Commands,
    commands=_OnDemand(),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="posthunt")
def main() -> None:
    """Simulate, calibrate, flash and debug a post-hunting LEGO robot."""
