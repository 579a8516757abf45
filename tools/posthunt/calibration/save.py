"""Puts calibrated figures into a robot file, and changes nothing else in it."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from posthunt import outputs
from posthunt.calibration.geometry import Geometry
from posthunt.errors import BadInput, JobFailed
from posthunt.robot_file import BUILT_IN, load_robot, starter_text
from posthunt.settings import Drive


def check_bounds(geometry: Geometry) -> None:
    for name, mm in geometry.figures().items():
        least, most = Drive.model_fields[name].metadata
        if not least.ge <= mm <= most.le:
            raise JobFailed(f"{name} comes out as {mm}, and a robot file takes {least.ge} to {most.le}.")


def save_geometry(geometry: Geometry, robot: str, path: Path) -> None:
    """Writes `robot`, a built-in name or a robot file, to `path` with these figures."""
    check_bounds(geometry)
    if robot.lower() in BUILT_IN:
        text = starter_text(load_robot(robot))
    else:
        text = Path(robot).read_bytes().decode("utf-8")  # as it is, byte-order mark and line ends included
    mark = "\ufeff" * text.startswith("\ufeff")
    line_end = next((end for end in ("\r\n", "\r") if end in text), "\n")
    try:
        changed = _with_figures(re.sub("\r\n?", "\n", text.removeprefix(mark)), geometry.figures())
    except (TOMLKitError, tomllib.TOMLDecodeError) as error:
        raise BadInput(f"{robot}: cannot be updated as it is laid out; type the figures in") from error
    outputs.replace(path, (mark + changed.replace("\n", line_end)).encode())


def _with_figures(text: str, figures: dict[str, float]) -> str:
    document = tomlkit.parse(text)
    drive = document.setdefault(_as_spelt("drive", document), tomlkit.table())
    for name, mm in figures.items():
        drive[_as_spelt(name, drive)] = mm
    changed = tomlkit.dumps(document)
    tomllib.loads(changed)  # tomlkit can write what no longer parses
    return changed


def _as_spelt(key: str, table: Any) -> str:
    return next((spelt for spelt in table if spelt.lower() == key), key)
