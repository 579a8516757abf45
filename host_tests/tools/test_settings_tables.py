"""The docs' tables of settings say what the code does."""

import re

from posthunt.inputs.levels import Level
from posthunt.inputs.robot_file import load_robot
from settings_tables import PAGES, SETTINGS, settings_class, with_current_tables

TEXT = "".join(page.read_text(encoding="utf-8") for page in PAGES)


def test_the_tables_are_current():
    assert with_current_tables(TEXT) == TEXT, "run: python tools/settings_tables.py"
    assert SETTINGS.read_text(encoding="utf-8") == settings_class(), "run: python tools/settings_tables.py"


def test_every_setting_has_a_row():
    keys = [key for table in load_robot("ev3").tables().values() for key, _ in table]
    keys += [key for key in Level.model_fields if key != "extends"]
    assert [key for key in keys if f"| `{key}` |" not in TEXT] == []


def test_the_example_loads(tmp_path):
    (tmp_path / "robot.toml").write_text(re.search(r"```toml\n(.*?)```", TEXT, re.DOTALL)[1])
    assert load_robot(tmp_path / "robot.toml").drive.tread_mm == 135.2
