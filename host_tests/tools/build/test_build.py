import json
import subprocess
from pathlib import Path

import pytest

from posthunt.build.firmware import firmware_root
from posthunt.build.folder import MANIFEST
from posthunt.build.image import compile_tree, disk_files
from posthunt.build.tree import source_tree
from posthunt.hubs.profiles import PROFILES
from posthunt.inputs.robot_file import BUILT_IN, load_robot, robot_to_build

SMALL = "--out out --program small.py"
WITH_HELPER = {"small": "from helper import VALUE\n", "helper": "VALUE = 1\n"}


def contents(folder="out"):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def long_text(kilobytes):
    return "".join(f"line_{number} = '{number:01000}'\n" for number in range(kilobytes))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_robot_passes_the_language_check_compiles_and_fits(posthunt, name):
    summary = json.loads(posthunt(f"build --out out --robot {name} --json").stdout)
    built = contents()
    assert 0 < summary["bytes"] < summary["limit_bytes"]
    assert set(built) == {*summary["modules"], MANIFEST}
    profile = load_robot(name).profile
    built = source_tree(load_robot(name)) if profile.joins_firmware else built
    assert {hub for hub in PROFILES if f"hw/{hub}.py" in built} == {profile.name}
    assert ({"modes/classic.py", "modes/planner.py"} < set(built)) == profile.hunts
    assert any(path.startswith("lib/hunt/") for path in built) == profile.hunts


@pytest.mark.parametrize("name", PROFILES)
def test_every_example_passes_the_language_check(name):
    examples = sorted((firmware_root() / "docs" / "examples").glob("*.py"))
    assert examples
    for example in examples:
        assert "modes/classic.py" not in source_tree(load_robot(name), example)


def test_the_robot_file_and_the_strategy_reach_the_settings(posthunt):
    Path("ours.toml").write_text('extends = "spike"\n[drive]\ntread_mm = 140.5\n')
    posthunt(f"build {SMALL} --robot ours.toml --strategy planner", small="from hw.config import Settings\n")
    settings = contents()["hw/config.py"].decode()
    assert "tread_mm = 140.5" in settings
    assert 'strategy = "planner"' in settings


def test_a_program_becomes_main_and_brings_only_what_it_imports(posthunt):
    assert posthunt(f"build {SMALL}", **WITH_HELPER, unused="").exit_code == 0
    assert set(contents()) == {"main.py", "helper.py", MANIFEST}


def test_a_program_saved_by_a_windows_editor_builds_the_same(posthunt):
    posthunt("build --out clean --program small.py", small="if 1:\n    print('é')\n")
    Path("small.py").write_bytes("if 1:\r\n    print('é')\r\n".encode("utf-8-sig"))
    posthunt(f"build {SMALL}")
    assert contents() == contents("clean") != {}


@pytest.mark.parametrize(("name", "header"), [("spike", b"M\x05\x02\x1f"), ("ev3", b"M\x06\x00\x1f")])
def test_each_hub_gets_its_own_bytecode(tmp_path, name, header):
    """The header of spike's is that of LEGO's own files: version 5, Unicode, 31-bit integers."""
    (tmp_path / "small.py").write_text("print(1)\n")
    image = compile_tree(source_tree(load_robot(name), tmp_path / "small.py"), name)
    assert image.modules["main.py"].startswith(header)


def test_a_launched_program_is_still_the_main_one(tmp_path, micropython_129):
    (tmp_path / "small.py").write_text('if "é" and __name__ == "__main__":\n    print("started")\n', "utf-8")
    image = compile_tree(source_tree(load_robot("spike"), tmp_path / "small.py"), "spike", mpy_version=6)
    folder, files = disk_files(image)
    (tmp_path / "posthunt_main.mpy").write_bytes(files[f"{folder}/posthunt_main.mpy"])
    command = [micropython_129, "-c", "import posthunt_main"]
    assert subprocess.check_output(command, cwd=tmp_path) == b"started\n"


@pytest.mark.parametrize(("name", "kilobytes"), [("spike", 150), ("ev3", 200), ("prime", 55)])
def test_a_program_that_will_not_fit_is_named_and_nothing_is_written(posthunt, name, kilobytes):
    result = posthunt(f"build {SMALL} --robot {name}", small="import big\n", big=long_text(kilobytes))
    assert result.exit_code == 1
    assert "will not fit" in result.stderr and "big.py" in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"x = 1\nif x\n", "small.py: line 2"),
        (b"import numpy\n", "small.py: line 1: no module numpy"),
        (b"from hw.spike import Hub\n", "no module"),
        (b"from lib import robot\n", "'from lib.module import name'"),
        (b"import main\n", "program's own name"),
        (b"match 1:\n    case 1:\n        pass\n", "small.py: line 1: Pybricks cannot compile this"),
        (b"# caf\xe9\n", "save it as UTF-8"),
        (b"\x00\x01", "small.py"),
    ],
)
def test_a_faulty_program_gets_one_line(posthunt, source, message):
    Path("small.py").write_bytes(source)
    result = posthunt(f"build {SMALL}")
    assert result.exit_code == 2
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert not Path("out").exists()


def test_a_missing_program_is_named(posthunt):
    result = posthunt(f"build {SMALL}")
    assert result.exit_code == 2 and "small.py: No such file" in result.stderr


