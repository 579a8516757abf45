"""Finds the Pybricks hub that the user means: on a cable if there is one, and only then by radio."""

import contextlib
import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

import anyio
from bleak.exc import BleakBluetoothNotAvailableReason as Reason
from bleak.exc import BleakError
from pb_service.hub.ble import BleHubTransport
from pb_service.hub.transport import HubLink, ScanFilter
from pb_service.hub.usb import UsbHubTransport, device_id_for
from pb_service.hub.usb.port import PortInfo

from posthunt.errors import JobFailed
from posthunt.hubs import serial_ports
from posthunt.hubs.profile import Pybricks

PROBE_S = 2.0
SCAN_S = 4.0

_SERIAL_PORT = re.compile(r"COM\d+|/.+", re.IGNORECASE)
_NO_RADIO = {
    Reason.POWERED_OFF: "This computer's Bluetooth is off. Turn it on",
    Reason.NO_BLUETOOTH: "This computer has no Bluetooth. Plug an adapter in",
    Reason.DENIED_BY_USER: "This terminal may not use Bluetooth. Allow it in the privacy settings",
}
_BY_CABLE = "Pybricks 4.1 also works over a USB cable that carries data."


@dataclass(frozen=True)
class Found:
    name: str
    by_radio: bool
    open: Callable[[], AbstractAsyncContextManager[HubLink]]


async def find(link: Pybricks, wanted: str | None) -> Found:
    """`wanted` is a serial port, a hub's name or its Bluetooth address. None asks for the only hub."""
    ports = serial_ports.plugged_in(link)
    wanted = (wanted or "").strip()
    if _SERIAL_PORT.fullmatch(wanted) or (ports and not wanted):
        return await _on_cable(link, wanted or serial_ports.the_only(ports))
    trouble = None
    for port in ports:
        try:
            found = await _on_cable(link, port)
        except JobFailed as error:
            trouble = error  # it may be another hub, or one that is only charging
        else:
            if found.name.casefold() == wanted.casefold():
                return found
    try:
        return await _by_radio(link, wanted) if link.bluetooth else _older_brick(link, wanted)
    except JobFailed as error:
        raise trouble or error from None


async def _on_cable(link: Pybricks, port: str) -> Found:
    place = PortInfo(port)
    open_hub = partial(UsbHubTransport(lambda: [place]).open, device_id_for(place))
    try:
        async with open_hub() as hub:
            with anyio.fail_after(PROBE_S):
                return Found(await hub.read_name(), False, open_hub)
    except (TimeoutError, ConnectionError) as error:
        raise JobFailed(f"The hub on {port} does not run Pybricks 4.1. {link.how_to_install}") from error
    except OSError as error:
        raise serial_ports.refusal(port, error, link) from error


def _older_brick(link: Pybricks, wanted: str) -> Found:
    from posthunt.hubs import ev3_usb  # pybricksdev is slow to import

    if wanted:
        raise JobFailed(f"No EV3 with Pybricks 4.1 is called {wanted!r}. Leave --port out to have it found.")
    return Found("EV3", False, partial(ev3_usb.open_brick, ev3_usb.find_brick(link.how_to_install)))


async def _by_radio(link: Pybricks, wanted: str) -> Found:
    """Listens for a while and not just to the first, which in a hall would be another team's."""
    radio, heard = BleHubTransport(), {}
    try:
        with anyio.move_on_after(SCAN_S):
            async with contextlib.aclosing(radio.discover(ScanFilter())) as adverts:
                async for advert in adverts:
                    heard[advert.id] = advert
    except (BleakError, OSError) as error:
        cause = _NO_RADIO.get(getattr(error, "reason", Reason.UNKNOWN), "Cannot use Bluetooth. Turn it on")
        raise JobFailed(f"{cause}. {_BY_CABLE}") from error

    listing = ", ".join(sorted(f"{hub.name!r} ({hub.address})" for hub in heard.values()))
    hubs = [
        hub
        for hub in heard.values()
        if wanted.casefold() in ("", hub.name.casefold(), hub.address.casefold())
    ]
    if len(hubs) > 1:
        raise JobFailed(f"Several hubs found. Choose one with --port, by name or address: {listing}")
    if hubs:
        return Found(hubs[0].name, True, partial(radio.open, hubs[0].id))
    # A press of that button ends a program, but on an idle hub it turns Bluetooth off or on, for good.
    advice = (
        f"Turn it on, and close {link.app}. Only if its Bluetooth button does not then blink blue, press "
        f"that button until it does. {_BY_CABLE}"
    )
    if heard:
        raise JobFailed(f"No hub is called {wanted!r}; within reach: {listing}. If it is yours: {advice}")
    raise JobFailed(f"No hub with Pybricks found. {advice} With LEGO's firmware: {link.how_to_install}")
