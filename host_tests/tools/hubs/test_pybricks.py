"""`flash` and `logs` through Pybricks' own libraries, down to the wire, against its own fake hub."""

import asyncio
import contextlib
import fcntl
import importlib
import io
import os
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pybricksdev.cli
import pytest
import usb.core
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason
from pb_service.hub.protocol import HubType
from pybricksdev.compile import compile_multi_file

from host_tests.scenes import post
from host_tests.tools.hubs.pybricks_hubs import OLD_PROGRAM, Hub, OldBrick, Radio, SerialPort
from posthunt.build.image import compile_tree
from posthunt.build.tree import source_tree
from posthunt.inputs.robot_file import load_robot
from posthunt.runlog.reader import read_log

PROGRAM = {"mine": "import helper\n", "helper": f"TEXT = '{'x' * 300}'\n"}
HUB_LOG = (Path(__file__).parents[1] / "runlog" / "hub-v1.phlog").read_bytes()
PRINTED = "".join(
    ["hub: button\r\nphlog begin\r\n"]
    + [f"phlog {HUB_LOG[start : start + 128].hex()}\r\n" for start in range(0, len(HUB_LOG), 128)]
    + ["phlog end\r\n"]
)
WAYS = ["prime by cable", "prime by radio", "ev3 by cable", "ev3 with 4.0"]


@pytest.fixture
def desk(monkeypatch, tmp_path):
    """`desk.add(way)` gives a new hub that is reached in that way."""
    desk = SimpleNamespace(ports=[], bricks=[], radio=Radio([]))

    def add(way, **options):
        is_ev3 = way.startswith("ev3")
        old = {"firmware": "4.0.1", "profile": (1, 5, 0)} if way.endswith("4.0") else {}
        kind = HubType.EV3 if is_ev3 else HubType.TECHNIC_LARGE_HUB
        hub = Hub(**{"hub_type": kind} | old | options)
        if way.endswith("cable"):
            desk.ports.append(SerialPort(hub, 0x0005 if is_ev3 else 0x0009))
        elif is_ev3:
            desk.bricks.append(OldBrick(hub))
        else:
            desk.radio.hubs.append(hub)
        return hub

    desk.add = add
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: desk.ports)
    monkeypatch.setattr("usb.core.find", lambda **_: desk.bricks)
    monkeypatch.setattr("pb_service.hub.ble.BleakScanner", desk.radio.scanner)
    monkeypatch.setattr("pb_service.hub.ble.BleakClient", desk.radio.client)
    monkeypatch.setattr("click.get_app_dir", lambda name: str(tmp_path / "settings" / name))
    yield desk
    for port in desk.ports:
        port.close()


@pytest.fixture
def flash(posthunt):
    def flash(way="prime", flags=None):
        if flags is None:
            flags = "--port 'our hub'" if way.endswith("radio") else ""
        return posthunt(f"flash --robot {way.split()[0]} --program mine.py {flags}", **PROGRAM)

    return flash


@pytest.fixture
def logs(posthunt, monkeypatch):
    """Over Bluetooth the program starts once `logs` has connected."""

    def logs(way, hub):
        hub.set_program_running(not way.endswith("radio"))
        monkeypatch.setattr("click.prompt", lambda *_args, **_options: hub.set_program_running(True))
        return posthunt(f"logs --robot {way.split()[0]}")

    return logs


def modules(bundle):
    found = {}
    while bundle:
        size = int.from_bytes(bundle[:4], "little")
        name, _, rest = bundle[4:].partition(b"\0")
        found[name.decode()], bundle = rest[:size], rest[size:]
    return found


def one_line(result):
    assert result.exit_code == 1 and result.stderr.count("\n") == 1, result.output
    return result.stderr


