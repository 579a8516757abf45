"""`posthunt.testing`, as a team's own tests use it."""

import pytest

from posthunt.errors import BadInput
from posthunt.testing import campaign, simulate

PROGRAM = """
from hw.config import Hub, Settings
from lib.rover import Rover

with Rover(Hub, Settings) as robot:
    print("pressed", robot.wait_for_button())
    robot.straight(200)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a mission.py").write_text(PROGRAM)
    return tmp_path / "a mission.py"


def test_a_run_has_the_keys_of_the_json_and_leaves_no_file(program):
    run = simulate(program, robot="spike", empty=True, level="ideal", buttons=["left"])
    assert (run.clean, run.printed, round(run.x_mm, -1)) == (True, ["pressed left"], 200)
    assert list(program.parent.iterdir()) == [program]


def test_a_campaign_counts_up_from_its_seed(program):
    played = campaign(program, robot="prime", empty=True, seed=7, runs=2)
    assert (played.clean, [result["seed"] for result in played.results]) == (2, [7, 8])


def test_a_failed_run_is_a_result_and_a_wrong_file_is_an_error(program):
    program.write_text(PROGRAM + "    1 / 0\n")
    assert "a mission.py:8: ZeroDivisionError" in simulate(program, robot="prime", empty=True).cause
    with pytest.raises(BadInput, match=r"table\.toml"):
        simulate(program, arena="table.toml")
