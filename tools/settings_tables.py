"""Rewrites the docs' tables and lib/robot_settings.py from the settings' definitions."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from posthunt.build.config import settings_source
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import bounds_of, load_robot
from posthunt.inputs.settings import PART_KINDS
from posthunt.inputs.toml_file import Table

SETTINGS = Path(__file__).resolve().parents[1] / "lib" / "robot_settings.py"
PAGES = [Path(__file__).resolve().parents[1] / "docs" / name for name in ("robot-file.md", "levels.md")]


def markdown_table(columns: Mapping[str, Table]) -> str:
    """A row for each setting, with its value in each of the named tables."""
    rows = [["Key", *(f"`{name}`" for name in columns), "Bounds", "Meaning"], ["---"] * (len(columns) + 3)]
    for key, field in type(next(iter(columns.values()))).model_fields.items():
        if field.description:
            values = [json.dumps(getattr(table, key)).removesuffix(".0") for table in columns.values()]
            rows.append([f"`{key}`", *values, bounds_of(field), field.description])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def ports_table() -> str:
    rows = [["Kind of part", "Keys", *(f"`{name}`" for name in PROFILES)], ["---"] * (len(PROFILES) + 2)]
    for kind in dict.fromkeys(PART_KINDS.values()):
        keys = ", ".join(f"`{name}`" for name in PART_KINDS if PART_KINDS[name] == kind)
        rows.append([kind, keys, *(" ".join(profile.ports.get(kind, ())) for profile in PROFILES.values())])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def with_current_tables(page: str) -> str:
    robots = {name: load_robot(name).tables() for name in PROFILES}
    blocks = {
        "robot": "\n".join(
            f"### `[{table}]`\n\n" + markdown_table({name: robots[name][table] for name in robots})
            for table in next(iter(robots.values()))
        ),
        "ports": ports_table(),
        "level": markdown_table(LEVELS),
    }
    return re.sub(
        r"(<!-- (\w+) table\b.*?-->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{blocks[found[2]]}\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


def settings_class() -> str:
    heading = (
        '"""The settings as the type checker sees them. tools/settings_tables.py writes it, for `spike`."""'
    )
    return f"{heading}\n\n\n{settings_source(load_robot('spike'))}"


if __name__ == "__main__":
    SETTINGS.write_text(settings_class(), encoding="utf-8")
    for page in PAGES:
        page.write_text(with_current_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
