"""The robot that a team's own Pybricks program declares, for when there is no robot file.

The program is played until it opens something that the robot lacks. That is fitted, and it is played again.
"""

import ast
import io
import math
from collections.abc import Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from pathlib import Path
from typing import Any

from posthunt.build.team import pybricks_hub, teams_modules
from posthunt.errors import BadInput
from posthunt.inputs.arena import Arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot, robot_from
from posthunt.inputs.settings import PART_KINDS, RobotSpec
from posthunt.sim.hub.pybricks.declared import Declared, Device
from posthunt.sim.simulation import Simulation

_FLOOR_MM = 5000  # with no table: more than a table's length each way from the start
_MOST_PLAYS = 20
_KIND_NAMES = {"sonar": "distance", "floor": "colour", "touch": "touch", "ir": "infrared", "gyro": "gyro"}


def assumed_robot(program: Path, arena: Arena | None = None, presses: Sequence[str] = ()) -> RobotSpec:
    """The arena and presses lead it to what it opens late."""
    teams = teams_modules(program)
    if not (hub := pybricks_hub(teams)):
        raise BadInput(f"{program}: declares no robot; only a Pybricks program that uses no Rover does")
    nodes = [node for module in teams.values() for node in ast.walk(module.syntax)]
    ports = {node.attr for node in nodes if isinstance(node, ast.Attribute) and _spelt(node.value) == "Port"}
    has_base = any(_spelt(node) == "DriveBase" for node in nodes)

    declared = Declared()

    def play(known: Declared) -> None:
        """Until it declares something new, or has declared all that its text could."""
        simulation = Simulation(_robot_of(known, hub, program), LEVELS["ideal"], 0, arena or Arena())
        simulation.world.pybricks.declared, simulation.world.pybricks.is_dry_run = declared, True
        simulation.attend(presses)
        is_complete = ports <= declared.devices.keys() and bool(declared.wheels or not has_base)
        simulation.is_over = lambda: is_complete or declared != known or simulation.run_has_ended()
        with redirect_stdout(io.StringIO()):
            simulation.run(program)

    for _ in range(_MOST_PLAYS):
        play(known := deepcopy(declared))
        if declared == known:
            break
    return _robot_of(declared, hub, program)


def in_words(robot: RobotSpec) -> str:
    drive, ports = robot.drive, robot.ports
    parts = [f"wheels of {drive.left_wheel_mm:g} mm on {ports.left_motor} and {ports.right_motor}"]
    parts[0] += f", {drive.tread_mm:g} mm apart"
    if robot.motors:
        parts.append(f"attachments on {', '.join(robot.motors).upper()}")
    for part, port in ports:
        if PART_KINDS[part] != "motor" and port in robot.profile.ports.get("sonar", ()):
            parts.append(f"a {_KIND_NAMES[PART_KINDS[part]]} sensor on {port}")
    return f"{robot.extends}, with {'; '.join(parts)}"


def _spelt(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def _robot_of(declared: Declared, hub: str, program: Path) -> RobotSpec:
    usual, devices = load_robot(hub), declared.devices
    motors = [port for port, device in devices.items() if device.kind == "motor"]
    spare = [port for port in reversed(usual.profile.ports["motor"]) if port not in devices]
    # With no DriveBase, the first two motors are taken for the wheels. One alone is an attachment.
    wheels = (
        declared.wheels[:2] if declared.wheels else motors[:2] if len(motors) > 1 else (spare + motors)[:2]
    )
    if len(wheels) < 2:
        raise BadInput(f"{program}: leaves no two ports for the wheels")
    left, right = (devices.get(port, Device("motor")) for port in wheels)

    drive: dict[str, Any] = {"left_reversed": left.is_reversed, "right_reversed": right.is_reversed}
    ratio = math.prod(last / first for first, last in left.gears)
    drive |= {"ticks_per_turn": 360.0 * ratio, "wheel_speed_deg_s": usual.drive.wheel_speed_deg_s / ratio}
    body = {}
    if declared.wheels:
        _, _, diameter_mm, tread_mm = declared.wheels
        drive |= {"left_wheel_mm": diameter_mm, "right_wheel_mm": diameter_mm, "tread_mm": tread_mm}
        body["width_mm"] = min(max(round(usual.body.width_mm + tread_mm - usual.drive.tread_mm), 60), 300)

    ports = {part: port if port not in usual.profile.ports["sonar"] else "" for part, port in usual.ports}
    ports["left_motor"], ports["right_motor"] = wheels
    for port, device in devices.items():
        if device.kind != "motor":
            free = [part for part, kind in PART_KINDS.items() if kind == device.kind and not ports[part]]
            if not free:
                raise BadInput(
                    f"{program}: one {_KIND_NAMES[device.kind]} sensor too many to simulate, on {port}"
                )
            ports[free[0]] = port

    tables = {
        "extends": hub,
        "drive": drive,
        "body": body,
        "ports": ports,
        "motors": {port.lower(): _attachment(port, devices[port]) for port in motors if port not in wheels},
        "sensors": {"gyro_up": declared.top_face},
        "contest": {
            "arena_length_mm": _FLOOR_MM,
            "arena_width_mm": _FLOOR_MM,
            "start_inset_mm": _FLOOR_MM // 2,
        },
    }
    return robot_from(tables, f"the robot that {program} declares")


def _attachment(port: str, motor: Device) -> dict[str, Any]:
    return {"port": port, "gears": [list(train) for train in motor.gears], "reversed": motor.is_reversed}
