"""The built-in robots, and robot files that extend them."""

from pathlib import Path
from typing import Any

import tomlkit
from pydantic.fields import FieldInfo

from posthunt.build.firmware import strategies
from posthunt.errors import BadInput
from posthunt.hubs.profiles import PROFILES, ROBOT_PROFILES
from posthunt.inputs.hunt_rules import hunt_problems
from posthunt.inputs.settings import PART_KINDS, Ports, RobotSpec
from posthunt.inputs.toml_file import base_of, overlay, read_toml, validate

STRATEGIES = strategies()
BUILT_IN = {name: profile.robots[name] for name, profile in ROBOT_PROFILES.items()}

_NEEDED_TO_HUNT = ("front_sonar", "floor", "ir")


def load_robot(name_or_path: str | Path) -> RobotSpec:
    """A built-in robot by name, or the robot that a file describes."""
    if str(name_or_path).lower() in BUILT_IN:
        return robot_from({"extends": str(name_or_path)}, name_or_path)
    path = Path(name_or_path)
    if not name_or_path or not path.exists():
        raise BadInput(f"{name_or_path}: no such robot file; the built-in robots are {', '.join(BUILT_IN)}")
    return robot_from(read_toml(path), path)


def robot_from(data: dict[str, Any], source: object) -> RobotSpec:
    """The robot that a robot file's tables describe. `source` is named in errors."""
    base = base_of(data, BUILT_IN, source)
    inherited = overlay(BUILT_IN[base], {"ports": dict.fromkeys(_displaced(base, data), "")})
    return validate(RobotSpec, overlay(inherited, data | {"extends": base}), source)


def _displaced(base: str, data: dict[str, Any]) -> list[str]:
    """The built-in robot's sensors whose ports the file gives to something else."""
    tables = [table for name in ("ports", "motors") if isinstance(table := data.get(name), dict)]
    entries = [entry for table in tables for entry in table.values()]
    taken = {
        str(entry.get("port") if isinstance(entry, dict) else entry).strip().upper() for entry in entries
    }
    ports = Ports(**BUILT_IN[base].get("ports", {}))
    return [name for name, port in ports if port in taken and PART_KINDS[name] != "motor"]


def require_hunt(robot: RobotSpec) -> None:
    """For a command that is about to hunt: says why this robot cannot."""
    if not robot.profile.hunts:
        hunters = ", ".join(name for name, profile in PROFILES.items() if profile.hunts)
        raise BadInput(
            f"{robot.hub} cannot hunt: its ports cannot read the posts' IR. "
            f"Give it a --program of your own, or hunt with one of {hunters}"
        )
    for name in _NEEDED_TO_HUNT:
        if not getattr(robot.ports, name):
            raise BadInput(f"ports.{name}: the hunt needs this part. Give it a free port, or use a --program")
    for problem in hunt_problems(robot):
        raise BadInput(problem)


def robot_to_build(robot: RobotSpec, strategy: str | None, program: Path | None) -> RobotSpec:
    """A robot that lacks a part of the hunt may still have the firmware, for its checks and calibration."""
    has_the_parts = all(getattr(robot.ports, name) for name in _NEEDED_TO_HUNT)
    if program is None and (strategy or has_the_parts):
        require_hunt(robot)
    return robot.changed("contest", strategy=strategy)


def starter_text(robot: RobotSpec) -> str:
    """A robot file that lists every setting of `robot`, each under its reason and bounds."""
    lines = [
        "# A posthunt robot file. Change what differs; a line you delete keeps its built-in value.",
        f'extends = "{robot.extends}"',
    ]
    for table_name, table in robot.tables().items():
        lines += ["", f"[{table_name}]"]
        for name, field in type(table).model_fields.items():
            limits = f" From {bounds_of(field)}." if bounds_of(field) else ""
            lines.append(f"# {field.description}.{limits}")
            value = tomlkit.array()  # within which a list of tables stays on one line
            value.append(table.model_dump()[name])
            lines.append(f"{name} = {value.as_string()[1:-1]}")
    lines += ["", "[motors]", '# Attachments, each with a name of your own and its port, such as: arm = "D"']
    lines.append('# Or with its gears and direction: arm = { port = "D", gears = [12, 36], reversed = true }')
    lines += tomlkit.dumps(
        {name: _inline(entry.model_dump()) for name, entry in robot.motors.items()}
    ).splitlines()
    if robot.shafts:
        lines += ["", tomlkit.dumps(robot.model_dump(include={"shafts"}, exclude_none=True)).strip()]
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table


def bounds_of(field: FieldInfo) -> str:
    """Such as "50 to 400", or "" for a setting that is not a number."""
    ends = [getattr(rule, end) for rule in field.metadata for end in ("ge", "le") if hasattr(rule, end)]
    return f"{ends[0]} to {ends[1]}" if ends else ""
