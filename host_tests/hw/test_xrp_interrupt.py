"""The XRP's tick on real MicroPython, with the heap locked."""

import json
import subprocess
from pathlib import Path

import pytest

from posthunt.build.folder import write_build
from posthunt.build.tree import source_tree
from posthunt.inputs.robot_file import robot_from

SCRIPT = Path(__file__).parents[1] / "loopback" / "xrp_ticks.py"


@pytest.fixture(scope="module")
def found(micropython_129, tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    tree = source_tree(robot_from({"extends": "xrp", "motors": {"arm": 3}}, "test"))
    write_build(folder, {path: module.text.encode() for path, module in tree.items()})
    printed = subprocess.check_output([micropython_129, SCRIPT], cwd=folder, timeout=60)
    return json.loads(printed.splitlines()[-1])


def test_the_tick_counts_reads_a_post_and_adds_up_the_gyro_without_allocating(found):
    errors, has_moved, post_number, turned_deg = found["driving"]
    assert found["hard"] and errors == [None] * 5
    assert has_moved and post_number == 3 and turned_deg == pytest.approx(700, abs=1)


def test_a_device_that_fails_is_marked_and_the_tick_goes_on(found):
    assert found["gyro fails"] == [None, "OSError"]
    error, _duties, connected = found["motor fails"]
    assert error is None and not connected


@pytest.mark.parametrize(
    ("trouble", "error"), [("allocates", "MemoryError"), ("ctrl-c", "KeyboardInterrupt")]
)
def test_any_other_error_brakes_every_motor_and_reaches_the_main_loop(found, trouble, error):
    assert found[trouble] == [error, [0, 0, 0], True]
