import time
from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def _less_waiting(monkeypatch):
    """mpremote rests 10 ms after each 256 bytes, which a socket does not need."""
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda seconds: time.sleep(seconds / 10))
    monkeypatch.setattr("mpremote.transport_serial.time", clock)
    monkeypatch.setattr("posthunt.commands.flash.LISTEN_AFTER_RESTART_S", 0)
