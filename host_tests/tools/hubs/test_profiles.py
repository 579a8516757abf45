"""A hub is one adapter, one profile and one row; a part is one row."""

import re

import pytest

from posthunt.build.config import config_source
from posthunt.build.firmware import firmware_root, strategies
from posthunt.build.image import compile_tree
from posthunt.errors import BadInput
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.robot_file import load_robot, require_hunt, robot_from
from posthunt.inputs.settings import RobotSpec


def spike(**tables):
    return robot_from({"extends": "spike", **tables}, "mine.toml")


@pytest.mark.parametrize("name", PROFILES)
def test_each_hub_has_its_adapter_and_its_page(name):
    assert (firmware_root() / f"hw/{name}.py").is_file() and (firmware_root() / f"docs/{name}.md").is_file()
    assert load_robot(name).profile is PROFILES[name]


def test_no_code_compares_anything_with_a_hubs_name():
    root = firmware_root()
    files = [file for folder in ("lib", "modes", "hw", "tools") for file in (root / folder).rglob("*.py")]
    names = "|".join(PROFILES)
    comparison = re.compile(rf"""(==|!=|\bcase|startswith\() ?"({names})"|\bif .* in [(\[{{]"({names})\"""")
    assert comparison.search('if hub == "ev3":')
    assert [file.name for file in files if comparison.search(file.read_text(encoding="utf-8"))] == []


def test_an_unknown_hub_is_an_error():
    with pytest.raises(ValueError, match="should be one of ev3"):
        RobotSpec(extends="ev3-nxt")
    with pytest.raises(BadInput, match="no hub is called 'nxt'"):
        compile_tree({}, "nxt")


def test_the_strategies_are_those_of_the_menu():
    assert strategies() == ("classic", "planner")
    with pytest.raises(BadInput, match=r"contest\.strategy: should be one of classic, planner"):
        spike(contest={"strategy": "wiring"})


def test_a_files_own_ports_displace_the_sensors_that_it_never_named():
    robot = spike(ports={"left_motor": "C", "right_motor": "d"}, motors={"arm": "F"})
    assert {name: port for name, port in robot.ports if port} == {
        "left_motor": "C",
        "right_motor": "D",
        "floor": "E",
    }
    assert 'motors = {"arm": "F"}' in config_source(robot)
    with pytest.raises(BadInput, match=r"ports\.front_sonar: the hunt needs"):
        require_hunt(robot)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"motors": {"arm": "A"}}, "motors.arm: port A already holds left_motor"),
        ({"motors": {"arm": "S1"}}, "motors.arm = 'S1': should be one of A,"),
        ({"motors": {"floor": "E"}}, "floor belongs under"),
        ({"motors": {'a"\nb': "E"}}, "a name is at most"),
        ({"motors": "E"}, "should be a table"),
        ({"ports": {"gyro": "A"}}, "ports.gyro = 'A': should be one of HUB"),
        ({"sensors": {"gyro_up": "up"}}, "sensors.gyro_up: should be one of top"),
        ({"contest": {"start_right_mm": -1800}}, "start_right_mm must be within"),
        ({"contest": {"arena_length_mm": 600, "start_inset_mm": 600}}, "start_inset_mm must be less"),
    ],
)
def test_what_cannot_be_built_is_refused_with_its_key(tables, message):
    with pytest.raises(BadInput, match=message):
        spike(**tables)


def test_the_origin_stays_at_a_start_that_is_off_the_middle():
    contest = spike(contest={"arena_width_mm": 1143, "start_right_mm": 400}).contest
    assert contest.bounds_mm() == (-450, 4050, -971.5, 171.5)
