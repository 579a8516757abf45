"""The connection to a hub with Pybricks.

The links and the messages are those of Pybricks' own service. They run inside this process, so no service is
started, and the hub is free again as soon as the command ends.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal
from bleak.exc import BleakError
from pb_service.hub import protocol
from pb_service.hub.transport import HubLink

from posthunt.errors import JobFailed
from posthunt.hubs.profile import Pybricks
from posthunt.hubs.pybricks_search import Found, find

ANSWER_S = 5.0
SILENCE_S = 5.0

_LOST = (OSError, EOFError, BleakError)  # a time-out is an OSError too
_Result = TypeVar("_Result")


class PybricksLink:
    """Plain calls, each with a time limit. Another thread listens to the hub all the while."""

    def __init__(self, hub: HubLink, portal: BlockingPortal, found: Found) -> None:
        self.name, self.by_radio = found.name, found.by_radio
        self._hub = hub
        self._portal = portal
        self._printed = bytearray()
        self._status: protocol.StatusReport | None = None
        self.firmware = self._read(protocol.FIRMWARE_REVISION_UUID).decode(errors="replace")
        self.kind = protocol.unpack_pnp_id(self._read(protocol.PNP_ID_UUID)).product_id

    def listen(self) -> None:
        self._call(lambda: self._hub.start_notify(protocol.PYBRICKS_COMMAND_EVENT_UUID, self._hear))
        if not self._wait_until(lambda: self._status is not None):
            raise TimeoutError

    def program_is_running(self) -> bool:
        return self._status is not None and self._status.program_running

    def slot(self) -> str:
        """Where a download goes. The hub's buttons choose that."""
        selected = self._status.selected_slot if self._status else None
        return "the only slot" if selected is None else f"slot {selected + 1}"

    def download(self, bundle: bytes, on_progress: Callable[[int], None]) -> None:
        """Stops the program and fills the selected slot, which counts as empty until the last byte."""
        limits = protocol.unpack_capabilities(self._read(protocol.PYBRICKS_HUB_CAPABILITIES_UUID))
        if len(bundle) > limits.max_program_size:
            raise JobFailed(f"The program is too big for this hub's {limits.max_program_size:,} bytes.")
        self._command(protocol.encode_stop_user_program())
        if not self._wait_until(lambda: not self.program_is_running()):
            raise JobFailed("The program on the hub does not stop. Turn the hub off and on, and try again.")
        try:
            self._command(protocol.encode_write_user_program_meta(0))
            for start in range(0, len(bundle), limits.max_user_ram_payload):
                piece = bundle[start : start + limits.max_user_ram_payload]
                self._command(protocol.encode_write_user_ram(start, piece))
                on_progress(start + len(piece))
            self._command(protocol.encode_write_user_program_meta(len(bundle)))
        except (*_LOST, RuntimeError) as error:
            # The slots are in RAM, and reach the hub's storage only as it shuts down.
            raise JobFailed(
                f"Lost the connection, so {self.slot()} is empty. Flash again. To get back what the hub held "
                "at power-on instead, unplug it and take its battery out, without turning it off."
            ) from error

    def send(self, text: bytes) -> None:
        """Types into the running program's standard input."""
        self._command(bytes([protocol.Command.WRITE_STDIN]) + text)

    def read_line(self) -> bytes | None:
        """The next line that the program prints. None if it falls silent, or the link is lost."""
        if not self._wait_until(lambda: b"\n" in self._printed, SILENCE_S):
            return None
        line = bytes(self._printed[: self._printed.index(b"\n") + 1])
        del self._printed[: len(line)]
        return line

    def _hear(self, event: bytes) -> None:
        if event[0] == protocol.Event.STATUS_REPORT:
            self._status = protocol.parse_status_report(event)
        elif event[0] == protocol.Event.WRITE_STDOUT:
            self._printed.extend(event[1:])

    def _read(self, uuid: str) -> bytes:
        return self._call(lambda: self._hub.read_characteristic(uuid))

    def _command(self, command: bytes) -> None:
        self._call(lambda: self._hub.write_characteristic(protocol.PYBRICKS_COMMAND_EVENT_UUID, command))

    def _call(self, job: Callable[[], Awaitable[_Result]]) -> _Result:
        async def in_time() -> _Result:
            with anyio.fail_after(ANSWER_S):
                return await job()

        return self._portal.call(in_time)

    def _wait_until(self, condition: Callable[[], bool], timeout_s: float = ANSWER_S) -> bool:
        deadline = time.monotonic() + timeout_s
        while not condition() and self._hub.is_connected and time.monotonic() < deadline:
            time.sleep(0.01)
        return condition()


@contextlib.contextmanager
def connect(
    link: Pybricks, wanted: str | None, on_guess: Callable[[str], None] = lambda name: None
) -> Iterator[PybricksLink]:
    """A program that is running goes on. `on_guess` may refuse a hub that was just the only one heard."""
    with start_blocking_portal() as portal:
        # A pulled cable also ends the libraries' reading tasks, whose tracebacks would add nothing.
        portal.call(lambda: asyncio.get_running_loop().set_exception_handler(lambda _loop, _context: None))
        found = portal.call(find, link, wanted)
        if found.by_radio and not wanted:
            on_guess(found.name)
        try:
            with _opened(portal, found) as raw:
                hub = PybricksLink(raw, portal, found)
                if hub.kind != link.kind:
                    raise JobFailed(f"{hub.name!r} is another kind of hub. Check --robot and --port.")
                if protocol.parse_version(hub.firmware) < link.oldest:
                    raise JobFailed(f"This hub runs Pybricks {hub.firmware}. {link.how_to_install}")
                hub.listen()
                yield hub
        except _LOST as error:
            if isinstance(error, OSError) and error.filename:
                raise  # a file on this computer
            cure = "Bring it nearer" if found.by_radio else "Plug it in again"
            raise JobFailed(f"Lost the connection to the hub. {cure} and repeat the command.") from error
        except RuntimeError as error:
            raise JobFailed(f"The hub refused ({error}). Turn it off and on, and try again.") from error


@contextlib.contextmanager
def _opened(portal: BlockingPortal, found: Found) -> Iterator[HubLink]:
    """Keeps our errors out of the link's tasks, which would wrap them. One in closing it is of no account."""
    link = portal.wrap_async_context_manager(found.open())
    hub = link.__enter__()
    try:
        yield hub
    finally:
        with contextlib.suppress(*_LOST):
            link.__exit__(None, None, None)
