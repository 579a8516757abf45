"""SPIKE Prime or Robot Inventor, with LEGO's MicroPython (SPIKE 2)."""

from posthunt.hubs.dialects import LEGO
from posthunt.hubs.profile import BUILT_IN_PORT, Mpremote, Profile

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
    shortens_names=True,
    link=Mpremote(
        usb_ids=((0x0694, 0x0009), (0x0694, 0x0010)),
        app="LEGO's app",
        how_to_install="Install SPIKE 2, as docs/spike.md says; a hub made in 2026 or later cannot take it.",
        inspect=_INSPECT,
        problems={
            "spike3": "This hub runs SPIKE 3, which has no timer interrupt. Only the hunt needs SPIKE 2: "
            "for your own programs, install Pybricks and give --robot prime.",
            "other": "This runs MicroPython, but not LEGO's. Check that it is the hub's port.",
        },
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
