"""LEGO MINDSTORMS EV3, with Pybricks 4.0 or later."""

from posthunt.hubs.dialects import pybricks
from posthunt.hubs.profile import Profile, Pybricks

_SENSOR_PORTS = ("S1", "S2", "S3", "S4")

PROFILE = Profile(
    name="ev3",
    title="EV3",
    robots={
        "ev3": {},  # the settings' own defaults
        "ev3-bumper": {"ports": {"left_sonar": "", "touch": "S2"}},
    },
    ports={"motor": tuple("ABCD")} | dict.fromkeys(("sonar", "floor", "ir", "touch", "gyro"), _SENSOR_PORTS),
    ir="seeker",
    gyro_faces=("top", "bottom"),  # it senses one axis
    sonar_holds_echoes=True,
    dialect=pybricks("ev3devices messaging nxtdevices"),
    mpy_version=6,
    limit_bytes=191 * 1024,  # one of Pybricks' four program slots
    link=Pybricks(
        usb_ids=((0x0694, 0x0005),),
        app="Pybricks Code",
        how_to_install="Install Pybricks 4.1 on it, which erases its programs: see docs/ev3.md.",
        kind=0xE2,
        oldest=(4, 0),
        bluetooth=False,
    ),
    standins="pybricks.ev3",
    stops_motors_at_exit=True,
    ns_per_count=10,
    collection_ms=30,
    counts_per_collection=170_000_000,
    heap_bytes=900 * 1024,
)
