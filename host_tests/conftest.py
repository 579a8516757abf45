import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from posthunt.sim.hub.micropython import common_modules

INTERPRETERS = Path(__file__).resolve().parents[1] / ".interpreters"

# The `pybricks` package installs an empty `micropython`, whose const() returns None. Put a working one first.
sys.modules.update(common_modules("ev3"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """require(found, reason) returns `found` if it is true. If not, the test is skipped, or fails in CI."""

    def require(found, reason):
        return found or pytest.skip(reason)

    return require


def _interpreter(version, require):
    path = INTERPRETERS / f"micropython-{version}" / "bin" / "micropython"
    require(
        path.is_file(),
        f"needs MicroPython {version}, which `python3 tools/run.py test` sets up where conda-forge has it",
    )
    return path


@pytest.fixture(scope="session", params=["1.29", "1.13"])
def micropython(request, require):
    """The path of each real MicroPython in turn: the newest, and one older than any hub's."""
    return _interpreter(request.param, require)


@pytest.fixture(scope="session")
def micropython_129(require):
    return _interpreter("1.29", require)


@pytest.fixture
def spike_hub(micropython_129, tmp_path):
    """Real MicroPython that mpremote reaches at `.port`, with the scratch folder `.disk` as its files."""
    from host_tests.loopback.bridge import LoopbackHub  # needs a pty, which Windows lacks

    hub = LoopbackHub(micropython_129, tmp_path / "hub")
    yield hub
    hub.close()


@pytest.fixture(autouse=True)
def _no_real_hub(monkeypatch):
    """A test must never find, and flash, a hub that happens to be plugged in."""

    async def no_radio(_scanner):
        raise OSError("no test may use the radio")

    monkeypatch.setattr("bleak.BleakScanner.__aenter__", no_radio)
    monkeypatch.setattr("serial.tools.list_ports.comports", list)
    monkeypatch.setattr("usb.core.find", lambda find_all=False, **_: [] if find_all else None)


@pytest.fixture
def stage():
    """stage(*posts, ...) boots the firmware in a chosen scene, and returns it in standby."""
    from host_tests.scenes import Scene

    scenes = []

    def stage(*posts, **keywords):
        scenes.append(Scene(*posts, **keywords))
        return scenes[-1]

    yield stage
    for scene in scenes:
        scene.close()
