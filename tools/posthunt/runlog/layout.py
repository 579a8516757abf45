"""How a run log is laid out in bytes. lib/log/logbook.py writes it, and docs/logs.md describes it."""

import struct
import zlib
from enum import IntEnum

MAGIC = b"PHLOG"
VERSIONS = (1, 2, 3)  # each only adds kinds of record
MOST_BYTES = 1 << 20  # three times the longest run that the simulator can write
WORD_ZERO = 0x8000  # places and angles are stored this much higher, in 16 bits
NO_VALUE = 0  # the word for a part of a goal that is not known, and for NaN
MOST_TEXT_BYTES = 0xFFFF
UNKNOWN_FACING = 0xFFFF
UNLIT = 128  # added to the number of a true post whose IR is broken
HEAD = struct.Struct("<BH")  # kind, and the low 16 bits of the time in ms
TEXT = "H"  # a length, which that many bytes of UTF-8 follow

_DATA_BYTES = 256
_CHECK_BYTES = 4


class Kind(IntEnum):
    SETTINGS = 1
    NAME = 2
    START = 3
    MODE = 4
    SKIPPED = 5
    SAMPLE = 6
    POST = 7
    POST_DROPPED = 8
    TAKEN = 9
    HEALTH = 10
    FULL = 11
    CABLE = 12
    FAULT = 13
    END = 14
    MEASURED = 15
    OPENED = 16
    MOVE = 17
    GOAL = 18
    OUTCOME = 19
    DECLARED = 20
    GYRO = 21
    # Only the simulator writes these, after END.
    TRUE_POST = 32
    TRUE_EVENT = 33
    TRUE_POSE = 34
    TRUE_START = 35
    RULING = 36
    SCENERY = 37
    TRUE_FAULT = 38
    MATCH = 39


class Event(IntEnum):
    TAKEN = 1
    FOUL = 2
    LEFT_ARENA = 3


TEXT_KINDS = (
    *(Kind.SETTINGS, Kind.NAME, Kind.START, Kind.CABLE, Kind.FAULT, Kind.MEASURED, Kind.OPENED),
    *(Kind.MOVE, Kind.OUTCOME, Kind.GYRO, Kind.RULING, Kind.SCENERY, Kind.TRUE_FAULT, Kind.MATCH),
)
FIELDS = {
    kind: struct.Struct("<" + layout)
    for kind, layout in {
        **dict.fromkeys(TEXT_KINDS, TEXT),
        Kind.MODE: "BB",
        Kind.SKIPPED: "I",
        Kind.SAMPLE: "HHHHHBBBbbBbb",
        Kind.POST: "HHHHHB",
        Kind.POST_DROPPED: "H",
        Kind.TAKEN: "6B",
        Kind.HEALTH: "HHH",
        Kind.FULL: "",
        Kind.END: "",
        Kind.GOAL: "HHH",
        Kind.DECLARED: "",
        Kind.TRUE_POST: "BHHH",
        Kind.TRUE_EVENT: "iBB",
        Kind.TRUE_POSE: "HHH",
        Kind.TRUE_START: "H",
    }.items()
}


def record(kind: Kind, *values: int, text: str = "", time_ms: int = 0) -> bytes:
    data = text.encode(errors="replace")[:MOST_TEXT_BYTES]
    fields = FIELDS[kind].pack(*([len(data)] if kind in TEXT_KINDS else values))
    return HEAD.pack(kind, time_ms & 0xFFFF) + fields + data


def word(value: float) -> int:
    return (round(value) + WORD_ZERO) & 0xFFFF


def add_checks(data: bytes) -> bytes:
    blocks, check = [], 1
    for start in range(0, len(data), _DATA_BYTES):
        block = data[start : start + _DATA_BYTES]
        check = zlib.adler32(block, check)
        blocks.append(block + check.to_bytes(_CHECK_BYTES, "little"))
    return b"".join(blocks)


def strip_checks(content: bytes) -> tuple[bytes, bool]:
    """The data of a file up to its first bad block, and whether that was all of it."""
    blocks: list[bytes] = []
    check = 1
    for start in range(0, len(content), _DATA_BYTES + _CHECK_BYTES):
        block = content[start : start + _DATA_BYTES + _CHECK_BYTES]
        check = zlib.adler32(block[:-_CHECK_BYTES], check)
        if block[-_CHECK_BYTES:] != check.to_bytes(_CHECK_BYTES, "little"):
            return b"".join(blocks), False
        blocks.append(block[:-_CHECK_BYTES])
    return b"".join(blocks), True