@pytest.mark.parametrize("way", WAYS)
def test_flash_fills_the_selected_slot_says_which_and_leaves_nothing_running(desk, flash, way):
    hub = desk.add(way, selected_slot=2)
    hub.set_program_running(not way.endswith("radio"))
    threads = set(threading.enumerate())
    result = flash(way)
    assert result.exit_code == 0 and "what slot 3 held" in result.stdout
    assert ("Install Pybricks 4.1" in result.stderr) == way.endswith("4.0")
    assert (
        list(modules(hub.stored)) == ["__main__", "helper"] and b"x" * 300 in hub.stored
    )  # 4.1 runs the first
    assert not hub.running and not desk.radio.is_connected
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)  # one that has been told to end may not have yet
        assert not thread.is_alive(), thread
    assert desk.radio.scans == way.endswith("radio")


def test_pybricks_3_6_has_one_slot(desk, flash):
    hub = desk.add("prime by radio", firmware="3.6.1", profile=(1, 4, 0))
    assert "what the only slot held" in flash("prime by radio").stdout
    assert list(modules(hub.stored)) == ["__main__", "helper"]


@pytest.mark.parametrize("way", WAYS)
def test_a_link_that_drops_leaves_no_half_of_a_program_and_says_how_to_go_back(desk, flash, way):
    hub = desk.add(way)
    hub.commands_left = 5
    result = flash(way)
    assert result.exit_code == 1 and "slot 1 is empty" in result.stderr and "battery out" in result.stderr
    assert hub.program and hub.stored == b""


def test_a_hub_that_was_only_heard_is_flashed_after_asking_once(desk, flash, monkeypatch):
    hub = desk.add("prime by radio")
    assert "give --port 'Our Hub'" in one_line(flash())  # a script, which cannot be asked

    monkeypatch.setattr("posthunt.commands.flash.sys", SimpleNamespace(stdin=Mock(isatty=lambda: True)))
    monkeypatch.setattr("click.confirm", asked := Mock(side_effect=[False, True, False, True, False]))
    assert "Nothing was flashed" in one_line(flash())
    assert hub.commands == [] and "'Our Hub'" in asked.call_args.args[0]
    assert (flash().exit_code, flash().exit_code, asked.call_count) == (0, 0, 2)

    hub.name = "Theirs"
    assert flash().exit_code == 1
    hub.name = "Pybricks Hub"  # as is every hub that nobody named
    assert (flash().exit_code, flash().exit_code) == (0, 1)


@pytest.mark.parametrize("way", ["prime by cable", "prime by radio"])
def test_among_several_hubs_only_the_named_one_is_flashed(desk, flash, way):
    theirs, ours = desk.add(way, name="Theirs", address="AA:02"), desk.add(way)
    assert "Choose one with --port" in one_line(flash())
    assert "blink blue" in one_line(flash(flags="--port ours"))
    assert flash(flags="--port 'our hub'").exit_code == 0
    assert theirs.stored == OLD_PROGRAM != ours.stored


@pytest.mark.parametrize(
    ("way", "options", "message"),
    [
        ("prime by radio", {"firmware": "3.5.0"}, "runs Pybricks 3.5.0. Install Pybricks 4.1"),
        ("prime by radio", {"hub_type": HubType.TECHNIC_HUB}, "another kind of hub"),
        ("ev3 by cable", {"max_program_size": 100}, "too big"),
        ("ev3 with 4.0", {"max_program_size": 100}, "too big"),
    ],
)
def test_the_wrong_hub_keeps_its_program(desk, flash, way, options, message):
    hub = desk.add(way, **options)
    result = flash(way)
    assert result.exit_code == 1 and message in result.stderr and hub.commands == []


def test_a_hub_on_a_cable_with_legos_firmware(desk, flash, monkeypatch):
    monkeypatch.setattr("posthunt.hubs.pybricks_search.PROBE_S", 0.05)
    desk.add("prime by cable")
    desk.ports[0].is_pybricks = False
    assert "does not run Pybricks 4.1. Install" in one_line(flash())
    assert "does not run Pybricks 4.1. Install" in one_line(flash(flags="--port 'our hub'"))
    desk.add("prime by radio")
    assert flash("prime by radio").exit_code == 0


