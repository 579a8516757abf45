"""The connection to Pybricks, through pybricksdev: to an EV3 over USB, or to a Prime hub over Bluetooth."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import usb.core
from bleak import BleakScanner
from bleak.exc import BleakError
from pybricksdev.ble.lwp3.bytecodes import HubKind
from pybricksdev.ble.pybricks import PYBRICKS_SERVICE_UUID, StatusFlag
from pybricksdev.connections.pybricks import PybricksHubBLE, PybricksHubUSB
from pybricksdev.usb import EV3_BOOTLOADER_USB_PID, EV3_USB_PID, LEGO_USB_VID

from posthunt.errors import JobFailed

ANSWER_S = 5.0
CONNECT_S = 20.0  # Bluetooth can be this slow to begin
SCAN_S = 4.0
SLOWEST_BYTES_PER_S = 500

_VERSION = (4, 0)
_OLDEST_ON_PRIME = (3, 6)
_INSTALL_ON_PRIME = "Install Pybricks 3.6 or later on it (see docs/prime.md), and try again."
_VENDOR_CLASS = 0xFF  # how 4.0 presents itself on USB
_INSTALL = "Install Pybricks 4.0 on it with `pybricksdev flash` (see docs/ev3.md), and try again."
_USB_ACCESS = (
    "Close Pybricks Code if it is open. On Linux, allow access with "
    "`pybricksdev udev | sudo tee /etc/udev/rules.d/99-pybricksdev.rules`, then plug the EV3 in again."
)


class PybricksLink:
    """Plain calls round pybricksdev's coroutines, which would wait for ever on a pulled cable."""

    def __init__(self, hub: Any, runner: asyncio.Runner, name: str) -> None:
        self.name = name
        self._hub = hub
        self._runner = runner
        self._printed = bytearray()
        hub.stdout_observable.subscribe(self._printed.extend)

    def program_is_running(self) -> bool:
        self._wait_until(lambda: False, 0.1)  # lets the latest status report in
        return self._running()

    def stop_program(self) -> None:
        self._finish(self._hub.stop_user_program())
        if self.program_is_running() and not self._wait_until(lambda: not self._running(), ANSWER_S):
            raise JobFailed("The program on the hub does not stop. Turn the hub off and on, and try again.")

    def download(self, bundle: bytes) -> None:
        """Fills the selected slot, with a progress bar. The slot counts as empty until the last byte."""
        try:
            self._finish(self._hub.download_user_program(bundle), len(bundle) / SLOWEST_BYTES_PER_S)
        except ValueError as error:
            raise JobFailed(f"The hub refused: {error}") from error

    def send(self, text: str) -> None:
        """Types into the running program's standard input."""
        self._finish(self._hub.write_string(text))

    def read_line(self, timeout_s: float = ANSWER_S) -> bytes | None:
        """The next line that the program prints, without its ending. None if none comes in time."""
        if not self._wait_until(lambda: b"\n" in self._printed, timeout_s):
            return None
        end = self._printed.index(b"\n") + 1
        line = bytes(self._printed[:end])
        del self._printed[:end]
        return line.rstrip(b"\r\n")

    def _running(self) -> bool:
        return bool(self._hub.status_observable.value & StatusFlag.USER_PROGRAM_RUNNING)

    def _wait_until(self, condition: Callable[[], bool], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while not condition() and time.monotonic() < deadline:
            self._runner.run(asyncio.sleep(0.01))
        return condition()

    def _finish(self, job: Awaitable[None], extra_s: float = 0) -> None:
        self._runner.run(asyncio.wait_for(job, ANSWER_S + extra_s))


@contextlib.contextmanager
def connect(over: str, name: str | None = None) -> Iterator[PybricksLink]:
    """The only hub within reach, or the one of that Bluetooth name. A program that is running goes on."""
    with asyncio.Runner() as runner:
        # A pulled cable also ends pybricksdev's reader task, whose traceback would add nothing.
        runner.get_loop().set_exception_handler(lambda _loop, _context: None)
        if over == "USB":
            hub, start, again = PybricksHubUSB(find_device()), _start_ev3, "Plug it in again"
        else:
            name, device = runner.run(_scan(name))
            hub, start, again = PybricksHubBLE(device), _start_prime, "Bring it nearer"
        link = PybricksLink(hub, runner, name or "the hub")
        try:
            start(link, hub)
            yield link
        except (usb.core.USBError, BleakError, TimeoutError) as error:
            raise JobFailed(f"Lost the connection to the hub. {again} and repeat the command.") from error
        except RuntimeError as error:
            raise JobFailed(f"The hub refused ({error}). Turn it off and on, and try again.") from error
        finally:
            with contextlib.suppress(OSError, RuntimeError, BleakError):
                link._finish(hub.disconnect())


def _start_ev3(link: PybricksLink, hub: Any) -> None:
    try:
        link._finish(hub.connect())
    except usb.core.USBError as error:
        raise JobFailed(f"Cannot open the EV3: {error.strerror}. {_USB_ACCESS}") from error
    finally:
        # The version is read before the first message, which newer firmware never answers.
        version = hub.fw_version
        if version and version.release[:2] != _VERSION:
            raise JobFailed(f"This EV3 runs Pybricks {version}, which pybricksdev cannot use. {_INSTALL}")


def _start_prime(link: PybricksLink, hub: Any) -> None:
    link._finish(hub.connect(), CONNECT_S)
    if hub.hub_kind != HubKind.TECHNIC_LARGE:
        raise JobFailed("That is not a SPIKE Prime or Robot Inventor hub. Name yours with --port.")
    if hub.fw_version.release[:2] < _OLDEST_ON_PRIME:
        raise JobFailed(f"This hub runs Pybricks {hub.fw_version}. {_INSTALL_ON_PRIME}")


async def _scan(name: str | None) -> tuple[str, Any]:
    """Listens for a while and not just to the first, which in a hall would be another team's."""
    try:
        heard = await BleakScanner.discover(SCAN_S, return_adv=True, service_uuids=[PYBRICKS_SERVICE_UUID])
    except (BleakError, OSError) as error:
        raise JobFailed("Cannot use Bluetooth. Turn it on, and allow this terminal to use it.") from error
    hubs = [(advert.local_name or "", device) for device, advert in heard.values()]
    listing = ", ".join(sorted(f"{called!r} ({device.address})" for called, device in hubs))
    wanted = (name or "").strip().casefold()
    found = [
        (called, device)
        for called, device in hubs
        if wanted in ("", called.casefold(), device.address.casefold())
    ]
    if len(found) > 1:
        raise JobFailed(f"Several hubs found. Choose one with --port, by name or address: {listing}")
    if not found and hubs:
        raise JobFailed(f"No hub is called {name!r}. Within reach: {listing}")
    if not found:
        raise JobFailed(
            "No hub with Pybricks found. Turn it on, stop its program with its Bluetooth button, and close "
            f"Pybricks Code: its light then blinks blue. If it runs LEGO's firmware: {_INSTALL_ON_PRIME}"
        )
    return found[0]


def find_device() -> Any:
    try:
        devices = list(usb.core.find(find_all=True, idVendor=LEGO_USB_VID))
    except usb.core.NoBackendError as error:
        raise JobFailed(
            "pybricksdev needs libusb to reach the EV3. Install libusb-1.0-0 on Debian, "
            "run `brew install libusb` on macOS, or put libusb-1.0.dll on the PATH on Windows."
        ) from error
    bricks = [device for device in devices if device.idProduct in (EV3_USB_PID, EV3_BOOTLOADER_USB_PID)]
    if not bricks:
        hint = " For a SPIKE hub, add --robot spike or --robot prime." if devices else ""
        raise JobFailed(f"No EV3 found. Turn it on, and connect its port marked PC by USB.{hint}")
    if len(bricks) > 1:
        raise JobFailed("Several EV3 bricks found. Unplug all but one.")
    brick = bricks[0]
    if brick.idProduct == EV3_BOOTLOADER_USB_PID:
        raise JobFailed(f"This EV3 is waiting for a firmware update. {_INSTALL}")
    try:
        product = brick.product or ""
    except (usb.core.USBError, ValueError, NotImplementedError) as error:
        raise JobFailed(
            f"Cannot open the EV3. {_USB_ACCESS} If it runs LEGO's firmware: {_INSTALL}"
        ) from error
    if not product.endswith("Pybricks"):
        raise JobFailed(f"This EV3 does not run Pybricks. {_INSTALL}")
    if brick.bDeviceClass != _VENDOR_CLASS:
        raise JobFailed(
            f"This EV3 seems to run Pybricks 4.1 or later, which pybricksdev cannot use. {_INSTALL}"
        )
    return brick
