"""A log as a hub with no files prints it: lines of hex. hw/pybricks_hub.py writes them."""

import re

from posthunt.errors import BadInput

REQUEST = b"L"
BEGIN, END = b"phlog begin", b"phlog end"

# A console may have broken a long line in several, and other messages may stand between the lines.
_HEX = re.compile(rb"[ \t]*(?:phlog )?([0-9a-f]+)[ \t]*")


def last_log(printed: bytes) -> bytes:
    """Empty if there is none. The log's own checks show whether a line was lost."""
    _, begun, rest = printed.rpartition(BEGIN)
    lines = rest.partition(END)[0].splitlines() if begun else []
    digits = b"".join(found[1] for line in lines if (found := _HEX.fullmatch(line)))
    return bytes.fromhex(digits[: len(digits) // 2 * 2].decode())


def copied_log(text: bytes, source: object) -> bytes:
    """The last log in what a user copied out of a console and saved. Empty if the text is something else."""
    if b"phlog " not in text.replace(b"\0", b""):
        return b""
    if b"\0" in text or text.startswith((b"{\\rtf", b"<")):
        raise BadInput(f"{source}: not plain text in UTF-8; save it as that")
    if BEGIN not in text:
        raise BadInput(
            f"{source}: lacks the log's first line, `{BEGIN.decode()}`. If that has scrolled out of the "
            "console, make the console wider or its letters smaller, and type L again"
        )
    if not (log := last_log(text)):
        raise BadInput(f"{source}: the hub had no log to send; play a run, and then type L")
    return log
