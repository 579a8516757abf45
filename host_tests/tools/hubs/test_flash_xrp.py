"""Real mpremote against real MicroPython that stands for an XRP. test_flash_spike.py has the shared steps."""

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


@pytest.mark.parametrize(("firmware", "message"), [("xrp, old", "no hard timer"), ("other", "is not an XRP")])
def test_the_wrong_firmware_is_named_and_left_alone(posthunt, xrp, firmware, message):
    xrp.power_cycle(firmware)
    before = contents(xrp)
    result = posthunt(f"flash --robot xrp --port {xrp.port} --program mine.py", mine="")
    assert result.exit_code == 1 and message in result.stderr and "1.26" in result.stderr
    assert contents(xrp) == before
