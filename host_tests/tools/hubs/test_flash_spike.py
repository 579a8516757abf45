"""Real mpremote against real MicroPython, over a loopback socket."""

import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import mpremote.main
import pytest

from posthunt.build.folder import MANIFEST
from posthunt.runlog.reader import read_log

HUB_LOG = (Path(__file__).parents[1] / "runlog" / "hub-v1.phlog").read_bytes()
STOCK_FILES = {"main.py", "hub_runtime.mpy"}

# Two builds whose modules have the same names, so that a mix of them would start, and show it.
SHOWS_ITS_PARTS = "from hub import display\nimport first, second\ndisplay.show(first.BUILD + second.BUILD)\n"

# Its timer callback takes nearly all the time, so that is where a Ctrl-C lands.
BUSY_IN_THE_TIMER = """\
from hw.config import Hub, Settings
from time import ticks_diff, ticks_ms

def tick(now_ms):
    began_ms = ticks_ms()
    while ticks_diff(ticks_ms(), began_ms) < 20:
        pass

hub = Hub(Settings)
try:
    hub.start_tick(tick)
    hub.set_duties(50, 50)
    while True:
        hub.wait_tick()
finally:
    hub.stop()
"""


@pytest.fixture
def flash(posthunt, spike_hub):
    """Flashes the two-part program, as build "a" or "b"."""

    def flash(build):
        part = f"BUILD = '{build}'\n"
        command = f"flash --robot spike --port {spike_hub.port} --program parts.py"
        return posthunt(command, parts=SHOWS_ITS_PARTS, first=part, second=part)

    return flash


@pytest.fixture
def restore(posthunt, spike_hub):
    return lambda: posthunt(f"flash --restore --port {spike_hub.port}")


@pytest.fixture
def plain_mpremote(spike_hub, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))  # not this user's own settings for mpremote

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["mpremote", "connect", spike_hub.port, *arguments.split()])
        assert mpremote.main.main() == 0

    return run


def names(hub):
    return {path.name for path in hub.disk.iterdir()}


def code_folders(hub):
    return sorted(path.name for path in hub.disk.glob("posthunt-????????"))


def contents(hub):
    return {path: path.read_bytes() for path in hub.disk.rglob("*") if path.is_file()}


def shown_at_boot(hub):
    hub.power_cycle()
    hub.wait_for(lambda: hub.events("display"))
    return hub.events("display")[0]


def waits_then_starts(hub):
    hub.wait_for(lambda: any(text.startswith("classic") for text in hub.events("display")))
    ticks = len(hub.events("ticks"))
    hub.wait_for(lambda: len(hub.events("ticks")) >= ticks + 3)
    assert hub.events("motor A") == hub.events("motor B") == []
    hub.press("centre")
    hub.wait_for(lambda: hub.events("motor A") and hub.events("motor B"))


def test_the_firmware_boots_plays_gives_its_log_and_can_be_flashed_over_as_it_drives(
    posthunt, spike_hub, flash
):
    result = posthunt(f"flash --robot spike --port {spike_hub.port}")
    assert result.exit_code == 0 and "verified" in result.stdout and "100%" in result.stderr
    waits_then_starts(spike_hub)
    spike_hub.wait_for(lambda: spike_hub.events("turned A"))
    spike_hub.press("centre")
    saved = spike_hub.disk / "runlogs" / "run-0001.phlog"
    spike_hub.wait_for(saved.exists)
    assert b"Traceback" not in spike_hub.printed

    result = posthunt(f"logs --robot spike --port {spike_hub.port}")
    assert "run-0001.phlog: A button stopped it" in result.stdout and not result.stderr
    assert Path("logs/run-0001.phlog").read_bytes() == saved.read_bytes()
    log = read_log(saved)
    assert not log.damaged and log.samples[-1].left_ticks != 0

    spike_hub.power_cycle()
    waits_then_starts(spike_hub)
    assert flash("a").exit_code == 0
    assert spike_hub.events("motor A")[-1] == spike_hub.events("motor B")[-1] == 0
    spike_hub.wait_for(lambda: spike_hub.events("display")[-1] == "aa")


def test_one_ctrl_c_that_lands_in_the_timer_stops_the_program_and_the_motors(posthunt, spike_hub):
    posthunt(f"flash --robot spike --port {spike_hub.port} --program busy.py", busy=BUSY_IN_THE_TIMER)
    spike_hub.wait_for(lambda: spike_hub.events("ticks") and spike_hub.events("motor B") == [50])
    spike_hub.printed = b""
    with socket.create_connection(spike_hub.address) as terminal:
        terminal.sendall(b"\x03")
        spike_hub.wait_for(lambda: spike_hub.printed.endswith(b">>> "))
    assert b"in _ticks" in spike_hub.printed and b"KeyboardInterrupt" in spike_hub.printed
    assert spike_hub.events("motor B") == [50, 0]


