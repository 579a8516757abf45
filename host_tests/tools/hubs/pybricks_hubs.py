"""Pybricks' own fake hub, at the far end of each of the three ways to reach it."""

import asyncio
import os
import queue
import select
import struct
import threading
import tty
from types import SimpleNamespace

import usb.core
from bleak.exc import BleakError
from pb_service.hub import protocol
from pb_service.hub.fake import FakeHub
from pb_service.hub.stream import wire
from pb_service.hub.transport import HubCommandError
from pb_service.hub.usb.fake import FakeHubPort

OLD_PROGRAM = b"the old program"


class Hub(FakeHub):
    """Adds what the firmware does and the fake leaves out, and a link that breaks on cue."""

    def __init__(self, name="Our Hub", **options):
        defaults = {
            "firmware": "4.1.0",
            "profile": (1, 6, 0),
            "max_write_size": 63,
            "max_program_size": 52300,
        }
        super().__init__(name, **defaults | options, program=bytearray(OLD_PROGRAM), program_size=15)
        self.answer = b""  # that its program prints when it is sent an L
        self.commands_left = self.bytes_left = 100_000
        self.listener = None
        self.on_disconnect = lambda: None

    @property
    def stored(self):
        return bytes(self.program[: self.program_size])

    @property
    def running(self):
        return bool(self.status & protocol.StatusFlag.USER_PROGRAM_RUNNING)

    def notify(self, event):
        if self.listener:
            self.listener(event)

    def subscribe(self, listener):
        self.listener = listener
        self.send_status()

    def handle_command(self, command):
        self.commands_left -= 1
        if self.commands_left < 0:
            self.disconnect()
            raise ConnectionError
        if self.running and command[0] == protocol.Command.WRITE_USER_PROGRAM_META:
            self.reject_next = protocol.HubError.BUSY
        super().handle_command(command)

    def run(self):
        """Prints after the reply to a command, as a program would."""
        if self.running and self.stdin == b"L":
            for start in range(0, min(len(self.answer), self.bytes_left), 19):
                self.send_stdout(self.answer[start : start + 19])
            if self.bytes_left < len(self.answer):
                self.disconnect()
        self.stdin.clear()


class SerialPort(FakeHubPort):
    """Pybricks 4.1 on a cable: a real serial port, which is a pty."""

    def __init__(self, hub, pid):
        super().__init__(name=hub.name)
        self.hub, self.vid, self.pid, self.product = hub, 0x0694, pid, "LEGO + Pybricks"
        self.is_pybricks = True
        self._far_end, self._near_end = os.openpty()
        tty.setraw(self._near_end)
        self.device = os.ttyname(self._near_end)
        self._plugged = True
        hub.on_disconnect = lambda: setattr(self, "_plugged", False)
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True)
        self._thread.start()

    async def _serve(self):
        while self._plugged:
            if select.select([self._far_end], [], [], 0.02)[0]:
                was_subscribed, data = self.subscribed, os.read(self._far_end, 4096)
                if self.is_pybricks:
                    await self.write(data)
                if self.subscribed and not was_subscribed:
                    self.hub.subscribe(self.send_event)
        while select.select([self._near_end], [], [], 0)[0] and self.hub.bytes_left < len(self.hub.answer):
            await asyncio.sleep(0.01)  # closing a pty would take back what is still on its way
        os.close(self._far_end)

    def _on_read(self, request):
        for uuid, selector in wire.READ_SELECTORS.items():
            if uuid != protocol.DEVICE_NAME_UUID:
                self._values[selector] = self.hub.read(uuid)
        super()._on_read(request)

    def _on_command(self, tagged):
        try:
            self._refuse_with = self.hub.handle_command(tagged[1:])
        except ConnectionError:
            return
        except HubCommandError as refusal:
            self._refuse_with = refusal.error
        super()._on_command(tagged)
        self.hub.run()

    def send_raw(self, frame):
        os.write(self._far_end, frame)

    def close(self):
        self._plugged, self.hub.answer = False, b""
        self._thread.join()
        os.close(self._near_end)
        super().close()


class Radio:
    """In place of bleak's scanner and its client."""

    def __init__(self, hubs):
        self.hubs = hubs
        self.error = self.hub = None
        self.scans = 0
        self.is_connected = False

    def scanner(self, service_uuids):
        self.scans += 1
        if self.error:
            raise self.error
        return self

    async def advertisement_data(self):
        for hub in self.hubs:
            if not hub.running:
                yield hub, SimpleNamespace(local_name=hub.name, rssi=-50, service_data={})

    def client(self, hub, disconnected_callback):
        self.hub, self.is_connected = hub, True
        hub.on_disconnect = lambda: setattr(self, "is_connected", False)
        return self

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self.is_connected = False

    async def read_gatt_char(self, uuid):
        return self.hub.read(uuid)

    async def start_notify(self, _uuid, callback):
        self.hub.subscribe(lambda event: callback(None, event))

    async def write_gatt_char(self, _uuid, command, response):
        try:
            self.hub.handle_command(command)
        except ConnectionError:
            raise BleakError("Not connected") from None
        self.hub.run()


class Endpoints(list):
    index = 0


class OldBrick:
    """An EV3 with Pybricks 4.0, as pyusb shows it."""

    def __init__(self, hub):
        self.hub = hub
        self.idVendor, self.idProduct, self.bDeviceClass = 0x0694, 0x0005, 0xFF
        self.product = "LEGO MINDSTORMS EV3 + Pybricks"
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
        uuid = next(uuid for uuid, selector in wire.READ_SELECTORS.items() if selector[1] == wValue)
        return b"EV3" if uuid == protocol.DEVICE_NAME_UUID else self.hub.read(uuid)

    def _read(self, _size):
        try:
            return self._replies.get(timeout=0.02)
        except queue.Empty:
            raise usb.core.USBTimeoutError("timed out") from None

    def _write(self, message):
        error = 0
        try:
            if message[0] == 2:
                self.hub.handle_command(message[1:])
            else:
                self.hub.subscribe(lambda event: self._replies.put(b"\x02" + event))
        except ConnectionError:
            raise usb.core.USBError("No such device", errno=19) from None
        except HubCommandError as refusal:
            error = refusal.error
        self._replies.put(struct.pack("<BI", 1, error))
        self.hub.run()
