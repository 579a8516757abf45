"""The modules of the firmware that differ from robot to robot."""

import json
import re
from textwrap import wrap
from typing import Any

from posthunt.build.firmware import CONFIG_MODULE, MENU_MODULE, WORKSHOP_MODULE, firmware_root, path_of
from posthunt.inputs.settings import RobotSpec

TICK_MS = 4
_WITH_NO_HUNT = {MENU_MODULE: WORKSHOP_MODULE, "lib.senses.infrared": "lib.senses.no_infrared"}
# Where room is short, a module is left out if the robot lacks its part. `Rover` names that part first.
_NEEDS = {
    "lib.mission.nearness": "front_sonar",
    "lib.mission.square_on_line": "second_floor",
    "lib.post_motions": "front_sonar",
}
# What a log must hold of the settings, to be read with no robot file.
_LOGGED = """robot order time_limit_s tread_mm left_wheel_mm right_wheel_mm ticks_per_turn width_mm nose_mm
tail_mm front_sonar_ahead_mm left_sonar_left_mm sonar_range_mm line_pct arena_length_mm arena_width_mm
start_inset_mm start_right_mm line_width_mm post_diameter_mm beam_deg ir_facing_deg ir_view_deg nominal_mv
post_count"""


def supplied_source(robot: RobotSpec, module: str) -> str | None:
    """The text that `build` and `sim` supply for this module, or None if it comes from its own file."""
    if module == CONFIG_MODULE:
        return config_source(robot)
    if module in _WITH_NO_HUNT and not robot.profile.hunts:
        return (firmware_root() / path_of(_WITH_NO_HUNT[module])).read_text(encoding="utf-8")
    if module in _NEEDS and robot.profile.joins_firmware and not getattr(robot.ports, _NEEDS[module]):
        source = (firmware_root() / path_of(module)).read_text(encoding="utf-8")
        return "".join(f"{name} = None\n" for name in re.findall(r"^def ([a-z]\w*)", source, re.MULTILINE))
    return None


def config_source(robot: RobotSpec) -> str:
    """The text of hw/config.py for this robot."""
    heading = '"""Names the hub\'s adapter and holds the settings. `posthunt build` writes it anew."""'
    return f"{heading}\n\nfrom hw.{robot.hub} import Hub as Hub\n\n\n{settings_source(robot)}"


def settings_source(robot: RobotSpec) -> str:
    lines = [
        "class Settings:",
        f"    robot = {_literal(robot.extends)}",
        f"    highest_number = {robot.highest_number}",
        f"    tick_ms = {TICK_MS}",
        "    logged = (",
        *(f'        "{line} "' for line in wrap(_LOGGED, 90)),
        "    )",
    ]
    for table_name, table in robot.tables().items():
        lines += ["", f"    # {table_name}"]
        if table_name == "ports":
            lines.append("    ports = {")
            lines += [f'        "{part}": {_literal(port)},' for part, port in table if port]
            lines.append("    }")
            motors = robot.motors.items()
            ports = {name: entry.port for name, entry in motors}
            gearing = {name: -entry.ratio if entry.reversed else entry.ratio for name, entry in motors}
            lines.append(f"    motors = {json.dumps(ports)}  # type: dict[str, str]")
            lines.append(f"    gearing = {json.dumps(gearing)}  # type: dict[str, float]")
            lines.append("    kinds = {")
            lines += [f"        {_literal(part)}: {_literal(kind)}," for part, kind in robot.kinds().items()]
            lines.append("    }")
            continue
        for name, value in table:
            if name == "order":
                lines.append(f"    order = {[] if value == 'any' else value}  # empty for any order")
            elif name != "parts":  # which only the simulator needs
                lines.append(f"    {name} = {_literal(value)}")
    return "\n".join(lines) + "\n"


def _literal(value: Any) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)
