"""The wiring check: ports and battery, live sensor values, then each wheel in turn. See docs/checks.md.

A button moves on to the next page.
"""

from micropython import const

from lib.mode_table import ModeTable
from lib.motions import wait
from lib.robot import PARTS
from lib.runner import ANY
from modes.finished import finished
from modes.standby import standby

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from lib.device import Device
    from lib.hints import Steps, Table
    from lib.mode_table import Notes
    from lib.robot import Robot
    from lib.senses.sonar import Sonar
    from lib.senses.threshold import Threshold

    Row = tuple[Device, str, int]  # its words for a screen, and its bar of 0 to 5 dots

_LOW_BATTERY_PCT = const(81)  # of nominal, 6.5 V of 8: the least at which the motions keep their bounds
_REFRESH_MS = const(200)
_ANNOUNCE_MS = const(2000)  # for a word to scroll by
_TURN_PCT = const(35)
_TURN_MS = const(600)
_COAST_MS = const(500)
_LEAST_DEG = const(20)
_DEG_A_DOT = const(18)  # the gyro's bar fills once in a quarter turn
_LEAST_FELT_CDEG = const(1000)


def ports(robot: "Robot", run: "Notes") -> "Steps":
    if robot.gyro:
        robot.gyro.stand_aside()  # the wheels may be off the floor
    parts = [part for part in PARTS + ("gyro",) if part in robot.settings.ports]
    for part in parts:  # cables may have been moved since they were last opened
        robot.devices[part].forget()
    missing = robot.try_to_connect(parts, 0)
    run.report = ["no " + device.name for device in missing] or ["ports ok"]
    battery_mv = robot.hub.battery_mv()
    is_low = 100 * battery_mv < _LOW_BATTERY_PCT * robot.settings.nominal_mv
    run.report.append("{:.1f} V{}".format(battery_mv / 1000, " low" if is_low else ""))
    robot.show(run.report)
    while True:
        yield None


def sensors(robot: "Robot", run: "Notes") -> "Steps":
    while True:
        rows = _sensor_rows(robot)
        lines = [text for device, text, _ in rows if device.connected]
        levels = [level if device.connected else 0 for device, _, level in rows]
        robot.hub.show_gauges(lines + ["next: wheels turn"], (levels + [0, 0])[:5])
        yield from wait(robot, _REFRESH_MS)


def _sensor_rows(robot: "Robot") -> "list[Row]":
    rows = [_sonar_row("front ", robot.front_sonar), _sonar_row("left ", robot.left_sonar)]
    rows.append(_floor_row("floor ", robot.floors[0]))
    for eye, name in zip(robot.ir.eyes, ("ir ", "ir right ")):
        numbers = " ".join([str(sighting[0] or "?") for sighting in eye.sightings])
        rows.append((robot.ir.device, name + (numbers or "dark"), 5 if numbers else 0))
    touch = robot.touch
    if touch.device.port:
        rows.append((touch.device, "touch pressed" if touch.on else "touch free", 5 * touch.on))
    if robot.floors[1].device.port:
        rows.append(_floor_row("second floor ", robot.floors[1]))
    if robot.gyro:
        angle_deg = robot.gyro.reading[0] // 100
        rows.append((robot.gyro.device, "gyro " + str(angle_deg) + " deg", 1 + angle_deg // _DEG_A_DOT % 5))
    return rows


def wheels(robot: "Robot", run: "Notes") -> "Steps":
    """A motor brings its encoder with it, so only a person can tell which wheel turned, and which way."""
    if not (robot.devices["left_motor"].connected and robot.devices["right_motor"].connected):
        return "needs_both_motors"
    gyro = robot.gyro if robot.devices["gyro"].connected else None
    felt_cdeg = 0  # the way that each wheel should have turned the robot
    for index, side in enumerate(("left", "right")):
        robot.show([side, "wheel forward"])
        yield from wait(robot, _ANNOUNCE_MS)
        ticks = getattr(robot.pose.snapshot, side + "_ticks")
        before_cdeg = gyro.reading[0] if gyro else 0
        robot.drive.set_duties(0 if index else _TURN_PCT, _TURN_PCT if index else 0)
        yield from wait(robot, _TURN_MS)
        robot.drive.brake()
        yield from wait(robot, _COAST_MS)
        ticks = getattr(robot.pose.snapshot, side + "_ticks") - ticks
        turned_deg = round(ticks * 360 / robot.settings.ticks_per_turn)
        run.report.append(side + (" " + str(turned_deg) + " deg" if turned_deg >= _LEAST_DEG else " stuck"))
        if gyro:
            felt_cdeg += (gyro.reading[0] - before_cdeg) * (-1 if index else 1)
    if gyro:
        run.report.append(_gyro_verdict(felt_cdeg))
    return "checked"


def _gyro_verdict(felt_cdeg: int) -> str:
    if abs(felt_cdeg) < _LEAST_FELT_CDEG:
        return "gyro felt no turn"
    return "gyro ok" if felt_cdeg > 0 else "gyro reversed: check gyro_up"


def _floor_row(name: str, floor: "Threshold") -> "Row":
    return floor.device, name + str(floor.value) + " %", (floor.value + 10) // 20


def _sonar_row(name: str, sonar: "Sonar") -> "Row":
    """One dot for no echo, and a longer bar the nearer the echo."""
    if sonar.distance_mm >= sonar.range_mm:
        return sonar.device, name + "no echo", 1
    return sonar.device, name + str(sonar.distance_mm) + " mm", max(2, 5 - sonar.distance_mm // 250)


TABLE: "Table" = {
    ("standby", "pressed"): "ports",
    ("ports", "button"): "sensors",
    ("sensors", "button"): "wheels",
    ("wheels", "checked"): "finished",
    ("wheels", "needs_both_motors"): "finished",
    ("finished", "pressed"): "standby",
    (ANY, "button"): "finished",
    (ANY, "time_up"): "finished",
}

WIRING = ModeTable(
    "wiring",
    TABLE,
    [
        ("standby", standby),
        ("ports", ports),
        ("sensors", sensors),
        ("wheels", wheels),
        ("finished", finished),
    ],
    (),  # it asks for no part, so it starts with any of them missing
)
