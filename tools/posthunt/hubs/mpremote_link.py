"""The connection to a hub whose MicroPython has a REPL and a disk, through mpremote."""

import contextlib
import errno
import hashlib
import io
import stat
import time
from collections.abc import Callable, Iterator
from typing import Any

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport
from serial import SerialException, serial_for_url

from posthunt.build.image import COMPILERS
from posthunt.errors import BadInput, JobFailed
from posthunt.hubs import serial_ports
from posthunt.hubs.profile import Mpremote

ANSWER_S = 2.0
INTERRUPT_TRIES = 3
CHUNK_BYTES = 1024

_IDENTIFY = """\
import os, sys
_mpy = getattr(sys.implementation, '_mpy', 0) or getattr(sys.implementation, 'mpy', 0)
"""


class MpremoteLink:
    """The hub's files. Paths are absolute. The hub's own errors arrive as OSError."""

    def __init__(self, transport: Any, board: Mpremote) -> None:
        self.board = board
        self._transport = transport
        self.mpy_version = 0
        self.problem = ""  # why its firmware will not do

    def files(self, folder: str = "/") -> list[str]:
        """The names of the files in a folder. A missing folder is empty."""
        return [item.name for item in self._list(folder) if not stat.S_ISDIR(item.st_mode)]

    def folders(self, folder: str = "/") -> list[str]:
        return [item.name for item in self._list(folder) if stat.S_ISDIR(item.st_mode)]

    def walk(self, folder: str = "") -> Iterator[str]:
        """Every path on the disk. A folder's ends in a slash, and comes before those in it."""
        yield from (f"{folder}/{name}" for name in sorted(self.files(folder or "/")))
        for name in sorted(self.folders(folder or "/")):
            yield f"{folder}/{name}/"
            yield from self.walk(f"{folder}/{name}")

    def read(self, path: str) -> bytes:
        return bytes(self._transport.fs_readfile(path, chunk_size=CHUNK_BYTES))

    def write(self, path: str, data: bytes, on_progress: Callable[[int], None] = lambda done: None) -> None:
        """Writes a file, and checks that the hub's copy is the same."""
        self._transport.fs_writefile(path, data, CHUNK_BYTES, lambda done, _total: on_progress(done))
        if not self.holds(path, data):
            raise OSError(errno.EIO, f"{path} reads back wrong")

    def holds(self, path: str, data: bytes) -> bool:
        return self.sha256(path) == hashlib.sha256(data).hexdigest()

    def sha256(self, path: str) -> str | None:
        """Worked out on the hub. None if there is no such file."""
        try:
            return self._transport.fs_hashfile(path, "sha256", CHUNK_BYTES).hex()
        except FileNotFoundError:
            return None

    def make_folder(self, path: str) -> None:
        with contextlib.suppress(FileExistsError):
            self._transport.fs_mkdir(path)

    def rename(self, old: str, new: str) -> None:
        """Replaces `new` in one step on the hub, which a pulled cable cannot cut in two."""
        self._transport.exec(f"import os\nos.rename({old!r}, {new!r})\nif hasattr(os, 'sync'): os.sync()")

    def remove(self, path: str) -> None:
        self._transport.fs_rmfile(path)

    def remove_folder(self, path: str) -> None:
        """Removes a folder with all that is in it."""
        for item in self._list(path):
            remove = self.remove_folder if stat.S_ISDIR(item.st_mode) else self.remove
            remove(f"{path}/{item.name}")
        self._transport.fs_rmdir(path)

    def restart(self, listen_s: float = 0) -> str:
        """Runs main.py afresh. Returns what the hub prints in that time, or until the program ends."""
        if not self._transport.in_raw_repl:
            return ""
        self._transport.exit_raw_repl()
        self._transport.read_until(1, b">>> ", timeout=ANSWER_S)
        self._transport.serial.write(b"\x04")
        printed = b""
        deadline = time.monotonic() + listen_s
        with contextlib.suppress(OSError):  # the job is done, so the cable may go
            while time.monotonic() < deadline and not printed.endswith(b">>> "):
                if self._transport.serial.in_waiting:
                    printed += self._transport.serial.read(1)
                else:
                    time.sleep(0.01)
        return printed.decode(errors="replace")

    def _list(self, folder: str) -> list[Any]:
        try:
            return self._transport.fs_listdir(folder)
        except FileNotFoundError:
            return []

    def _interrupt(self) -> None:
        """Stops the running program, and soft-resets to stop its timers and free its heap."""
        for _ in range(INTERRUPT_TRIES):
            # MicroPython drops a Ctrl-C that lands in a timer callback, so one is not enough.
            for _ in range(3):
                self._transport.serial.write(b"\x03")
                time.sleep(0.05)
            # On failure mpremote prints all that it heard.
            with contextlib.suppress(TransportError), contextlib.redirect_stdout(io.StringIO()):
                self._transport.enter_raw_repl(timeout_overall=ANSWER_S)
                return
        raise JobFailed(
            f"{self._transport.device_name} does not answer as MicroPython. {self.board.how_to_rescue} "
            "If it has Pybricks, give --robot prime."
        )

    def _identify(self) -> None:
        self._transport.exec(_IDENTIFY + self.board.inspect)
        problem, mpy = self._transport.eval("(_problem(), _mpy)")
        self.mpy_version = mpy & 0xFF
        if problem:
            self.problem = self.board.problems[problem]
        elif self.mpy_version not in COMPILERS:
            self.problem = "No compiler here suits this hub's firmware."
        elif not self._transport.eval("os.statvfs('/')[0]"):  # no block size, so nothing is mounted
            raise JobFailed(f"The hub started without its disk. {self.board.how_to_rescue}")