@pytest.mark.parametrize(("robot", "app"), [("prime", "Pybricks Code"), ("spike", "LEGO's app")])
def test_a_port_that_is_in_use_forbidden_or_gone(desk, flash, monkeypatch, robot, app):
    desk.add("prime by cable")
    device, real_open = desk.ports[0].device, os.open
    with open(device) as other_program:
        fcntl.flock(other_program, fcntl.LOCK_EX)
        assert f"Another program is using {device}. Close {app}" in one_line(flash(robot, f"--port {device}"))
    assert "No hub is on" in one_line(flash(robot, f"--port {Path.cwd() / 'gone'}"))

    def forbidden(path, *args, **options):
        if path == device:
            raise PermissionError(13, "Permission denied")
        return real_open(path, *args, **options)

    monkeypatch.setattr("os.open", forbidden)
    assert "no permission" in one_line(flash(robot, f"--port {device}"))


def test_a_hub_with_pybricks_is_not_taken_for_one_with_legos_firmware(desk, flash):
    desk.add("prime by cable")
    assert "runs Pybricks. Give --robot prime" in one_line(flash("spike"))


def test_no_hub_and_no_bluetooth(desk, flash):
    assert "Only if its Bluetooth button does not then blink blue" in one_line(flash())
    desk.radio.error = BleakBluetoothNotAvailableError("", BleakBluetoothNotAvailableReason.POWERED_OFF)
    assert "Bluetooth is off" in one_line(flash())


def test_an_ev3_that_is_not_there(desk, flash, monkeypatch):
    assert "No EV3 found" in one_line(flash("ev3")) and not desk.radio.scans
    monkeypatch.setattr("usb.core.find", Mock(side_effect=usb.core.NoBackendError()))
    assert "4.0 needs libusb" in one_line(flash("ev3"))


@pytest.mark.parametrize(
    ("differences", "message"),
    [
        ({"product": "EV3"}, "does not run Pybricks"),
        ({"idProduct": 0x0006}, "waiting for a firmware update"),
        ({"bDeviceClass": 0xEF}, "no serial port"),
        ({"reset": Mock(side_effect=usb.core.USBError("Access denied", errno=13))}, "pybricksdev udev"),
    ],
)
def test_an_ev3_that_has_no_serial_port(desk, flash, differences, message):
    desk.add("ev3 with 4.0")
    vars(desk.bricks[0]).update(differences)
    assert message in one_line(flash("ev3"))


def test_the_makers_bundler_makes_the_same_of_a_built_folder(posthunt, monkeypatch):
    def disassemble(command, **_):
        """Its disassembler, in this process: a new one for each module would take ten times as long."""
        monkeypatch.setattr("sys.argv", command[2:])
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            importlib.import_module(command[2]).main()
        return printed.getvalue()

    posthunt("build --out build")
    monkeypatch.setattr("subprocess.check_output", disassemble)
    theirs = modules(asyncio.run(compile_multi_file("build/main.py", 6)))
    ours = modules(compile_tree(source_tree(load_robot("ev3")), "ev3").bundle())
    assert ours == theirs and next(iter(ours)) == "__main__" and "modes.planner" in ours


def test_pybricksdevs_own_command_stores_a_built_folder(posthunt, desk, monkeypatch):
    hub = desk.add("ev3 with 4.0")
    posthunt("build --out build --program mine.py", **PROGRAM)
    monkeypatch.setattr("usb.core.find", lambda custom_match: desk.bricks[0])
    monkeypatch.setattr("sys.argv", ["pybricksdev", "run", "usb", "--no-start", "build/main.py"])
    pybricksdev.cli.main()
    assert list(modules(hub.stored)) == ["__main__", "helper"]


@pytest.mark.parametrize("command", ["flash --strategy planner", "build --out out --strategy classic"])
def test_a_command_that_asks_prime_to_hunt_says_that_it_cannot(posthunt, command):
    result = posthunt(f"{command} --robot prime")
    assert result.exit_code == 2 and "prime cannot hunt" in result.stderr


