"""An EV3 with Pybricks 4.0, whose USB is no serial port. Only pybricksdev speaks it."""

import contextlib
import struct
from collections.abc import AsyncIterator
from typing import Any

import anyio
import usb.core
from pb_service.hub import protocol
from pb_service.hub.transport import HubLink, NotificationHandler
from pybricksdev.connections.pybricks import PybricksHubUSB
from pybricksdev.usb import EV3_BOOTLOADER_USB_PID, EV3_USB_PID, LEGO_USB_VID

from posthunt.errors import JobFailed
from posthunt.hubs.serial_ports import none_found

_ANSWER_S = 5.0
_VENDOR_CLASS = 0xFF  # how 4.0 presents itself
_ACCESS = (
    "Close Pybricks Code. On Linux, allow access with "
    "`pybricksdev udev | sudo tee /etc/udev/rules.d/99-pybricksdev.rules`, and plug the EV3 in again."
)


def find_brick(how_to_install: str) -> Any:
    """For when no EV3 shows as a serial port. If there is none with 4.0 either, says what there is."""
    try:
        devices = list(usb.core.find(find_all=True, idVendor=LEGO_USB_VID))
    except usb.core.NoBackendError as error:
        raise JobFailed(
            f"{none_found('EV3 with Pybricks 4.1')} Pybricks 4.0 needs libusb: see docs/ev3.md."
        ) from error
    bricks = [device for device in devices if device.idProduct in (EV3_USB_PID, EV3_BOOTLOADER_USB_PID)]
    if not bricks:
        raise JobFailed(none_found("EV3"))
    if len(bricks) > 1:
        raise JobFailed("Several EV3 bricks found. Unplug all but one.")
    brick = bricks[0]
    if brick.idProduct == EV3_BOOTLOADER_USB_PID:
        raise JobFailed(f"This EV3 is waiting for a firmware update. {how_to_install}")
    try:
        product = brick.product or ""
    except (usb.core.USBError, ValueError, NotImplementedError) as error:
        raise JobFailed(
            f"Cannot open the EV3. {_ACCESS} If it runs LEGO's firmware: {how_to_install}"
        ) from error
    if not product.endswith("Pybricks"):
        raise JobFailed(f"This EV3 does not run Pybricks. {how_to_install}")
    if brick.bDeviceClass != _VENDOR_CLASS:
        raise JobFailed("This computer has given the EV3 no serial port. Plug it in again.")
    return brick


@contextlib.asynccontextmanager
async def open_brick(device: Any) -> AsyncIterator[HubLink]:
    brick = _Brick(device)
    try:
        with anyio.fail_after(_ANSWER_S):
            await brick.connect()
    except usb.core.USBError as error:
        raise JobFailed(f"Cannot open the EV3: {error.strerror}. {_ACCESS}") from error
    try:
        yield _Link(brick)
    finally:
        with contextlib.suppress(OSError), anyio.move_on_after(_ANSWER_S):
            await brick.disconnect()


class _Brick(PybricksHubUSB):
    def characteristics(self) -> dict[str, bytes]:
        """What pybricksdev learnt as it connected, in the form that other hubs give it."""
        limits = (self._max_write_size, self._capability_flags, self._max_user_program_size)
        return {
            protocol.DEVICE_NAME_UUID: self._hub_name.encode(),
            protocol.FIRMWARE_REVISION_UUID: str(self.fw_version).encode(),
            protocol.PNP_ID_UUID: struct.pack("<BHHH", 1, protocol.LEGO_COMPANY_ID, protocol.HubType.EV3, 0),
            protocol.PYBRICKS_HUB_CAPABILITIES_UUID: struct.pack("<HII", *limits),
        }


class _Link(HubLink):
    def __init__(self, brick: _Brick) -> None:
        self._brick = brick

    @property
    def is_connected(self) -> bool:
        return True  # a pulled cable shows only as silence, or in the next write

    async def read_characteristic(self, uuid: str) -> bytes:
        return self._brick.characteristics()[uuid]

    async def read_name(self) -> str:
        return self._brick.characteristics()[protocol.DEVICE_NAME_UUID].decode()

    async def write_characteristic(self, uuid: str, data: bytes, *, response: bool = True) -> None:
        await self._brick.write_gatt_char(uuid, data, response)

    async def start_notify(self, uuid: str, handler: NotificationHandler) -> None:
        await self._brick.start_notify(uuid, lambda _sender, event: handler(bytes(event)))
