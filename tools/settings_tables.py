"""Rewrites the docs' tables and lib/robot_settings.py from the settings' definitions."""

import json
import re
from collections import defaultdict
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
    """A row for each setting, with its usual value, and the names of the tables in which it differs."""
    rows = []
    for key, field in type(next(iter(columns.values()))).model_fields.items():
        names_by_value = defaultdict(list)
        for name, table in columns.items():
            value = json.dumps(getattr(table, key)).removesuffix(".0")
            names_by_value[value].append(name)
        ranked = sorted(names_by_value.items(), key=lambda item: -len(item[1]))
        values = [f"{', '.join(names)}: {value}" for value, names in ranked]
        if len(ranked[0][1]) > 1:
            values[0] = ranked[0][0]
        if field.description:
            rows.append([f"`{key}`", "<br>".join(values), bounds_of(field), field.description])
    return _markdown(["Key", "Default", "Bounds", "Meaning"], rows)


def _markdown(heading: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heading, ["---"] * len(heading), *rows])


def ports_table() -> str:
    rows = []
    for kind in dict.fromkeys(PART_KINDS.values()):
        keys = ", ".join(f"`{name}`" for name in PART_KINDS if PART_KINDS[name] == kind)
        rows.append([kind, keys, *(" ".join(profile.ports.get(kind, ())) for profile in PROFILES.values())])
    return _markdown(["Kind of part", "Keys", *(f"`{name}`" for name in PROFILES)], rows)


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
