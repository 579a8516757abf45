import time
from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def _less_waiting(monkeypatch):
    """The rests that a real serial port needs, such as 10 ms after each 256 bytes, a socket does not."""
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda seconds: time.sleep(seconds / 50))
    for module in (
        "mpremote.transport_serial",
        "serial.urlhandler.protocol_socket",
        "posthunt.hubs.mpremote_link",
    ):
        monkeypatch.setattr(f"{module}.time", clock)
    monkeypatch.setattr("posthunt.commands.flash.LISTEN_AFTER_RESTART_S", 0)