@pytest.mark.parametrize("way", WAYS)
def test_logs_fetches_the_run_and_keeps_what_came_before_the_link_dropped(desk, logs, monkeypatch, way):
    hub = desk.add(way)
    hub.answer = PRINTED.encode()
    assert logs(way, hub).exit_code == 0 and Path("logs/run.phlog").read_bytes() == HUB_LOG

    if way.endswith("4.0"):
        monkeypatch.setattr(
            "posthunt.hubs.pybricks_link.SILENCE_S", 1
        )  # there a pulled cable is only silence
    hub.bytes_left = 2500
    result = logs(way, hub)
    assert result.exit_code == 1 and "half-way" in result.stderr and "cut or damaged" in result.stdout
    assert Path("logs/run.phlog").read_bytes() == HUB_LOG and read_log(Path("logs/run-2.phlog")).samples
    assert hub.running and hub.stored == OLD_PROGRAM


def test_the_firmware_sends_its_last_run_when_asked_even_from_standby(desk, logs, stage):
    def fetch():
        printed = bytearray()
        scene.simulation.console.listener = printed.extend
        scene.simulation.console.typed += b"L"
        scene.wait(1000)
        hub.answer = bytes(printed)
        return logs("ev3", hub)

    hub, scene = desk.add("ev3 by cable"), stage(post(1, 1800, 0))
    assert "holds no log" in one_line(fetch())
    scene.press()
    scene.wait(3000)
    scene.press()
    assert "run.phlog: A button stopped it" in fetch().stdout
    scene.press()
    assert scene.mode == "standby" and "(fetched before)" in fetch().stdout


def test_a_hub_with_nothing_to_send_says_why(posthunt, desk, logs, monkeypatch):
    hub = desk.add("prime by radio")
    monkeypatch.setattr("click.prompt", Mock())
    assert "No program is running" in one_line(posthunt("logs --robot prime"))
    monkeypatch.setattr("posthunt.hubs.pybricks_link.SILENCE_S", 0.05)
    assert "sends no log" in one_line(logs("prime by radio", hub)) and not Path("logs").exists()


@pytest.mark.parametrize(
    "saved",
    [
        PRINTED.encode("utf-8-sig"),
        (PRINTED[:900] + "\nL" + PRINTED[13:].replace("\r\n", "  \n") + "hub: ready\n\n").encode(),
        PRINTED.replace("\r\nphlog", "\r\nhub: 1 wiring\r\nphlog").encode("cp1252") + b"\xe9",
        "\n".join(line[at : at + 79] for line in PRINTED.splitlines() for at in range(0, 300, 79)).encode(),
        PRINTED.replace("\r\n", "\r").encode(),
    ],
    ids=["as it is", "asked twice", "among messages", "wrapped", "carriage returns"],
)
def test_report_opens_a_log_that_was_copied_out_of_a_console(posthunt, saved):
    Path("run.phlog").write_bytes(HUB_LOG)
    Path("copied.txt").write_bytes(saved)
    assert read_log(Path("copied.txt")) == read_log(Path("run.phlog"))
    assert posthunt("report copied.txt").exit_code == 0 and Path("copied.html").exists()


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (PRINTED.encode("utf-16"), "UTF-8"),
        (b"{\\rtf1 " + PRINTED.replace("\r\n", "\\\n").encode(), "plain text"),
        (PRINTED[400:].encode(), "scrolled out"),
        (b"phlog begin\nphlog end\n", "no log to send"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_copy_that_cannot_be_read_says_why(posthunt, saved, message):
    Path("copied.txt").write_bytes(saved)
    result = posthunt("report copied.txt")
    assert result.exit_code == 2 and message in result.stderr


def test_a_line_lost_on_the_way_ends_the_log_there(tmp_path):
    lines = PRINTED.splitlines(keepends=True)
    (tmp_path / "copied.txt").write_text("".join(lines[:11] + lines[12:]))
    assert read_log(tmp_path / "copied.txt").damaged
