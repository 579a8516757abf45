"""`posthunt check` on robots that lack parts."""

import json

import pytest
from click.testing import CliRunner

from posthunt.cli import main


def check(*words):
    return CliRunner().invoke(main, ["check", *words], catch_exceptions=False)


def test_checks_for_absent_parts_are_skipped_with_the_reason(tmp_path):
    robot = tmp_path / "base.toml"
    robot.write_text('extends = "spike"\n[ports]\nir = ""\nfloor = ""\n')
    result = check("modes", "--robot", str(robot), "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["runs"]) == (0, 0)
    assert {one["reason"] for one in found["skipped"]} == {"the robot has no floor or ir"}
    assert (
        "skip  motions > confirm dark: the robot has no ir" in check("confirm", "--robot", str(robot)).stdout
    )
    assert "1 of 1 passed" in check("wiring", "--robot", str(robot)).stdout


@pytest.mark.parametrize(
    ("robot", "name", "words"),
    [
        ("prime", "approach", "prime cannot hunt"),
        ("prime", "circle", "1 of 1 passed"),
        ("xrp", "11", "1 of 1 passed"),
    ],
)
def test_the_newer_hubs_are_checked_through_their_own_buttons(robot, name, words):
    result = check(name, "--robot", robot)
    assert result.exit_code == 0
    assert words in result.stdout
