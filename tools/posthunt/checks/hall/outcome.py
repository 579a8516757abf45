"""Turns findings into settings for the robot file, and into a level in which that robot can be simulated."""

from typing import Any

import tomlkit

from posthunt.checks.hall.findings import Findings
from posthunt.inputs.levels import Level
from posthunt.inputs.settings import RobotSpec
from posthunt.inputs.toml_file import Table

_GRIP_SPARE_PCT = 2  # a touch must stall the wheels, on a patch of floor that is a little smoother too

Changes = dict[str, dict[str, Any]]  # by table and key


def _within_bounds(table: type[Table], key: str, value: float) -> float:
    ends = {
        end: getattr(rule, end)
        for rule in table.model_fields[key].metadata
        for end in ("ge", "le")
        if hasattr(rule, end)
    }
    return min(max(value, ends["ge"]), ends["le"])


def robot_changes(findings: Findings, robot: RobotSpec) -> Changes:
    """Each figure that the firmware has a setting for, brought within that setting's bounds."""
    grip_pct, floor_pct, line_pct = map(findings.value, ("grip_duty_pct", "floor_pct", "line_pct"))
    ranges_mm = findings.of_sonars("range_mm")
    wanted = {
        ("drive", "wheel_speed_deg_s"): findings.value("wheel_speed_deg_s"),
        ("drive", "motor_lag_ms"): findings.value("motor_lag_ms"),
        ("speeds", "gentle_pct"): None if grip_pct is None else grip_pct - _GRIP_SPARE_PCT,
        ("sensors", "sonar_range_mm"): min(ranges_mm) if ranges_mm else None,
        ("sensors", "line_pct"): None
        if floor_pct is None or line_pct is None
        else (floor_pct + line_pct) / 2,
    }
    changes: Changes = {}
    for (table, key), value in wanted.items():
        if value is not None:
            changes.setdefault(table, {})[key] = round(
                _within_bounds(type(robot.tables()[table]), key, value)
            )
    if floor_pct is not None and line_pct is not None:
        changes["contest"] = {"dark_line": line_pct < floor_pct}
    return changes


def level_text(findings: Findings, changes: Changes) -> str:
    """A level file for the robot file with those changes. What was not measured stays as `gym` draws it."""
    values: dict[str, Any] = {}
    for key, setting in (("motor_speed_pct", "wheel_speed_deg_s"), ("motor_lag_pct", "motor_lag_ms")):
        if (value := findings.value(setting)) is not None:
            values[key] = 100 * value / changes["drive"][setting]
    if "motor_speed_pct" in values:
        values["battery_sag_pct"] = 0  # the sprint was at full duty, so its speed has the sag in it
    for key in ("friction_duty_pct", "grip_duty_pct", "floor_pct", "line_pct"):
        if (value := findings.value(key)) is not None:
            values[key] = value
    if beams_deg := findings.of_sonars("beam_deg"):
        values |= {"narrowest_sonar_deg": min(beams_deg), "widest_sonar_deg": max(beams_deg)}
    for key, figure in (("echo_reach_mm", "range_mm"), ("sonar_refresh_ms", "refresh_ms")):
        if both := findings.of_sonars(figure):
            values[key] = [min(both), max(both)] if min(both) < max(both) else both[0]
    if findings.holds_echoes is not None:
        values["held_echo_runs_pct"] = 100 * findings.holds_echoes

    def tidy(key: str, value: float) -> float:
        value = round(_within_bounds(Level, key, value), 1 if value < 100 else 0)
        return int(value) if value % 1 == 0 else value

    level = {
        key: [tidy(key, end) for end in value] if isinstance(value, list) else tidy(key, value)
        for key, value in values.items()
    }
    heading = (
        "# One robot in one hall, as `posthunt hall` found it. Use it with the robot file written with it.\n"
    )
    return heading + tomlkit.dumps({"extends": "gym", **level})
