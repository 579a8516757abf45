"""Imports and calls fit SPIKE's two stacks, with a quarter to spare."""

from functools import cache

import pytest

from host_tests.on_micropython.stacks import C_STACK_BYTES, PYTHON_STACK_BYTES, Stacks
from posthunt.build.firmware import firmware_root
from posthunt.checks.operator import choose, operate
from posthunt.inputs.arena import Arena, Post, load_arena
from posthunt.inputs.levels import LEVELS
from posthunt.inputs.robot_file import STRATEGIES, load_robot, robot_from
from posthunt.sim.simulation import Simulation

LIMITS = {"c_bytes": C_STACK_BYTES * 3 // 4, "python_bytes": PYTHON_STACK_BYTES * 3 // 4}
# The second faces away, so that the robot must go round it.
POSTS = [
    Post(number=1, x_mm=1100, y_mm=0, facing_deg=180),
    Post(number=2, x_mm=1900, y_mm=600, facing_deg=90),
]


@cache
def stacks_of(strategy=None, program=None):
    robot = (
        load_robot("spike")
        .changed("ports", gyro="HUB")
        .changed("contest", strategy=strategy, time_limit_s=90)
    )
    stacks = Stacks(Simulation(robot, LEVELS["ideal"], 0, Arena(post=[] if program else POSTS)))
    result = stacks.run(program)
    assert not result.fault and (program or result.taken == [1, 2])
    return stacks


@cache
def missions_stacks():
    """The example's robot and route, on this hub."""
    folder = firmware_root() / "host_tests" / "released" / "mission"
    example = load_robot(str(folder / "robot.toml")).model_dump()
    tables = {name: example[name] for name in ("drive", "ports", "motors", "body")}
    robot = robot_from({"extends": "spike", **tables}, "the test")
    stacks = Stacks(Simulation(robot, LEVELS["ideal"], 0, load_arena(folder / "table.toml", robot)))
    assert stacks.run(folder / "mission.py").ended == "finished"
    return stacks


@pytest.mark.parametrize("stack", LIMITS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_hunt_fits(strategy, stack):
    used_bytes, path = stacks_of(strategy).deepest(stack)
    assert used_bytes <= LIMITS[stack], path


@pytest.mark.parametrize("line", ["planner", "wiring", "motions", "modes", "tape measure", "hall"])
def test_loading_a_line_of_the_menu_fits(line):
    robot = load_robot("spike").changed("contest", strategy="classic" if line == "planner" else "planner")
    simulation = Simulation(robot, LEVELS["ideal"], 0, Arena())
    stacks = Stacks(simulation)
    stacks.follow(lambda: operate(simulation, choose(simulation.world, line)))
    assert any(depth.imports > 0 for depth in stacks.seen["main"])
    for stack, most_bytes in LIMITS.items():
        used_bytes, path = stacks.deepest(stack)
        assert used_bytes <= most_bytes, path


@pytest.mark.parametrize("stack", LIMITS)
def test_a_teams_program_fits(stack):
    used_bytes, path = missions_stacks().deepest(stack)
    assert used_bytes <= LIMITS[stack], path


@pytest.mark.parametrize("stack", LIMITS)
def test_a_program_that_calls_too_deep_is_found_out(tmp_path, stack):
    program = tmp_path / "program.py"
    program.write_text("def down(n, a=0, b=0, c=0):\n    return n and down(n - 1)\n\ndown(18)\n")
    used_bytes, path = stacks_of(program=program).deepest(stack)
    assert used_bytes > LIMITS[stack] and path.count("down") == 19


def test_a_program_that_imports_too_deep_is_found_out(tmp_path):
    for depth in range(8):
        (tmp_path / f"m{depth}.py").write_text(f"import m{depth + 1}" if depth < 7 else "")
    assert stacks_of(program=tmp_path / "m0.py").deepest("c_bytes")[0] > LIMITS["c_bytes"]
