"""Follows each recipe of docs/extending.md in a copy of the project."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from posthunt.build.firmware import firmware_root

ROOT = firmware_root()
PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")

# One process for all the commands, since starting it takes longer than most of them.
RUN_ALL = """
import json, shlex, sys
from click.testing import CliRunner
from posthunt.cli import main
run = lambda line: CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False).output
print(json.dumps({line: run(line) for line in sys.argv[1:]}))
"""


def apply_diff(folder, diff):
    for path, changes in re.findall(r"^--- (\S+)\n((?:(?!--- ).*\n)+)", diff, re.MULTILINE):
        text = (folder / path).read_text(encoding="utf-8")
        for hunk in changes.split("@@\n"):
            old, new = (
                "\n".join(line[1:] for line in hunk.splitlines() if line[:1] != other) for other in "+-"
            )
            assert text.count(old) == 1, f"{path} no longer has this once: {old}"
            text = text.replace(old, new)
        (folder / path).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """printed(words) is the output of the one command that has those words."""
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copy(ROOT / "main.py", folder)
    for part in ("lib", "modes", "hw", "tools/posthunt", "docs/examples"):
        shutil.copytree(ROOT / part, folder / part)
    commands = []
    for language, listing in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        if language == "sh":
            commands += listing.splitlines()
        elif language == "diff":
            apply_diff(folder, listing)
        else:
            heading, _, text = listing.partition("\n")
            (folder / heading.removeprefix("# ")).write_text(text, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(folder / "tools")}
    outputs = json.loads(
        subprocess.check_output([sys.executable, "-c", RUN_ALL, *commands], cwd=folder, env=environment)
    )

    def printed(words):
        (output,) = (output for command, output in outputs.items() if words in command)
        return output

    return printed


def summary(output):
    assert output.rstrip().endswith("}"), output
    return json.loads(output.splitlines()[-1])


def test_a_mode(printed):
    modes = summary(printed("sim --seed 3"))["modes"]
    assert "capture back_away go_to_centre" in " ".join(modes)


def test_a_strategy(printed):
    run = summary(printed("--strategy hasty"))
    assert run["modes"][:2] == ["standby", "choose"] and run["taken"]


def test_a_sensor(printed):
    assert "right: 685" in printed("look_right.py")


def test_a_hub(printed):
    build = summary(printed("build --robot prime36"))
    assert build["limit_bytes"] == 261_500 and "hw/prime36.py" in build["modules"]
    assert summary(printed("sim --robot prime36"))["clean"]
