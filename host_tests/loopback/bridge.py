"""A hub for mpremote to talk to: real MicroPython on a pty, behind a loopback socket."""

import fcntl
import json
import os
import select
import socket
import subprocess
import termios
import threading
import time
import tty
from pathlib import Path

STOCK_MAIN = "import gc\nimport hub_runtime\n\nhub_runtime.start()\n"

_BOOT = Path(__file__).with_name("boot.py")
_HEAP_KIB = 600  # ample: the heap is measured on a 32-bit interpreter, elsewhere
_RAW_PASTE = b"\x05A\x01"
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"


class LoopbackHub:
    """`port` is for --port, and `disk` is the hub's file system."""

    def __init__(self, micropython, folder):
        self.disk = folder / "disk"
        self.disk.mkdir(parents=True)
        (self.disk / "main.py").write_text(STOCK_MAIN)
        (self.disk / "hub_runtime.mpy").write_text("stands for LEGO's menu, which boot.py provides")
        self.cut_when = None  # a function of the bytes sent so far, which says when the cable is pulled
        self.printed = b""
        self._micropython = micropython
        self._bench = folder
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = self._listener.getsockname()
        self.port = f"socket://127.0.0.1:{self.address[1]}"
        self._client = self._process = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self.power_cycle()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def power_cycle(self, firmware="spike2"):
        """Boots afresh as "spike2", "spike3", "xrp" or "other". boot.py has their troubles too."""
        with self._lock:
            self._firmware = firmware
            self._raw = False
            self.printed = b""
            (self._bench / "presses").write_text("")
            (self._bench / "events").write_text("")
            self._start()

    def press(self, button="centre"):
        """Presses the centre button, and waits until the firmware has read it as down and then as up."""
        assert button == "centre"
        presses = (self._bench / "presses").read_text() + "."
        (self._bench / "presses").write_text(presses)
        self.wait_for(lambda: len(presses) in self.events("pressed"))

    def events(self, kind):
        """All values so far of "display", "ticks", "motor A" (as it starts and stops) or "turned A"."""
        lines = (self._bench / "events").read_text().split("\n")[:-1]
        return [value for noted, value in map(json.loads, lines) if noted == kind]

    def wait_for(self, condition, timeout_s=30):
        deadline = time.monotonic() + timeout_s
        while not condition():
            assert time.monotonic() < deadline, (self.events("display"), self.printed[-500:])
            time.sleep(0.02)

    def close(self):
        self._closed.set()
        self._thread.join()
        self._stop()
        self._hang_up()
        self._listener.close()

    def _start(self):
        self._stop()
        self._pty, terminal = os.openpty()
        tty.setraw(terminal)
        settings = termios.tcgetattr(terminal)
        settings[tty.LFLAG] |= termios.ISIG | termios.NOFLSH  # so that Ctrl-C interrupts a running program
        termios.tcsetattr(terminal, termios.TCSANOW, settings)
        start_main = "no" if self._raw else "yes"  # a soft reset in the raw REPL skips main.py
        arguments = [_BOOT, self.disk, self._bench, self._firmware, start_main]
        self._process = subprocess.Popen(
            [self._micropython, "-X", f"heapsize={_HEAP_KIB}K", "-i", *arguments],
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            cwd=self.disk,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(terminal)
        # Unconfined, mpremote would act on this computer's own files: nothing is passed on before this line.
        self._expect(b"confined\n")
        if self._raw:
            self._expect(b">>> ")
            os.write(self._pty, b"\x01")
            self._expect(_RAW_PROMPT)
            self._to_host(_RAW_PROMPT)

    def _expect(self, ending):
        heard = b""
        while not heard.endswith(ending):
            assert select.select([self._pty], [], [], 30)[0], f"MicroPython did not start: {heard}"
            heard += os.read(self._pty, 1)

    def _stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            os.close(self._pty)

    def _serve(self):
        while not self._closed.is_set():
            with self._lock:
                ready = select.select([self._pty, self._client or self._listener], [], [], 0.01)[0]
                if self._pty in ready:
                    self._from_hub()
                if self._client in ready:
                    self._from_host()
                elif self._listener in ready:
                    self._client = self._listener.accept()[0]
                    self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sent = b""
            if not ready:
                time.sleep(0.001)  # lets `power_cycle` have the lock

    def _from_hub(self):
        try:
            data = os.read(self._pty, 4096)
        except OSError:
            data = b""
        if data:
            self._to_host(data)
        else:  # Ctrl-D ends this interpreter, where a hub's would start again
            self._to_host(b"MPY: soft reboot\r\n")
            self._start()

    def _from_host(self):
        try:
            data = self._client.recv(4096)
            if hasattr(socket, "TCP_QUICKACK"):  # or pyserial's next write waits 40 ms for this one's receipt
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        except OSError:
            data = b""
        self._sent += data
        if not data or (self.cut_when and self.cut_when(self._sent)):
            self._hang_up()
        elif data == _RAW_PASTE:
            self._to_host(b"R\x00")
        else:
            if b"\x01" in data or b"\x02" in data:
                self._raw = data.rfind(b"\x01") > data.rfind(b"\x02")
            os.write(self._pty, data)

    def _to_host(self, data):
        self.printed += data
        try:
            if self._client:
                self._client.sendall(data)
        except OSError:
            self._hang_up()

    def _hang_up(self):
        if self._client:
            self._client.close()
            self._client = None
