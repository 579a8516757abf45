"""Keeps the tape's readings on the disk until they have been used, so that `tape` can be stopped."""

from pathlib import Path

from pydantic import Field

from posthunt import outputs
from posthunt.calibration.tape import MOST_EXTRA_RUNS, Procedure, Reading
from posthunt.errors import BadInput
from posthunt.inputs.toml_file import Table, read_toml, validate

_FURTHEST_MM = 1e9  # more than can be typed


class _Run(Table):
    course: str
    ahead_mm: float = Field(ge=-_FURTHEST_MM, le=_FURTHEST_MM)
    right_mm: float = Field(ge=-_FURTHEST_MM, le=_FURTHEST_MM)


class _File(Table):
    driven_with: list[float]
    run: list[_Run]


def readings_path(robot_file: Path) -> Path:
    return robot_file.with_name(f"{robot_file.stem}.tape.toml")


def save_readings(procedure: Procedure, path: Path) -> None:
    lines = ["# Readings for `posthunt tape` to go on from.", f"driven_with = {_figures(procedure)}"]
    for course, ahead_mm, right_mm in procedure.readings:
        lines += ["", "[[run]]", f'course = "{course}"', f"ahead_mm = {ahead_mm}", f"right_mm = {right_mm}"]
    outputs.write(path, outputs.MEASUREMENTS, "\n".join(lines) + "\n")


def load_readings(procedure: Procedure, path: Path) -> list[Reading]:
    advice = "delete it, or give --force, to start afresh"
    try:
        file = validate(_File, read_toml(path), path)
    except BadInput as error:
        raise BadInput(f"{error.message}; {advice}") from error
    if file.driven_with != _figures(procedure):
        raise BadInput(f"{path}: its runs were driven with another robot file's figures; {advice}")
    courses, first = [run.course for run in file.run], list(procedure.first_runs)
    in_order = courses[: len(first)] == first[: len(courses)] and set(courses) <= set(first)
    if not in_order or len(courses) > len(first) + MOST_EXTRA_RUNS:
        raise BadInput(f"{path}: these are not the runs that `tape` asks for; {advice}")
    return [Reading(run.course, run.ahead_mm, run.right_mm) for run in file.run]


def _figures(procedure: Procedure) -> list[float]:
    return [*map(float, procedure.nominal), float(procedure.robot.sensors.gyro_scale)]
