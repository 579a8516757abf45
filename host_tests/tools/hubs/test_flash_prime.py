"""Real pybricksdev, down to its Bluetooth messages, against hubs that answer them."""

import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from bleak.exc import BleakError
from pybricksdev.ble import pybricks as protocol
from pybricksdev.ble.pybricks import Command, Event, HubCapabilityFlag, StatusFlag

from host_tests.tools.hubs.test_flash_ev3 import PROGRAM, unbundle

FLASH = "flash --robot prime --program mine.py"
HUB_LOG = (Path(__file__).parents[1] / "runlog" / "hub-v1.phlog").read_bytes()


class Prime:
    """As bleak shows it, both as a device and as the client that is connected to it."""

    def __init__(self, name, address):
        self.name, self.address = name, address
        self.version, self.kind = b"4.0.1", 0x81
        self.running = False
        self.writes_in_range = 1000
        self.program = b"the old program"
        self._received = b""

    async def connect(self):
        pass

    async def disconnect(self):
        self.on_disconnect(self)

    async def read_gatt_char(self, uuid):
        flags = HubCapabilityFlag.USER_PROG_MULTI_FILE_MPY6
        return {
            protocol.FW_REV_UUID: self.version,
            protocol.SW_REV_UUID: b"1.4.0",
            protocol.PNP_ID_UUID: struct.pack("<BHHH", 1, 0x0397, self.kind, 0),
            protocol.PYBRICKS_HUB_CAPABILITIES_UUID: struct.pack("<HII", 100, flags, 52300),
        }[uuid]

    async def start_notify(self, uuid, callback):
        if uuid == protocol.PYBRICKS_COMMAND_EVENT_UUID:
            self._notify = callback

    def start_program(self):
        self.running = True
        self._notify(0, struct.pack("<BI", Event.STATUS_REPORT, StatusFlag.USER_PROGRAM_RUNNING))

    async def write_gatt_char(self, _uuid, data, _response):
        self.writes_in_range -= 1
        if self.writes_in_range < 0:
            raise BleakError("Not connected")
        command, number = data[0], int.from_bytes(data[1:5], "little")
        if command == Command.COMMAND_WRITE_USER_RAM:
            self._received = self._received[:number] + data[5:]
        elif command == Command.WRITE_USER_PROGRAM_META:
            self.program = self._received[:number]
        elif data == bytes([Command.WRITE_STDIN]) + b"L" and self.running:
            printed = f"hub: button\r\nphlog begin\r\nphlog {HUB_LOG.hex()}\r\nphlog end\r\n".encode()
            for start in range(0, len(printed), 19):
                self._notify(0, bytes([Event.WRITE_STDOUT]) + printed[start : start + 19])
        else:
            assert command == Command.STOP_USER_PROGRAM


@pytest.fixture
def hubs(monkeypatch):
    hubs = [Prime("Our Hub", "AA:01")]

    async def discover(*_args, **_options):
        return {hub.address: (hub, SimpleNamespace(local_name=hub.name)) for hub in hubs}

    def client(hub, disconnected_callback):
        hub.on_disconnect = disconnected_callback
        return hub

    monkeypatch.setattr("bleak.BleakScanner.discover", discover)
    monkeypatch.setattr("pybricksdev.connections.pybricks.BleakClient", client)
    return hubs


@pytest.mark.parametrize("version", [b"3.6.1", b"4.0.1"])
def test_the_only_hub_gets_the_program_unstarted(posthunt, hubs, version):
    hubs[0].version = version
    result = posthunt(FLASH, **PROGRAM)
    assert result.exit_code == 0 and "Our Hub" in result.stdout
    assert set(unbundle(hubs[0].program)) == {"__main__", "helper"}


def test_among_several_hubs_only_the_named_one_is_flashed(posthunt, hubs):
    hubs.insert(0, Prime("Theirs", "AA:02"))
    for port, message in (("", "Choose one with --port"), ("--port ours", "No hub is called 'ours'")):
        result = posthunt(f"{FLASH} {port}", **PROGRAM)
        assert result.exit_code == 1 and message in result.stderr and "'Our Hub' (AA:01)" in result.stderr
    assert posthunt(f"{FLASH} --port 'our hub'").exit_code == 0
    assert [hub.program == b"the old program" for hub in hubs] == [True, False]


@pytest.mark.parametrize(
    ("differences", "message"),
    [
        ({"version": b"3.5.0"}, "Install Pybricks 3.6"),
        ({"kind": 0x80}, "not a SPIKE Prime"),
        ({"writes_in_range": 1}, "Lost the connection"),
    ],
)
def test_the_wrong_hub_or_one_out_of_range_gets_advice(posthunt, hubs, differences, message):
    vars(hubs[0]).update(differences)
    result = posthunt(FLASH, **PROGRAM)
    assert result.exit_code == 1 and message in result.stderr
    assert hubs[0].program == b"the old program"


def test_no_hub_and_no_bluetooth(posthunt, hubs, monkeypatch):
    hubs.clear()
    assert "No hub with Pybricks found" in posthunt(FLASH, **PROGRAM).stderr

    async def no_adapter(*_args, **_options):
        raise BleakError("No Bluetooth adapters found.")

    monkeypatch.setattr("bleak.BleakScanner.discover", no_adapter)
    assert "Cannot use Bluetooth" in posthunt(FLASH).stderr


def test_logs_connects_before_the_run_and_fetches_after_it(posthunt, hubs, monkeypatch):
    monkeypatch.setattr("click.prompt", lambda *_args, **_options: hubs[0].start_program())
    assert posthunt("logs --robot prime").exit_code == 0
    assert Path("logs/run.phlog").read_bytes() == HUB_LOG


@pytest.mark.parametrize("command", ["flash --strategy planner", "build --out out --strategy classic"])
def test_a_command_that_asks_it_to_hunt_says_that_it_cannot(posthunt, hubs, command):
    result = posthunt(f"{command} --robot prime")
    assert result.exit_code == 2 and "prime cannot hunt" in result.stderr
