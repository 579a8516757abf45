"""Real pybricksdev, from its bundler down to its USB messages, against a brick that answers them."""

import queue
import struct
from types import SimpleNamespace
from unittest.mock import Mock

import pybricksdev.cli
import pytest
import usb.core
from pybricksdev.ble.pybricks import Command, Event, HubCapabilityFlag, StatusFlag

from posthunt.build.image import bundled_name, compile_tree, pybricks_bundle
from posthunt.build.tree import source_tree
from posthunt.inputs.robot_file import load_robot

FLASH = "flash --program mine.py"
PROGRAM = {"mine": "import helper\n", "helper": f"TEXT = '{'x' * 300}'\n"}


class Endpoints(list):
    index = 0


class Brick:
    """An EV3 with Pybricks 4.0, as pyusb shows it. Like the real one, it takes no program while one runs."""

    def __init__(self):
        self.idVendor = 0x0694
        self.idProduct, self.bDeviceClass, self.product = 0x0005, 0xFF, "LEGO MINDSTORMS EV3 + Pybricks"
        self.version = b"4.0.1"
        self.room_bytes = 191 * 1024
        self.running = True
        self.messages_until_unplugged = 1000
        self.program = b"the old program"
        self._received = b""
        self._replies = queue.SimpleQueue()

    def reset(self):
        pass

    def set_configuration(self):
        pass

    def get_active_configuration(self):
        to_host = SimpleNamespace(bEndpointAddress=0x81, wMaxPacketSize=64, read=self._read)
        to_brick = SimpleNamespace(bEndpointAddress=0x01, wMaxPacketSize=64, write=self._write)
        return {(0, 0): Endpoints([to_host, to_brick])}

    def ctrl_transfer(self, wValue, **_):
        capabilities = struct.pack(
            "<HIIB", 63, HubCapabilityFlag.USER_PROG_MULTI_FILE_MPY6, self.room_bytes, 4
        )
        return {0x2A00: b"EV3", 0x2A26: self.version, 0x2A28: b"1.5.0", 0x0003: capabilities}[wValue]

    def _read(self, _size):
        try:
            return self._replies.get(timeout=0.02)
        except queue.Empty:
            raise usb.core.USBTimeoutError("timed out") from None

    def _write(self, message):
        self.messages_until_unplugged -= 1
        if self.messages_until_unplugged < 0:
            raise usb.core.USBError("No such device", errno=19)
        is_command, command = message[0] == 2, message[1]
        refused = is_command and self.running and command != Command.STOP_USER_PROGRAM
        if is_command and not refused:
            self._obey(command, int.from_bytes(message[2:6], "little"), message[6:])
        self._replies.put(struct.pack("<BI", 1, refused))
        status = StatusFlag.USER_PROGRAM_RUNNING if self.running else 0
        self._replies.put(struct.pack("<BBI", 2, Event.STATUS_REPORT, status))

    def _obey(self, command, number, data):
        if command == Command.STOP_USER_PROGRAM:
            self.running = False
        elif command == Command.COMMAND_WRITE_USER_RAM:
            self._received = self._received[:number] + data
        elif command == Command.WRITE_USER_PROGRAM_META:
            self.program = self._received[:number]
        else:
            raise AssertionError(f"flashing has no use for command {command}")


@pytest.fixture
def brick(monkeypatch):
    brick = Brick()
    monkeypatch.setattr("usb.core.find", lambda **_: [brick])
    return brick


def unbundle(bundle):
    modules = {}
    while bundle:
        size = int.from_bytes(bundle[:4], "little")
        name, _, rest = bundle[4:].partition(b"\0")
        modules[name.decode()], bundle = rest[:size], rest[size:]
    return modules


def test_the_real_bundler_finds_every_module_of_the_firmware():
    tree = source_tree(load_robot("ev3"))
    bundle = pybricks_bundle(tree)
    image = compile_tree(tree, "ev3")
    assert unbundle(bundle) == {bundled_name(path): mpy for path, mpy in image.modules.items()}
    assert len(bundle) == image.size_bytes
    assert {"__main__", "hw.ev3", "hw.config", "lib.position.odometry", "modes.planner"} < set(
        unbundle(bundle)
    )


def test_flash_stops_the_running_program_and_stores_the_new_one_unstarted(posthunt, brick):
    assert posthunt(FLASH, **PROGRAM).exit_code == 0
    assert set(unbundle(brick.program)) == {"__main__", "helper"}
    assert b"x" * 300 in unbundle(brick.program)["helper"]
    assert not brick.running


def test_pybricksdevs_own_command_stores_a_built_folder(posthunt, brick, monkeypatch):
    posthunt("build --out build --program mine.py", **PROGRAM)
    brick.running = False
    monkeypatch.setattr("usb.core.find", lambda custom_match: brick if custom_match(brick) else None)
    monkeypatch.setattr("sys.argv", ["pybricksdev", "run", "usb", "--no-start", "build/main.py"])
    pybricksdev.cli.main()
    assert set(unbundle(brick.program)) == {"__main__", "helper"}


def test_a_pulled_cable_leaves_an_empty_slot(posthunt, brick):
    brick.messages_until_unplugged = 7
    result = posthunt(FLASH, **PROGRAM)
    assert result.exit_code == 1 and "Lost the connection" in result.stderr
    assert brick.program == b""


@pytest.mark.parametrize(
    ("differences", "message"),
    [
        ({"product": "EV3"}, "does not run Pybricks"),
        ({"idProduct": 0x0006}, "waiting for a firmware update"),
        ({"bDeviceClass": 0xEF}, "Pybricks 4.1 or later"),
        ({"version": b"4.1.0b1"}, "runs Pybricks 4.1.0b1"),
        ({"idProduct": 0x0009}, "add --robot spike"),
        ({"room_bytes": 100}, "too big"),
    ],
)
def test_the_wrong_brick_gets_advice_and_keeps_its_program(posthunt, brick, differences, message):
    vars(brick).update(differences)
    result = posthunt(FLASH, mine=PROGRAM["helper"])
    assert result.exit_code == 1 and message in result.stderr
    assert brick.program == b"the old program"


def test_no_brick(posthunt):
    result = posthunt(FLASH, **PROGRAM)
    assert result.exit_code == 1 and "No EV3 found" in result.stderr


def test_a_computer_without_libusb_is_told_to_install_it(posthunt, monkeypatch):
    monkeypatch.setattr("usb.core.find", Mock(side_effect=usb.core.NoBackendError()))
    result = posthunt(FLASH, mine="")
    assert result.exit_code == 1 and "Install libusb" in result.stderr


def test_a_user_without_access_is_given_the_udev_line(posthunt, brick):
    brick.reset = Mock(side_effect=usb.core.USBError("Access denied", errno=13))
    result = posthunt(FLASH, mine="")
    assert result.exit_code == 1 and "pybricksdev udev" in result.stderr
