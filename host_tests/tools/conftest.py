import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.cli import main


@pytest.fixture
def posthunt(tmp_path, monkeypatch):
    """Runs a command line in a scratch folder. Each keyword is first saved there as a Python file."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, **programs):
        for name, text in programs.items():
            Path(f"{name}.py").write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)

    return run
