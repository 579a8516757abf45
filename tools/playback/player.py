"""Builds the firmware as for a hub, and runs it on a real MicroPython against a tape."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from playback.tape import Tape
from posthunt.build.firmware import PACKAGES
from posthunt.build.image import compiled_as

_ON_MICROPYTHON = Path(__file__).with_name("on_micropython")
_PACKAGE = "playback.on_micropython"
_ROOMY_HEAP_BYTES = 2 << 20


class Crashed(Exception):
    """The interpreter ended with an error, which is this exception's text."""


@dataclass
class Playback:
    modes: list[list[str]]  # each mode entered, with the reason
    fault: str  # what the firmware showed, if it ended the run with a fault
    played: int  # entries, before the tape ended or the firmware left it
    difference: str  # how it left the tape; empty if it did not
    own_bytes: int  # of heap, held by the deck before the firmware was loaded
    # The rest hold only if it was measured.
    peak_bytes: int  # the most that the firmware held
    firmware_us: float  # from the start button to the run's end, without collections and the vendor's calls
    timed_calls: int  # into the vendor's modules, in that time
    timed_ms: int  # that time on the simulator's clock


class Player:
    def __init__(self, interpreter: Path, tape: Tape, folder: Path, compiler: Path | None = None):
        self._interpreter = interpreter
        self._tape = tape
        self.folder = folder
        own = {
            f"playback/on_micropython/{path.name}": path.read_text(encoding="utf-8")
            for path in _ON_MICROPYTHON.glob("*.py")
        }
        # 1.13 comes with no compiler, and refuses the hub's own variant of .mpy 5, so it is given source.
        self._compiler = compiler or interpreter.with_name("mpy-cross")
        for path, text in (tape.sources | own).items():
            self.install(path, text)
        (folder / "tape").write_bytes(tape.as_bytes())

    def install(self, path: str, text: str) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        if self._compiler.is_file():
            name, level = compiled_as(path, path.partition("/")[0] not in PACKAGES, self._tape.hub)
            subprocess.run([self._compiler, f"-O{level}", "-s", name, path], cwd=self.folder, check=True)
            file.unlink()

    def run(self, code: str, heap_bytes: int = _ROOMY_HEAP_BYTES) -> str:
        """Runs code beside the firmware, and returns the last line it printed."""
        return self._printed_by(code, heap_bytes)[-1]

    def _printed_by(self, code: str, heap_bytes: int) -> list[str]:
        command = [str(self._interpreter), "-X", f"heapsize={heap_bytes}", "-c", code]
        process = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300)
        if process.returncode:
            raise Crashed(process.stdout + process.stderr)
        return process.stdout.strip().split("\n")

    def play(self, heap_bytes: int = _ROOMY_HEAP_BYTES, measure: bool = False) -> Playback:
        """The tape is read from its file a little at a time, so it takes next to no heap."""
        *lines, last = self._printed_by(f"from {_PACKAGE}.play import play; play({measure})", heap_bytes)
        modes = [line.split(" ", 2)[1:] for line in lines if line.startswith("mode: ")]
        report = json.loads(last) | {"modes": modes}
        calls = [f"{self._tape.names[n]}({', '.join(map(str, args))})" for n, args in report["difference"]]
        where = f"entry {report['played']}: " if calls else ""
        return Playback(**report | {"difference": where + " in place of ".join(calls)})

    def own_bytes(self) -> int:
        """The heap that the deck holds with one batch in hand, which a hub has no need of."""
        code = (
            f"from {_PACKAGE}.play import Deck, Scales; deck = Deck(open('tape', 'rb')); deck._next_batch();"
            "print(Scales(deck).own_bytes)"
        )
        return int(self.run(code))

    def fits(self, heap_bytes: int) -> bool:
        """True if the whole run is played as recorded in a heap of that size, beside the deck's own."""
        try:
            playback = self.play(heap_bytes + self.own_bytes())
        except Crashed:  # a MemoryError, or the tape's reader losing its place after one
            return False
        return not playback.difference and playback.modes == self._tape.modes
