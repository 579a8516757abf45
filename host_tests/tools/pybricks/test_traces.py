"""The programs of host_tests/pybricks, against what Pybricks' own virtual hub printed and did."""

import csv
import re
from pathlib import Path

import pytest

from posthunt.inputs.arena import load_arena
from posthunt.inputs.levels import load_level
from posthunt.inputs.robot_file import load_robot
from posthunt.sim.simulation import Simulation

TRACES = Path(__file__).parents[2] / "pybricks"
PROGRAMS = sorted(TRACES.glob("[0-9]*.py"))
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-\d+)?")
WITHIN = {"mm": 5, "heading": 2, "shaft": 10, "speed": 25, "exact": 0}  # 10° of a shaft is 5 mm
TRACK_DEG = 12  # all along the way. A reversal at full duty overshoots a little more than the hub's model


def within_ms(time_ms):
    return max(60, 0.04 * time_ms)


def play(program):
    """What it printed, and where the shafts were every 5 ms."""
    robot = load_robot(TRACES / "robot.toml")
    simulation = Simulation(
        robot, load_level(str(TRACES / "level.toml")), 0, load_arena(TRACES / "table.toml", robot)
    )
    world, shafts = simulation.world, []
    motors = [world.motors[name] for name in ("left_motor", "right_motor", "arm")]
    world.every(0, 5, lambda: shafts.append([motor.ticks() for motor in motors]))
    result = simulation.run(program)
    assert result.fault == ""
    return simulation.console.printed(), shafts


def kinds_of(line):
    """What each number in a line stands for. Only a line that begins with the time has measured ones."""
    if not line[0].isdigit():
        return ["exact"] * len(NUMBER.findall(line))
    words, _, measured = line.partition("|")
    kinds = ["time"] + ["shaft"] * (len(NUMBER.findall(words)) - 1)
    if state := re.search(r"\((-?\d+, ){3}-?\d+\)", words):
        first = len(NUMBER.findall(words[: state.start()]))
        kinds[first : first + 4] = "mm", "speed", "heading", "speed"
    return kinds + {0: [], 2: ["shaft"] * 2, 4: ["mm", "heading", "shaft", "shaft"]}[len(measured.split())]


def words_of(line):
    """The advice that follows the first sentence of a port's error is each one's own."""
    return NUMBER.sub("#", re.sub(r"(specified port:).*", r"\1", line))


def misses(printed, expected):
    """The kind, size and allowance of each number's error."""
    assert [words_of(line) for line in printed] == [words_of(line) for line in expected]
    for ours, theirs in zip(printed, expected, strict=True):
        for kind, a, b in zip(kinds_of(theirs), NUMBER.findall(ours), NUMBER.findall(theirs), strict=True):
            allowed = within_ms(float(b)) if kind == "time" else WITHIN[kind]
            yield kind, abs(float(a) - float(b)), allowed, f"{ours}, for {theirs}"


def expected_of(program):
    return program.with_suffix(".txt").read_text().splitlines()


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_a_program_prints_and_moves_as_on_the_virtual_hub(program):
    printed, shafts = play(program)
    assert [miss for miss in misses(printed, expected_of(program)) if miss[1] > miss[2]] == []
    with program.with_suffix(".csv").open() as file:
        _, *rows = csv.reader(file)
    for time_ms, *theirs in (map(float, row) for row in rows):
        near = shafts[
            max(int(time_ms - within_ms(time_ms)) // 5, 0) : int(time_ms + within_ms(time_ms)) // 5 + 1
        ]
        off_deg = min(max(abs(a - b) for a, b in zip(ours, theirs, strict=False)) for ours in near)
        assert off_deg <= TRACK_DEG, f"at {time_ms:.0f} ms"


def test_the_comparison_has_every_trace_and_notices_a_small_difference():
    assert len(PROGRAMS) == 30
    found = misses(["1061 turn | 6 92.1 0 0"], ["1000 turn | 0 90 0 0"])
    assert [kind for kind, size, allowed, _ in found if size > allowed] == ["time", "mm", "heading"]