def test_at_every_moment_of_a_flash_the_hub_would_start_one_whole_build(spike_hub, flash):
    def what_would_start():
        launcher = (spike_hub.disk / "main.py").read_text()
        folder = spike_hub.disk / launcher.partition('"/')[2].partition('"')[0]
        return launcher, tuple((path.name, path.read_bytes()) for path in sorted(folder.iterdir()))

    flash("a")
    before, moments = what_would_start(), []
    spike_hub.cut_when = lambda _sent: moments.append(what_would_start())
    flash("b")
    assert len(moments) > 50
    assert set(moments) == {before, what_would_start()} and len(set(moments)) == 2


@pytest.mark.parametrize(
    ("cut_at", "starts"), [(b"second.mpy", "aa"), (b"os.rename", "aa"), (b"os.rmdir", "bb")]
)
def test_a_pulled_cable_leaves_one_build_and_the_next_flash_tidies_up(spike_hub, flash, cut_at, starts):
    flash("a")
    spike_hub.cut_when = lambda sent: cut_at in sent
    result = flash("b")
    assert result.exit_code == 1 and "Lost the connection" in result.stderr
    spike_hub.cut_when = None
    assert shown_at_boot(spike_hub) == starts

    assert flash("c").exit_code == 0
    assert shown_at_boot(spike_hub) == "cc"
    assert names(spike_hub) == {*STOCK_FILES, "main.py.stock", code_folders(spike_hub)[0]}


def test_a_cable_pulled_in_the_first_flash_leaves_legos_menu(spike_hub, flash):
    spike_hub.cut_when = lambda sent: b"second.mpy" in sent
    assert flash("a").exit_code == 1
    assert shown_at_boot(spike_hub) == "LEGO's menu"


@pytest.mark.parametrize(("disk", "message"), [("full", "disk is full"), ("bad", "reads back wrong")])
def test_a_copy_that_fails_is_reported_and_never_started(spike_hub, flash, disk, message):
    flash("a")
    spike_hub.power_cycle(f"spike2, {disk} disk")
    result = flash("b")
    assert result.exit_code == 1 and message in result.stderr
    assert shown_at_boot(spike_hub) == "aa"


def test_flashing_the_same_build_again_mends_a_damaged_file(spike_hub, flash):
    flash("a")
    whole = contents(spike_hub)
    next(spike_hub.disk.rglob("first.mpy")).write_bytes(b"damaged")
    assert flash("a").exit_code == 0
    assert contents(spike_hub) == whole


def test_the_stock_main_is_saved_once_and_restore_leaves_the_hub_as_it_was(spike_hub, flash, restore):
    for folder in ("projects", "runlogs"):
        (spike_hub.disk / folder).mkdir()
        (spike_hub.disk / folder / "mine").write_text("a user's file")
    before = contents(spike_hub)
    assert "main.py.stock" in flash("a").stdout
    assert "main.py.stock" not in flash("b").stdout
    assert len(code_folders(spike_hub)) == 1

    for _ in range(2):
        assert restore().exit_code == 0
        assert contents(spike_hub) == before
    assert shown_at_boot(spike_hub) == "LEGO's menu"


def test_a_main_that_the_user_wrote_later_is_kept_beside_the_stock_one(spike_hub, flash):
    stock = (spike_hub.disk / "main.py").read_text()
    flash("a")
    (spike_hub.disk / "main.py").write_text("print('mine')\n")
    flash("b")
    assert (spike_hub.disk / "main.py.stock").read_text() == stock
    assert (spike_hub.disk / "main.py.1").read_text() == "print('mine')\n"


def test_plain_mpremote_copies_a_build_that_works_and_flash_clears_it(
    posthunt, spike_hub, plain_mpremote, flash
):
    stock = (spike_hub.disk / "main.py").read_text()
    posthunt("build --robot spike --out build")
    plain_mpremote("cp :main.py :main.py.stock")
    plain_mpremote("cp -r build/. :")
    spike_hub.power_cycle()
    waits_then_starts(spike_hub)

    flash("a")
    assert names(spike_hub) == {*STOCK_FILES, "main.py.stock", code_folders(spike_hub)[0]}
    assert (spike_hub.disk / "main.py.stock").read_text() == stock


@pytest.mark.parametrize("backed_up_too_late", [False, True])
def test_restore_brings_the_menu_back_after_a_copy_with_no_backup(
    posthunt, spike_hub, plain_mpremote, restore, backed_up_too_late
):
    posthunt("build --robot spike --out build --program mine.py", mine="import lib_mine\n", lib_mine="")
    plain_mpremote("cp -r build/. :")
    if backed_up_too_late:
        plain_mpremote("cp :main.py :main.py.stock")
    assert MANIFEST in names(spike_hub)
    assert restore().exit_code == 0
    assert names(spike_hub) == STOCK_FILES
    assert shown_at_boot(spike_hub) == "LEGO's menu"


