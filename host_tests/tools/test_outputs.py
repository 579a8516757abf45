"""No command replaces a file that holds a user's data."""

import os
import warnings
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from matplotlib.image import imread

from posthunt import outputs
from posthunt.cli import main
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
