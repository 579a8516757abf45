"""SPIKE Prime or Robot Inventor, with Pybricks 3.6 or later."""

from posthunt.hubs.dialects import pybricks
from posthunt.hubs.profile import BUILT_IN_PORT, Profile, Pybricks

PROFILE = Profile(
    name="prime",
    title="Prime hub",
    robots={
        "prime": {  # the usual school driving base
            "drive": {
                "tread_mm": 112.0,
                "left_wheel_mm": 56.0,
                "right_wheel_mm": 56.0,
                "left_reversed": True,
                "wheel_speed_deg_s": 1057.0,
                "motor_lag_ms": 45,
            },
            "ports": {
                "left_motor": "C",
                "right_motor": "D",
                "front_sonar": "F",
                "left_sonar": "",
                "floor": "B",
                "ir": "",
                "gyro": BUILT_IN_PORT,
            },
            "body": {"width_mm": 130, "nose_mm": 70, "tail_mm": 100},
            "sensors": {"sonar_range_mm": 2000, "front_sonar_ahead_mm": 20, "floor_ahead_mm": 60},
        }
    },
    ports=dict.fromkeys(("motor", "sonar", "floor", "touch"), tuple("ABCDEF")) | {"gyro": (BUILT_IN_PORT,)},
    ir=None,
    dialect=pybricks("pupdevices messaging"),
    mpy_version=6,
    limit_bytes=52_300,  # one of Pybricks' five program slots
    joins_firmware=True,
    runs_first="hw/prime_room.py",
    link=Pybricks(
        usb_ids=((0x0694, 0x0009), (0x0694, 0x0010)),
        app="Pybricks Code",
        how_to_install="Install Pybricks 4.1 on it, which erases its programs: see docs/prime.md.",
        kind=0x81,
        oldest=(3, 6),
        bluetooth=True,
    ),
    standins="pybricks.prime",
    stops_motors_at_exit=True,
    ns_per_count=20,
    collection_ms=20,
    counts_per_collection=18_000_000,
    heap_bytes=160 * 1024,  # what is left of 272 KiB when two slots are full
)
