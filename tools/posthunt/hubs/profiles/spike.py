"""SPIKE Prime or Robot Inventor, with LEGO's MicroPython (SPIKE 2)."""

from posthunt.hubs.dialects import LEGO
from posthunt.hubs.profile import BUILT_IN_PORT, Mpremote, Profile

_INSTALL = (
    "Install SPIKE 2 with LEGO's tool at https://spikelegacy.legoeducation.com/hubdowngrade/ and try again. "
    "Do not expect that to work on a hub made in 2026 or later, which has another processor."
)
_USE_PYBRICKS = (
    "For your own programs, install Pybricks and use --robot prime; docs/prime.md says how to go back."
)

# Asks for what the adapter needs, since the version numbers of LEGO's two apps overlap.
_INSPECT = """\
def _problem():
    try:
        import hub
    except ImportError:
        return 'other'
    if hasattr(hub, 'light_matrix') or not hasattr(hub, 'display'):
        return 'spike3'
    import machine
    return '' if hasattr(machine, 'Timer') else 'spike3'
"""

PROFILE = Profile(
    name="spike",
    title="SPIKE Prime or Robot Inventor hub",
    robots={
        "spike": {
            "drive": {
                "tread_mm": 128.0,
                "left_wheel_mm": 88.0,
                "right_wheel_mm": 88.0,
                "left_reversed": True,
            },
            "ports": {
                "left_motor": "A",
                "right_motor": "B",
                "front_sonar": "C",
                "left_sonar": "D",
                "floor": "E",
                "ir": "F",
            },
            "sensors": {"sonar_range_mm": 2000, "ir_facing_deg": 0, "ir_view_deg": 20, "ir_range_mm": 1500},
        }
    },
    ports=dict.fromkeys(("motor", "sonar", "floor", "ir", "touch"), tuple("ABCDEF"))
    | {"gyro": (BUILT_IN_PORT,)},
    ir="receivers",
    dialect=LEGO,
    mpy_version=5,
    limit_bytes=140 * 1024,  # code is loaded into the heap, which must also hold the map and the log
    link=Mpremote(
        usb_ids=((0x0694, 0x0009), (0x0694, 0x0010)),
        inspect=_INSPECT,
        problems={
            "spike3": f"This hub runs SPIKE 3, which has no timer interrupt. "
            f"{_USE_PYBRICKS} To hunt: {_INSTALL}",
            "other": "This runs MicroPython, but not LEGO's. Check that it is the hub's port. "
            f"If it is: {_INSTALL}",
        },
        how_to_install=_INSTALL,
        how_to_rescue="Turn the hub off, hold its right button as you turn it on, and retry.",
        own_menu=("hub_runtime.mpy", b"import hub_runtime\n\nhub_runtime.start()\n"),
    ),
    standins="lego_hub",
    stops_motors_at_exit=False,
    ns_per_count=30,
    collection_ms=30,
    counts_per_collection=43_000_000,
    heap_bytes=200 * 1024,  # of its 242 KiB
)