def test_restore_with_nothing_to_restore_says_what_to_install(spike_hub, flash, restore):
    flash("a")
    for name in ("main.py.stock", "hub_runtime.mpy"):
        (spike_hub.disk / name).unlink()
    result = restore()
    assert result.exit_code == 1 and "Install SPIKE 2" in result.stderr
    assert shown_at_boot(spike_hub) == "aa"


def test_a_program_that_dies_at_boot_is_reported(posthunt, spike_hub, monkeypatch):
    monkeypatch.setattr("posthunt.commands.flash.LISTEN_AFTER_RESTART_S", 30)
    result = posthunt(f"flash --robot spike --port {spike_hub.port} --program mine.py", mine="[][1]\n")
    assert "stopped as it started" in result.stderr and "IndexError" in result.stderr


@pytest.mark.parametrize(("firmware", "message"), [("spike3", "runs SPIKE 3"), ("other", "not LEGO's")])
def test_other_firmware_is_recognised_and_left_alone(spike_hub, flash, firmware, message):
    spike_hub.power_cycle(firmware)
    before = contents(spike_hub)
    result = flash("a")
    assert result.exit_code == 1 and message in result.stderr and "Install SPIKE 2" in result.stderr
    assert Path("spike-files.zip").exists()
    assert "2026" in result.stderr and ("--robot prime" in result.stderr) == (firmware == "spike3")
    assert contents(spike_hub) == before


def test_a_hub_that_started_without_its_disk_is_told_how_to_restart(spike_hub, flash, restore):
    spike_hub.power_cycle("spike2, unmounted")
    for result in (flash("a"), restore()):
        assert result.exit_code == 1 and "without its disk" in result.stderr


def test_a_faulty_program_leaves_the_hub_alone(posthunt, spike_hub):
    result = posthunt(f"flash --robot spike --port {spike_hub.port} --program mine.py", mine="f'{1}'\n")
    assert result.exit_code == 2 and "f-strings" in result.stderr
    assert b"raw REPL" not in spike_hub.printed


def test_logs_replaces_no_file_and_takes_damaged_logs_too(posthunt, spike_hub):
    command = f"logs --robot spike --port {spike_hub.port}"
    result = posthunt(command)
    assert result.exit_code == 1 and "holds no log" in result.stderr

    on_hub = {"run-0001.phlog": HUB_LOG, "run-0002.phlog": b"junk", "unfinished.phlog": HUB_LOG[:1100]}
    (spike_hub.disk / "runlogs").mkdir()
    for name, content in on_hub.items():
        (spike_hub.disk / "runlogs" / name).write_bytes(content)
    Path("logs").mkdir()
    Path("logs/run-0001.phlog").write_bytes(b"another hub's")
    Path("logs/run-0002.phlog").write_bytes(b"junk")

    spike_hub.cut_when = lambda sent: b"unfinished.phlog" in sent
    assert "Lost the connection" in posthunt(command).stderr and not Path("logs/unfinished.phlog").exists()
    spike_hub.cut_when = None
    first, second, third, advice = posthunt(command).stdout.splitlines()
    assert "run-0001-2.phlog (fetched before): A fault stopped it" in first
    assert "(fetched before): not a run log" in second
    assert "cut or damaged" in third and "posthunt report" in advice
    assert Path("logs/run-0001.phlog").read_bytes() == b"another hub's"
    assert {path.name: path.read_bytes() for path in (spike_hub.disk / "runlogs").iterdir()} == on_hub


def test_a_port_that_never_answers(posthunt, monkeypatch):
    monkeypatch.setattr("posthunt.hubs.mpremote_link.ANSWER_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        result = posthunt(f"flash --restore --port socket://127.0.0.1:{silent.getsockname()[1]}")
    assert result.exit_code == 1 and "does not answer" in result.stderr and "right button" in result.stderr


@pytest.mark.parametrize(
    ("plugged_in", "message"),
    [
        ([(0x2E8A, 5)], "No SPIKE Prime or Robot Inventor hub found"),
        ([(0x2E8A, 5), (0x0694, 0x10)], "No hub is on {folder}/port1"),
        ([(0x0694, 9), (0x0694, 0x10)], "Choose one with --port"),
    ],
)
def test_only_a_lego_hub_is_chosen_and_only_when_it_is_the_one(posthunt, monkeypatch, plugged_in, message):
    folder = Path.cwd().as_posix()
    ports = [
        SimpleNamespace(device=f"{folder}/port{number}", vid=vid, pid=pid, product=None)
        for number, (vid, pid) in enumerate(plugged_in)
    ]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: ports)
    result = posthunt("flash --restore")
    assert result.exit_code == 1 and message.format(folder=folder) in result.stderr


@pytest.mark.parametrize(
    "flags",
    ["--restore --robot ev3", "--restore --strategy planner", "--put-back mine.py", "--restore --port x://y"],
)
def test_flags_that_make_no_sense(posthunt, flags):
    result = posthunt(f"flash {flags}", mine="")
    assert result.exit_code == 2 and result.stderr.count("\n") == 1
