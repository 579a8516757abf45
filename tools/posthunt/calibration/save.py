"""Puts calibrated figures into a robot file, and changes nothing else in it."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from posthunt import outputs
from posthunt.calibration.geometry import Geometry
from posthunt.errors import BadInput, JobFailed
from posthunt.inputs.robot_file import BUILT_IN, load_robot, starter_text
from posthunt.inputs.settings import Drive, Sensors

Changes = Mapping[str, Mapping[str, Any]]  # new values, by table and key


def save_geometry(
    geometry: Geometry,
    robot: str,
    path: Path,
    gyro_scale: float | None = None,
    kind: outputs.Kind = outputs.MEASUREMENTS,
) -> None:
    changes = {"drive": geometry.figures()} | ({"sensors": {"gyro_scale": gyro_scale}} if gyro_scale else {})
    for figures in changes.values():
        for name, figure in figures.items():
            least, most = (Drive.model_fields | Sensors.model_fields)[name].metadata
            if not least.ge <= figure <= most.le:
                raise JobFailed(
                    f"{name} comes out as {figure}, and a robot file takes {least.ge} to {most.le}."
                )
    save_settings(changes, robot, path, kind)


def save_settings(changes: Changes, robot: str, path: Path, kind: outputs.Kind) -> None:
    """Writes `robot`, a built-in name or a robot file, to `path` with these changes."""
    if robot.lower() in BUILT_IN:
        text = starter_text(load_robot(robot))
    else:
        text = Path(robot).read_bytes().decode("utf-8")  # as it is, byte-order mark and line ends included
    mark = "\ufeff" * text.startswith("\ufeff")
    line_end = next((end for end in ("\r\n", "\r") if end in text), "\n")
    try:
        changed = _edited(re.sub("\r\n?", "\n", text.removeprefix(mark)), changes)
    except (TOMLKitError, tomllib.TOMLDecodeError) as error:
        raise BadInput(f"{robot}: cannot be updated as it is laid out; type the figures in") from error
    outputs.write(path, kind, mark + changed.replace("\n", line_end))


def _edited(text: str, changes: Changes) -> str:
    document = tomlkit.parse(text)
    for table_name, values in changes.items():
        table = document.setdefault(_as_spelt(table_name, document), tomlkit.table())
        for name, value in values.items():
            table[_as_spelt(name, table)] = value
    changed = tomlkit.dumps(document)
    tomllib.loads(changed)  # tomlkit can write what no longer parses
    return changed


def _as_spelt(key: str, table: Any) -> str:
    return next((spelt for spelt in table if spelt.lower() == key), key)