def test_a_new_build_removes_the_last_ones_files_and_keeps_the_users(posthunt):
    posthunt(f"build {SMALL}", small="from lib.geometry import wrap_deg\nimport helper\n", helper="")
    Path("out/lib/notes.txt").write_text("mine")
    Path("out/helper.py").write_text("edited = True\n")
    assert posthunt(f"build {SMALL}", small="print(2)\n").exit_code == 0
    assert set(contents()) == {"main.py", "helper.py", "lib/notes.txt", MANIFEST}


@pytest.mark.parametrize("built_before", [False, True])
def test_a_users_file_in_the_way_stops_the_build_and_nothing_changes(posthunt, built_before):
    if built_before:
        posthunt(f"build {SMALL}", **WITH_HELPER)
    Path("out").mkdir(exist_ok=True)
    Path("out/main.py").write_text("a week of work")
    before = contents()
    result = posthunt(f"build {SMALL}", **WITH_HELPER)
    assert result.exit_code == 2 and "main.py" in result.stderr
    assert contents() == before


def test_a_manifest_cannot_point_outside_its_folder(posthunt):
    posthunt(f"build {SMALL}", **WITH_HELPER)
    listed = json.loads(Path("out", MANIFEST).read_text())
    Path("out", MANIFEST).write_text(json.dumps(listed | {"../helper.py": listed["helper.py"]}))
    assert posthunt(f"build {SMALL}").exit_code == 0
    assert Path("helper.py").exists()


def test_force_replaces_a_file_in_the_way_but_never_the_programs_own_source(posthunt):
    Path("out").mkdir()
    Path("out/main.py").write_text("old")
    assert posthunt(f"build {SMALL} --force", **WITH_HELPER).exit_code == 0
    assert contents()["main.py"] == WITH_HELPER["small"].encode()
    result = posthunt("build --out . --program small.py --force")
    assert result.exit_code == 2 and "helper.py: the build is made from this file" in result.stderr


def test_a_team_may_have_its_own_lib_under_names_that_are_free(posthunt):
    Path("lib").mkdir()
    Path("lib/helper.py").write_text("from lib.geometry import wrap_deg\nANGLE = wrap_deg(370)\n")
    small = "from lib.helper import ANGLE\nfrom urandom import randint\nprint(ANGLE + randint(1, 1))\n"
    assert posthunt(f"build {SMALL}", small=small).exit_code == 0
    assert {"lib/helper.py", "lib/geometry.py"} < set(contents())
    assert "11" in posthunt("sim --empty --program small.py --json").output.splitlines()

    Path("lib/geometry.py").write_text("")
    result = posthunt(f"build {SMALL}")
    assert result.exit_code == 2 and "the name lib.geometry is taken" in result.stderr


def test_a_program_that_lies_in_an_old_build_gets_todays_firmware(posthunt):
    posthunt(f"build {SMALL}", small="from hw.config import Settings\nfrom lib.geometry import wrap_deg\n")
    Path("out/lib/geometry.py").write_text("# from an earlier version\n")
    assert posthunt("build --out again --program out/main.py").exit_code == 0
    assert b"def wrap_deg" in contents("again")["lib/geometry.py"]


def test_a_program_of_2_gb_gets_one_line(posthunt):
    with Path("small.py").open("wb") as file:
        file.truncate(2**31)
    result = posthunt(f"build {SMALL}")
    assert result.exit_code == 2 and "will not fit" in result.stderr and result.stderr.count("\n") == 1


def test_the_contest_is_not_built_for_a_robot_that_could_not_play_it_but_a_program_is(posthunt):
    Path("ahead.toml").write_text('extends = "ev3"\n[sensors]\nir_facing_deg = 0\n')
    for command in ("build --out out", "flash"):
        result = posthunt(f"{command} --robot ahead.toml")
        assert result.exit_code == 2 and "sensors.ir_facing_deg = 0" in result.stderr
    assert posthunt(f"build {SMALL} --robot ahead.toml", **WITH_HELPER).exit_code == 0


def test_a_robot_with_no_ir_still_gets_the_firmware_for_its_checks():
    robot = load_robot("spike").changed("ports", ir="")
    assert robot_to_build(robot, None, None) == robot


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("[contest]\nstart_inset_mm = 4440", "contest.start_inset_mm"),
        ("[contest]\nstart_right_mm = -1780", "contest.start_right_mm"),
        ("[sensors]\nfloor_right_mm = 120", "sensors.floor_right_mm"),
    ],
)
def test_nor_is_it_built_if_the_line_could_be_crossed_unseen(posthunt, text, key):
    Path("robot.toml").write_text(f'extends = "ev3"\n{text}\n')
    result = posthunt("build --out out --robot robot.toml")
    assert result.exit_code == 2 and key in result.stderr


def test_exit_is_refused_since_no_hub_has_it(posthunt):
    result = posthunt(f"build {SMALL}", small="exit(1)\n")
    assert result.exit_code == 2 and "raise SystemExit" in result.stderr


def test_a_manifest_that_no_build_wrote_is_kept(posthunt):
    Path("mine").mkdir()
    Path("mine/posthunt-build.json").write_text('{"notes": "mine"}')
    assert posthunt("build --out mine").exit_code == 2
    assert Path("mine/posthunt-build.json").read_text() == '{"notes": "mine"}'
