"""Real mpremote against real MicroPython that stands for an XRP. test_flash_spike.py has the shared steps."""

import shutil
import zipfile
from pathlib import Path

import pytest

from posthunt.runlog.reader import read_log

THEIR_MAIN = "print('their own program')\n"


@pytest.fixture
def xrp(spike_hub):
    (spike_hub.disk / "hub_runtime.mpy").unlink()
    (spike_hub.disk / "main.py").write_text(THEIR_MAIN)
    (spike_hub.disk / "lib" / "XRPLib").mkdir(parents=True)
    (spike_hub.disk / "lib" / "XRPLib" / "board.py").write_text("# the vendor's\n")
    spike_hub.power_cycle("xrp")
    return spike_hub


def contents(hub):
    return {path: path.read_bytes() for path in hub.disk.rglob("*") if path.is_file()}


def test_it_is_flashed_plays_on_one_button_gives_its_log_and_is_restored(posthunt, xrp):
    before, options = contents(xrp), f"--robot xrp --port {xrp.port}"
    assert "verified" in posthunt(f"flash {options}").stdout
    xrp.wait_for(lambda: b"hub: classic" in xrp.printed)
    assert xrp.events("motor R") == []
    xrp.press()
    xrp.wait_for(lambda: xrp.events("turned R"))
    xrp.press()
    saved = xrp.disk / "runlogs" / "run-0001.phlog"
    xrp.wait_for(saved.exists)
    assert xrp.events("motor R")[-1] == 0 and b"Traceback" not in xrp.printed

    assert "A button stopped it" in posthunt(f"logs {options}").stdout
    assert read_log(Path("logs/run-0001.phlog")).samples[-1].right_ticks != 0
    assert posthunt(f"flash --restore {options}").exit_code == 0
    assert contents(xrp) == before | {saved: Path("logs/run-0001.phlog").read_bytes()}


def test_a_pulled_cable_leaves_the_board_starting_its_own_program(posthunt, xrp):
    xrp.cut_when = lambda sent: b"helper.mpy" in sent
    command = f"flash --robot xrp --port {xrp.port} --program mine.py"
    assert "Lost the connection" in posthunt(command, mine="import helper\n", helper="").stderr
    assert (xrp.disk / "main.py").read_text() == THEIR_MAIN


def test_restore_leaves_no_main_on_a_board_that_had_none(posthunt, xrp):
    (xrp.disk / "main.py").unlink()
    before, options = contents(xrp), f"--robot xrp --port {xrp.port}"
    assert posthunt(f"flash {options} --program mine.py", mine="").exit_code == 0
    assert posthunt(f"flash --restore {options}").exit_code == 0
    assert contents(xrp) == before


def test_logs_notices_that_xrpcode_has_replaced_main(posthunt, xrp):
    options = f"--robot xrp --port {xrp.port}"
    posthunt(f"flash {options} --program mine.py", mine="")
    assert "XRPCode" not in posthunt(f"logs {options}").stderr
    (xrp.disk / "main.py").write_text("print('what a Run leaves')\n")
    assert "no longer starts posthunt: XRPCode" in posthunt(f"logs {options}").stderr


@pytest.mark.parametrize(("firmware", "message"), [("xrp, old", "no hard timer"), ("other", "is not an XRP")])
def test_the_files_outlive_the_new_firmware_that_flash_asks_for(posthunt, xrp, firmware, message):
    (xrp.disk / "empty").mkdir()
    (xrp.disk / "Tür's run.py").write_bytes(bytes(range(256)) * 9)
    before, flash = contents(xrp), f"flash --robot xrp --port {xrp.port}"
    xrp.power_cycle(firmware)
    Path("xrp-files.zip").write_bytes(b"another board's")

    xrp.cut_when = lambda sent: b"board.py" in sent
    result = posthunt(f"{flash} --program mine.py", mine="")
    assert "Lost the connection" in result.stderr and "1.26" not in result.stderr
    xrp.cut_when = None
    result = posthunt(f"{flash} --program mine.py")
    assert result.exit_code == 1 and message in result.stderr and "1.26" in result.stderr
    assert "--put-back xrp-files-2.zip" in result.stderr and contents(xrp) == before

    for path in xrp.disk.iterdir():  # as the new firmware formats the disk
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    xrp.power_cycle("xrp")
    xrp.cut_when = lambda sent: sent.count(b"os.rename") == 2
    assert (
        posthunt(f"{flash} --put-back xrp-files-2.zip").exit_code == 1 and not (xrp.disk / "main.py").exists()
    )
    xrp.cut_when = None
    assert posthunt(f"{flash} --put-back xrp-files-2.zip").exit_code == 0
    assert contents(xrp) == before and (xrp.disk / "empty").is_dir()


def test_putting_back_replaces_nothing(posthunt, xrp):
    (xrp.disk / "main.py").unlink()
    flash = f"flash --robot xrp --port {xrp.port}"
    posthunt(f"{flash} --program mine.py", mine="")
    before = contents(xrp)
    with zipfile.ZipFile("saved.zip", "w") as saved:
        saved.writestr("main.py", THEIR_MAIN)
        saved.writestr("lib/XRPLib/board.py", "# older\n")
    assert "another '/lib/XRPLib/board.py', which stays" in posthunt(f"{flash} --put-back saved.zip").stdout
    assert contents(xrp) == before | {xrp.disk / "main.py.stock": THEIR_MAIN.encode()}


def test_only_a_whole_zip_is_put_back(posthunt):
    Path("cut.zip").write_bytes(b"PK\x03\x04")
    result = posthunt("flash --robot xrp --put-back cut.zip")
    assert result.exit_code == 2 and "not a whole zip" in result.stderr
