"""SPIKE Prime or Robot Inventor, with LEGO's MicroPython (SPIKE 2)."""

from posthunt.hubs.dialects import LEGO
from posthunt.hubs.profile import BUILT_IN_PORT, Profile

PROFILE = Profile(
    name="spike",
    title="SPIKE",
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
    limit_bytes=110 * 1024,  # code is loaded into the heap, which must also hold the map and the log
    link="mpremote",
    standins="lego_hub",
    stops_motors_at_exit=False,
    ns_per_count=30,
    collection_ms=30,
    counts_per_collection=43_000_000,
    heap_bytes=200 * 1024,  # of its 242 KiB
)