@contextlib.contextmanager
def connect(title: str, board: Mpremote, port: str | None = None) -> Iterator[MpremoteLink]:
    """The hub on this port, or the only one plugged in, with its program stopped. It restarts afterwards."""
    transport = _open(port or _find_port(title, board), board)
    link = MpremoteLink(transport, board)
    try:
        link._interrupt()
        link._identify()
        yield link
    except TransportExecError as error:
        raise JobFailed(f"The hub reported {error.error_output.strip().splitlines()[-1]}") from error
    except (TransportError, SerialException) as error:
        transport.in_raw_repl = False
        raise JobFailed("Lost the connection to the hub. Plug it in again and repeat the command.") from error
    except OSError as error:
        if error.filename:
            raise  # a file on this computer
        cause = errno.errorcode.get(error.errno or 0, "an error")
        advice = "Its disk is full: delete some files." if cause == "ENOSPC" else "Check the cable and retry."
        raise JobFailed(f"The hub reported {cause}: {error.strerror}. {advice}") from error
    finally:
        with contextlib.suppress(OSError):
            link.restart()
        with contextlib.suppress(OSError):
            transport.serial.close()


def _find_port(title: str, board: Mpremote) -> str:
    ports = serial_ports.plugged_in(board)
    if not ports:
        raise JobFailed(serial_ports.none_found(title))
    port = serial_ports.the_only(ports)
    if "Pybricks" in ports[port]:
        raise JobFailed(f"The hub on {port} runs Pybricks. Give --robot prime.")
    return port


def _open(port: str, board: Mpremote) -> Any:
    try:
        with contextlib.suppress(TransportError):
            return SerialTransport(port, timeout=5 * ANSWER_S)
        serial_for_url(port, exclusive=True).close()  # for the cause, which mpremote keeps to itself
    except ValueError as error:
        raise BadInput(f"--port {port}: {error}") from error
    except OSError as error:
        raise serial_ports.refusal(port, error, board) from error
    raise JobFailed(f"{port} was busy for a moment. Repeat the command.")
