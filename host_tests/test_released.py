"""What the first release offered still works: its imports, its examples and its files, kept in released/."""

import inspect
import json
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from posthunt.build.tree import source_tree
from posthunt.campaign.comparison import compare, load_campaign
from posthunt.cli import main
from posthunt.inputs.arena import Arena, load_arena
from posthunt.inputs.levels import LEVELS, load_level
from posthunt.inputs.robot_file import load_robot
from posthunt.runlog.reader import read_log
from posthunt.sim.hub.loader import Firmware
from posthunt.sim.hub.standins import standins_for
from posthunt.sim.world.world import World

RELEASED = Path(__file__).with_name("released")
MISSION = RELEASED / "mission"
NAMES = {
    "hw.config": "Hub Settings",
    "lib.compat": "asin atan2 cos pi sin sqrt",
    "lib.device": "Fault",
    "lib.geometry": "wrap_deg",
    "lib.robot": "PARTS Robot",
    "lib.hunt.run": "Program Run",
    "lib.runner": "ANY IGNORED Runner",
    "modes.classic": "CLASSIC MODES TABLE",
    "modes.menu": "MENU",
    "modes.planner": "PLANNER MODES TABLE",
}
FIRST_PARAMETERS = {
    "lib.motions": {
        "straight": "robot distance_mm power_pct near_mm",
        "turn": "robot angle_deg",
        "circle": "robot radius_mm angle_deg power_pct",
        "wait": "robot duration_ms",
    },
    "lib.post_motions": {"square_up": "robot", "confirm_dark": "robot number"},
    "lib.waypoints": {"go_to": "robot x_mm y_mm power_pct"},
}
ROVER = dict.fromkeys(["pose", "heading_deg", "distance_mm", "reset_distance", "square_up", "brake"], "") | {
    "reset": "x_mm y_mm heading_deg",
    "straight": "distance_mm power_pct near_mm",
    "turn": "angle_deg",
    "circle": "radius_mm angle_deg power_pct",
    "go_to": "x_mm y_mm via power_pct",
    "confirm_dark": "number",
    "set_duties": "left_pct right_pct",
    "sonar_mm": "side",
    "on_line": "",
    "numbers_ahead": "",
    "wait": "duration_ms",
    "wait_for_button": "",
    "show": "lines",
}


@pytest.fixture(scope="module")
def load():
    robot = load_robot("ev3")
    return Firmware(robot, standins_for(World(robot, Arena(), LEVELS["ideal"], 0))).load


def begins_with(function, names):
    return list(inspect.signature(function).parameters)[: len(names.split())] == names.split()


def test_the_simulator_has_the_names_that_were_documented(load):
    assert [
        (m, name) for m, names in NAMES.items() for name in names.split() if not hasattr(load(m), name)
    ] == []


def test_the_documented_calls_keep_their_parameters(load):
    for module, functions in FIRST_PARAMETERS.items():
        for name, parameters in functions.items():
            assert begins_with(getattr(load(module), name), parameters), name
    for name, parameters in ROVER.items():
        assert begins_with(getattr(load("lib.rover").Rover, name), f"self {parameters}"), name


@pytest.mark.parametrize(
    ("example", "hub"), [("square", "ev3"), ("route", "spike"), ("spin_180", "spike"), ("stop_short", "ev3")]
)
def test_an_example_still_builds_and_ends_well(example, hub):
    program = RELEASED / f"{example}.py"
    assert "lib/rover.py" in source_tree(load_robot(hub), program)
    result = CliRunner().invoke(main, ["sim", "--empty", "--robot", hub, "--program", str(program), "--json"])
    assert result.exit_code == 0 and json.loads(result.stdout.splitlines()[-1])["clean"]


@pytest.mark.parametrize("hub", ["ev3", "spike"])
def test_a_robot_file_with_every_setting_opens_whole_and_has_no_gyro(hub):
    path = RELEASED / f"{hub}.toml"
    loaded = load_robot(path).model_dump()
    for table, settings in tomllib.loads(path.read_text(encoding="utf-8")).items():
        assert table == "extends" or settings.items() <= loaded[table].items()
    assert not loaded["ports"]["gyro"]


def test_a_level_file_with_every_setting_and_an_arena_file_open_whole():
    path = RELEASED / "level.toml"
    assert tomllib.loads(path.read_text()).items() <= load_level(str(path)).model_dump().items()
    arena = load_arena(RELEASED / "arena.toml", load_robot("ev3"))
    assert arena.due_order() == [2, 1]
    assert [(post.x_mm, post.y_mm, post.facing_deg, post.lit) for post in arena.post] == [
        (1500, 600, -90, False),
        (2400, -500, 180, True),
    ]


def test_a_table_file_opens_whole():
    path = MISSION / "table.toml"
    loaded = load_arena(path, load_robot(str(MISSION / "robot.toml")))
    assert loaded.model_dump(mode="json", exclude_unset=True) == tomllib.loads(path.read_text())


def test_a_version_2_log_opens_whole():
    log = read_log(MISSION / "simulated-v2.phlog")
    assert (log.program, log.damaged, log.truth.broken_rule) == ("mission.py", False, "")
    assert [(move.line, move.outcome) for move in log.moves[:2]] == [("9", "done"), ("10", "done")]
    assert (len(log.samples), log.truth.poses[-1]) == (160, (2043, 578, -90.1))
    assert (len(log.truth.scenery.things), log.truth.scenery.goal.within_mm) == (3, 15)


def test_a_saved_campaign_can_be_compared():
    saved = load_campaign(MISSION / "campaign.json")
    found = compare(saved, saved)
    assert (found["clean"], found["timed_pairs"], found["differs"]) == ([8, 8], 8, False)
