import json
import re
from pathlib import Path

import pytest

from posthunt.build.firmware import firmware_root

SIM = "sim table.toml --robot robot.toml --program main.py --json"


@pytest.mark.parametrize("robot", ["ev3", "spike", "xrp"])
def test_the_folder_runs_on_the_other_hubs_too(posthunt, robot):
    assert posthunt(f"new . --robot {robot}").exit_code == 0
    run = json.loads(posthunt(SIM).stdout)
    assert (run["clean"], run["points"]) == (True, 30)


def test_a_teams_files_are_kept_and_only_the_editors_are_renewed(posthunt):
    posthunt("new team")
    stub = Path("team/lib/rover.pyi").read_text()
    Path("team/lib/rover.pyi").write_text(stub.replace("def straight", "def older"))
    Path("team/main.py").write_text("a week of work")
    Path("team/hw/config.pyi").write_text("our own")
    assert "Kept  team/main.py" in posthunt("new team --robot ev3").stdout
    assert Path("team/main.py").read_text() == "a week of work"
    assert Path("team/hw/config.pyi").read_text() == "our own"
    assert 'extends = "prime"' in Path("team/robot.toml").read_text()
    assert Path("team/lib/rover.pyi").read_text() == stub


def test_a_wrong_robot_or_a_file_in_the_way_gets_one_line_and_makes_nothing(posthunt):
    assert posthunt("new team --robot primo").exit_code == 2 and not Path("team").exists()
    Path("team").write_text("")
    assert "is a file" in posthunt("new team").stderr


def test_the_tutorial_ends_with_three_missions_that_work_in_a_hall(posthunt):
    page = (firmware_root() / "docs" / "missions.md").read_text(encoding="utf-8")
    arm, lever = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    _, menu, mission = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    posthunt("new .")
    for name, added in (("robot.toml", arm), ("table.toml", lever)):
        Path(name).write_text(Path(name).read_text("utf-8") + added, "utf-8")
    start, opening = re.match(
        r"(.*)(with Rover.*?\n)", Path("main.py").read_text("utf-8"), re.DOTALL
    ).groups()
    run = json.loads(posthunt(f"{SIM} --level gym", main=start + mission + opening + menu).stdout)
    assert (run["clean"], run["points"]) == (True, 60)
