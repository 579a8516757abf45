"""No command replaces a file that holds a user's data."""

import os
import re
import warnings
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from matplotlib.image import imread

from posthunt import outputs
from posthunt.cli import main
from posthunt.commands import options
from posthunt.errors import BadInput

HUB_LOG = (Path(__file__).parent / "runlog" / "hub-v1.phlog").read_bytes()
SIMULATED_LOG = (Path(__file__).parent / "runlog" / "simulated-v1.phlog").read_bytes()
SEALED = [outputs.PAGE, outputs.PICTURE, outputs.ENCODER_LOG, outputs.CAMPAIGN, outputs.STARTER]
FILE = Path("file")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def posthunt(arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def may_replace(kind, force=False):
    try:
        outputs.check((FILE, kind), force=force)
    except BadInput as error:
        assert "--force" in error.message
        return False
    return True


@pytest.mark.parametrize("kind", SEALED, ids=lambda kind: kind.name)
def test_a_generated_file_gives_way_to_its_own_kind_until_it_is_edited(kind):
    outputs.write(FILE, kind, "1,2\n")
    assert [other for other in [*SEALED, outputs.SIMULATED_LOG] if may_replace(other)] == [kind]
    written = FILE.read_bytes()
    for edited in (written.replace(b"1,2", b"1,3"), written + b"4,5\n", b""):
        FILE.write_bytes(edited)
        assert not may_replace(kind) and may_replace(kind, force=True)


def test_a_simulated_log_gives_way_and_a_hubs_log_does_not():
    for content, gives_way in ((SIMULATED_LOG, True), (HUB_LOG, False), (SIMULATED_LOG + b"note", False)):
        FILE.write_bytes(content)
        assert may_replace(outputs.SIMULATED_LOG) == gives_way


def test_measurements_never_give_way():
    outputs.write(FILE, outputs.MEASUREMENTS, "tread_mm = 112\n")
    assert FILE.read_text() == "tread_mm = 112\n" and not may_replace(outputs.MEASUREMENTS)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_not_even_force_replaces_an_input_under_another_name(link):
    FILE.write_bytes(HUB_LOG)
    link(FILE, "alias")
    with pytest.raises(BadInput, match="already uses that file"):
        outputs.check((Path("alias"), outputs.PAGE), force=True, inputs=[FILE])


def test_a_write_that_fails_leaves_the_old_file(monkeypatch):
    def disk_full(_):
        raise OSError("No space left on device")

    FILE.write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError):
        outputs.write(FILE, outputs.PAGE, "new")
    assert FILE.read_text() == "old" and list(Path().iterdir()) == [FILE]


def test_a_sealed_picture_opens_and_a_japanese_title_makes_no_noise():
    figure = Figure(figsize=(1, 1))
    figure.suptitle("走行.csv")
    with warnings.catch_warnings(action="error"):
        for name in ("a.PNG", "a.svg"):
            outputs.write_picture(Path(name), figure, dpi=50)
    assert imread("a.PNG").shape[:2] == (50, 50)
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


def test_a_glob_after_csv_does_not_cost_the_first_log():
    Path("a.phlog").write_bytes(HUB_LOG)
    Path("b.phlog").write_bytes(HUB_LOG)
    result = posthunt("report --csv a.phlog b.phlog")
    assert (result.exit_code, result.stdout, Path("a.phlog").read_bytes()) == (2, "", HUB_LOG)
    assert not Path("b.html").exists()


# Every command.

OUTPUTS = [
    pytest.param(name, parameter, id=f"{name} {parameter.opts[0]}")
    for name, command in main.commands.items()
    for parameter in command.params
    if isinstance(parameter.type, options.OutputFile)
]
# What a command needs besides its output.
ARGUMENTS = {
    "report": "run.phlog",
    "hall": "--rehearse --out new.toml",
    "calibrate": "run.csv",
    "campaign": "--runs 1 --jobs 1 --program mine.py --empty",
    "sim": "--program mine.py --empty",
}
STILL = "from hw.config import Hub, Settings\nfrom lib.rover import Rover\nwith Rover(Hub, Settings): pass\n"


@pytest.fixture
def inputs():
    Path("run.phlog").write_bytes(HUB_LOG)
    Path("run.csv").write_text("time_s,left_ticks,right_ticks\n0,0,0\n1,9,9\n")
    Path("mine.py").write_text(STILL)


@pytest.mark.parametrize(("name", "parameter"), OUTPUTS)
def test_every_output_of_every_command_spares_a_hubs_log_and_says_so_first(inputs, name, parameter):
    Path("precious.png").write_bytes(HUB_LOG)  # a name that every kind of output accepts
    before = {path: path.read_bytes() for path in Path().iterdir()}
    flag = parameter.opts[0] if isinstance(parameter, click.Option) else ""
    result = posthunt(f"{name} {ARGUMENTS.get(name, '')} {flag} precious.png")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "precious.png: already exists" in result.stderr and "--force" in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert "force" in [each.name for each in main.commands[name].params]


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        (
            "sim --program mine.py --empty --log out.phlog --report out.html",
            ["run.png", "out.phlog", "out.html"],
        ),
        ("report run.phlog --csv out.csv", ["run.html", "out.csv"]),
        ("init", ["robot.toml"]),
        ("hall --rehearse --level ideal --out out.toml", ["out.toml", "hall.toml"]),
        ("tape --rehearse --level ideal --out out.toml", ["out.toml"]),
    ],
)
def test_a_command_runs_twice_and_replaces_an_edit_only_by_force(inputs, arguments, written):
    assert [posthunt(arguments).exit_code for _ in range(2)] == [0, 0]
    for path in map(Path, written):
        generated = path.read_bytes()
        path.write_bytes(generated + b"mine")
        assert posthunt(arguments).exit_code == 2 and path.read_bytes() == generated + b"mine"
        path.write_bytes(generated)
    path.write_bytes(b"mine")
    assert posthunt(f"{arguments} --force").exit_code == 0 and path.read_bytes() != b"mine"


def test_nothing_writes_a_file_behind_the_rules_back():
    """A build has its manifest and its cache, and the bundler uses a scratch folder."""
    package = Path(outputs.__file__).parent
    writes = re.compile(r"\.write_text\(|\.write_bytes\(|\.savefig\(|open\((\w+, )?\"[wxa]")
    writers = {path.name for path in package.rglob("*.py") if writes.search(path.read_text(encoding="utf-8"))}
    assert writers <= {"outputs.py", "folder.py", "memory.py", "image.py"}


@pytest.mark.parametrize("flag", ["--robot", "--level"])
@pytest.mark.parametrize(
    "command",
    [
        "sim --program mine.py --empty --log",
        "campaign --runs 1 --program mine.py --empty --out",
        "hall --rehearse --out",
        "tape --rehearse --out",
    ],
)
def test_not_even_force_replaces_the_robot_or_level_file(inputs, command, flag):
    text = f'extends = "{"ev3" if flag == "--robot" else "gym"}"\n'
    Path("mine.toml").write_text(text)
    assert posthunt(f"{command} mine.toml {flag} mine.toml --force").exit_code == 2
    assert Path("mine.toml").read_text() == text
