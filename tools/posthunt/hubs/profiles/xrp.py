"""The XRP kit with its RP2350 board, on MicroPython 1.26 or later."""

from posthunt.hubs.dialects import RP2
from posthunt.hubs.profile import BUILT_IN_PORT, Mpremote, Profile

_FREE_PAIRS = ("GP12", "GP14", "GP16", "GP18")  # each stands for that pin and the next

_INSPECT = """\
def _problem():
    import machine
    if not hasattr(getattr(getattr(machine, 'Pin', None), 'board', None), 'BOARD_NEOPIXEL'):
        return 'other'
    return 'old' if sys.implementation.version[:2] < (1, 26) else ''
"""

PROFILE = Profile(
    name="xrp",
    title="XRP",
    robots={
        "xrp": {
            "drive": {
                "tread_mm": 155.0,
                "left_wheel_mm": 60.0,
                "right_wheel_mm": 60.0,
                "ticks_per_turn": 585.0,
                "left_reversed": True,
                "wheel_speed_deg_s": 720.0,  # its motors are rated 540 at 4.5 V
                "nominal_mv": 6000,
                "motor_lag_ms": 60,
            },
            "ports": {
                "left_motor": "L",
                "right_motor": "R",
                "front_sonar": "RANGE",
                "left_sonar": "",
                "floor": "LINE_R",
                "second_floor": "LINE_L",
                "ir": "GP12",
                "touch": "GP14",
                "gyro": BUILT_IN_PORT,
            },
            "body": {"width_mm": 180, "nose_mm": 110, "tail_mm": 80},
            "sensors": {
                "front_sonar_ahead_mm": 60,
                "sonar_delay_ms": 5,
                "floor_right_mm": 12,
                "second_floor_right_mm": -12,
                "ir_ahead_mm": 60,
                "ir_facing_deg": 0,
                "ir_view_deg": 20,
                "ir_range_mm": 1500,
            },
            "contest": {"order": [1, 2, 3, 4, 5, 6]},
        }
    },
    ports={
        "motor": ("L", "R", "3", "4"),
        "servo": ("SERVO_1", "SERVO_2", "SERVO_3", "SERVO_4"),
        "sonar": ("RANGE",),
        "floor": ("LINE_L", "LINE_R"),
        "ir": _FREE_PAIRS,
        "touch": _FREE_PAIRS,
        "gyro": (BUILT_IN_PORT,),
    },
    ir="receivers",
    gyro_faces=("top", "bottom"),
    pings_sonar=True,
    hold_ms=750,
    dialect=RP2,
    mpy_version=6,
    limit_bytes=400 * 1024,  # it has room for more, but beyond this the code is in the slow memory
    link=Mpremote(
        usb_ids=((0x1B4F, 0x0046),),
        app="XRPCode",
        how_to_install="Install MicroPython 1.26 or later, as docs/xrp.md says.",
        inspect=_INSPECT,
        problems={
            "other": "This is not an XRP with the RP2350 controller, or it has another board's firmware.",
            "old": "This XRP's MicroPython is too old: it has no hard timer interrupt.",
        },
        how_to_rescue="Close XRPCode, press the board's RESET button, and retry.",
    ),
    standins="xrp_board",
    stops_motors_at_exit=False,
    ns_per_count=10,
    collection_ms=20,
    counts_per_collection=18_000_000,
    timer_runs_in_collection=True,
    heap_bytes=8 * 1024 * 1024,
)
