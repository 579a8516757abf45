import shlex
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from posthunt.cli import main


@pytest.fixture(autouse=True)
def _less_waiting(monkeypatch):
    """mpremote rests 10 ms after each 256 bytes, which a socket does not need."""
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda seconds: time.sleep(seconds / 10))
    monkeypatch.setattr("mpremote.transport_serial.time", clock)
    monkeypatch.setattr("posthunt.commands.flash.LISTEN_AFTER_RESTART_S", 0)


@pytest.fixture
def posthunt(tmp_path, monkeypatch):
    """Runs a command line in a scratch folder. Each keyword is first saved there as a Python file."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, **programs):
        for name, text in programs.items():
            Path(f"{name}.py").write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)

    return run
