"""The wiring check in the simulator, with a person who watches which wheel turns."""

import re

from posthunt.checks.operator import Script, choose, operate, pause, press, wait_for, words_on
from posthunt.checks.play import END_OF_REPORT, Finding
from posthunt.sim.simulation import Simulation
from posthunt.sim.world.world import World

_ROLLED_MM = 10


def play_wiring(simulation: Simulation) -> list[Finding]:
    world = simulation.world
    findings = []

    def script() -> Script:
        yield from choose(world, "wiring")
        ports = yield from wait_for(world, " V")
        sound = ports.startswith("ports ok") and not ports.endswith("low")
        findings.append(Finding("ports and battery", ports, "ports ok, and not low", sound))
        yield from press(world)
        yield from pause(world, 600)
        if world.robot.ports.floor:
            findings.append(_sensors(world))
        yield from press(world)
        yield from pause(world, 300)  # the XRP takes a tap only once it is over
        for side in ("left", "right"):
            wanted = f"{side} wheel forward"
            before_mm = {part: wheel.motor_mm for part, wheel in world.wheels.items()}
            while words_on(world) == wanted:
                yield
            rolled = [
                f"{part.removesuffix('_motor')} wheel {'forward' if mm > 0 else 'backward'}"
                for part, wheel in world.wheels.items()
                if abs(mm := wheel.motor_mm - before_mm[part]) > _ROLLED_MM
            ]
            found = ", ".join(rolled) or "none"
            findings.append(Finding(f'turns at "{side}"', found, wanted, found == wanted))
        report = yield from wait_for(world, END_OF_REPORT)
        sound = report.startswith("checked") and "stuck" not in report
        if world.robot.ports.gyro:
            findings.append(Finding("display", report, "checked, and gyro ok", sound and "gyro ok" in report))
        else:
            findings.append(Finding("display", report, "checked", sound))

    operate(simulation, script())
    return findings


def _sensors(world: World) -> Finding:
    """A line of text, or a bar, that shows the bare floor on its own side of `line_pct`."""
    shown = words_on(world).removesuffix(" next: wheels turn")
    if bars := re.fullmatch(r"\d{5}:\d{5}:(\d{5}):\d{5}:\d{5}", shown):
        floor_pct: int | None = 20 * bars[1].count("9")
        shown = "bars of " + ", ".join(str(bar.count("9")) for bar in shown.split(":"))
    else:
        text = re.search(r"floor (\d+) %", shown)
        floor_pct = int(text[1]) if text else None
    line_pct = world.robot.sensors.line_pct
    dark_line = world.robot.contest.dark_line
    sound = floor_pct is not None and (floor_pct >= line_pct) == dark_line
    return Finding("sensors", shown, f"the floor {'above' if dark_line else 'below'} {line_pct} %", sound)
