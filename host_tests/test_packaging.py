"""The package, installed as a user would install it, and run far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from host_tests.editors import Pyright, from_jedi
from posthunt.build.firmware import firmware_root

ROOT = Path(__file__).resolve().parents[1]
ONE_POST = "[[post]]\nnumber = 1\nx_mm = 1800\ny_mm = 0\nfacing_deg = 180\n"
HURRIED = 'extends = "spike"\n[contest]\ntime_limit_s = 10\n'


def run(*command, cwd, check=True):
    hidden = ("PYTHONPATH", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result.stdout or result.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory, require):
    """A repository of the files as they are now, committed or not."""
    require(shutil.which("git"), "needs git")
    folder = tmp_path_factory.mktemp("clone")
    for name in ("lib", "modes", "hw", "tools"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("main.py", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """Built by way of the source archive, so that this is proved complete too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=clone)
    return next(folder.glob("*.whl"))


def install(source, folder):
    """The `posthunt` command of a new environment, which borrows this one's dependencies but not its code."""
    venv.create(folder)
    places = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    Path(places["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=places["scripts"])
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile")
    run(python, "-m", "pip", "install", *offline, source, cwd=folder)
    root = run(python, "-c", "from posthunt.build.firmware import *; print(firmware_root())", cwd=folder)
    assert Path(root.strip()).is_relative_to(folder)
    return shutil.which("posthunt", path=places["scripts"])


def test_the_wheel_adds_one_top_level_name_and_leaves_nothing_out(wheel, clone):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    tracked = run("git", "ls-files", cwd=clone).splitlines()
    package = {path.removeprefix("tools/") for path in tracked if path.startswith("tools/posthunt/")}
    firmware = {path for path in tracked if path.startswith(("main.py", "lib/", "modes/", "hw/"))}
    assert names == package | {f"posthunt/_firmware/{path}" for path in firmware}


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_it_works_outside_the_checkout(source, wheel, clone, tmp_path):
    posthunt = install(wheel if source == "wheel" else f"git+{clone.as_uri()}", tmp_path / "environment")
    (tmp_path / "one.toml").write_text(ONE_POST)
    (tmp_path / "hurried.toml").write_text(HURRIED)
    (tmp_path / "main.py").write_text("raise SystemExit('a file of the user, not the firmware')")

    printed = run(posthunt, "sim", "one.toml", "--robot", "hurried.toml", "--json", cwd=tmp_path, check=False)
    assert json.loads(printed)["modes"][:2] == ["standby", "search_ahead"]
    built = json.loads(run(posthunt, "build", "--out", "out", "--json", cwd=tmp_path))
    assert "hw/ev3.py" in built["modules"]


def test_inside_a_checkout_that_checkouts_firmware_is_used(clone, monkeypatch):
    monkeypatch.chdir(clone / "modes")
    assert firmware_root() == clone


def test_a_new_teams_folder_passes_its_tests_and_editors_know_the_robot(wheel, tmp_path):
    posthunt = install(wheel, tmp_path / "environment")
    python, team = shutil.which("python", path=Path(posthunt).parent), tmp_path / "our team"
    run(posthunt, "new", team, cwd=tmp_path)
    assert "2 passed" in run(python, "-m", "pytest", cwd=team)

    from lib.mission.attachment import Attachment
    from lib.rover import Rover

    with closing(Pyright(team, python)) as pyright:
        assert pyright.problems(team / "main.py") == pyright.problems(team / "test_missions.py") == []
        for owner, typed in ((Rover, "robot."), (Attachment, "robot.motor('arm').")):
            helps = {name: call.__doc__ for name, call in vars(owner).items() if not name.startswith("_")}
            assert [name for name, text in helps.items() if not text] == []
            text = (team / "main.py").read_text() + f"def third():\n    {typed}"
            for complete in (from_jedi, pyright.completions):
                offered = complete(team / f"{owner.__name__}.py", text)
                assert offered.keys() == helps.keys()
                assert all(helps[name].split("\n")[0] in offered[name] for name in helps)
