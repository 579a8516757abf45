"""The `posthunt` command. Every module in `posthunt.commands` that has a `command` is a subcommand."""

import importlib
import pkgutil
from typing import Any

import click

from posthunt import commands
from posthunt.errors import BadInput, JobFailed

_MODULES = [found.name for found in pkgutil.iter_modules(commands.__path__)]


class Commands(click.Group):
    """Imports only the command that is asked for, so that it starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in _MODULES if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return getattr(importlib.import_module(f"{commands.__name__}.{cmd_name}"), "command", None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise  # click ends quietly on this one
            if error.filename is None:  # such as a full disk
                raise JobFailed(error.strerror or str(error)) from error
            raise BadInput(f"{error.filename}: {error.strerror}") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="posthunt")
def main() -> None:
    """Simulate, calibrate, flash and debug a post-hunting LEGO robot."""
