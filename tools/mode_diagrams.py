"""Draws each strategy's table into docs/images. Run it after changing a table; it needs Graphviz's `dot`."""

import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
ANY_MODE = "any mode"


def arrows(program: Any) -> dict[tuple[str, str], list[str]]:
    """The outcomes that lead from each mode to each other."""
    outcomes = defaultdict(list)
    for (mode, outcome), next_mode in program.table.items():
        if next_mode:
            outcomes[mode if mode in program.modes else ANY_MODE, next_mode].append(outcome)
    return outcomes


def dot_source(program: Any) -> str:
    lines = [
        'digraph { nodesep=0.3; ranksep=0.3; bgcolor="white";',
        'node [fontname="Helvetica", fontsize=13, shape=box, style="rounded,filled", fillcolor="#e3eefc"];',
        'edge [fontname="Helvetica", fontsize=11, color="#667085"];',
        f'"{ANY_MODE}" [style="rounded,dashed"];',
    ]
    lines += [f'{mode} [label="{number}  {mode}"];' for mode, number in program.numbers.items()]
    for (mode, next_mode), outcomes in arrows(program).items():
        label = "".join(f" {outcome}\\l" for outcome in outcomes)
        style = "dashed" if mode == ANY_MODE else "solid"
        lines.append(f'"{mode}" -> {next_mode} [label="{label}", style={style}];')
    return "\n".join([*lines, "}"])


if __name__ == "__main__":
    menu = Simulation(load_robot("ev3"), LEVELS["ideal"], 0).firmware.load("modes.menu")
    for strategy in (menu.CLASSIC, menu.PLANNER):
        picture = IMAGES / f"{strategy.name}-modes.svg"
        subprocess.run(["dot", "-Tsvg", "-o", picture], input=dot_source(strategy), text=True, check=True)
