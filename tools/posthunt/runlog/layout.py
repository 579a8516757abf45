"""How a run log is laid out in bytes. lib/log/ writes it, and reader.py reads it.

The file is blocks of 256 bytes of data, of which the last may be shorter. After each comes the Adler-32 of
all the data so far, in 4 bytes. Reading stops at the first block that fails.

The data is MAGIC, a byte for the version, and then records, which may cross blocks. Each is a HEAD and the
FIELDS of its Kind, little-endian. Times, headings and encoder counts wrap at 16 bits: take the value nearest
to the one before. Version 1 lacks kinds 15 to 21 and those from 37 on, and counts late ticks, not frames.

A sample's fields are:
    HHH  the believed x, y, and heading in 0.1°
    HH   the left and right encoder counts since the start
    BB   the front and left sonar in cm. The sonar's range or more, and 255, is no echo
    B    the floor's reflection in %
    bb   the left and right duty in %
    B    in bits 0 to 2 and 3 to 5, two IR sightings: 0 for none, 1 for a number not yet read, or else the
         number plus 1. Bit 6: the bumper is pressed. Bit 7: a wheel is held, or slips against the gyro
    bb   each sighting's bearing from the heading, in steps of 2°
"""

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
    SETTINGS = 1  # always first: TOML with the robot's name, parts and geometry, and the contest's rules
    NAME = 2  # a mode or a reason. They are numbered from 0 as they come; 255 is one that found no room
    START = 3  # the strategy, check, program or mission that begins
    MODE = 4  # the names of the new mode, and of the outcome that led to it
    SKIPPED = 5  # how many changes of mode, or moves, are left out before the next
    SAMPLE = 6  # every 192 ms, and at the end of each move
    POST = 7  # on the map: id, x, y, spread, facing, and its number (0 if unknown) plus 128 if taken
    POST_DROPPED = 8  # its id
    TAKEN = 9  # the numbers believed taken, in order, then zeros
    HEALTH = 10  # whole seconds since the start, which settle the time after a gap; battery mV; late frames
    FULL = 11  # nothing was recorded between the last sample and here
    CABLE = 12  # a device that was lost and came back, with its port
    FAULT = 13  # what ended the run
    END = 14  # the last record of a hub's run
    MEASURED = 15  # name=integer, for each figure that a check found
    OPENED = 16  # the parts opened so far, parted by spaces
    MOVE = 17  # a program's call begins: its line, a tab, and the call
    GOAL = 18  # x, y and heading. The move's last is its end, and any before are places on its way
    OUTCOME = 19  # what that move returned. The sample before it is the move's end
    DECLARED = 20  # the program set its pose, which the next sample holds
    GYRO = 21  # why the robot went on without its gyro
    # Only the simulator writes these, after END. Their own times are 0.
    TRUE_POST = 32  # number, x, y and facing
    TRUE_EVENT = 33  # ms on the judge's clock, the Event, and the post's number
    TRUE_POSE = 34  # x, y and heading in 0.1°: one for each sample, in order
    TRUE_START = 35  # before version 3, the ms by which the recorder's clock started after the judge's
    RULING = 36  # the rule that was broken, or empty. The last record of a simulated log
    SCENERY = 37  # JSON, as in scenery.py. Several records join into one text
    TRUE_FAULT = 38  # the fault as `sim` gives it, with the program's file and line
    MATCH = 39  # JSON, as in match.py, which joins likewise
    NEXT_LOG = 40  # the hub began a new log so many ms after the first, with its own times, names and ticks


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
        Kind.NEXT_LOG: "I",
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
