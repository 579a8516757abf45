"""A run's log as bytes, in a buffer that is made once. posthunt/runlog/layout.py has the format."""

from micropython import const
from ustruct import calcsize, pack, pack_into

TYPE_CHECKING = const(0)
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAGIC = b"PHLOG\x03"  # the last byte is the format's version
_SETTINGS = const(1)
_NAME = const(2)
_BLOCK_BYTES = const(256)
_PIECE_BYTES = const(128)  # as much as one frame has time to check
_ENDING_BYTES = const(640)  # held back, so that a full buffer still takes the last mode, fault and map
_MOST_NAMES = const(255)
_NAME_BYTES = const(40)
_LEAST_BYTES = const(2048)  # the settings, a few seconds, and the ending
_MOST_SPARE_BYTES = const(12288)
_SPARE_PIECE_BYTES = const(192)  # a run makes do with the heap's scraps ...
_SPARE_GAP_BYTES = const(1536)  # ... and one longer gap


def _buffer(size: int) -> bytearray:
    """That long, or as long as the heap can spare, which may be nothing.

    It leaves the run twice what it takes, up to 12 KiB. On Pybricks, the other slots take from the heap.
    """
    spare: "list[bytearray]" = []
    buffer = bytearray()
    while size >= _LEAST_BYTES and not buffer:
        pieces = min(2 * size, _MOST_SPARE_BYTES) // _SPARE_PIECE_BYTES
        del spare[pieces:]
        try:
            while len(spare) < pieces:
                spare.append(bytearray(_SPARE_PIECE_BYTES if spare else _SPARE_GAP_BYTES))
            buffer = bytearray(size)
        except MemoryError:
            size -= size >> 3
    spare.clear()
    return buffer


class Logbook:
    def __init__(self, size: int, settings_text: str):
        self._buffer = _buffer(size)
        self.size = len(self._buffer)
        text = bytes(settings_text, "utf-8")
        layout = "<6sBHH" + str(len(text)) + "s"
        self._header_bytes = calcsize(layout) if self.size else 0
        if self.size:
            pack_into(layout, self._buffer, 0, _MAGIC, _SETTINGS, 0, len(text), text)
        self._used = self.room = 0
        self.time_ms = 0  # stamps whatever is written next

    def clear(self) -> None:
        self._used = self._header_bytes
        self.time_ms = 0
        self._names: "dict[str, int]" = {}
        self.hold_reserve()

    def hold_reserve(self) -> None:
        self.room = len(self._buffer) - self._used - _ENDING_BYTES

    def open_reserve(self) -> None:
        self.room = len(self._buffer) - self._used

    def write(self, kind: int, layout: str, values: "tuple[int | bytes, ...]") -> bool:
        """Adds one record. Once one does not fit, none does, so that the log has a single gap."""
        size = 3 + calcsize(layout)
        if size > self.room:
            self.room = 0
            return False
        pack_into("<BH", self._buffer, self._used, kind, self.time_ms & 0xFFFF)
        pack_into(layout, self._buffer, self._used + 3, *values)
        self._used += size
        self.room -= size
        return True

    def write_text(self, kind: int, text: str, most_bytes: int = _NAME_BYTES) -> bool:
        data = bytes(text, "utf-8")[:most_bytes]
        return self.write(kind, "<H{}s".format(len(data)), (len(data), data))

    def name(self, text: str) -> int:
        """Writes a text out once, so that one byte can stand for it."""
        names = self._names
        if text not in names and len(names) < _MOST_NAMES and self.write_text(_NAME, text):
            names[text] = len(names)
        return names.get(text, _MOST_NAMES)

    def pieces(self) -> "Iterator[bytes]":
        """The file, a little at a time. After each block comes the Adler-32 of all the data so far."""
        low, high = 1, 0
        for start in range(0, self._used, _PIECE_BYTES):
            end = min(start + _PIECE_BYTES, self._used)
            data = bytes(self._buffer[start:end])
            for byte in data:
                low += byte
                high += low
            low %= 65521
            high %= 65521
            yield data if end % _BLOCK_BYTES and end < self._used else data + pack("<HH", low, high)
